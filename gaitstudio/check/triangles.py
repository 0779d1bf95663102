"""Where line segments meet a terrain. Every triangle counts, whichever way it faces."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import TINY, Floats, Ints, cross, dot
from gaitstudio.model.terrain import Terrain, placed_triangles

FAN_OUT = 8
MORTON_BITS = 10  # for each axis
MAX_PAIRS = 200_000  # of a segment and a box, tested at once, which bounds the memory
EDGE_SHARE = 1e-6  # of a triangle; without it a segment can slip between two that share an edge


@cached_on("terrain")
def tree_of(terrain: Terrain) -> "TriangleTree":
    return TriangleTree(placed_triangles(terrain).corners)


class TriangleTree:
    """A bounding volume hierarchy over triangles in Morton order."""

    def __init__(self, corners: Floats) -> None:
        """`corners` is (triangles, 3, 3)."""
        middles = corners[:, 0] + corners[:, 1] + corners[:, 2]
        finite = np.flatnonzero(np.isfinite(middles).all(axis=1))
        self._numbers = finite[np.argsort(_morton_codes(middles[finite]))]
        self._corners = corners = corners[self._numbers]
        # A box is its low corner and its negated high one, so one minimum joins boxes and one comparison tests them.
        boxes = np.minimum.reduce([np.hstack([corner, -corner]) for corner in corners.swapaxes(0, 1)])
        self._levels: list[Floats] = []  # from the top: (6, nodes, FAN_OUT), the boxes of each node's children
        while not self._levels or len(boxes) > 1:
            padded = np.vstack([boxes, np.full((-len(boxes) % FAN_OUT, 6), np.inf)])
            # Rounding keeps the order of two numbers or makes them equal, so single precision loses no hit.
            self._levels.insert(0, padded.T.astype(np.float32, order="C").reshape(6, -1, FAN_OUT))
            boxes = padded.reshape(-1, FAN_OUT, 6).min(axis=1)
        self.bottom = float(boxes[0, 2])

    def first_hits(self, starts: Floats, ends: Floats) -> Floats:
        """The share of each (..., 3) segment at which it first meets a triangle; infinite if it meets none."""
        return self.hits(starts, ends)[0]

    def hits(self, starts: Floats, ends: Floats) -> tuple[Floats, Ints]:
        """The shares as from `first_hits`, and the index of a triangle that each segment meets; -1 for none."""
        shape, starts, ends = starts.shape[:-1], starts.reshape(-1, 3), ends.reshape(-1, 3)
        reach = np.vstack([np.maximum(starts, ends).T, -np.minimum(starts, ends).T]).astype(np.float32)[..., None]
        shares, met = np.full(len(starts), np.inf), np.full(len(starts), -1)
        waiting = [(0, np.arange(len(starts)), np.zeros(len(starts), dtype=int))]
        while waiting:
            depth, segments, nodes = waiting.pop()
            if len(nodes) * FAN_OUT > MAX_PAIRS:
                waiting += [(depth, segments[half::2], nodes[half::2]) for half in (0, 1)]
            elif depth == len(self._levels):
                found = _crossings(starts[segments], ends[segments], self._corners[nodes])
                np.minimum.at(shares, segments, found)
                met[segments[found <= 1]] = self._numbers[nodes[found <= 1]]
            elif len(nodes):
                meets = self._levels[depth].take(nodes, axis=1) <= reach.take(segments, axis=1)
                pairs, children = np.divmod(np.flatnonzero(meets.all(axis=0)), FAN_OUT)
                waiting.append((depth + 1, segments[pairs], nodes[pairs] * FAN_OUT + children))
        return shares.reshape(shape), met.reshape(shape)

    def heights_under(self, points: Floats) -> Floats:
        """The height of the first surface straight under each of the (..., 3) points; -inf where there is none."""
        drops = np.maximum(points[..., 2] - self.bottom, 0) + 1
        return points[..., 2] - drops * self.first_hits(points, points - drops[..., None] * [0, 0, 1])


def _morton_codes(points: Floats) -> Ints:
    """Morton codes of each axis's quantiles, which tell a detailed patch on a vast plane apart. Height counts last."""
    spread = sum(((np.arange(1 << MORTON_BITS) >> bit) & 1) << (2 * bit) for bit in range(MORTON_BITS))
    some = np.sort(points[:: len(points) // 20_000 + 1], axis=0)
    lines = some[np.arange(1, 1 << MORTON_BITS) * len(some) >> MORTON_BITS]
    x, y, z = (np.searchsorted(lines[:, axis], points[:, axis]) for axis in range(3))
    # A long strip is cut along its length first, or its boxes would be thin and overlap.
    width, depth = (np.ptp(lines[:, axis]) + TINY for axis in range(2))
    x, y = (x * min(width / depth, 1)).astype(int), (y * min(depth / width, 1)).astype(int)
    return (np.take(spread, x) << 1 | np.take(spread, y)) << MORTON_BITS | z


def _crossings(starts: Floats, ends: Floats, corners: Floats) -> Floats:
    """The Möller-Trumbore test, for one triangle to each segment."""
    along, offset = ends - starts, starts - corners[:, 0]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    across, swept = cross(along, second), cross(offset, first)
    with np.errstate(divide="ignore", invalid="ignore"):  # a segment that is parallel to its triangle misses it
        u, v, share = np.array([dot(offset, across), dot(along, swept), dot(second, swept)]) / dot(first, across)
        inside = (np.minimum(u, v) >= -EDGE_SHARE) & (u + v <= 1 + EDGE_SHARE) & (share >= 0) & (share <= 1)
    return np.where(inside, share, np.inf)
