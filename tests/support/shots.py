"""Shots of the sample biped, and what the tests measure on them."""

from dataclasses import replace
from functools import cache

import numpy as np

from gaitstudio.edits.gaits import add_gait, set_idle
from gaitstudio.edits.key_moves import transform_keys
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.motion import world_matrices, world_positions
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.walk import Unpacking
from gaitstudio.pipeline.run import preview_walk
from tests.support.small_projects import with_gestures

WALK = "Walk on Path"


@cache
def _gait_set():
    project, _ = add_unpack_walk(with_gestures(open_biped()), "Walk")
    return set_idle(add_gait(project, WALK, "Run")[0], WALK, "Idle")


def shot(*points, gaits=None, **fields):
    """The biped with its idle, walk and run. It faces -Y. A point is (x, y), or (x, y, {more of a Waypoint})."""
    project = _gait_set()
    waypoints = tuple(Waypoint((x, y, 0.0), **(more[0] if more else {})) for x, y, *more in points)
    project = project.with_path(RootPath(project.walk(WALK).path, waypoints))
    walk = replace(project.walk(WALK), **fields)
    return project.with_walk(walk if gaits is None else replace(walk, movement=replace(walk.movement, gaits=gaits)))


def straight(speed, metres=12.0, **fields):
    return shot((0, 0, {"speed": speed}), (0, -metres, {"speed": speed}), **fields)


def one_cycle(*points):
    """The biped with its walk alone."""
    return shot(*(points or ((0, 0), (0, -9))), movement=Unpacking())


def edited(project, change):
    return project.with_clip(replace(change(project.clip("Walk_cycle")), pristine=False))


def scaled(names, **how):
    return lambda clip: transform_keys(clip, all_keys(clip, names or clip.curves), **how)[0]


def solved(project):
    return preview_walk(project, WALK)


def places(preview, *joints):
    """(frames, joints, 3)."""
    skeleton = preview.rig.skeleton
    return world_positions(skeleton, preview.motion, [skeleton.index(joint) for joint in joints])


def headings(preview, joint):
    """Degrees that the joint has turned about Z since the first frame."""
    skeleton = preview.rig.skeleton
    axes = world_matrices(skeleton, preview.motion, [skeleton.index(joint)])[:, 0, :3, :3]
    across = axes @ axes[0].T[:, 0]
    return np.degrees(np.unwrap(np.arctan2(across[:, 1], across[:, 0])))


def steps_a_minute(preview):
    return 60 * float(preview.clip.fps) / np.median(np.diff(sorted(plant.start for plant in preview.footprints)[2:]))
