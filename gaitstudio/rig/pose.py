"""Turns a clip into the motion of a skeleton: its joints' own channels, then the body control, then the legs."""

from collections.abc import Iterable, Mapping

import numpy as np

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats, length
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import BODY_CONTROL, Leg, Rig
from gaitstudio.model.sampling import Sampled, resting_but, sample_joints, sample_rotation
from gaitstudio.rig.controls import FootPose, carry_body, controlled_legs, foot_pose, has_control
from gaitstudio.rig.followers import follow_ik_bones, ik_bones
from gaitstudio.rig.footing import pivot_moves, pivot_shift
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.ik import solve_leg
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import foot_from_shin, foot_joints, has_loose_foot, sole_of, sole_points

MIN_PLAY_LEGS = 0.01  # less between a shin and its loose foot is the error of baked IK, and would shake the shin
SKEW_PASSES = 2  # the second is for a leg that stretches, and so skews its foot anew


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
            shin, offset = posing.world(leg.chain[-1]), box.mean(axis=0)
            if length(box[1] - box[0]) > MIN_PLAY_LEGS * rig.leg_length:
                offset = np.clip(foot_from_shin(leg, posing), box[0], box[1])
            posing.place(leg.foot, shin.position + quat.rotate(shin.rotation, offset))


def leg_joints(rig: Rig) -> list[int]:
    """Every joint that solving the legs reads."""
    targets = [leg.target for leg in rig.legs if leg.target is not None]
    return [joint for leg in rig.legs for joint in (*leg.chain, *foot_joints(leg))] + targets


def solve_clip(rig: Rig, clip: Clip, frames: Floats | None = None, joints: Iterable[int] | None = None) -> Motion:
    return solved_pose(rig, clip, frames, joints).motion()


def solved_pose(rig: Rig, clip: Clip, frames: Floats | None = None, joints: Iterable[int] | None = None) -> Posing:
    """Pose a clip, by default on every frame. Held feet are exactly still from each of the frames to the next.

    Naming `joints` saves work on a long clip: only they, their ancestors and the legs are then animated.
    """
    frames = clip.frames if frames is None else frames
    if joints is not None:
        joints = [*(each for joint in joints for each in (joint, ik_bones(rig).get(joint, joint))), *leg_joints(rig)]
    posing = carried_pose(rig, clip, frames, joints)
    solve_legs(rig, clip, posing, frames, {})
    return posing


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
            if any(map(posing.is_skewed, foot_joints(leg))):
                tilt = sample_rotation(clip, leg.control, frames)
                goal = _undo_skew(rig, posing, leg, sole_of(rig, clip, leg), foot, tilt, up)
        elif leg.target is not None:
            (goal, rotation, _), held = posing.world(leg.target), held_mask(clip, leg.control, frames)
            solve_leg(rig, posing, leg, goal, rotation, up=up)
        else:
            continue
        misses[:, index] = length(posing.world(leg.foot).position - goal) * held
    if controlled_legs(rig, clip):
        follow_ik_bones(rig, posing)
    return misses


def _undo_skew(rig: Rig, posing: Posing, leg: Leg, sole: Sole, foot: FootPose, tilt: Floats, up: Floats) -> Floats:
    """An uneven scale skews a foot as it turns, which would drag its sole. Returns the ankle's goal."""
    normal, skew = quat.rotate(tilt, UP), posing.axes(leg.foot) @ quat.to_matrix(quat.inverse(foot.rotation))
    # The skew changes the slope of a tilted sole, so the foot is given the tilt that comes out as its footprint's.
    level, tilted = (transform.mapped(skew.swapaxes(1, 2), each) for each in (UP, normal))
    rotation = quat.multiply(quat.between(quat.rotate(quat.between(UP, normal), level), tilted), foot.rotation)
    axes = quat.to_matrix(tilt)  # of the footprint, which is still while it is held
    goal, meant = foot.ankle, pivot_moves(foot.points @ axes, sole.joints)
    solve_leg(rig, posing, leg, goal, rotation, foot.held.astype(float), up)
    for _ in range(SKEW_PASSES):
        points = sole_points(posing, sole) + (goal - posing.world(leg.foot).position)[:, None]
        drift = transform.mapped(axes[:-1], pivot_moves(points @ axes, sole.joints) - meant)
        goal = goal + pivot_shift(drift, foot.held, np.ptp((foot.points @ axes)[:, :, 2], axis=1))
        solve_leg(rig, posing, leg, goal, rotation, foot.held.astype(float), up)
    return goal
