"""What the writer needs to know of an FBX source to put joints back as they were. It travels in `Source.details`."""

import json
from dataclasses import asdict, dataclass, field

import numpy as np

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.source import Source

DETAILS_KEY = "fbx_layout"
ROTATION_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX")  # as FBX numbers them
# Right, up and front, each as twice the axis's index, plus one if it is negative.
Y_UP, Z_UP = (0, 2, 4), (0, 4, 3)


@dataclass(frozen=True)
class Helper:
    """A node above the joints that never moves, such as Blender's armature object."""

    name: str
    parent: int
    local: list[float]  # a 4x4 matrix, by rows


@dataclass(frozen=True)
class JointLayout:
    name: str  # in the file, where names may repeat
    size: float  # metres per unit along the joint's own axes, which our skeleton has divided out
    helper: int = -1  # for a top joint, the helper that it hangs from
    order: str = "XYZ"
    pre_rotation: list[float] = field(default_factory=lambda: [0.0] * 3)  # Maya's joint orient, in degrees
    inherit: int = 0  # how it takes its parent's scale: one of the modes in `nodes`


@dataclass(frozen=True)
class FbxLayout:
    axes: tuple[int, ...] = Y_UP
    unit: float = 0.01
    helpers: list[Helper] = field(default_factory=list)  # parents first
    joints: dict[str, JointLayout] = field(default_factory=dict)

    @property
    def to_world(self) -> Floats:
        return axes_to_world(self.axes, self.unit)

    def details(self) -> dict[str, str]:
        return {DETAILS_KEY: json.dumps(asdict(self))}


def axes_to_world(axes: tuple[int, ...], unit: float) -> Floats:
    """(4, 4): the file's right becomes +X, its up +Z and its front -Y."""
    matrix = np.zeros((4, 4))
    matrix[3, 3] = 1.0
    for axis, row, sign in zip(axes, (0, 2, 1), (1, 1, -1), strict=True):
        matrix[row, axis // 2] = unit * sign * (-1 if axis % 2 else 1)
    return matrix


def layout_of(source: Source | None) -> FbxLayout:
    """Centimetres and Y up, unless the character came from an FBX."""
    if source is None or DETAILS_KEY not in source.details:
        return FbxLayout()
    saved = json.loads(source.details[DETAILS_KEY])
    helpers = [Helper(**helper) for helper in saved["helpers"]]
    joints = {name: JointLayout(**joint) for name, joint in saved["joints"].items()}
    return FbxLayout(tuple(saved["axes"]), saved["unit"], helpers, joints)
