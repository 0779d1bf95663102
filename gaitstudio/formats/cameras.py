"""A camera as files hold it: sampled, in the world, and following nobody."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, cross, unit

CUTS = "cuts"  # neither format has cuts, so a camera carries its own as a custom property
STILL = 1e-6  # metres, radians or millimetres, and as a share of the value: keys are 32-bit


class FileCamera(NamedTuple):
    name: str
    fps: Fraction
    frames: Floats
    location: Floats  # (frames, 3), in our space
    rotation: Floats  # (frames, 4), of a camera that at rest looks along +Y with Z up
    lens: Floats  # millimetres
    aspect: float
    sensor_width: float
    cuts: tuple[float, ...] = ()  # the frames on which it comes on


def moves(samples: Floats) -> bool:
    return not np.allclose(samples, samples[:1], STILL, STILL)


def rotation_of(ahead: Floats, up: Floats) -> Floats:
    """From (frames, 3) directions of any length, so that a scaled or mirrored parent does no harm."""
    ahead = unit(ahead)
    right = unit(cross(ahead, up))
    return quat.from_matrix(np.stack([right, ahead, cross(right, ahead)], axis=-1))


def ignored_camera(file_name: str, name: str) -> str:
    return f"{file_name}: the camera {name} is orthographic, or has no field of view, and was left out."
