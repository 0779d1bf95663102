"""Scenes of the sample biped, who share one character."""

from dataclasses import replace
from functools import cache

import numpy as np

from gaitstudio.jobs.samples import open_biped
from gaitstudio.jobs.shots import GaitRequest, WalkRequest, start_unpack
from gaitstudio.model.motion import world_positions
from gaitstudio.model.path import RootPath, Waypoint

SOUTH, NORTH, FAR = [(0, 4), (0, -4)], [(0, -4), (0, 4)], [(30, 0), (30, -5)]


@cache
def walker():
    return start_unpack(open_biped(), WalkRequest("Walk"), None, GaitRequest("Idle"))[0]


def path_of(name, points):
    """A point is (x, y), or (x, y, its other fields)."""
    return RootPath(name, tuple(Waypoint((x, y, 0.0), **dict(*more)) for x, y, *more in points), 1.2)


def scene_of(project=None, **paths):
    """An actor for each keyword, whose walk and path have his name."""
    project = project or walker()
    actor, walk = project.actor, project.actor.walk
    actors = {name: replace(actor, name=name, walks={name: replace(walk, name=name, path=name)}) for name in paths}
    project = project.with_paths({name: path_of(name, points) for name, points in paths.items()})
    return project.with_actors(actors).as_actor(next(iter(paths)))


def joint(solved, actor, name="pelvis", frames=None):
    """(frames, 3): where it is shown on each frame of the scene."""
    preview = solved.performances[actor].preview
    motion = preview.motion.at(solved.own_frame(actor, solved.clock.frames if frames is None else np.array(frames)))
    return world_positions(preview.rig.skeleton, motion, [preview.rig.skeleton.index(name)])[:, 0]


def gaps(solved, one, other):
    return np.linalg.norm((joint(solved, one) - joint(solved, other))[:, :2], axis=1)
