"""How fast the ground goes by under a character that walks on the spot."""

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, unit
from gaitstudio.maths.batches import median

MIN_SPEED_SHARE = 0.2  # of the ground's speed; a low foot that is slower is landing, lifting or swinging
EXACT_SHARE = 0.03  # speeds within this share of each other agree


def speed_shares(velocities: Floats, ground: Floats) -> Floats:
    """1 for a velocity that keeps up with the ground, 0 for one at rest, and less for one that goes against it."""
    return velocities @ ground / (ground @ ground + TINY**2)


def carried(velocities: Floats) -> Floats:
    """The (samples, 3) velocities of feet near the floor that go the way that most do."""
    going = speed_shares(velocities, median(velocities)) > MIN_SPEED_SHARE
    return velocities[going] if going.any() else velocities


def ground_velocity(velocities: Floats) -> tuple[Floats, bool]:
    """The ground's velocity, from those of the feet that it carries, and whether most of them agree on it exactly.

    Feet keyed by eye have no one speed. Their mean is then the speed at which locking them changes the clip least.
    """
    mean = velocities.mean(axis=0)
    speeds = velocities @ unit(mean)
    usual = median(speeds)
    agreeing = np.abs(speeds - usual) <= EXACT_SHARE * abs(usual)
    return (velocities[agreeing].mean(axis=0), True) if agreeing.mean() > 0.5 else (mean, False)
