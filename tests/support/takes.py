"""Takes of the sample biped, made from its own shots. In every one he looks down, so a result shows where they play."""

from dataclasses import replace
from functools import cache

import numpy as np

from gaitstudio.edits.takes import add_takes
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import with_joints
from gaitstudio.model.sampling import motion_curves
from tests.support.shots import WALK, shot, solved

NOD_RADIANS = 0.5
PAUSE = {"pause": 1.5}
ROUTES = {
    "Start": ((0, 0, PAUSE), (4, 0)),
    "Stop": ((0, 3), (0, 7, PAUSE)),
    "Left": ((0, 0), (0, -3.5, {"corner": True}), (3.5, -3.5)),
}
# He starts, walks a long way, turns to his right, and stops.
ERRAND = (0, 0, PAUSE), (0, -12, {"corner": True}), (-9, -12, PAUSE)


def captured(name, preview):
    skeleton, motion = preview.rig.skeleton, preview.motion
    head = skeleton.index("head")
    nodding = quat.multiply(motion.rotation[:, head], quat.from_axis_angle(np.array([1.0, 0, 0]), NOD_RADIANS))
    motion = replace(motion, rotation=with_joints(motion.rotation, {head: nodding}))
    return Clip(name, motion_curves(skeleton, motion), preview.clip.start, preview.clip.end, preview.clip.fps)


@cache
def take(name):
    return captured(name, solved(shot(*ROUTES[name])))


def with_takes(project, *clips):
    for clip in (clips := clips or tuple(map(take, ROUTES))):
        project = project.with_clip(clip)
    project, refused = add_takes(project, WALK, [clip.name for clip in clips])
    assert not refused
    return project


@cache
def errand():
    return with_takes(shot(*ERRAND))


def nodding(preview):
    """For each frame, whether the head is bent as only the takes bend it."""
    skeleton = preview.rig.skeleton
    head = skeleton.index("head")
    turn = quat.multiply(quat.inverse(skeleton.rest_rotation[head]), preview.motion.rotation[:, head])
    return quat.to_rotation_vector(turn)[:, 0] > 0.6 * NOD_RADIANS
