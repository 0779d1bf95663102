"""Copying, pasting and mirroring a pose. Controls are kept relative to the root, so it can go anywhere on a path."""

from collections.abc import Collection

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.edits.posing import Values, named_values, rotation_values, steering_target
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, turned
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.flipping import flipped_curves

Root = tuple[Floats, float]
"""Its position and its heading."""


def copy_pose(rig: Rig, clip: Clip, frame: float, root: Root, targets: Collection[str]) -> Clip:
    """One key for each channel. Without `targets` it takes all but the feet and the joints that carry the travel."""
    travelling = {rig.skeleton.names[joint] for joint in (*carried_joints(rig), rig.root) if joint is not None}
    if not targets:
        feet = {
            name
            for leg in rig.legs
            for name in (leg.control, rig.skeleton.names[leg.foot])
            if leg.control in clip.parts
        }
        targets = [name for name in (*rig.skeleton.names, BODY_CONTROL) if name not in feet | travelling]
    at, values = np.array([frame]), dict[str, float]()
    for target in {steering_target(rig, clip, target, moving=False) for target in targets}:
        location, rotation = sample_part(clip, target, "location", at)[0], sample_rotation(clip, target, at)[0]
        if target not in rig.skeleton.indices:
            if target not in clip.parts:
                continue
            location, rotation = turned(location - root[0], -root[1]), quat.multiply(quat.from_yaw(-root[1]), rotation)
        values |= named_values(target, "quaternion", rotation)
        for part, numbers in (("location", location), ("roll", sample_part(clip, target, "roll", at)[0])):
            if part in clip.parts.get(target, ()) and not (part == "location" and target in travelling):
                values |= named_values(target, part, numbers)
    return Clip("Pose", {name: make_curve([0.0], value) for name, value in values.items()})


def mirrored_pose(rig: Rig, pose: Clip) -> Clip:
    return Clip(pose.name, flipped_curves(rig, pose, pose.curves, {}))


def pasted_values(rig: Rig, clip: Clip, frame: float, root: Root, pose: Clip) -> Values:
    at, values = np.zeros(1), dict[str, float]()
    for target, parts in pose.parts.items():
        is_joint = target in rig.skeleton.indices
        if not is_joint and target not in clip.parts:
            continue
        location, rotation = sample_part(pose, target, "location", at)[0], sample_rotation(pose, target, at)[0]
        if not is_joint:
            location, rotation = root[0] + turned(location, root[1]), quat.multiply(quat.from_yaw(root[1]), rotation)
        values |= rotation_values(clip, frame, target, rotation)
        for part, numbers in (("location", location), ("roll", sample_part(pose, target, "roll", at)[0])):
            if part in parts:
                values |= named_values(target, part, numbers)
    return values
