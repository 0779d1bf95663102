"""Adds sparse keys to a walk.

A joint's offset is along its own axes. A control's is along the root's, so that it means the same on any path.
"""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.curves.merging import with_frames
from gaitstudio.engines.layers.foot_offsets import keys_on_steps
from gaitstudio.engines.layers.placed import Envelope, Shot, with_parts
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats, length, runs, turned
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.columns import rotation_channels
from gaitstudio.model.layers import FootTiming
from gaitstudio.model.sampling import sample_channel, sample_part, sample_rotation
from gaitstudio.rig.foot_keys import typed_curves
from gaitstudio.rig.holds import held_mask, held_spans, is_typed
from gaitstudio.rig.locking import lock_offsets


@dataclass(frozen=True)
class Offsets:
    curves: tuple[tuple[str, Curve], ...]
    delay: float  # frames by which its waypoint has moved since the keys were set
    envelope: Envelope
    feet: tuple[FootTiming, ...] = ()

    def over(self, clip: Clip, shot: Shot) -> Clip:
        curves = {name: with_frames(curve, curve.frames + self.delay) for name, curve in self.curves}
        timings = [timing.delayed(self.delay) for timing in self.feet]
        curves |= keys_on_steps(curves, timings, clip, shot.track, shot.rig.leg_length)
        # A foot's keys may have left the layer's range.
        ends = [float(frame) for curve in curves.values() for frame in curve.frames[[0, -1]]]
        first, last = min([self.envelope.first, *ends]), max([self.envelope.last, *ends])
        keys, frames = Clip("", curves), shot.frames
        weight = replace(self.envelope, first=first, last=last).at(frames)[:, None]
        parts = dict[tuple[str, str], Floats]()
        for target, own in keys.parts.items():
            shift: Floats = weight * sample_part(keys, target, "location", frames)
            turn: Floats = weight * quat.to_rotation_vector(sample_rotation(keys, target, frames))
            is_joint = target in shot.rig.skeleton.indices
            if not is_joint and target not in clip.parts:
                continue
            if not is_joint:
                shift, turn = turned(shift, _headings(clip, shot, target)), turned(turn, shot.heading)
            if is_typed(clip, target):
                clip = _foot_moved(clip, shot, target, shift, turn, is_joint)
                continue
            if "location" in own:
                parts[target, "location"] = sample_part(clip, target, "location", frames) + shift
            if own & {"rotation", "quaternion"}:
                pair = sample_rotation(clip, target, frames), quat.from_rotation_vector(turn)
                parts[target, "quaternion"] = quat.multiply(*(pair if is_joint else pair[::-1]))
            if "scale" in own:
                factor = 1 + weight * (sample_part(keys, target, "scale", frames) - 1)
                parts[target, "scale"] = sample_part(clip, target, "scale", frames) * factor
        plain = {
            name: sample_channel(clip, name, frames) + weight[:, 0] * sample_channel(keys, name, frames)
            for name in keys.plain_channels
        }
        return with_parts(clip, frames, parts | {(name, ""): values[:, None] for name, values in plain.items()})


def _headings(clip: Clip, shot: Shot, control: str) -> Floats:
    """The root's, but throughout a plant that of its middle frame, so that a steady offset does not swing round."""
    heading = shot.heading
    if is_typed(clip, control):
        for start, stop in runs(held_mask(clip, control, shot.frames)).tolist():
            heading[start:stop] = heading[(start + stop - 1) // 2]
    return heading


def _foot_moved(clip: Clip, shot: Shot, control: str, shift: Floats, turn: Floats, is_joint: bool) -> Clip:
    """A plant moves as a whole. A tilt becomes a roll, which pivots on the sole and so may change within it."""
    frames, before = shot.frames, sample_rotation(clip, control, shot.frames)
    held = held_mask(clip, control, frames)
    if is_joint:
        rotation = quat.multiply(before, quat.from_rotation_vector(_whole_plants(turn, held)))
    else:
        rotation = quat.multiply(quat.from_yaw(_whole_plants(turn[:, 2:], held)[:, 0]), before)
    location = sample_part(clip, control, "location", frames) + _whole_plants(shift, held)
    names, angles = rotation_channels(clip, control, rotation)
    names, values = part_channels(control, "location") + names, np.hstack([location, angles])
    spans, fps = held_spans(clip, control), float(shot.track.fps)
    clip = clip.with_curves(typed_curves(names, frames, values, spans, shot.rig.leg_length, fps))
    if is_joint or not turn[:, :2].any():
        return clip
    tilt = quat.from_rotation_vector(quat.rotate(quat.inverse(rotation), turn * [1, 1, 0]))
    roll = quat.multiply(tilt, quat.from_rotation_vector(sample_part(clip, control, "roll", frames)))
    return with_parts(clip, frames, {(control, "roll"): quat.to_rotation_vector(roll)})


def _whole_plants(offsets: Floats, held: Bools) -> Floats:
    """Each plant takes the largest offset within it, and the swings take up the difference."""
    return offsets + lock_offsets(offsets, held, lambda rows: offsets[rows][length(offsets[rows]).argmax()])
