"""What a look follows: an actor, a camera, or a prop wherever it is carried."""

from typing import NamedTuple

from gaitstudio.edits.layers import add_look_at, layer_named, set_layer
from gaitstudio.errors import GaitError
from gaitstudio.model.layers import Layer
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Role
from gaitstudio.pipeline.props import place_of
from gaitstudio.pipeline.scene import solve_routes


class Sight(NamedTuple):
    field: str  # of a `Layer`
    name: str


def in_sight(project: Project, walk_name: str) -> list[Sight]:
    terrain = project.terrains.get(project.walk(walk_name).terrain or "")
    return [
        *(Sight("actor", name) for name in project.actors if name != project.active),
        *(Sight("camera", name) for name in project.cameras),
        *(Sight("object", each.name) for each in (terrain.objects if terrain else ()) if each.role == Role.PROP),
    ]


def sight_named(project: Project, walk_name: str, name: str) -> Sight:
    known = in_sight(project, walk_name)
    if (found := next((each for each in known if each.name == name), None)) is None:
        others = ", ".join(each.name for each in known[:8]) or "none"
        raise GaitError(f"There is no actor named {name}, nor a camera or a prop. There are: {others}.")
    return found


def followed(layer: Layer) -> Sight | None:
    return next(
        (Sight(field, name) for field in ("actor", "camera", "object") if (name := getattr(layer, field))), None
    )


def follow(project: Project, walk_name: str, layer_name: str, sight: Sight | None) -> Project:
    """With None it looks at a point again."""
    walk = project.walk(walk_name)
    layer, terrain = layer_named(walk, layer_name), project.terrains.get(walk.terrain or "")
    if layer is None:
        raise GaitError(f"{walk_name} has no layer named {layer_name}.")
    point = place_of(layer, terrain)
    if terrain is not None and sight is not None and sight.field == "object":
        point = terrain.object(sight.name).mesh.box.mean(axis=0)
    fields = {"actor": None, "camera": None, "object": None} | ({sight.field: sight.name} if sight else {})
    return set_layer(project, walk_name, layer_name, target=tuple(point.tolist()), **fields)


def look_throughout(project: Project, walk_name: str, sight: Sight) -> Project:
    first, last = solve_routes(project, walk_name)[project.active].path.track.frames[[0, -1]].tolist()
    project, name = add_look_at(project, walk_name, (0.0, 0.0, 0.0), first, last)
    return follow(project, walk_name, name, sight)
