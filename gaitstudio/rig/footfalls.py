"""The stretches of a cycle through which each foot can be locked, and how fast the ground goes by under them.

A foot bears weight for longer than it is still, and a hand-keyed one is seldom still at all. So a lock lasts while the
sole is near the floor and goes the same way as the ground.
"""

import numpy as np

from gaitstudio.maths.arrays import TINY, Bools, Floats, length, runs, unit
from gaitstudio.model.clip import Sole
from gaitstudio.rig.footing import pivot_moves
from gaitstudio.rig.ik import COMFORTABLE_REACH, Limb, hip_drop

LOW_SHARE = 0.2  # of a foot's own lift, but between these heights in legs:
LOW_LIMITS = 0.03, 0.06
EXACTLY_DOWN = 0.01  # legs, in a cycle whose feet agree exactly on the speed of the ground
TIPTOE = 0.025  # legs: a foot whose joints have all risen by more is only trailing its tip
# The least share of the ground's speed at which a foot goes with it: in a cycle keyed by eye, and in an exact one.
WITH_THE_GROUND = 0.2, 0.75
EXACT = 0.03  # speeds within this share of each other agree
TOLERABLE_DROP = 0.08  # legs by which the hips may have to sink for a lock, at the cycle's own speed
KEPT_STANCE = 0.6  # of a stance is locked even so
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
    heights = [foot[:, :, 2] for foot in points]
    lows = [_per_move(_low(height.min(axis=1), leg_length)) for height in heights]
    weights = [weight[1:] | weight[:-1] for weight in bearing.T]
    ground: Floats = guess * [1, 1, 0]
    least = WITH_THE_GROUND[0]
    usual = np.concatenate([move[low < 1] for move, low in zip(moves, lows, strict=True)])
    if len(usual) and length(ground) < 0.5 * length(median := np.median(usual, axis=0)):
        ground = median
    for _ in range(3):
        down = [_held_moves(*foot, ground, least) for foot in zip(moves, lows, weights, strict=True)]
        ground, exact = _usual_move(np.concatenate([move[mask] for move, mask in zip(moves, down, strict=True)]))
        least = WITH_THE_GROUND[exact]

    for low, height, sole, mask in zip(lows, heights, soles, down, strict=True):
        pads = height[:, : len(set(sole.joints.tolist()))].min(axis=1)
        if exact and mask.sum() > 3:  # such a foot has landed or it has not
            lowest, ends = height.min(axis=1), ~(np.roll(mask, 1) & np.roll(mask, -1))
            above = _per_move(lowest - np.median(lowest[:-1][mask])) / (EXACTLY_DOWN * leg_length)
            np.maximum(low, above * ends, out=low)
        np.maximum(low, _per_move(pads - height.min(axis=1)) / (TIPTOE * leg_length), out=low)
    held = [_held_moves(*foot, ground, least) for foot in zip(moves, lows, weights, strict=True)]
    stances = np.array([mask | np.roll(mask, 1) for mask in held]).T
    return np.vstack([stances, stances[:1]]), ground


def within_reach(stance: Bools, points: Floats, sole: Sole, limb: Limb, ground: Floats, leg_length: float) -> Bools:
    """One foot's locks, without the first and last frames on which holding it would pull the hips far down."""
    stance, span = stance[:-1].copy(), np.sum(limb.bones, axis=0)
    lag = ground - pivot_moves(points, sole.joints) * [1, 1, 0]
    reach = np.maximum(COMFORTABLE_REACH * limb.full_reach, limb.own_reach)
    for rows in _round_runs(stance):
        fewest = max(2, round(KEPT_STANCE * len(rows)))
        while len(rows) > fewest:
            pull = np.cumsum(lag[rows], axis=0) - lag[rows]
            locked = span[rows] + pull - pull.mean(axis=0)
            drop = hip_drop(locked, reach[rows])
            if max(drop[0], drop[-1]) <= TOLERABLE_DROP * leg_length:
                break
            stance[rows[0 if drop[0] > drop[-1] else -1]] = False
            rows = rows[stance[rows]]
    return np.append(stance, stance[0])


def _usual_move(moves: Floats) -> tuple[Floats, bool]:
    """The ground's movement, and whether most of the moves agree on it exactly."""
    mean = moves.mean(axis=0)
    speeds = moves @ unit(mean)
    median = np.median(speeds)
    agreeing = np.abs(speeds - median) <= EXACT * abs(median)
    return (moves[agreeing].mean(axis=0), True) if agreeing.mean() > 0.5 else (mean, False)


def _per_move(values: Floats) -> Floats:
    return np.maximum(values[1:], values[:-1])


def _low(height: Floats, leg_length: float) -> Floats:
    """The foot's height as a share of the most at which it can be locked."""
    limit = np.clip(LOW_SHARE * np.ptp(height), *(leg_length * np.array(LOW_LIMITS)))
    # A sole that is pressed into the floor for a moment does not make the rest of its stance high.
    return (height - max(float(height.min()), min(0.0, float(np.median(height))))) / limit


def _held_moves(moves: Floats, low: Floats, bearing: Bools, ground: Floats, least: float) -> Bools:
    """Which moves from a frame to the next lie within a stance. There is at least one, and room for a swing."""
    count = len(moves)
    going = moves @ ground / (ground @ ground + TINY**2)
    held = (low < 1) & (going > least)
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
