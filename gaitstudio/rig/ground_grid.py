"""Finds the triangles that lie straight above or below many points at once."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints, owners_and_ranks

EDGE_TOLERANCE = 1e-6  # of a triangle's size; without it a point on a shared edge can fall between both triangles
MAX_CELLS_PER_TRIANGLE = 12  # on average; long diagonal triangles make a finer grid cost more than it saves
MAX_PAIRS = 500_000  # points and triangles tested at once, which bounds the memory


@dataclass(frozen=True, eq=False)
class Hits:
    """The triangles over or under some points, in order of the points."""

    points: Ints
    triangles: Ints
    heights: Floats


class TriangleGrid:
    """The grid's lines crowd where the triangles do, so a detailed patch on a vast plane is still quick."""

    def __init__(self, corners: Floats) -> None:
        """`corners` is (triangles, 3, 3). Seen from above, each triangle must have some area."""
        a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
        u, v = b - a, c - a
        area = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]
        inverse = np.array([v[:, 1], -v[:, 0], -u[:, 1], u[:, 0]]) / area
        # A row to a triangle: a large terrain is read in scattered places, and each costs a wait for memory.
        self._frames, self._heights = (
            np.column_stack([a[:, :2], *inverse]),
            np.column_stack([a[:, 2], u[:, 2], v[:, 2]]),
        )

        low, high = np.minimum(np.minimum(a, b), c)[:, :2].T, np.maximum(np.maximum(a, b), c)[:, :2].T
        # Lines run along the triangles' own edges, so that a cell of a regular mesh holds just its two.
        some = slice(None, None, len(corners) // 20_000 + 1)
        edges = np.sort(low[:, some], axis=1)
        across = np.maximum(np.ptp(edges, axis=1) / np.median((high - low)[:, some], axis=1), 1)
        sides = np.minimum(across * np.sqrt(len(corners) / across.prod()), len(corners)).astype(int) + 1
        while True:
            self._lines = [np.unique(row[np.arange(1, n) * len(row) // n]) for row, n in zip(edges, sides, strict=True)]
            first, last = self._cells(low), self._cells(high, "left")
            spans = last - first + 1
            if sides.max() <= 1 or spans.prod(axis=0).sum() <= MAX_CELLS_PER_TRIANGLE * len(corners) + 50_000:
                break
            sides = np.maximum(sides * 2 // 3, 1)
        self._rows = len(self._lines[1]) + 1
        owners, ranks = owners_and_ranks(spans.prod(axis=0))
        column, row = np.divmod(ranks, spans[1][owners])
        cells = (first[0][owners] + column) * self._rows + first[1][owners] + row
        self._members = owners[np.argsort(cells)]
        self._counts = np.bincount(cells, minlength=(len(self._lines[0]) + 1) * self._rows)
        self._starts = np.cumsum(self._counts) - self._counts

    def _cells(self, xy: Floats, side: Literal["left", "right"] = "right") -> Ints:
        return np.array([lines.searchsorted(values, side) for lines, values in zip(self._lines, xy, strict=True)])

    def hits(self, points: Floats) -> Hits:
        """Every triangle on the vertical line through each of the (points, 2 or 3)."""
        column, row = self._cells(points[:, :2].T)
        cells = column * self._rows + row
        if len(points) > 1 and self._counts[cells].sum() > MAX_PAIRS:
            half = len(points) // 2
            a, b = self.hits(points[:half]), self.hits(points[half:])
            return Hits(np.r_[a.points, b.points + half], np.r_[a.triangles, b.triangles], np.r_[a.heights, b.heights])
        owners, ranks = owners_and_ranks(self._counts[cells])
        triangles = self._members[self._starts[cells][owners] + ranks]
        x0, y0, ux, uy, vx, vy = self._frames.take(triangles, axis=0).T
        x, y = points[:, 0][owners] - x0, points[:, 1][owners] - y0
        u, v = ux * x + uy * y, vx * x + vy * y
        inside = np.flatnonzero((np.minimum(u, v) >= -EDGE_TOLERANCE) & (u + v <= 1 + EDGE_TOLERANCE))
        z0, rise_u, rise_v = self._heights.take(triangles := triangles[inside], axis=0).T
        return Hits(owners[inside], triangles, z0 + u[inside] * rise_u + v[inside] * rise_v)
