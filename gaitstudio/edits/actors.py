"""Adding, duplicating and directing actors. `items` renames and deletes them."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.edits.items import duplicate, rename, with_own_clips
from gaitstudio.edits.scene_clock import with_cameras_on_clock
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_ACTOR_SCALE, MIN_ACTOR_SCALE, check_actors
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.equality import same
from gaitstudio.model.project import Project, by_name, free_name, path_keys, with_path_keys
from gaitstudio.model.references import Kind, items_of, redirected
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.scene import Character, Scene
from gaitstudio.model.walk import Leader

MAX_GAP_METRES = 1000.0
COPY_GAP_LEGS = 1.5  # between an actor's path and his copy's: room for both to swing their arms


def add_actor(project: Project, other: Project, name: str | None = None) -> tuple[Project, str]:
    """Bring in the actors of another project with all that they use. `name` is for an actor who comes alone.

    A name that is taken gets a number. A character, a clip or a terrain that is already there is shared.
    The result's active actor is the one who was active in `other`.
    """
    if not _is_blank(project):
        check_actors(len(project.actors) + len(other.actors), "The scene")
    if name is not None and len(other.actors) == 1:
        other = rename(other, Kind.ACTOR, other.active, name)
    active = list(other.actors).index(other.active)
    blank = project.active if _is_blank(project) else None
    other = _renamed(other, Kind.ACTOR, project.actors.keys() - {blank})
    other = _renamed(other, Kind.PATH, project.paths)
    other = _renamed(other, Kind.CAMERA, project.cameras)
    if other.cameras and not blank:
        other = with_cameras_on_clock(other, project)
    other = _renamed(other, Kind.TERRAIN, _differing(other, project, Kind.TERRAIN))
    other = _renamed(other, Kind.CLIP, project.all_clip_names & path_keys(other.character).keys(), project)
    keys = path_keys(project.character)
    characters = {} if blank else dict(project.scene.characters)
    actors = {} if blank else dict(project.actors)
    for first in {actor.character: actor.name for actor in other.actors.values()}.values():
        other = _renamed(other.as_actor(first), Kind.CLIP, keys, project)
        twin = next((each for each in characters.values() if _same_body(each, other.character)), None)
        if twin is None:
            character = replace(other.character, name=free_name(other.character.name, characters))
        else:
            player = next(actor.name for actor in actors.values() if actor.character == twin.name)
            other = _fitted_beside(other, Project(Scene(characters, actors), player))
            character = replace(twin, clips={**twin.clips, **other.clips, **twin.clips})
        characters[character.name] = character
        actors |= {each: replace(other.actors[each], character=character.name) for each in other.cast}
    keys |= path_keys(other.character)
    scene = replace(
        other.scene if blank else project.scene,
        characters=by_name(
            with_path_keys(each, keys) if path_keys(each) != keys else each for each in characters.values()
        ),
        actors=actors,
        paths={**project.paths, **other.paths},
        cameras={**project.cameras, **other.cameras},
        cuts=project.scene.cuts if project.cameras else other.scene.cuts,
    )
    added = list(other.actors)[active]
    return Project(scene, added).with_terrains({**project.terrains, **other.terrains, **project.terrains}), added


def _is_blank(project: Project) -> bool:
    """Whether its one actor only stands in for a character that has yet to be opened."""
    own_clips = project.clips.keys() - path_keys(project.character)
    return len(project.actors) == 1 and not (len(project.rig.skeleton) or own_clips or project.walks)


def _same_body(a: Character, b: Character) -> bool:
    return same((a.source, a.rig, a.contact_settings), (b.source, b.rig, b.contact_settings))


def _differing(other: Project, project: Project, kind: Kind) -> set[str]:
    """The names that mean one thing in `other` and another in `project`."""
    theirs = items_of(other, kind)
    return {name for name, item in items_of(project, kind).items() if name in theirs and not same(item, theirs[name])}


def _fitted_beside(other: Project, host: Project) -> Project:
    """Rename the walks and clips of `other`, so that both can use one character."""
    for actor in other.cast:
        other = _renamed(other.as_actor(actor), Kind.WALK, host.walk_names)
    # The keys of layers and steps are never shared, or editing one actor's would move the other.
    own = {name for name, clip in host.clips.items() if clip.role.supporting}
    while clashing := _differing(other, host, Kind.CLIP) | own & other.clips.keys():  # a cycle names its origin
        other = _renamed(other, Kind.CLIP, clashing, host)
    return other


def _renamed(other: Project, kind: Kind, taken: Container[str], host: Project | None = None) -> Project:
    """Give each item of that kind whose name is `taken` a free one. A clip's is also free in the whole of `host`."""
    for old in [name for name in items_of(other, kind) if name in taken]:
        used = other.walk_names if kind == Kind.WALK else {*items_of(other, kind)}
        if host is not None:
            used |= host.all_clip_names | other.all_clip_names
        new = free_name(old, used)
        while new in taken:
            new = free_name(old, used := used | {new})
        other = rename(other, kind, old, new)
    return other


