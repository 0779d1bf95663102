"""Tells an OBJ terrain that was written with Z up. Its shape alone cannot: a ramp on its side is a steep bank."""

from dataclasses import replace

import numpy as np

from gaitstudio.edits.paths import positions_of
from gaitstudio.errors import GaitError
from gaitstudio.formats.set_objects import about_its_base, transformed
from gaitstudio.formats.space import file_to_world
from gaitstudio.formats.up_axis import MAX_WALKED_GRADE
from gaitstudio.maths.arrays import Floats, area_normals, distance_along, interpolate_columns, length
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.sampling import sample_part
from gaitstudio.model.terrain import SetObject, Terrain, placed_triangles
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.size import mobility_of

MIN_GAIN_SHARE = 0.25  # of the path, that must become walkable
MIN_AREA_RATIO = 4.0  # of floor with Z up to floor with Y up, where the path says nothing
SPACING_LEGS, MAX_SAMPLES = 1.0, 2000  # along the path: far enough apart for stairs to be a slope


def with_z_up(terrain: Terrain) -> Terrain:
    """An OBJ that was read with Y up, as it would have been read with Z up."""
    back, several = file_to_world(1.0, "y").T, len(terrain.objects) > 1
    objects = (
        SetObject(each.name, transformed(each.mesh, back @ matrix))
        for each, matrix in zip(terrain.objects, terrain.object_matrices, strict=True)
    )
    return replace(terrain, objects=tuple(map(about_its_base, objects) if several else objects))


def is_on_its_side(terrain: Terrain, project: Project, path_name: str | None) -> bool:
    """Whether Z up would give it more floor, also under the path."""
    areas = area_normals(placed_triangles(terrain).corners)
    sizes = length(areas)
    floor, other = (sizes[np.abs(areas[:, axis]) * np.hypot(1, MAX_WALKED_GRADE) > sizes].sum() for axis in (2, 1))
    if other <= floor:
        return False
    share = other_share = 0.0
    if project.paths:
        route = _route(project, project.path(path_name or list(project.paths)[-1]))
        grade = mobility_of(project.rig).max_slope
        share, other_share = (_walkable_share(each, route, grade) for each in (terrain, with_z_up(terrain)))
    return bool(other_share > share + MIN_GAIN_SHARE or (other > MIN_AREA_RATIO * floor and not share))


def _route(project: Project, path: RootPath) -> Floats:
    clip = None if path.clip is None else project.clip(path.clip)
    points = positions_of(path) if clip is None else sample_part(clip, ROOT_CONTROL, "location", clip.frames)
    along = distance_along(points[:, :2])
    count = np.clip(along[-1] / (SPACING_LEGS * project.rig.leg_length), 8, MAX_SAMPLES)
    return interpolate_columns(np.linspace(0, along[-1], int(count) + 1), along, points)


def _walkable_share(terrain: Terrain, route: Floats, grade: float) -> float:
    try:
        heights = Ground(terrain).drape(route)
    except GaitError:  # it has no floor at all
        return 0.0
    return float(np.mean(np.abs(np.diff(heights)) <= grade * length(np.diff(route[:, :2], axis=0))))
