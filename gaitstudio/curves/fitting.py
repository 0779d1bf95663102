"""Fewer keys for the same shape."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import take_keys
from gaitstudio.curves.curve import Curve, HandleType, Interpolation, KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import place_handles
from gaitstudio.curves.insertion import fix_handles
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints

CHECKS_PER_SEGMENT = 8  # of a curved or long segment; dense samples are only compared on their keys
DENSE_GAP_FRAMES = 1.5  # frames
MAX_SINGLE_ROUNDS = 64  # after this many, every key that strays comes back at once, so that noise cannot take forever
SLOPE_SPAN_SHARE = 0.1  # of the shorter segment beside a key: a slope measured across this much is not upset by noise

_Bridge = Callable[[Curve, Ints], Curve]
"""From a curve and the keys to keep to a curve of those keys, with the gaps bridged."""


def reduce_curve(curve: Curve, tolerance: float, removable: Bools | None = None) -> Curve:
    """The curve with few enough of its keys to stay within `tolerance`. Typed keys and the end keys stay.

    Gaps are bridged by Bezier segments with aligned handles, or by straight ones if that takes no more keys.
    """
    if len(curve) < 3:
        return curve
    needed = (curve.types != KeyType.KEYFRAME.value) & (curve.types != KeyType.GENERATED.value)
    if removable is not None:
        needed |= ~removable
    needed[[0, -1]] = True
    frames = curve.frames
    if curve.only_interpolation != Interpolation.LINEAR or np.diff(frames).max() > DENSE_GAP_FRAMES:
        rows = np.arange(len(curve))
        frames = np.interp(np.arange(rows[-1] * CHECKS_PER_SEGMENT + 1) / CHECKS_PER_SEGMENT, rows, frames)
    wanted = evaluate(curve, frames)
    best = curve
    for bridge, max_keys in ((_curved, -1), (_straight, 0)):
        best = (
            _refine(curve, needed, bridge, frames, wanted, tolerance, min(len(best) + max_keys, len(curve) - 1)) or best
        )
    return best if best is curve else place_handles(best)


def reduce_all(
    curves: Sequence[Curve],
    tolerances: Sequence[float],
    removable: Sequence[Bools | None],
    cancel: Cancel = never_cancel,
) -> list[Curve]:
    reduced = []
    for job in zip(curves, tolerances, removable, strict=True):
        cancel()
        reduced.append(reduce_curve(*job))
    return reduced


def _refine(
    curve: Curve, needed: Bools, bridge: _Bridge, frames: Floats, wanted: Floats, tolerance: float, max_keys: int
) -> Curve | None:
    """Restores the key nearest to the worst error of each segment that strays. None if that exceeds `max_keys`."""
    kept, rounds = needed.copy(), 0
    while len(rows := kept.nonzero()[0]) <= max_keys:
        attempt = bridge(curve, rows)
        error = np.abs(evaluate(attempt, frames) - wanted)
        bad = (error > tolerance + TINY).nonzero()[0]
        if not len(bad):
            return attempt
        if (rounds := rounds + 1) <= MAX_SINGLE_ROUNDS:
            segments = attempt.frames.searchsorted(frames[bad])
            bad = bad[np.lexsort((error[bad], segments))[np.append(segments[1:] != segments[:-1], True)]]
        gone = (~kept).nonzero()[0]
        kept[gone[np.interp(frames[bad], curve.frames[gone], np.arange(len(gone))).round().astype(int)]] = True
    return None


def _straight(curve: Curve, rows: Ints) -> Curve:
    return _bridged(curve, rows, Interpolation.LINEAR)


def _curved(curve: Curve, rows: Ints) -> Curve:
    fewer = _bridged(curve, rows, Interpolation.BEZIER)
    if fewer.handles is not None:
        return fewer
    keys, gaps = np.stack([fewer.frames, fewer.values], axis=-1), np.diff(fewer.frames)
    reach = np.stack([-np.append(gaps[0], gaps), np.append(gaps, gaps[-1])], axis=1) / 3
    span = np.maximum(np.abs(reach).min(axis=1) * 3 * SLOPE_SPAN_SHARE, np.median(np.diff(curve.frames)))
    around = fewer.frames + np.array([[-1], [1]]) * span
    if not curve.loops:
        around = around.clip(fewer.frames[0], fewer.frames[-1])
    before, after = evaluate(curve, around)
    level = np.diff(fewer.values) == 0  # a hold must not bulge, however little
    slopes = (
        (after - before)
        / np.maximum(around[1] - around[0], TINY)
        * ~(np.append(level, False) | np.append(False, level))
    )
    handles = keys[:, None] + np.stack([reach, reach * slopes[:, None]], axis=-1)
    return replace(fewer, handles=handles, handle_types=np.full((len(rows), 2), HandleType.ALIGNED.value, np.uint8))


def _bridged(curve: Curve, rows: Ints, mode: Interpolation) -> Curve:
    """Handles beside a gap are fixed, and keep their slope and their share of the segment, which has grown."""
    fewer, skips = take_keys(curve, rows), rows[1:] - rows[:-1] > 1
    bridges = np.append(skips, False) & (fewer.interpolation != Interpolation.CONSTANT.value)
    fewer = replace(fewer, interpolation=np.where(bridges, np.uint8(mode), fewer.interpolation))
    if fewer.handles is None:
        return fewer
    growth = np.ones((len(rows), 2, 1))
    gaps, old_gaps = np.diff(fewer.frames), np.maximum(np.diff(curve.frames), TINY)
    growth[1:, 0, 0], growth[:-1, 1, 0] = gaps / old_gaps[rows[1:] - 1], gaps / old_gaps[rows[:-1]]
    offsets = fewer.handles - np.stack([fewer.frames, fewer.values], axis=-1)[:, None]
    beside = np.append(skips, False) | np.append(False, skips)
    if curve.loops:
        beside[[0, -1]] = beside[0] | beside[-1]
        growth[0, 0], growth[-1, 1] = growth[-1, 0], growth[0, 1]
    return place_handles(
        fix_handles(replace(fewer, handles=fewer.handles + offsets * (growth - 1)), beside.nonzero()[0])
    )
