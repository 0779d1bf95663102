"""Writes the curves of one take."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.formats.fbx.binary import Element, Long, Slot
from gaitstudio.formats.fbx.document import TICKS_PER_SECOND, FbxDocument, Pattern
from gaitstudio.formats.steps import Samples
from gaitstudio.maths.arrays import Bools, Floats, Ints

LINEAR_KEY, CONSTANT_KEY = 0x6104, 0x2  # key attribute flags
# No slopes, and both tangent weights a third, packed as two 16-bit numbers.
KEY_DATA = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)


@dataclass(frozen=True, eq=False)
class Keys:
    """All of a curve but its values. Curves that share one are encoded only once."""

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
        self._steps, self._stepping = samples.instants.any(), dict[tuple[bytes, bool], Keys]()
        self.every = Keys.of(ticks, rows=slice(None) if samples.regular.all() else samples.regular)
        self.ends = Keys.of(ticks, rows=(ticks == ticks[0]) | (ticks == ticks[-1]))

    def keys(self, values: Floats) -> Keys:
        if not self._steps:
            return self.every
        rows, stepped = self._samples.keys(values)
        if (key := (rows.tobytes(), stepped)) not in self._stepping:  # poses are blocked out on the same frames
            self._stepping[key] = self._with_steps(rows, stepped)
        return self._stepping[key]

    def _with_steps(self, rows: Bools, stepped: bool) -> Keys:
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
    values, channels = [layer.values[0], target[0].values[0]], []
    for channel, keys, samples in curves:
        values += float(samples[0]), samples[keys.rows].astype(np.float32, copy=False).tobytes()
        channels.append((channel, keys))
    _pattern(document, target[1], name, *channels).copy_into(document, values)


@cached_on("document", 64)
def _pattern(document: FbxDocument, prop: str, name: str, *channels: tuple[str, Keys]) -> Pattern:
    """Its slots are the ids of the layer and the target, and then each curve's first value and its keys' values."""
    pattern = Pattern(2 + 2 * len(channels))
    layer, target = (Element("", (Slot(number, Long()),)) for number in range(2))
    node = pattern.add("AnimationCurveNode", name)
    table = node.properties()
    pattern.connect(node, layer)
    pattern.connect(node, target, prop)
    for index, (channel, keys) in enumerate(channels):
        first, values = Slot(2 + 2 * index, 0.0), Slot(3 + 2 * index, np.zeros(len(keys.ticks), np.float32))
        table.add("P", f"d|{channel}", "Number", "", "A", first)
        curve = pattern.add("AnimationCurve", "")
        curve.fields(Default=first, KeyVer=4008, KeyTime=keys.ticks, KeyValueFloat=values, **keys.attributes)
        pattern.connect(curve, node, f"d|{channel}")
    return pattern
