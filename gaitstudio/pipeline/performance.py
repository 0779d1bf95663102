"""A solved scene: what each actor does, and the one clock that they all go by."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gaitstudio.maths.arrays import Floats, interpolate_rows
from gaitstudio.model.results import Notice
from gaitstudio.model.terrain import Terrain
from gaitstudio.pipeline.preview import Preview

_Frames = TypeVar("_Frames", float, Floats)


@dataclass(frozen=True)
class Clock:
    fps: Fraction
    first: float  # the range, in the scene's frames
    last: float
    zero: float = 0.0  # the scene's frame on which every actor is at his own frame 0

    @property
    def frames(self) -> Floats:
        return np.arange(self.first, self.last + 0.5)


@dataclass(frozen=True, eq=False)
class Performance:
    """One actor's part, in his own frames: those of his clips."""

    preview: Preview  # in the world, with his scale
    unscaled: Preview
    span: tuple[float, float]  # of the walk itself. Where the preview goes on beyond it, he stands
    # Frames of standing at the preview's start and at its end, which play back and forth before and after it.
    sways: tuple[int, int] = (0, 0)
    detour: float = 0.0  # the most metres by which he leaves his path
    loops: bool = False  # it is a clip that ends as it starts, and so plays on
    error: str | None = None

    def shown(self, frames: Floats) -> Floats:
        """The frames of the preview that stand for these, which may lie before or after it."""
        first, last = self.preview.motion.frames[[0, -1]]
        if self.loops:
            return first + (frames - first) % (last - first)
        early, late = (
            sway - np.abs(np.maximum(beyond, 0) % (2 * sway) - sway) if sway else 0.0
            for beyond, sway in zip((first - frames, frames - last), self.sways, strict=True)
        )
        return frames.clip(first, last) + early - late


class Clash(NamedTuple):
    actors: tuple[str, str]
    notice: Notice  # in the scene's frames


@dataclass(frozen=True, eq=False)
class SolvedScene:
    performances: Mapping[str, Performance]
    clock: Clock
    clashes: tuple[Clash, ...] = ()
    terrains: Mapping[str, Terrain] = field(default_factory=dict)  # by actor, in the world

    def own_frame(self, actor: str, frame: _Frames) -> _Frames:
        """The frame of his preview that shows on this frame of the scene."""
        exact = np.round((np.asarray(frame, dtype=float) - self.clock.zero) * self._ratio(actor), 6)
        shown: Any = self.performances[actor].shown(exact)[()]  # a number for a number
        return shown

    def scene_frame(self, actor: str, frame: _Frames) -> _Frames:
        return frame / self._ratio(actor) + self.clock.zero

    @cached_property
    def props(self) -> dict[str, Floats]:
        """(frames, 4, 4) on the scene's frames for each prop that is carried, as whoever moved it last has it."""
        tracks: dict[str, list[Floats]] = {}
        for actor, performance in self.performances.items():
            rows = self.own_frame(actor, self.clock.frames) - performance.preview.motion.frames[0]
            for name, track in performance.preview.props.items():
                tracks.setdefault(name, []).append(interpolate_rows(track, rows))
        return {name: _last_moved(np.array(own)) for name, own in tracks.items()}

    def _ratio(self, actor: str) -> float:
        return float(self.performances[actor].preview.motion.fps / self.clock.fps)

    @property
    def notices(self) -> list[Notice]:
        """The clashes, and then each actor's own findings under his name, in the scene's frames."""
        found = [clash.notice for clash in self.clashes]
        for name, performance in self.performances.items():
            for own in (Notice(performance.error),) if performance.error else performance.preview.notices:
                first, last = (
                    None if frame is None else float(round(self.scene_frame(name, frame)))
                    for frame in (own.frame, own.last_frame)
                )
                found.append(replace(own, text=f"{name}: {own.text}", frame=first, last_frame=last))
        return found


def _last_moved(tracks: Floats) -> Floats:
    rows, moves = (
        np.arange(tracks.shape[1]),
        np.abs(np.diff(tracks, axis=1, prepend=tracks[:, :1])).max(axis=(2, 3)) > 1e-9,
    )
    first = np.where(moves.any(axis=1), moves.argmax(axis=1), len(rows))
    return tracks[np.maximum.accumulate(np.where(moves, rows, -1 - first[:, None]), axis=1).argmax(axis=0), rows]
