"""The stretches on which the user has overruled the method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.contact_settings import Override


def overruled(planted: Bools, frames: Floats, overrides: Sequence[Override]) -> Bools:
    result = planted.copy()
    for override in overrides:
        first, stop = np.searchsorted(frames, [override.start, override.stop])
        result[first:stop] = override.planted
    return result


def erased(overrides: Sequence[Override], start: float, stop: float) -> tuple[Override, ...]:
    """What is left outside that stretch."""
    before = [replace(each, stop=min(each.stop, start)) for each in overrides if each.start < start]
    return (*before, *(replace(each, start=max(each.start, stop)) for each in overrides if each.stop > stop))


def painted(overrides: Sequence[Override], new: Override) -> tuple[Override, ...]:
    """The new one over the others, joined with those of its kind that it touches."""
    joined: list[Override] = []
    for each in sorted((*erased(overrides, new.start, new.stop), new), key=lambda each: each.start):
        if joined and joined[-1].planted == each.planted and joined[-1].stop >= each.start - 1e-9:
            joined[-1] = replace(joined[-1], stop=each.stop)
        else:
            joined.append(each)
    return tuple(joined)
