"""Operations on a foot's planted-or-not samples."""

import numpy as np

from gaitstudio.maths.arrays import Bools, Ints, runs


def mask_of(spans: Ints, count: int) -> Bools:
    """A mask that is true within each (start, stop) of spans that do not overlap; the inverse of `runs`."""
    steps = np.zeros(count + 1, int)
    np.add.at(steps, spans[:, 0], 1)
    np.add.at(steps, spans[:, 1], -1)
    return np.cumsum(steps[:-1]) > 0


def hysteresis(on: Bools, off: Bools) -> Bools:
    """A Schmitt trigger: True from each `on` until the next `off`. Where both hold, `off` wins."""
    index = np.arange(len(on))
    last_on, last_off = (np.maximum.accumulate(np.where(events, index, -1)) for events in (on, off))
    return last_on > last_off


def without_short(mask: Bools, samples: float) -> Bools:
    """Drops the runs shorter than `samples`. One that an end of the clip cuts off may be longer, so it stays."""
    spans = runs(mask)
    cut_off = (spans[:, 0] == 0) | (spans[:, 1] == len(mask))
    return mask_of(spans[cut_off | (spans[:, 1] - spans[:, 0] >= samples)], len(mask))


def without_flicker(mask: Bools, gap: float, contact: float) -> Bools:
    """Closes the gaps, then drops the contacts, that last fewer samples than these."""
    return without_short(~without_short(~mask, gap), contact)
