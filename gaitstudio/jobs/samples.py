"""The samples that ship with the program: a biped, and creatures that are built on demand."""

from collections.abc import Callable
from functools import partial

from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.jobs.opening import biped_file as biped_file
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.shots import GaitRequest, WalkRequest, start_stepping, start_unpack
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design, Trunk

DESIGNS = {
    "Hexapod": Design(),
    "Quadruped": Design(legs=4, segments=3, leg_length=0.7, sprawl=0.0, trunk=Trunk.BEAST),
    "Walking building": Design(legs=4, segments=3, leg_length=24.0, sprawl=0.6, thickness=1.3, trunk=Trunk.BUILDING),
}
FIRST_PATH = (
    Waypoint((0.0, 0.0, 0.0), pause=0.7),
    Waypoint((0.3, -2.0, 0.0)),
    Waypoint((1.4, -3.6, 0.0)),
    Waypoint((4.0, -5.0, 0.0), speed=3.4),
    Waypoint((7.5, -4.6, 0.0), speed=3.4),
    Waypoint((9.5, -2.0, 0.0), speed=2.8, pause=1.5, face=(9.5, -8.0)),
)


def open_biped() -> Project:
    return open_file(biped_file()).project


def first_launch() -> tuple[Project, str]:
    """The biped standing, walking, running, stopping on a mark and turning, and that walk's name."""
    project = open_biped().with_path(RootPath("Path", FIRST_PATH))
    return start_unpack(project, WalkRequest("Walk", "Path"), gait_request=GaitRequest("Idle", ["Run"]))


def creature_project(design: Design, ground: BuiltIn | None = None) -> Project:
    """The creature, already walking a path by the radius rule."""
    project, walk = start_stepping(Project.of(build_creature(design)), WalkRequest(), {"natural": None})
    return project if ground is None else lay_terrain(project, walk, ground)


SAMPLES: dict[str, Callable[[], Project]] = {
    title: partial(creature_project, DESIGNS[title], ground)
    for title, ground in zip(DESIGNS, (BuiltIn.BUMPS, BuiltIn.STAIRS, None), strict=True)
}
