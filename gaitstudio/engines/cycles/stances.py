"""The stretches of a cycle through which each foot can be locked, and how fast the ground goes by under them.

A foot bears weight for longer than it is still, and a hand-keyed one is seldom still at all. So a lock lasts while the
sole is near the floor and goes the same way as the ground.
"""

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, runs, unit
from gaitstudio.model.clip import Sole
from gaitstudio.rig.footing import pivot_moves
from gaitstudio.rig.ground_velocity import MIN_SPEED_SHARE, carried, ground_velocity, speed_shares
from gaitstudio.rig.ik import COMFORTABLE_REACH, Limb, hip_drop

LOW_SHARE = 0.2  # of a foot's own lift, but between these heights in legs:
LOW_LIMITS_LEGS = 0.03, 0.06
EXACTLY_DOWN_LEGS = 0.01  # legs, in a cycle whose feet agree exactly on the speed of the ground
TIPTOE_LEGS = 0.025  # legs: a foot whose joints have all risen by more is only trailing its tip
MIN_FLATTEST_SHARE = 0.5  # of a stance is locked even on tiptoe. More would take in a walker's heel strike and toe-off
MIN_EXACT_SPEED_SHARE = 0.75  # of the ground's speed, for a foot of such a cycle to go with it
MAX_DROP_LEGS = 0.08  # legs by which the hips may have to sink for a lock, at the cycle's own speed
GIVE_LEGS, GIVE_COST = (
    np.linspace(-0.15, 0.15, 31),
    0.3,
)  # that a lock may move, and the drop that each leg of it is worth
MIN_KEPT_SHARE = 0.6  # of a stance is locked even so
MAX_PAUSE_SHARE = 0.12  # of the cycle: a low foot that stops for no longer is still in the same stance
SCUFF_SHARE = 0.4  # a stance shorter than this share of the foot's longest is a scuff in mid-swing


def find_stances(points: list[Floats], soles: list[Sole], leg_length: float) -> tuple[Bools, Floats]:
    """(frames, feet) locks, and the ground's movement per frame, from the world `points` of a closed loop's soles."""
    moves = [pivot_moves(foot, sole.joints) * [1, 1, 0] for foot, sole in zip(points, soles, strict=True)]
    heights = [foot[:, :, 2] for foot in points]
    lows = [_per_move(_low(height.min(axis=1), leg_length)) for height in heights]
    samples = carried(np.concatenate([move[low <= max(1, low.min())] for move, low in zip(moves, lows, strict=True)]))
    ground, min_share = ground_velocity(samples)[0], MIN_SPEED_SHARE
    for _ in range(3):  # the ground's speed gives the stances, which give a better speed
        down = [_held_moves(*foot, ground, min_share) for foot in zip(moves, lows, strict=True)]
        ground, exact = ground_velocity(np.concatenate([move[mask] for move, mask in zip(moves, down, strict=True)]))
        min_share = MIN_EXACT_SPEED_SHARE if exact else MIN_SPEED_SHARE

    for low, height, sole, mask in zip(lows, heights, soles, down, strict=True):
        pads = height[:, : len(set(sole.joints.tolist()))].min(axis=1)
        if exact and mask.sum() > 3:  # such a foot has landed or it has not
            lowest, ends = height.min(axis=1), ~(np.roll(mask, 1) & np.roll(mask, -1))
            above = _per_move(lowest - np.median(lowest[:-1][mask])) / (EXACTLY_DOWN_LEGS * leg_length)
            np.maximum(low, above * ends, out=low)
        raised = _per_move(pads - height.min(axis=1))
        # A runner, or a foot that is long for its leg, spends much of the stance on tiptoe and bears weight there.
        kept = np.quantile(raised[mask], MIN_FLATTEST_SHARE, method="higher")
        np.maximum(low, (raised > kept) * raised / (TIPTOE_LEGS * leg_length), out=low)
    held = [_held_moves(*foot, ground, min_share) for foot in zip(moves, lows, strict=True)]
    stances = np.array([mask | np.roll(mask, 1) for mask in held]).T
    return np.vstack([stances, stances[:1]]), ground


