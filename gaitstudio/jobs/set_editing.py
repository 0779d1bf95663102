"""Changes to a set as a script or a command words them, with names that may hold `*`."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

import numpy as np

from gaitstudio.edits import set_objects
from gaitstudio.edits.blocks import usual_block
from gaitstudio.edits.terrains import checked_placement
from gaitstudio.errors import GaitError
from gaitstudio.jobs.script_arguments import choice_of
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import BlockKind, Role

Numbers = Sequence[float]


def add_block(
    project: Project,
    terrain: str,
    kind: str,
    *,
    at: Numbers = (0, 0, 0),
    heading: float = 0.0,
    size: Numbers | None = None,
    steps: int | None = None,
    name: str = "",
) -> tuple[Project, str]:
    """Adds a box, a ramp or stairs with the middle of its base `at`. Returns the project, and the object's name."""
    given = checked_placement(name or kind, {"location": at} | ({} if size is None else {"size": size}))
    block = usual_block(
        choice_of(BlockKind, kind), project.rig.leg_length * project.actor.scale, given.get("size"), steps
    )
    return set_objects.add_block(project, terrain, block, np.array(given["location"]), heading, name)


def set_object(
    project: Project,
    terrain: str,
    name: str,
    *,
    role: str | None = None,
    hidden: bool | None = None,
    location: Numbers | None = None,
    rotation: Numbers | None = None,
    scale: Numbers | None = None,
    size: Numbers | None = None,
    steps: int | None = None,
    rename: str | None = None,
) -> Project:
    """Changes what is given of the object, or of all that the name matches."""
    names = matching(project, terrain, name)
    if role is not None:
        project = set_objects.set_role(project, terrain, names, choice_of(Role, role))
    if hidden is not None:
        project = set_objects.set_hidden(project, terrain, names, bool(hidden))
    placement = {"location": location, "rotation": rotation, "scale": scale}
    placement = {part: value for part, value in placement.items() if value is not None}
    shape = ({} if size is None else checked_placement(name, {"size": size})) | (
        {} if steps is None else {"steps": steps}
    )
    for each in names:
        project = set_objects.place_object(project, terrain, each, **placement) if placement else project
        project = set_objects.reshape_block(project, terrain, each, **shape) if shape else project
        project = project if rename is None else set_objects.rename_object(project, terrain, each, rename)
    return project


def duplicate_object(project: Project, terrain: str, name: str) -> tuple[Project, str]:
    """Returns the project, and the name of the copy, which lies where the object does."""
    project, (copy,) = set_objects.duplicate_objects(project, terrain, [name])
    return project, copy


def delete_object(project: Project, terrain: str, name: str) -> Project:
    """Deletes the object, or all that the name matches."""
    return set_objects.delete_objects(project, terrain, matching(project, terrain, name))


def with_roles(project: Project, terrain: str | None, roles: Iterable[Sequence[str]]) -> Project:
    """Each of `roles` is a name and a role."""
    for name, role in roles:
        if terrain is None:
            raise GaitError(f"--role {name} {role} is for an object of a set. Give one with --terrain.")
        project = set_object(project, terrain, name, role=role)
    return project


def matching(project: Project, terrain: str, name: str) -> list[str]:
    own = project.terrain(terrain)
    found = [] if name in own else [each.name for each in own.objects if fnmatchcase(each.name, name)]
    return found or [own.object(name).name]
