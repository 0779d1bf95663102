"""Turns triangles into upright posts, at most one to a cell and stretch of height."""

from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, Ints, dot, length, owners_and_ranks

SPACING_CELLS = 0.7  # between the samples of a triangle, so that a diagonal wall leaves no cell out
COLUMN = 1 << 31


class Posts(NamedTuple):
    """In the order of their cells."""

    cells: Ints
    places: Floats  # (posts, 2)
    bottoms: Floats
    tops: Floats
    triangles: Ints  # the one that reaches highest

    def take(self, rows: Ints) -> "Posts":
        return Posts._make(each[rows] for each in self)


def cell_keys(cells: Ints) -> Ints:
    """One number for each (..., 2) column and row, in which a column's cells follow each other."""
    return cells[..., 0] * COLUMN + cells[..., 1]


def posts_of(corners: Floats, numbers: Ints, first: Ints, count: int, cell: float) -> Posts:
    """The posts of (triangles, 3, 3) in the square of `count` cells from the cell `first`."""
    plan = corners[..., :2]
    sides = length(np.roll(plan, -1, axis=1) - plan)
    is_small = sides.max(axis=1, initial=0) < SPACING_CELLS * cell
    small, large = np.flatnonzero(is_small), np.flatnonzero(~is_small)
    longest_first = corners[large[:, None], (sides[large].argmax(axis=1)[:, None] + np.arange(3)) % 3]
    owners, starts, ends = _strips(
        longest_first, (first + count / 2) * cell, count * cell / 2**0.5, SPACING_CELLS * cell
    )
    places = np.vstack([plan[small].mean(axis=1), (starts + ends)[:, :2] / 2])
    bottoms = np.append(corners[small, :, 2].min(axis=1), np.minimum(starts[:, 2], ends[:, 2]))
    tops = np.append(corners[small, :, 2].max(axis=1), np.maximum(starts[:, 2], ends[:, 2]))
    cells = np.floor(places / cell).astype(int)
    inside = np.flatnonzero(((cells >= first) & (cells < first + count)).all(axis=1))
    posts = Posts(cell_keys(cells), places, bottoms, tops, numbers[np.append(small, large[owners])])
    return _merged(posts.take(inside), cell)


def _strips(corners: Floats, centre: Floats, radius: float, spacing: float) -> tuple[Ints, Floats, Floats]:
    """Short lines that cover the triangles within a circle, square to each one's first side: owners, starts, ends."""
    a, b, c = corners.swapaxes(0, 1)
    size = length((b - a)[:, :2])
    along = (b - a)[:, :2] / size[:, None]
    apex, count = (dot((c - a)[:, :2], along) / size).clip(0, 1), np.ceil(size / spacing)
    owners, ranks = _within(dot(centre - a[:, :2], along), radius, size / count, count)
    a, b, c, apex, count = (each[owners] for each in (a, b, c, apex[:, None], count))
    share = np.where((ranks == np.round(apex[:, 0] * count))[:, None], apex, (ranks / count)[:, None])
    base = a + share * (b - a)
    edge = np.where(
        share < apex, c + (1 - share / (apex + TINY)) * (a - c), c + (share - apex) / (1 - apex + TINY) * (b - c)
    )
    across = edge - base
    size = length(across[:, :2]) + TINY
    count = np.ceil(size / spacing)
    middle = np.where(size > spacing, dot(centre - base[:, :2], across[:, :2]) / size, 0.0)
    lines, ranks = _within(middle, radius, size / count, count - 1)
    step = (across / count[:, None])[lines]
    starts = base[lines] + ranks[:, None] * step
    return owners[lines], starts, starts + step


def _within(middle: Floats, radius: float, step: Floats, last: Floats) -> tuple[Ints, Ints]:
    """For each row, those of the numbers 0 to `last` whose multiple of `step` is within `radius` of `middle`."""
    low, high = np.maximum(np.floor((middle - radius) / step), 0), np.minimum(np.ceil((middle + radius) / step), last)
    owners, ranks = owners_and_ranks(np.maximum(high - low + 1, 0).astype(int))
    return owners, ranks + low.astype(int)[owners]


def _merged(posts: Posts, gap: float) -> Posts:
    """Joins the posts of a cell that overlap, so that a finely modelled object costs no more than a box."""
    if not len(posts.cells):
        return posts
    cells, places, bottoms, tops, triangles = posts.take(np.lexsort((posts.bottoms, posts.cells)))
    lift = np.cumsum(np.diff(cells, prepend=cells[0]) != 0) * (tops.max() - bottoms.min() + 2 * gap)
    is_first = np.append(True, (bottoms + lift)[1:] > np.maximum.accumulate(tops + lift)[:-1] + gap)
    starts, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    highest, met = np.maximum.reduceat(tops, starts), triangles[starts]
    met[group[tops == highest[group]]] = triangles[tops == highest[group]]
    middles = np.add.reduceat(places, starts) / np.bincount(group)[:, None]
    return Posts(cells[starts], middles, bottoms[starts], highest, met)
