"""A project kept as its difference from a neighbour, so that an undo step holds only the keys that it changed."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstudio.curves.curve import Curve
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.scene import Character

_Column = NDArray[Any]
_SMALL_CURVE_KEYS = 200  # keeping such a curve whole costs about what describing its changes does


@dataclass(frozen=True, eq=False)
class _Rows:
    """Rows to overwrite."""

    indices: _Column
    rows: _Column

    def apply(self, base: _Column) -> _Column:
        if not len(self.indices):
            return base
        column = base.copy()
        column[self.indices] = self.rows
        return column


@dataclass(frozen=True, eq=False)
class _Splice:
    """Rows to put between the base's first `head` and its last `tail`."""

    head: int
    tail: int
    rows: _Column

    def apply(self, base: _Column) -> _Column:
        return np.concatenate([base[: self.head], self.rows, base[len(base) - self.tail :]])


def _differs(a: _Column, b: _Column) -> _Column:
    return (a != b).reshape(len(a), -1).any(axis=1)


def _column_delta(wanted: object, base: object) -> object:
    """A patch, or else the field itself."""
    if not (isinstance(wanted, np.ndarray) and isinstance(base, np.ndarray) and wanted.dtype == base.dtype):
        return wanted
    if len(wanted) == len(base):
        indices = np.flatnonzero(_differs(wanted, base))
        return _Rows(indices, wanted[indices]) if len(indices) < len(wanted) / 2 else wanted
    shared = min(len(wanted), len(base))
    head = int(np.argmax(np.append(_differs(wanted[:shared], base[:shared]), True)))
    tail = min(int(np.argmax(np.append(_differs(wanted[-shared:], base[-shared:])[::-1], True))), shared - head)
    return _Splice(head, tail, wanted[head : len(wanted) - tail].copy())


class _CurveDelta:
    def __init__(self, wanted: Curve, base: Curve) -> None:
        names = (field.name for field in fields(Curve))  # not `vars`, which also holds what the curve has cached
        changed = (name for name in names if getattr(wanted, name) is not getattr(base, name))
        self.fields = {name: _column_delta(getattr(wanted, name), getattr(base, name)) for name in changed}

    def apply(self, base: Curve) -> Curve:
        columns: dict[str, Any] = {
            name: field.apply(getattr(base, name)) if isinstance(field, _Rows | _Splice) else field
            for name, field in self.fields.items()
        }
        return replace(base, **columns)


class _ClipDelta:
    """A clip's changes. It holds no unchanged curve, or it would keep every later version of them alive."""

    def __init__(self, wanted: Clip, base: Clip) -> None:
        self._rest = replace(wanted, curves={})
        self._order = None if list(wanted.curves) == list(base.curves) else list(wanted.curves)
        self.curves: dict[str, Curve | _CurveDelta] = {}
        for name, curve in wanted.curves.items():
            other = base.curves.get(name)
            if curve is not other:
                self.curves[name] = _CurveDelta(curve, other) if other and len(curve) > _SMALL_CURVE_KEYS else curve

    def apply(self, base: Clip) -> Clip:
        order = base.curves if self._order is None else self._order
        return replace(self._rest, curves={name: _applied(self.curves.get(name), base.curves, name) for name in order})


def _applied(change: object, bases: Mapping[str, Any], name: str) -> Any:
    if change is None:
        return bases[name]
    return change.apply(bases[name]) if isinstance(change, _CurveDelta | _ClipDelta) else change


class _CharacterDelta:
    def __init__(self, wanted: Character, base: Character | None) -> None:
        self._rest = replace(wanted, clips={})
        self.clips: dict[str, Clip | _ClipDelta | None] = {}
        for name, clip in wanted.clips.items():
            other = base.clips.get(name) if base else None
            self.clips[name] = None if clip is other else _ClipDelta(clip, other) if other else clip

    def apply(self, base: Character | None) -> Character:
        clips = base.clips if base else {}
        return replace(self._rest, clips={name: _applied(change, clips, name) for name, change in self.clips.items()})


class Delta:
    """Makes `wanted` again from `base`, or from any project whose scene equals that of `base`."""

    def __init__(self, wanted: Project, base: Project) -> None:
        self.remember(wanted)
        self._active, self._rest = wanted.active, replace(wanted.scene, characters={})
        bases = base.scene.characters
        self._characters = {
            name: None if character is bases.get(name) else _CharacterDelta(character, bases.get(name))
            for name, character in wanted.scene.characters.items()
        }
        clips = (clip for change in self._characters.values() if change for clip in change.clips.values() if clip)
        self.size = sum(_bytes_in(curve) for clip in clips for curve in clip.curves.values())

    def apply(self, base: Project) -> Project:
        if (project := self._project()) and project.active == self._active:
            return project
        if scene := self._scene():
            return Project(scene, self._active)
        bases = base.scene.characters
        characters = {
            name: change.apply(bases.get(name)) if change else bases[name] for name, change in self._characters.items()
        }
        return Project(replace(self._rest, characters=characters), self._active)

    def remember(self, project: Project) -> None:
        """Let this scene stand for the wanted one: the saved scene must come back as itself, to count as clean."""
        self._project, self._scene = weakref.ref(project), weakref.ref(project.scene)


def _bytes_in(change: object) -> int:
    if isinstance(change, np.ndarray):
        return change.nbytes
    if isinstance(change, _CurveDelta):
        return sum(map(_bytes_in, change.fields.values()))
    return sum(map(_bytes_in, vars(change).values())) if isinstance(change, Curve | _Rows | _Splice) else 0
