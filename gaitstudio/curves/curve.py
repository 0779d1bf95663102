"""A keyframe curve, stored as columns."""

from __future__ import annotations

from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints, freeze_arrays

SAME_FRAME = 0.01  # keys nearer than this are one key to every edit, as in Blender
DENSE_GAP_FRAMES = 1.01  # untyped keys that are no further apart are samples, not poses


class KeyType(IntEnum):
    """EXTREME plants a foot and JITTER holds it. No type changes how a curve evaluates."""

    KEYFRAME = 0
    EXTREME = 1
    BREAKDOWN = 2
    JITTER = 3
    MOVING_HOLD = 4
    GENERATED = 5


class Interpolation(IntEnum):
    CONSTANT = 0
    LINEAR = 1
    BEZIER = 2
    BACK = 3
    BOUNCE = 4
    CIRC = 5
    CUBIC = 6
    ELASTIC = 7
    EXPO = 8
    QUAD = 9
    QUART = 10
    QUINT = 11
    SINE = 12


class Easing(IntEnum):
    AUTO = 0
    EASE_IN = 1
    EASE_OUT = 2
    EASE_IN_OUT = 3


class HandleType(IntEnum):
    FREE = 0
    AUTO = 1
    VECTOR = 2
    ALIGNED = 3
    AUTO_CLAMPED = 4


class Extrapolation(IntEnum):
    CONSTANT = 0
    LINEAR = 1


class CycleMode(IntEnum):
    NONE = 0
    REPEAT = 1
    REPEAT_OFFSET = 2
    MIRROR = 3


_REPEATING = (CycleMode.REPEAT, CycleMode.REPEAT_OFFSET)


@dataclass(frozen=True, eq=False)
class Curve:
    """Keys in order of time. Every column has one row per key.

    `handles` holds where the handles are now, automatic ones included: evaluation never places them.
    Without handles, no key may be BEZIER.
    """

    frames: Floats
    values: Floats
    types: Ints  # KeyType
    interpolation: Ints  # Interpolation of the segment after each key
    easing: Ints  # Easing
    ids: Ints  # unique within the curve, and kept through edits, so that a selection survives them
    handle_types: Ints | None = None  # (keys, 2): left, right
    handles: Floats | None = None  # (keys, 2, 2): left or right, then frame or value
    extrapolation: Extrapolation = Extrapolation.CONSTANT
    cycle_before: CycleMode = CycleMode.NONE
    cycle_after: CycleMode = CycleMode.NONE

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def only_interpolation(self) -> int | None:
        """The interpolation that every segment has, or None if they differ."""
        modes = self.interpolation[: max(len(self) - 1, 1)]
        return int(modes[0]) if len(modes) and not np.count_nonzero(modes != modes[0]) else None

    @cached_property
    def has_holds(self) -> bool:
        """Whether any key is an EXTREME or a JITTER."""
        if not np.count_nonzero(self.types):
            return False
        return bool(((self.types == int(KeyType.EXTREME)) | (self.types == int(KeyType.JITTER))).any())

    @property
    def is_dense(self) -> bool:
        gaps = len(self.frames) - 1
        return gaps > 1 and self.frames[-1] - self.frames[0] <= DENSE_GAP_FRAMES * gaps and not self.has_holds

    @cached_property
    def is_level(self) -> bool:
        """Whether the curve has one value at all times."""
        if not len(self) or self.values[0] != self.values[-1] or (self.values != self.values[0]).any():
            return False
        rings = (self.interpolation == Interpolation.ELASTIC).any()  # it does so even between equal keys
        return not rings and (self.handles is None or bool((self.handles[..., 1] == self.values[0]).all()))

    @property
    def loops(self) -> bool:
        """Whether the first and the last key are one key of an endless cycle."""
        return self.cycle_before in _REPEATING and self.cycle_after in _REPEATING and len(self) > 1


def with_columns(curve: Curve, **columns: Floats | Ints) -> Curve:
    """`replace` for columns, several times as quickly. A file or an edit may make thousands of curves."""
    for column in columns.values():
        column.setflags(write=False)
    twin, own = object.__new__(Curve), vars(curve) | columns
    if len(own) > len(_FIELDS):  # what was worked out for this curve does not hold for the other
        own = {name: own[name] for name in _FIELDS}
    object.__setattr__(twin, "__dict__", own)
    return twin


_FIELDS = [each.name for each in fields(Curve)]


def dense_curves(frames: Floats, columns: Floats, interpolation: Interpolation = Interpolation.LINEAR) -> list[Curve]:
    """One curve without handles for each column of the (frames, curves) samples. They share all but their values."""
    zeros = np.zeros(len(frames), np.uint8)
    modes, ids = np.full(len(frames), interpolation, np.uint8), np.arange(len(frames))
    rows = np.ascontiguousarray(columns.T, dtype=float)
    frames = np.asarray(frames, dtype=float)
    shared = Curve(frames, frames, zeros, modes, zeros, ids)
    return [with_columns(shared, values=values) for values in rows]


def dense_curve(frames: Floats, values: Floats, interpolation: Interpolation = Interpolation.LINEAR) -> Curve:
    return dense_curves(frames, np.asarray(values)[:, None], interpolation)[0]
