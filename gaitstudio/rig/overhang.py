"""Keeps a held foot from rolling onto a heel or a tip at the edge of a drop: on stairs, feet land flat."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, dot, eased_between, interpolate_columns, length, runs, unit
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.columns import TURNS
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.rig.controls import FootPose, foot_pose
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.ik import COMFORTABLE_REACH, hip_drop, limb_of
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import sole_of

MAX_GAP_LEGS = 0.004  # by which rolling may lift a held sole off the ground
MIN_DROP_LEGS = 0.012  # below the slope under the foot, as past a tread or a crest
MAX_SQUAT_LEGS = 0.3  # that the hips may sink for a foot to stay flat. A heel in the air is better than a slide
MAX_CREST_SLOPE = 0.4  # between those two slopes. More is a stair under the other end
NEAR_DROP_SOLES = 0.5  # of a sole's length: a heel or a tip that is nearer to a drop is not trusted with the weight
MIN_NEAR_DROP_LEGS = 0.12  # for a hoof or a paw


def with_supported_roll(
    rig: Rig, clip: Clip, posing: Posing, leg: Leg, foot: FootPose, frames: Floats, ground: Ground
) -> tuple[Clip, FootPose]:
    """The clip and the foot with `supported_roll`. The toes bend that much less, in `posing` too."""
    roll = sample_part(clip, leg.control, "roll", frames)
    gaps = np.zeros(len(roll))
    gaps[foot.held] = sole_gaps(foot.points[foot.held], sole_of(rig, clip, leg), ground, rig.leg_length)
    if (supported := supported_roll(roll, foot.held, gaps, rig.leg_length)) is roll:
        return clip, foot
    flatter, foot = _with_roll(rig, clip, posing, leg, foot.held, frames, supported)
    if len(leg.chain) > 1:
        limb = limb_of(rig, posing, leg)
        drop = hip_drop(foot.ankle - limb.hip, COMFORTABLE_REACH * limb.full_reach)
        if (short := foot.held & (drop > MAX_SQUAT_LEGS * rig.leg_length)).any():
            supported = supported_roll(roll, foot.held, gaps, rig.leg_length, short)
            return _with_roll(rig, clip, posing, leg, foot.held, frames, supported)
    return flatter, foot


def _with_roll(
    rig: Rig, clip: Clip, posing: Posing, leg: Leg, held: Bools, frames: Floats, roll: Floats
) -> tuple[Clip, FootPose]:
    """Toes bend to lie on the ground under a rolled foot. Under a flatter one they would prop it up."""
    curves = dict(zip(part_channels(leg.control, "roll"), dense_curves(frames, roll), strict=True))
    angle = length(sample_part(clip, leg.control, "roll", frames))
    share = (1 - (length(roll) + TINY) / (angle + TINY))[:, None]
    flats = [start + int(angle[start:stop].argmin()) for start, stop in runs(held).tolist()]
    for toe in leg.toes:
        name = rig.skeleton.names[toe]
        for part in set(TURNS).intersection(clip.parts.get(name, ())):
            bend = sample_part(clip, name, part, frames)
            bend = bend + share * (interpolate_columns(frames, frames[flats], bend[flats]) - bend)
            curves.update(zip(part_channels(name, part), dense_curves(frames, bend), strict=True))
    clip = replace(clip, curves={**clip.curves, **curves})
    for toe in leg.toes:
        turn = sample_rotation(clip, rig.skeleton.names[toe], frames)
        posing.bend(toe, quat.multiply(rig.skeleton.rest_rotation[toe], turn))
    return clip, foot_pose(rig, clip, posing, leg, frames)


def supported_roll(roll: Floats, held: Bools, gaps: Floats, leg_length: float, needed: Bools | None = None) -> Floats:
    """The (frames, 3) roll, or the same array if it leaves no `gaps` between the sole and the ground.

    On either side of its flattest frame, a plant rolls only as far as its sole still touches. Swings ease back to their
    own roll. A side with a frame on which the roll is `needed`, for the leg to reach, keeps all of it.
    """
    angle, scale, allowed = length(roll), np.ones(len(roll)), MAX_GAP_LEGS * leg_length
    if not (np.isfinite(gaps) & (gaps > allowed) & held).any():
        return roll
    for start, stop in runs(held).tolist():
        flat = start + int(angle[start:stop].argmin())
        for rows in (np.arange(flat, start - 1, -1), np.arange(flat, stop)):
            if needed is not None and needed[rows].any():
                continue
            if np.isfinite(gaps[rows]).all() and (lifted := gaps[rows] - max(gaps[flat], -allowed)).max() > allowed:
                first = int((lifted > allowed).argmax())
                most = np.interp(allowed, lifted[first - 1 : first + 1], angle[rows[first - 1 : first + 1]])
                scale[rows[first:]] = np.minimum(most / np.maximum(angle[rows[first:]], TINY), 1)
    if scale.min() == 1:
        return roll
    known = held.copy()
    known[runs(~held).sum(axis=1) // 2] = True
    return roll * eased_between(scale[known, None], known)


def sole_gaps(points: Floats, sole: Sole, ground: Ground, leg_length: float) -> Floats:
    """The height, on each frame, of the sole's lowest point that can bear weight."""
    under, normals = ground.surface(points)
    if len(sole.joints) > len(set(sole.joints.tolist())):  # its last two points are the heel and the tip
        ends = points[:, -2:]
        along = ends - ends[:, ::-1]
        near = max(NEAR_DROP_SOLES * float(length(along).max(initial=0)), MIN_NEAR_DROP_LEGS * leg_length)
        outwards = near * unit(along * [1, 1, 0])
        level = under[:, -2:] - dot(normals[:, -2:], outwards) / np.maximum(normals[:, -2:, 2], TINY)
        # Past a crest the ground under an end already slopes away, so the slope under the whole sole counts too.
        rise = (under[:, -2:] - under[:, :-3:-1]) / np.maximum(length(along[..., :2]), near)
        straight_on = under[:, -2:] + near * rise
        level = np.where(straight_on < level + MAX_CREST_SLOPE * near, np.maximum(level, straight_on), level)
        under[:, -2:][level - ground.heights(ends + outwards) > MIN_DROP_LEGS * leg_length] = np.nan
    return np.nan_to_num(points[..., 2] - under, nan=np.inf).min(axis=1)
