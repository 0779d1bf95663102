"""Chooses what carries a clip's travel, the root or the hips. The character itself moves the same either way."""

from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.maths.signals import smoothed_trend
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.rig.controls import body_rest, carried_joints
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition.body import body_parts

MAX_NECK_RADIANS = np.radians(135)  # further than a head turns from the hips
SQUARE_RADIANS = np.radians(20)  # hips and head that differ by less face one way
AUTHORED_RADIANS = np.radians(12)  # a body that is turned by less was posed so
MAX_BLADED_RADIANS = np.radians(50)  # a strafe or a fighting stance turns its head no further from the front
MAX_NECK_RADIANS = np.radians(130)  # between the hips and the head, over a whole clip
SWAY_SECONDS = 1.0  # about one stride, with which the hips sway and surge


def with_root_track(clip: Clip, track: RootTrack) -> Clip:
    """The root joint follows the track. Controls stay in world space, so their holds stay exact."""
    angles = quat.to_euler_track(track.tilt)
    angles[:, 2] += track.heading
    names = part_channels(ROOT_CONTROL, "location") + part_channels(ROOT_CONTROL, "rotation")
    curves = dense_curves(track.frames, np.hstack([track.position, angles]))
    return replace(clip, curves={**clip.curves, **dict(zip(names, curves, strict=True))})


def without_root_track(clip: Clip) -> Clip:
    return clip.with_curves({name: None for name in clip.curves if split_channel(name).target == ROOT_CONTROL})


@cached_on("rig")
def skin_follows_root(rig: Rig) -> bool:
    """Whether stray weights would stretch the skin back to a root that is left behind."""
    skin = rig.skin
    return skin is not None and bool(((skin.slot_joints == rig.root)[skin.slots] & (skin.weights > 0)).any())


def on_hips(rig: Rig, clip: Clip) -> Clip:
    """The clip with its travel on the hips, and the root at rest."""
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
    return body.position, quat.unwrapped(quat.yaw(quat.multiply(body.rotation, quat.inverse(body_rest(rig)[1]))))


def without_sway(values: Floats, rate: float, period: float | None = None) -> Floats:
    """Smooth the hips' sway out of a track with `rate` rows a second. `period` is a stride in rows, if known."""
    # A bell two strides wide takes out everything that repeats with each stride.
    return smoothed_trend(values, min(period or SWAY_SECONDS * rate, len(values) - 1))


def root_under(rig: Rig, posing: Posing, fps: float) -> tuple[Floats, Floats]:
    """A place on the ground and a heading for each frame, which follow the body without its sway."""
    place, yaw = body_track(rig, posing)
    steady = without_sway(np.column_stack([place * [1, 1, 0], yaw]), fps)
    return steady[:, :3], steady[:, 3]


def hips_and_head(rig: Rig) -> list[int]:
    parts = body_parts(rig)
    hips = parts.pelvis if parts.pelvis is not None else rig.body or 0
    return [hips, parts.head if parts.head is not None else hips]


def mean_turns(rig: Rig, posing: Posing, usual: Posing, heading: Floats | float = 0.0) -> tuple[float, float]:
    """How far the hips and the head are turned about Z, on average and beyond `heading`, from the `usual` pose."""
    turns = []
    for joint in hips_and_head(rig):
        now = quat.mean(quat.multiply(quat.from_yaw(-heading), posing.world(joint).rotation))
        turns.append(float(quat.yaw(quat.multiply(now, quat.inverse(quat.mean(usual.world(joint).rotation))))))
    # No neck is held that far round: such a head was turned in the rest pose, and says nothing.
    return turns[0], turns[1] if abs(quat.wrapped(np.array(turns[1] - turns[0]))) < MAX_NECK_RADIANS else turns[0]


def own_facing(rig: Rig, posing: Posing, heading: Floats | float = 0.0, usual: Posing | None = None) -> float:
    """The turn of a clip that faces wherever its actor happened to. It is 0 for one that was posed to the front."""
    hips, head = mean_turns(rig, posing, usual or rest_posing(rig.skeleton), heading)
    neck = abs(quat.wrapped(np.array(hips - head)))
    if neck > MAX_NECK_RADIANS:  # the head's joint rests turned from where every clip has it, so it says nothing
        return hips * (abs(hips) > AUTHORED_RADIANS)
    if neck < SQUARE_RADIANS:
        return hips * (abs(head) > AUTHORED_RADIANS)
    return head * (abs(head) > MAX_BLADED_RADIANS and abs(hips) > AUTHORED_RADIANS)  # else he only looks round


def leave_root_behind(rig: Rig, posing: Posing, shift: Floats, turn: Floats) -> None:
    """Move the character rigidly, and put its root joint at rest."""
    carried = carried_joints(rig)
    before = [posing.world(joint) for joint in carried]
    if rig.root is not None:
        posing.reset(rig.root)
    for joint, placed in zip(carried, before, strict=True):
        posing.place(joint, shift + quat.rotate(turn, placed.position), quat.multiply(turn, placed.rotation))
