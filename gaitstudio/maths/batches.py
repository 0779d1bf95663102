"""Many joints or many spans in one call: on short arrays, numpy's cost per call is most of the cost."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, owners_and_ranks

SAMPLES_AT_A_TIME = 8_000  # frames times joints. Fewer cost more calls, and more overflow the processor's cache

_Item = TypeVar("_Item")


def in_batches(items: Sequence[_Item], frames: int) -> list[list[_Item]]:
    """As many at a time as are quickest, where each has that many frames."""
    step = max(SAMPLES_AT_A_TIME // max(frames, 1), 1)
    return [list(items[at : at + step]) for at in range(0, len(items), step)]


def euler_tracks(turns: Floats, orders: Sequence[str]) -> Floats:
    """`quat.to_euler_track` for (joints, 4, frames), each joint in its own order: (joints, 3, frames)."""
    angles = np.empty((len(turns), 3, turns.shape[2]))
    for order in set(orders):
        for some in in_batches([joint for joint, own in enumerate(orders) if own == order], turns.shape[2]):
            angles[some] = quat.to_euler_track(turns[some].transpose(2, 0, 1), order).transpose(1, 2, 0)
    return angles


def median(values: Floats) -> Floats:
    """`np.median` along the first axis, without its overhead."""
    ordered = np.sort(values, axis=0)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def over_spans(reduction: np.ufunc, values: Floats, spans: Ints) -> Floats:
    """The reduction, such as `np.minimum`, of the rows in each (start, stop) span. An empty one takes its start."""
    return reduction.reduceat(np.concatenate([values, values[:1]]), spans.ravel())[::2]


def span_medians(values: Floats, spans: Ints) -> Floats:
    """The median of the values in each (start, stop) span. An empty one takes its start."""
    counts = np.maximum(spans[:, 1] - spans[:, 0], 1)
    owners, ranks = owners_and_ranks(counts)
    own = values[spans[owners, 0] + ranks]
    ordered, firsts = own[np.lexsort((own, owners))], np.cumsum(counts) - counts
    return (ordered[firsts + (counts - 1) // 2] + ordered[firsts + counts // 2]) / 2
