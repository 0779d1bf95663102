"""The animator's word on when a foot is down, kept as stretches of frames that overrule the method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, runs
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import Override


def overruled(planted: Bools, frames: Floats, overrides: Sequence[Override]) -> Bools:
    result = planted.copy()
    for override in overrides:
        first, stop = np.searchsorted(frames, [override.start, override.stop])
        result[first:stop] = override.planted
    return result


def covered(frames: Floats, overrides: Sequence[Override]) -> Bools:
    """The frames that an override speaks of."""
    free = np.zeros(len(frames), dtype=bool)
    return overruled(free, frames, overrides) | ~overruled(~free, frames, overrides)


def with_overrides(clip: Clip, foot: str, overrides: tuple[Override, ...]) -> Clip:
    if overrides == clip.contacts.overrides.get(foot, ()):
        return clip
    kept = {name: spans for name, spans in {**clip.contacts.overrides, foot: overrides}.items() if spans}
    return replace(clip, contacts=replace(clip.contacts, overrides=kept), pristine=False)


def paint_contact(clip: Clip, foot: str, start: float, stop: float, planted: bool | None) -> Clip:
    """Overrule the method from `start` up to `stop`. None gives those frames back to it."""
    if not start < stop:
        return clip
    rest = _erased(clip.contacts.overrides.get(foot, ()), start, stop)
    return with_overrides(clip, foot, rest if planted is None else _joined([*rest, Override(start, stop, planted)]))


def paint_samples(clip: Clip, foot: str, frames: Floats, planted: Bools, chosen: Bools) -> Clip:
    """Overrule the `chosen` samples. Each reaches halfway to the next, so that it means the same at another rate."""
    padded = np.r_[frames[0] - 1, frames, frames[-1] + 1]
    bounds = (padded[1:] + padded[:-1]) / 2
    rest = clip.contacts.overrides.get(foot, ())
    for start, stop in bounds[runs(chosen)].tolist() if rest else ():
        rest = _erased(rest, start, stop)
    new = [
        Override(start, stop, state)
        for state in (False, True)
        for start, stop in bounds[runs(chosen & (planted == state))].tolist()
    ]
    return with_overrides(clip, foot, _joined([*rest, *new]))


def _erased(overrides: tuple[Override, ...], start: float, stop: float) -> tuple[Override, ...]:
    """What is left outside that stretch."""
    before = [replace(each, stop=min(each.stop, start)) for each in overrides if each.start < start]
    return (*before, *(replace(each, start=max(each.start, stop)) for each in overrides if each.stop > stop))


def _joined(overrides: list[Override]) -> tuple[Override, ...]:
    """The overrides in order, with those of one kind that touch made one."""
    joined: list[Override] = []
    for each in sorted(overrides, key=lambda each: each.start):
        if joined and joined[-1].planted == each.planted and joined[-1].stop >= each.start - 1e-9:
            joined[-1] = replace(joined[-1], stop=each.stop)
        else:
            joined.append(each)
    return tuple(joined)
