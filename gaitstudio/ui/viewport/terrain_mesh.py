"""A terrain's normals and crease lines: smooth where it rolls, and flat-shaded at its edges."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.controller.recompute import Recompute
from gaitstudio.maths.arrays import Floats, Ints, area_normals, dot, unit
from gaitstudio.model.terrain import Terrain

CREASE_COSINE = np.cos(np.radians(28))  # faces that differ by less are one rolling surface
MAX_CREASES = 4000  # beyond this the mesh is rubble, and lines would only hide it
MAX_SYNCHRONOUS_TRIANGLES = 20_000  # they take some hundredths of a second


@dataclass(frozen=True, eq=False)
class TerrainMesh:
    """A terrain's mesh for drawing, in its own space, so that moving it costs nothing."""

    corners: Floats  # (triangles * 3, 6): position and normal
    creases: Floats  # (edges, 2, 3)


class TerrainMeshCache:
    """Keeps the mesh of the last terrain that it was asked for, and builds a large one on a worker."""

    def __init__(self) -> None:
        self._wanted: Floats | None = None
        self._mesh: TerrainMesh | None = None
        self._worker: Recompute[TerrainMesh] = Recompute()

    def get(self, terrain: Terrain, wait: bool) -> TerrainMesh | None:
        """The terrain's mesh. Without `wait`, None until a large one is ready."""
        if terrain.vertices is not self._wanted:
            self._wanted, self._mesh = terrain.vertices, None
            self._worker.request(lambda _: build_terrain_mesh(terrain), interrupt=True)
        if wait or len(terrain.triangles) <= MAX_SYNCHRONOUS_TRIANGLES:
            self._worker.wait()
        if outcome := self._worker.take():
            self._mesh = outcome.value()
        return self._mesh


def build_terrain_mesh(terrain: Terrain) -> TerrainMesh:
    corners = terrain.vertices[terrain.triangles]
    areas = area_normals(corners)
    faces = unit(areas)
    welded = _welded(terrain.vertices)[terrain.triangles]
    sums = np.stack([np.bincount(welded.ravel(), np.repeat(column, 3)) for column in faces.T], axis=-1)
    smooth = unit(sums.astype(float))[welded]
    on_an_edge = np.isin(welded, welded[dot(smooth, faces[:, None]) < CREASE_COSINE])
    normals = np.where(~on_an_edge[..., None], smooth, faces[:, None])
    rows = np.concatenate([corners, normals], axis=-1, dtype=np.float32).reshape(-1, 6)
    return TerrainMesh(rows, _creases(corners, faces, welded))


def _welded(vertices: Floats) -> Ints:
    """A number for each vertex, which it shares with all others in the same place."""
    low, extent = vertices.min(axis=0), max(float(np.ptp(vertices, axis=0).max()), 1e-9)
    cells = np.round((vertices - low) / extent * 2**19).astype(np.int64)
    return np.unique(cells @ np.array([2**40, 2**20, 1]), return_inverse=True)[1]


def _creases(corners: Floats, faces: Floats, welded: Ints) -> Floats:
    following = np.roll(welded, -1, axis=1)
    edges = (np.minimum(welded, following) * (welded.max() + 1) + np.maximum(welded, following)).ravel()
    order = np.argsort(edges)
    shared = np.flatnonzero(np.diff(edges[order]) == 0)
    first, second = order[shared], order[shared + 1]
    sharp = first[np.abs(dot(faces[first // 3], faces[second // 3])) < CREASE_COSINE]
    sharp = sharp if len(sharp) <= MAX_CREASES else sharp[:0]
    return np.stack([corners[sharp // 3, sharp % 3], corners[sharp // 3, (sharp + 1) % 3]], axis=1)
