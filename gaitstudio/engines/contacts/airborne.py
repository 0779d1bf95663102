"""Tells a foot that is still in the air from one that stands, without knowing where the ground is."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.engines.contacts.masks import mask_of
from gaitstudio.maths.arrays import Bools, Floats, Ints, runs, unit
from gaitstudio.maths.batches import over_spans

CLEAR_LEGS = 0.05  # a difference in height that neither noise nor the roll of a foot explains
MAX_REST_LEGS = 0.2  # above the standing foot. A foot that is never seen lower may rest on a step this high
MAX_SEAT_LEGS = 0.6  # feet may rest this high, on a chair
MIN_BOB_LEGS = 0.02
MAX_FLAT_RADIANS, STILL_LEGS = np.radians(12), 0.01
MAX_KICK_SECONDS, MIN_KICK_LEGS = 0.12, 0.5
LOOK_SECONDS = 1.0  # how far from a contact to look for where the foot came from and went


def without_airborne(planted: Bools, feet: Sequence[Floats], fps: float, leg_length: float) -> Bools:
    """`planted` (frames, feet) without the contacts that can only be in the air."""
    clear, look = CLEAR_LEGS * leg_length, max(1, round(LOOK_SECONDS * fps))
    spans, levels = [], []
    for mask, points in zip(planted.T, feet, strict=True):
        middle, lowest = points[..., 2].mean(axis=1), points[..., 2].min(axis=1)
        found = runs(mask)
        found = found[~(_at_an_apex(middle, found, clear, look) | _kicks(middle, found, fps, leg_length))]
        spans.append(found)
        levels.append(over_spans(np.minimum, lowest, found))
    kept = [own[~_held_up(foot, spans, levels, leg_length)] for foot, own in enumerate(spans)]
    return np.stack([mask_of(own, len(planted)) for own in kept], axis=1)


def dangles(planted: Bools, feet: Sequence[Floats], rests: Sequence[Floats], body: Floats, leg_length: float) -> bool:
    """Whether slow feet only hang, as in a fall, a swim or a flight. `rests` are their points in the rest pose."""
    down = [(points[mask], rest, body[mask]) for mask, points, rest in zip(planted.T, feet, rests, strict=True)]
    take_turns = bool(planted.any(axis=0).all() and not planted.all(axis=1).any())
    return bool(planted.any()) and all(_hangs(*each, leg_length, take_turns) for each in down if len(each[0]))


def _hangs(points: Floats, rest: Floats, body: Floats, leg_length: float, take_turns: bool) -> bool:
    """It bobs with the body, is far above the rig's floor, or is off that floor and neither flat nor still."""
    lowest = points[..., 2].min(axis=1)
    height, bobbing = (np.median(lowest) - rest[:, 2].min()) / leg_length, np.ptp(lowest)
    bobs = bobbing > max(MIN_BOB_LEGS * leg_length, 1.5 * np.ptp(lowest - body[:, 2]))
    # In a bouncy run keyed by eye a foot sinks with the body too, but such feet reach the floor in turn.
    if height > MAX_SEAT_LEGS or (bobs and not (take_turns and abs(height) < CLEAR_LEGS)):
        return True
    pitches = np.arcsin(unit(points[:, 0] - points[:, -1])[:, 2])
    flat = np.median(np.abs(pitches - np.arcsin(unit(rest[0] - rest[-1])[2]))) < MAX_FLAT_RADIANS
    still = np.ptp(points, axis=0).max(axis=1).min() < STILL_LEGS * leg_length
    return bool(abs(height) > CLEAR_LEGS and not flat and not still)


def _at_an_apex(heights: Floats, spans: Ints, clear: float, look: int) -> Bools:
    """A foot comes down onto the ground or rises from it. One that came up and then falls was at the top of a jump."""
    away = _around(heights, spans, look) - heights[spans.sum(axis=1) // 2, None]
    first_move = ((away < -clear) | (away > clear / 4)).argmax(axis=2, keepdims=True)
    return np.all(np.take_along_axis(away, first_move, axis=2) < -clear, axis=(0, 2))


def _kicks(heights: Floats, spans: Ints, fps: float, leg_length: float) -> Bools:
    """Too brief to push off from, and far above where the foot came from and goes."""
    (starts, stops), floor = spans.T, _around(heights, spans, round(LOOK_SECONDS * fps)).min(axis=2).max(axis=0)
    return (stops - starts < MAX_KICK_SECONDS * fps) & (heights[starts] - floor > MIN_KICK_LEGS * leg_length)


def _around(heights: Floats, spans: Ints, look: int) -> Floats:
    """(2, spans, look + 1): the heights back from each span's first frame, and on from its last."""
    steps = np.arange(look + 1)
    return heights.take([spans[:, :1] - steps, spans[:, 1:] - 1 + steps], mode="clip")


def _held_up(foot: int, spans: Sequence[Ints], levels: Sequence[Floats], leg_length: float) -> Bools:
    """The foot's contacts that never bear the weight, as a lower foot stands through them, and lie above its floor."""
    own, level, clear = spans[foot], levels[foot], CLEAR_LEGS * leg_length
    held = np.zeros(len(own), bool)
    for other, (theirs, their_level) in enumerate(zip(spans, levels, strict=True)):
        if other == foot or not len(theirs) or not len(own):
            continue
        under = np.maximum(np.searchsorted(theirs[:, 0], own[:, 0], side="right") - 1, 0)
        covered = (theirs[under, 0] <= own[:, 0]) & (theirs[under, 1] >= own[:, 1])
        for contact in np.flatnonzero(covered & (level - their_level[under] > clear)):
            (start, stop), support = theirs[under[contact]], their_level[under[contact]]
            meanwhile = (own[:, 1] >= start) & (own[:, 0] <= stop)
            if len(own) == 1:
                held[contact] |= level[contact] - support > MAX_REST_LEGS * leg_length
                continue
            floor = level[meanwhile].min()
            on_stairs = support - floor > clear
            held[contact] |= level[contact] - floor > clear and not on_stairs
    return held
