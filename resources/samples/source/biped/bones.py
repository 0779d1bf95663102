"""The skeleton, named as Unreal's mannequin is."""

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, cross, unit
from gaitstudio.model.skeleton import Skeleton

SIDES = {"l": 1.0, "r": -1.0}  # the sign of X
HEEL_Y, TOE_Y = 0.06, -0.2  # where the flat part of the sole ends
_ARM = unit(np.array([0.36, 0.0, -1.0]))
_SHOULDER = np.array([0.195, 0.01, 1.41])
_ELBOW = _SHOULDER + 0.285 * _ARM + (0, 0.01, 0)
_WRIST = _ELBOW + 0.255 * _ARM + (0, -0.025, 0)

# Name, parent, and where the bone begins and ends.
_CENTRE = [
    ("root", None, (0, 0, 0), (0, 0.2, 0)),
    ("pelvis", "root", (0, 0, 0.97), (0, 0.005, 1.05)),
    ("spine_01", "pelvis", (0, 0.005, 1.05), (0, 0.005, 1.16)),
    ("spine_02", "spine_01", (0, 0.005, 1.16), (0, 0.01, 1.28)),
    ("spine_03", "spine_02", (0, 0.01, 1.28), (0, 0.015, 1.49)),
    ("neck_01", "spine_03", (0, 0.015, 1.49), (0, 0, 1.58)),
    ("head", "neck_01", (0, 0, 1.58), (0, 0, 1.79)),
]
_LEFT = [
    ("clavicle", "spine_03", (0.03, 0, 1.44), _SHOULDER),
    ("upperarm", "clavicle", _SHOULDER, _ELBOW),
    ("lowerarm", "upperarm", _ELBOW, _WRIST),
    ("hand", "lowerarm", _WRIST, _WRIST + 0.175 * _ARM + (0, -0.015, 0)),
    ("thigh", "pelvis", (0.092, 0, 0.93), (0.092, -0.018, 0.51)),
    ("calf", "thigh", (0.092, -0.018, 0.51), (0.092, 0, 0.085)),
    ("foot", "calf", (0.092, 0, 0.085), (0.092, -0.135, 0.025)),
    ("ball", "foot", (0.092, -0.135, 0.025), (0.092, TOE_Y, 0.025)),
]
_BONES = [(name, parent, np.array(head, float), np.array(tail, float)) for name, parent, head, tail in _CENTRE] + [
    (
        f"{name}_{side}",
        parent if parent in ("spine_03", "pelvis") else f"{parent}_{side}",
        np.array(head) * (sign, 1, 1),
        np.array(tail) * (sign, 1, 1),
    )
    for side, sign in SIDES.items()
    for name, parent, head, tail in _LEFT
]
NAMES = tuple(bone[0] for bone in _BONES)
PARENTS = {name: parent for name, parent, _, _ in _BONES}
HEADS = {name: head for name, _, head, _ in _BONES}
TAILS = {name: tail for name, _, _, tail in _BONES}


def bone_axes(direction: Floats, front: Floats) -> Floats:
    """(..., 3, 3), as columns: Y along the bone, and Z as near to `front` as can be."""
    along = unit(direction)
    across = unit(cross(along, front))
    return np.stack([across, along, cross(across, along)], axis=-1)


def rest_axes(name: str) -> Floats:
    level = name == "root" or name.startswith(("foot", "ball"))
    return bone_axes(TAILS[name] - HEADS[name], np.array([0.0, 0.0, 1.0] if level else [0.0, -1.0, 0.0]))


def make_skeleton() -> Skeleton:
    locations, rotations = [], []
    for name, parent in PARENTS.items():
        axes, origin = (rest_axes(parent), HEADS[parent]) if parent else (np.eye(3), np.zeros(3))
        locations.append(axes.T @ (HEADS[name] - origin))
        rotations.append(quat.from_matrix(axes.T @ rest_axes(name)))
    parents = np.array([NAMES.index(parent) if parent else -1 for parent in PARENTS.values()])
    return Skeleton(NAMES, parents, np.array(locations), np.array(rotations), np.ones((len(NAMES), 3)))
