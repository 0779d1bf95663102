"""Makes a loop of a clip, with its contacts, morphs, other curves and markers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.curves.curve import CycleMode, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.merging import with_frames
from gaitstudio.edits.travel import agreed_velocity
from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.engines.contacts.bake import revert
from gaitstudio.engines.contacts.outputs import contact_curve
from gaitstudio.engines.cycles.extract import derive_cycle, measure_loop
from gaitstudio.engines.cycles.loops import closed_loop, idle_range, loop_contacts, loop_curves, loop_frames
from gaitstudio.engines.cycles.repeating import MAX_SEAM_LEGS, Repeats, how_it_repeats
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, level_direction
from gaitstudio.model.clip import Clip, ClipRole, Marker, Stride
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.pipeline.contacts import other_curves, planted_legs
from gaitstudio.pipeline.own_controls import has_own_controls
from gaitstudio.pipeline.unpack import cycle_of
from gaitstudio.rig.fit import fit_to_ground
from gaitstudio.rig.holds import typed_feet
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.travel import SQUARE_RADIANS, hips_and_head, mean_turns, own_facing


class Looped(NamedTuple):
    clip: Clip
    stride: Stride | None  # of one cycle, if it has steps
    speed: float
    doubts: tuple[str, ...] = ()
    velocity: Floats | None = None  # what its feet imply, if it is on the spot
    period: float | None = None  # the frames of one cycle
    facing: float = 0.0  # how far a capture is turned from the way that the rig faces


def looped(contacts: Analysis, loop: bool | None = None) -> Looped:
    """One cycle of a gait, or the best stretch of an idle, on the spot and ending as it starts.

    `contacts` are the clip's, on its own frames. A one-off action is returned whole, unless `loop` is True; with False
    every clip is.
    """
    rig, clip, settings = contacts.sampling.rig, contacts.clip, contacts.settings
    if has_own_controls(rig):
        return _on_own_controls(contacts, loop)
    if clip.role == ClipRole.CYCLE and clip.pristine and clip.stride:
        closed = replace(_with_feet_in_reach(rig, clip), loops=loop is not False)
        facing = _facing(rig, carried_pose(rig, clip, clip.frames, hips_and_head(rig)))
        speed = clip.stride.distance / clip.duration
        return Looped(closed, clip.stride, speed, velocity=_velocity_of(closed), facing=facing)
    whole, typed = (clip.start, clip.end) if clip.role == ClipRole.CYCLE else None, typed_feet(rig, clip)
    found = measure_loop(rig, clip, whole)
    if found.gait.in_place and found.gait.distance and not typed and not contacts.detection.ground_velocity.any():
        found = replace(found, gait=replace(found.gait, distance=0.0, speed=0.0))  # a kick's feet slide to and fro
    gait = found.gait
    facing = _facing(rig, Posing(rig.skeleton, found.loop)) if gait.distance else 0.0
    stride = Stride(float(length(found.ground_move)) * (len(found.loop) - 1), gait.direction) if gait.distance else None
    kind = Repeats.NEVER if loop is False else how_it_repeats(rig, replace(clip, loops=bool(loop or whole)), found)
    if kind is Repeats.NEVER:
        velocity = _velocity_of(clip)
        if velocity is None and stride and gait.in_place:
            velocity = agreed_velocity(gait, contacts.detection.ground_velocity)
        return Looped(clip, stride, gait.speed, (), velocity, gait.end - gait.start, facing)
    if kind is Repeats.GAIT:
        span, motion, seam = (gait.start, gait.end), found.loop, found.seam
    else:
        span, stride = idle_range(rig, clip), None
        motion, _, seam = closed_loop(rig, clip, *span)
    closed = Clip(clip.name, motion_curves(rig.skeleton, motion), 0.0, len(motion) - 1.0, clip.fps, stride=stride)
    if stride and typed:  # her key types hold the feet, here as on a path
        cycle = derive_cycle(rig, clip, whole, planted_legs(rig, clip, settings), measured=found)
        closed = _with_feet_in_reach(rig, replace(cycle, name=clip.name, origin=None, origin_range=None))
    doubt = f"It is no loop: a foot ends {seam * rig.leg_length * 100:.0f} cm from where it starts."
    closed, doubts = _with_curves_of(replace(closed, loops=True), contacts, span), (doubt,) * (seam > MAX_SEAM_LEGS)
    return Looped(closed, stride, gait.speed * bool(stride), doubts, _velocity_of(closed), closed.end, facing)


def started_later(loop: Clip, frames: int) -> Clip:
    """A loop on the spot that begins that many frames into itself."""
    period, curves = loop.end - loop.start, dict(loop.curves)
    for name, curve in curves.items():
        if len(curve) > 1 and (curve.loops or (curve.frames[0], curve.frames[-1]) == (loop.start, loop.end)):
            endless = replace(curve, cycle_before=CycleMode.REPEAT, cycle_after=CycleMode.REPEAT)
            curves[name] = with_frames(endless, curve.frames - frames)
        elif len(curve) > 1:  # keyed over only a part of the loop
            curves[name] = dense_curve(
                loop.frames, evaluate(curve, loop.start + (loop.frames - loop.start + frames) % period)
            )
    markers = (replace(each, frame=loop.start + (each.frame - loop.start - frames) % period) for each in loop.markers)
    return replace(loop, curves=curves, markers=tuple(sorted(markers, key=lambda marker: marker.frame)))


def _facing(rig: Rig, posing: Posing) -> float:
    """A capture has its hips and its head turned alike. In a strafe, or from an odd rest pose, only one of them is."""
    hips, head = mean_turns(rig, posing, rest_posing(rig.skeleton))
    return own_facing(rig, posing) if abs(quat.wrapped(np.array(hips - head))) < SQUARE_RADIANS else 0.0


def _velocity_of(clip: Clip) -> Floats | None:
    return clip.stride.distance / clip.duration * level_direction(clip.stride.direction) if clip.stride else None


def _on_own_controls(contacts: Analysis, loop: bool | None) -> Looped:
    """Loop a clip on its own controls, which is keyed as a loop or is none. Its held feet give its stride."""
    rig, clip = contacts.sampling.rig, contacts.clip
    stride = cycle_of(rig, clip, UnpackSettings())[1] if typed_feet(rig, clip) else None
    loops = contacts.loops if loop is None else loop
    closed = replace(clip, loops=loops, stride=stride) if loops else clip
    return Looped(closed, stride, stride.distance / clip.duration if stride else 0.0, velocity=_velocity_of(closed))


def _with_curves_of(closed: Clip, contacts: Analysis, span: tuple[float, float]) -> Clip:
    """Baked extras are left behind: they are measured on the loop afresh."""
    rig, clip, settings = contacts.sampling.rig, contacts.clip, contacts.settings
    frames, curves = loop_frames(*span), loop_curves(clip, other_curves(rig, clip, settings), *span)
    for foot, planted in zip(contacts.feet, loop_contacts(clip, contacts.planted, *span).T, strict=True):
        curves[foot.curve] = contact_curve(closed.frames, planted, settings)
    markers = tuple(
        Marker(float(np.interp(marker.frame, frames, closed.frames)), marker.name)
        for marker in revert(clip).markers
        if span[0] <= marker.frame <= span[1]
    )
    return replace(closed.with_curves(curves), markers=markers)


def _with_feet_in_reach(rig: Rig, cycle: Clip) -> Clip:
    """Lower the hips as a walk's are. The middle one of three repeats is eased on both sides of its seam."""
    period = cycle.frame_count - 1
    frames = np.arange(-period, 2 * period + 1.0)
    still = RootTrack(frames, cycle.fps, np.zeros((len(frames), 3)), 0 * frames, quat.from_yaw(0 * frames))
    repeats = {
        name: replace(each, cycle_before=CycleMode.REPEAT, cycle_after=CycleMode.REPEAT)
        for name, each in cycle.curves.items()
    }
    fitted = fit_to_ground(rig, replace(cycle, curves=repeats), still, None).clip
    return cycle.with_curves(loop_curves(fitted, fitted.curves.keys() - repeats.keys(), 0, period))
