"""Height and normal queries on a terrain. See docs/terrain.md."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.caching import cached_on
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import UP, Bools, Floats, Ints, area_normals, length, turned
from gaitstudio.model.terrain import Role, Terrain, placed_triangles
from gaitstudio.rig.ground_grid import TriangleGrid
from gaitstudio.rig.ground_pieces import Pieces, pieces_of
from gaitstudio.rig.size import Mobility

MIN_NORMAL_Z = 1e-7  # a triangle whose normal rises less than this has no height to speak of
LEVEL_NORMAL_Z = 0.999
SAME_LEVEL_SHARE = 1e-5  # of the terrain's size: faces this close together are one surface
RESTING_GAP_SHARE = 0.1  # of its own height: an object whose base is this near to a floor stands on it
CLIMB_COST = 2.0  # a floor above a point counts as this much further away than one below it
# A body stays on a floor without headroom, or inside a solid, only if what covers it is further up than this.
LOW_COVER_LEGS, SOLID_COVER_LEGS = 0.6, 1.0
CRACK_LEGS = 0.08  # to each side of a point over a crack, the surface is looked for this far away
LAYER_SAMPLES = 1000  # of the triangles, which tell whether surfaces lie above each other

_ACROSS = turned(np.array([1.0, 0, 0]), np.radians([20, 110]))  # off the axes, along which tiles are mostly laid
# Under a set that has nothing walkable, such as a few boxes for blocking.
_LEVEL_GROUND = 1e4 * np.array([[(-1.0, -1, 0), (3, -1, 0), (-1, 3, 0)]])


class Floors(NamedTuple):
    """The upward faces over or under some points, in order of the points and then from the lowest."""

    points: Ints
    triangles: Ints
    heights: Floats
    room: Floats  # up to the next surface: 0 inside a solid, and infinite under the sky


class Surfaces:
    """The faces of a terrain's walkable objects, indexed for all characters."""

    def __init__(self, terrain: Terrain) -> None:
        placed = placed_triangles(terrain)
        finite = np.isfinite(placed.corners).all(axis=(1, 2))
        self.walkable = np.flatnonzero(placed.has(Role.WALKABLE) & finite)  # among the placed triangles
        self._corners = corners = placed.corners[self.walkable] if len(self.walkable) else _LEVEL_GROUND
        areas = area_normals(corners)
        sizes = length(areas)
        self._kept = np.flatnonzero(np.abs(areas[:, 2]) > MIN_NORMAL_Z * sizes)
        if not len(self._kept):
            raise GaitError(
                f"The terrain {terrain.name} has no surface to stand on. "
                "Check that its scale is not 0, and that it is not turned on its side."
            )
        self.grades = length(areas[:, :2]) / np.maximum(np.abs(areas[:, 2]), MIN_NORMAL_Z * sizes + 1e-300)
        areas = areas[self._kept]
        inside_out = areas[:, 2].sum() < -0.01 * np.abs(areas[:, 2]).sum()
        self._faces_up, self._inside_out = (areas[:, 2] > 0) != inside_out, inside_out
        self.normals = areas / sizes[self._kept, None] * np.sign(areas[:, 2:])
        self._grid = TriangleGrid(corners[self._kept])
        self.box = np.array([(axis.min(), axis.max()) for axis in corners.T]).T
        self._tolerance = SAME_LEVEL_SHARE * float(np.ptp(self.box, axis=0).max())
        some = corners[self._kept[:: len(self._kept) // LAYER_SAMPLES + 1]].swapaxes(1, 2) @ [0.29, 0.33, 0.38]
        self.is_layered = not self._faces_up.all() or len(self._grid.hits(some).points) > len(some)

    def floors(self, points: Floats, headroom: float) -> Floors:
        """At least one for each of the (points, 2 or 3) that has any face: the highest counts however it is turned."""
        hits = self._grid.hits(points)
        if not (hits.points[1:] == hits.points[:-1]).any():
            return Floors(hits.points, hits.triangles, hits.heights, np.full(len(hits.points), np.inf))
        up = self._faces_up[hits.triangles]
        if self.is_layered and not self._inside_out:  # a piece that looks inwards is a room only if he fits in it
            up = up != (self._pieces.hollow[hits.triangles] < headroom)
        # The bottom of a box sorts below the floor that it stands on.
        order = np.lexsort((hits.heights + up * self._tolerance, hits.points))
        owners, triangles, heights, up = hits.points[order], hits.triangles[order], hits.heights[order], up[order]
        covered = np.flatnonzero(owners[1:] == owners[:-1])
        keep, room = np.ones(len(owners), bool), np.full(len(owners), np.inf)
        keep[covered], room[covered] = up[covered], heights[covered + 1] - heights[covered]
        stacked = covered[up[covered] & up[covered + 1]]
        keep[stacked] = room[stacked] > self._tolerance
        if len(stacked := stacked[keep[stacked]]):
            room[stacked] *= ~self._is_buried(
                triangles[stacked], triangles[stacked + 1], heights[stacked], room[stacked]
            )
        return Floors(owners[keep], triangles[keep], heights[keep], room[keep])

    def _is_buried(self, floor: Ints, cover: Ints, heights: Floats, gaps: Floats) -> Bools:
        """Whether an upward face with no underside is the lid of a solid or a hill, and not a deck or a storey."""
        pieces, near = self._pieces, heights + RESTING_GAP_SHARE * gaps
        rests = (pieces.label[floor] != pieces.label[cover]) & (pieces.base[cover] <= near)
        return (pieces.opening[cover] <= near) | (rests & (self.normals[cover, 2] < LEVEL_NORMAL_Z))

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces._make(each[self._kept] for each in pieces_of(self._corners, self._tolerance / 10))


@cached_on("terrain")
def surfaces_of(terrain: Terrain) -> Surfaces:
    return Surfaces(terrain)


def ground_of(terrain: Terrain, mobility: Mobility | None = None) -> "Ground":
    return _ground_of(terrain, mobility)


@cached_on("terrain", 16)
def _ground_of(terrain: Terrain, mobility: Mobility | None) -> "Ground":
    return Ground(terrain, mobility)


class Ground:
    """A terrain as one character meets it. A floor is an upward face with headroom for him.

    Of floors above each other, a query takes the one nearest to its point's own height. With a `mobility` the points
    are taken to be near his feet, so one under a wall or a table stays on his floor and does not leap to the top.
    """

    def __init__(self, terrain: Terrain, mobility: Mobility | None = None) -> None:
        self.name, self.surfaces, self.solids = terrain.name, surfaces_of(terrain), placed_triangles(terrain)
        self.object_names = tuple(each.name for each in terrain.objects)
        self.mobility = own = mobility or Mobility()
        self._crack, self._has_body = CRACK_LEGS * own.leg_length, mobility is not None
        self._covers = CLIMB_COST * (np.array([LOW_COVER_LEGS, SOLID_COVER_LEGS]) * own.leg_length + own.half_length)

    def heights(self, points: ArrayLike) -> Floats:
        """The ground's height under (..., 3) points; NaN off the terrain."""
        return self._look_up(points, self._has_body)[0]

    def surface(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """The heights and the normals, from one query."""
        heights, triangles = self._look_up(points, self._has_body)
        return heights, np.where((triangles >= 0)[..., None], self.surfaces.normals[triangles], UP)

    def standing_heights(self, points: ArrayLike) -> Floats:
        """Of the nearest floor that has headroom, however far away: a mark at height 0 is on top of a hill."""
        return self._look_up(points, False)[0]

    def floors(self, points: Floats) -> Floors:
        return self.surfaces.floors(points, self.mobility.headroom)

    def drape(self, points: Floats) -> Floats:
        """The heights along a (points, 3) path, which stays on its floor: up a ramp and over a bridge, or under it."""
        floors = self.floors(points)
        if not self.surfaces.is_layered and len(floors.points) == len(points) == len(set(floors.points.tolist())):
            return floors.heights
        bounds = np.searchsorted(floors.points, np.arange(len(points) + 1)).tolist()
        choices = list(zip(floors.heights.tolist(), self._penalties(floors, True).tolist(), strict=True))
        heights, last = self.standing_heights(points).tolist(), np.nan
        for index, rise in enumerate(np.diff(points[:, 2], prepend=0).tolist()):
            if last == last:  # each choice hangs on the one before
                level, own = last + rise, choices[bounds[index] : bounds[index + 1]]
                last = own[0][0] if own else np.nan
                if len(own) > 1:
                    last = min((max(CLIMB_COST * (z - level), level - z) + penalty, z) for z, penalty in own)[1]
                if not last > level - self._crack:
                    last = float(self._look_up([*points[index, :2], level], True)[0])
                heights[index] = last
            last = heights[index]
        return np.array(heights)

    def _look_up(self, points: ArrayLike, near_feet: bool) -> tuple[Floats, Ints]:
        shaped = np.asarray(points, dtype=float)
        flat = shaped.reshape(-1, 3)
        heights, triangles = self._nearest(flat, near_feet)
        doubtful = ~(heights > flat[:, 2] - self._crack) if self.surfaces.is_layered else np.isnan(heights)
        if len(rows := np.flatnonzero(doubtful)):
            self._bridge_cracks(flat, rows, heights, triangles, near_feet)
        return heights.reshape(shaped.shape[:-1]), triangles.reshape(shaped.shape[:-1])

    def _bridge_cracks(self, points: Floats, rows: Ints, heights: Floats, triangles: Ints, near_feet: bool) -> None:
        """Raise those rows that have a higher surface close by on both sides, as between planks or open treads."""
        rows, offsets = np.repeat(rows, len(_ACROSS)), np.tile(self._crack * _ACROSS, (len(rows), 1))
        bottom = np.nan_to_num(heights[rows], nan=-np.inf) + self._crack
        one, faces = self._nearest(points[rows] + offsets, near_feet)
        if len(at := np.flatnonzero(one > bottom)):
            other, others = self._nearest(points[rows[at]] - offsets[at], near_feet)
            lower, faces = np.minimum(one[at], other), np.where(one[at] < other, faces[at], others)
            found = lower > bottom[at]
            heights[rows[at[found]]], triangles[rows[at[found]]] = lower[found], faces[found]

    def _nearest(self, points: Floats, near_feet: bool) -> tuple[Floats, Ints]:
        floors = self.floors(points)
        order: Ints | slice = slice(None)
        if (shared := floors.points[1:] == floors.points[:-1]).any():
            above = floors.heights - points[floors.points, 2]
            costs = np.maximum(CLIMB_COST * above, -above) + self._penalties(floors, near_feet)
            starts = np.flatnonzero(np.append(True, ~shared))
            least = np.repeat(np.minimum.reduceat(costs, starts), np.diff(starts, append=len(costs)))
            order = np.flatnonzero(~(costs > least))
        heights, triangles = np.full(len(points), np.nan), np.full(len(points), -1)
        heights[floors.points[order]], triangles[floors.points[order]] = floors.heights[order], floors.triangles[order]
        return heights, triangles

    def _penalties(self, floors: Floors, near_feet: bool) -> Floats:
        """How much further away each counts for its lack of headroom."""
        cramped = np.where(floors.room < self._crack, *self._covers[::-1]) if near_feet else np.inf
        return np.where(floors.room < self.mobility.headroom, cramped, 0.0)
