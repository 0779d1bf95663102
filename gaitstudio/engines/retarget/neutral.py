"""The pose in which a character stands at ease. Two skeletons are compared by how each departs from its own."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, Ints, cross, dot, length, turned, unit
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.motion import Motion, rest_matrices, rest_motion, world_matrices
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.rig.bind_pose import standing_bind_pose
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition.body import BodyParts, body_parts, body_parts_in_pose
from gaitstudio.rig.soles import floor_under, measure_soles, sole_of

MAX_POSES = 400  # of a clip; more do not change a mean
MIN_UPRIGHT_COSINE = 0.5  # between the vertical and a leg that stands
MAX_LEG_SPLAY_RAD = np.radians(10)  # the feet of a bare skeleton whose legs lean further are not flat
SAME_PLACE_SHARE = 0.01  # of the shin: a joint this near the ankle is the foot again, under its control
MIN_FOOT_LEGS = 0.06  # a shorter way from ankle to ball does not show where a foot points
MIN_ELBOW_BEND_RAD = np.radians(10)  # on average, for a clip to show which way the elbow hinges
# How far from upright the bones of someone at ease may lie: the spine's, the neck's and the head's, and all sideways.
MAX_PITCH_RAD, MAX_NECK_RAD, MAX_HEAD_RAD, MAX_ROLL_RAD = np.radians([15, 30, 20, 8])
MAX_NECK_TURN_RAD = float(np.radians(120))
MIN_BONE_LEGS = 0.05  # a shorter bone may point anywhere
MIN_CROWN_COSINE = 0.7  # between the neck and a head's bone that leads to the crown


@dataclass(frozen=True, eq=False)
class Neutral:
    rig: Rig
    pose: Motion  # one frame, facing `rig.forward`
    is_rest: bool  # else it is the mean of a clip
    parts: BodyParts
    soles: dict[str, Sole]  # by foot control
    floor: float

    @cached_property
    def posing(self) -> Posing:
        return Posing(self.rig.skeleton, self.pose)

    @cached_property
    def points(self) -> Floats:
        """(joints, 3) in world space, turned to face +X."""
        return turned(world_matrices(self.rig.skeleton, self.pose)[0, :, :3, 3], -self.rig.forward)

    @cached_property
    def rotations(self) -> Floats:
        """(joints, 4) in world space, turned to face +X."""
        world = np.array([self.posing.world(joint).rotation[0] for joint in range(len(self.rig.skeleton))])
        return quat.multiply(quat.from_yaw(-self.rig.forward), world)

    def bone(self, start: int, end: int | None) -> Floats:
        """Turned to face +X."""
        return turned(_bone(self.posing, start, end), -self.rig.forward)


def _bone(posing: Posing, start: int, end: int | None) -> Floats:
    """From one joint to another, or else to where its own bone ends. Zero if nothing says where."""
    skeleton, placed = posing.skeleton, posing.world(start)
    if end is None and len(skeleton.children[start]) == 1:
        end = skeleton.children[start][0]
    if end is not None:
        return posing.world(end).position[0] - placed.position[0]
    return np.zeros(3) if skeleton.tips is None else quat.rotate(placed.rotation[0], skeleton.tips[start])


def neutral_of(rig: Rig, motion: Motion | None) -> Neutral:
    """The rest pose if it can be trusted, or else the mean of the motion, stood upright on flat feet."""
    skeleton, parts = rig.skeleton, body_parts(rig)
    if motion is not None:
        motion = motion.take(slice(None, None, len(motion) // MAX_POSES + 1))
    if bound := standing_bind_pose(skeleton, rig.skin, [(*leg.chain, leg.foot) for leg in rig.legs]):
        soles, _, floor = measure_soles(rig, bound)
        return Neutral(rig, bound, True, parts, soles, floor)
    if motion is None or not _sided_hips(rig) or _rest_is_neutral(rig):
        rest = rest_motion(skeleton)
        soles = {leg.control: sole_of(rig, Clip(""), leg) for leg in rig.legs}
        floor = floor_under(rig, [(leg, rest) for leg in rig.legs]) if rig.legs else 0.0
        pose = rest if motion is None else _as_usually_turned(rig, rest, motion, parts)
        return Neutral(rig, pose, True, parts, soles, floor)
    pose, (soles, _, floor) = _mean_pose(rig, motion, parts), measure_soles(rig, motion)
    parts = body_parts_in_pose(rig, world_matrices(skeleton, pose)[0], rig.forward)
    return Neutral(rig, pose, False, parts, soles, floor)


def hip_joint(leg: Leg) -> int:
    return (*leg.chain, leg.foot)[0]


def ball_joint(rig: Rig, leg: Leg) -> int | None:
    """The toe joint on which the foot rolls: of those under the ankle, the one with most after it."""
    first = [toe for toe in leg.toes if rig.skeleton.parents[toe] == leg.foot]
    offsets = length(rig.skeleton.rest_location)
    reaches = {toe: offsets[[toe, *rig.skeleton.descendants(toe)]].sum() for toe in first}
    apart = [toe for toe in first if reaches[toe] > SAME_PLACE_SHARE * offsets[leg.foot]]
    return max(apart, key=lambda toe: reaches[toe], default=None)


def frame_of(along: Floats, across: Floats) -> Floats:
    """The rotation that takes X to `along`, and Y as near to `across` as it can."""
    x = unit(along)
    z = unit(cross(x, across))
    return quat.from_matrix(np.stack([x, cross(z, x), z], axis=-1))


def rest_stands(rig: Rig) -> bool:
    """Whether the legs reach down in the rest pose. In many captures every bone lies along one axis."""
    falls = [-unit(span)[2] for span in _rest_spans(rig)]
    return rig.skin is not None or len(falls) != 2 or min(falls) > MIN_UPRIGHT_COSINE


def _rest_spans(rig: Rig) -> list[Floats]:
    points = rest_matrices(rig.skeleton)[:, :3, 3]
    return [points[leg.foot] - points[leg.chain[0]] for leg in rig.legs if leg.chain]


def _rest_is_neutral(rig: Rig) -> bool:
    """A skin was bound to a pose that stands. A bare skeleton may rest in any pose, or in none."""
    spans = _rest_spans(rig)
    if rig.skin is not None or not spans:
        return True
    if len(spans) != 2:
        return all(span[2] < 0 for span in spans)
    left, right = turned(unit(np.array(spans)), -rig.forward)
    in_step = length(left - right * [1, -1, 1]) < MAX_LEG_SPLAY_RAD / 4
    return bool(in_step and -left[2] > np.cos(MAX_LEG_SPLAY_RAD))


def _sided_hips(rig: Rig) -> list[list[int]]:
    """The left hips and the right ones; nothing unless there are both."""
    sides = [[hip_joint(leg) for leg in rig.legs if leg.name.split("_")[-1].startswith(side)] for side in "lr"]
    return sides if all(sides) else []


def mean_rotation(rotations: Floats) -> Floats:
    """Along the first axis, for rotations in any order."""
    return np.linalg.eigh(np.einsum("f...a,f...b->...ab", rotations, rotations))[1][..., -1]


def _as_usually_turned(rig: Rig, rest: Motion, motion: Motion, parts: BodyParts) -> Motion:
    """The rest pose, but for joints that the clip shows better.

    A bare skeleton's straight arm does not show its hinge, and no clip holds a head backwards, though a rest pose may.
    """
    limits = dict.fromkeys((*parts.neck, parts.head), MAX_NECK_TURN_RAD)
    limits |= {arm.forearm: MIN_ELBOW_BEND_RAD for arm in parts.arms if rig.skin is None}
    rotation = rest.rotation.copy()
    for joint, limit in limits.items():
        if joint is not None:
            usual = mean_rotation(motion.rotation[:, joint])
            if abs(usual @ rotation[0, joint]) < np.cos(limit / 2):
                rotation[0, joint] = usual
    return replace(rest, rotation=rotation)


def _mean_pose(rig: Rig, motion: Motion, parts: BodyParts) -> Motion:
    skeleton, facing = rig.skeleton, quat.from_yaw(rig.forward)
    moving = Posing(skeleton, motion)

    def centre(joints: list[int]) -> Floats:
        return np.mean([moving.world(joint).position for joint in joints], axis=0)

    left, right = map(centre, _sided_hips(rig))
    hips, shoulders = (left + right) / 2, [arm.upper for arm in parts.arms]
    level = frame_of(cross(left - right, UP), cross(UP, cross(left - right, UP)))
    trunk, chest, rows = level, level, np.arange(len(motion))
    if len(shoulders) == len(rig.legs) == 2:  # a runner leans all the time, and that is no part of his neutral pose
        up = unit(centre(shoulders) - hips)
        rows = np.flatnonzero(up[:, 2] >= np.median(up[:, 2]))
        trunk = chest = frame_of(cross(left - right, up), cross(up, cross(left - right, up)))
        across = centre(shoulders[:1]) - centre(shoulders[1:])
        across *= np.sign(dot(across, left - right).mean())  # a rest pose that is no pose may have swapped them
        chest = frame_of(cross(across, up), cross(up, cross(across, up)))
        level = quat.from_yaw(quat.yaw(chest))

    means = (
        np.median(motion.location[rows], axis=0),
        mean_rotation(motion.rotation[rows]),
        np.median(motion.scale, axis=0),
    )
    posing = Posing(skeleton, Motion(np.zeros(1), motion.fps, *(part[None] for part in means)))
    for above in [] if rig.body is None else skeleton.ancestors(rig.body):
        posing.reset(above)

    def settle(joint: int | None, within: Floats, chosen: Ints) -> None:
        if joint is not None:
            usual = mean_rotation(quat.multiply(quat.inverse(within), moving.world(joint).rotation)[chosen])
            posing.place(joint, rotation=quat.multiply(facing, usual))

    for joint in (rig.body, parts.pelvis, *parts.spine[:-1]):
        settle(joint, trunk, rows)
    for joint in parts.spine[-1:]:
        settle(joint, chest, rows)
    for joint in (*parts.neck, parts.head):
        settle(joint, level, rows)
    if len(rig.legs) == 2:
        _straighten(rig, posing, parts)
    heading = quat.yaw(trunk)
    for leg in (leg for leg in rig.legs if leg.chain):
        ball, flat = ball_joint(rig, leg), _flat_rows(moving, leg)
        foot = np.zeros((len(motion), 3)) if ball is None else centre([ball]) - centre([leg.foot])
        points = np.median(length(foot[flat, :2])) > MIN_FOOT_LEGS * rig.leg_length
        for joint in (leg.foot, ball):
            settle(joint, quat.from_yaw(np.arctan2(foot[:, 1], foot[:, 0]) if points else heading), flat)
    if rig.body is not None:
        posing.place(rig.body, UP * np.median(moving.world(rig.body).position[rows, 2]))
    return posing.motion()


def _straighten(rig: Rig, posing: Posing, parts: BodyParts) -> None:
    """Stands up a back or a neck that is bent further than anyone is built, so that the bend counts as motion."""
    rest = rest_posing(rig.skeleton)
    joints = [*parts.spine, *parts.neck, *([] if parts.head is None else [parts.head])]
    if len(joints) < 2:
        return
    now, built = (np.array([*map(partial(_bone, pose), joints, [*joints[1:], None])]) for pose in (posing, rest))
    now, built = turned(now, -rig.forward), unit(built)
    before = [posing.world(joint).rotation for joint in joints]
    shows_its_way = length(now) > MIN_BONE_LEGS * rig.leg_length
    shows_its_way[-1] &= built[-1] @ built[-2] > MIN_CROWN_COSINE  # some heads end at the nose or an ear
    for joint, bone, rotation in compress(zip(joints, now, before, strict=True), shows_its_way):
        most = MAX_PITCH_RAD if joint in parts.spine else MAX_NECK_RAD if joint in parts.neck else MAX_HEAD_RAD
        pitch = np.clip(np.arctan2(bone[0], bone[2]), -MAX_PITCH_RAD, most)
        roll = np.clip(np.arcsin(unit(bone)[1]), -MAX_ROLL_RAD, MAX_ROLL_RAD)
        upright = turned(np.array([np.sin(pitch), np.tan(roll), np.cos(pitch)]), rig.forward)
        posing.place(joint, rotation=quat.multiply(quat.between(turned(bone, rig.forward), upright), rotation))


def _flat_rows(moving: Posing, leg: Leg) -> Ints:
    """The frames on which a foot stands flat: of those with the ankle low, the ones on which it turns least."""
    foot = moving.world(leg.foot)
    heights = foot.position[:, 2]
    low = np.flatnonzero(heights <= np.quantile(heights, 0.3) + TINY)
    if len(heights) < 3:
        return low
    turning = length(np.gradient(quat.continuous(foot.rotation), axis=0))[low]
    return low[turning <= np.quantile(turning, 0.4)]
