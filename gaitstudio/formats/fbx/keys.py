"""Writes the curves of one take."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import TICKS_PER_SECOND, FbxDocument
from gaitstudio.formats.steps import Samples
from gaitstudio.maths.arrays import Bools, Floats, Ints

LINEAR_KEY, CONSTANT_KEY = 0x6104, 0x2  # key attribute flags
# No slopes, and both tangent weights a third, packed as two 16-bit numbers.
KEY_DATA = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)


class Keys(NamedTuple):
    """All of a curve but its values. Curves that share one share its arrays, which are then packed only once."""

    rows: Bools | slice  # of the samples
    ticks: Ints
    attributes: dict[str, np.ndarray]

    @classmethod
    def of(cls, ticks: Ints, held: Bools | bool = False, rows: Bools | slice = slice(None)) -> "Keys":
        """Linear, but for those that are `held` until the next."""
        flags = np.where(np.broadcast_to(held, len(ticks))[rows], CONSTANT_KEY, LINEAR_KEY).astype(np.int32)
        starts = np.flatnonzero(np.diff(flags, prepend=-1))
        attributes = {
            "KeyAttrFlags": flags[starts],
            "KeyAttrDataFloat": np.tile(KEY_DATA, len(starts)),
            "KeyAttrRefCount": np.diff(starts, append=len(flags)).astype(np.int32),
        }
        return cls(rows, ticks[rows], attributes)


def ticks_of(frames: Floats, fps: Fraction) -> Ints:
    return np.round(frames * float(TICKS_PER_SECOND / fps)).astype(np.int64)


class Sampling:
    """Samples of a clip with their times in the file, and the keys that a track of them needs."""

    def __init__(self, samples: Samples, ticks: Ints) -> None:
        self.frames, self._samples, self._ticks = samples.frames, samples, ticks
        self.every, self.ends = (
            Keys.of(ticks, rows=samples.regular),
            Keys.of(ticks, rows=np.isin(ticks, ticks[[0, -1]])),
        )

    def keys(self, values: Floats) -> Keys:
        if not self._samples.instants.any():
            return self.every
        rows, stepped = self._samples.keys(values)
        if stepped:  # Blender and three.js take all keys for linear, so each step also gets a key an instant before it
            rows = rows | np.append(rows[1:] & self._samples.instants, False)
        return Keys.of(self._ticks, stepped | np.append(self._samples.instants & rows[1:], False), rows)


def add_curves(
    document: FbxDocument,
    layer: Element,
    target: tuple[Element, str],
    name: str,
    curves: Iterable[tuple[str, Keys, Floats]],
) -> None:
    """Animates a property of an element, with the samples of each channel. Unreal calls a plain curve by `name`."""
    node = document.add("AnimationCurveNode", name)
    table = node.properties()
    document.connect(node, layer)
    document.connect(node, *target)
    for channel, keys, samples in curves:
        first, values = float(samples[0]), samples[keys.rows].astype(np.float32)
        table.add("P", f"d|{channel}", "Number", "", "A", first)
        curve = document.add("AnimationCurve", "")
        curve.fields(Default=first, KeyVer=4008, KeyTime=keys.ticks, KeyValueFloat=values, **keys.attributes)
        document.connect(curve, node, f"d|{channel}")
