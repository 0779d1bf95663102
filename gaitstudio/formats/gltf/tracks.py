"""The keys of a glTF animation, and their values at any time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.nodes import FROM_XYZW, holds_curve
from gaitstudio.limits import MAX_MAGNITUDE
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats

POINTER = "KHR_animation_pointer"
PART_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
CURVE = "extras"  # the part of a channel that animates a custom property, or a node that stands for one
WEIGHTS = "weights"
KEY_TIME_TOLERANCE = (
    2e-7  # relative. Times are float32, so a frame that is meant to be on a key may fall just short of it
)
_NODE_POINTER = re.compile(r"/nodes/(\d{1,9})/(translation|rotation|scale|extras)(?:/(.+))?")


@dataclass(frozen=True, eq=False)
class Tracks:
    """Channels that share their times and interpolation, so that they are sampled in one go."""

    part: str
    interpolation: str
    times: Floats
    values: Floats  # (keys, tracks, width), w first; CUBICSPLINE has three rows for each key

    @property
    def is_cubic(self) -> bool:
        return self.interpolation == "CUBICSPLINE"

    def at(self, times: Floats) -> Floats:
        keys, values = self.times, self.values
        slack = KEY_TIME_TOLERANCE * max(1.0, abs(keys[-1]))
        before = np.clip(np.searchsorted(keys, times + slack, side="right") - 1, 0, len(keys) - 1)
        after = np.minimum(before + 1, len(keys) - 1)
        gap, since = keys[after] - keys[before], times - keys[before]
        share = np.where((gap > 0) & (since > slack), since / np.maximum(gap, slack), 0.0)[:, None, None]
        if self.is_cubic:
            arriving, value, leaving = values[0::3], values[1::3], values[2::3]
            bend = gap[:, None, None] * share * (1 - share) * ((1 - share) * leaving[before] - share * arriving[after])
            return value[before] + share**2 * (3 - 2 * share) * (value[after] - value[before]) + bend
        start, end = values[before], values[after]
        if self.interpolation == "STEP" or not share.any():
            return start
        if self.part == "rotation":
            return quat.slerp(quat.normalised(start), quat.normalised(end), share[..., 0])
        return start + share * (end - start)


def channel_target(channel: schema.Channel) -> tuple[int, str, str] | None:
    """The node, the part and the custom property's name. None for morph weights, materials and the like."""
    target = channel.target
    if target.path != "pointer":
        return (target.node, target.path, "") if target.node is not None and target.path in PART_WIDTHS else None
    found = _NODE_POINTER.fullmatch(str((target.extension(POINTER) or {}).get("pointer")))
    if found is None or (found[2] == CURVE) != bool(found[3]):
        return None
    return int(found[1]), found[2], (found[3] or "").replace("~1", "/").replace("~0", "~")


def node_channels(asset: Asset, animation: schema.Animation) -> Iterator[tuple[int, str, str, schema.Sampler]]:
    for channel in animation.channels:
        if (target := channel_target(channel)) is not None:
            node = asset.item(asset.document.nodes, target[0], "node")
            if target[1] == "translation" and holds_curve(node):
                target = target[0], CURVE, node.name or ""
            yield *target, asset.item(animation.samplers, channel.sampler, "animation sampler")


def key_times(asset: Asset, accessor: int) -> Floats:
    times = asset.floats(accessor, 1)[:, 0]
    if not len(times):
        raise asset.damaged(f"accessor {accessor}", "an animation has no keys")
    if (times[1:] < times[:-1]).any():
        raise asset.damaged(f"accessor {accessor}", "its key times run backwards")
    return times


def read_tracks(asset: Asset, part: str, times: Floats, samplers: list[schema.Sampler]) -> Tracks:
    """The samplers have one input and one interpolation."""
    interpolation = samplers[0].interpolation
    rows = len(times) * (3 if interpolation == "CUBICSPLINE" else 1)
    outputs = [
        asset.array(sampler.output, *([PART_WIDTHS[part]] if part in PART_WIDTHS else [1, 3])) for sampler in samplers
    ]
    if part == WEIGHTS and not len(outputs[0]) % rows:
        outputs = [outputs[0].reshape(rows, -1)]
    for sampler, output in zip(samplers, outputs, strict=True):
        if len(output) != rows:
            raise asset.damaged(f"accessor {sampler.output}", f"it has {len(output):,} values for {len(times):,} keys")
    with np.errstate(invalid="ignore"):
        values = np.array(outputs, dtype=float)
    sound = (np.abs(values) <= MAX_MAGNITUDE).all(axis=(1, 2))
    if not sound.all():
        raise asset.damaged(f"accessor {samplers[sound.argmin()].output}", "a key is absurdly large or not a number")
    return Tracks(part, interpolation, times, (values[..., FROM_XYZW] if part == "rotation" else values).swapaxes(0, 1))