def duplicate_actor(project: Project, name: str) -> tuple[Project, str]:
    """A copy who shares the character, and walks copies of the paths, moved to one side. He becomes active."""
    project = project.as_actor(name)
    actor, walks = project.actor, []
    check_actors(len(project.actors) + 1, "The scene")
    stem = name.rpartition("_")[0] if name.rpartition("_")[2].isdigit() else name
    copy = replace(actor, name=free_name(stem or name, project.actors), walks={})
    moved: dict[str, tuple[str, Floats]] = {}
    taken = project.walk_names
    for walk in actor.walks.values():
        project, own = with_own_clips(project, replace(walk, name=free_name(walk.name, taken)))
        taken.add(own.name)
        if walk.path in project.paths:
            if walk.path not in moved:
                shift = _room_beside(project, walk.path)
                project, path = duplicate(project, Kind.PATH, walk.path)
                project, moved[walk.path] = shifted_path(project, path, shift), (path, shift)
            path, shift = moved[walk.path]
            edits = (replace(edit, anchor=_moved(edit.anchor, shift)) for edit in own.footprint_edits)
            own = replace(redirected(own, Kind.PATH, walk.path, path), footprint_edits=tuple(edits), locks=())
        walks.append(own)
        copy = replace(copy, playing=own.name) if walk.name == actor.playing else copy
    return project.with_actor(replace(copy, walks=by_name(walks))).as_actor(copy.name), copy.name


def _places(project: Project, path_name: str) -> Floats:
    """The path's first and last place on the floor."""
    path = project.path(path_name)
    if path.clip is None:
        return np.array([point.position[:2] for point in path.points] or [(0.0, 0.0)])[[0, -1]]
    curves = [project.clip(path.clip).curves.get(name) for name in part_channels(ROOT_CONTROL, "location")[:2]]
    return np.column_stack([curve.values[[0, -1]] if curve else np.zeros(2) for curve in curves])


def _room_beside(project: Project, path_name: str) -> Floats:
    """The shift to the path's right that brings its start clear of every other path's."""
    start, end = _places(project, path_name)
    gap = COPY_GAP_LEGS * project.rig.leg_length * project.actor.scale
    x, y = (end - start) / length(end - start) if length(end - start) > 0 else (1.0, 0.0)
    starts = np.array([_places(project, name)[0] for name in project.paths])
    shifts = gap * np.arange(1, len(starts) + 2)[:, None] * (y, -x)
    clear = (length(start + shifts[:, None] - starts) >= gap / 2).all(axis=1)
    return np.append(shifts[np.argmax(clear)], 0.0)


def _moved(place: Any, shift: Floats) -> Any:
    return place and tuple(np.add(place, shift[: len(place)]).tolist())


def shifted_path(project: Project, name: str, shift: Floats) -> Project:
    """Move a whole path, drawn or keyed, by (x, y, z) metres."""
    path = project.path(name)
    points = (
        replace(each, position=_moved(each.position, shift), face=_moved(each.face, shift)) for each in path.points
    )
    if (keys := project.clips.get(path.clip or "")) and keys.role == ClipRole.PATH:
        curves = {}
        for channel, metres in zip(part_channels(ROOT_CONTROL, "location"), shift, strict=True):
            if metres:
                curve = keys.curves.get(channel) or make_curve([keys.start], 0.0)
                handles = None if curve.handles is None else curve.handles + np.array([0, metres])
                curves[channel] = replace(curve, values=curve.values + metres, handles=handles)
        project = project.with_clip(keys.with_curves(curves))
    return project.with_path(replace(path, points=tuple(points)))


def set_actor(project: Project, name: str, **fields: Any) -> Project:
    """Set his `scale`, whether he is `hidden`, whether he `avoids` the others, or the walk that is `playing`."""
    his = project.as_actor(name)
    if all(getattr(his.actor, field) == value for field, value in fields.items()):
        return project
    actor = replace(his.actor, **fields)
    if not MIN_ACTOR_SCALE <= actor.scale <= MAX_ACTOR_SCALE:
        raise GaitError(
            f"{name} cannot have a scale of {actor.scale:g}. Give {MIN_ACTOR_SCALE:g} to {MAX_ACTOR_SCALE:g}."
        )
    if actor.playing is not None:
        his.walk(actor.playing)
    return project.with_actor(actor)


def set_leader(project: Project, walk_name: str, leader: Leader | None) -> Project:
    """Have a walk of the active actor follow another actor or keep beside him, or with None go its own way."""
    walk = project.walk(walk_name)
    if leader is not None and leader.gap is not None and not 0 < leader.gap <= MAX_GAP_METRES:
        raise GaitError(
            f"A gap of {leader.gap:g} m from {leader.actor} is not usable. Give more than 0, up to {MAX_GAP_METRES:g}."
        )
    chain, ahead = [project.active], leader
    while ahead is not None and ahead.actor not in chain[1:]:
        if ahead.actor == project.active:
            circle = " follows ".join([*chain, ahead.actor])
            raise GaitError(f"Nobody would lead if {circle}. Give one of them a path of his own.")
        chain.append(ahead.actor)
        playing = project.as_actor(ahead.actor).actor.walk
        ahead = playing.leader if playing else None
    return project if leader == walk.leader else project.with_walk(replace(walk, leader=leader))
