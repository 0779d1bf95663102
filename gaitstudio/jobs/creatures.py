"""A new project around a built creature, and the sample creatures."""

from collections.abc import Callable
from functools import partial

from gaitstudio.edits.terrains import BuiltIn
from gaitstudio.jobs.steps import add_step_walk
from gaitstudio.jobs.terrains import lay_terrain
from gaitstudio.model.project import Project
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design, Trunk

DESIGNS = {
    "Hexapod": Design(),
    "Quadruped": Design(legs=4, segments=3, leg_length=0.7, sprawl=0.0, trunk=Trunk.BEAST),
    "Walking building": Design(legs=4, segments=3, leg_length=24.0, sprawl=0.6, thickness=1.3, trunk=Trunk.BUILDING),
}


def creature_project(design: Design, ground: BuiltIn | None = None) -> Project:
    """The creature, already walking a path."""
    project, walk = add_step_walk(Project(build_creature(design)))
    return project if ground is None else lay_terrain(project, walk, ground)


SAMPLES: dict[str, Callable[[], Project]] = {
    title: partial(creature_project, DESIGNS[title], ground)
    for title, ground in zip(DESIGNS, (BuiltIn.BUMPS, BuiltIn.STAIRS, None), strict=True)
}
