"""The value of a curve at any frame, as Blender gives it."""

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
    repeats = curve.cycle_before or curve.cycle_after
    if repeats and len(at) and (at.min() < curve.frames[0] or at.max() > curve.frames[-1]):
        at, offset = fold_cycles(curve, at)
        return _without_cycles(curve, at) + offset
    return _without_cycles(curve, at)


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


def _between_keys(curve: Curve, at: Floats) -> Floats:
    """Held beyond the ends."""
    keys = np.maximum(np.searchsorted(curve.frames, at + ON_KEY, side="right") - 1, 0)
    elapsed = at - curve.frames.take(keys)
    if len(curve) <= min(MAX_TABLE_KEYS, 4 * len(at)) and (table := cubics(curve)) is not None:
        per_frame, constant, linear, square, cube = table.take(keys, axis=1)
        t = np.where(elapsed > ON_KEY, elapsed * per_frame, 0.0)
        return ((cube * t + square) * t + linear) * t + constant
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
