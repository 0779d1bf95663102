"""A glTF's animations as clips of dense curves."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePath

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curve
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.compression import UnsupportedCompression
from gaitstudio.formats.gltf.joints import Joints, to_our_space
from gaitstudio.formats.gltf.morphs import mesh_names, morph_targets
from gaitstudio.formats.gltf.tracks import CURVE, PART_WIDTHS, WEIGHTS, Tracks, key_times, node_channels, read_tracks
from gaitstudio.formats.names import distinct_names, printable
from gaitstudio.formats.rates import FRAME_TOLERANCE, MAX_FPS, MIN_FPS, exact_rate, frames_through, rate_of_times
from gaitstudio.formats.types import ReadOptions
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.skin import morph_channel

STILL_WEIGHT = 1e-6
RATE = "fps"  # the custom property in which our own files state an animation's frame rate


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
    try:
        keys = [_find_keys(asset, joints, animation) for animation in animations]
        usual = rate_of_times(max((found.times for found in keys), key=len)) if keys else DEFAULT_FPS
        clips, total = [], 0.0
        for name, animation, found in zip(clip_names(asset), animations, keys, strict=True):
            options.cancel()
            fps = options.fps or _stated_rate(animation) or rate_of_times(found.times, usual)
            length = float(found.times[-1] - found.times[0]) * float(fps)
            total += length
            check_frames(total, f"{asset.name}, up to the clip {name}", len(joints.nodes))
            clips.append(_clip(asset, joints, found, name, fps, frames_through(length)))
    except UnsupportedCompression:
        asset.warn("its compressed animation needs `pip install gaitstudio[compression]`, and was left out.")
        return []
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
    rests = skeleton.rest_location, skeleton.rest_rotation, skeleton.rest_scale
    parts = {part: np.repeat(rest[None], len(frames), axis=0) for part, rest in zip(PART_WIDTHS, rests, strict=True)}
    for (part, source, _), samplers in keys.groups.items():
        tracks = read_tracks(asset, part, keys.inputs[source], list(samplers.values()))
        parts[part][:, list(samplers)] = to_our_space(joints, list(samplers), part, tracks.at(times))
    animated = sorted({joint for samplers in keys.groups.values() for joint in samplers})
    curves = motion_curves(skeleton, Motion(frames, fps, *parts.values()), animated) if animated else {}
    for curve, sampler in keys.curves.items():
        tracks = read_tracks(asset, CURVE, keys.inputs[sampler.input], [sampler])
        curves[curve] = _plain_curve(tracks, start, float(fps), frames)
    for node, sampler in keys.morphs.items():
        weights, mesh = (
            read_tracks(asset, WEIGHTS, keys.inputs[sampler.input], [sampler]).at(times),
            mesh_names(asset)[node],
        )
        for (morph, resting), column in zip(morph_targets(asset, node), weights[:, 0].T, strict=False):
            if np.abs(column - resting).max() > STILL_WEIGHT:
                curves[morph_channel(mesh, morph)] = dense_curve(frames, column)
    return Clip(name, curves, 0.0, float(frames[-1]), fps)


def _plain_curve(tracks: Tracks, start: float, fps: float, frames: Floats) -> Curve:
    if tracks.interpolation == "CUBICSPLINE":
        return dense_curve(frames, tracks.at(start + frames / fps)[:, 0, 0])
    own = (tracks.times - start) * fps
    own = np.where(np.abs(own - np.round(own)) < FRAME_TOLERANCE, np.round(own), own)
    last = np.diff(own, append=np.inf) > 0
    mode = Interpolation.CONSTANT if tracks.interpolation == "STEP" else Interpolation.LINEAR
    return dense_curve(own[last], tracks.values[last, 0, 0], mode)
