"""The value of a curve at any frame, as Blender gives it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.curves.bezier import bezier_change
from gaitstudio.curves.cubics import MAX_TABLE_KEYS, cubics
from gaitstudio.curves.curve import Curve, CycleMode, Easing, Extrapolation, Interpolation
from gaitstudio.curves.easing import eased_change
from gaitstudio.maths.arrays import TINY, Floats, Ints

ON_KEY = 1e-4  # frames. A time this near a key gives the key's value, so rounding cannot miss a step


def evaluate(curve: Curve, frames: ArrayLike) -> Floats:
    """A new array with the shape of `frames`, which need not be in order. A curve without keys is zero."""
    at = np.asarray(frames, dtype=float)
    if len(curve) < 2:
        return np.full(at.shape, curve.values[0] if len(curve) else 0.0)
    if at.ndim != 1:
        return evaluate(curve, at.ravel()).reshape(at.shape)
    if _repeats_on(curve, at):
        at, offset = fold_cycles(curve, at)
        return _without_cycles(curve, at) + offset
    return _without_cycles(curve, at)


def evaluate_all(curves: Sequence[Curve], frames: Floats) -> Floats:
    """(curves, frames). Curves with keys on the same frames, as the axes of a control have, find them only once."""
    first = curves[0]
    if all(curve.frames is first.frames for curve in curves) and np.array_equal(first.frames, frames):
        return np.array([curve.values for curve in curves], dtype=float)
    if len(first) < 2 or not all(_timed_alike(first, curve) for curve in curves):
        return np.array([evaluate(curve, frames) for curve in curves])
    at = fold_cycles(first, frames)[0] if _repeats_on(first, frames) else frames
    if len(tables := [table for curve in curves if (table := _table(curve, at)) is not None]) == len(curves):
        return _from_table(np.array(tables).swapaxes(0, 1), *_keys_before(first, at))
    return np.array([_without_cycles(curve, at) for curve in curves])


def _repeats_on(curve: Curve, at: Floats) -> bool:
    repeats = curve.cycle_before or curve.cycle_after
    return bool(repeats and len(at) and (at.min() < curve.frames[0] or at.max() > curve.frames[-1]))


def _timed_alike(first: Curve, curve: Curve) -> bool:
    cycles = curve.cycle_before, curve.cycle_after
    return (
        curve.extrapolation == Extrapolation.CONSTANT
        and cycles == (first.cycle_before, first.cycle_after)
        and CycleMode.REPEAT_OFFSET not in cycles
        and (curve.frames is first.frames or curve.frames.tobytes() == first.frames.tobytes())
    )


def value_at(curve: Curve, frame: float) -> float:
    return float(evaluate(curve, [frame])[0])


def end_slope(curve: Curve, side: int) -> float:
    """The slope of linear extrapolation before the first key (side 0) or after the last (side 1)."""
    key, neighbour = (-1, -2) if side else (0, 1)
    mode = curve.interpolation[key]
    if mode == Interpolation.CONSTANT or len(curve) < 2:
        return 0.0
    if mode == Interpolation.LINEAR or curve.handles is None:
        frame, value = curve.frames[neighbour], curve.values[neighbour]
    else:
        frame, value = curve.handles[key, side]
    span = frame - curve.frames[key]
    return float((value - curve.values[key]) / span) if span else 0.0


def _without_cycles(curve: Curve, at: Floats) -> Floats:
    if curve.only_interpolation == Interpolation.LINEAR:
        values: Floats = np.interp(at, curve.frames, curve.values)
    else:
        values = _between_keys(curve, at)
    if curve.extrapolation == Extrapolation.LINEAR:
        values += np.minimum(at - curve.frames[0], 0) * end_slope(curve, 0)
        values += np.maximum(at - curve.frames[-1], 0) * end_slope(curve, 1)
    return values


def _keys_before(curve: Curve, at: Floats) -> tuple[Ints, Floats]:
    """The latest key for each frame, or else the first, and the frames since it."""
    keys = np.maximum(curve.frames.searchsorted(at + ON_KEY, side="right") - 1, 0)
    return keys, at - curve.frames.take(keys)


def _table(curve: Curve, at: Floats) -> Floats | None:
    return cubics(curve) if curve.handles is not None and len(curve) <= min(MAX_TABLE_KEYS, 4 * len(at)) else None


def _from_table(table: Floats, keys: Ints, elapsed: Floats) -> Floats:
    per_frame, constant, linear, square, cube = table.take(keys, axis=-1)
    t = elapsed * (elapsed > ON_KEY) * per_frame
    return ((cube * t + square) * t + linear) * t + constant


def _between_keys(curve: Curve, at: Floats) -> Floats:
    """Held beyond the ends."""
    keys, elapsed = _keys_before(curve, at)
    if (table := _table(curve, at)) is not None:
        return _from_table(table, keys, elapsed)
    values = curve.values[keys]
    inside = np.flatnonzero((elapsed > ON_KEY) & (keys < len(curve) - 1))
    if not len(inside):
        return values
    segments = keys[inside]
    share = elapsed[inside] / np.maximum(curve.frames[segments + 1] - curve.frames[segments], TINY)
    if curve.only_interpolation == Interpolation.BEZIER:
        values[inside] += bezier_change(curve, segments, share)
        return values
    kinds = curve.interpolation[segments].astype(int) * len(Easing) + curve.easing[segments]
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        mode, easing = divmod(kind, len(Easing))
        chosen = kinds == kind
        values[inside[chosen]] += _change(curve, Interpolation(mode), Easing(easing), segments[chosen], share[chosen])
    return values


def _change(curve: Curve, mode: Interpolation, easing: Easing, segments: Ints, share: Floats) -> Floats:
    if mode == Interpolation.CONSTANT:
        return np.zeros(len(share))
    if mode == Interpolation.BEZIER:
        return bezier_change(curve, segments, share)
    change = curve.values[segments + 1] - curve.values[segments]
    if mode == Interpolation.LINEAR:
        return change * share
    return eased_change(mode, easing, share, change, curve.frames[segments + 1] - curve.frames[segments])


def fold_cycles(curve: Curve, at: Floats) -> tuple[Floats, Floats]:
    """The frames brought back among the keys, and what to add to the values there."""
    first, last = curve.frames[0], curve.frames[-1]
    period = last - first
    folded, offset = at.copy(), np.zeros(len(at))
    for cycle, way, edge, far_edge in ((curve.cycle_before, -1, first, last), (curve.cycle_after, 1, last, first)):
        beyond = (at - edge) * way
        outside = np.flatnonzero(beyond > 0)
        if cycle == CycleMode.NONE or period <= 0 or not len(outside):
            continue
        repeat = np.ceil(beyond[outside] / period)  # a boundary belongs to the repeat that ends on it
        into = (beyond[outside] - (repeat - 1) * period) * way
        backwards = (repeat % 2 == 1) & (cycle == CycleMode.MIRROR)
        folded[outside] = np.clip(np.where(backwards, edge - into, far_edge + into), first, last)
        if cycle == CycleMode.REPEAT_OFFSET:
            offset[outside] = way * repeat * (curve.values[-1] - curve.values[0])
    return folded, offset
