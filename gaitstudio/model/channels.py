"""Channel names: `TARGET.PART.AXIS`, or a plain name such as `contact_l`.

On a joint, the parts are offsets from its rest pose. `roll` and `adjust` belong to controls: see docs/rigs.md.
"""

from functools import lru_cache
from typing import NamedTuple

AXES = {
    "location": "xyz",
    "rotation": "xyz",  # Euler angles, in the order that the clip gives for the target
    "quaternion": "wxyz",
    "scale": "xyz",
    "roll": "xyz",  # axis times angle: how a foot has rolled off its flat pose, on top of its footprint
    "adjust": "xyz",  # metres in world space that the engines add: the hips' give, a swing's clearance
}
ANGLE_PARTS = ("rotation", "roll")  # radians here; degrees in files and in the window


class Channel(NamedTuple):
    """A plain channel is its own target, with no part and no axis."""

    target: str
    part: str
    axis: str


@lru_cache(maxsize=65536)
def split_channel(name: str) -> Channel:
    pieces = name.rsplit(".", 2)
    if len(pieces) == 3 and len(pieces[2]) == 1 and pieces[2] in AXES.get(pieces[1], ""):
        return Channel(*pieces)
    return Channel(name, "", "")


def part_channels(target: str, part: str) -> list[str]:
    return list(_part_channels(target, part))


@lru_cache(maxsize=65536)
def _part_channels(target: str, part: str) -> tuple[str, ...]:
    return tuple(f"{target}.{part}.{axis}" for axis in AXES[part])  # a name that is kept is hashed only once


def is_angle(name: str) -> bool:
    return split_channel(name).part in ANGLE_PARTS


def resting_value(name: str) -> float:
    """What a channel is worth while it has no keys."""
    _, part, axis = split_channel(name)
    return 1.0 if part == "scale" or axis == "w" else 0.0