def within_reach(stance: Bools, points: Floats, sole: Sole, limb: Limb, ground: Floats, leg_length: float) -> Bools:
    """One foot's locks, without the first and last frames on which holding it would pull the hips far down."""
    stance, span = stance[:-1].copy(), np.sum(limb.bones, axis=0)
    lag = ground - pivot_moves(points, sole.joints) * [1, 1, 0]
    reach = np.maximum(COMFORTABLE_REACH * limb.full_reach, limb.own_reach)
    for rows in _cyclic_runs(stance):
        fewest = max(2, round(MIN_KEPT_SHARE * len(rows)))
        while len(rows) > fewest:
            pull = np.cumsum(lag[rows], axis=0) - lag[rows]
            locked = span[rows] + pull - pull.mean(axis=0)
            drop = hip_drop(locked, reach[rows])
            if max(drop[0], drop[-1]) <= MAX_DROP_LEGS * leg_length:
                break
            stance[rows[0 if drop[0] > drop[-1] else -1]] = False
            rows = rows[stance[rows]]
    return np.append(stance, stance[0])


def reachable_place(on_ground: Floats, rows: slice, limb: Limb, ground: Floats, leg_length: float) -> Floats:
    """Where on the floor a stance is locked, given its footprint `on_ground` on every frame: at the mean of its `rows`.

    A sprinter lands at full stretch, so his footprint gives way a little, or his hips would have to sink far.
    """
    places = on_ground[rows].mean(axis=0) * [1, 1, 0] + np.outer(GIVE_LEGS * leg_length, unit(ground))
    spans = sum(bone[rows] for bone in limb.bones) + places[:, None] - on_ground[rows]
    reach = np.tile(np.maximum(COMFORTABLE_REACH * limb.full_reach, limb.own_reach)[rows], len(places))
    drops = hip_drop(spans.reshape(-1, 3), reach).reshape(len(places), -1).max(axis=1) / leg_length
    return places[(np.maximum(drops, MAX_DROP_LEGS) + GIVE_COST * np.abs(GIVE_LEGS)).argmin()]


def _per_move(values: Floats) -> Floats:
    return np.maximum(values[1:], values[:-1])


def _low(height: Floats, leg_length: float) -> Floats:
    """The foot's height as a share of the most at which it can be locked."""
    limit = np.clip(LOW_SHARE * np.ptp(height), *(leg_length * np.array(LOW_LIMITS_LEGS)))
    # A sole that is pressed into the floor for a moment does not make the rest of its stance high.
    return (height - max(float(height.min()), min(0.0, float(np.median(height))))) / limit


def _held_moves(moves: Floats, low: Floats, ground: Floats, min_share: float) -> Bools:
    """Which moves from a frame to the next lie within a stance. There is at least one, and room for a swing."""
    count = len(moves)
    going = speed_shares(moves, ground)
    held = (low < 1) & (going > min_share)
    for rows in _cyclic_runs(~held):
        if len(rows) < 2 or (
            len(rows) <= MAX_PAUSE_SHARE * count and (low[rows] < 1).all() and going[rows].mean() > -0.5
        ):
            held[rows] = True
    stances = _cyclic_runs(held)
    for rows in stances:
        held[rows] = len(rows) >= SCUFF_SHARE * max(map(len, stances))
    if not held.any():
        held[np.argmin(low - np.minimum(going, 1))] = True
    if held.all():
        held[np.argmin(going) - np.arange(min(2, count - 1))] = False
    return held


def _cyclic_runs(mask: Bools) -> list[np.ndarray]:
    """The indices of each stretch of True in a loop."""
    first = int(mask.argmin())
    rows = np.arange(first, first + len(mask)) % len(mask)
    return [rows[start:stop] for start, stop in runs(mask[rows]).tolist()]
