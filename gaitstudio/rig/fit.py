"""The last step of both walking engines: swings clear the terrain, and the hips give way so that the feet reach."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, dot, length, runs
from gaitstudio.maths.signals import smooth_cover, smoothed, upper_hull, widened
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import BODY_CONTROL, Leg, Rig
from gaitstudio.rig.controls import FootPose, controlled_legs, foot_pose, has_control
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.ik import COMFORTABLE_REACH, limb_of
from gaitstudio.rig.pose import carried_pose, leg_joints
from gaitstudio.rig.posing import Posing

STRAIGHTEST = 0.99  # of a straight leg: a clip that extends its legs beyond comfort may keep this much of it
GIVE_SECONDS = 0.2  # the hips start to sink twice this long before they must
DEEPEST_GIVE = 0.35  # legs; a foot that needs more is reported as out of reach
CLEARANCE = 0.025  # legs between a sole and what it passes over, in mid-swing
LONGEST_HULL = 600  # frames; a foot that is free for longer is not in a swing, and only keeps above the ground


def fit_to_ground(rig: Rig, clip: Clip, track: RootTrack, ground: Ground | None) -> Clip:
    """The clip with `adjust` curves on the controls that need them. Their keyed curves stay as they are."""
    legs = controlled_legs(rig, clip)
    if not legs:
        return clip
    frames, up = track.frames, quat.rotate(track.rotation, UP)
    posing = carried_pose(rig, clip, frames, leg_joints(rig))
    curves, need = dict(clip.curves), np.zeros(len(frames))
    for leg in legs:
        foot = foot_pose(rig, clip, posing, leg, frames)
        if ground is not None:
            curves |= _adjustment(leg.control, frames, _clearance(foot, ground, rig.leg_length)[:, None] * UP)
        need = np.maximum(need, _needed_give(rig, posing, leg, foot, up))
    if has_control(rig, clip, BODY_CONTROL):
        give = smooth_cover(np.minimum(need, DEEPEST_GIVE * rig.leg_length), GIVE_SECONDS * float(track.fps))
        curves |= _adjustment(BODY_CONTROL, frames, -give[:, None] * up)
    return replace(clip, curves=curves)


def _adjustment(control: str, frames: Floats, shift: Floats) -> dict[str, Curve]:
    curves = zip(part_channels(control, "adjust"), dense_curves(frames, shift), strict=True)
    return {name: curve for name, curve in curves if np.abs(curve.values).max() > 1e-9}


def _needed_give(rig: Rig, posing: Posing, leg: Leg, foot: FootPose, up: Floats) -> Floats:
    """How far the hip must sink for the leg to reach its held foot."""
    if len(leg.chain) < 2:
        return np.zeros(len(up))
    limb = limb_of(rig, posing, leg)
    full = limb.full_reach
    reach = np.clip(limb.own_reach, COMFORTABLE_REACH * full, STRAIGHTEST * full)
    span = limb.hip - foot.ankle
    height = dot(span, up)
    sideways = length(span - up * height[:, None])
    return np.maximum(height - np.sqrt(np.maximum(reach**2 - sideways**2, 0)), 0) * foot.held


def _clearance(foot: FootPose, ground: Ground, leg_length: float) -> Floats:
    """How far to raise the foot on each frame, so that each swing arches over whatever lies under it."""
    depth = np.nan_to_num(ground.heights(foot.points) - foot.points[..., 2], nan=-np.inf).max(axis=1)
    lift = np.zeros(len(depth))
    for start, stop in runs(~foot.held).tolist():
        arch = np.sin(np.linspace(0, np.pi, stop - start + 2))[1:-1]
        need = np.maximum(depth[start:stop] + CLEARANCE * leg_length * arch, 0)
        if not need.any():
            continue
        if stop - start > LONGEST_HULL:
            lift[start:stop] = need
            continue
        ends = [0.0 if start else need[0]], [0.0 if stop < len(depth) else need[-1]]
        early = np.maximum(need, np.minimum(widened(need, 1), need + need.max() * arch))
        hull = upper_hull(np.concatenate([ends[0], early, ends[1]]))
        lift[start:stop] = np.maximum(smoothed(hull, 1)[1:-1], need)
    return lift
