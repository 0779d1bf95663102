"""Where a cycle's types depart from one plant and one swing: a foot freed within its stance, or a tap in a swing."""

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, eased_between, runs
from gaitstudio.rig.ground import Ground


def with_breaks(
    places: Floats, turns: Floats, down: Bools, broken: Bools, lifts: Floats, ground: Ground | None
) -> tuple[Floats, Floats, Bools]:
    """A foot's places and rotations, and the frames on which it is held.

    `down` marks its plants, `broken` the frames whose types say the opposite, and `lifts` its height when freed.
    """
    inner = np.r_[False, (down[:-2] == down[1:-1]) & (down[2:] == down[1:-1]), False]  # a step keeps its edges
    freed, tapped = broken & inner & down, broken & inner & ~down
    places, turns, shift = places.copy(), turns.copy(), np.zeros_like(places)
    for start, stop in runs(tapped).tolist():
        middle = (start + stop - 1) // 2
        spot = places[middle].copy()
        if ground is not None and np.isfinite(height := ground.heights(spot[None])[0]):
            spot[2] = height
        else:
            spot[2] = np.interp(middle, np.flatnonzero(down), places[down, 2])
        shift[start:stop], turns[start:stop] = spot - places[start:stop], turns[middle]
    if tapped.any():
        places += eased_between(shift[down | tapped], down | tapped)
    places[freed, 2] += lifts[freed]
    return places, turns, (down | tapped) & ~freed
