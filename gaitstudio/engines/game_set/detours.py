"""Swings a foot wide where its leg would pass through another."""

from itertools import combinations, product

import numpy as np

from gaitstudio.engines.game_set.figure import Build, Figure
from gaitstudio.engines.game_set.poses import Take
from gaitstudio.maths.arrays import UP, Floats, dot, runs, turned, unit
from gaitstudio.rig.fit import Fitted
from gaitstudio.rig.ik import solve_leg

WIDTHS_LEGS = 0.04, 0.09, 0.16, 0.25  # tried in turn, until the legs clear each other
MIN_GAIN_LEGS = 0.01  # a wider swing that gains less is not worth it
BONE_SAMPLES = 6


def detours(figure: Figure, take: Take, fitted: Fitted) -> Floats:
    """(frames, legs, 3) to add to the feet, in the world. Only whole swings get any."""
    shifts = np.zeros_like(take.poses.feet)
    if not figure.leg_gap or figure.build is Build.SPRAWLED or take.held.all():
        return shifts
    gaps, wanted = _gaps(figure, fitted, shifts), figure.leg_gap
    swings = [
        (leg, slice(start, stop))
        for leg, held in enumerate(take.held.T)
        for start, stop in runs(~held).tolist()
        if start > 0 and stop < len(held) and start < take.kept.stop and stop > take.kept.start
    ]
    best = [float(gaps[rows, leg].min()) for leg, rows in swings]
    hips = np.array([fitted.posing.world((*leg.chain, leg.foot)[0]).position for leg in figure.rig.legs]).swapaxes(0, 1)
    left = turned(figure.left, take.heading)[:, None]
    outwards = np.sign(((hips - hips.mean(axis=1, keepdims=True)) * left).sum(axis=2).mean(axis=0))[:, None] * left
    if len(figure.rig.legs) == 2:  # by the hips, which a strafe turns
        outwards = unit((hips - hips[:, ::-1]) * (1 - UP))
    ahead = np.broadcast_to(turned(figure.ahead, take.heading)[:, None], outwards.shape)
    for way, width in product((outwards, ahead, -ahead), WIDTHS_LEGS):  # a foot that crosses over goes round
        if not (tight := [index for index, gap in enumerate(best) if gap < wanted]):
            break
        tried = shifts.copy()
        for leg, rows in (swings[index] for index in tight):
            arch = np.sin(np.linspace(0, np.pi, rows.stop - rows.start + 2)[1:-1]) ** 1.5
            tried[rows, leg] = width * figure.rig.leg_length * arch[:, None] * way[rows, leg]
        gaps = _gaps(figure, fitted, tried)
        for index in tight:
            leg, rows = swings[index]
            if (gap := float(gaps[rows, leg].min())) > min(best[index] + MIN_GAIN_LEGS, wanted):
                best[index], shifts[rows, leg] = gap, tried[rows, leg]
    return shifts


def _gaps(figure: Figure, fitted: Fitted, shifts: Floats) -> Floats:
    """(frames, legs): how near each leg's bones come to another's, in legs, with the feet shifted."""
    rig, posing, bones = figure.rig, fitted.posing.copy(), []
    for index, leg in enumerate(rig.legs):
        foot = fitted.feet[leg.control]
        solve_leg(rig, posing, leg, foot.ankle + shifts[:, index], foot.rotation, foot.held * 1.0)
        joints = np.stack([posing.world(joint).position for joint in (*leg.chain, leg.foot, *leg.toes[:1])], axis=1)
        along = np.linspace(joints[:, :-1], joints[:, 1:], BONE_SAMPLES, axis=2, endpoint=False)
        bones.append(np.hstack([along.reshape(len(joints), -1, 3), joints[:, -1:]]))
    gaps = np.full(shifts.shape[:2], np.inf)
    for pair in map(list, combinations(range(len(bones)), 2)):
        one, other = (bones[leg] - bones[pair[0]][:, :1] for leg in pair)
        squares = dot(one, one)[..., None] + dot(other, other)[:, None] - 2 * one @ other.swapaxes(1, 2)
        nearest = np.sqrt(np.maximum(squares.reshape(len(one), -1).min(axis=1), 0))
        gaps[:, pair] = np.minimum(gaps[:, pair], nearest[:, None])
    return gaps / rig.leg_length
