"""Finds who is near whom, in time that grows with the number of actors and not with its square."""

import numpy as np

from gaitstudio.limits import check_near_pairs
from gaitstudio.maths.arrays import Floats, Ints, length, owners_and_ranks

TICKS_AT_A_TIME = 64  # which bounds the memory, however long the scene is
MAX_CELL = 2**24  # places further out share the outermost cells, so that a cell's number fits in 64 bits


def near_pairs(places: Floats, reaches: Floats) -> Ints:
    """(3, pairs): two actors and a tick on which they are within their two `reaches`, sorted in that order.

    `places` is (actors, ticks, 2).
    """
    count, found = len(places), list[Ints]()
    for start in range(0, places.shape[1], TICKS_AT_A_TIME):
        block = places[:, start : start + TICKS_AT_A_TIME].swapaxes(0, 1).reshape(-1, 2)
        ticks, actors = np.divmod(np.arange(len(block)), count)
        one, other = _in_neighbouring_cells(block / (2 * reaches.max()), ticks, sum(map(np.size, found)) // 3)
        near = length(block[one] - block[other]) < reaches[actors[one]] + reaches[actors[other]]
        found.append(np.vstack([np.sort([actors[one[near]], actors[other[near]]], axis=0), start + ticks[one[near]]]))
    pairs = np.hstack(found)
    return pairs[:, np.lexsort(pairs[::-1])]


def _in_neighbouring_cells(points: Floats, ticks: Ints, pairs_so_far: int) -> tuple[Ints, Ints]:
    """Each pair of points on one tick whose unit squares touch, once."""
    side = 2 * MAX_CELL + 4
    x, y = np.floor(points).clip(-MAX_CELL, MAX_CELL).astype(np.int64).T + MAX_CELL + 1
    cells = (ticks * side + x) * side + y
    order = np.argsort(cells, kind="stable")
    cells = cells[order]
    # The rest of its own cell with the cell above, and the three cells of the next column.
    starts = np.concatenate([np.arange(1, len(cells) + 1), np.searchsorted(cells, cells + side - 1)])
    stops = np.searchsorted(cells, np.concatenate([cells + 1, cells + side + 1]), "right")
    check_near_pairs(pairs_so_far + (stops - starts).sum())
    owners, ranks = owners_and_ranks(stops - starts)
    return order[owners % len(cells)], order[starts[owners] + ranks]
