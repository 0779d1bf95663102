"""Picking, adding, renaming, duplicating and deleting what the outliner lists."""

from dataclasses import replace
from typing import Any

from gaitstudio.controller.controller import Controller
from gaitstudio.edits import items
from gaitstudio.edits.actors import duplicate_actor
from gaitstudio.edits.clips import new_clip
from gaitstudio.edits.walks import add_default_path
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind, clips_of_walk, items_of, references

_IN_SESSION = Kind.WALK, Kind.CLIP, Kind.CAMERA


def shown_name(controller: Controller, kind: Kind) -> str | None:
    """The active actor among several, the shown walk with its path and terrain, or the edited clip or camera."""
    if kind == Kind.ACTOR:
        return controller.project.active if len(controller.project.actors) > 1 else None
    return getattr(controller.session if kind in _IN_SESSION else controller.walk, kind, None)


def own_paths(project: Project) -> list[str]:
    """All but those that only other actors walk."""
    theirs = {walk.path for actor in project.actors.values() for walk in actor.walks.values()}
    theirs -= {walk.path for walk in project.walks.values()}
    return [name for name in project.paths if name not in theirs]


def last_route(controller: Controller) -> tuple[str | None, str | None]:
    """The path that was last worked on and its terrain, so that trying another clip does not mean making them again."""
    project = controller.project
    if (walk := controller.walk) is not None and walk.path:
        return walk.path, walk.terrain
    path = next(reversed(own_paths(project)), None)
    return path, next((walk.terrain for walk in reversed(list(project.walks.values())) if walk.path == path), None)


def pick(controller: Controller, kind: Kind, name: str) -> None:
    """Show it. A path, a terrain or a step curve is shown with a walk that uses it, the present one if it does."""
    controller.cancel_gesture()  # first, since the walks and clips that a drive has added go with it
    project = controller.project
    if name not in items_of(project, kind):
        return
    walks = sorted(project.walks.values(), key=lambda walk: walk is not controller.walk)
    if kind == Kind.ACTOR:
        controller.activate(name)
        if controller.walk is None and (playing := controller.project.actor.walk):
            controller.show_walk(playing.name)
    elif kind == Kind.WALK:
        controller.show_walk(name)
    elif kind == Kind.CAMERA:
        if walks:
            controller.set_session(
                walk=(controller.walk or project.actor.walk or walks[0]).name, clip=None, camera=name
            )
        else:
            controller.message.emit(f"{name} films walks, and {project.active} has none. Give him one first.")
    elif kind == Kind.CLIP:
        users = [walk for walk in walks if name in clips_of_walk(project, walk.name)]
        if users and project.clip(name).role.supporting:
            controller.show_walk(users[0].name)
            controller.edit_curves_of(name)
        else:
            controller.show_clip(name)
    elif user := next((walk for walk in walks if getattr(walk, kind) == name), None):
        if user is not controller.walk:
            controller.show_walk(user.name)
        if kind == Kind.PATH and (keys := project.path(name).clip):
            controller.edit_curves_of(keys)
    else:
        controller.message.emit(f"No walk uses {name}. Show a walk, and double-click {name} to use it.")


def use_in_walk(controller: Controller, kind: Kind, name: str) -> None:
    """Give the shown walk that path or terrain."""
    if controller.walk and getattr(controller.walk, kind) != name:
        change: dict[str, Any] = {kind.value: name}
        walk = replace(controller.walk, **change)
        controller.edit(f"Use {kind.title()} {name}", lambda project: project.with_walk(walk))


def rename(controller: Controller, kind: Kind, old: str, new: str) -> bool:
    session, kept = controller.session, {}
    if kind in _IN_SESSION and getattr(session, kind) == old:
        kept = {name: getattr(session, name) for name in ("selection", "solo", "preview_range")}
        kept[kind.value] = new.strip()
    elif kind == Kind.ACTOR:
        kept = {"walk": session.walk}
    return controller.edit(f"Rename {kind.title()}", lambda project: items.rename(project, kind, old, new), **kept)


def duplicate(controller: Controller, kind: Kind, name: str) -> None:
    controller.cancel_gesture()
    if kind == Kind.ACTOR:
        shown_project = controller.as_shown
        controller.edit(f"Duplicate Actor {name}", lambda _: duplicate_actor(shown_project, name)[0])
        return
    project, copy = items.duplicate(controller.project, kind, name)
    shown: dict[str, Any] = {"walk": copy} if kind == Kind.WALK else {}
    if kind == Kind.CLIP:
        shown = {"walk": None, "clip": copy}
    elif kind == Kind.CAMERA:
        shown = {"clip": None, "camera": copy}
    controller.edit(f"Duplicate {kind.title()}", lambda _: project, **shown)


def delete(controller: Controller, kind: Kind, name: str) -> None:
    notes = _left_by(controller.project, name) if kind == Kind.ACTOR else []
    if controller.edit(f"Delete {kind.title()} {name}", lambda project: items.delete(project, kind, name)) and notes:
        controller.message.emit(" ".join(notes))


def _left_by(project: Project, gone: str) -> list[str]:
    """What deleting an actor changes for the others and the cameras."""
    notes = []
    for name, actor in project.actors.items():
        fields = {
            each.place[0]
            for walk in actor.walks.values()
            for each in references(walk)
            if (each.kind, each.name) == (Kind.ACTOR, gone)
        }
        if name != gone and "leader" in fields:
            notes.append(f"{name} went with {gone}, and is back on his own path.")
        if name != gone and "layers" in fields:
            notes.append(f"{name} has lost the layers that went by {gone}.")
    cameras = (name for name, camera in project.cameras.items() if gone in (camera.follows, camera.aims_at))
    return [*notes, *(f"{name} no longer follows or aims at {gone}." for name in cameras)]


def walks_lost_with(project: Project, kind: Kind, name: str) -> list[str]:
    """The walks of any actor that a deletion takes along. A deleted actor's own go without saying."""
    if kind == Kind.ACTOR:
        return []
    left = items.delete(project, kind, name).actors
    return [
        walk if actor.name == project.active else f"{actor.name}'s {walk}"
        for actor in project.actors.values()
        for walk in actor.walks
        if walk not in left[actor.name].walks and (kind, name, project.active) != (Kind.WALK, walk, actor.name)
    ]


def add_clip(controller: Controller) -> None:
    controller.cancel_gesture()
    project, name = new_clip(controller.project)
    controller.edit("New Clip", lambda _: project, walk=None, clip=name)


def add_path(controller: Controller) -> None:
    """The shown walk moves onto it."""
    controller.cancel_gesture()
    project, name = add_default_path(controller.project)
    if controller.walk:
        project = project.with_walk(replace(controller.walk, path=name))
    controller.edit("New Path", lambda _: project)
