"""From any clip with steps in it to a typed cycle on foot and body controls."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.engines.cycles.keying import cycle_curves, require_free_legs
from gaitstudio.engines.cycles.loops import closed_loop, find_cycle, loop_contacts, loop_curves, lowered
from gaitstudio.engines.cycles.stances import find_stances, within_reach
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, length, level_direction
from gaitstudio.model.clip import Clip, ClipRole, Sole, Stride
from gaitstudio.model.motion import Motion, rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.followers import follow_shins
from gaitstudio.rig.ik import limb_of
from gaitstudio.rig.pose import solved_pose
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import CARRIED_LEGS, foot_joints, has_loose_foot, measure_soles, range_on_shin, sole_points

# In legs. A clip is no walk if one of its feet is held over less ground than this:
MIN_STANCE_LEGS = 0.06
SHORT_STANCE_LEGS = 0.27  # or than this, and that foot hardly lifts, or the clip ends far from its first pose:
MIN_LIFT_LEGS, MAX_SEAM_LEGS = 0.012, 0.35
SAME_TRAVEL_SHARE = 0.2  # where the feet and the body's own travel differ by less than this share, the travel is right
SNAP_RADIANS = np.radians(2.5)  # a direction this near to straight ahead, back or sideways is meant to be that


@dataclass(frozen=True)
class MeasuredGait:
    in_place: bool
    distance: float  # of one cycle
    speed: float
    direction: float  # from +X
    start: float  # the cycle, in the clip's frames
    end: float


@dataclass(frozen=True, eq=False)
class MeasuredLoop:
    gait: MeasuredGait
    loop: Motion
    soles: dict[str, Sole]
    stances: Bools
    ground_move: Floats
    seam: float  # legs by which a foot missed its first place, before the loop was closed


def measure_gait(rig: Rig, clip: Clip) -> MeasuredGait:
    """A clip without steps has a distance of 0."""
    return measure_loop(rig, clip).gait


def derive_cycle(
    rig: Rig,
    clip: Clip,
    frame_range: tuple[float, float] | None = None,
    planted: Bools | None = None,
    carried: Iterable[str] = (),
    measured: MeasuredLoop | None = None,
) -> Clip:
    """The clip's best cycle, or the given range, closed, on the spot and on typed controls. It starts on frame 0.

    `planted` is the clip's (frames, legs) contacts. A foot that takes no step in them is held where it goes with the
    ground. `carried` names the plain curves that go with the cycle, such as a blink. `measured` is that range's
    loop, if the caller has it already.
    """
    found = measured or measure_loop(rig, clip, frame_range)
    if not found.gait.distance:
        raise GaitError(
            f"The clip {clip.name} has no steps in it: its feet cover no ground. "
            "Choose a walk or a run, or let the leg stepper move the rig."
        )
    period, stances = len(found.loop) - 1, found.stances
    if planted is not None:
        looped = loop_contacts(clip, planted, found.gait.start, found.gait.end)
        stances = np.where(looped.any(axis=0) & ~looped.all(axis=0) & stances.any(axis=0), looped, stances)
    return Clip(
        f"{clip.name}_cycle",
        cycle_curves(rig, found.loop, found.soles, stances, found.ground_move)
        | loop_curves(clip, carried, found.gait.start, found.gait.end),
        0.0,
        float(period),
        clip.fps,
        ClipRole.CYCLE,
        origin=clip.name,
        origin_range=frame_range,
        pristine=True,
        stride=Stride(float(length(found.ground_move)) * period, found.gait.direction),
        soles=found.soles,
    )


def _analyse_range(rig: Rig, clip: Clip, start: float, end: float) -> MeasuredLoop:
    loop, travel, gap = closed_loop(rig, clip, start, end)
    soles, flats, floor = measure_soles(rig, loop, stated=None)
    if loose := [leg for leg in rig.legs if has_loose_foot(rig, leg)]:  # closing the loop has parted them a little
        own = solved_pose(rig, clip, np.arange(start, min(end, clip.end) + 1e-6), ())
        follow_shins(rig, own)
        soles |= {leg.control: replace(soles[leg.control], on_shin=range_on_shin(rig, leg, own)) for leg in loose}
    loop = lowered(rig, loop, floor)
    posing, period = Posing(rig.skeleton, loop), len(loop) - 1
    feet = [np.stack([posing.world(joint).position for joint in foot_joints(leg)], axis=1) for leg in rig.legs]

    walking = _walking_legs(rig, feet, flats)
    used = [soles[rig.legs[index].control] for index in walking]
    points = [sole_points(posing, sole) for sole in used]
    found, move = find_stances(points, used, rig.leg_length)
    stances = np.zeros((len(loop), len(rig.legs)), dtype=bool)
    for index, stance, foot, sole in zip(walking, found.T, points, used, strict=True):
        if len(rig.legs[index].chain) > 1:
            stance = within_reach(stance, foot, sole, limb_of(rig, posing, rig.legs[index]), move, rig.leg_length)
        stances[:, index] = stance
    own_move = -travel * [1, 1, 0] / period
    if length(own_move - move) < SAME_TRAVEL_SHARE * length(move):
        move = own_move
    direction, distance = _snapped(rig, float(np.arctan2(-move[1], -move[0]))), float(length(move)) * period
    covered = stances[:-1, walking].sum(axis=0) * length(move) / rig.leg_length
    lifts = np.array([np.ptp(foot[:, :, 2].min(axis=1)) for foot in points]) / rig.leg_length
    short = covered < SHORT_STANCE_LEGS
    idle = (covered < MIN_STANCE_LEGS) | (short & (lifts < MIN_LIFT_LEGS))
    if idle.any() if gap <= MAX_SEAM_LEGS else short.any():
        distance = 0.0
    speed = distance / max((end - start) / float(clip.fps), 1e-9)
    # The loop has a whole number of frames, so its stride is what that speed covers in them.
    move = -speed / float(clip.fps) * level_direction(direction)
    gait = MeasuredGait(not travel.any(), distance, speed, direction, start, end)
    return MeasuredLoop(gait, loop, soles, stances, move, gap)


def measure_loop(rig: Rig, clip: Clip, frame_range: tuple[float, float] | None = None) -> MeasuredLoop:
    require_free_legs(rig)
    if frame_range is None:
        return _analyse_range(rig, clip, *find_cycle(rig, clip))
    start, end = frame_range
    if not (clip.start <= start and start + 2 <= end <= clip.end + 1):
        raise GaitError(
            f"The cycle {start:g}:{end:g} is not a stretch of the clip {clip.name}. "
            f"Give a start and an end at least two frames apart, from {clip.start:g} to {clip.end:g}."
        )
    return _analyse_range(rig, clip, start, end)


def _walking_legs(rig: Rig, feet: list[Floats], flats: list[int]) -> list[int]:
    """The legs that come down to the floor."""
    rest = rest_matrices(rig.skeleton)[:, 2, 3]
    raised = np.array(
        [
            foot[flat, :, 2].min() - rest[foot_joints(leg)].min()
            for leg, foot, flat in zip(rig.legs, feet, flats, strict=True)
        ]
    )
    return np.flatnonzero(raised <= raised.min() + CARRIED_LEGS * rig.leg_length).tolist()


def _snapped(rig: Rig, direction: float) -> float:
    nearest = rig.forward + np.pi / 2 * round((direction - rig.forward) / (np.pi / 2))
    return float(quat.wrapped(np.array(nearest))) if abs(nearest - direction) < SNAP_RADIANS else direction
