"""Keeps a swinging foot within what the animator's cycle does: no wider from the other foot, and no more abrupt."""

from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import TINY, UP, Bools, Floats, length, unit
from gaitstudio.maths.signals import smooth_cover

NARROWING_FRAMES = 2
EASING_PASSES = 40


class Limits(NamedTuple):
    spread: float = np.inf  # level metres between a biped's ankles
    jolt: float = np.inf  # an ankle's acceleration, in metres a frame squared


def spread_of(ankles: Floats) -> float:
    return float(length(np.ptp(ankles[..., :2], axis=1)).max())


def jolt_of(ankles: Floats) -> float:
    return float(length(np.diff(ankles, 2, axis=0)).max(initial=0))


def narrowed(ankles: Floats, held: Bools, limits: Limits) -> Floats:
    """What brings a biped's (frames, legs, 3) ankles within the spread. Only free feet give."""
    if ankles.shape[1] != 2:
        return np.zeros_like(ankles)
    towards = (ankles[:, ::-1] - ankles) * (1 - UP)
    excess = smooth_cover(np.maximum(length(towards[:, 0]) - limits.spread, 0), NARROWING_FRAMES)
    # A foot gives less on the frames next to its plant, which it must still meet.
    free = 1 - smooth_cover(held * 1.0, 1) ** 2
    return unit(towards) * (excess[:, None] * free / np.maximum(free.sum(axis=1, keepdims=True), 1))[..., None]


def eased(ankles: Floats, held: Bools, room: Floats, limits: Limits) -> Floats:
    """What brings the ankles within the jolt, with a foot lowered by no more than the (frames, legs) `room` under it.

    A foot that is locked where her clip lets it skid would stop dead. It brakes over the frames before instead.
    """
    shift, free = np.zeros_like(ankles), (~held * 1.0)[..., None]
    give = np.maximum(free[:-2] + 4 * free[1:-1] + free[2:], 1)
    for _ in range(EASING_PASSES):
        bend = np.diff(ankles + shift, 2, axis=0)
        if (excess := np.maximum(length(bend) - limits.jolt, 0)).max(initial=0) < TINY:
            break
        pull = np.pad(unit(bend) * excess[..., None] / give, ((2, 2), (0, 0), (0, 0)))
        shift -= 0.7 * free * np.diff(pull, 2, axis=0)  # neighbours pull too, and a whole step would overshoot
        shift[..., 2] = np.maximum(shift[..., 2], -np.maximum(room, 0))
    return shift
