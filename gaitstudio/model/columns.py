"""Groups of channels as columns of numbers that can be averaged across clips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, dot
from gaitstudio.model.channels import AXES, part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import UNCHANGED, channel_curves, sample_channels, sample_rotations

TURNS = ("rotation", "quaternion")


@dataclass(frozen=True, eq=False)
class Columns:
    """A rotation is four columns, whatever its channels are. A plain channel is a target with no part."""

    parts: tuple[tuple[str, str], ...]
    pattern: Clip  # whose rotation modes the result takes

    @classmethod
    def of(cls, clips: Sequence[Clip], targets: Iterable[str], plain: Iterable[str] = ()) -> "Columns":
        """Every part of those targets that any of the clips has keys on."""
        found = [
            (target, "quaternion" if part in TURNS else part)
            for target in targets
            for clip in clips
            for part in sorted(clip.parts.get(target, ()))
        ]
        return cls(tuple(dict.fromkeys([*found, *((name, "") for name in plain)])), clips[0])

    @cached_property
    def slices(self) -> dict[tuple[str, str], slice]:
        edges = accumulate((len(AXES.get(part, "-")) for _, part in self.parts), initial=0)
        return {part: slice(*pair) for part, pair in zip(self.parts, pairwise(edges), strict=True)}

    @cached_property
    def _channels(self) -> list[str]:
        """The name of each column."""
        return [name for target, part in self.parts for name in (part_channels(target, part) if part else [target])]

    @cached_property
    def _turning(self) -> tuple[list[str], Ints, Floats]:
        """The targets that turn, their (targets, 4) columns, and the rotation with which the pattern starts each."""
        starts = {target: columns.start for (target, part), columns in self.slices.items() if part == "quaternion"}
        first = sample_rotations(self.pattern, list(starts), np.array([self.pattern.start]))[..., 0]
        return list(starts), np.array(list(starts.values()), dtype=int)[:, None] + np.arange(4), first

    def sample(self, clip: Clip, frames: Floats) -> Floats:
        values, (targets, turning, like) = np.empty((len(frames), len(self._channels))), self._turning
        values[:, turning] = same_side(sample_rotations(clip, targets, frames).transpose(2, 0, 1), like)
        others = np.delete(np.arange(len(self._channels)), turning.ravel()).tolist()
        values[:, others] = sample_channels(clip, [self._channels[column] for column in others], frames).T
        return values

    def curves(self, frames: Floats, values: Floats) -> dict[str, Curve]:
        """Dense curves. A part that never changes gets a single key."""
        values = np.asfortranarray(values)  # a column at a time from here on
        moves, channels = (np.ptp(values, axis=0) > UNCHANGED).tolist(), dict[str, Floats]()
        for (target, part), columns in self.slices.items():
            names, block = self._channels[columns], values[: None if any(moves[columns]) else 1, columns]
            if part == "quaternion":
                names, block = rotation_channels(self.pattern, target, quat.normalised(block))
            channels.update(zip(names, block.T, strict=True))
        return channel_curves(frames, channels)


def same_side(turns: Floats, like: Floats) -> Floats:
    """A continuous run of quaternions on the side of `like`, so that their averages take the short way."""
    turns = quat.continuous(turns)
    return turns * np.where(dot(turns.sum(axis=0), like) < 0, -1.0, 1.0)[..., None]


def rotation_channels(pattern: Clip, target: str, turns: Floats) -> tuple[list[str], Floats]:
    """The names and values of the channels that hold these turns: Euler angles if the pattern has them."""
    parts = pattern.parts.get(target, set())
    if "rotation" in parts and "quaternion" not in parts:
        return part_channels(target, "rotation"), quat.to_euler_track(turns, pattern.rotation_orders.get(target, "XYZ"))
    return part_channels(target, "quaternion"), quat.continuous(turns)
