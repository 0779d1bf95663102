"""Moving keys in time, and what happens when they land on each other. Handles are carried along, not placed."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import join_keys, new_ids, take_keys, with_values
from gaitstudio.curves.curve import SAME_FRAME, Curve
from gaitstudio.maths.arrays import Bools, Floats, Ints


def with_frames(curve: Curve, frames: Floats) -> Curve:
    """The curve with its keys on other frames, each taking its handles along."""
    handles = curve.handles
    if handles is not None:
        handles = handles.copy()
        handles[:, :, 0] += (frames - curve.frames)[:, None]
    return replace(curve, frames=frames, handles=handles)


def with_stretched_frames(curve: Curve, frames: Floats) -> Curve:
    """The curve with its keys on other frames, in the same order, and each handle stretched with its segment."""
    if curve.handles is None or len(curve) < 2:
        return with_frames(curve, frames)
    stretch = np.maximum(np.diff(frames), SAME_FRAME) / np.maximum(np.diff(curve.frames), SAME_FRAME)
    sides, handles = np.column_stack([np.r_[1, stretch], np.r_[stretch, 1]]), curve.handles.copy()
    handles[..., 0] = frames[:, None] + (handles[..., 0] - curve.frames[:, None]) * sides
    return replace(curve, frames=frames, handles=handles)


def merged_rows(keys: Curve, moved: Bools, owners: Ints) -> tuple[Curve, Ints]:
    """The rows that are left, in order of owner and then of time, and the keys with their merged values.

    A moved key replaces any other key of its owner that it lands on. Several that land together become one with
    their mean value.
    """
    # Complex numbers sort by their real part first, and far more quickly than `lexsort` when nearly in order.
    order = (owners + 1j * keys.frames).argsort(kind="stable")
    frames, moved, owners = keys.frames[order], moved[order], owners[order]
    opens = np.append(True, (frames[1:] - frames[:-1] >= SAME_FRAME) | (owners[1:] != owners[:-1]))
    if opens.all():
        return keys, order
    pile = np.cumsum(opens) - 1
    landed = np.bincount(pile, moved)
    rows = np.flatnonzero(moved)
    survivors = rows[np.append(pile[rows][1:] != pile[rows][:-1], True)]
    keep = landed[pile] == 0
    keep[survivors] = True
    if len(survivors) < len(rows):
        means = np.bincount(pile, keys.values[order] * moved) / np.maximum(landed, 1)
        values = keys.values.copy()
        values[order[survivors]] = means[pile[survivors]]
        keys = with_values(keys, values)
    return keys, order[keep]


def lay_over(curve: Curve, keys: Curve) -> tuple[Curve, Ints]:
    """The curve with copies of `keys`, which replace the keys that they land on, and the copies' ids."""
    copies = replace(keys, ids=new_ids(curve, len(keys)))
    joined = join_keys(curve, copies)
    laid = take_keys(*merged_rows(joined, joined.ids >= copies.ids[0], np.zeros(len(joined), int)))
    return laid, laid.ids[laid.ids >= copies.ids[0]]
