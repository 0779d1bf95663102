"""Reads BVH. Its Euler channels become curves as they are, in each joint's own order."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.formats.bvh.guess import guess_unit, guess_up
from gaitstudio.formats.bvh.parser import BvhFile, Joint, parse
from gaitstudio.formats.bvh.stamp import read_stamp
from gaitstudio.formats.names import distinct_names, printable
from gaitstudio.formats.rates import MAX_FPS, MIN_FPS, exact_rate, frames_through
from gaitstudio.formats.space import unit_label, up_rotation, with_advice
from gaitstudio.formats.text import decode_text
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.limits import check_frames
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.motion import rest_matrices, world_positions
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.source import Source

ORDER_DETAIL = "order:"  # and a joint's name: the key of its rotation order in the source's details
GUESSING_FRAMES = 24
FLIP_RADIANS = np.radians(150)  # an angle that changes this much in one frame has wrapped or flipped


def read(path: Path, content: bytes, options: ReadOptions) -> Imported:
    warnings: list[str] = []
    parsed = parse(decode_text(content, path.name, "BVH", warnings), path.name)
    options.cancel()
    warnings += parsed.warnings
    stamp = read_stamp(parsed.frame_time_text)
    unit, up = options.unit or (stamp[0] if stamp else None), options.up or (stamp[1] if stamp else None)
    guessed = unit is None or up is None
    if unit is None or up is None:
        guessed_unit, guessed_up = _guess(parsed)
        told = [f"one unit as {unit_label(guessed_unit)}"] * (unit is None) + [f"{guessed_up.upper()} as up"] * (not up)
        doubt = f"{path.name}: BVH states no unit or up axis. Guessed {' and '.join(told)}."
        warnings.append(with_advice(doubt, path.name))
        unit, up = unit or guessed_unit, up or guessed_up
    skeleton = _skeleton(parsed.joints, unit, up)
    clips = []
    if len(parsed.values):
        fps = _rate(parsed)
        if fps is None and len(parsed.values) > 1:
            warnings.append(f"{path.name}: a frame time of {parsed.frame_time:g} s is unusable, so it was ignored.")
        clip = _clip(printable(path.stem), skeleton, parsed.joints, parsed.values, unit)
        clip = replace(clip, fps=fps or options.fps or DEFAULT_FPS)
        clips.append(_resampled(skeleton, clip, options.fps, path.name) if options.fps else clip)
    details = {ORDER_DETAIL + name: _order(joint) for name, joint in zip(skeleton.names, parsed.joints, strict=True)}
    source = Source(path.name, "bvh", content, unit, up, guessed, details=details)
    return Imported(skeleton, None, tuple(clips), source, tuple(warnings))


def _rate(parsed: BvhFile) -> Fraction | None:
    """A frame time is only as exact as its digits: 0.0333 is 30 frames a second."""
    if not 1 / MAX_FPS <= parsed.frame_time <= 1 / MIN_FPS:
        return None
    decimals = len(parsed.frame_time_text.replace(",", ".").partition(".")[2].rstrip("0"))
    rounding = 10.0 ** -min(max(decimals, 3), 7) / parsed.frame_time
    fps = 1 / parsed.frame_time
    if abs(fps - round(fps)) > 1e-9:  # neither 0.04 nor 0.008 is a rounded number
        for usual in (30, 60, 24, 120, 90, 240):
            if abs(fps - usual) < rounding * fps:
                return Fraction(usual)
    return exact_rate(fps, min(max(rounding, 1e-4), 2e-3))


def _guess(parsed: BvhFile) -> tuple[float, str]:
    skeleton = _skeleton(parsed.joints, 1.0, "z")
    poses = rest = rest_matrices(skeleton)[None, :, :3, 3]
    if len(parsed.values):
        some = parsed.values[:: -(-len(parsed.values) // GUESSING_FRAMES)]
        poses = world_positions(skeleton, sample_clip(skeleton, _clip("", skeleton, parsed.joints, some, 1.0)))
    return guess_unit(skeleton, poses), guess_up(skeleton, rest[0], poses)


def _skeleton(joints: list[Joint], unit: float, up: str) -> Skeleton:
    names = distinct_names([joint.name for joint in joints], (f"Joint_{index}" for index in range(len(joints))))
    parents = np.array([joint.parent for joint in joints])
    rotation = np.where(parents[:, None] < 0, up_rotation(up), quat.IDENTITY)
    location = quat.rotate(rotation, np.array([joint.offset for joint in joints]) * unit)
    tips = np.array([joint.tip for joint in joints]) * unit
    return Skeleton(tuple(names), parents, location, rotation, np.ones((len(joints), 3)), tips)


def _order(joint: Joint) -> str:
    """The file lists the outermost rotation first; we spell the innermost first."""
    listed = ["XYZ"[axis] for kind, axis, _ in joint.channels if kind == "rotation"]
    return "".join(reversed(dict.fromkeys([*listed, *"ZXY"])))


def _clip(name: str, skeleton: Skeleton, joints: list[Joint], values: Floats, unit: float) -> Clip:
    columns = values.T
    channels: dict[str, Floats] = {}
    orders = {}
    for target, joint in zip(skeleton.names, joints, strict=True):
        parts = {"location": np.zeros((3, len(values))), "rotation": _angles(joint, columns)}
        for kind, axis, column in joint.channels:
            if kind == "position":  # it replaces the offset
                parts["location"][axis] = (columns[column] - joint.offset[axis]) * unit
            elif kind == "scale":
                parts.setdefault("scale", np.ones((3, len(values))))[axis] = columns[column]
        for part, rows in parts.items():
            if (rows != (part == "scale")).any():
                channels.update(zip(part_channels(target, part), rows, strict=True))
        if _order(joint) != "XYZ":
            orders[target] = _order(joint)
    frames = np.arange(len(values), dtype=float)
    curves = dense_curves(frames, np.array(list(channels.values())).T) if channels else []
    return Clip(name, dict(zip(channels, curves, strict=True)), 0.0, float(frames[-1]), rotation_orders=orders)


def _angles(joint: Joint, columns: Floats) -> Floats:
    """(3, frames), in radians, and safe to interpolate."""
    turns = [(axis, np.radians(columns[column])) for kind, axis, column in joint.channels if kind == "rotation"]
    angles = np.zeros((3, columns.shape[1]))
    for axis, turn in turns:
        angles[axis] = turn
    repeats_an_axis = len({axis for axis, _ in turns}) < len(turns)
    if not repeats_an_axis and np.abs(np.diff(angles)).max(initial=0) < FLIP_RADIANS:
        return angles
    rotation = quat.IDENTITY
    for axis, turn in turns:
        rotation = quat.multiply(rotation, quat.from_axis_angle(np.eye(3)[axis], turn))
    return quat.to_euler_track(rotation, _order(joint)).T


def _resampled(skeleton: Skeleton, clip: Clip, fps: Fraction, file_name: str) -> Clip:
    if fps == clip.fps:
        return clip
    ratio = float(fps / clip.fps)
    check_frames(clip.end * ratio, file_name, len(skeleton))
    frames = frames_through(clip.end * ratio)
    motion = replace(sample_clip(skeleton, clip).at(frames / ratio), frames=frames, fps=fps)
    return Clip(clip.name, motion_curves(skeleton, motion), 0.0, float(frames[-1]), fps)
