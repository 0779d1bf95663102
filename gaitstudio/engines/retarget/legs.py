"""Turns the legs and feet, carries the hips, and says where each foot must go."""

from typing import NamedTuple

import numpy as np

from gaitstudio.engines.retarget.chains import leg_chain
from gaitstudio.engines.retarget.floor import find_floor
from gaitstudio.engines.retarget.lying import lying_rise
from gaitstudio.engines.retarget.neutral import MIN_FOOT_LEGS, Neutral, ball_joint, hip_joint
from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.engines.retarget.upper_body import AHEAD, limb_alignments
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Bools, Floats, length, smoothstep, turned
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.rig import Leg
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.ik import solve_leg
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import sole_points

MIN_STRAIGHT_REACH = 0.93  # of its length: a leg that stands shorter than this is built bent, as a bird's is
HIP_SECONDS = 0.1  # over which the hips' share of a correction is smoothed
SPARE_CLEARANCE_SHARE = 0.7  # of the source's, that a swing may do without
MAX_FOOT_OVERSIZE = 1.3  # times the source's, for its leg
MAX_STRIDE_GAIN = 1.2
MAX_STANCE_LEGS = 0.85  # that a person's planted foot goes back under his hip
LOW_FOOT_LEGS = 0.05  # above its lowest, within which it counts as planted for that
MIN_KNEE_LEGS = 0.4
MAX_ANKLE_LEGS = 0.5  # a foot joint that stands higher is the hip of a leg in one piece


class _Span(NamedTuple):
    """The two ends of a leg in world space, (frames, 3)."""

    hip: Floats
    end: Floats


def _is_one_piece(neutral: Neutral, leg: Leg) -> bool:
    return not leg.chain and neutral.points[leg.foot, 2] - neutral.floor > MAX_ANKLE_LEGS * neutral.rig.leg_length


def _ends_at_the_knee(neutral: Neutral, leg: Leg) -> bool:
    """A thigh and a shin without a foot. The knee is then the leg's last joint."""
    height = neutral.points[leg.foot, 2] - neutral.floor
    return len(leg.chain) == 1 and not leg.toes and height > MIN_KNEE_LEGS * neutral.rig.leg_length


def _span(neutral: Neutral, posing: Posing, leg: Leg, pelvis: int, yaw: float) -> _Span:
    hip, end = posing.world(hip_joint(leg)).position, posing.world(leg.foot).position
    if _is_one_piece(neutral, leg) or _ends_at_the_knee(neutral, leg):
        end = sole_points(posing, neutral.soles[leg.control]).mean(axis=1)
    elif not leg.chain:  # a foot without a leg
        hip = posing.world(pelvis).position
    return _Span(turned(hip, yaw), turned(end, yaw))


def _neutral_spans(neutral: Neutral, pelvis: int) -> Floats:
    """(legs, 2, 3): each leg's hip and end, facing +X."""
    spans = [_span(neutral, neutral.posing, leg, pelvis, -neutral.rig.forward) for leg in neutral.rig.legs]
    return np.array(spans)[:, :, 0]


def _leg_bones(neutral: Neutral) -> Floats:
    return neutral.rig.leg_bones(neutral.points)


def _sole_reach(neutral: Neutral, leg: Leg) -> float:
    """From the ankle to the furthest point of the sole."""
    points = sole_points(neutral.posing, neutral.soles[leg.control])[0]
    return float(length(points - neutral.posing.world(leg.foot).position).max())


def _stands_like_a_person(neutral: Neutral, spans: Floats) -> bool:
    if [len(leg.chain) for leg in neutral.rig.legs] != [2, 2]:
        return False
    return not neutral.is_rest or bool(
        (spans[:, 0, 2] - spans[:, 1, 2] > MIN_STRAIGHT_REACH * _leg_bones(neutral)).all()
    )


