"""Root motion: the hips' travel and turning without the sway of each cycle, or the travel that a cycle's feet imply."""

from dataclasses import replace

import numpy as np

from gaitstudio.engines.cycles.loops import find_cycle
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Bools, Floats, cross, eased_between, length, level_direction, runs, smoothstep
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.controls import body_rest
from gaitstudio.rig.pose import carried_pose, solved_pose
from gaitstudio.rig.travel import SWAY_SECONDS, leave_root_behind, on_hips, with_root_track, without_sway

MIN_CYCLES = 1.3  # a clip of fewer cycles than this travels in a straight line at an even speed
UPRIGHT_COSINE = 0.5  # a body that is tipped further has no heading of its own
STANDING_LEGS_PER_SECOND, MIN_STAND_SECONDS = 0.12, 0.2


def on_root(rig: Rig, clip: Clip, period: float | None = None) -> Clip:
    """Put the root on the ground under the hips, following their travel and turning but not their sway.

    `period` is the frames of one cycle, if they are known.
    """
    clip, frames, fps = on_hips(rig, clip), clip.frames, float(clip.fps)
    body = carried_pose(rig, clip, frames, [rig.body or 0]).world(rig.body or 0)
    yaw = _heading(rig, quat.multiply(body.rotation, quat.inverse(body_rest(rig)[1])))
    if period is None:
        period = float(np.diff(find_cycle(rig, clip))[0]) if rig.legs and len(frames) > 2 else SWAY_SECONDS * fps
    values = np.column_stack([body.position, yaw])
    steady = _still_in_stands(values, _route(values, fps, period), _standing(values, rig.leg_length, fps), fps)
    position = steady[:, :3] - [0, 0, steady[0, 2]]
    # Only a real climb lifts the root; crouching, bobbing and rolling do not.
    position[:, 2] *= abs(position[-1, 2]) > 0.5 * rig.leg_length
    return with_root_track(clip, _track(clip, position, steady[:, 3]))


def with_travel(rig: Rig, clip: Clip, velocity: Floats) -> Clip:
    """A clip on the spot, carried along by its root at this many metres a second."""
    position = np.outer((clip.frames - clip.start) / float(clip.fps), velocity)
    posing = solved_pose(rig, clip)
    leave_root_behind(rig, posing, position, quat.IDENTITY)
    curves = motion_curves(rig.skeleton, posing.motion()) | {name: clip.curves[name] for name in clip.plain_channels}
    moved = replace(clip, curves=curves, role=ClipRole.ANIMATION, stride=None, rotation_orders={}, pristine=False)
    return with_root_track(moved, _track(clip, position, np.zeros(len(position))))


def _track(clip: Clip, position: Floats, heading: Floats) -> RootTrack:
    return RootTrack(clip.frames, clip.fps, position, heading, np.tile(quat.IDENTITY, (len(heading), 1)))


def _heading(rig: Rig, turns: Floats) -> Floats:
    """The body's heading. Through a roll or a flip it goes straight from the one before to the one after."""
    rows, upright = np.arange(len(turns)), quat.rotate(turns, UP)[:, 2] > UPRIGHT_COSINE
    if upright.any():
        return np.interp(rows, rows[upright], quat.unwrapped(quat.yaw(turns[upright])))
    left = quat.rotate(turns, cross(UP, level_direction(rig.forward)))  # a crawl or a swim
    return quat.unwrapped(np.arctan2(left[:, 1], left[:, 0])) - rig.forward - np.pi / 2


def _route(values: Floats, fps: float, period: float) -> Floats:
    if len(values) >= MIN_CYCLES * period:
        return without_sway(values, fps, period)
    line = np.linspace(values[0], values[-1], len(values))
    return line + (values - line).mean(axis=0)


def _standing(values: Floats, leg_length: float, fps: float) -> Bools:
    standing = np.zeros(len(values), bool)
    if len(values) > 2:
        level: Floats = np.divide(values[:, [0, 1, 3]], [leg_length, leg_length, 4])  # a turn on the spot is no stand
        slow = length(smoothed(np.gradient(level, axis=0), 0.1 * fps)) * fps < STANDING_LEGS_PER_SECOND
        for start, stop in runs(slow):
            standing[start:stop] = stop - start >= MIN_STAND_SECONDS * fps
    return standing


def _still_in_stands(values: Floats, steady: Floats, standing: Bools, fps: float) -> Floats:
    """Smoothing would set the root off before the hips. Round a stand it follows the hips themselves."""
    if not standing.any():
        return steady
    held = np.concatenate([np.tile(values[a:b].mean(axis=0), (b - a, 1)) for a, b in runs(standing)])
    own = values + eased_between(held - values[standing], standing)
    rows, edges = np.arange(len(values)), np.flatnonzero(standing)
    after = np.searchsorted(edges, rows).clip(0, len(edges) - 1)
    away = np.minimum(np.abs(edges[after] - rows), np.abs(edges[np.maximum(after - 1, 0)] - rows))
    return own + smoothstep(away / (SWAY_SECONDS * fps))[:, None] * (steady - own)
