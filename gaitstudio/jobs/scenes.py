"""Puts a scene together from projects, for the command line and the API."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from gaitstudio.edits import actors, crowds, looks, scene_clock
from gaitstudio.edits.terrains import BuiltIn, with_built_in
from gaitstudio.errors import GaitError
from gaitstudio.model.project import Project, by_name
from gaitstudio.model.walk import Leader


class Direction(NamedTuple):
    """What the actors are told, each by his name. What is not mentioned stays as it was saved."""

    scales: Mapping[str, float] = {}
    avoids: Mapping[str, bool] = {}
    leaders: Mapping[str, Leader] = {}
    looks: Mapping[str, str] = {}


def cast(parts: Iterable[tuple[str | None, Project]]) -> Project:
    """All the actors of the projects. One who comes alone takes the name beside his. The first clock is kept."""
    scene = Project()
    for name, part in parts:
        scene = actors.add_actor(scene, part, name)[0]
    return scene.as_actor(next(iter(scene.actors)))


def with_clock(
    project: Project, fps: Fraction | None, first_frame: float | None, frames: tuple[float, float] | None
) -> Project:
    """Set the scene's clock. None leaves that part as it is."""
    project = project if fps is None else scene_clock.set_scene_rate(project, fps)
    project = project if first_frame is None else scene_clock.set_first_frame(project, float(first_frame))
    return project if frames is None else scene_clock.set_scene_range(project, (float(frames[0]), float(frames[1])))


def on_terrain(project: Project, terrain: str) -> Project:
    """A built-in terrain is laid along the active actor's path."""
    if isinstance(terrain, BuiltIn):
        project, terrain = with_built_in(project, walk_of(project, project.active), terrain)

    def drop(own: Project) -> Project:
        return own.with_walks(by_name(replace(walk, terrain=terrain) for walk in own.walks.values()))

    return project.with_each(project.actors, drop)


def directed(project: Project, direction: Direction) -> Project:
    active = project.active
    for name, scale in direction.scales.items():
        project = actors.set_actor(project, name, scale=scale)
    for name, avoids in direction.avoids.items():
        project = actors.set_actor(project, name, avoids=avoids)
    for name, leader in direction.leaders.items():
        project = actors.set_leader(project.as_actor(name), walk_of(project, name), leader)
    for name, other in direction.looks.items():
        own, walk = project.as_actor(name), walk_of(project, name)
        if other in project.actors:
            project = crowds.look_at_actor(own, walk, other)[0]
        else:
            project = looks.look_throughout(own, walk, looks.sight_named(own, walk, other))
    return project.as_actor(active)


def walk_of(project: Project, name: str) -> str:
    if (walk := project.as_actor(name).actor.walk) is None:
        raise GaitError(f"{name} has no walk. Give him one first, with unpack or step.")
    return walk.name
