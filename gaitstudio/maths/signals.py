"""Filters along the first axis of evenly sampled data. Beyond the ends, the end values hold."""

from functools import lru_cache
from math import ceil, log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitstudio.maths.arrays import Bools, Floats, Ints

SETTLED_HALF_LIVES = 9  # after which a spring's swing is a five-hundredth of what it was
FEW_COLUMNS = 12  # up to which a call for each is the quicker way


def _padded(values: Floats, radius: int) -> Floats:
    return values.take(np.arange(-radius, len(values) + radius), axis=0, mode="clip")


def smoothed(values: Floats, radius: float) -> Floats:
    """A Hann-windowed mean over `radius` samples to each side."""
    return _filtered(_padded(values, round(radius)), _hann(round(radius)))


@lru_cache(maxsize=256)
def _hann(reach: int) -> Floats:
    weights = np.hanning(2 * reach + 3)[1:-1]
    return weights / weights.sum()


def _filtered(values: Floats, weights: Floats) -> Floats:
    """The weighted sum of each stretch of rows that is as long as the weights."""
    if values.ndim == 1:
        return np.correlate(values, weights)
    if values.ndim == 2 and 0 < values.shape[1] <= FEW_COLUMNS:
        return np.array([np.correlate(column, weights) for column in values.T]).T
    return sliding_window_view(values, len(weights), axis=0) @ weights


def maximum_filter(values: Floats, radius: float) -> Floats:
    """The largest value within `radius` samples."""
    reach, covered = round(radius), 1
    largest = _padded(values, reach)
    while step := min(covered, 2 * reach + 1 - covered):  # each pass doubles the window
        largest, covered = np.maximum(largest[:-step], largest[step:]), covered + step
    return largest


def smooth_cover(values: Floats, radius: float) -> Floats:
    """A smooth signal that is nowhere below the values."""
    return smoothed(maximum_filter(values, radius), radius)


def smoothed_trend(values: Floats, radius: float) -> Floats:
    """`smoothed`, but a steady rise stays straight to the ends. They are continued by reflection through themselves."""
    reach = round(radius)
    padding = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    return smoothed(np.pad(values, padding, mode="reflect", reflect_type="odd"), reach)[reach : reach + len(values)]


def upper_hull(values: Floats, fixed: Bools) -> Floats:
    """The upper convex hull of each stretch between two samples that are `fixed`, as the first and last must be."""
    corners = np.arange(len(values))
    while (sags := (np.diff(np.diff(values[corners]) / np.diff(corners)) >= 0) & ~fixed[corners[1:-1]]).any():
        corners = corners[np.concatenate([[True], ~sags, [True]])]
    return np.interp(np.arange(len(values)), corners, values[corners])


def worst_between(misses: Floats, keys: Ints) -> Ints:
    """The index of the largest miss after each key and before the next, where that miss is over 1."""
    gap = np.searchsorted(keys, np.arange(len(misses)), side="right")
    bad = np.flatnonzero(misses > 1)
    bad = bad[np.lexsort((-misses[bad], gap[bad]))]
    return bad[np.diff(gap[bad], prepend=-1) != 0]


def sprung(goal: Floats, half_life: float, damping: float) -> Floats:
    """What follows `goal` on a spring, from rest. `half_life` is in samples; a `damping` under 1 overshoots."""
    decay, ages = log(2) / half_life, np.arange(ceil(SETTLED_HALF_LIVES * half_life) + 2)
    frequency = decay * np.sqrt(1 - damping**2) / damping
    response = np.exp(-decay * ages) * ages * np.sinc(frequency * ages / np.pi)
    history = goal.take(np.arange(1 - len(ages), len(goal)), axis=0, mode="clip")
    return _filtered(history, response[::-1] / response.sum())


def two_sided_decay(values: Floats, time_constant: float) -> Floats:
    """The bounded x for which x - time_constant² x'' gives the values: a mean with weights that decay both ways."""
    reach = ceil(SETTLED_HALF_LIVES * log(2) * time_constant)
    weights = np.exp(-np.abs(np.arange(-reach, reach + 1)) / time_constant)
    return _filtered(_padded(values, reach), weights / weights.sum())
