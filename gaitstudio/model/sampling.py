"""Between curves and arrays, by forward kinematics alone. `rig.pose` adds the controls."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.curves.evaluate import evaluate_all
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.maths.batches import in_batches
from gaitstudio.model.channels import AXES, part_channels, resting_value
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, with_ancestors, with_joints
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Morph

UNCHANGED = 1e-7  # a part that strays less than this from rest, or from its first value, needs no more keys


def sample_channels(clip: Clip, names: Sequence[str], frames: Floats) -> Floats:
    """(channels, frames)."""
    values, by_count = np.empty((len(names), len(frames))), dict[int, dict[int, Curve]]()
    for row, name in enumerate(names):
        if (curve := clip.curves.get(name)) is None or name in clip.muted:
            values[row] = resting_value(name)
        elif (count := len(curve.frames)) == 1:
            values[row] = curve.values[0]
        else:
            by_count.setdefault(count, {})[row] = curve  # as many keys are mostly the same keys
    for curves in by_count.values():
        if len(curves) == len(names):
            return evaluate_all(list(curves.values()), frames)
        values[list(curves)] = evaluate_all(list(curves.values()), frames)
    return values


def sample_channel(clip: Clip, name: str, frames: Floats) -> Floats:
    return sample_channels(clip, [name], frames)[0]


def sample_part(clip: Clip, target: str, part: str, frames: Floats) -> Floats:
    """(frames, axes)."""
    return sample_channels(clip, part_channels(target, part), frames).T


def sample_parts(clip: Clip, targets: Sequence[str], part: str, frames: Floats) -> Floats:
    """(targets, axes, frames)."""
    names = [name for target in targets for name in part_channels(target, part)]
    return sample_channels(clip, names, frames).reshape(len(targets), len(AXES[part]), len(frames))


def sample_rotation(clip: Clip, target: str, frames: Floats) -> Floats:
    """(frames, 4)."""
    return sample_rotations(clip, [target], frames)[0].T


def sample_rotations(clip: Clip, targets: Sequence[str], frames: Floats) -> Floats:
    """(targets, 4, frames), from a target's quaternion channels if it has any, else from its Euler channels."""
    turns, by_order = np.empty((len(targets), 4, len(frames))), dict[str, list[int]]()
    for row, target in enumerate(targets):
        order = "" if "quaternion" in clip.parts.get(target, ()) else clip.rotation_orders.get(target, "XYZ")
        by_order.setdefault(order, []).append(row)
    for order, rows in by_order.items():
        values = sample_parts(clip, [targets[row] for row in rows], "rotation" if order else "quaternion", frames)
        values = values.swapaxes(0, 1).reshape(values.shape[1], -1).T
        values = quat.from_euler(values, order) if order else quat.normalised(values)
        values = values.T.reshape(4, len(rows), len(frames)).swapaxes(0, 1)
        if len(by_order) == 1:
            return values
        turns[rows] = values
    return turns


class Sampled(NamedTuple):
    """A clip's samples by joint: (frames, axes) for each part that has curves."""

    locations: dict[int, Floats]
    rotations: dict[int, Floats]
    scales: dict[int, Floats]


def sample_joints(skeleton: Skeleton, clip: Clip, frames: Floats, joints: Iterable[int] | None = None) -> Sampled:
    found, (after_rest, rest_axes) = Sampled({}, {}, {}), _rest_turns(skeleton)
    chosen = range(len(skeleton)) if joints is None else with_ancestors(skeleton, joints)

    def keyed(*parts: str) -> Iterator[tuple[list[int], list[str]]]:
        own = [joint for joint in chosen if not clip.parts.get(skeleton.names[joint], set()).isdisjoint(parts)]
        for some in in_batches(own, len(frames)):
            yield some, [skeleton.names[joint] for joint in some]

    for some, names in keyed("location"):
        places = skeleton.rest_location[some, :, None] + rest_axes[some] @ sample_parts(clip, names, "location", frames)
        found.locations.update(zip(some, places.swapaxes(1, 2), strict=True))
    for some, names in keyed("rotation", "quaternion"):
        turns = sample_rotations(clip, names, frames).swapaxes(1, 2) @ after_rest[some]
        found.rotations.update(zip(some, turns, strict=True))
    for some, names in keyed("scale"):
        scales = skeleton.rest_scale[some, :, None] * sample_parts(clip, names, "scale", frames)
        found.scales.update(zip(some, scales.swapaxes(1, 2), strict=True))
    return found


