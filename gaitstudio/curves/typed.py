"""What key types mean: EXTREME remembers its value, each JITTER after it takes that value, any other type forgets."""

import numpy as np

from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.maths.arrays import Floats, Ints

_EXTREME, _JITTER = int(KeyType.EXTREME), int(KeyType.JITTER)


def hold_sources(types: Ints) -> Ints:
    """The key whose value each key takes: its EXTREME for a held JITTER, and otherwise itself."""
    keys = np.arange(len(types))
    latest = np.maximum.accumulate(np.where(types == _JITTER, 0, keys))
    return np.where(types[latest] == _EXTREME, latest, keys)


def apply_holds(values: Floats, types: Ints) -> Floats:
    """The values, one row for each key, after the rule."""
    return values[hold_sources(types)]


def held_spans(curve: Curve, cyclic: bool = False) -> Ints:
    """(spans, 2), in order: the index of each EXTREME and of its last JITTER, the same index if it has none.

    In a cycle the last key is the first again. A hold across the seam comes as two spans, one that ends on the last
    key and one that starts on key 0, which is then a JITTER.
    """
    types = _carried_over(curve.types) if cyclic else curve.types
    starts = np.flatnonzero(types == _EXTREME)
    breaks = np.append(np.flatnonzero(types != _JITTER), len(types))
    return np.stack([starts, breaks[np.searchsorted(breaks, starts, side="right")] - 1], axis=1)


def orphan_jitters(curve: Curve, cyclic: bool = False) -> Ints:
    """The indices of the JITTER keys that have no EXTREME before them, and so hold nothing."""
    types = _carried_over(curve.types) if cyclic else curve.types
    return np.flatnonzero((types == _JITTER) & (hold_sources(types) == np.arange(len(types))))


def _carried_over(types: Ints) -> Ints:
    """The types with a leading JITTER read as EXTREME, if a hold reaches it from the end of the cycle."""
    if len(types) < 2 or types[0] != _JITTER or types[hold_sources(types[:-1])[-1]] != _EXTREME:
        return types
    carried = types.copy()
    carried[0] = _EXTREME
    return carried
