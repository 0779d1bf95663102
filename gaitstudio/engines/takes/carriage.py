"""The cycle's average pose, which says where a take's root is, which way it faces and what its mirror image is.

The rest pose cannot: in many captures it is no pose at all.
"""

from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.takes.survey import RATE, Survey, limb_ends, root_rows
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, level_direction, reflected, smoothstep, turned
from gaitstudio.maths.signals import smoothed, smoothed_trend
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.rig.flipping import twin_joints
from gaitstudio.rig.mirroring import reflected_motion
from gaitstudio.rig.posing import Posing

MAX_LEAD_RADIANS = np.radians(75)  # hips that are further from the way he goes are stepping sideways or back
WALKING_LEGS_PER_SECOND = 0.4
MAX_LOPSIDED_LEGS = 0.25  # between the average place of a hand or a foot, and the mirror image of its twin's


@dataclass(frozen=True, eq=False)
class Carriage:
    rig: Rig
    direction: float  # that the cycle travels at heading 0. The mirror stands on this line through the origin
    home: Floats  # the body's place on the ground, from the root
    rotations: Floats  # (joints, 4), in the world
    twins: tuple[int, ...] | None  # by joint. None for a lopsided body or cycle, which has no mirror image

    @classmethod
    def of(cls, rig: Rig, cycle: Motion, direction: float) -> "Carriage":
        posing = Posing(rig.skeleton, cycle)
        placed = [posing.world(joint) for joint in range(len(rig.skeleton))]
        places = np.array([each.position.mean(axis=0) for each in placed])
        home, twins, ends = places[rig.body or 0] * [1, 1, 0], twin_joints(rig), limb_ends(rig)
        gaps = length(_reflected(places - home, direction) - (places - home)[twins])[ends]
        pairs = {twins[end] for end in ends} == set(ends) and all(twins[twins[end]] == end for end in ends)
        even = pairs and gaps.max() < MAX_LOPSIDED_LEGS * rig.leg_length
        rotations = np.array([quat.mean(each.rotation) for each in placed])
        return cls(rig, direction, home, rotations, tuple(twins) if even else None)

    def root_of(self, take: Survey) -> tuple[Floats, Floats]:
        """The place on the ground under the body and the heading, on each row and without their sway.

        Going forwards, the heading is the way that he travels, as a path's is. His hips lead it round a turn.
        """
        yaw = quat.unwrapped(quat.yaw(quat.multiply(take.turn, quat.inverse(self.rotations[self.rig.body or 0]))))
        steady = smoothed_trend(np.column_stack([take.body * [1, 1, 0], yaw]), min(root_rows(self.rig), len(yaw) - 1))
        velocity = np.gradient(steady[:, :2], axis=0) * RATE / self.rig.leg_length
        astray = quat.wrapped(np.arctan2(velocity[:, 1], velocity[:, 0]) - self.direction - steady[:, 3])
        forwards = smoothstep((MAX_LEAD_RADIANS - np.abs(astray)) / (MAX_LEAD_RADIANS / 3))
        moving = smoothstep(length(velocity) / WALKING_LEGS_PER_SECOND)
        return steady[:, :3], steady[:, 3] + smoothed(astray * forwards * moving, root_rows(self.rig))

    def body_over(self, position: Floats, heading: Floats) -> Floats:
        """Where the cycles have the body over a root."""
        return position + turned(self.home, heading)

    def mirrored_survey(self, take: Survey) -> Survey:
        order = self._end_twins
        ends, legs = _reflected(take.ends[:, order], self.direction), order[: len(self.rig.legs)]
        places = (_reflected(points, self.direction) for points in (take.body, take.head))
        turn = self._mirrored_turn(take.turn)
        return Survey(take.frames, next(places), turn, next(places), ends, take.planted[:, legs])

    @property
    def leg_twins(self) -> list[int]:
        return self._end_twins[: len(self.rig.legs)]

    @property
    def _end_twins(self) -> list[int]:
        ends = limb_ends(self.rig)
        return [ends.index(self.twins[end]) for end in ends] if self.twins else list(range(len(ends)))

    def mirrored_motion(self, motion: Motion) -> Motion:
        """Each joint strays from its average as its twin does, so a hand that carries something goes on doing so."""
        if self.twins is None:
            return motion
        side, usual = level_direction(self.direction + np.pi / 2), quat.to_matrix(self.rotations)
        axes = usual.swapaxes(1, 2) @ reflected(np.eye(3), side) @ usual[list(self.twins)]
        return reflected_motion(self.rig, motion, self.twins, axes, side, np.zeros(3))

    def _mirrored_turn(self, rotation: Floats) -> Floats:
        usual = self.rotations[self.rig.body or 0]
        stray = quat.multiply(rotation, quat.inverse(usual))
        flipped = np.column_stack([stray[:, 0], -_reflected(stray[:, 1:], self.direction)])
        return quat.multiply(flipped, usual)


def _reflected(points: Floats, direction: float) -> Floats:
    return reflected(points, level_direction(direction + np.pi / 2))
