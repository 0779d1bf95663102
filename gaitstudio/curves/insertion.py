"""Adding keys to a curve."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.bezier import split_handles
from gaitstudio.curves.build import join_keys, new_ids, take_keys, with_rows
from gaitstudio.curves.curve import SAME_FRAME, Curve, HandleType, Interpolation, KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import is_automatic, place_handles
from gaitstudio.curves.typed import held_spans
from gaitstudio.maths.arrays import Bools, Floats, Ints

SAME_SHAPE = 1e-6  # of the nearby values' range: automatic handles that stray less than this are kept
CHECKED_KEYS = 3  # on each side of a new key


def key_at(curve: Curve, frame: float) -> int | None:
    """The index of the key on that frame."""
    row = int(curve.frames.searchsorted(frame - SAME_FRAME, side="right"))
    return row if row < len(curve) and curve.frames[row] < frame + SAME_FRAME else None


def near_any(frames: Floats, others: Floats) -> Bools:
    """Which of `frames` are the same frame as one of `others`, which must be in order."""
    return others.searchsorted(frames - SAME_FRAME, side="right") < others.searchsorted(frames + SAME_FRAME)


def keys_along(curve: Curve, frames: Floats) -> Curve:
    """New keys that lie on the curve, for `join_keys`.

    Each has the interpolation of the key before it, and is a JITTER inside a hold, which it would otherwise break.
    """
    before = np.maximum(curve.frames.searchsorted(frames) - 1, 0)
    spans = curve.frames[held_spans(curve, curve.loops)]
    held = spans[:, 0].searchsorted(frames) > spans[:, 1].searchsorted(frames)
    keys = replace(
        take_keys(curve, before),
        frames=np.array(frames, dtype=float),
        values=evaluate(curve, frames),
        types=np.where(held, KeyType.JITTER, KeyType.KEYFRAME).astype(np.uint8),
        ids=new_ids(curve, len(frames)),
    )
    if curve.handles is None:
        return keys
    return with_rows(keys, np.arange(len(keys)), handle_types=HandleType.AUTO_CLAMPED, handles=np.nan)


def insert_key(curve: Curve, frame: float) -> Curve:
    """A key where there is none, as keying gives it: automatic, unless it splits a segment with manual handles.

    The handles are not placed.
    """
    row = int(curve.frames.searchsorted(frame))
    grown = join_keys(curve, keys_along(curve, np.array([frame])))
    if curve.handle_types is None or not _splits_bezier(curve, row):
        return grown
    facing = curve.handle_types[[row - 1, row], [1, 0]]
    if not np.isin(facing, (HandleType.FREE, HandleType.ALIGNED)).any():
        return grown
    return _split(curve, grown, row)


def insert_keeping_shape(curve: Curve, frame: float) -> Curve:
    """A key on that frame, with handles placed. Its neighbours stay automatic unless the shape would change.

    An easing equation cannot be cut in two, nor always a segment whose handles pass each other in time.
    There only the value on the frame is sure to be kept.
    """
    if key_at(curve, frame) is not None:
        return curve
    grown = insert_key(curve, frame)
    if curve.handles is None:
        return grown
    placed, row = place_handles(grown), int(curve.frames.searchsorted(frame))
    knots = grown.frames if curve.loops else grown.frames[max(row - CHECKED_KEYS, 0) : row + CHECKED_KEYS + 1]
    samples = np.interp(np.arange(0, len(knots) - 1, 0.25), np.arange(len(knots)), knots)
    wanted = evaluate(curve, samples)
    if np.abs(evaluate(placed, samples) - wanted).max() <= SAME_SHAPE * np.ptp(wanted):
        return placed
    neighbours = {max(row - 1, 0), min(row + 1, len(curve))} - {row}
    if curve.loops and neighbours & {0, len(curve)}:
        neighbours |= {0, len(curve)}
    fixed = fix_handles(grown, np.array(sorted(neighbours)))
    if _splits_bezier(curve, row):
        fixed = _split(curve, fixed, row)
    elif row in (0, len(curve)):  # the extrapolation, a straight line, becomes a segment
        fixed = with_rows(fixed, np.array([max(row - 1, 0)]), interpolation=Interpolation.LINEAR)
    return place_handles(fixed)


def fix_handles(curve: Curve, rows: Ints) -> Curve:
    """The curve with those keys' handles fixed where they are: aligned if they were smooth, else free."""
    assert curve.handle_types is not None
    kinds = curve.handle_types[rows]
    smooth = (is_automatic(kinds) | (kinds == HandleType.ALIGNED)).all(axis=1, keepdims=True)
    return with_rows(curve, rows, handle_types=np.where(smooth, HandleType.ALIGNED, HandleType.FREE))


def _splits_bezier(curve: Curve, row: int) -> bool:
    return 0 < row < len(curve) and bool(curve.interpolation[row - 1] == Interpolation.BEZIER)


def _split(curve: Curve, grown: Curve, row: int) -> Curve:
    """`grown`, whose key `row` is new, with the handles that share the old segment between its two halves."""
    assert grown.handles is not None
    handles = grown.handles.copy()
    handles[[row - 1, row, row, row + 1], [1, 0, 1, 0]] = split_handles(curve, row - 1, float(grown.frames[row]))
    if curve.loops:  # the ends are one key, whose outer handles are the inner ones of the other end
        period = (grown.frames[-1] - grown.frames[0], grown.values[-1] - grown.values[0])
        handles[0, 0], handles[-1, 1] = handles[-1, 0] - period, handles[0, 1] + period
    return with_rows(replace(grown, handles=handles), np.array([row]), handle_types=HandleType.ALIGNED)
