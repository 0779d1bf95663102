"""Lays a built-in terrain under a walk."""

from dataclasses import replace

import numpy as np

from gaitstudio.edits.terrains import BuiltIn, built_in_terrain, use_terrain
from gaitstudio.maths.arrays import length
from gaitstudio.model.clip import DEFAULT_FPS
from gaitstudio.model.equality import same
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import Project, free_name
from gaitstudio.pipeline.step import natural_speed
from gaitstudio.pipeline.track import root_track

MARGIN = 2.5  # legs of ground beyond the outermost foot


def lay_terrain(project: Project, walk_name: str, kind: BuiltIn) -> Project:
    """A terrain that the project already has is used again rather than doubled."""
    rig, walk = project.rig, project.walk(walk_name)
    track, _ = root_track(project, walk.path, DEFAULT_FPS, natural_speed(rig), rig.forward, None)
    feet = rest_matrices(rig.skeleton)[[leg.foot for leg in rig.legs], :2, 3] if rig.legs else np.zeros((1, 2))
    margin = float(length(feet - feet.mean(axis=0)).max()) + MARGIN * rig.leg_length
    terrain = built_in_terrain(kind, free_name(kind.title(), project.terrains), track.position, rig.leg_length, margin)
    for known in project.terrains.values():
        if same(known, replace(terrain, name=known.name)):
            return project if walk.terrain == known.name else use_terrain(project, walk_name, known.name)
    return use_terrain(project.with_terrain(terrain), walk_name, terrain.name)
