"""Choosing, renaming, duplicating and deleting actors, walks, clips, paths, terrains and cameras."""

from collections.abc import Container
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from gaitstudio.errors import GaitError
from gaitstudio.formats.names import clip_position
from gaitstudio.model.camera import SceneCamera
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, by_name, free_name
from gaitstudio.model.references import Kind, items_of, redirected, references
from gaitstudio.model.scene import Actor
from gaitstudio.model.walk import Walk


def choose_clip(project: Project, wanted: str | int | None = None) -> Clip:
    """Choose a clip by name, or by index from 0. By default, the first that is not empty."""
    where = project.source.file_name if project.source else "The project"
    names = list(project.clips)
    if not names:
        raise GaitError(f"{where} has no animation. Choose a file that has some.")
    if wanted is None:
        clips = sorted(project.clips.values(), key=lambda clip: clip.role.supporting)
        return min(clips, key=lambda clip: (not clip.curves, clip.end <= clip.start))
    position = wanted if isinstance(wanted, int) else clip_position(names, wanted)
    if position is None or not 0 <= position < len(names):
        nearest = names if len(names) <= 8 else get_close_matches(str(wanted), names, 8, 0.0)
        raise GaitError(
            f"{where} has no clip {wanted}. Give a name such as {', '.join(nearest)}, "
            f"or a number from 0 to {len(names) - 1}."
        )
    return project.clips[names[position]]


def rename(project: Project, kind: Kind, old: str, new: str) -> Project:
    item, new = _item(project, kind, old), new.strip()
    if new == old:
        return project
    if not new or not new.isprintable():
        raise GaitError(f"The {kind} needs a name of one line. Type one, or press Esc to keep {old}.")
    if new in taken_names(project, kind):
        raise GaitError(f"Another {kind} is already named {new}. Choose another name.")
    named = _called(item, new)
    if kind == Kind.CLIP and item.role == ClipRole.BAKED:
        named = replace(named, pristine=False)  # a bake is named in order to keep it, so the next may not replace it
    renamed = _with_items(project, kind, [named if each is item else each for each in items_of(project, kind).values()])
    if (kind, old) == (Kind.ACTOR, project.active):
        renamed = Project(renamed.scene, new)
    return _redirect(renamed, kind, old, new, _users(project, kind, item))


def duplicate(project: Project, kind: Kind, name: str) -> tuple[Project, str]:
    """The copy comes next in the list. A keyed path's copy has keys of its own, and a walk's a step curve."""
    items, item = items_of(project, kind), _item(project, kind, name)
    keys = kind == Kind.CLIP and item.role == ClipRole.PATH
    copy = _called(item, free_name(f"{name}_copy", project.all_clip_names if keys else taken_names(project, kind)))
    if kind == Kind.CLIP:
        copy = replace(copy, pristine=False)  # the user made it, so no engine may replace it
    elif kind == Kind.PATH and item.clip in project.clips:
        project, own = duplicate(project, Kind.CLIP, item.clip)
        copy = replace(copy, clip=own)
    elif kind == Kind.WALK:
        project, copy = with_own_clips(project, copy)
    listed = list(items.values())
    listed.insert(list(items).index(name) + 1, copy)
    return _with_items(project, kind, listed), copy.name


def with_own_clips(project: Project, walk: Walk) -> tuple[Project, Walk]:
    """Copy the clips that only one walk may use, for a copy of a walk."""
    for reference in references(walk):
        if reference.owned and reference.name in items_of(project, reference.kind):
            project, own = duplicate(project, reference.kind, reference.name)
            walk = redirected(walk, reference.kind, reference.name, own)
    return project, walk


