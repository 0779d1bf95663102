"""Reads a set as it is meant, upright, at its size and with roles; and gathers a scene's sets for its export."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.edits.set_roles import with_guessed_roles
from gaitstudio.errors import WrongUnit
from gaitstudio.formats.file_set import FileSet
from gaitstudio.formats.space import with_advice
from gaitstudio.formats.terrain import read_terrain
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.terrain_axis import is_on_its_side, with_z_up
from gaitstudio.limits import MAX_SET_HEIGHT_METRES, MAX_SET_METRES, check_set_triangles
from gaitstudio.maths.arrays import Floats, interpolate_rows
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import SOLID_ROLES, Terrain
from gaitstudio.pipeline.performance import SolvedScene

PERSON_LEG_METRES = 0.85
MAX_USUAL_OBJECT_METRES = 60.0  # of the middling object of a set: a chair in centimetres is about as large


def read_set(path: Path, options: ReadOptions, project: Project, under: str | None, warnings: list[str]) -> Terrain:
    """`under` names the path that it is meant for."""
    terrain = read_terrain(path, options, warnings)
    check_set_triangles(sum(len(each.mesh.triangles) for each in terrain.objects), path.name)
    if options.up is None and path.suffix.lower() == ".obj" and is_on_its_side(terrain, project, under):
        terrain, doubt = (
            with_z_up(terrain),
            f"{path.name} was read with Z up, since with Y up it would stand on its side.",
        )
        warnings.append(with_advice(doubt, path.name))
    options.cancel()
    # A set is furnished for people, whoever walks through it, unless he is larger.
    terrain = with_guessed_roles(terrain, max(project.rig.leg_length * project.actor.scale, PERSON_LEG_METRES))
    boxes = terrain.object_boxes[[each.role in SOLID_ROLES for each in terrain.objects]]
    x, y, z = size = boxes[:, 1].max(axis=0) - boxes[:, 0].min(axis=0)
    measures = f"{path.name} measures {x:,.0f} by {y:,.0f} m and is {z:,.0f} m high"
    if not (size <= [MAX_SET_METRES, MAX_SET_METRES, MAX_SET_HEIGHT_METRES]).all():
        limit = f"more than the limit of {MAX_SET_METRES:,} and {MAX_SET_HEIGHT_METRES:,} m"
        raise WrongUnit(with_advice(f"{measures}, {limit}. Is its unit right?", path.name))
    usual = np.median((boxes[:, 1] - boxes[:, 0]).max(axis=1))
    if options.unit is None and len(boxes) > 2 and usual > MAX_USUAL_OBJECT_METRES:
        warnings.append(
            with_advice(f"{measures}, as if its unit were centimetres and had been taken for metres.", path.name)
        )
    return terrain


def file_sets(project: Project, solved: SolvedScene, frames: Floats, whole: bool) -> list[FileSet]:
    """The sets that the actors are on. Unless `whole`, only the props that they carry."""
    carried: dict[str, set[str]] = {}
    for name, performance in solved.performances.items():
        if (walk := project.actors[name].walk) is not None and walk.terrain is not None:
            carried.setdefault(walk.terrain, set()).update(performance.preview.props)
    sets = []
    for name, props in carried.items():
        terrain = project.terrain(name)
        tracks = {prop: interpolate_rows(solved.props[prop], frames - solved.clock.first) for prop in props}
        if objects := tuple(each for each in terrain.objects if whole or each.name in tracks):
            sets.append(FileSet(replace(terrain, objects=objects), tracks, frames, solved.clock.fps))
    return sets
