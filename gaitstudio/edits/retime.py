"""Making a whole clip longer or shorter, with everything that counts in its frames."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.curves.curve import SAME_FRAME, Curve, Interpolation, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.contact_sync import with_bake_renewed
from gaitstudio.edits.key_selection import check_frame, check_unlocked
from gaitstudio.edits.walks import with_cycle_ranges
from gaitstudio.errors import GaitError
from gaitstudio.limits import check_frames
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_settings import Override
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Engine

MIN_FRAMES = 2
DECIMALS = 9  # a key that belongs on a whole frame lands exactly on it
JUST_AFTER_FRAMES = 1e-6


def is_cycle(project: Project, clip: Clip) -> bool:
    """Whether its range is one turn of a loop, so that its keys and its range only make sense together."""
    walks = [walk for walk in project.cast_walks if walk.engine == Engine.UNPACK and walk.clip]
    walked = any(gait.clip == clip.name for walk in walks for gait in walk.gaits.with_first(walk.clip or ""))
    return clip.end > clip.start and (clip.role == ClipRole.CYCLE or clip.loops or walked)


def retime_clip(project: Project, name: str, frames: float) -> Project:
    """The same motion over that many frames, from the same first frame. Cycles that were derived from it follow."""
    clip = project.clip(name)
    check_frame(frames)
    if clip.end <= clip.start or frames < MIN_FRAMES:
        raise GaitError(f"{name} needs a range of at least {MIN_FRAMES} frames, before and after it is retimed.")
    check_frames(frames, name, len(project.rig.skeleton))
    if frames == clip.end - clip.start:
        return project
    check_unlocked(clip, clip.curves)
    stretch = _Stretch(clip.start, frames / (clip.end - clip.start))
    project = project.with_clip(with_bake_renewed(project.rig, _retimed(clip, stretch), project.contact_settings))
    project = with_cycle_ranges(project, name, stretch.span)
    for cycle in project.clips.values():
        if cycle.role == ClipRole.CYCLE and cycle.origin == name != cycle.name:
            length = max(round((cycle.end - cycle.start) * stretch.factor), MIN_FRAMES)
            project, taken = retime_clip(project, cycle.name, length), cycle.origin_range
            retimed = replace(project.clip(cycle.name), origin_range=taken and stretch.span(taken))
            project = project.with_clip(replace(retimed, pristine=cycle.pristine))
    return project


def with_overrides_moved(clip: Clip, move: Callable[[float], float]) -> Clip:
    """The clip with its painted contacts on the frames that `move` takes theirs to. It may reverse time."""

    def moved(each: Override) -> Override:
        start, stop = move(each.start), move(each.stop)
        if stop < start:  # it includes its start and not its stop, which have changed places
            start, stop = stop + JUST_AFTER_FRAMES, start + JUST_AFTER_FRAMES
        return Override(start, stop, each.planted)

    overrides = {
        foot: tuple(sorted(map(moved, spans), key=lambda each: each.start))
        for foot, spans in clip.contacts.overrides.items()
    }
    same = overrides == clip.contacts.overrides
    return clip if same else replace(clip, contacts=replace(clip.contacts, overrides=overrides))


class _Stretch:
    def __init__(self, pivot: float, factor: float) -> None:
        self._pivot, self.factor = pivot, factor

    def frames(self, frames: Any) -> Any:
        return np.round(self._pivot + (frames - self._pivot) * self.factor, DECIMALS)

    def frame(self, frame: float) -> float:
        return float(self.frames(frame))

    def span(self, span: tuple[float, float]) -> tuple[float, float]:
        return self.frame(span[0]), self.frame(span[1])

    def curve(self, name: str, curve: Curve) -> Curve:
        """Samples of a motion are taken again, one to a frame. Keys keep their place in it, between frames too."""
        handles = curve.handles
        if handles is not None:
            handles = np.stack([self.frames(handles[..., 0]), handles[..., 1]], axis=-1)
        moved = replace(curve, frames=self.frames(curve.frames), handles=handles)
        if curve.is_dense and handles is None and curve.only_interpolation is not None and split_channel(name).part:
            first, last = moved.frames[[0, -1]]
            frames = np.append(np.arange(first, last - SAME_FRAME), last)
            samples = dense_curve(frames, evaluate(moved, frames), Interpolation(curve.only_interpolation))
            return replace(
                samples,
                extrapolation=curve.extrapolation,
                cycle_before=curve.cycle_before,
                cycle_after=curve.cycle_after,
            )
        if (np.diff(moved.frames) < SAME_FRAME).any():
            raise GaitError(f"At that length the keys of {name} would fall on each other. Choose a longer one.")
        return moved


def _retimed(clip: Clip, stretch: _Stretch) -> Clip:
    clip = with_overrides_moved(clip, stretch.frame)
    replaced = {name: curve and stretch.curve(name, curve) for name, curve in clip.contacts.replaced.items()}
    return replace(
        clip.with_curves({name: stretch.curve(name, curve) for name, curve in clip.curves.items()}),
        end=stretch.frame(clip.end),
        markers=tuple(replace(marker, frame=stretch.frame(marker.frame)) for marker in clip.markers),
        contacts=replace(clip.contacts, replaced=replaced),
    )
