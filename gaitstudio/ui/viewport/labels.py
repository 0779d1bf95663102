"""Places labels so that none covers another."""

import numpy as np

from gaitstudio.maths.arrays import Floats

MAX_SHIFTS = 4  # rows up or down. Further from its point, a label would seem to name something else


def label_corners(middles: Floats, sizes: Floats, screen: Floats) -> Floats:
    """(labels, 2): the top left of each, in order of right of way. NaN for one that finds no room."""
    corners = np.full((len(middles), 2), np.nan)
    rows = np.array([0, *(way * step for step in range(1, MAX_SHIFTS + 1) for way in (-1, 1))])
    for index, (middle, size) in enumerate(zip(middles, sizes, strict=True)):
        tried = np.round(middle - size / 2) + np.outer(rows, [0, size[1] + 1])
        tried = np.clip(tried, 0, np.maximum(screen - size, 0))[:, None]
        covers = ((tried < corners[:index] + sizes[:index]) & (corners[:index] < tried + size)).all(axis=2).any(axis=1)
        if not covers.all():
            corners[index] = tried[covers.argmin(), 0]
    return corners
