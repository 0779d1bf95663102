"""Choosing the objects of a set, and the actions on those that are chosen."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.edits import set_objects
from gaitstudio.formats.names import printable
from gaitstudio.model.terrain import Role, SetObject, Terrain

MENU = "Scene/Set"
ROLE_LOOKS = {  # a title and a line of help
    Role.WALKABLE: ("Walkable", "Its upward faces are floors, and the rest of it is in the way."),
    Role.OBSTACLE: ("Obstacle", "It is in the way, and is never stood on."),
    Role.PROP: ("Prop", "It may be picked up. Those who do not carry it go round it."),
    Role.SEEN: ("Only Seen", "It is drawn, and nothing more."),
}
ROLE_ACTIONS = tuple(f"set.role.{role}" for role in Role)
OBJECT_ACTIONS = (*ROLE_ACTIONS, None, "set.select_alike", "set.duplicate", "set.hide", "set.show_all", "set.delete")


class Chosen(NamedTuple):
    terrain: Terrain
    objects: list[SetObject]  # in the terrain's order

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.objects]

    @property
    def title(self) -> str:
        return self.objects[0].name if len(self.objects) == 1 else f"{len(self.objects)} objects"


def chosen_objects(controller: Controller) -> Chosen | None:
    if not (pairs := controller.session.selection.objects):
        return None
    terrain = controller.project.terrains.get(min(pairs)[0])
    indices = sorted(terrain.index(name) for _, name in pairs if name in terrain) if terrain else []
    return Chosen(terrain, [terrain.objects[index] for index in indices]) if terrain and indices else None


def choosing(controller: Controller, terrain: str, names: Iterable[str]) -> dict[str, Any]:
    """The change to the session that chooses these objects, and no joints or waypoints."""
    pairs = frozenset((terrain, name) for name in names)
    return {
        "selection": replace(controller.session.selection, objects=pairs, targets=frozenset(), path_points=frozenset())
    }


def choose(controller: Controller, terrain: str, names: Iterable[str]) -> None:
    controller.set_session(**choosing(controller, terrain, names))


def rename(controller: Controller, terrain: str, old: str, new: str) -> None:
    shown = choosing(controller, terrain, [printable(new).strip()])
    controller.edit("Rename Object", lambda project: set_objects.rename_object(project, terrain, old, new), **shown)


def object_actions(controller: Controller) -> list[Action]:
    def edit(verb: str, change: Any, *more: object, deselect: bool = False) -> None:
        controller.cancel_gesture()
        if chosen := chosen_objects(controller):
            name, names = chosen.terrain.name, chosen.names
            shown = choosing(controller, name, ()) if deselect else {}
            controller.edit(f"{verb} {chosen.title}", lambda project: change(project, name, names, *more), **shown)

    def all_have(part: str, value: object) -> bool:
        chosen = chosen_objects(controller)
        return chosen is not None and all(getattr(each, part) == value for each in chosen.objects)

    def hide() -> None:
        hidden = not all_have("hidden", True)
        edit("Hide" if hidden else "Show", set_objects.set_hidden, hidden)

    def hidden_objects() -> dict[str, list[str]]:
        terrains = controller.project.terrains.values()
        return {each.name: names for each in terrains if (names := [own.name for own in each.objects if own.hidden])}

    def show_all() -> None:
        project = controller.project
        for terrain, names in hidden_objects().items():
            project = set_objects.set_hidden(project, terrain, names, False)
        controller.edit("Show All Objects", lambda _: project)

    def duplicate() -> None:
        controller.cancel_gesture()
        if chosen := chosen_objects(controller):
            project, names = set_objects.duplicate_objects(controller.project, chosen.terrain.name, chosen.names)
            shown = choosing(controller, chosen.terrain.name, names)
            controller.edit(f"Duplicate {chosen.title}", lambda _: project, **shown)

    def select_alike() -> None:
        if chosen := chosen_objects(controller):
            meshes = {id(each.mesh.triangles) for each in chosen.objects}
            alike = (each.name for each in chosen.terrain.objects if id(each.mesh.triangles) in meshes)
            choose(controller, chosen.terrain.name, alike)

    def action(name: str, title: str, run: Any, section: str = "objects", **more: Any) -> Action:
        more.setdefault("enabled", lambda: bool(controller.session.selection.objects))
        return Action(f"set.{name}", title, run, MENU, section, Scope.VIEWPORT, **more)

    return [
        *(
            action(
                f"role.{role}",
                title,
                partial(edit, "Set Role of", set_objects.set_role, role),
                "roles",
                tip=tip,
                checked=partial(all_have, "role", role),
            )
            for role, (title, tip) in ROLE_LOOKS.items()
        ),
        action("select_alike", "Select Copies", select_alike, tip="All objects that have the same mesh."),
        action("duplicate", "Duplicate Object", duplicate, keys=("Shift+D",), maya_keys=("Ctrl+D",), icon="duplicate"),
        action(
            "hide",
            "Hide Object",
            hide,
            keys=("H",),
            icon="mute",
            tip="From the eye only: it keeps its role.",
            checked=partial(all_have, "hidden", True),
        ),
        action("show_all", "Show All Objects", show_all, keys=("Alt+H",), enabled=lambda: bool(hidden_objects())),
        action(
            "delete",
            "Delete Object",
            partial(edit, "Delete", set_objects.delete_objects, deselect=True),
            keys=("X", "Del"),
            icon="remove",
        ),
    ]
