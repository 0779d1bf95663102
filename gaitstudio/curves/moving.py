"""Moving keys on many long curves, quickly enough for a drag.

The stretch of each curve that the move can affect is cut out. The stretches are laid end to end, moved, merged and
given their handles as if they were one curve, and then spliced back.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaitstudio.curves.build import KEY_COLUMNS, new_ids, take_keys
from gaitstudio.curves.curve import Curve, HandleType, with_columns
from gaitstudio.curves.handles import placed_handles
from gaitstudio.curves.merging import merged_rows
from gaitstudio.maths.arrays import Bools, Floats, Ints

# A change of slope fades to about 0.27 from each key to the next, and so to under a millionth across this many.
REACH_KEYS = 12


class Move(NamedTuple):
    """A move of keys. `frames` and `values` are the new places of all the chosen keys, curve after curve."""

    curves: Sequence[Curve]  # all with handles, or all without
    rows: Sequence[Ints]  # for each curve, at least one, in order
    frames: Floats
    values: Floats
    stretch: tuple[float, float] = (1.0, 1.0)  # of their handles, in time and in value
    duplicate: bool = False


def move_keys(move: Move) -> list[tuple[Curve, Ints]]:
    """Each curve with its handles placed, and the ids of its moved keys that are left after merging."""
    counts = np.array([len(rows) for rows in move.rows])
    rows = np.concatenate(move.rows)
    bounds = _bounds(move, rows, np.cumsum(counts) - counts)
    keys = cut = _cut(move.curves, bounds)
    sizes = bounds[:, 1] - bounds[:, 0]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    rows = rows + np.repeat(np.cumsum(sizes) - bounds[:, 1], counts)
    if move.duplicate:
        copies = [new_ids(curve, count) for curve, count in zip(move.curves, counts.tolist(), strict=True)]
        doubled = np.concatenate([np.arange(len(keys)), rows])
        rows, owners = np.arange(len(keys), len(doubled)), owners[doubled]
        keys = replace(take_keys(keys, doubled), ids=np.concatenate([keys.ids, *copies]))
    moved = np.zeros(len(keys), bool)
    moved[rows] = True
    changed = _dilated(moved, 1)  # the keys on both sides of the gap that is left, too

    keys, order = merged_rows(_placed(keys, rows, move), moved, owners)
    keys, owners, moved = take_keys(keys, order), owners[order], moved[order]
    edges = owners.searchsorted(np.arange(len(sizes) + 1))
    keys = _with_handles_placed(keys, changed[order], owners, edges, move.curves, bounds)
    # Unless keys were added or merged, most columns are as they were, and the curves can go on sharing them.
    in_place = np.array_equal(np.diff(edges), sizes)
    names = [name for name in _columns(keys) if not (in_place and _same(name, cut, keys))]
    return [
        (_spliced(curve, low, high, keys, names, start, stop), keys.ids[start:stop][moved[start:stop]])
        for curve, (low, high), start, stop in zip(
            move.curves, bounds.tolist(), edges[:-1].tolist(), edges[1:].tolist(), strict=True
        )
    ]


def _bounds(move: Move, rows: Ints, starts: Ints) -> Ints:
    """(curves, 2): the rows to cut out. A loop is taken whole, since a change can cross its seam."""
    spans = np.stack([np.minimum.reduceat(move.frames, starts), np.maximum.reduceat(move.frames, starts)], axis=1)
    found = np.array([curve.frames.searchsorted(span) for curve, span in zip(move.curves, spans, strict=True)])
    sizes, loops = np.array([(len(curve), curve.loops) for curve in move.curves]).T
    reach = np.where(loops, sizes, REACH_KEYS)
    low = np.minimum(found[:, 0], np.minimum.reduceat(rows, starts)) - reach
    high = np.maximum(found[:, 1], np.maximum.reduceat(rows, starts)) + reach + 1
    return np.column_stack([np.maximum(low, 0), np.minimum(high, sizes)])


def _columns(curve: Curve) -> tuple[str, ...]:
    return KEY_COLUMNS if curve.handles is not None else KEY_COLUMNS[:-2]


def _cut(curves: Sequence[Curve], bounds: Ints) -> Curve:
    parts = [(curve, slice(low, high)) for curve, (low, high) in zip(curves, bounds.tolist(), strict=True)]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(curve, name)[rows] for curve, rows in parts]) for name in _columns(curves[0])
    }
    return Curve(**columns)


def _same(column: str, first: Curve, second: Curve) -> bool:
    return np.array_equal(getattr(first, column), getattr(second, column))


def _spliced(curve: Curve, low: int, high: int, keys: Curve, names: Sequence[str], start: int, stop: int) -> Curve:
    columns = {}
    for name in names:
        old = getattr(curve, name)
        columns[name] = np.concatenate((old[:low], getattr(keys, name)[start:stop], old[high:]))
    return with_columns(curve, **columns)


def _placed(keys: Curve, rows: Ints, move: Move) -> Curve:
    """Those keys in their new places, still in their old order, with their handles stretched about them."""
    frames, values = keys.frames.copy(), keys.values.copy()
    frames[rows], values[rows] = move.frames, move.values
    handles, kinds = keys.handles, keys.handle_types
    if handles is not None and kinds is not None:
        old, new = (np.stack(place, axis=-1)[:, None] for place in ((keys.frames[rows], keys.values[rows]), move[2:4]))
        sides = slice(None, None, -1 if move.stretch[0] < 0 else 1)
        handles, kinds = handles.copy(), kinds.copy()
        handles[rows], kinds[rows] = ((handles[rows] - old) * move.stretch + new)[:, sides], kinds[rows, sides]
    return replace(keys, frames=frames, values=values, handles=handles, handle_types=kinds)


def _dilated(mask: Bools, reach: int) -> Bools:
    total = np.concatenate([np.zeros(reach + 1, bool), mask, np.zeros(reach, bool)]).cumsum()
    return total[2 * reach + 1 :] > total[: len(mask)]


def _with_handles_placed(
    keys: Curve, changed: Bools, owners: Ints, edges: Ints, curves: Sequence[Curve], bounds: Ints
) -> Curve:
    """Place the handles near the changed keys. Those that border on the rest of their curve keep theirs."""
    if keys.handles is None or keys.handle_types is None:
        return keys
    near = _dilated(changed, REACH_KEYS) | np.array([curve.loops for curve in curves])[owners]
    goes_back, goes_on = np.append(False, near[:-1]), np.append(near[1:], False)
    goes_back[edges[:-1]] = bounds[:, 0] == 0
    goes_on[edges[1:] - 1] = bounds[:, 1] == [len(curve) for curve in curves]
    rows = near.nonzero()[0]
    kinds = keys.handle_types.take(rows, axis=0)
    kinds[~(goes_back & goes_on)[rows]] = HandleType.FREE.value
    handles = keys.handles.copy()
    part = replace(
        keys, frames=keys.frames[rows], values=keys.values[rows], handle_types=kinds, handles=handles.take(rows, axis=0)
    )
    handles[rows] = placed_handles([part], np.bincount(owners[rows]), curves)
    return replace(keys, handles=handles)
