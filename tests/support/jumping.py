"""Walks with a jump, and a clip that travels, for the sample biped. He goes towards -Y."""

from dataclasses import replace
from functools import cache

import numpy as np

from gaitstudio.edits import layers
from gaitstudio.maths.arrays import runs
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import motion_curves
from tests.support.shots import WALK, shot, solved

JUMP = {"jump": True}


def leaping(**landing):
    return shot((0, 0), (0, -3), (0, -4.5, JUMP | landing), (0, -8, {"pause": 1.0}))


@cache
def leap():
    """As if captured: a key on every frame of every joint, and nothing that says when a foot is down."""
    walk = solved(leaping())
    (jump,) = walk.path.pacing.jumps
    motion = walk.motion.take(slice(int(jump.push) - 25, int(jump.absorbed) + 26))
    motion = replace(motion, frames=np.arange(len(motion), dtype=float))
    return Clip("Leap", motion_curves(walk.rig.skeleton, motion), 0.0, len(motion) - 1.0, motion.fps)


def with_leap(*points, start=70.0, **fields):
    project = shot(*(points or ((0, 0, {"pause": 0.5}), (0, -12, {"pause": 1.0})))).with_clip(leap())
    return layers.add_insert(project, WALK, "Leap", start, **fields)[0]


def flight(preview):
    """The rows of the longest stretch with no foot down."""
    gaps = runs(~preview.planted.any(axis=1))
    return slice(*gaps[np.diff(gaps).argmax()])


def first_landing(preview):
    frame = preview.motion.frames[flight(preview).stop]
    return next(plant for plant in preview.footprints if plant.start == frame)
