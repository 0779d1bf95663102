"""Poses everything but the legs through a cycle: hips, spine, head, tail and arms."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.engines.natural.gaits import Gait
from gaitstudio.engines.natural.proportions import BodyProportions
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, cross, unit
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.rig import Arm
from gaitstudio.rig.arm_room import arm_clearance, keep_arms_out
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.hands import relax_fingers
from gaitstudio.rig.posing import Posing

# Degrees: standing, walking and running.
ARM_SWING, ELBOW, LEAN = (1.0, 13.0, 27.0), (12.0, 22.0, 88.0), (0.0, 2.5, 9.0)
HIPS_YAW, HIPS_ROLL, CHEST_YAW = (0.0, 5.0, 6.0), (1.5, 3.0, 3.5), (0.0, 4.0, 11.0)
FINGER_CURL = 1.0, 1.0, 2.4  # times that of a relaxed hand
CROUCH_LEAN_DEGREES, TAIL_DEGREES, GALLOP_PITCH_DEGREES, GALLOP_FLEX_DEGREES = 25.0, 16.0, 5.0, 9.0


class Trunk:
    """The trunk's movement in a gait, or its breathing without one. `phase` is 0 as the left hind foot lands."""

    def __init__(
        self, body: BodyProportions, posing: Posing, gait: Gait | None, style: NaturalStyle, phase: Floats
    ) -> None:
        self._build, self._posing, self._gait, self._style, self._phase = body, posing, gait, style, phase
        self._pace = 0 if gait is None else 2 if gait.runs else 1
        self._chest = self._angles()

    def _wave(self, lag: float = 0.0, beats: int = 1) -> Floats:
        return np.cos(2 * np.pi * beats * (self._phase - lag))

    def _angles(self, pitch: Floats | float = 0.0, roll: Floats | float = 0.0, yaw: Floats | float = 0.0) -> Floats:
        """Angles from degrees: nose down, left side up, and to the left."""
        axes, still = (self._build.left, self._build.ahead, UP), 0 * self._phase
        return np.radians(
            sum(np.outer(each + still, axis) for each, axis in zip((pitch, roll, yaw), axes, strict=True))
        )

    def _bend(self, chain: Sequence[int], turn: Floats) -> None:
        for joint in chain:
            self._turn(joint, quat.from_rotation_vector(turn / len(chain)))

    def _turn(self, joint: int, turn: Floats) -> None:
        self._posing.place(joint, rotation=quat.multiply(turn, self._posing.world(joint).rotation))

    def pose(self) -> None:
        body, style, pace, parts = self._build, self._style, self._pace, self._build.parts
        neck, none = (*parts.neck, *([] if parts.head is None else [parts.head])), self._angles()
        if len(body.rig.legs) == 2:
            lean = (LEAN[pace] + CROUCH_LEAN_DEGREES * style.crouch) * (1.0 if body.upright else 0.3)
            roll = style.sway * (1 + style.weight / 2) * HIPS_ROLL[pace] * self._wave(0.18)
            roll += 5 * style.limp * bool(pace) * np.maximum(self._wave(0.25), 0)
            hips = self._angles(lean / 2, roll, -HIPS_YAW[pace] * style.stride * self._wave(0.95))
            chest = self._angles(lean + style.weight * 3 * self._wave(0.12, 2), 0, CHEST_YAW[pace] * self._wave(0.95))
        elif self._gait is not None and self._gait.gallops:
            hips = self._angles(GALLOP_PITCH_DEGREES * self._wave(0.6) - GALLOP_FLEX_DEGREES / 2 * self._wave(0.9))
            chest = hips + self._angles(GALLOP_FLEX_DEGREES * self._wave(0.9))
        else:
            hips = self._angles(0, style.sway * bool(pace) * self._wave(0.3), -1.5 * bool(pace) * self._wave())
            chest = -hips
        breath = none if pace else self._angles((1.2 if body.upright else 0.3) * self._wave(0.1, 2))
        pivot, whole = body.hips.mean(axis=0), quat.from_rotation_vector(hips)
        for joint in carried_joints(body.rig):
            self._posing.carry(joint, pivot - quat.rotate(whole, pivot), whole)
        self._bend(parts.spine, chest + breath - hips)
        # The eyes stay level. A long neck nods with each step, which balances it.
        nod = (
            0.0
            if body.upright or not pace
            else 3.0 * style.bounce * self._wave(0.1, 1 if self._gait and self._gait.gallops else 2)
        )
        self._bend(
            neck, self._angles(nod, 0, 0.0 if pace else 4 * self._wave(0.3)) - 0.8 * (chest if parts.spine else hips)
        )
        for number, joint in enumerate(parts.tail):
            lag, share = 0.15 + 0.4 * number / len(parts.tail), TAIL_DEGREES * (0.4, 1.0, 0.8)[pace] / len(parts.tail)
            self._bend(
                [joint],
                self._angles(0.4 * share * bool(pace) * self._wave(lag, 2), 0, style.sway * share * self._wave(lag)),
            )
        self._chest = chest

    def swing_arms(self) -> None:
        """Last, because an arm swings back as its own side's thigh goes forward."""
        for arm in self._build.parts.arms if len(self._build.rig.legs) == 2 else ():
            self._pose_arm(arm, 1 if arm.side == "l" else -1, quat.from_rotation_vector(self._chest / 2))
        if self._build.upright:
            keep_arms_out(self._build.rig, self._build.stance, self._posing)

    def _thigh_wave(self, side: int) -> Floats:
        leg = self._build.rig.legs[int(np.argmax(side * self._build.hips @ self._build.left))]
        if self._gait is None or not leg.chain:
            return side * self._wave()
        ahead = self._bone(leg.chain[0], (*leg.chain, leg.foot)[1], side) @ self._build.ahead
        return self._wave(-float(np.angle(np.fft.rfft(ahead[:-1])[1])) / (2 * np.pi))

    def _pose_arm(self, arm: Arm, side: int, chest: Floats) -> None:
        body, pace, back = self._build, self._pace, self._thigh_wave(side)
        swing = self._style.arm_swing * ARM_SWING[pace] * back
        if not body.upright:  # a wing, or a dinosaur's arm
            self._bend([arm.upper], self._angles(swing / 4))
            return
        out = arm_clearance(body.rig, body.stance, arm, body.forward)
        hanging = quat.multiply(chest, quat.from_rotation_vector(self._angles(swing + (0.0, 3.0, 14.0)[pace])))
        upper = quat.rotate(hanging, side * np.sin(out) * body.left - np.cos(out) * UP)
        elbow = (
            ELBOW[pace] + 40 * self._style.crouch * (pace < 2) - 9 * bool(pace) * back * min(self._style.arm_swing, 1.5)
        )
        hinge = unit(cross(upper, quat.rotate(hanging, body.ahead)))
        lower = quat.rotate(quat.from_axis_angle(hinge, np.radians(elbow)), upper)
        for joint, end, wanted in zip(arm.chain, (*arm.chain[1:], None), (upper, lower), strict=False):
            if end is not None or joint == arm.upper:
                self._turn(joint, quat.between(self._bone(joint, end, side), wanted))
        relax_fingers(body.rig, self._posing, arm, curl=FINGER_CURL[pace])

    def _bone(self, joint: int, end: int | None, side: int) -> Floats:
        if end is not None:
            return self._posing.world(end).position - self._posing.world(joint).position
        return side * self._build.left + 0 * self._angles()  # an arm in one piece is modelled held out
