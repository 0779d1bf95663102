"""The sent action as our channels."""

from collections.abc import Mapping
from math import ceil, floor

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Curve, dense_curve
from gaitstudio.formats.bridge import fcurves
from gaitstudio.formats.bridge.schema import Bone, Sent, Target
from gaitstudio.formats.names import printable
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import AXES, resting_value
from gaitstudio.model.project import free_name

REST_TOLERANCE = 1e-6

BoneCurves = dict[str, Curve]  # by "location.x" and so on


def whole_frames(sent: Sent) -> Floats:
    """The frames on which the deforming bones were sampled."""
    return np.arange(floor(sent.start), ceil(sent.end) + 1, dtype=float)


def size_of(bone: Bone) -> float:
    """Metres for each of Blender's units along the bone's axes."""
    return float(np.cbrt(np.linalg.det(np.array(bone.base or bone.rest))))


def target_of(bone: Bone) -> Target:
    matrix = np.eye(3) * size_of(bone)
    if bone.base and bone.location_axes:
        axes = np.array(bone.base)[:3, :3]
        measured = np.linalg.solve(axes / transform.decompose(np.array(bone.base))[2], np.array(bone.location_axes))
        matrix = matrix if np.allclose(measured, matrix, atol=fcurves.AXIS_MIX_TOLERANCE * matrix[0, 0]) else measured
    return Target(bone.name, bone.rotation_mode, matrix.tolist())


def read_action(sent: Sent) -> tuple[dict[str, BoneCurves], dict[str, Curve], dict[str, tuple[str, str, int]]]:
    """Each bone's transform curves, in metres; the action's other curves; and where those came from."""
    transforms = {*fcurves.PROPERTIES.values(), fcurves.AXIS_ANGLE}
    keyed: dict[str, dict[tuple[str, int], Curve]] = {}
    others: dict[str, Curve] = {}
    origins = {}
    for entry in sent.curves:
        if entry.bone and entry.property in transforms:
            keyed.setdefault(entry.bone, {})[entry.property, entry.index] = fcurves.from_blender(entry)
        else:
            label = " ".join(filter(None, [entry.bone, entry.property.strip('[]"'), str(entry.index or "")]))
            name = free_name(printable(label), others)
            others[name], origins[name] = fcurves.from_blender(entry), (entry.bone, entry.property, entry.index)
    moved = [bone for bone in sent.bones if bone.name in keyed or bone.base]
    return {bone.name: _bone_curves(sent, bone, keyed.get(bone.name, {})) for bone in moved}, others, origins


def _bone_curves(sent: Sent, bone: Bone, keyed: Mapping[tuple[str, int], Curve]) -> BoneCurves:
    found: BoneCurves = {}
    rotation = fcurves.rotation_part(bone.rotation_mode)
    for part in ("location", rotation, "scale"):
        axis_angle = part == rotation and bone.rotation_mode == "AXIS_ANGLE"
        prop = fcurves.AXIS_ANGLE if axis_angle else fcurves.PROPERTIES[part]
        curves = [keyed.get((prop, index)) for index in range(len(AXES[part]))]
        if bone.base is None and not any(curves):
            continue
        # A control's unkeyed channels count too: it must travel, and turn in its own rotation mode.
        needed = axis_angle or (bone.base is not None and part != "scale" and not any(curves))
        like = max(filter(None, curves if any(curves) else keyed.values()), key=len, default=None)
        for index, (axis, value) in enumerate(zip(AXES[part], bone.pose[prop], strict=True)):
            if not curves[index] and (needed or abs(value - resting_value(f"_.{part}.{axis}")) > REST_TOLERANCE):
                curves[index] = _constant(sent, value, like)
        if axis_angle:
            curves = [*fcurves.axis_angle_to_quaternion([curve for curve in curves if curve], whole_frames(sent))]
        elif part == "location":
            curves = fcurves.mixed(curves, np.array(target_of(bone).to_metres))
        found |= {f"{part}.{axis}": curve for axis, curve in zip(AXES[part], curves, strict=True) if curve}
    return found


def _constant(sent: Sent, value: float, like: Curve | None) -> Curve:
    """A constant curve, keyed and typed as the bone's other channels so that it holds with them; else dense."""
    if like is not None and len(like) > 1:
        return make_curve(like.frames, value, types=like.types, interpolation=like.interpolation)
    frames = whole_frames(sent)
    return dense_curve(frames, np.full(len(frames), value))
