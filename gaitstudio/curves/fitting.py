"""Fewer keys for the same shape."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.build import take_keys
from gaitstudio.curves.curve import Curve, Interpolation, KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import place_all, with_handles
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import TINY, Bools, Floats

CHECKS_PER_SEGMENT = 8  # of a curved segment; a straight one is only compared on its keys
MAX_STALLED_ROUNDS = 64  # after this many rounds keys return in larger groups, so that noise cannot take forever


def reduce_curve(curve: Curve, tolerance: float, removable: Bools | None = None) -> Curve:
    """The curve with as few of its keys as keep it within `tolerance`. Typed keys and the end keys stay."""
    return reduce_all([curve], [tolerance], [removable])[0]


def reduce_all(
    curves: Sequence[Curve],
    tolerances: Sequence[float],
    removable: Sequence[Bools | None],
    cancel: Cancel = never_cancel,
) -> list[Curve]:
    """`reduce_curve` for each. Gaps are bridged by Bezier segments, or by straight ones if that takes no more keys."""
    given = list(zip(curves, tolerances, removable, strict=True))
    straight = _refine([_Fit.begin(*job, Interpolation.LINEAR) for job in given], cancel, curves)
    return _refine([_Fit.begin(*job, Interpolation.BEZIER) for job in given], cancel, straight)


@dataclass
class _Fit:
    curve: Curve
    tolerance: float
    bridge: Interpolation
    kept: Bools
    frames: Floats  # where the fit is compared with the curve
    wanted: Floats

    @staticmethod
    def begin(curve: Curve, tolerance: float, removable: Bools | None, bridge: Interpolation) -> "_Fit":
        kept = (curve.types != KeyType.KEYFRAME.value) & (curve.types != KeyType.GENERATED.value)
        if removable is not None:
            kept |= ~removable
        kept[[0, -1]] = True
        frames = curve.frames
        if curve.only_interpolation != Interpolation.LINEAR or (len(curve) > 1 and np.diff(frames).max() > 1.5):
            rows = np.arange(len(curve))
            frames = np.interp(np.arange(rows[-1] * CHECKS_PER_SEGMENT + 1) / CHECKS_PER_SEGMENT, rows, frames)
        return _Fit(curve, tolerance, bridge, kept, frames, evaluate(curve, frames))

    def attempt(self) -> Curve:
        """The kept keys, with their handles not yet placed."""
        rows = np.flatnonzero(self.kept)
        fewer = take_keys(self.curve, rows)
        bridged = np.append(rows[1:] - rows[:-1] > 1, False) & (fewer.interpolation != Interpolation.CONSTANT.value)
        handles = fewer.handles
        if handles is not None:
            # A manual handle keeps its slope and its share of the segment, which has grown.
            growth = np.ones((len(rows), 2, 1))
            gaps, old_gaps = np.diff(fewer.frames), np.maximum(np.diff(self.curve.frames), TINY)
            growth[1:, 0, 0], growth[:-1, 1, 0] = gaps / old_gaps[rows[1:] - 1], gaps / old_gaps[rows[:-1]]
            handles = handles + (handles - np.stack([fewer.frames, fewer.values], axis=-1)[:, None]) * (growth - 1)
        fewer = replace(
            fewer, interpolation=np.where(bridged, np.uint8(self.bridge), fewer.interpolation), handles=handles
        )
        return with_handles(fewer) if self.bridge == Interpolation.BEZIER else fewer

    def improve(self, attempt: Curve, hurry: bool) -> bool:
        """Bring back the key nearest to the worst place of each segment that strays. False if none does."""
        error = np.abs(evaluate(attempt, self.frames) - self.wanted)
        bad = np.flatnonzero(error > self.tolerance + TINY)
        gone = np.flatnonzero(~self.kept)
        if not len(bad) or not len(gone):
            return False
        if not hurry:
            segments = attempt.frames.searchsorted(self.frames[bad])
            order = np.lexsort((error[bad], segments))
            bad = bad[order[np.append(segments[1:] != segments[:-1], True)]]
        nearest = np.interp(self.frames[bad], self.curve.frames[gone], np.arange(len(gone)))
        self.kept[gone[nearest.round().astype(int)]] = True
        return True


def _refine(fits: list[_Fit], cancel: Cancel, to_beat: Sequence[Curve]) -> list[Curve]:
    """Each fit's result, or its curve in `to_beat` if it cannot do with fewer keys than that has."""
    results = list(to_beat)
    active, rounds = list(range(len(fits))), 0
    while active := [index for index in active if fits[index].kept.sum() < len(results[index])]:
        cancel()
        rounds += 1
        unfinished = []
        for index, attempt in zip(active, place_all([fits[index].attempt() for index in active]), strict=True):
            if fits[index].improve(attempt, rounds > MAX_STALLED_ROUNDS):
                unfinished.append(index)
            else:
                results[index] = attempt
        active = unfinished
    return results
