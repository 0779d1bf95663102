"""Clips as glTF animations."""

from collections.abc import Iterable

import numpy as np

from gaitstudio.curves.curve import CycleMode, Extrapolation, Interpolation
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import LOOP, RATE, Json
from gaitstudio.formats.gltf.nodes import TO_XYZW, holds_curve
from gaitstudio.formats.gltf.targets import NodeTarget, local_tracks
from gaitstudio.formats.gltf.tracks import CURVE, PART_WIDTHS, WEIGHTS, channel_target, key_times
from gaitstudio.formats.selection import output_rate, output_times
from gaitstudio.formats.steps import Samples
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, Ints
from gaitstudio.maths.batches import in_batches
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.motion import Motion
from gaitstudio.model.sampling import morph_weights, sample_channel
from gaitstudio.model.skin import Morph


class AnimationWriter:
    """Builds one animation, which starts at time 0."""

    def __init__(self, builder: Builder, clip: Clip, frames: Floats, options: ExportSettings) -> None:
        self.builder, self.clip, self.frames, self.options = builder, clip, frames, options
        self.times = output_times(clip, frames)
        self.inputs: dict[bytes, int] = {}
        self._key_times: dict[tuple[Samples, bytes, bool], tuple[Ints, Floats]] = {}
        rate = float(output_rate(clip, options))
        self.animation: Json = {"name": clip.name, "channels": [], "samplers": [], "extras": {RATE: rate}}
        whole = options.frame_range in (None, (clip.start, clip.end))
        if whole and (clip.loops or clip.role == ClipRole.CYCLE):
            self.animation["extras"][LOOP] = True

    def samples(self, channels: Iterable[str]) -> Samples:
        """Where to sample what these channels move, so that their steps stay sharp."""
        heard = (name for name in channels if name in self.clip.curves and name not in self.clip.muted)
        return Samples.of((self.clip.curves[name] for name in heard), self.frames)

    def add_poses(self, samples: Samples, motion: Motion, targets: list[NodeTarget]) -> None:
        """Joints that stay still are keyed too: an engine would leave them as the previous clip did."""
        for some in in_batches(targets, len(motion)):
            self.options.cancel()
            tracks = zip(PART_WIDTHS, local_tracks(some, motion), strict=True)
            parts = {part: _keyed(part, samples, values) for part, values in tracks}
            for index, target in enumerate(some):
                for part, keyed in parts.items():
                    self._add({"node": target.node, "path": part}, samples, *keyed[index])

    def add_track(self, node: int, part: str, samples: Samples, values: Floats) -> None:
        """Animate a part of a node. `values` is (samples, width), and a rotation has w first."""
        self._add({"node": node, "path": part}, samples, *_keyed(part, samples, values[:, None])[0])

    def add_curve(self, name: str) -> int:
        """Returns its node. A curve of straight or stepped segments keeps its own keys, and so its sharp edges."""
        curve, frames = self.clip.curves[name], self.frames
        stepped = bool((curve.interpolation[:-1] == Interpolation.CONSTANT).all())
        straight = stepped or bool((curve.interpolation[:-1] == Interpolation.LINEAR).all())
        held = (
            curve.extrapolation == Extrapolation.CONSTANT and curve.cycle_before == curve.cycle_after == CycleMode.NONE
        )
        samples, node = Samples.of((), frames), self.curve_node(name)
        if not (straight and held):
            samples = self.samples([name])
        elif self.options.rate is None:
            inner = curve.frames[(curve.frames > frames[0]) & (curve.frames < frames[-1])]
            samples = Samples.of((), np.concatenate([frames[:1], inner, frames[-1:]]))
        # The X of a node's position is the one form of a curve that every reader takes.
        values = np.outer(sample_channel(self.clip, name, samples.frames), [1, 0, 0])
        self._add({"node": node, "path": "translation"}, samples, values, samples.keys(values)[0], stepped)
        return node

    def add_morphs(self, node: int, morphs: list[Morph]) -> None:
        if any(morph.channel in self.clip.curves for morph in morphs):
            samples = self.samples(morph.channel for morph in morphs)
            self.add_track(node, WEIGHTS, samples, morph_weights(self.clip, morphs, samples.frames))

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
        if not others or self.frames[0] != 0:  # their keys would fall before time 0
            return
        inputs = {sampler.input: key_times(asset, sampler.input) for sampler in typed.samplers}
        start = min((times[0] for times in inputs.values()), default=0.0)
        for number in others:
            sampler = asset.item(typed.samplers, typed.channels[number].sampler, "animation sampler")
            times = inputs[sampler.input] - start
            if times[-1] <= self.times[-1] + 1 / float(self.clip.fps):
                self._link(old["channels"][number]["target"], times, sampler.output, sampler.interpolation)

    def _add(self, target: Json, samples: Samples, values: Floats, rows: Bools, stepped: bool) -> None:
        if (key := (samples, rows.tobytes(), stepped)) not in self._key_times:
            times = output_times(self.clip, samples.frames[rows]).astype(np.float32)
            if stepped:  # a time that was rounded up would show the step a frame late
                times[1:-1] = np.nextafter(times[1:-1], np.float32(0))
            distinct = np.diff(times, append=np.inf) > 0
            self._key_times[key] = np.flatnonzero(rows)[distinct], times[distinct]
        kept, times = self._key_times[key]
        values = values[kept].reshape(-1, 1) if target["path"] == WEIGHTS else values[kept]
        self._link(target, times, self.builder.add_accessor(values), "STEP" if stepped else "LINEAR")

    def _link(self, target: Json, times: Floats, output: int, interpolation: str) -> None:
        if (key := times.tobytes()) not in self.inputs:
            self.inputs[key] = self.builder.add_accessor(times[:, None], bounds=True)
        self.animation["channels"].append({"sampler": len(self.animation["samplers"]), "target": target})
        self.animation["samplers"].append({"input": self.inputs[key], "output": output, "interpolation": interpolation})

    def curve_node(self, name: str) -> int:
        for index, node in enumerate(self.builder.document["nodes"]):
            if node.get("name") == name and isinstance(node.get(CURVE), dict) and name in node[CURVE]:
                return index
        return self.builder.add_top_node({"name": name, CURVE: {name: 0.0}})


def _keyed(part: str, samples: Samples, tracks: Floats) -> list[tuple[Floats, Bools, bool]]:
    """For each of the (samples, tracks, width): its values as the file has them, its keys, and whether they step."""
    if part == "rotation":
        tracks = quat.continuous(tracks)[..., TO_XYZW]
    return [(values, *keys) for values, keys in zip(tracks.swapaxes(0, 1), samples.keys_of_each(tracks), strict=True)]


def _is_ours(channel: schema.Channel, nodes: set[int]) -> bool:
    target = channel_target(channel)
    return target is not None and (target[1] == CURVE or target[0] in nodes)
