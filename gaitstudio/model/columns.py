"""Groups of channels as columns of numbers that can be averaged across clips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import AXES, part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import UNCHANGED, sample_channel, sample_part, sample_rotation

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

    @property
    def _slices(self) -> list[slice]:
        edges = accumulate((len(AXES.get(part, "-")) for _, part in self.parts), initial=0)
        return [slice(*pair) for pair in pairwise(edges)]

    def sample(self, clip: Clip, frames: Floats) -> Floats:
        blocks: list[Floats] = [np.zeros((len(frames), 0))]
        for target, part in self.parts:
            if part == "quaternion":
                like = sample_rotation(self.pattern, target, np.array([self.pattern.start]))[0]
                blocks.append(same_side(sample_rotation(clip, target, frames), like))
            else:
                blocks.append(
                    sample_part(clip, target, part, frames) if part else sample_channel(clip, target, frames)[:, None]
                )
        return np.hstack(blocks)

    def curves(self, frames: Floats, values: Floats) -> dict[str, Curve]:
        """Dense curves. A part that never changes gets a single key."""
        values = np.asfortranarray(values)  # a column at a time from here on
        moves = np.ptp(values, axis=0) > UNCHANGED
        curves: dict[str, Curve] = {}
        for (target, part), columns in zip(self.parts, self._slices, strict=True):
            rows = slice(None) if moves[columns].any() else slice(1)
            if part == "quaternion":
                names, block = rotation_channels(self.pattern, target, quat.normalised(values[rows, columns]))
            else:
                names, block = part_channels(target, part) if part else [target], values[rows, columns]
            curves.update(zip(names, dense_curves(frames if rows.stop is None else frames[:1], block), strict=True))
        return curves


def same_side(turns: Floats, like: Floats) -> Floats:
    """A continuous run of quaternions on the side of `like`, so that their averages take the short way."""
    turns = quat.continuous(turns)
    return turns if turns.mean(axis=0) @ like >= 0 else -turns


def rotation_channels(pattern: Clip, target: str, turns: Floats) -> tuple[list[str], Floats]:
    """The names and values of the channels that hold these turns: Euler angles if the pattern has them."""
    parts = pattern.parts.get(target, set())
    if "rotation" in parts and "quaternion" not in parts:
        return part_channels(target, "rotation"), quat.to_euler_track(turns, pattern.rotation_orders.get(target, "XYZ"))
    return part_channels(target, "quaternion"), quat.continuous(turns)
