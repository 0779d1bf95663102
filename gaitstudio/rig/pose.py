"""Turns a clip into the motion of a skeleton: its joints' own channels, then the body control, then the legs."""

from collections.abc import Iterable, Mapping

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, length
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import BODY_CONTROL, Leg, Rig
from gaitstudio.model.sampling import Sampled, resting_but, sample_joints, sample_rotation
from gaitstudio.rig.controls import FootPose, carry_body, controlled_legs, foot_pose, has_control
from gaitstudio.rig.footing import pivot_moves, pivot_shift
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.ik import SHEAR_PASSES, solve_leg
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.slide import sole_track
from gaitstudio.rig.soles import foot_from_shin, foot_joints, has_loose_foot, sole_of


def carried_pose(rig: Rig, clip: Clip, frames: Floats, joints: Iterable[int] | None = None) -> Posing:
    """The pose before the legs are solved. With `joints`, only they and their ancestors are animated."""
    skeleton, frames = rig.skeleton, np.asarray(frames, dtype=float)
    sampled = sample_joints(skeleton, clip, frames, joints)
    posing = Posing(skeleton, resting_but(skeleton, frames, clip.fps, Sampled({}, {}, sampled.scales)), sampled)
    carry_body(rig, clip, posing, frames)
    _attach_loose_feet(rig, clip, posing)
    return posing


def _attach_loose_feet(rig: Rig, clip: Clip, posing: Posing) -> None:
    """A foot that hangs from the root parts from its shin as soon as either is retimed, blended or turned."""
    for leg in controlled_legs(rig, clip):
        if has_loose_foot(rig, leg) and (box := sole_of(rig, clip, leg).on_shin) is not None:
            shin, offset = posing.world(leg.chain[-1]), np.clip(foot_from_shin(leg, posing), box[0], box[1])
            posing.place(leg.foot, shin.position + quat.rotate(shin.rotation, offset))


def leg_joints(rig: Rig) -> list[int]:
    """Every joint that solving the legs reads."""
    targets = [leg.target for leg in rig.legs if leg.target is not None]
    return [joint for leg in rig.legs for joint in (*leg.chain, *foot_joints(leg))] + targets


def solve_clip(rig: Rig, clip: Clip, frames: Floats | None = None, joints: Iterable[int] | None = None) -> Motion:
    """On every frame of the clip by default. Held feet are exactly still from each of the frames to the next.

    Naming `joints` saves work on a long clip: only they, their ancestors and the legs are then animated.
    """
    frames = clip.frames if frames is None else frames
    posing = carried_pose(rig, clip, frames, None if joints is None else [*joints, *leg_joints(rig)])
    solve_legs(rig, clip, posing, frames, {})
    return posing.motion()


def solve_legs(rig: Rig, clip: Clip, posing: Posing, frames: Floats, feet: Mapping[str, FootPose]) -> Floats:
    """Bend each leg to its control. Returns (frames, legs): the metres by which a held foot falls short of it.

    `feet` holds, by control, any foot poses that are known already.
    """
    up, misses = UP, np.zeros((len(frames), len(rig.legs)))
    if has_control(rig, clip, BODY_CONTROL):
        up = quat.rotate(sample_rotation(clip, BODY_CONTROL, frames), UP)
    for index, leg in enumerate(rig.legs):
        if has_control(rig, clip, leg.control):
            foot = feet.get(leg.control) or foot_pose(rig, clip, posing, leg, frames)
            goal, held = foot.ankle, foot.held
            solve_leg(rig, posing, leg, goal, foot.rotation, held.astype(float), up)
            if posing.shears(max(foot_joints(leg))):
                _undo_shear(rig, posing, leg, sole_of(rig, clip, leg), foot, up)
        elif leg.target is not None:
            (goal, rotation, _), held = posing.world(leg.target), held_mask(clip, leg.control, frames)
            solve_leg(rig, posing, leg, goal, rotation, up=up)
        else:
            continue
        if not posing.shears(leg.foot):
            misses[:, index] = length(posing.world(leg.foot).position - goal) * held
    return misses


def _undo_shear(rig: Rig, posing: Posing, leg: Leg, sole: Sole, foot: FootPose, up: Floats) -> None:
    """Squash and stretch above a foot skew it, which would drag its sole along the ground."""
    goal, meant = foot.ankle, pivot_moves(foot.points, sole.joints)
    for _ in range(SHEAR_PASSES):
        drift = pivot_moves(sole_track(rig.skeleton, posing.motion(), sole), sole.joints) - meant
        goal = goal + pivot_shift(drift, foot.held, np.ptp(foot.points[:, :, 2], axis=1))
        solve_leg(rig, posing, leg, goal, foot.rotation, foot.held.astype(float), up)
