"""The typed keys of a foot control: EXTREME where it lands, JITTER until it lifts, and normal keys in its swings."""

import numpy as np

from gaitstudio.curves.build import curves_through
from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.curves.hermite import refined_keys, sample_slopes
from gaitstudio.maths.arrays import Floats, Ints, owners_and_ranks, runs
from gaitstudio.rig.holds import ON_KEY_FRAMES, spans_of, within_spans

KEY_SECONDS = 0.15  # between keys
MAX_PLANT_GAPS = 3  # a long stand needs no more keys than a stance
TOLERANCE_LEGS = 0.004  # or twice as many radians: a curve that misses by more gets another key
STILL = 1e-7


def plant_types(frames: Floats, plants: Floats) -> Ints:
    """The types of keys on these rising frames that hold a foot through each of the (plants, 2) spans."""
    types = np.where(within_spans(plants, frames), KeyType.JITTER, KeyType.KEYFRAME)
    firsts = np.searchsorted(frames, plants[:, 0] - ON_KEY_FRAMES)
    firsts = firsts[(firsts < len(frames)) & (plants[:, 0] >= frames[0] - ON_KEY_FRAMES)]
    types[firsts[types[firsts] == KeyType.JITTER]] = KeyType.EXTREME
    return types


def typed_curves(
    names: list[str], frames: Floats, values: Floats, plants: Floats, leg_length: float, fps: float, locked: bool = True
) -> dict[str, Curve]:
    """Fit sparse typed keys to a control whose pose is known on every frame, and which is held in (plants, 2) spans.

    `values` is (frames, channels): the location, then the rotation. One that moves in a plant is not typed, except
    for the location of a foot that is not `locked`.
    """
    held, values = within_spans(plants, frames), np.asfortranarray(values)
    edges = runs(held)
    knots = np.unique(np.concatenate([[0, len(frames) - 1], edges[:, 0], edges[:, 1] - 1]))
    gaps = np.diff(knots)
    counts = np.round(gaps / (KEY_SECONDS * fps))
    counts = np.where(held[knots[:-1]] & held[knots[:-1] + 1], counts.clip(1, MAX_PLANT_GAPS), np.maximum(counts, 2))
    gap, rank = owners_and_ranks(counts.astype(int))
    keys = np.union1d(knots, knots[gap] + np.round(gaps[gap] * rank / counts[gap]).astype(int))

    steps, holding = np.diff(values, axis=0), held[1:] & held[:-1]
    typed = np.abs(steps[holding]).max(axis=0, initial=0) < STILL
    typed[:3], typed[3:] = True, typed[3:].all()
    slopes = sample_slopes(values, holding[:, None] & typed & locked)
    tolerance = TOLERANCE_LEGS * np.where(np.arange(len(names)) < 3, leg_length, 2.0)
    keys = refined_keys(keys, values, slopes, lambda fitted: (np.abs(fitted - values) / tolerance).max(axis=1))
    types = plant_types(frames[keys], spans_of(held, frames))
    curves: dict[str, Curve] = {}
    for columns, kinds in ((typed, types), (~typed, KeyType.KEYFRAME)):
        own = [name for name, chosen in zip(names, columns, strict=True) if chosen]
        curves |= curves_through(own, frames[keys], values[keys][:, columns], slopes[keys][..., columns], kinds)
    return curves
