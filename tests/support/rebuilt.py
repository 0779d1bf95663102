"""The sample biped's motion on a skeleton that another program might have made."""

from dataclasses import replace
from functools import cache

import numpy as np

from gaitstudio.edits.baking import bake_walk
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_motion
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.legs import recognise
from tests.support.figures import nameless
from tests.support.shots import shot, solved


@cache
def travelling():
    """The biped's rig, and its motion as it sets off, walks a bend and runs."""
    project = shot((0, 0, {"pause": 0.5}), (0, -2), (2, -5), (6, -7, {"speed": 3.2}))
    project, name = bake_walk(project, solved(project))
    return project.rig, solve_clip(project.rig, project.clip(name))


def rebuilt(seed=None, size=1.0, raise_arms=0.0):
    """Nameless, with the clip Take. The seed turns each joint's own axes, and the arms rest raised by that angle."""
    rig, motion = travelling()
    old, count = rig.skeleton, len(rig.skeleton)
    axes = np.random.default_rng(seed).normal(size=(count, 3)) * (seed is not None)
    rest = Posing(old, rest_motion(old))
    for side, sign in (("l", -1), ("r", 1)):
        arm, turn = old.index(f"upperarm_{side}"), quat.from_rotation_vector(np.array([0, sign * raise_arms, 0]))
        rest.place(arm, rotation=quat.multiply(turn, rest.world(arm).rotation))

    def copied(skeleton, posed, frames):
        posing = Posing(skeleton, sample_clip(skeleton, Clip(""), frames))
        for joint, own in enumerate(quat.from_rotation_vector(axes)):
            placed = posed.world(joint)
            posing.place(joint, placed.position * size, quat.multiply(placed.rotation, own))
        return posing.motion()

    resting = copied(old, rest, np.zeros(1))
    skeleton = replace(nameless(old), rest_location=resting.location[0], rest_rotation=resting.rotation[0], tips=None)
    curves = motion_curves(skeleton, copied(skeleton, Posing(old, motion), motion.frames))
    return Project.of(recognise(skeleton)).with_clip(Clip("Take", curves, 0.0, float(motion.frames[-1])))
