"""On which frames the cycle's keys fall. Each is found by inverting the phase, so none is lost or doubled."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gaitstudio.curves.curve import SAME_FRAME, Curve
from gaitstudio.engines.unpack.inputs import WalkCycle
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats


@dataclass(frozen=True, eq=False)
class TimeWarp:
    """Pairs each of the result's `frames` with the `exact` frame whose phase it shows. Between them time stretches."""

    frames: Floats
    exact: Floats

    def exact_at(self, frames: Floats) -> Floats:
        return frames + np.interp(frames, self.frames, self.exact - self.frames) if len(self.frames) else frames

    def shown_at(self, exact: Floats) -> Floats:
        return exact + np.interp(exact, self.exact, self.frames - self.exact) if len(self.frames) else exact


NO_WARP = TimeWarp(np.zeros(0), np.zeros(0))


def key_phases(cycle: WalkCycle, curves: Iterable[Curve]) -> Floats:
    """The phases, within one repeat, at which any of the curves has a key."""
    phases = np.sort(np.concatenate([np.zeros(0), *(curve.frames for curve in curves)])) - cycle.start
    phases = phases[(phases > -SAME_FRAME) & (phases < cycle.period + SAME_FRAME)]
    phases = np.sort(np.where(phases > cycle.period - SAME_FRAME, 0.0, np.maximum(phases, 0.0)))
    return phases[np.diff(phases, prepend=-1.0) >= SAME_FRAME] if len(phases) else np.zeros(1)


def crossings(cycle: WalkCycle, pacing: Pacing, phases: Floats) -> Floats:
    """The frames on which the walk passes any of the phases, in any repeat. Across a pause the earliest frame wins."""
    frames, phase = pacing.route.frames, pacing.phase
    check_frames(np.abs(np.diff(phase)).sum() / cycle.period * len(phases), "The keys of this walk")
    moving = np.flatnonzero(np.diff(phase))
    ways = np.sign(np.diff(phase))[moving]
    bounds = [0, *moving[1:][np.diff(ways) != 0].tolist(), len(phase) - 1]
    found = []
    for first, last in itertools.pairwise(bounds):
        way = 1.0 if phase[last] >= phase[first] else -1.0
        rising, times = way * phase[first : last + 1], frames[first : last + 1]
        repeats = np.arange(np.floor(rising[0] / cycle.period) - 1, np.ceil(rising[-1] / cycle.period) + 1)
        wanted = np.sort((repeats[:, None] * cycle.period + way * phases).ravel())
        wanted = wanted[(wanted > rising[0] + 1e-9) & (wanted <= rising[-1] + 1e-9)]
        after = np.clip(np.searchsorted(rising, wanted - 1e-9), 1, len(rising) - 1)
        share = (wanted - rising[after - 1]) / np.maximum(rising[after] - rising[after - 1], 1e-12)
        found.append(times[after - 1] + np.minimum(share, 1) * (times[after] - times[after - 1]))
    return np.concatenate(found)


def distinct_frames(frames: Floats) -> Floats:
    """Sort the frames, and drop each that is the same frame as the one before."""
    frames = np.sort(frames)
    return frames[np.diff(frames, prepend=-np.inf) >= SAME_FRAME]


def on_whole_frames(frames: Floats) -> Floats:
    """Rounded, except where two would land on one frame."""
    whole = np.floor(frames + 0.5)
    shared = np.diff(whole) == 0
    return np.where(np.append(shared, False) | np.insert(shared, 0, False), frames, whole)


def key_timing(cycle: WalkCycle, pacing: Pacing, phases: Floats, whole_frames: bool) -> TimeWarp:
    """Every key once per repeat, and one where the cycle stops and starts again."""
    exact = distinct_frames(np.concatenate([crossings(cycle, pacing, phases), pacing.pauses]))
    return TimeWarp(on_whole_frames(exact) if whole_frames else exact, exact)