def delete(project: Project, kind: Kind, name: str) -> Project:
    """Delete an item with what cannot do without it: the walks of a cycle or a path, a keyed path with its keys.

    An actor takes along the paths that only he walks.
    """
    item = _item(project, kind, name)
    users = _users(project, kind, item)
    if kind == Kind.ACTOR:
        project = _redirect(_without_actor(project, item), kind, name, None, users)
        walked = {walk.path for actor in project.actors.values() for walk in actor.walks.values()}
        for path in {walk.path for walk in item.walks.values()} - walked & project.paths.keys():
            project = delete(project, Kind.PATH, path)
        return project
    project = _with_items(project, kind, [each for each in items_of(project, kind).values() if each is not item])
    for user in users:
        for walk in project.actors[user].walks.values():
            if any(each.required and (each.kind, each.name) == (kind, name) for each in references(walk)):
                project = delete(project.as_actor(user), Kind.WALK, walk.name).as_actor(project.active)
    if kind == Kind.CLIP and item.role == ClipRole.PATH:
        for path in [each.name for each in project.paths.values() if each.clip == name]:
            project = delete(project, Kind.PATH, path)
    elif kind == Kind.PATH:
        keys = project.clips.get(item.clip)
        if keys and keys.role == ClipRole.PATH and all(path.clip != keys.name for path in project.paths.values()):
            project = delete(project, Kind.CLIP, keys.name)
    return _redirect(project, kind, name, None, users)


def taken_names(project: Project, kind: Kind) -> Container[str]:
    return project.walk_names if kind == Kind.WALK else items_of(project, kind)


def _item(project: Project, kind: Kind, name: str) -> Any:
    return project.as_actor(name).actor if kind == Kind.ACTOR else getattr(project, kind)(name)


def _called(item: Any, name: str) -> Any:
    item = replace(item, name=name)
    return replace(item, keys=replace(item.keys, name=name)) if isinstance(item, SceneCamera) else item


def _users(project: Project, kind: Kind, item: Any) -> list[str]:
    """The actors for whom the item's name means this item."""
    if kind == Kind.WALK:
        return [project.active]
    return list(project.cast if kind == Kind.CLIP and item.role != ClipRole.PATH else project.actors)


def _without_actor(project: Project, actor: Actor) -> Project:
    """Remove an actor with the keys of his layers and steps, and his character if nobody else plays it."""
    others = by_name(each for each in project.actors.values() if each is not actor)
    if not others:
        raise GaitError(f"{actor.name} is the only actor, and a scene needs one. Add another first, or start anew.")
    his = project.as_actor(actor.name)
    owned = {each.name for walk in actor.walks.values() for each in references(walk) if each.owned}
    shared = [walk for name in his.cast if name in others for walk in others[name].walks.values()]
    owned -= {each.name for walk in shared for each in references(walk) if each.kind == Kind.CLIP}
    scene = his.with_clips({name: clip for name, clip in his.clips.items() if name not in owned}).scene
    played = {each.character for each in others.values()}
    characters = {name: character for name, character in scene.characters.items() if name in played}
    active = project.active if project.active in others else next(iter(others))
    return Project(replace(scene, characters=characters, actors=others), active)


def _with_items(project: Project, kind: Kind, items: list[Any]) -> Project:
    changed: Project = getattr(project, f"with_{kind}s")(by_name(items))
    return changed


def _redirect(project: Project, kind: Kind, old: str, new: str | None, users: list[str]) -> Project:
    def follow(item: Any, field: str) -> Any:
        return replace(item, **{field: new}) if getattr(item, field) == old else item

    actors = dict(project.actors)
    for name in project.actors if kind == Kind.ACTOR else users:
        actor = follow(actors[name], "playing") if kind == Kind.WALK else actors[name]
        walks = by_name(redirected(walk, kind, old, new) for walk in actor.walks.values())
        actors[name] = actor if walks == actor.walks else replace(actor, walks=walks)
    project = project.with_actors(actors)
    if kind == Kind.ACTOR:
        project = _with_items(
            project, Kind.CAMERA, [follow(follow(c, "follows"), "aims_at") for c in project.cameras.values()]
        )
    if kind == Kind.CAMERA:
        cuts = (follow(cut, "camera") for cut in project.scene.cuts)
        project = project.with_scene(cuts=tuple(cut for cut in cuts if cut.camera is not None))
    if kind == Kind.CLIP:
        project = _with_items(project, Kind.PATH, [follow(path, "clip") for path in project.paths.values()])
    if kind in (Kind.CLIP, Kind.WALK):
        # A baked clip's origin is a walk; any other's is a clip.
        clips = project.clips.values()
        followed = [follow(c, "origin") if (c.role == ClipRole.BAKED) == (kind == Kind.WALK) else c for c in clips]
        project = _with_items(project, Kind.CLIP, followed)
    return project
