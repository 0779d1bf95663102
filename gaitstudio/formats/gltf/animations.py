"""Clips as glTF animations."""

from contextlib import suppress

import numpy as np

from gaitstudio.curves.curve import CycleMode, Extrapolation, Interpolation
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.clips import RATE
from gaitstudio.formats.gltf.compression import UnsupportedCompression
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.nodes import TO_XYZW, holds_curve
from gaitstudio.formats.gltf.targets import NodeTarget
from gaitstudio.formats.gltf.tracks import CURVE, WEIGHTS, channel_target, key_times
from gaitstudio.formats.selection import output_rate, output_times
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.sampling import morph_weights, sample_channel
from gaitstudio.model.skin import Morph

STATIC_TOLERANCE = 1e-7  # a part that changes less than this needs only its two ends


class AnimationWriter:
    """Builds one animation, which starts at time 0."""

    def __init__(self, builder: Builder, clip: Clip, frames: Floats, options: ExportSettings) -> None:
        self.builder, self.clip, self.frames, self.options = builder, clip, frames, options
        self.times = output_times(clip, frames)
        self.inputs: dict[bytes, int] = {}
        rate = float(output_rate(clip, options))
        self.animation: Json = {"name": clip.name, "channels": [], "samplers": [], "extras": {RATE: rate}}

    def add_poses(self, motion: Motion, targets: list[NodeTarget]) -> None:
        """Joints that stay still are keyed too: an engine would leave them as the previous clip did."""
        for target in targets:
            self.options.cancel()
            own = (part[:, target.joint] for part in (motion.location, motion.rotation, motion.scale))
            location, rotation, scale = target.local(*own)
            parts = {"translation": location, "rotation": quat.continuous(rotation)[:, TO_XYZW], "scale": scale}
            for part, values in parts.items():
                rows = (
                    slice(None)
                    if np.ptp(values, axis=0).max() > STATIC_TOLERANCE
                    else slice(None, None, max(len(values) - 1, 1))
                )
                self._add({"node": target.node, "path": part}, self.times[rows], values[rows])

    def add_curve(self, name: str) -> None:
        """A curve of straight or stepped segments keeps its own keys, and so its sharp edges."""
        curve, frames = self.clip.curves[name], self.frames
        stepped = bool((curve.interpolation[:-1] == Interpolation.CONSTANT).all())
        straight = stepped or bool((curve.interpolation[:-1] == Interpolation.LINEAR).all())
        held = (
            curve.extrapolation == Extrapolation.CONSTANT and curve.cycle_before == curve.cycle_after == CycleMode.NONE
        )
        if straight and held and self.options.rate is None:
            inner = curve.frames[(curve.frames > frames[0]) & (curve.frames < frames[-1])]
            frames = np.concatenate([frames[:1], inner, frames[-1:]])
        # The X of a node's position is the one form of a curve that every reader takes.
        values = np.outer(sample_channel(self.clip, name, frames), [1, 0, 0])
        target = {"node": self._curve_node(name), "path": "translation"}
        self._add(target, output_times(self.clip, frames), values, "STEP" if stepped else "LINEAR")

    def add_morphs(self, node: int, morphs: list[Morph]) -> None:
        if any(morph.channel in self.clip.curves for morph in morphs):
            weights = morph_weights(self.clip, morphs, self.frames)
            output = self.builder.add_accessor(weights.reshape(-1, 1))
            self._link({"node": node, "path": WEIGHTS}, self.times, output, "LINEAR")

    def keep_others(self, asset: Asset, index: int, old: Json, targets: list[NodeTarget]) -> None:
        """Carries over what we do not model, such as a moving light, from the animation that this one replaces."""
        typed, ours = asset.document.animations[index], {target.node for target in targets}
        ours |= {node for node, described in enumerate(asset.document.nodes) if holds_curve(described)}
        written = [channel["target"] for channel in self.animation["channels"]]
        others = [
            number
            for number, channel in enumerate(typed.channels)
            if not _is_ours(channel, ours) and old["channels"][number]["target"] not in written
        ]
        if not others:
            return
        with suppress(UnsupportedCompression):
            inputs = {sampler.input: key_times(asset, sampler.input) for sampler in typed.samplers}
            start = min((times[0] for times in inputs.values()), default=0.0)
            if self.frames[0] != 0:  # their keys would fall before time 0
                return
            for number in others:
                sampler = asset.item(typed.samplers, typed.channels[number].sampler, "animation sampler")
                times = inputs[sampler.input] - start
                if times[-1] <= self.times[-1] + 1 / float(self.clip.fps):
                    self._link(old["channels"][number]["target"], times, sampler.output, sampler.interpolation)

    def _add(self, target: Json, times: Floats, values: Floats, interpolation: str = "LINEAR") -> None:
        distinct = np.diff(times.astype(np.float32), append=np.inf) > 0
        self._link(target, times[distinct], self.builder.add_accessor(values[distinct]), interpolation)

    def _link(self, target: Json, times: Floats, output: int, interpolation: str) -> None:
        if (key := times.tobytes()) not in self.inputs:
            self.inputs[key] = self.builder.add_accessor(times[:, None], bounds=True)
        self.animation["channels"].append({"sampler": len(self.animation["samplers"]), "target": target})
        self.animation["samplers"].append({"input": self.inputs[key], "output": output, "interpolation": interpolation})

    def _curve_node(self, name: str) -> int:
        for index, node in enumerate(self.builder.document["nodes"]):
            if node.get("name") == name and isinstance(node.get(CURVE), dict) and name in node[CURVE]:
                return index
        return self.builder.add_top_node({"name": name, CURVE: {name: 0.0}})


def _is_ours(channel: schema.Channel, nodes: set[int]) -> bool:
    target = channel_target(channel)
    return target is not None and (target[1] == CURVE or target[0] in nodes)
