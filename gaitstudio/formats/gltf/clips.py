"""A glTF's animations as clips of dense curves."""

from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import PurePath

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curve
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.container import LOOP, RATE
from gaitstudio.formats.gltf.joints import Joints, to_our_space
from gaitstudio.formats.gltf.morphs import mesh_names, morph_targets
from gaitstudio.formats.gltf.tracks import CURVE, PART_WIDTHS, WEIGHTS, Tracks, key_times, node_channels, read_tracks
from gaitstudio.formats.names import distinct_names, printable
from gaitstudio.formats.rates import FRAME_TOLERANCE, MAX_FPS, MIN_FPS, exact_rate, frames_through, rate_of_times
from gaitstudio.formats.types import ReadOptions
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import DEFAULT_FPS, FRAME_SLACK, Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import morph_channel

STILL_WEIGHT = 1e-6
MAX_JUMP_SHARE = 0.05  # of a frame, and of the gap before: linear keys that lie closer than this stand for a step


@dataclass(frozen=True, eq=False)
class _Keys:
    """One animation's channels, before any of their values are read."""

    groups: dict[tuple[str, int, str], dict[int, schema.Sampler]]  # by part, input and interpolation, then by joint
    curves: dict[str, schema.Sampler]
    morphs: dict[int, schema.Sampler]  # by node
    inputs: dict[int, Floats]
    times: Floats  # of all its keys, rising


def clip_names(asset: Asset) -> list[str]:
    names, stem = [animation.name or "" for animation in asset.document.animations], PurePath(asset.name).stem
    return distinct_names(names, [stem] if len(names) == 1 else (f"{stem}_{index}" for index in range(len(names))))


def read_clips(asset: Asset, joints: Joints, options: ReadOptions) -> list[Clip]:
    animations = asset.document.animations
    keys = [_find_keys(asset, joints, animation) for animation in animations]
    usual = rate_of_times(max((found.times for found in keys), key=len)) if keys else DEFAULT_FPS
    clips, total = [], 0.0
    for name, animation, found in zip(clip_names(asset), animations, keys, strict=True):
        options.cancel()
        fps = options.fps or _stated_rate(animation) or rate_of_times(found.times, usual)
        length = float(found.times[-1] - found.times[0]) * float(fps)
        total += length
        check_frames(total, f"{asset.name}, up to the clip {name}", len(joints.nodes))
        clip = _clip(asset, joints, found, name, fps, frames_through(length))
        clips.append(replace(clip, loops=animation.extra(LOOP) is True))
    return clips


def _stated_rate(animation: schema.Animation) -> Fraction | None:
    stated = animation.extra(RATE)
    return exact_rate(stated, 1e-6) if isinstance(stated, int | float) and MIN_FPS <= stated <= MAX_FPS else None


def _find_keys(asset: Asset, joints: Joints, animation: schema.Animation) -> _Keys:
    joint_of = {node: joint for joint, node in enumerate(joints.nodes)}
    groups: dict[tuple[str, int, str], dict[int, schema.Sampler]] = defaultdict(dict)
    curves: dict[str, schema.Sampler] = {}
    understood, seen = 0, set()
    for node, part, name, sampler in node_channels(asset, animation):
        understood += 1
        if part != CURVE:
            if node in joint_of and (node, part) not in seen:
                seen.add((node, part))
                groups[part, sampler.input, sampler.interpolation][joint_of[node]] = sampler
        elif asset.item(asset.document.accessors, sampler.output, "accessor").type in ("SCALAR", "VEC3"):
            curves[printable(name if name not in curves else f"{name}_{node}")] = sampler
    morphs = {
        shown: asset.item(animation.samplers, channel.sampler, "animation sampler")
        for channel in animation.channels
        if channel.target.path == WEIGHTS and (shown := channel.target.node) is not None and shown in mesh_names(asset)
    }
    if understood + len(morphs) < len(animation.channels):
        asset.warn("animated materials, lights and cameras are not shown. They stay in an exported glTF.")
    inputs = {index: key_times(asset, index) for index in {sampler.input for sampler in animation.samplers}}
    times = np.sort(np.concatenate(list(inputs.values()))) if inputs else np.zeros(1)
    return _Keys(groups, curves, morphs, inputs, times[np.diff(times, prepend=-np.inf) > 0])


