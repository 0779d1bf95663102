"""Changes to the objects of a set. Each takes the project, the name of the terrain, and those of its objects."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.caching import share
from gaitstudio.edits import following
from gaitstudio.edits.blocks import block_mesh
from gaitstudio.edits.terrains import checked_placement, floor_under, use_terrain
from gaitstudio.errors import GaitError
from gaitstudio.formats.names import printable
from gaitstudio.formats.set_objects import Placed, objects_of
from gaitstudio.limits import check_objects, check_set_triangles
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.terrain import Block, BlockKind, Role, SetObject, Terrain

FLOOR = "Floor"


def change_objects(
    project: Project, terrain: str, names: Iterable[str], change: Callable[[SetObject], SetObject]
) -> Project:
    own = project.terrain(terrain)
    objects = list(own.objects)
    for index in map(own.index, names):
        objects[index] = change(objects[index])
    return following.after_moving(project.with_terrain(replace(own, objects=tuple(objects))), own)


def set_role(project: Project, terrain: str, names: Iterable[str], role: Role) -> Project:
    return change_objects(project, terrain, names, lambda each: replace(each, role=role))


def set_hidden(project: Project, terrain: str, names: Iterable[str], hidden: bool) -> Project:
    changed = change_objects(project, terrain, names, lambda each: replace(each, hidden=hidden))
    share(project.terrain(terrain), changed.terrain(terrain))  # the ground and its routes are as they were
    return changed


def place_object(project: Project, terrain: str, name: str, **placement: Any) -> Project:
    """Sets any of `location`, `rotation` and `scale`."""
    values = checked_placement(name, placement)
    return change_objects(project, terrain, [name], lambda each: replace(each, **values))


def reshape_block(project: Project, terrain: str, name: str, **changes: Any) -> Project:
    """Sets a block's `size` or `steps`."""
    if (block := project.terrain(terrain).object(name).mesh.block) is None:
        raise GaitError(f"{name} is no box, ramp or stairs, so it has no size or steps of its own. Scale it instead.")
    mesh = block_mesh(replace(block, **changes))
    return change_objects(project, terrain, [name], lambda each: replace(each, mesh=mesh))


def rename_object(project: Project, terrain: str, old: str, new: str) -> Project:
    if not (new := printable(new).strip()):
        raise GaitError(f"{old} needs a name. Type one.")
    if new != old and new in project.terrain(terrain):
        raise GaitError(f"The set {terrain} already has an object named {new}. Choose another name.")
    project = following.after_renaming(project, terrain, old, new)
    return change_objects(project, terrain, [old], lambda each: replace(each, name=new))


def delete_objects(project: Project, terrain: str, names: Collection[str]) -> Project:
    own = project.terrain(terrain)
    gone = set(map(own.index, names))
    return following.before_deleting(project, terrain, names).with_terrain(
        replace(own, objects=tuple(each for index, each in enumerate(own.objects) if index not in gone))
    )


def duplicate_objects(project: Project, terrain: str, names: Iterable[str]) -> tuple[Project, list[str]]:
    """The copies lie where their originals do. Returns their names too."""
    own = project.terrain(terrain)
    return _with_added(project, own, [own.object(name) for name in names])


def add_block(
    project: Project, terrain: str, block: Block, place: Floats, heading: float = 0.0, name: str = ""
) -> tuple[Project, str]:
    """`place` and `heading` are in the world, however the terrain is placed."""
    own = project.terrain(terrain)
    if not np.isfinite([*place, heading]).all():
        raise GaitError(f"The {block.kind} needs ordinary numbers for its place.")
    matrix = np.linalg.inv(own.matrix) @ transform.compose(place, quat.from_yaw(heading))
    mesh = block_mesh(block)
    (added,) = objects_of([Placed(name or block.kind.title(), mesh, matrix)], np.eye(4))
    project, (name,) = _with_added(project, own, [added])
    return project, name


def with_a_set(project: Project, walk_name: str) -> tuple[Project, str]:
    """The walk's terrain. One that has none gets a level floor under its path."""
    if (name := project.walk(walk_name).terrain) is not None:
        return project, name
    name, (middle, size) = free_name("Set", project.terrains), floor_under(project, project.walk(walk_name))
    project = project.with_terrain(Terrain(name))
    project, _ = add_block(project, name, Block(BlockKind.BOX, size), middle, name=FLOOR)
    return use_terrain(project, walk_name, name), name


def _with_added(project: Project, terrain: Terrain, objects: list[SetObject]) -> tuple[Project, list[str]]:
    check_objects(len(terrain.objects) + len(objects), f"The set {terrain.name}")
    check_set_triangles(sum(len(each.mesh.triangles) for each in (*terrain.objects, *objects)), terrain.name)
    taken, added = {each.name for each in terrain.objects}, []
    for each in objects:
        added.append(replace(each, name=free_name(each.name, taken)))
        taken.add(added[-1].name)
    return project.with_terrain(replace(terrain, objects=(*terrain.objects, *added))), [each.name for each in added]