class Legs:
    """People's legs point as the source's do. Other legs swing from their own neutral pose, and fold to reach."""

    def __init__(self, transfer: Transfer) -> None:
        source, target = transfer.source, transfer.target
        self._transfer, self._pelvis = transfer, transfer.ours["pelvis"][0]
        self._pairs = list(zip(target.rig.legs, source.rig.legs, strict=True))
        self._ours, self._theirs = (
            _neutral_spans(target, self._pelvis),
            _neutral_spans(source, transfer.theirs["pelvis"][0]),
        )
        self._moving = [
            _span(source, transfer.moving, leg, transfer.theirs["pelvis"][0], transfer.yaw) for leg in source.rig.legs
        ]
        self._people = _stands_like_a_person(target, self._ours) and _stands_like_a_person(source, self._theirs)
        self._heights = self._ours[:, 0, 2].mean() - target.floor, self._theirs[:, 0, 2].mean() - source.floor
        # Of strides, jumps and travel. A sprawler's low hips must not stretch its stride beyond an upright leg's reach.
        by_length = target.rig.leg_length / source.rig.leg_length
        self.scale = min(float(self._heights[0] / self._heights[1]), MAX_STRIDE_GAIN * by_length)
        if not self._people and _stands_like_a_person(target, self._ours):  # whose straight legs span less
            low = LOW_FOOT_LEGS * source.rig.leg_length
            spans = ((end - hip)[end[:, 2] <= end[:, 2].min() + low, :2] for hip, end in self._moving)
            stance = max(float(length(np.ptp(each, axis=0))) for each in spans)
            self.scale = min(self.scale, MAX_STANCE_LEGS * target.rig.leg_length / max(stance, TINY))
        if self._people:  # the bones set the swing, and the feet add their roll to it
            bones = _leg_bones(target).sum() / _leg_bones(source).sum()
            self.scale = float(bones ** (2 / 3) * by_length ** (1 / 3))

    def turn(self) -> None:
        transfer = self._transfer
        for index, (ours, theirs) in enumerate(self._pairs):
            if _ends_at_the_knee(transfer.target, ours) and (len(theirs.chain) == 2 or self._footless(theirs)):
                alignments = limb_alignments(transfer, leg_chain(ours), -AHEAD)
                for joints in zip((*ours.chain, ours.foot), (*theirs.chain, theirs.foot), alignments, strict=False):
                    transfer.follow(*joints)
                continue
            if self._people:
                alignments = limb_alignments(transfer, leg_chain(ours), -AHEAD)
                for our, their, alignment in zip(ours.chain, theirs.chain, alignments, strict=True):
                    transfer.follow(our, their, alignment)
            else:
                transfer.turns[hip_joint(ours)] = self._swing(index)
            if (_is_one_piece(transfer.source, theirs) or self._footless(theirs)) and not _is_one_piece(
                transfer.target, ours
            ):
                transfer.turns[ours.foot] = quat.from_yaw(quat.yaw(transfer.turns[self._pelvis]))
            elif not _is_one_piece(transfer.target, ours):
                self._turn_foot(ours, theirs)

    def _footless(self, theirs: Leg) -> bool:
        return _ends_at_the_knee(self._transfer.source, theirs)

    def _swing(self, index: int) -> Floats:
        """The turn of the source's whole leg: with the pelvis, and then from hip to ankle."""
        pelvis, (hip, end) = self._transfer.turns[self._pelvis], self._moving[index]
        carried = quat.rotate(pelvis, self._theirs[index, 1] - self._theirs[index, 0])
        return quat.multiply(quat.between(carried, end - hip), pelvis)

    def _turn_foot(self, ours: Leg, theirs: Leg) -> None:
        """Flat is flat. People's feet also point the same way, whatever the splay of their rest poses."""
        transfer, alignment = self._transfer, quat.IDENTITY
        source, target = transfer.source, transfer.target
        our_ball, their_ball = ball_joint(target.rig, ours), ball_joint(source.rig, theirs)
        if our_ball is None or their_ball is None:
            transfer.follow(ours.foot, theirs.foot)
            if self._people:
                self._level((ours.foot,), _sole_reach(target, ours), _sole_reach(source, theirs))
            return
        our_way, their_way = target.bone(ours.foot, our_ball)[:2], source.bone(theirs.foot, their_ball)[:2]
        shorter = min(length(our_way) / target.rig.leg_length, length(their_way) / source.rig.leg_length)
        if self._people and shorter > MIN_FOOT_LEGS:
            alignment = quat.between(np.append(our_way, 0), np.append(their_way, 0))
        transfer.follow(ours.foot, theirs.foot, alignment)
        transfer.follow(our_ball, their_ball, alignment)
        if self._people and shorter > MIN_FOOT_LEGS:
            self._level((ours.foot, our_ball), float(length(our_way)), float(length(their_way)))

    def _level(self, joints: tuple[int, ...], our_foot: float, their_foot: float) -> None:
        """A foot that is long for its leg tips less under an upright body, or the knee would fold to clear its toe."""
        usual = their_foot * _leg_bones(self._transfer.target).mean() / _leg_bones(self._transfer.source).mean()
        share = 1 - min(MAX_FOOT_OVERSIZE * float(usual) / max(our_foot, TINY), 1)
        turns = self._transfer.turns
        upright = smoothstep(2 * quat.rotate(turns[self._pelvis], UP)[:, 2] - 0.6)
        for joint in joints if share else ():
            level = quat.multiply(quat.between(quat.rotate(turns[joint], UP), UP), turns[joint])
            turns[joint] = quat.slerp(turns[joint], level, share * upright)

    def place(self, planted: Bools, ground_rise: Floats) -> list[Floats]:
        """Carry the turned body, and return how far each foot must move to be on its own track.

        `ground_rise` is (frames,): how far the ground has risen under a source that climbs in place.
        """
        transfer, target = self._transfer, self._transfer.target
        self._attach_loose_feet()
        source, hips = transfer.source, np.mean([span.hip for span in self._moving], axis=0)
        soles = [sole_points(transfer.moving, source.soles[leg.control])[:, :, 2] for leg in source.rig.legs]
        soles = [heights - ground_rise[:, None] for heights in soles]
        floor, heights, standing = find_floor(source, soles, hips[:, 2] - ground_rise, planted, transfer.fps)
        clearances, hips = heights.T + ground_rise, hips * self.scale
        hips[:, 2] += target.floor - floor * self.scale
        self._carry(hips - np.mean([self._posed(leg).hip for leg in target.rig.legs], axis=0))

        goals = [self._goal(index, target.floor + self.scale * height) for index, height in enumerate(clearances)]
        if self._people or all(_ends_at_the_knee(target, leg) for leg in target.rig.legs):
            offsets = self._adjust_pelvis_height(self._offsets(goals), standing, self.scale * np.maximum(clearances, 0))
            self._carry(rise := UP * lying_rise(transfer, floor + ground_rise)[:, None])
            return [offset - rise for offset in offsets]
        self._carry(UP * (self._heights[0] - self.scale * self._heights[1]))
        for leg, goal in zip(target.rig.legs, goals, strict=True):
            if len(leg.chain) > 1:
                solve_leg(target.rig, transfer.posing, leg, goal, transfer.posing.world(leg.foot).rotation, 0.0)
        return self._offsets(goals)

    def _adjust_pelvis_height(self, offsets: list[Floats], planted: Bools, clearances: Floats) -> list[Floats]:
        """The hips take up what a planted foot must rise or sink, so that the legs still point as the source's do.

        A long foot on a short leg needs much of that as it rolls. A swing needs only to clear the ground.
        """
        rows, rises = np.arange(len(planted)), np.array(offsets)[:, :, 2].T
        down, radius = planted.any(axis=1), HIP_SECONDS * self._transfer.fps
        lift = np.full(len(rows), np.median(rises))
        if down.any():
            needed = np.where(planted, rises, np.inf).min(axis=1)[down]
            lift = smoothed(np.interp(rows, rows[down], needed), radius)
        self._carry(UP * lift[:, None])
        for offset, held, clearance in zip(offsets, planted.T, clearances, strict=True):
            offset[:, 2] -= lift
            if held.any():
                eased = np.interp(rows, rows[held], offset[held, 2])
                offset[:, 2] = np.maximum(eased, offset[:, 2] - SPARE_CLEARANCE_SHARE * clearance)
        return offsets

    def _offsets(self, goals: list[Floats]) -> list[Floats]:
        feet = (self._transfer.posing.world(leg.foot).position for leg, _ in self._pairs)
        return [goal - foot for goal, foot in zip(goals, feet, strict=True)]

    def _posed(self, leg: Leg) -> _Span:
        return _span(self._transfer.target, self._transfer.posing, leg, self._pelvis, 0.0)

    def _carry(self, shift: Floats) -> None:
        posing = self._transfer.posing
        for joint in carried_joints(self._transfer.target.rig):
            posing.place(joint, posing.world(joint).position + shift)

    def _attach_loose_feet(self) -> None:
        """A foot that hangs from the root goes to the end of its shin, and a leg that does so goes to its hip."""
        target = self._transfer.target
        for leg in target.rig.legs:
            links = [(self._pelvis, hip_joint(leg)), *([(leg.chain[-1], leg.foot)] if leg.chain else [])]
            for above, joint in links:
                if {above, target.rig.body}.isdisjoint(target.rig.skeleton.ancestors(joint)):
                    self._transfer.attach(joint, above)

    def _goal(self, index: int, sole_height: Floats) -> Floats:
        """Where the foot belongs: at our own stance width, with the sole at the given height."""
        transfer, (leg, _) = self._transfer, self._pairs[index]
        foot = transfer.posing.world(leg.foot).position
        goal = foot.copy()
        if not _is_one_piece(transfer.target, leg) and not _ends_at_the_knee(transfer.target, leg):
            ours, theirs = (np.diff(spans[index], axis=0)[0] for spans in (self._ours, self._theirs))
            if len(self._pairs) == 2:  # a rest pose in mid-stride has one foot ahead, which is no part of the build
                ours[0], theirs[0] = (np.diff(spans[..., 0]).mean() for spans in (self._ours, self._theirs))
            if self._people:  # a mean pose has its feet where the clip has them, which is no part of the build
                ours, theirs = ours * [0, transfer.target.is_rest, 0], theirs * [0, transfer.source.is_rest, 0]
            stance = quat.rotate(transfer.turns[self._pelvis], (ours - self.scale * theirs) * [1, 1, 0])
            reach = self.scale * (self._moving[index].end - self._moving[index].hip)
            goal = stance + (foot if self._people else self._posed(leg).hip + reach)
        lowest = sole_points(transfer.posing, transfer.target.soles[leg.control])[:, :, 2].min(axis=1)
        goal[:, 2] = foot[:, 2] + sole_height - lowest
        return goal