@cached_on("skeleton")
def _rest_turns(skeleton: Skeleton) -> tuple[Floats, Floats]:
    """Each joint's rest rotation as a matrix: for rows of quaternions, and for columns of vectors."""
    return quat.multiply(skeleton.rest_rotation[:, None], np.eye(4)), quat.to_matrix(skeleton.rest_rotation)


def resting_but(skeleton: Skeleton, frames: Floats, fps: Fraction, sampled: Sampled) -> Motion:
    """The rest pose on every frame, except for the parts that were sampled."""
    rests = skeleton.rest_location, skeleton.rest_rotation, skeleton.rest_scale
    location, rotation, scale = (
        with_joints(np.broadcast_to(rest, (len(frames), *rest.shape)), changes)
        for rest, changes in zip(rests, sampled, strict=True)
    )
    return Motion(np.array(frames, dtype=float), fps, location, rotation, scale)


def sample_clip(
    skeleton: Skeleton, clip: Clip, frames: Floats | None = None, joints: Iterable[int] | None = None
) -> Motion:
    """The joints' own channels, on every frame by default. With `joints`, all but them and their ancestors rest."""
    frames = clip.frames if frames is None else np.asarray(frames, dtype=float)
    return resting_but(skeleton, frames, clip.fps, sample_joints(skeleton, clip, frames, joints))


def motion_curves(skeleton: Skeleton, motion: Motion, joints: Iterable[int] | None = None) -> dict[str, Curve]:
    """Dense curves that `sample_clip` turns back into the motion.

    A part that stays at rest gets no curves, and one that never changes gets a single key.
    """
    channels: dict[str, Floats] = {}
    for some in in_batches(list(range(len(skeleton)) if joints is None else joints), len(motion)):
        parts = []
        for part, (values, rest) in _offsets_from_rest(skeleton, motion, some).items():
            low, high = values.min(axis=2), values.max(axis=2)
            keyed, moves = np.maximum(high - rest, rest - low).max(axis=1), (high - low).max(axis=1)
            parts.append((part, values, (keyed > UNCHANGED).tolist(), (moves > UNCHANGED).tolist()))
        for index, joint in enumerate(some):
            for part, values, keyed, moves in parts:
                if keyed[index]:
                    block = values[index] if moves[index] else values[index, :, :1].copy()
                    channels.update(zip(part_channels(skeleton.names[joint], part), block, strict=True))
    return channel_curves(motion.frames, channels)


def channel_curves(frames: Floats, channels: Mapping[str, Floats]) -> dict[str, Curve]:
    """Dense curves, in the same order. Each channel has a value for every frame, or only one for the first."""
    curves: dict[str, Curve] = {}
    for count in {len(values) for values in channels.values()}:
        names = [name for name, values in channels.items() if len(values) == count]
        columns = np.array([channels[name] for name in names]).T
        curves.update(zip(names, dense_curves(frames[:count], columns), strict=True))
    return {name: curves[name] for name in channels}


def _offsets_from_rest(
    skeleton: Skeleton, motion: Motion, joints: list[int]
) -> dict[str, tuple[Floats, Floats | float]]:
    """Each part's (joints, axes, frames) values as curves hold them, and what they are at rest."""
    location, rotation, scale = (
        part.transpose(1, 2, 0)[joints] for part in (motion.location, motion.rotation, motion.scale)
    )
    (after_rest, rest_axes), rest_scale = _rest_turns(skeleton), skeleton.rest_scale[joints, :, None]
    turn = quat.continuous((after_rest[joints] @ rotation).transpose(2, 0, 1)).transpose(1, 2, 0)
    turn[turn[:, 0, 0] < 0] *= -1
    return {
        "location": (rest_axes[joints].swapaxes(1, 2) @ (location - skeleton.rest_location[joints, :, None]), 0.0),
        "quaternion": (turn, quat.IDENTITY),
        "scale": (scale / np.where(rest_scale == 0, 1.0, rest_scale), 1.0),
    }


def morph_weights(clip: Clip, morphs: Sequence[Morph], frames: Floats) -> Floats:
    """(frames, morphs)."""
    weights = np.tile([morph.weight for morph in morphs], (len(frames), 1))
    for column, morph in enumerate(morphs):
        if morph.channel in clip.curves and morph.channel not in clip.muted:
            weights[:, column] = sample_channel(clip, morph.channel, frames)
    return weights
