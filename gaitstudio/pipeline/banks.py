"""A creature of many legs lies along a steep bank: its root tilts with the ground, as it would on a wall."""

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Floats,
    distance_along,
    dot,
    interpolate_columns,
    level_direction,
    smoothstep,
    turned,
    unit,
)
from gaitstudio.maths.signals import smoothed
from gaitstudio.rig.ground import Ground

GENTLE_RADIANS, STEEP_RADIANS = np.radians(15), np.radians(30)  # the legs make up the first; the root all of the last
SAMPLES = 8  # along half of its body


def is_on_a_bank(ground: Ground, position: Floats) -> bool:
    return ground.mobility.crawls and bool((ground.surface(position)[1][:, 2] < np.cos(STEEP_RADIANS)).any())


def bank_tilts(ground: Ground, position: Floats, heading: Floats, direction: float) -> Floats:
    """The root's tilt at each place on the ground. At heading 0 the creature travels towards `direction`."""
    own = ground.mobility
    along = distance_along(position) + TINY * np.arange(len(position))
    even = np.linspace(0, along[-1], int(along[-1] / max(own.half_length, own.radius) * SAMPLES) + 2)
    normals = smoothed(ground.surface(interpolate_columns(even, along, position))[1], SAMPLES)
    lean = quat.to_rotation_vector(quat.between(UP, unit(turned(interpolate_columns(along, even, normals), -heading))))
    share = smoothstep((np.linalg.norm(lean, axis=1) - GENTLE_RADIANS) / (STEEP_RADIANS - GENTLE_RADIANS))
    tilt, ahead = quat.from_rotation_vector(lean * share[:, None]), level_direction(direction)
    # Across a bank that tilt alone would point it off its way.
    up = quat.rotate(tilt, UP)
    onward = quat.rotate(quat.inverse(tilt), ahead - np.outer(dot(up, ahead) / up[:, 2], UP))
    return quat.multiply(tilt, quat.from_yaw(np.arctan2(onward[:, 1], onward[:, 0]) - direction))
