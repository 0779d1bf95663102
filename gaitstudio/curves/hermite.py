"""Fits keys that several channels share to samples on every frame, with the samples' own slopes."""

from collections.abc import Callable

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, Ints
from gaitstudio.maths.signals import worst_between


def sample_slopes(values: Floats, holding: Bools) -> Floats:
    """(frames, 2, channels): before and after each frame. `holding` marks the gaps between frames that stay flat."""
    steps = np.diff(values, axis=0)
    sides = np.stack([np.vstack([steps[:1], steps]), np.vstack([steps, steps[-1:]])], axis=1)
    flat = np.stack([np.vstack([holding[:1], holding]), np.vstack([holding, holding[-1:]])], axis=1)
    return np.where(flat, 0.0, sides.mean(axis=1, keepdims=True))


def refined_keys(keys: Ints, values: Floats, slopes: Floats, misses: Callable[[Floats], Floats]) -> Ints:
    """The rows `keys` and as many more as it takes until `misses`, given the fitted samples, is nowhere over 1."""
    while True:
        missed = misses(_fitted(keys, values, slopes))
        missed[keys] = 0  # a miss in speed can be worst on a key, which is there already
        if not len(more := worst_between(missed, keys)):
            return keys
        keys = np.union1d(keys, more)


def _fitted(keys: Ints, values: Floats, slopes: Floats) -> Floats:
    rows = np.arange(len(values))
    piece = np.minimum(np.searchsorted(keys, rows, side="right") - 1, len(keys) - 2)
    start, end = keys[piece], keys[piece + 1]
    span = end - start
    t = (rows - start) / span
    # Along the frames, which is several times as quick as across a few channels.
    first, last, leaving, arriving = (
        each.T.take(at, axis=1)
        for each, at in ((values, start), (values, end), (slopes[:, 1], start), (slopes[:, 0], end))
    )
    return (first + t * t * (3 - 2 * t) * (last - first) + span * t * (1 - t) * ((1 - t) * leaving - t * arriving)).T
