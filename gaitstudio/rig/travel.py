"""Chooses what carries a clip's travel, the root or the hips. The character itself moves the same either way."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.maths.signals import smoothed_trend
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.loops import body_track, find_cycle, leave_root_behind
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import Posing

ONE_CYCLE = 1.3  # a clip of fewer cycles than this travels in a straight line at an even speed
UNKNOWN_CYCLE = 1.0  # seconds of sway to take out of a clip that has no legs to time


def with_root_track(clip: Clip, track: RootTrack) -> Clip:
    """The root joint follows the track. Controls stay in world space, so their holds stay exact."""
    angles = quat.to_euler_track(track.tilt)
    angles[:, 2] += track.heading
    names = part_channels(ROOT_CONTROL, "location") + part_channels(ROOT_CONTROL, "rotation")
    curves = dense_curves(track.frames, np.hstack([track.position, angles]))
    return replace(clip, curves={**clip.curves, **dict(zip(names, curves, strict=True))})


def without_root_track(clip: Clip) -> Clip:
    return clip.with_curves({name: None for name in clip.curves if split_channel(name).target == ROOT_CONTROL})


@lru_cache(maxsize=2)
def skin_follows_root(rig: Rig) -> bool:
    """Whether stray weights would stretch the skin back to a root that is left behind."""
    skin = rig.skin
    return skin is not None and bool(((skin.slot_joints == rig.root)[skin.slots] & (skin.weights > 0)).any())


def on_hips(rig: Rig, clip: Clip) -> Clip:
    """With the root at rest."""
    clip = without_root_track(clip)
    if rig.root is None or rig.skeleton.names[rig.root] not in clip.parts:
        return clip
    joints = [rig.root, *carried_joints(rig)]
    posing = Posing(rig.skeleton, sample_clip(rig.skeleton, clip, joints=joints))
    leave_root_behind(rig, posing, np.zeros(3), quat.IDENTITY)
    names = {rig.skeleton.names[joint] for joint in joints}
    old = dict.fromkeys(
        name for name in clip.curves if split_channel(name).target in names and split_channel(name).part
    )
    return clip.with_curves(old | motion_curves(rig.skeleton, posing.motion(), joints))


def on_root(rig: Rig, clip: Clip) -> Clip:
    """With the root on the ground under the hips, following their travel and turning but not their sway."""
    clip, frames = on_hips(rig, clip), clip.frames
    place, yaw = body_track(rig, carried_pose(rig, clip, frames, [rig.body or 0]))
    period = np.diff(find_cycle(rig, clip))[0] if rig.legs and len(frames) > 2 else UNKNOWN_CYCLE * float(clip.fps)
    steady = _without_sway(np.column_stack([place, yaw]), float(period))
    position = steady[:, :3] - [0, 0, steady[0, 2]]
    # Only a real climb lifts the root; crouching and bobbing do not.
    position[:, 2] *= np.ptp(position[:, 2]) > 0.5 * rig.leg_length
    return with_root_track(
        clip, RootTrack(frames, clip.fps, position, steady[:, 3], np.tile(quat.IDENTITY, (len(frames), 1)))
    )


def _without_sway(values: Floats, period: float) -> Floats:
    if len(values) >= ONE_CYCLE * period:
        return smoothed_trend(values, period)  # a bell two cycles wide takes out everything that repeats each cycle
    line = np.linspace(values[0], values[-1], len(values))
    return line + (values - line).mean(axis=0)
