"""The samples that ship with the program: a biped, and creatures that are built on demand."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.project import Project
from gaitstudio.resource_files import resource
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design, Trunk

DESIGNS = {
    "Hexapod": Design(),
    "Quadruped": Design(legs=4, segments=3, leg_length=0.7, sprawl=0.0, trunk=Trunk.BEAST),
    "Walking building": Design(legs=4, segments=3, leg_length=24.0, sprawl=0.6, thickness=1.3, trunk=Trunk.BUILDING),
}


def biped_file() -> Path:
    """A mannequin with the clips Walk, Run and Idle. resources/samples/source/make_biped.py makes it."""
    return resource("samples", "biped.glb")


def open_biped() -> Project:
    return open_file(biped_file()).project


def first_launch() -> tuple[Project, str]:
    """The biped walking a curved path, and that walk's name."""
    return add_unpack_walk(open_biped(), "Walk")


def creature_project(design: Design, ground: BuiltIn | None = None) -> Project:
    """The creature, already walking a path."""
    project, walk = add_step_walk(Project(build_creature(design)))
    return project if ground is None else lay_terrain(project, walk, ground)


SAMPLES: dict[str, Callable[[], Project]] = {
    title: partial(creature_project, DESIGNS[title], ground)
    for title, ground in zip(DESIGNS, (BuiltIn.BUMPS, BuiltIn.STAIRS, None), strict=True)
}
