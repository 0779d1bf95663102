"""The stretches of a cycle through which each foot can be locked, and how fast the ground goes by under them.

A foot bears weight for longer than it is still, and a hand-keyed one is seldom still at all. So a lock lasts while the
sole is near the floor and goes the same way as the ground.
"""

import numpy as np

from gaitstudio.maths.arrays import TINY, Bools, Floats, length, runs
from gaitstudio.model.clip import Sole
from gaitstudio.rig.footing import pivot_moves

LOW_SHARE = 0.2  # of a foot's own lift, but between these heights in legs:
LOW_LIMITS = 0.03, 0.06
TIPTOE = 0.025  # legs: a foot whose joints have all risen by more is only trailing its tip
WITH_THE_GROUND = 0.2  # the least share of the ground's speed at which a foot counts as going with it
HESITATION = 0.12  # of the cycle: a low foot that stops for no longer is still in the same stance
SCUFF = 0.4  # a stance shorter than this share of the foot's longest is a scuff in mid-swing


def find_stances(
    points: list[Floats], soles: list[Sole], bearing: Bools, guess: Floats, leg_length: float
) -> tuple[Bools, Floats]:
    """(frames, feet) locks, and the ground's movement per frame, for a closed loop on the spot.

    `points` are each foot's sole in world space, `bearing` says when the feet bear weight, and `guess` is a first
    estimate of the ground's movement.
    """
    moves = [pivot_moves(foot, sole.joints) * [1, 1, 0] for foot, sole in zip(points, soles, strict=True)]
    lows = [_low(foot[:, :, 2], sole, leg_length) for foot, sole in zip(points, soles, strict=True)]
    ground = guess * [1, 1, 0]
    usual = np.concatenate([move[low < 1] for move, low in zip(moves, lows, strict=True)])
    if len(usual) and length(ground) < 0.5 * length(median := np.median(usual, axis=0)):
        ground = median
    for _ in range(3):
        held = [
            _held_moves(move, low, ground, weight[1:] | weight[:-1])
            for move, low, weight in zip(moves, lows, bearing.T, strict=True)
        ]
        ground = np.concatenate([move[mask] for move, mask in zip(moves, held, strict=True)]).mean(axis=0)
    stances = np.array([mask | np.roll(mask, 1) for mask in held]).T
    return np.vstack([stances, stances[:1]]), ground


def _low(heights: Floats, sole: Sole, leg_length: float) -> Floats:
    """For each move from a frame to the next, the foot's height as a share of the most at which it can be locked."""
    height = heights.min(axis=1)
    limit = np.clip(LOW_SHARE * np.ptp(height), *(leg_length * np.array(LOW_LIMITS)))
    # A sole that is pressed into the floor for a moment does not make the rest of its stance high.
    low = (height - max(height.min(), min(0.0, np.median(height)))) / limit
    pads = heights[:, : len(set(sole.joints.tolist()))].min(axis=1)
    low = np.maximum(low, (pads - height) / (TIPTOE * leg_length))
    return np.maximum(low[1:], low[:-1])


def _held_moves(moves: Floats, low: Floats, ground: Floats, bearing: Bools) -> Bools:
    """Which moves from a frame to the next lie within a stance. There is at least one, and room for a swing."""
    count = len(moves)
    going = moves @ ground / (ground @ ground + TINY**2)
    held = (low < 1) & (going > WITH_THE_GROUND)
    for rows in _round_runs(~held):
        if len(rows) < 2 or (len(rows) <= HESITATION * count and (low[rows] < 1).all() and going[rows].mean() > -0.5):
            held[rows] = True
    stances = _round_runs(held)
    weights = [len(rows) * (1.0 if bearing[rows].any() else 0.5) for rows in stances]
    for rows, weight in zip(stances, weights, strict=True):
        held[rows] = weight >= SCUFF * max(weights)
    if not held.any():
        held[np.argmin(low - np.minimum(going, 1))] = True
    if held.all():
        held[np.argmin(going) - np.arange(min(2, count - 1))] = False
    return held


def _round_runs(mask: Bools) -> list[np.ndarray]:
    """The indices of each stretch of True in a loop."""
    first = int(mask.argmin())
    return [(first + np.arange(start, stop)) % len(mask) for start, stop in runs(np.roll(mask, -first))]
