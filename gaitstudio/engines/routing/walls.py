"""What stands in a character's way: obstacles, and the steep faces of what he walks on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.routing.posts import COLUMN, Posts, cell_keys, posts_of
from gaitstudio.maths.arrays import Bools, Floats, Ints, length, owners_and_ranks
from gaitstudio.model.terrain import Role
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.size import Mobility

CELL_RADII, MAX_CELL_LEGS = 0.28, 0.2  # 10 cm for a person, which finds a door of 65 cm and each tread of a stair
TILE_CELLS = 64
TIGHT_RADII = 0.75  # to each side: he goes through nothing narrower
SILL_LEGS = 0.15  # an obstacle that is lower, as a rug or a sill is, is not in the way
STAIR_GRADE = 1.0  # by which the floor may rise towards a post, which is then a riser and no wall

Tile = tuple[int, int]
_AROUND = np.array([(0.0, 0, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])


class Nearest(NamedTuple):
    """For each of some points, the nearest post that is in the way of a body standing there."""

    distances: Floats  # infinite where there is none
    places: Floats  # (points, 2)
    triangles: Ints


def cell_size(mobility: Mobility) -> float:
    return min(CELL_RADII * mobility.radius, MAX_CELL_LEGS * mobility.leg_length)


def has_walls(ground: Ground) -> bool:
    return bool(len(_walls(ground).numbers))


def nearest_walls(ground: Ground, points: Floats, reach: float) -> Nearest:
    """Within `reach` of (points, 3) on the floor. With a reach of 0, within each one's own cell."""
    walls, own = _walls(ground), ground.mobility
    nearest = Nearest(np.full(len(points), np.inf), np.zeros((len(points), 2)), np.full(len(points), -1))
    if not len(walls.numbers) or not len(points):
        return nearest
    cells, span = np.floor(points[:, :2] / walls.cell).astype(int), int(np.ceil(reach / walls.cell))
    corners = {(x, y) for x in (-span, span) for y in (-span, span)}
    keys = np.unique(np.concatenate([cell_keys((cells + corner) // TILE_CELLS) for corner in corners]))
    columns, rows = np.divmod(keys + COLUMN // 2, COLUMN)
    posts = walls.posts(zip(columns.tolist(), (rows - COLUMN // 2).tolist(), strict=True))
    middles = (cell_keys(cells)[:, None] + COLUMN * np.arange(-span, span + 1)).ravel()
    first = np.searchsorted(posts.cells, middles - span)
    strips, ranks = owners_and_ranks(np.searchsorted(posts.cells, middles + span, "right") - first)
    point, post = strips // (2 * span + 1), first[strips] + ranks
    floor = points[point, 2]
    level = (posts.tops[post] > floor + SILL_LEGS * own.leg_length) & (posts.bottoms[post] < floor + own.headroom)
    point, post, floor = point[level], post[level], floor[level]
    apart = length(posts.places[post] - points[point, :2])
    blocks = posts.tops[post] > floor + own.step + STAIR_GRADE * apart * bool(reach)
    if len(low := np.flatnonzero(~blocks & walls.is_obstacle[posts.triangles[post]])):
        doubtful, each = np.unique(post[low], return_inverse=True)
        blocks[low] = ~_is_flush(ground, np.column_stack([posts.places[doubtful], posts.tops[doubtful]]))[each]
    found = np.flatnonzero(blocks & (apart <= (reach or np.inf)))
    found = found[np.argsort(-apart[found])]  # the nearest is written last
    nearest.distances[point[found]] = apart[found]
    nearest.places[point[found]], nearest.triangles[point[found]] = (
        posts.places[post[found]],
        posts.triangles[post[found]],
    )
    return nearest


def _is_flush(ground: Ground, tops: Floats) -> Bools:
    """Whether a floor lies level with each top, as on the wall under a landing, which one steps over."""
    around = ground.standing_heights(tops[:, None] + _AROUND * cell_size(ground.mobility)) - tops[:, 2:]
    return np.asarray(
        ((around > -SILL_LEGS * ground.mobility.leg_length) & (around < ground.mobility.step)).any(axis=1)
    )


class _Walls:
    """Makes posts for a tile when it is first asked for, so that the size of the rest of the set costs nothing."""

    def __init__(self, ground: Ground) -> None:
        solids, surfaces = ground.solids, ground.surfaces
        self.cell, self.is_obstacle = cell_size(ground.mobility), solids.has(Role.OBSTACLE)
        blocks = self.is_obstacle.copy()
        blocks[surfaces.walkable] = surfaces.grades[: len(surfaces.walkable)] > ground.mobility.max_slope
        numbers = np.flatnonzero(blocks)
        self.numbers, self._corners = numbers[np.isfinite(solids.corners[numbers]).all(axis=(1, 2))], solids.corners
        a, b, c = solids.corners[self.numbers, :, :2].transpose(1, 2, 0) // (TILE_CELLS * self.cell)
        self._low, self._high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self._columns: dict[int, Ints] = {}
        self._tiles: dict[Tile, Posts] = {}

    def posts(self, tiles: Iterable[Tile]) -> Posts:
        joined = Posts(*map(np.concatenate, zip(*map(self._tile, tiles), strict=True)))
        return joined.take(np.argsort(joined.cells, kind="stable"))

    def _tile(self, tile: Tile) -> Posts:
        x, y = tile
        if x not in self._columns:
            self._columns[x] = np.flatnonzero((self._low[0] <= x) & (self._high[0] >= x))
        if tile not in self._tiles:
            some = self._columns[x]
            numbers = self.numbers[some[(self._low[1, some] <= y) & (self._high[1, some] >= y)]]
            first = np.array(tile) * TILE_CELLS
            self._tiles[tile] = posts_of(self._corners[numbers], numbers, first, TILE_CELLS, self.cell)
        return self._tiles[tile]


@cached_on("ground")
def _walls(ground: Ground) -> _Walls:
    return _Walls(ground)
