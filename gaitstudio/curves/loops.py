"""Curves whose first and last key are one key."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import join_keys, new_ids, take_keys, with_rows, with_values
from gaitstudio.curves.curve import SAME_FRAME, Curve, CycleMode, HandleType
from gaitstudio.curves.handles import place_handles
from gaitstudio.curves.insertion import insert_keeping_shape, key_at
from gaitstudio.curves.merging import with_frames

FULL_TURN = 2 * np.pi


def tie_ends(before: Curve, after: Curve) -> Curve:
    """`after`, in which an edit of one end of a loop has been made to the other end too."""
    if not (before.loops and after.loops):
        return after
    ends = (0, -1)
    # A key that has only become the end, because the end was deleted or overtaken, is not an edit of the end.
    if any(
        before.ids[end] != after.ids[end] and abs(before.frames[end] - after.frames[end]) > SAME_FRAME for end in ends
    ):
        return after
    for end in ends:
        if _end_state(before, end) != _end_state(after, end):
            return copy_end(after, end)
    return after


def _end_state(curve: Curve, end: int) -> tuple[object, ...]:
    """What the user has set on that key. Handles that are placed automatically are no part of it."""
    kinds, offsets = [HandleType.AUTO_CLAMPED] * 2, []
    if curve.handles is not None and curve.handle_types is not None:
        kinds = curve.handle_types[end].tolist()
        manual = [kind in (HandleType.FREE, HandleType.ALIGNED) for kind in kinds]
        offsets = (curve.handles[end, manual] - (curve.frames[end], curve.values[end])).round(9).tolist()
    return curve.values[end], curve.types[end], kinds, offsets


def copy_end(curve: Curve, source: int) -> Curve:
    """The other end made like key `source` (0 or -1). A loop with an offset keeps that offset."""
    target = -1 - source
    offset = CycleMode.REPEAT_OFFSET in (curve.cycle_before, curve.cycle_after)
    value = curve.values[target if offset else source]
    columns = {"values": value, "types": curve.types[source]}
    if curve.handles is not None and curve.handle_types is not None:
        shift = (curve.frames[target] - curve.frames[source], value - curve.values[source])
        columns |= {"handles": curve.handles[source] + shift, "handle_types": curve.handle_types[source]}
    return with_rows(curve, np.array([target]), **columns)


def close_loop(curve: Curve, start: float, end: float, angle: bool = False) -> Curve:
    """The curve as an endless cycle from `start` to `end`, with its handles placed.

    If it is keyed through both ends, the difference between them is spread evenly over the cycle, but for an
    angle's whole turns. Otherwise its last key leads back to its first.
    """
    curve = replace(curve, cycle_before=CycleMode.NONE, cycle_after=CycleMode.NONE)
    for edge, beyond in ((start, curve.frames[0] < start), (end, curve.frames[-1] > end)):
        if beyond:
            curve = insert_keeping_shape(curve, edge)
    curve = take_keys(curve, (curve.frames > start - SAME_FRAME) & (curve.frames < end + SAME_FRAME))
    cycle = CycleMode.REPEAT
    if key_at(curve, start) is None or key_at(curve, end) is None:
        curve = join_keys(curve, _repeat_of_first(curve, end - start, 0.0))
    else:
        gap = curve.values[-1] - curve.values[0]
        turns = round(gap / FULL_TURN) if angle else 0
        share = (curve.frames - curve.frames[0]) / (curve.frames[-1] - curve.frames[0])
        curve = with_values(curve, curve.values - share * (gap - turns * FULL_TURN))
        cycle = CycleMode.REPEAT_OFFSET if turns else cycle
    return start_loop_at(place_handles(copy_end(replace(curve, cycle_before=cycle, cycle_after=cycle), 0)), start)


def start_loop_at(curve: Curve, start: float) -> Curve:
    """The same endless shape, with the keys of the one period that begins at `start`."""
    period = curve.frames[-1] - curve.frames[0]
    climb = curve.values[-1] - curve.values[0] if curve.cycle_after == CycleMode.REPEAT_OFFSET else 0.0
    repeats = np.floor((start - curve.frames[0] + SAME_FRAME / 2) / period)
    curve = _shifted(curve, repeats * period, repeats * climb)
    curve = insert_keeping_shape(curve, start)
    seam = key_at(curve, start)
    if not seam:
        return curve
    rows = np.arange(len(curve) - 1)
    kept = take_keys(curve, rows[seam:])
    turned = join_keys(kept, _shifted(take_keys(curve, rows[:seam]), period, climb))
    return place_handles(join_keys(turned, _repeat_of_first(turned, period, climb)))


def _shifted(curve: Curve, frames: float, value: float) -> Curve:
    return with_values(with_frames(curve, curve.frames + frames), curve.values + value)


def _repeat_of_first(curve: Curve, period: float, climb: float) -> Curve:
    return replace(_shifted(take_keys(curve, np.array([0])), period, climb), ids=new_ids(curve, 1))
