"""Placing handles only around an edit, so that its cost does not grow with the length of the curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve, HandleType
from gaitstudio.curves.handles import place_all
from gaitstudio.maths.arrays import Floats, Ints

# A change of slope fades to about 0.27 from each key to the next, and so to under a millionth across this many.
REACH_KEYS = 12
SHORT_CURVE = 100  # keys; cutting a window out of fewer costs more than it saves


def place_near(curves: Sequence[Curve], touched: Sequence[Floats | None]) -> list[Curve]:
    """`place_all`, given for each curve the frames at which keys came, went or changed. None means anywhere."""
    windows = [_window(curve, frames) for curve, frames in zip(curves, touched, strict=True)]
    parts = place_all([curve if cut is None else _cut(curve, *cut) for curve, cut in zip(curves, windows, strict=True)])
    for index, (curve, window) in enumerate(zip(curves, windows, strict=True)):
        if window is not None and curve.handles is not None:
            handles = curve.handles.copy()
            handles[window[0]] = parts[index].handles
            parts[index] = replace(curve, handles=handles)
    return parts


def _window(curve: Curve, touched: Floats | None) -> tuple[Ints | slice, Ints | list[int]] | None:
    """The rows to place, and those among them that border on the rest of the curve."""
    count = len(curve)
    if touched is None or not len(touched) or curve.handles is None or count < SHORT_CURVE:
        return None
    rows = curve.frames.searchsorted(touched)
    low, high = int(rows.min()) - REACH_KEYS, int(rows.max()) + REACH_KEYS
    if curve.loops and (low <= 0 or high >= count - 1):
        return None
    if high - low < len(rows) + SHORT_CURVE:
        return slice(max(low, 0), high + 1), [0] * (low > 0) + [-1] * (high < count - 1)
    near = np.zeros(count, bool)
    near[np.clip(rows[:, None] + np.arange(-REACH_KEYS, REACH_KEYS + 1), 0, count - 1)] = True
    border = np.zeros(count, bool)
    border[1:] |= ~near[:-1]
    border[:-1] |= ~near[1:]
    return np.flatnonzero(near), np.flatnonzero(border[near])


def _cut(curve: Curve, rows: Ints | slice, border: Ints | list[int]) -> Curve:
    """Those keys alone, with the handles of the border keys fixed. Only the columns that placing reads are cut."""
    assert curve.handles is not None and curve.handle_types is not None
    kinds = curve.handle_types[rows].copy()
    kinds[border] = int(HandleType.FREE)
    return replace(
        curve, frames=curve.frames[rows], values=curve.values[rows], handle_types=kinds, handles=curve.handles[rows]
    )
