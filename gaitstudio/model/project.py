"""A scene with one active actor, who is the subject of the edits, the panels and the Python API."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, TypeVar

from gaitstudio.errors import GaitError
from gaitstudio.limits import check_actors
from gaitstudio.model.camera import SceneCamera
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.path import RootPath
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import Rig
from gaitstudio.model.scene import Actor, Character, Scene
from gaitstudio.model.source import Source
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk

_Item = TypeVar("_Item")
UNNAMED = "Actor"


@dataclass(frozen=True, eq=False)
class Project:
    """The rig, clips and walks are the active actor's. The paths, terrains and cameras are everyone's."""

    scene: Scene = field(default_factory=lambda: Project.of().scene)
    active: str = UNNAMED

    @classmethod
    def of(
        cls, rig: Rig | None = None, source: Source | None = None, clips: Mapping[str, Clip] | None = None
    ) -> "Project":
        """A scene of one actor, who is named after the source file."""
        name = actor_name(source.file_name if source else "")
        character = Character(name, rig or Rig(), source, clips or {})
        return cls(Scene({name: character}, {name: Actor(name, name)}), name)

    def as_actor(self, name: str) -> "Project":
        """The same scene, with that actor active."""
        return self if name == self.active else Project(self.scene, _named(self.actors, name, "actor").name)

    @property
    def actors(self) -> Mapping[str, Actor]:
        return self.scene.actors

    @property
    def actor(self) -> Actor:
        return self.scene.actors[self.active]

    @property
    def character(self) -> Character:
        return self.scene.characters[self.actor.character]

    @property
    def rig(self) -> Rig:
        return self.character.rig

    @property
    def source(self) -> Source | None:
        return self.character.source

    @property
    def clips(self) -> Mapping[str, Clip]:
        return self.character.clips

    @property
    def contact_settings(self) -> ContactSettings:
        return self.character.contact_settings

    @property
    def hidden_meshes(self) -> frozenset[str]:
        return self.character.hidden_meshes

    @property
    def retarget_maps(self) -> tuple[RetargetMap, ...]:
        return self.character.retarget_maps

    @property
    def walks(self) -> Mapping[str, Walk]:
        return self.actor.walks

    @property
    def paths(self) -> Mapping[str, RootPath]:
        return self.scene.paths

    @property
    def terrains(self) -> Mapping[str, Terrain]:
        return self.scene.set.terrains

    @property
    def cameras(self) -> Mapping[str, SceneCamera]:
        return self.scene.cameras

    @property
    def cast(self) -> list[str]:
        """The actors who share the active one's character, and so his clips, himself among them."""
        character = self.actor.character
        return [actor.name for actor in self.actors.values() if actor.character == character]

    @property
    def cast_walks(self) -> list[Walk]:
        """Every walk that may use the active actor's clips."""
        return [walk for name in self.cast for walk in self.actors[name].walks.values()]

    @property
    def walk_names(self) -> set[str]:
        """The names that a new walk may not take, since a character's baked clips name their walks."""
        return {walk.name for walk in self.cast_walks}

    @property
    def all_clip_names(self) -> set[str]:
        """The names of every character's clips, none of which the keys of a new path may take."""
        return {name for character in self.scene.characters.values() for name in character.clips}

    def clip(self, name: str) -> Clip:
        return _named(self.clips, name, "clip")

    def path(self, name: str) -> RootPath:
        return _named(self.paths, name, "path")

    def terrain(self, name: str) -> Terrain:
        return _named(self.terrains, name, "terrain")

    def walk(self, name: str) -> Walk:
        return _named(self.walks, name, "walk")

    def camera(self, name: str) -> SceneCamera:
        return _named(self.cameras, name, "camera")

    def with_scene(self, **fields: Any) -> "Project":
        return Project(replace(self.scene, **fields), self.active)

    def with_actor(self, actor: Actor) -> "Project":
        return self.with_actors({**self.actors, actor.name: actor})

    def with_actors(self, actors: Mapping[str, Actor]) -> "Project":
        check_actors(len(actors), "The scene")
        return self.with_scene(actors=actors)

    def with_each(self, actors: Iterable[str], edit: Callable[["Project"], "Project"]) -> "Project":
        """Make an edit as each of these actors in turn."""
        project = self
        for name in actors:
            project = edit(project.as_actor(name))
        return self if project.scene is self.scene else project.as_actor(self.active)

    def with_character(self, **fields: Any) -> "Project":
        """Change the active actor's character. A change to the keys of a path reaches the other characters too."""
        changed, characters = replace(self.character, **fields), self.scene.characters
        if len(characters) > 1 and (keys := path_keys(changed)) != path_keys(self.character):
            characters = {name: with_path_keys(other, keys) for name, other in characters.items()}
        return self.with_scene(characters={**characters, changed.name: changed})

    def with_clips(self, clips: Mapping[str, Clip]) -> "Project":
        return self.with_character(clips=clips)

    def with_walks(self, walks: Mapping[str, Walk]) -> "Project":
        return self.with_actor(replace(self.actor, walks=walks))

    def with_paths(self, paths: Mapping[str, RootPath]) -> "Project":
        return self.with_scene(paths=paths)

    def with_terrains(self, terrains: Mapping[str, Terrain]) -> "Project":
        return self.with_scene(set=replace(self.scene.set, terrains=terrains))

    def with_cameras(self, cameras: Mapping[str, SceneCamera]) -> "Project":
        return self.with_scene(cameras=cameras)

    def with_camera(self, camera: SceneCamera) -> "Project":
        return self.with_cameras({**self.cameras, camera.name: camera})

    def with_clip(self, clip: Clip) -> "Project":
        """A camera's keys go to the camera of their name."""
        if clip.role == ClipRole.CAMERA:
            return self.with_camera(replace(self.camera(clip.name), keys=clip))
        return self.with_clips({**self.clips, clip.name: clip})

    def with_walk(self, walk: Walk) -> "Project":
        return self.with_walks({**self.walks, walk.name: walk})

    def with_cast_walks(self, change: Callable[[Walk], Walk]) -> "Project":
        """Pass every walk that may use the active actor's clips through `change`."""
        return self.with_each(self.cast, lambda each: each.with_walks(by_name(map(change, each.walks.values()))))

    def with_path(self, path: RootPath) -> "Project":
        return self.with_paths({**self.paths, path.name: path})

    def with_terrain(self, terrain: Terrain) -> "Project":
        return self.with_terrains({**self.terrains, terrain.name: terrain})


