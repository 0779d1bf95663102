"""Keeps a swinging sole out of the ground and clear of stairs."""

import numpy as np

from gaitstudio.maths.arrays import (
    Bools,
    Floats,
    interpolate_rows,
    length,
    owners_and_ranks,
    runs,
)
from gaitstudio.maths.signals import maximum_filter, smoothed, upper_hull
from gaitstudio.rig.controls import FootPose
from gaitstudio.rig.ground import Ground

CLEARANCE_LEGS = 0.025  # between a sole and what it passes over, in mid-swing
RISER_LEGS = 0.015, 0.05  # how deep a swing is in the ground near its ends: from a slope, to a stair
RISER_SECONDS, MAX_RISER_SHARE = 0.1, 0.15  # to rise before it meets that stair, and the most of a swing that waits
MAX_SWING_FRAMES = 600  # a foot that is free for longer is not in a swing, and only keeps above the ground


def sole_depth(points: Floats, held: Bools, ground: Ground) -> Floats:
    """How far a free sole is under the ground on each frame."""
    depth, free = np.zeros(len(held)), points[~held]
    depth[~held] = np.nan_to_num(ground.heights(free) - free[..., 2], nan=-np.inf).max(axis=1)
    return depth


def planted_depth(ankle: Floats, held: Bools, depth: Floats, leg_length: float, fps: float) -> Floats:
    """How deep a sole that fits no tread is in a stair right over its own footprint, fading into its swing.

    A swing that kept clear of that stair to the last would drop onto its footprint in one frame.
    """
    plumb = (held[1:] != held[:-1]) & (length(np.diff(ankle[:, :2], axis=0)) < RISER_LEGS[0] * leg_length)
    deep = (np.r_[False, plumb] | np.r_[plumb, False]) & (depth > RISER_LEGS[1] * leg_length)
    radius = round(RISER_SECONDS * fps)
    return smoothed(np.where(deep, depth, 0), radius) * (radius + 1) * ~held


def clear_of_risers(foot: FootPose, depth_legs: Floats, fps: float) -> Floats:
    """A level shift for swings that meet a stair right beside their plant, and would take its height at a bound.

    Such a foot rises before it sets off, or gets over its footprint early and then comes down.
    """
    shift, count, swings = np.zeros_like(foot.ankle), len(foot.held), runs(~foot.held)
    inwards = np.arange(RISER_SECONDS * fps).astype(int)[:, None, None]
    near = np.clip(swings - [0, 1] + inwards * [1, -1], swings[:, :1], swings[:, 1:] - 1)
    waits = (np.interp(depth_legs[near], RISER_LEGS, (0, 1)) * (RISER_SECONDS * fps - inwards)).max(axis=0)
    waits = np.minimum(waits, MAX_RISER_SHARE * np.diff(swings)) * (swings != [0, count])
    steep = waits.any(axis=1)
    for (start, stop), (late, early) in zip(swings[steep].tolist(), waits[steep].tolist(), strict=True):
        rows = np.arange(start, stop)
        times = rows + np.linspace(-late, early, len(rows))
        places = interpolate_rows(foot.ankle, times.clip(max(start - 1, 0), min(stop, count - 1)))
        shift[rows, :2] = (places - foot.ankle[rows])[:, :2]
    return shift


def short_of_stairs(more: Floats, points: Floats, shift: Floats, ground: Ground | None, leg_length: float) -> Floats:
    """`more`, but for the frames on which it would put the shifted sole into the ground."""
    if ground is None or not len(rows := np.flatnonzero(more.any(axis=1))):
        return more
    moved, kept = points[rows] + (shift + more)[rows, None], np.ones((len(more), 1))
    kept[rows[(ground.heights(moved) - moved[..., 2] > RISER_LEGS[0] * leg_length).any(axis=1)]] = 0
    return more * kept


def clearance(depth: Floats, held: Bools, leg_length: float) -> Floats:
    """How far to raise a sole on each frame, so that each swing arches over whatever lies under it."""
    counts, lift = np.diff(runs(~held))[:, 0], np.zeros(len(depth) + 2)  # with a frame before and after
    (swing, rank), free = owners_and_ranks(counts), 1 + np.flatnonzero(~held)
    arch = np.sin(np.pi * (rank + 1) / (counts[swing] + 1))
    lift[free] = need = np.maximum(depth[~held] + CLEARANCE_LEGS * leg_length * arch, 0)
    if not need.any():
        return lift[1:-1]
    lift[[0, -1]], fixed = lift[[1, -2]], np.ones(len(lift), dtype=bool)
    most = np.maximum.reduceat(need, np.cumsum(counts) - counts)[swing]
    lift[free] = np.maximum(need, np.minimum(maximum_filter(lift, 1)[free], need + most * arch))
    fixed[free] = counts[swing] > MAX_SWING_FRAMES
    lift[free] = np.where(fixed[free], need, np.maximum(smoothed(upper_hull(lift, fixed), 1)[free], need))
    return lift[1:-1]
