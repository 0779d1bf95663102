"""Moving keys in time, and what happens when they land on each other. Handles are carried along, not placed."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import join_keys, new_ids, take_keys, with_values
from gaitstudio.curves.curve import SAME_FRAME, Curve
from gaitstudio.maths.arrays import Bools, Floats, Ints


def with_frames(curve: Curve, frames: Floats) -> Curve:
    handles = curve.handles
    if handles is not None:
        handles = handles.copy()
        handles[:, :, 0] += (frames - curve.frames)[:, None]
    return replace(curve, frames=frames, handles=handles)


def merge_moved(curve: Curve, moved: Bools) -> tuple[Curve, Ints]:
    """The keys back in order, and the ids of the moved keys that are left.

    A moved key replaces any other key that it lands on. Several that land together become one with their mean value.
    """
    frames = curve.frames
    if len(frames) < 2 or (frames[1:] - frames[:-1]).min() >= SAME_FRAME:
        return curve, curve.ids[moved]
    order = frames.argsort(kind="stable")
    frames, moved = frames[order], moved[order]
    together = (frames[1:] - frames[:-1] < SAME_FRAME).nonzero()[0]
    first, second = moved[together], moved[together + 1]
    keep = np.ones(len(order), bool)
    if not (first & second).any():
        keep[together[second]] = keep[together[first] + 1] = False
    else:
        opens = np.ones(len(order), bool)
        opens[together + 1] = False
        pile = np.cumsum(opens) - 1
        landed = np.bincount(pile, moved)
        rows = np.flatnonzero(moved)
        survivors = rows[np.append(pile[rows][1:] != pile[rows][:-1], True)]
        keep = landed[pile] == 0
        keep[survivors] = True
        values = curve.values.copy()
        values[order[survivors]] = (np.bincount(pile, curve.values[order] * moved) / np.maximum(landed, 1))[
            pile[survivors]
        ]
        curve = with_values(curve, values)
    return take_keys(curve, order[keep]), curve.ids[order[keep & moved]]


def lay_over(curve: Curve, keys: Curve) -> tuple[Curve, Ints]:
    """The curve with copies of `keys`, which replace the keys that they land on, and the copies' ids."""
    copies = replace(keys, ids=new_ids(curve, len(keys)))
    joined = join_keys(curve, copies)
    return merge_moved(joined, joined.ids >= copies.ids[0])
