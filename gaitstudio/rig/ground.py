"""Height and normal queries on a terrain. See docs/terrain.md."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.caching import cached_on
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats, Ints, area_normals, length, unit
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.ground_grid import Hits, TriangleGrid, connected_pieces

MIN_NORMAL_Z = 1e-7  # a triangle whose normal rises less than this has no height to speak of
SAME_LEVEL_SHARE = 1e-5  # of the terrain's size: faces this close together are one surface
RESTING_GAP_SHARE = 0.1  # of its own height: an object whose base is this near to a floor stands on it
CLIMB_COST = 2.0  # a floor above a point counts as this much further away than one below it


def terrain_matrix(terrain: Terrain) -> Floats:
    rotation = quat.from_euler(np.array(terrain.rotation, dtype=float))
    return transform.compose(np.array(terrain.location, dtype=float), rotation, np.array(terrain.scale, dtype=float))


def placed_vertices(terrain: Terrain) -> Floats:
    """The terrain's vertices in world space."""
    matrix = terrain_matrix(terrain)
    return terrain.vertices @ matrix[:3, :3].T + matrix[:3, 3]


@cached_on("terrain")
def ground_of(terrain: Terrain) -> "Ground":
    return Ground(terrain)


class Ground:
    """Where floors lie above floors, a query takes the one nearest to its point's own height.

    A floor that is buried under an object standing on it is never taken, so a path at height 0 climbs a hill.
    """

    def __init__(self, terrain: Terrain) -> None:
        vertices = placed_vertices(terrain)
        corners = vertices[terrain.triangles]
        areas = area_normals(corners) * np.sign(np.prod(terrain.scale))
        self._all_corners, self._kept = corners, np.flatnonzero(np.abs(areas[:, 2]) > MIN_NORMAL_Z * length(areas))
        if not len(self._kept):
            raise GaitError(
                f"The terrain {terrain.name} has no surface to stand on. "
                "Check that it has faces, that its scale is not 0, and that it is not turned on its side."
            )
        areas = areas[self._kept]
        inside_out = areas[:, 2].sum() < -0.01 * np.abs(areas[:, 2]).sum()
        self._faces_up = (areas[:, 2] > 0) != inside_out
        self._normals = unit(areas) * np.sign(areas[:, 2:])
        self._grid = TriangleGrid(corners[self._kept])
        self._tolerance = SAME_LEVEL_SHARE * float(np.nanmax(np.nanmax(vertices, axis=0) - np.nanmin(vertices, axis=0)))

    def heights(self, points: ArrayLike) -> Floats:
        """The ground's height under (..., 3) points; NaN off the terrain."""
        return self._look_up(points)[0]

    def surface(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """The heights and the normals, from one query."""
        heights, triangles = self._look_up(points)
        return heights, np.where((triangles >= 0)[..., None], self._normals[triangles], UP)

    def drape(self, points: Floats) -> Floats:
        """The heights along a (points, 3) path, which stays on its floor: up a ramp and over a bridge, or under it."""
        floors = self._floors(points)
        heights = self.heights(points)
        first, last = (np.searchsorted(floors.points, np.arange(len(points)), side) for side in ("left", "right"))
        for index in np.flatnonzero(last - first > 1).tolist():
            if index and np.isfinite(heights[index - 1]):
                choices = floors.heights[first[index] : last[index]]
                heights[index] = choices[np.abs(choices - heights[index - 1]).argmin()]
        return heights

    def _look_up(self, points: ArrayLike) -> tuple[Floats, Ints]:
        shaped = np.asarray(points, dtype=float)
        flat = shaped.reshape(-1, 3)
        floors = self._floors(flat)
        order: Ints | slice = slice(None)
        if (floors.points[1:] == floors.points[:-1]).any():
            above = floors.heights - flat[floors.points, 2]
            order = np.lexsort((np.maximum(CLIMB_COST * above, -above), floors.points))
            order = order[np.diff(floors.points, prepend=-1) > 0]
        heights, triangles = np.full(len(flat), np.nan), np.full(len(flat), -1)
        heights[floors.points[order]], triangles[floors.points[order]] = floors.heights[order], floors.triangles[order]
        return heights.reshape(shaped.shape[:-1]), triangles.reshape(shaped.shape[:-1])

    def _floors(self, points: Floats) -> Hits:
        """The hits that can be stood on: at least one for each point that has any."""
        hits = self._grid.hits(points)
        if not (hits.points[1:] == hits.points[:-1]).any():
            return hits
        up = self._faces_up[hits.triangles]
        # The bottom of a box sorts below the floor that it stands on.
        order = np.lexsort((hits.heights + up * self._tolerance, hits.points))
        owners, triangles, heights, up = hits.points[order], hits.triangles[order], hits.heights[order], up[order]
        covered = np.flatnonzero(owners[1:] == owners[:-1])
        keep = np.ones(len(owners), bool)
        keep[covered] = up[covered]
        stacked = covered[up[covered] & up[covered + 1]]
        apart = heights[stacked + 1] - heights[stacked] > self._tolerance
        keep[stacked[~apart]] = False
        if len(stacked := stacked[apart]):
            pieces, bases = self._pieces
            lower, upper = pieces[triangles[stacked]], pieces[triangles[stacked + 1]]
            gap = heights[stacked + 1] - heights[stacked]
            keep[stacked] = (lower == upper) | (bases[upper] > heights[stacked] + RESTING_GAP_SHARE * gap)
        return Hits(owners[keep], triangles[keep], heights[keep])

    @cached_property
    def _pieces(self) -> tuple[Ints, Floats]:
        """The separate objects in the mesh: each triangle's, and the height of each one's base."""
        corners = np.nan_to_num(self._all_corners)
        pieces = connected_pieces(corners, self._tolerance / 10)
        bases = np.full(len(pieces), np.inf)
        np.minimum.at(bases, pieces, corners[..., 2].min(axis=1))
        return pieces[self._kept], bases