def path_keys(character: Character) -> dict[str, Clip]:
    return {name: clip for name, clip in character.clips.items() if clip.role == ClipRole.PATH}


def with_path_keys(character: Character, keys: Mapping[str, Clip]) -> Character:
    """The character with these as the keys of all paths."""
    kept = {name: clip for name, clip in character.clips.items() if clip.role != ClipRole.PATH or name in keys}
    if taken := [name for name in keys if name in kept and kept[name].role != ClipRole.PATH]:
        raise GaitError(f"{character.name} already has a clip named {taken[0]}. Give the path's keys another name.")
    return replace(character, clips={**kept, **keys})


def actor_name(file_name: str) -> str:
    return "".join(filter(str.isprintable, PurePath(file_name).stem)).strip() or UNNAMED


def by_name(items: Iterable[Any]) -> dict[str, Any]:
    return {item.name: item for item in items}


def _named(items: Mapping[str, _Item], name: str, kind: str) -> _Item:
    if name not in items:
        known = ", ".join(list(items)[:12]) + (", ..." if len(items) > 12 else "")
        raise GaitError(f"There is no {kind} named {name}. " + (f"Choose one of {known}." if known else "Add one."))
    return items[name]


def free_name(wanted: str, taken: Container[str], suffix: str = "") -> str:
    """`wanted` + `suffix`, with a number between them if that name is taken."""
    name, number = wanted + suffix, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}{suffix}"
    return name
