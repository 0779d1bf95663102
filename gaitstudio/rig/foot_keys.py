"""Sparse typed keys for a foot control whose place is known on every frame."""

import numpy as np

from gaitstudio.curves.build import curves_through
from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.maths.arrays import Bools, Floats, Ints, owners_and_ranks, runs
from gaitstudio.maths.signals import worst_between
from gaitstudio.rig.holds import within_spans

KEY_SECONDS = 0.15  # between the keys of a swing
TOLERANCE_LEGS = 0.004  # or twice as many radians: a curve that misses by more gets another key
STILL = 1e-7


def typed_curves(
    names: list[str], frames: Floats, values: Floats, plants: Floats, leg_length: float, fps: float
) -> dict[str, Curve]:
    """EXTREME where each of the (plants, 2) spans starts, JITTER where it ends, and normal keys through the swings.

    `values` is (frames, channels): the location, then the rotation. One that moves in a plant is not typed.
    """
    held = within_spans(plants, frames)
    edges = runs(held)
    knots = np.unique(np.concatenate([[0, len(frames) - 1], edges[:, 0], edges[:, 1] - 1]))
    gaps = np.diff(knots)
    counts = np.where(held[knots[:-1]] & held[knots[:-1] + 1], 1, np.maximum(np.round(gaps / (KEY_SECONDS * fps)), 2))
    gap, rank = owners_and_ranks(counts.astype(int))
    keys = np.union1d(knots, knots[gap] + np.round(gaps[gap] * rank / counts[gap]).astype(int))

    steps, holding = np.diff(values, axis=0), held[1:] & held[:-1]
    typed = np.abs(steps[holding]).max(axis=0, initial=0) < STILL
    typed[:3], typed[3:] = True, typed[3:].all()
    slopes = _slopes(steps, holding[:, None] & typed)
    tolerance = TOLERANCE_LEGS * np.where(np.arange(len(names)) < 3, leg_length, 2.0)
    while len(more := worst_between((np.abs(_hermite(keys, values, slopes) - values) / tolerance).max(axis=1), keys)):
        keys = np.union1d(keys, more)
    types = np.where(
        held[keys], np.where(np.isin(keys, edges[:, 0]), KeyType.EXTREME, KeyType.JITTER), KeyType.KEYFRAME
    )
    curves: dict[str, Curve] = {}
    for columns, kinds in ((typed, types), (~typed, KeyType.KEYFRAME)):
        own = [name for name, chosen in zip(names, columns, strict=True) if chosen]
        curves |= curves_through(own, frames[keys], values[keys][:, columns], slopes[keys][..., columns], kinds)
    return curves


def _slopes(steps: Floats, holding: Bools) -> Floats:
    """(frames, 2, channels): before and after each frame. They differ only where a hold begins or ends."""
    sides = np.stack([np.vstack([steps[:1], steps]), np.vstack([steps, steps[-1:]])], axis=1)
    flat = np.stack([np.vstack([holding[:1], holding]), np.vstack([holding, holding[-1:]])], axis=1)
    return np.where(flat, 0.0, sides.mean(axis=1, keepdims=True))


def _hermite(keys: Ints, values: Floats, slopes: Floats) -> Floats:
    rows = np.arange(len(values))
    piece = np.minimum(np.searchsorted(keys, rows, side="right") - 1, len(keys) - 2)
    start, end = keys[piece], keys[piece + 1]
    span = (end - start)[:, None]
    t = (rows - start)[:, None] / span
    bulge = span * t * (1 - t) * ((1 - t) * slopes[start, 1] - t * slopes[end, 0])
    return values[start] + t * t * (3 - 2 * t) * (values[end] - values[start]) + bulge
