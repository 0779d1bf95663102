"""A quick way to evaluate the usual curve, whose every segment is a plain cubic in time."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.bezier import EVEN_TIME
from gaitstudio.curves.curve import Curve, Interpolation
from gaitstudio.maths.arrays import TINY, Floats

MAX_TABLE_KEYS = 5_000  # a longer curve is seldom sampled all along, and its table would be a burden to keep

_LINEAR, _BEZIER = int(Interpolation.LINEAR), int(Interpolation.BEZIER)


@cached_on("curve")
def cubics(curve: Curve) -> Floats | None:
    """(5, keys): from each key, one over the gap to the next, then the cubic's coefficients in the share of that gap.

    None if a segment has an easing equation, or handles that do not reach a third of the way.
    """
    modes, frames, values = curve.interpolation[:-1], curve.frames, curve.values
    if curve.handles is None or modes.max() > _BEZIER:
        return None
    gap, curved = np.maximum(frames[1:] - frames[:-1], TINY), modes == _BEZIER
    leaving, arriving = curve.handles[:-1, 1], curve.handles[1:, 0]
    uneven = np.abs((leaving[:, 0] - frames[:-1]) / gap - 1 / 3) + np.abs((frames[1:] - arriving[:, 0]) / gap - 1 / 3)
    if (curved & ~(uneven <= EVEN_TIME)).any():
        return None
    change = (values[1:] - values[:-1]) * (modes >= _LINEAR)
    first = np.where(curved, 3 * (leaving[:, 1] - values[:-1]), change)
    second = np.where(curved, 3 * (values[1:] - arriving[:, 1]), change)
    table = np.zeros((5, len(frames)))
    table[1] = values
    table[0, :-1], table[2, :-1] = 1 / gap, first
    table[3, :-1], table[4, :-1] = (3 * change - 2 * first - second) * curved, (first + second - 2 * change) * curved
    return table
