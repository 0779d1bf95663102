"""Projects that are quick to make, for tests of the controller and the window."""

from functools import cache

from gaitstudio.curves.build import make_curve
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import first_launch, open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project


def curves_project(*names):
    """Clips of 30 frames with two plain curves and no skeleton."""
    curves = {
        "lift": make_curve([0.0, 10.0, 20.0, 30.0], [0.0, 1.0, -1.0, 0.0]),
        "sway": make_curve([0.0, 15.0, 30.0], [2.0, 3.0, 2.0]),
    }
    return Project(clips={name: Clip(name, curves, end=30.0) for name in names or ("A", "B")})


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
