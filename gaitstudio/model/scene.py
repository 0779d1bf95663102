"""Everything that is saved and can be undone. Each mapping is by name, in the order shown, and never changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from gaitstudio.model.camera import Cut, SceneCamera
from gaitstudio.model.clip import FRAME_SLACK, Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.path import RootPath
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import Rig
from gaitstudio.model.source import Source
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk


@dataclass(frozen=True, eq=False)
class Character:
    """A body and its clips, which any number of actors may share."""

    name: str
    rig: Rig = field(default_factory=Rig)
    source: Source | None = None
    clips: Mapping[str, Clip] = field(default_factory=dict)  # every character lists the keys of every keyed path
    contact_settings: ContactSettings = field(default_factory=ContactSettings)
    hidden_meshes: frozenset[str] = frozenset()  # in the viewport; an export has them all
    retarget_maps: tuple[RetargetMap, ...] = ()  # corrected maps, each used again for the skeleton that it fits


@dataclass(frozen=True, eq=False)
class Actor:
    """A character's part in the scene: its walks, of which one plays."""

    name: str
    character: str
    walks: Mapping[str, Walk] = field(default_factory=dict)
    playing: str | None = None  # None is the last walk
    scale: float = 1.0
    hidden: bool = False
    avoids: bool = True  # steps out of the way of the others

    @property
    def walk(self) -> Walk | None:
        return self.walks.get(self.playing or "") or next(reversed(list(self.walks.values())), None)


@dataclass(frozen=True, eq=False)
class Set:
    """What the actors walk on."""

    terrains: Mapping[str, Terrain] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Scene:
    """One or more actors on one clock. A rate, first frame or range of None is taken from their walks."""

    characters: Mapping[str, Character]
    actors: Mapping[str, Actor]
    set: Set = field(default_factory=Set)
    paths: Mapping[str, RootPath] = field(default_factory=dict)
    fps: Fraction | None = None
    first_frame: float | None = None
    frame_range: tuple[float, float] | None = None
    cameras: Mapping[str, SceneCamera] = field(default_factory=dict)
    cuts: tuple[Cut, ...] = ()  # in order of time

    def camera_at(self, frame: float) -> SceneCamera | None:
        """The one that the cuts show. The first cut reaches back to the start; without any, the first camera shows."""
        if not self.cuts:
            return next(iter(self.cameras.values()), None)
        begun = [cut for cut in self.cuts if cut.frame <= frame + FRAME_SLACK]
        return self.cameras[(begun[-1] if begun else self.cuts[0]).camera]
