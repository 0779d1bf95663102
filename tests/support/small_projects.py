"""Projects that are quick to make, for tests of the controller and the window."""

from functools import cache

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import first_launch, open_biped
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.rig.posing import Posing


def curves_project(*names):
    """Clips of 30 frames with two plain curves and no skeleton."""
    curves = {
        "lift": make_curve([0.0, 10.0, 20.0, 30.0], [0.0, 1.0, -1.0, 0.0]),
        "sway": make_curve([0.0, 15.0, 30.0], [2.0, 3.0, 2.0]),
    }
    return Project.of(clips={name: Clip(name, curves, end=30.0) for name in names or ("A", "B")})


@cache
def walking_biped():
    """The sample with its one cycle on a path. A project is immutable, so tests can share it."""
    return biped_walk()[0]


def biped_walk():
    return add_unpack_walk(open_biped(), "Walk")


@cache
def biped_shot():
    """The sample standing, walking, running and turning, and that walk's name."""
    return first_launch()


def in_cycle(controller):
    """The controller, with the shown walk's cycle in the editors in place of the shot."""
    if controller.walk:
        controller.edit_curves_of(controller.walk.clip)
        controller.wait()
    return controller


def with_gestures(project):
    """With Wave, which raises the right arm, and Bow, which starts and ends in the idle's pose."""
    idle = project.clip("Idle")
    for name, joint, axis in (("Wave", "upperarm_r", (0.0, 1.8, 0.0)), ("Bow", "spine_01", (0.9, 0.0, 0.0))):
        motion = sample_clip(project.rig.skeleton, idle, idle.frames[:46])
        share = np.ones(46) if name == "Wave" else np.sin(np.linspace(0, np.pi, 46)) ** 2
        posing = Posing(project.rig.skeleton, motion)
        index = project.rig.skeleton.index(joint)
        turn = quat.from_rotation_vector(share[:, None] * axis)
        posing.place(index, rotation=quat.multiply(turn, posing.world(index).rotation))
        curves = motion_curves(project.rig.skeleton, posing.motion())
        project = project.with_clip(Clip(name, curves, 0.0, 45.0, idle.fps))
    return project
