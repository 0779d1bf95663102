"""Chooses what carries a clip's travel, the root or the hips. The character itself moves the same either way."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.rig.controls import body_rest, carried_joints
from gaitstudio.rig.posing import Posing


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


def body_track(rig: Rig, posing: Posing) -> tuple[Floats, Floats]:
    """The body's world position, and its unwrapped turn about Z from the rest pose."""
    body = posing.world(rig.body if rig.body is not None else 0)
    return body.position, np.unwrap(quat.yaw(quat.multiply(body.rotation, quat.inverse(body_rest(rig)[1]))))


def leave_root_behind(rig: Rig, posing: Posing, shift: Floats, turn: Floats) -> None:
    """Move the character rigidly, and put its root joint at rest."""
    carried = carried_joints(rig)
    before = [posing.world(joint) for joint in carried]
    if rig.root is not None:
        posing.reset(rig.root)
    for joint, placed in zip(carried, before, strict=True):
        posing.place(joint, shift + quat.rotate(turn, placed.position), quat.multiply(turn, placed.rotation))
