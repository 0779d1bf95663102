"""What keys must trade before they are mirrored in time, because a type or an interpolation looks forwards."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import join_keys
from gaitstudio.curves.curve import Curve, Interpolation, KeyType
from gaitstudio.curves.insertion import keys_along
from gaitstudio.curves.typed import held_spans, orphan_jitters
from gaitstudio.maths.arrays import Bools, runs


def facing_backwards(curve: Curve, chosen: Bools, closes: bool) -> Curve:
    """Each hold among the chosen keys with its EXTREME at its end, and each interpolation on its segment's last key."""
    rows = np.arange(len(curve))
    for start, stop in runs(chosen).tolist():
        rows[start:stop] = np.roll(rows[start:stop], 1)
    curve = replace(curve, interpolation=curve.interpolation[rows], easing=curve.easing[rows])
    if not curve.has_holds:
        return curve
    types, cyclic = curve.types.copy(), bool(closes and chosen.all() and curve.types[0] == curve.types[-1])
    orphans = orphan_jitters(curve, closes)
    types[orphans[chosen[orphans]]] = KeyType.KEYFRAME  # they would come to follow a hold, and join it
    spans = held_spans(curve, closes).tolist()
    for first, last in spans:
        if chosen[first : last + 1].all():
            types[first], types[last] = KeyType.JITTER, KeyType.EXTREME
    if cyclic and len(spans) > 1 and spans[0][0] == 0:  # the two ends are one key
        types[-1] = types[0]
    return replace(curve, types=types)


def with_steps_closed(curve: Curve, chosen: Bools) -> Curve:
    """Key the last frame of each constant stretch between chosen keys, which is its first when reversed."""
    long = (curve.interpolation[:-1] == Interpolation.CONSTANT) & (np.diff(curve.frames) >= 2)
    frames = curve.frames[1:][long & chosen[:-1] & chosen[1:]] - 1
    return join_keys(curve, keys_along(curve, frames)) if len(frames) else curve
