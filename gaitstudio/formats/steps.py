"""Keeps stepped keys stepped in a format that holds samples.

What is written is the solved pose, in which a control's step may reach any joint. So a clip with stepped keys is also
sampled an instant before each frame and each step, and the samples themselves show which tracks jump.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation
from gaitstudio.maths.arrays import Bools, Floats

INSTANT_FRAMES = 0.01  # too short to see at any display rate
FLOAT32_STEPS = (
    2.0**-21
)  # a few, as a share of the time: late in a long clip an instant must be longer to be told apart
STILL = 1e-7  # a track that changes less than this has not moved
JUMP_SPEEDS = 5  # a jump is this many times as fast as the motion on either side of it


@dataclass(frozen=True, eq=False)
class Samples:
    frames: Floats  # rising
    regular: Bools  # those that were asked for
    instants: Bools  # of the gaps between the frames

    @classmethod
    def of(cls, curves: Iterable[Curve], frames: Floats) -> "Samples":
        """Just `frames`, unless some curve steps."""
        holding = (curve for curve in curves if np.count_nonzero(curve.interpolation) < len(curve))  # CONSTANT is 0
        steps = np.concatenate([frames[:0], *map(_step_frames, holding)])
        if not len(steps) or len(frames) < 2:
            return cls(frames, np.ones(len(frames), bool), np.zeros(len(frames) - 1, bool))
        instant = max(INSTANT_FRAMES, float(frames[-1] - frames[0]) * FLOAT32_STEPS)
        ends = np.union1d(frames[1:], steps[(steps > frames[0]) & (steps < frames[-1])])
        every = np.unique(np.concatenate([frames[:1], ends, np.maximum(ends - instant, frames[0])]))
        return cls(every, np.isin(every, frames), np.diff(every) < 1.5 * instant)

    def keys(self, values: Floats) -> tuple[Bools, bool]:
        """The rows of a (frames, width) track that it needs as keys, and whether each of those holds until the next."""
        return self.keys_of_each(values[:, None])[0]

    def keys_of_each(self, tracks: Floats) -> list[tuple[Bools, bool]]:
        """`keys` for (frames, tracks, width)."""
        columns, ends = np.ascontiguousarray(tracks.transpose(1, 2, 0)), np.zeros(len(tracks), bool)
        ends[[0, -1]] = True
        still, steps = (np.ptp(columns, axis=2).max(axis=1) <= STILL).tolist(), self.instants.any()
        return [
            (ends, False) if rests else self._with_jumps(own, ends) if steps else (self.regular, False)
            for rests, own in zip(still, columns, strict=True)
        ]

    def _with_jumps(self, columns: Floats, ends: Bools) -> tuple[Bools, bool]:
        changes = np.abs(np.diff(columns)).max(axis=0)
        if changes[~self.instants].max(initial=0) <= STILL:
            return ends | np.append(False, changes > STILL), True
        speeds = changes / np.diff(self.frames)
        around = np.pad(np.where(self.instants, 0, speeds), 1)
        jumps = self.instants & (changes > STILL) & (speeds > JUMP_SPEEDS * np.maximum(around[:-2], around[2:]))
        return self.regular | np.append(jumps, False) | np.append(False, jumps), False


def _step_frames(curve: Curve) -> Floats:
    held = curve.interpolation[:-1] == Interpolation.CONSTANT.value
    return curve.frames[1:][held & (np.diff(curve.values) != 0)]
