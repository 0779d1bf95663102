"""Makes a loop of a clip, with its contacts, morphs, other curves and markers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.curves.curve import CycleMode
from gaitstudio.engines.contacts.analysis import on_own_frames
from gaitstudio.engines.contacts.bake import revert
from gaitstudio.engines.contacts.outputs import contact_curve
from gaitstudio.engines.cycles.extract import measure_loop
from gaitstudio.engines.cycles.loops import closed_loop, idle_range, loop_contacts, loop_curves, loop_frames
from gaitstudio.engines.cycles.repeating import MAX_SEAM_LEGS, Repeats, how_it_repeats
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import length
from gaitstudio.model.clip import Clip, ClipRole, Marker, Stride
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.pipeline.contacts import belt_velocity, other_curves, typed_cycle
from gaitstudio.pipeline.unpack import cycle_of
from gaitstudio.rig.fit import fit_to_ground
from gaitstudio.rig.holds import typed_feet


class Looped(NamedTuple):
    clip: Clip
    stride: Stride | None  # of one cycle, if it has steps
    speed: float
    doubts: tuple[str, ...] = ()


def looped(rig: Rig, clip: Clip, settings: ContactSettings, loop: bool | None = None) -> Looped:
    """One cycle of a gait, or the best stretch of an idle, on the spot and ending as it starts.

    A one-off action is returned whole, unless `loop` is True; with False every clip is.
    """
    if any(leg.control in rig.skeleton.indices for leg in rig.legs):
        return _on_own_controls(rig, clip, loop)
    if clip.role == ClipRole.CYCLE and clip.pristine and clip.stride:
        return Looped(
            replace(_with_feet_in_reach(rig, clip), loops=loop is not False),
            clip.stride,
            clip.stride.distance / clip.duration,
        )
    whole = (clip.start, clip.end) if clip.role == ClipRole.CYCLE else None
    found = measure_loop(rig, clip, whole)
    if found.gait.in_place and found.gait.distance and not typed_feet(rig, clip) and not belt_velocity(rig, clip).any():
        found = replace(found, gait=replace(found.gait, distance=0.0, speed=0.0))
    gait = found.gait
    stride = Stride(float(length(found.ground_move)) * (len(found.loop) - 1), gait.direction) if gait.distance else None
    kind = Repeats.NEVER if loop is False else how_it_repeats(rig, replace(clip, loops=bool(loop or whole)), found)
    if kind is Repeats.NEVER:
        return Looped(clip, stride, gait.speed)
    if kind is Repeats.GAIT:
        span, motion, seam = (gait.start, gait.end), found.loop, found.seam
    else:
        span, stride = idle_range(rig, clip), None
        motion, _, seam = closed_loop(rig, clip, *span)
    closed = Clip(clip.name, motion_curves(rig.skeleton, motion), 0.0, len(motion) - 1.0, clip.fps, stride=stride)
    if stride and typed_feet(rig, clip):  # her key types hold the feet, here as on a path
        closed = replace(typed_cycle(rig, clip, settings, whole), name=clip.name, origin=None, origin_range=None)
        closed = _with_feet_in_reach(rig, closed)
    doubt = f"It is no loop: a foot ends {seam * rig.leg_length * 100:.0f} cm from where it starts."
    closed = _with_curves_of(rig, replace(closed, loops=True), clip, settings, span)
    return Looped(closed, stride, gait.speed * bool(stride), (doubt,) * (seam > MAX_SEAM_LEGS))


def _on_own_controls(rig: Rig, clip: Clip, loop: bool | None) -> Looped:
    """Loop a clip on its own controls, which is keyed as a loop or is none. Its held feet give its stride."""
    stride = cycle_of(rig, clip, UnpackSettings())[1] if typed_feet(rig, clip) else None
    loops = on_own_frames(rig, clip, ContactSettings()).loops if loop is None else loop
    closed = replace(clip, loops=loops, stride=stride) if loops else clip
    return Looped(closed, stride, stride.distance / clip.duration if stride else 0.0)


def _with_curves_of(rig: Rig, closed: Clip, clip: Clip, settings: ContactSettings, span: tuple[float, float]) -> Clip:
    """Baked extras are left behind: they are measured on the loop afresh."""
    frames, bare, contacts = loop_frames(*span), revert(clip), on_own_frames(rig, clip, settings)
    curves = loop_curves(clip, other_curves(rig, clip, settings), *span)
    for foot, planted in zip(contacts.feet, loop_contacts(clip, contacts.planted, *span).T, strict=True):
        curves[foot.curve] = contact_curve(closed.frames, planted, settings)
    markers = tuple(
        Marker(float(np.interp(marker.frame, frames, closed.frames)), marker.name)
        for marker in bare.markers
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
