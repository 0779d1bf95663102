"""Keeps a held foot from rolling onto a heel or a tip at the edge of a drop: on stairs, feet land flat."""

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, dot, eased_between, length, runs, unit
from gaitstudio.model.clip import Sole
from gaitstudio.rig.controls import FootPose
from gaitstudio.rig.ground import Ground

MAX_GAP_LEGS = 0.004  # by which rolling may lift a held sole off the ground
MIN_DROP_LEGS = 0.015  # below the slope under the foot, as past a tread or a crest
NEAR_DROP_SOLES = 0.5  # of a sole's length: a heel or a tip that is nearer to a drop is not trusted with the weight
MIN_NEAR_DROP_LEGS = 0.12  # for a hoof or a paw


def supported_roll(roll: Floats, foot: FootPose, sole: Sole, ground: Ground, leg_length: float) -> Floats:
    """The (frames, 3) roll, or the same array if the ground bears all of it.

    On either side of its flattest frame, a plant rolls only as far as its sole still touches. Swings ease back to their
    own roll.
    """
    gaps = np.zeros(len(roll))
    gaps[foot.held] = _gaps(foot.points[foot.held], sole, ground, leg_length)
    angle, scale, allowed = length(roll), np.ones(len(roll)), MAX_GAP_LEGS * leg_length
    if not (np.isfinite(gaps) & (gaps > allowed) & foot.held).any():
        return roll
    for start, stop in runs(foot.held).tolist():
        flat = start + int(angle[start:stop].argmin())
        for rows in (np.arange(flat, start - 1, -1), np.arange(flat, stop)):
            if np.isfinite(gaps[rows]).all() and (lifted := gaps[rows] - max(gaps[flat], -allowed)).max() > allowed:
                first = int((lifted > allowed).argmax())
                most = np.interp(allowed, lifted[first - 1 : first + 1], angle[rows[first - 1 : first + 1]])
                scale[rows[first:]] = np.minimum(most / np.maximum(angle[rows[first:]], TINY), 1)
    if scale.min() == 1:
        return roll
    known = foot.held.copy()
    known[runs(~foot.held).sum(axis=1) // 2] = True
    return roll * eased_between(scale[known, None], known)


def _gaps(points: Floats, sole: Sole, ground: Ground, leg_length: float) -> Floats:
    """The height, on each frame, of the sole's lowest point that can bear weight."""
    under, normals = ground.surface(points)
    if len(sole.joints) > len(set(sole.joints.tolist())):  # its last two points are the heel and the tip
        ends = points[:, -2:]
        along = ends - ends[:, ::-1]
        near = max(NEAR_DROP_SOLES * float(length(along).max(initial=0)), MIN_NEAR_DROP_LEGS * leg_length)
        outwards = near * unit(along * [1, 1, 0])
        level = under[:, -2:] - dot(normals[:, -2:], outwards) / np.maximum(normals[:, -2:, 2], TINY)
        under[:, -2:][level - ground.heights(ends + outwards) > MIN_DROP_LEGS * leg_length] = np.nan
    return np.nan_to_num(points[..., 2] - under, nan=np.inf).min(axis=1)