def _clip(asset: Asset, joints: Joints, keys: _Keys, name: str, fps: Fraction, frames: Floats) -> Clip:
    """Frame 0 is the first key: the wait before it would make a loop stutter."""
    skeleton, start = joints.skeleton, float(keys.times[0])
    times = start + frames / float(fps)
    parts = _resting(skeleton, len(frames))
    stepped: dict[str, Curve] = {}
    for (part, source, _), samplers in keys.groups.items():
        tracks, which = read_tracks(asset, part, keys.inputs[source], list(samplers.values())), list(samplers)
        parts[part][:, which] = to_our_space(joints, which, part, tracks.at(times))
        if (steps := _steps(tracks, start, float(fps), frames)) is not None:
            check_frames(len(steps.frames), f"{asset.name}, the clip {name}", len(skeleton))
            own = _resting(skeleton, len(steps.frames))
            own[part][:, which] = to_our_space(joints, which, part, steps.values)
            found = motion_curves(skeleton, Motion(steps.frames, fps, *own.values()), which)
            stepped |= {name: steps.curve(curve.values) for name, curve in found.items() if len(curve) > 1}
    animated = sorted({joint for samplers in keys.groups.values() for joint in samplers})
    curves = motion_curves(skeleton, Motion(frames, fps, *parts.values()), animated) | stepped if animated else {}
    for curve, sampler in keys.curves.items():
        tracks = read_tracks(asset, CURVE, keys.inputs[sampler.input], [sampler])
        plain = _sampled(tracks, start, float(fps), frames) if tracks.is_cubic else _own_keys(tracks, start, float(fps))
        curves[curve] = plain.curve(plain.values[:, 0, 0])
    for node, sampler in keys.morphs.items():
        tracks, mesh = read_tracks(asset, WEIGHTS, keys.inputs[sampler.input], [sampler]), mesh_names(asset)[node]
        weights = _steps(tracks, start, float(fps), frames) or _sampled(tracks, start, float(fps), frames)
        for (morph, resting), column in zip(morph_targets(asset, node), weights.values[:, 0].T, strict=False):
            if np.abs(column - resting).max() > STILL_WEIGHT:
                curves[morph_channel(mesh, morph)] = weights.curve(column)
    return Clip(name, curves, 0.0, float(frames[-1]), fps)


def _resting(skeleton: Skeleton, count: int) -> dict[str, Floats]:
    rests = skeleton.rest_location, skeleton.rest_rotation, skeleton.rest_scale
    return {part: np.repeat(rest[None], count, axis=0) for part, rest in zip(PART_WIDTHS, rests, strict=True)}


@dataclass(frozen=True, eq=False)
class _Keyed:
    """Tracks as the keys that their curves will have."""

    frames: Floats
    values: Floats  # (keys, tracks, width)
    held: Bools  # until the next key

    def curve(self, values: Floats) -> Curve:
        modes = np.where(self.held, Interpolation.CONSTANT, Interpolation.LINEAR).astype(np.uint8)
        return replace(dense_curve(self.frames, values), interpolation=modes)


def _sampled(tracks: Tracks, start: float, fps: float, frames: Floats) -> _Keyed:
    return _Keyed(frames, tracks.at(start + frames / fps), np.zeros(len(frames), bool))


def _own_keys(tracks: Tracks, start: float, fps: float) -> _Keyed:
    own = (tracks.times - start) * fps
    own = np.where(np.abs(own - np.round(own)) < FRAME_TOLERANCE, np.round(own), own)
    last = np.diff(own, append=np.inf) > 0
    return _Keyed(own[last], tracks.values[last], np.full(last.sum(), tracks.interpolation == "STEP"))


def _steps(tracks: Tracks, start: float, fps: float, frames: Floats) -> _Keyed | None:
    """Keys for tracks that jump, else None. One that moves too has to be LINEAR, with two keys close together."""
    if tracks.interpolation == "STEP":
        return _own_keys(tracks, start, fps) if (tracks.values != tracks.values[0]).any() else None
    own = (tracks.times - start) * fps
    gaps = np.diff(own)
    jumps = 1 + np.flatnonzero((gaps[1:] > FRAME_SLACK) & (gaps[1:] < MAX_JUMP_SHARE * np.minimum(gaps[:-1], 1)))
    if tracks.is_cubic or not len(jumps):
        return None
    pairs = np.array([own[jumps], own[jumps + 1]])
    pairs = np.where(np.abs(pairs - np.round(pairs)) < FRAME_SLACK / 2, np.round(pairs), pairs)
    every = np.union1d(frames, pairs)
    return replace(_sampled(tracks, start, fps, every), held=np.isin(every, pairs[0]))
