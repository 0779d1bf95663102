"""Between curves and arrays, by forward kinematics alone. `rig.pose` adds the controls."""

from collections.abc import Iterable

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import AXES, part_channels, resting_value
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, with_ancestors
from gaitstudio.model.skeleton import Skeleton

UNCHANGED = 1e-7  # a part that strays less than this from rest, or from its first value, needs no more keys


def sample_channel(clip: Clip, name: str, frames: Floats) -> Floats:
    curve = clip.curves.get(name)
    if curve is None or name in clip.muted:
        return np.full(len(frames), resting_value(name))
    return evaluate(curve, frames)


def sample_part(clip: Clip, target: str, part: str, frames: Floats) -> Floats:
    """(frames, axes)."""
    return np.array([sample_channel(clip, name, frames) for name in part_channels(target, part)]).T


def sample_rotation(clip: Clip, target: str, frames: Floats) -> Floats:
    """(frames, 4), from the target's quaternion channels if it has any, else from its Euler channels."""
    if "quaternion" in clip.parts.get(target, ()):
        return quat.normalised(sample_part(clip, target, "quaternion", frames))
    return quat.from_euler(sample_part(clip, target, "rotation", frames), clip.rotation_orders.get(target, "XYZ"))


def sample_clip(
    skeleton: Skeleton, clip: Clip, frames: Floats | None = None, joints: Iterable[int] | None = None
) -> Motion:
    """The joints' own channels, on every frame by default. With `joints`, all but them and their ancestors rest."""
    frames = clip.frames if frames is None else np.array(frames, dtype=float)
    # Joint-major in memory, because nearly all later work takes one joint at a time.
    location, rotation, scale = (
        np.repeat(rest[:, None], len(frames), axis=1)
        for rest in (skeleton.rest_location, skeleton.rest_rotation, skeleton.rest_scale)
    )
    for joint in range(len(skeleton)) if joints is None else with_ancestors(skeleton, joints):
        name, rest = skeleton.names[joint], skeleton.rest_rotation[joint]
        parts = clip.parts.get(name, ())
        if "location" in parts:
            location[joint] += sample_part(clip, name, "location", frames) @ quat.to_matrix(rest).T
        if "rotation" in parts or "quaternion" in parts:
            rotation[joint] = quat.multiply(rest, sample_rotation(clip, name, frames))
        if "scale" in parts:
            scale[joint] *= sample_part(clip, name, "scale", frames)
    return Motion(frames, clip.fps, location.swapaxes(0, 1), rotation.swapaxes(0, 1), scale.swapaxes(0, 1))


def motion_curves(skeleton: Skeleton, motion: Motion, joints: Iterable[int] | None = None) -> dict[str, Curve]:
    """Dense curves that `sample_clip` turns back into the motion.

    A part that stays at rest gets no curves, and one that never changes gets a single key.
    """
    moving: dict[str, Floats] = {}
    still: dict[str, Floats] = {}
    order = []
    for joint in range(len(skeleton)) if joints is None else joints:
        undo_rest, rest_scale = quat.inverse(skeleton.rest_rotation[joint]), skeleton.rest_scale[joint]
        turn = quat.continuous(quat.multiply(undo_rest, motion.rotation[:, joint]))
        offsets = {
            "location": quat.rotate(undo_rest, motion.location[:, joint] - skeleton.rest_location[joint]),
            "quaternion": -turn if turn[0, 0] < 0 else turn,
            "scale": motion.scale[:, joint] / np.where(rest_scale == 0, 1.0, rest_scale),
        }
        for part, values in offsets.items():
            names = part_channels(skeleton.names[joint], part)
            if np.abs(values - [resting_value(name) for name in names]).max() <= UNCHANGED:
                continue
            order += names
            group = moving if np.abs(values - values[0]).max() > UNCHANGED else still
            group.update({names[axis]: values[:, axis] for axis in range(len(AXES[part]))})
    curves: dict[str, Curve] = {}
    for group, count in ((moving, len(motion)), (still, 1)):
        if group:
            columns = np.array([values[:count] for values in group.values()]).T
            curves.update(zip(group, dense_curves(motion.frames[:count], columns), strict=True))
    return {name: curves[name] for name in order}
