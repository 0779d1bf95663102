"""Where a line of sight meets the objects of a set. Nothing is prepared again when an object moves."""

from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import TINY, Bools, Floats, area_normals, unit
from gaitstudio.maths.rays import ray_hits
from gaitstudio.model.terrain import SetMesh, SetObject, Terrain, placed_boxes

RUN = 32  # triangles that share a box. Files list neighbours together
MIN_FLOOR_NORMAL_Z = 0.5


class Hit(NamedTuple):
    distance: float
    point: Floats
    level: bool  # a floor or a ceiling, and not a wall
    terrain: Terrain
    object: SetObject


def set_hits(terrain: Terrain, matrices: Floats, origin: Floats, direction: Floats, reach: float) -> list[Hit]:
    """Every crossing of an object that is not hidden, within `reach` of the origin along the unit `direction`."""
    boxes = terrain.object_boxes if matrices is terrain.object_matrices else placed_boxes(terrain.own_boxes, matrices)
    near, hits = np.flatnonzero(_passes(boxes, origin, direction, reach)), []
    for index, undo in zip(near.tolist(), transform.inverted(matrices[near, :3, :3]), strict=True):
        if (own := terrain.objects[index]).hidden:
            continue
        mesh, start, way = own.mesh, undo @ (origin - matrices[index, :3, 3]), undo @ direction
        rows = (np.flatnonzero(_passes(_run_boxes(mesh), start, way, reach))[:, None] * RUN + np.arange(RUN)).ravel()
        corners = mesh.vertices[mesh.triangles[rows[rows < len(mesh.triangles)]]]
        distances = ray_hits(start, way, corners)[0] / (way @ way)
        met = (distances > 0) & (distances < reach)
        levels = np.abs(unit(area_normals(corners[met]) @ undo)[:, 2]) > MIN_FLOOR_NORMAL_Z
        for distance, level in zip(distances[met].tolist(), levels.tolist(), strict=True):
            hits.append(Hit(distance, origin + direction * distance, level, terrain, own))
    return hits


def _passes(boxes: Floats, origin: Floats, direction: Floats, reach: float) -> Bools:
    walls = (boxes - origin) / np.where(np.abs(direction) < TINY, TINY, direction)
    enter, leave = np.minimum(walls[:, 0], walls[:, 1]).max(axis=1), np.maximum(walls[:, 0], walls[:, 1]).min(axis=1)
    return np.maximum(enter, 0) <= np.minimum(leave, reach) * (1 + 1e-6)


@cached_on("mesh")
def _run_boxes(mesh: SetMesh) -> Floats:
    corners, starts = mesh.vertices[mesh.triangles.ravel()], np.arange(0, mesh.triangles.size, 3 * RUN)
    return np.stack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)], axis=1)
