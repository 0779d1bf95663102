"""A terrain made ready to be seen: smooth where it rolls, and crisp at its edges."""

import threading
from dataclasses import dataclass

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints, area_normals, dot, unit
from gaitstudio.model.terrain import Terrain

SMOOTH = np.cos(np.radians(28))  # faces that differ by less are one rolling surface
MOST_CREASES = 4000  # beyond this the mesh is rubble, and lines would only hide it
AT_ONCE = 20_000  # triangles, which take some hundredths of a second


@dataclass(frozen=True, eq=False)
class Relief:
    """In the terrain's own space, so that moving it costs nothing."""

    vertices: Floats  # those it was made from
    corners: Floats  # (triangles * 3, 6): position and normal
    creases: Floats  # (edges, 2, 3)


class ReliefMaker:
    """Keeps the relief of the last terrain that it was asked for, and makes a large one on a thread."""

    def __init__(self) -> None:
        self._wanted: Floats | None = None
        self._made: Relief | None = None
        self._thread: threading.Thread | None = None

    def get(self, terrain: Terrain, wait: bool) -> Relief | None:
        """Without `wait`, None until a large one is ready."""
        working = self._thread is not None and self._thread.is_alive()
        if self._made is None or self._made.vertices is not terrain.vertices:
            if wait or len(terrain.triangles) <= AT_ONCE:
                self._wanted = terrain.vertices
                self._make(terrain)
            elif not working and self._wanted is not terrain.vertices:
                self._wanted = terrain.vertices
                self._thread = threading.Thread(target=self._make, args=(terrain,), name="relief", daemon=True)
                self._thread.start()
        made = self._made
        return made if made is not None and made.vertices is terrain.vertices else None

    def _make(self, terrain: Terrain) -> None:
        relief = relief_of(terrain)
        if terrain.vertices is self._wanted:
            self._made = relief


def relief_of(terrain: Terrain) -> Relief:
    corners = terrain.vertices[terrain.triangles]
    areas = area_normals(corners)
    faces = unit(areas)
    welded = _welded(terrain.vertices)[terrain.triangles]
    sums = np.stack([np.bincount(welded.ravel(), np.repeat(column, 3)) for column in faces.T], axis=-1)
    smooth = unit(sums.astype(float))[welded]
    on_an_edge = np.isin(welded, welded[dot(smooth, faces[:, None]) < SMOOTH])
    normals = np.where(~on_an_edge[..., None], smooth, faces[:, None])
    rows = np.concatenate([corners, normals], axis=-1, dtype=np.float32).reshape(-1, 6)
    return Relief(terrain.vertices, rows, _creases(corners, faces, welded))


def _welded(vertices: Floats) -> Ints:
    """For each vertex, a number that it shares with all others in the same place."""
    low, extent = vertices.min(axis=0), max(float(np.ptp(vertices, axis=0).max()), 1e-9)
    cells = np.round((vertices - low) / extent * 2**19).astype(np.int64)
    return np.unique(cells @ np.array([2**40, 2**20, 1]), return_inverse=True)[1]


def _creases(corners: Floats, faces: Floats, welded: Ints) -> Floats:
    following = np.roll(welded, -1, axis=1)
    edges = (np.minimum(welded, following) * (welded.max() + 1) + np.maximum(welded, following)).ravel()
    order = np.argsort(edges)
    shared = np.flatnonzero(np.diff(edges[order]) == 0)
    first, second = order[shared], order[shared + 1]
    sharp = first[np.abs(dot(faces[first // 3], faces[second // 3])) < SMOOTH]
    sharp = sharp if len(sharp) <= MOST_CREASES else sharp[:0]
    return np.stack([corners[sharp // 3, sharp % 3], corners[sharp // 3, (sharp + 1) % 3]], axis=1)
