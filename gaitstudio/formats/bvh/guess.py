"""Guesses a BVH's up axis and unit, taking the character for an upright figure of human size."""

import re

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, length, unit
from gaitstudio.model.skeleton import Skeleton

ADULT_LEG_METRES, ADULT_HEIGHT_METRES = 0.92, 1.65  # metres, of an adult
CMU_UNIT_METRES = 0.056444
# Each unit, with how much better than a metric one (as the log of a ratio) it must fit to be chosen.
UNIT_PENALTIES = {1.0: 0.0, 0.01: 0.0, 0.001: 0.0, CMU_UNIT_METRES: 0.2, 0.0254: 0.25, 0.1: 0.3}
Y_BIAS = 0.15  # most files are Y up
_FOOT = re.compile(r"foot|ankle|paw|hoof", re.IGNORECASE)
_HELPER = re.compile(r"(?<![a-z])(?:ik|IK)|IK|[Pp]ole|[Tt]arget|[Ss]teps")


def guess_up(skeleton: Skeleton, rest: Floats, poses: Floats) -> str:
    """Guess the up axis. `rest` is (joints, 3) and `poses` is (frames, joints, 3), in the file's own space."""
    size = max(float(_median(length(np.ptp(poses, axis=1)))), TINY)
    on_a_floor = np.exp(-_median(np.abs(poses.min(axis=1))) / (0.05 * size))
    score = _upright(skeleton, poses) + 0.5 * _upright(skeleton, rest[None]) + 0.6 * on_a_floor
    return "z" if score[2] > score[1] + Y_BIAS else "y"


def guess_unit(skeleton: Skeleton, poses: Floats) -> float:
    extent = float(np.ptp(poses, axis=1).max())
    measured, expected = extent, ADULT_HEIGHT_METRES
    if (legs := _legs(skeleton, poses)) is not None:
        leg = float(_median(length(legs).max(axis=0)))
        if leg > extent / 4:  # otherwise the feet hang from a root on the ground
            measured, expected = leg, ADULT_LEG_METRES
    if measured < TINY:
        return 0.01
    return min(UNIT_PENALTIES, key=lambda size: abs(np.log(measured * size / expected)) + UNIT_PENALTIES[size])


def _median(values: Floats) -> Floats:
    """Along the first axis. `np.median` would import masked arrays, which is slower than the whole guess."""
    return np.sort(values, axis=0)[len(values) // 2]


def _upright(skeleton: Skeleton, poses: Floats) -> Floats:
    """How far each axis points from the feet to the hips. Without named feet, how long the figure is along it."""
    legs = _legs(skeleton, poses)
    if legs is None or length(legs.mean(axis=(0, 1))) < np.ptp(poses, axis=1).max() / 10:
        return unit(np.ptp(poses, axis=1).mean(axis=0))
    return unit(legs.mean(axis=1)).mean(axis=0)


def _legs(skeleton: Skeleton, poses: Floats) -> Floats | None:
    """(frames, feet, 3): from each foot to the nearest joint that it shares with another."""
    named = {joint for joint, name in enumerate(skeleton.names) if _FOOT.search(name) and not _HELPER.search(name)}
    lines = {joint: skeleton.ancestors(joint) for joint in sorted(named)[:32]}
    lines = {joint: line for joint, line in lines.items() if line and named.isdisjoint(line)}
    hips = []
    for foot, line in lines.items():
        others = {joint for other, above in lines.items() if other != foot for joint in above}
        hips.append(next((joint for joint in line if joint in others), line[-1]))
    return poses[:, hips] - poses[:, list(lines)] if lines else None
