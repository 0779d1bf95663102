"""What a walk refers to. Renaming, deleting and recomputing all go by `references`."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import Any, NamedTuple

from gaitstudio.model.layers import LayerKind
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Engine, Leader, Walk


class Kind(StrEnum):
    WALK = "walk"
    CLIP = "clip"
    PATH = "path"
    TERRAIN = "terrain"
    ACTOR = "actor"
    CAMERA = "camera"


Place = tuple[str | int, ...]
"""The fields and tuple indices that lead from a walk to a value, such as ("layers", 2, "clip")."""


class Reference(NamedTuple):
    kind: Kind
    name: str
    place: Place
    required: bool = False  # deleting the item deletes the walk
    owned: bool = False  # a copy of the walk gets its own copy of the item


def references(walk: Walk) -> list[Reference]:
    """Every item that the walk names, the clip most worth editing first."""
    found = [
        Reference(Kind.PATH, walk.path, ("path",), required=True),
        Reference(Kind.TERRAIN, walk.terrain or "", ("terrain",)),
        Reference(Kind.CLIP, walk.step.curve or "", ("movement", "curve"), owned=True),
        Reference(Kind.CLIP, walk.clip or "", ("clip",), required=walk.engine != Engine.STEP),
    ]
    clips: list[tuple[str | None, Place]] = [(walk.gaits.idle, ("idle",))]
    for field in ("cycles", "forced"):
        clips += [(each.clip, (field, at, "clip")) for at, each in enumerate(getattr(walk.gaits, field))]
    takes = walk.gaits.takes
    clips += [(name, ("takes", "clips", at)) for at, name in enumerate(takes.clips)]
    clips += [(each.clip, ("takes", "forbidden", at, "clip")) for at, each in enumerate(takes.forbidden)]
    clips += [
        (pin.part.clip, ("takes", "pinned", at, "part", "clip")) for at, pin in enumerate(takes.pinned) if pin.part
    ]
    found += [Reference(Kind.CLIP, name or "", ("movement", "gaits", *place)) for name, place in clips]
    found += [
        Reference(Kind.CLIP, layer.clip or "", ("layers", at, "clip"), owned=layer.kind == LayerKind.OFFSET)
        for at, layer in enumerate(walk.layers)
    ]
    found += [Reference(Kind.ACTOR, each.actor or "", ("layers", at, "actor")) for at, each in enumerate(walk.layers)]
    found += [
        Reference(Kind.CAMERA, each.camera or "", ("layers", at, "camera")) for at, each in enumerate(walk.layers)
    ]
    found.append(Reference(Kind.ACTOR, walk.leader.actor if walk.leader else "", ("leader", "actor")))
    return [reference for reference in found if reference.name]


def items_of(project: Project, kind: Kind) -> Mapping[str, Any]:
    return getattr(project, f"{kind}s")


def clips_of_walk(project: Project, name: str) -> list[str]:
    """The clips that a walk is made from, with its path's keys. The one most worth editing comes first."""
    walk = project.walk(name)
    clips = [each.name for each in references(walk) if each.kind == Kind.CLIP]
    if (path := project.paths.get(walk.path)) and path.clip:
        clips.insert(len(clips) if walk.engine == Engine.UNPACK else 0, path.clip)
    return [clip for clip in dict.fromkeys(clips) if clip in project.clips]


def walk_inputs(project: Project, name: str) -> list[object]:
    """Every object that the walk's result depends on, other actors apart, to be compared by identity."""
    walk = project.walk(name)
    shared = [each for each in references(walk) if each.kind in (Kind.PATH, Kind.TERRAIN)]
    items = [items_of(project, each.kind).get(each.name) for each in shared]
    return [project.rig, walk, *items, *map(project.clip, clips_of_walk(project, name))]


def redirected(walk: Walk, kind: Kind, old: str, new: str | None) -> Walk:
    """The walk with `new` wherever it named `old`. None empties a field, or drops the leader or entry that holds it."""
    for reference in reversed(references(walk)):  # backwards, so that dropping an entry shifts no index still to come
        if (reference.kind, reference.name) == (kind, old):
            walk = _with_value(walk, reference.place, new)
    return walk


def _with_value(holder: Any, place: Place, value: str | None) -> Any:
    if not place:
        return value
    step, rest = place[0], place[1:]
    if isinstance(holder, Leader) and value is None:
        return None
    if isinstance(step, str):
        return replace(holder, **{step: _with_value(getattr(holder, step), rest, value)})
    entry = () if value is None else (_with_value(holder[step], rest, value),)
    return (*holder[:step], *entry, *holder[step + 1 :])
