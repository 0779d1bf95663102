"""Renaming, duplicating and deleting a project's walks, clips, paths and terrains. References follow."""

from dataclasses import replace
from typing import Any

from gaitstudio.errors import GaitError
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.references import Kind, items_of, redirected, references


def rename(project: Project, kind: Kind, old: str, new: str) -> Project:
    items, item, new = items_of(project, kind), getattr(project, kind)(old), new.strip()
    if new == old:
        return project
    if not new or not new.isprintable():
        raise GaitError(f"A {kind} needs a name of one line. Type one, or press Esc to keep {old}.")
    if new in items:
        raise GaitError(f"There is already a {kind} named {new}. Choose another name.")
    named = replace(item, name=new)
    if kind == Kind.CLIP and item.role == ClipRole.BAKED:
        named = replace(named, pristine=False)  # a bake is named in order to keep it, so the next may not replace it
    renamed = [named if each is item else each for each in items.values()]
    return _redirect(_with_items(project, kind, renamed), kind, old, new)


def duplicate(project: Project, kind: Kind, name: str) -> tuple[Project, str]:
    """The copy comes next in the list. A keyed path's copy has keys of its own, and a walk's a step curve."""
    items, item = items_of(project, kind), getattr(project, kind)(name)
    copy = replace(item, name=free_name(f"{name}_copy", items))
    if kind == Kind.CLIP:
        copy = replace(copy, pristine=False)  # the user made it, so no engine may replace it
    elif kind == Kind.PATH and item.clip in project.clips:
        project, keys = duplicate(project, Kind.CLIP, item.clip)
        copy = replace(copy, clip=keys)
    elif kind == Kind.WALK:
        for reference in references(item):
            if reference.owned and reference.name in items_of(project, reference.kind):
                project, own = duplicate(project, reference.kind, reference.name)
                copy = redirected(copy, reference.kind, reference.name, own)
    listed = list(items.values())
    listed.insert(list(items).index(name) + 1, copy)
    return _with_items(project, kind, listed), copy.name


def delete(project: Project, kind: Kind, name: str) -> Project:
    """What cannot do without it goes too: the walks of a cycle or a path, and a keyed path with its keys."""
    item = getattr(project, kind)(name)
    project = _with_items(project, kind, [each for each in items_of(project, kind).values() if each is not item])
    dependants = [
        (Kind.WALK, walk.name)
        for walk in project.walks.values()
        if any(each.required and (each.kind, each.name) == (kind, name) for each in references(walk))
    ]
    if kind == Kind.CLIP:
        dependants += [(Kind.PATH, path.name) for path in project.paths.values() if path.clip == name]
    elif kind == Kind.PATH:
        keys = project.clips.get(item.clip)
        if keys and keys.role == ClipRole.PATH and all(path.clip != keys.name for path in project.paths.values()):
            dependants.append((Kind.CLIP, keys.name))
    for other_kind, other in dependants:
        if other in items_of(project, other_kind):
            project = delete(project, other_kind, other)
    return _redirect(project, kind, name, None)


def _with_items(project: Project, kind: Kind, items: list[Any]) -> Project:
    changes: dict[str, Any] = {f"{kind}s": {item.name: item for item in items}}
    return replace(project, **changes)


def _redirect(project: Project, kind: Kind, old: str, new: str | None) -> Project:
    def follow(item: Any, field: str) -> Any:
        return replace(item, **{field: new}) if getattr(item, field) == old else item

    walks, paths, clips = (list(items_of(project, each).values()) for each in (Kind.WALK, Kind.PATH, Kind.CLIP))
    walks = [redirected(walk, kind, old, new) for walk in walks]
    if kind == Kind.CLIP:
        paths = [follow(path, "clip") for path in paths]
    if kind in (Kind.CLIP, Kind.WALK):
        # A baked clip's origin is a walk; any other's is a clip.
        clips = [follow(c, "origin") if (c.role == ClipRole.BAKED) == (kind == Kind.WALK) else c for c in clips]
    return _with_items(_with_items(_with_items(project, Kind.WALK, walks), Kind.PATH, paths), Kind.CLIP, clips)
