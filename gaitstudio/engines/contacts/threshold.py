"""The `threshold` method: a foot is down while it is near its own lowest height and slow along Z."""

from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats


class Thresholded(NamedTuple):
    """Each is (samples, feet)."""

    planted: Bools
    height: Floats
    speed: Floats


def threshold(heights: Floats, rate: float, ground_height: float, vertical_speed: float) -> Thresholded:
    """`heights` is (samples, feet) in world space. The first sample borrows the second's speed."""
    above = heights - heights.min(axis=0)
    steps = np.abs(np.diff(heights, axis=0)) * rate
    speed = np.concatenate([steps[:1], steps]) if len(steps) else np.zeros_like(heights)
    return Thresholded((above < ground_height) & (speed < vertical_speed), above, speed)
