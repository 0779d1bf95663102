"""What every reader and writer takes and gives."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, TypeVar

from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.formats.cameras import FileCamera
from gaitstudio.formats.file_set import FileSet
from gaitstudio.model.clip import Clip, Travel
from gaitstudio.model.project import Project
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.model.source import Source

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means what it states, or else a guess."""

    unit: float | None = None  # metres per file unit
    up: str | None = None  # "y" or "z"
    fps: Fraction | None = None  # the rate to work at; durations stay
    clip: str | None = None  # the only clip that is needed, by name or index. A reader may leave the others empty
    textures: bool = True  # False spares the decoding of images, where nothing will be drawn
    attachments: Mapping[str, bytes] | None = None  # a `Source`'s, to use in place of the files beside it
    cancel: Cancel = never_cancel
    units: Mapping[str, float] = field(default_factory=dict)  # of single inputs, each by its name, path or folder
    ups: Mapping[str, str] = field(default_factory=dict)

    def for_file(self, path: Path) -> "ReadOptions":
        """The options with the unit and the axis that were given for this file, if any were."""
        unit, up = _given_for(path, self.units) or self.unit, _given_for(path, self.ups) or self.up
        return replace(self, unit=unit, up=up)

    @property
    def for_others(self) -> "ReadOptions":
        """The options for a further input, which the main file's unit and axis say nothing about."""
        return replace(self, unit=None, up=None)


def names_file(name: str, path: Path) -> bool:
    """Whether it is the file's name, a path to it, or a folder that holds it."""
    return name == path.name or Path(os.path.abspath(path)).is_relative_to(os.path.abspath(name))


def _given_for(path: Path, given: Mapping[str, _Value]) -> _Value | None:
    """A file's own entry wins over its folder's."""
    names = [name for name in given if names_file(name, path)]
    return given[max(names, key=lambda name: (Path(name).name == path.name, len(name)))] if names else None


@dataclass(frozen=True, eq=False)
class Imported:
    skeleton: Skeleton
    skin: Skin | None
    clips: tuple[Clip, ...]  # all of the file's, in its order, with distinct names
    source: Source | None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class ExportSettings:
    """The settings of an export, from any front. Writers apply them through `formats.selection`, so that all agree."""

    layout: str = "samples"  # of a CSV
    rate: Fraction | None = None  # samples per second; None is the clip's own rate
    frame_range: tuple[float, float] | None = None  # first and last frame; None is the whole clip
    channels: tuple[str, ...] | None = None  # the curves to write, in order; None is all. Poses are always whole
    travel: Travel = Travel.AS_IS
    root_bone: bool = True  # add one, to the file alone, if root motion needs it
    alone: bool = False  # leave out the other clips of a glTF that is written back
    godot: bool = False  # a glTF gets import settings beside it, and clip names that stay apart there
    unreal: bool = False  # an FBX gets whole frames at a whole rate, and the travel on Unreal's own root bone
    with_set: bool = False  # a scene has all of its sets' objects, and not only the props that are carried
    cancel: Cancel = never_cancel


class WrittenActor(NamedTuple):
    """One of the actors in a file of a whole scene. Their clips have one range and one rate."""

    name: str
    project: Project
    clip: Clip


def actors_own(actor: str, name: str) -> str:
    """What a joint, a mesh or a curve is called among those of other actors."""
    return f"{actor}:{name}"


# The first is the animation's name. There is at least one actor, camera or set.
SceneWriter = Callable[[str, Sequence[WrittenActor], ExportSettings, Sequence[FileCamera], Sequence[FileSet]], bytes]
Reader = Callable[[Path, bytes, ReadOptions], Imported]
Writer = Callable[[Project, Sequence[Clip], ExportSettings], bytes]
