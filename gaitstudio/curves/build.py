"""Making curves from columns, and from the keys of other curves."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gaitstudio.curves.curve import Curve, CycleMode, Easing, Extrapolation, HandleType, Interpolation, KeyType
from gaitstudio.curves.handles import place_handles, with_handles
from gaitstudio.maths.arrays import Bools, Floats, Ints

KEY_COLUMNS = ("frames", "values", "types", "interpolation", "easing", "ids", "handle_types", "handles")


def make_curve(
    frames: ArrayLike,
    values: ArrayLike,
    *,
    types: ArrayLike = KeyType.KEYFRAME,
    interpolation: ArrayLike = Interpolation.BEZIER,
    easing: ArrayLike = Easing.AUTO,
    handle_types: ArrayLike | None = HandleType.AUTO_CLAMPED,
    handles: ArrayLike | None = None,
    extrapolation: Extrapolation = Extrapolation.CONSTANT,
    cycle: CycleMode = CycleMode.NONE,
    place: bool = True,
) -> Curve:
    """A curve with its keys in order of time. Any column may be one value for all keys.

    `handle_types` may also be one per key, or (keys, 2). Handles that are NaN, or not given, are placed.
    To make many curves quickly, pass `place=False` and give them all to `handles.place_all`.
    """
    times = np.array(frames, dtype=float, ndmin=1)
    count = len(times)
    kinds = np.asarray(HandleType.AUTO_CLAMPED if handle_types is None else handle_types)
    curve = Curve(
        times,
        _column(values, (count,), float),
        _column(types, (count,), np.uint8),
        _column(interpolation, (count,), np.uint8),
        _column(easing, (count,), np.uint8),
        np.arange(count),
        _column(kinds[:, None] if kinds.ndim == 1 else kinds, (count, 2), np.uint8),
        _column(np.nan if handles is None else handles, (count, 2, 2), float),
        extrapolation,
        cycle,
        cycle,
    )
    if (times[1:] < times[:-1]).any():
        curve = replace(in_order(curve), ids=curve.ids)
    return place_handles(curve) if place else curve


def curves_through(
    names: list[str], frames: Floats, values: Floats, slopes: Floats, types: Ints | KeyType = KeyType.KEYFRAME
) -> dict[str, Curve]:
    """Curves through (keys, channels) `values`. `slopes` is (keys, 2, channels): per frame, before and after a key."""
    gaps = np.diff(frames) / 3 if len(frames) > 1 else np.ones(1)
    reach = np.column_stack([-np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]])[: len(frames)]
    curves = {}
    for column, name in enumerate(names):
        own = slopes[:, :, column]
        handles = np.stack([frames[:, None] + reach, values[:, column, None] + own * reach], axis=-1)
        kinds = np.where(np.abs(own[:, 0] - own[:, 1]) <= 1e-3 * np.abs(own[:, 0]), HandleType.ALIGNED, HandleType.FREE)
        curves[name] = make_curve(
            frames, values[:, column], types=types, handle_types=kinds, handles=handles, place=False
        )
    return curves


def _column(given: ArrayLike, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    column = np.empty(shape, dtype)
    column[...] = given
    return column


# The functions below leave handles where they were: place them when the edit is complete.


def take_keys(curve: Curve, chosen: Ints | Bools) -> Curve:
    """The curve with only these keys, in this order."""
    rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
    columns = {name: getattr(curve, name) for name in KEY_COLUMNS}
    return replace(curve, **{name: column.take(rows, axis=0) for name, column in columns.items() if column is not None})


def in_order(curve: Curve) -> Curve:
    if (curve.frames[1:] < curve.frames[:-1]).any():
        return take_keys(curve, np.argsort(curve.frames, kind="stable"))
    return curve


def join_keys(curve: Curve, extra: Curve) -> Curve:
    """The curve with the keys of `extra` among its own. Their ids must not clash: see `new_ids`."""
    if curve.handles is not None or extra.handles is not None:
        curve, extra = with_handles(curve), with_handles(extra)
    names = [name for name in KEY_COLUMNS if getattr(curve, name) is not None]
    columns: dict[str, Any] = {name: np.concatenate([getattr(curve, name), getattr(extra, name)]) for name in names}
    return in_order(replace(curve, **columns))


def new_ids(curve: Curve, count: int) -> Ints:
    return np.arange(count) + (int(curve.ids.max()) + 1 if len(curve) else 0)


def with_values(curve: Curve, values: Floats) -> Curve:
    """The keys at new values, each carrying its handles along."""
    handles = curve.handles
    if handles is not None:
        handles = handles.copy()
        handles[:, :, 1] += (values - curve.values)[:, None]
    return replace(curve, values=values, handles=handles)


def with_rows(curve: Curve, rows: Ints | Bools, **columns: ArrayLike) -> Curve:
    """The curve with those rows of the named columns overwritten."""
    changed = {name: getattr(curve, name).copy() for name in columns}
    for name, column in changed.items():
        column[rows] = columns[name]
    return replace(curve, **changed)
