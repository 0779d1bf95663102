"""Everything that is saved and can be undone."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.path import RootPath
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import Rig
from gaitstudio.model.source import Source
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Project:
    """Each mapping is by name, in the order shown to the user, and is never changed in place."""

    rig: Rig = field(default_factory=Rig)
    source: Source | None = None
    clips: Mapping[str, Clip] = field(default_factory=dict)
    paths: Mapping[str, RootPath] = field(default_factory=dict)
    terrains: Mapping[str, Terrain] = field(default_factory=dict)
    walks: Mapping[str, Walk] = field(default_factory=dict)
    contact_settings: ContactSettings = field(default_factory=ContactSettings)
    hidden_meshes: frozenset[str] = frozenset()  # in the viewport; an export has them all
    retarget_maps: tuple[RetargetMap, ...] = ()  # corrected maps, each used again for the skeleton that it fits

    def clip(self, name: str) -> Clip:
        return _named(self.clips, name, "clip")

    def path(self, name: str) -> RootPath:
        return _named(self.paths, name, "path")

    def terrain(self, name: str) -> Terrain:
        return _named(self.terrains, name, "terrain")

    def walk(self, name: str) -> Walk:
        return _named(self.walks, name, "walk")

    def with_clip(self, clip: Clip) -> "Project":
        return replace(self, clips={**self.clips, clip.name: clip})

    def with_path(self, path: RootPath) -> "Project":
        return replace(self, paths={**self.paths, path.name: path})

    def with_terrain(self, terrain: Terrain) -> "Project":
        return replace(self, terrains={**self.terrains, terrain.name: terrain})

    def with_walk(self, walk: Walk) -> "Project":
        return replace(self, walks={**self.walks, walk.name: walk})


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
