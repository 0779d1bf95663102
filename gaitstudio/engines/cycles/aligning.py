"""Makes the clips of a gait set agree: one facing, one floor and one definition of each sole."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gaitstudio.engines.cycles.extract import MeasuredLoop
from gaitstudio.engines.cycles.keying import cycle_curves, keyed_motion
from gaitstudio.engines.cycles.loops import closed_loop, idle_range, loop_curves, lowered
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, length, level_direction, turned
from gaitstudio.model.clip import Clip, ClipRole, Sole, Stride
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import sole_of, sole_points
from gaitstudio.rig.travel import MAX_BLADED_RADIANS, leave_root_behind, mean_turns, own_facing

SAME_WAY_RADIANS = np.radians(20)  # a body that travels this near to the way it faces is going straight ahead
STRAY_LEGS = 0.4  # an action that starts further from the origin is brought to it, and one that moves further travels
OFF_CENTRE_LEGS = 0.12  # an idle that stands further from the cycle's place was not made to go with it


def cycle_motion(rig: Rig, cycle: Clip, span: tuple[float, float]) -> tuple[Motion, Bools]:
    """The loop on whole frames from 0, and the (frames, legs) on which it is held."""
    frames = np.linspace(*span, max(round(span[1] - span[0]), 2) + 1)
    held = np.array([held_mask(cycle, leg.control, frames) for leg in rig.legs]).T
    return replace(solve_clip(rig, cycle, frames), frames=np.arange(len(frames), dtype=float)), held


def aligned_cycle(
    rig: Rig, cycle: Clip, span: tuple[float, float], stride: Stride, first: tuple[Motion, float], soled: Clip
) -> Clip:
    """The cycle facing as the `first` does, given with its direction of travel, and on the soles of `soled`."""
    loop, held = cycle_motion(rig, cycle, span)
    hips, head = mean_turns(rig, Posing(rig.skeleton, loop), Posing(rig.skeleton, first[0]))
    turn = head if abs(head) > MAX_BLADED_RADIANS else 0.0
    for way in (first[1], first[1] + np.pi):  # a capture faces wherever it happened to be going
        exact = float(quat.wrapped(np.array(stride.direction - way)))
        if np.abs(quat.wrapped(np.array([hips, head]) - exact)).max() < SAME_WAY_RADIANS:
            turn = exact
    stride = Stride(stride.distance, stride.direction - turn)
    keyed = _keyed(rig, cycle, _moved(rig, loop, np.zeros(3), -turn), held, stride, soled)
    return keyed.with_curves(loop_curves(cycle, cycle.plain_channels, *span))


def facing_front(rig: Rig, found: MeasuredLoop) -> MeasuredLoop:
    """A captured loop, which faces wherever its actor happened to be going, turned to the character's own front."""
    if not (turn := own_facing(rig, Posing(rig.skeleton, found.loop))):
        return found
    ways = quat.wrapped(found.gait.direction - rig.forward + np.array([0, np.pi]))
    turn = next((float(way) for way in ways if abs(quat.wrapped(way - turn)) < SAME_WAY_RADIANS), turn)
    back = quat.from_yaw(-turn)
    return replace(
        found,
        gait=replace(found.gait, direction=float(quat.wrapped(np.array(found.gait.direction - turn)))),
        loop=_moved(rig, found.loop, np.zeros(3), -turn),
        soles={
            name: replace(sole, flat_rotation=quat.multiply(back, sole.flat_rotation))
            for name, sole in found.soles.items()
        },
        ground_move=turned(found.ground_move, -turn),
    )


def aligned_idle(rig: Rig, idle: Clip, first: Motion, soled: Clip) -> Clip:
    """The idle as a loop with every foot held, where and how the `first` cycle stands."""
    span = idle_range(rig, idle)
    loop = closed_loop(rig, idle, *span).motion
    turn = own_facing(rig, Posing(rig.skeleton, loop), usual=Posing(rig.skeleton, first))
    home, own = (Posing(rig.skeleton, each).world(rig.body or 0).position.mean(axis=0) for each in (first, loop))
    shift = (home - turned(own, -turn)) * [1, 1, 0]
    loop = _moved(rig, loop, shift * bool(turn or length(shift) > OFF_CENTRE_LEGS * rig.leg_length), -turn)
    keyed = _keyed(rig, idle, loop, np.ones((len(loop), len(rig.legs)), dtype=bool), Stride(0.0, rig.forward), soled)
    morphs = {morph.channel for morph in rig.skin.morphs} if rig.skin else set()
    return keyed.with_curves(loop_curves(idle, [name for name in idle.plain_channels if name in morphs], *span))


def aligned_action(rig: Rig, clip: Clip, planted: Bools, soles: dict[str, Sole]) -> tuple[Clip, Floats]:
    """A one-off clip on controls, starting at the origin and facing the front, and the way that it travels."""
    motion = solve_clip(rig, clip)
    turn = own_facing(rig, Posing(rig.skeleton, motion.take(slice(1))))
    place = turned(Posing(rig.skeleton, motion).world(rig.body or 0).position * [1, 1, 0], -turn)
    start, travel = place[0], place[-1] - place[0]
    start = start * bool(turn or length(start) > STRAY_LEGS * rig.leg_length)
    motion = _moved(rig, motion, -start, -turn)
    return on_soles(rig, clip.name, motion, planted, soles), travel * (length(travel) > STRAY_LEGS * rig.leg_length)


def on_soles(rig: Rig, name: str, motion: Motion, planted: Bools, soles: dict[str, Sole], dense: bool = False) -> Clip:
    """The motion on controls and these soles, where it is, but with its floor at height 0."""
    keyed = keyed_motion(rig, lowered(rig, motion, _floor(rig, motion, planted, soles)), soles, planted, dense)
    return Clip(name, keyed, float(motion.frames[0]), float(motion.frames[-1]), motion.fps, soles=soles)


def _moved(rig: Rig, loop: Motion, shift: Floats, turn: float) -> Motion:
    posing = Posing(rig.skeleton, loop)
    leave_root_behind(rig, posing, shift, quat.from_yaw(turn))
    return posing.motion()


def _keyed(rig: Rig, clip: Clip, loop: Motion, held: Bools, stride: Stride, soled: Clip) -> Clip:
    soles = {leg.control: sole_of(rig, soled, leg) for leg in rig.legs}
    period = len(loop) - 1
    ground_move = -stride.distance / period * level_direction(stride.direction)
    curves = cycle_curves(rig, lowered(rig, loop, _floor(rig, loop, held, soles)), soles, held, ground_move, True)
    return Clip(clip.name, curves, 0.0, float(period), clip.fps, ClipRole.CYCLE, stride=stride, soles=soles)


def _floor(rig: Rig, loop: Motion, held: Bools, soles: Mapping[str, Sole]) -> float:
    """The usual height of the held soles."""
    posing = Posing(rig.skeleton, loop)
    lowest = np.array([sole_points(posing, soles[leg.control])[..., 2].min(axis=1) for leg in rig.legs]).T
    return float(np.median(lowest[held])) if held.any() else 0.0
