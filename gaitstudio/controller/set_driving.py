"""Plays a locomotion set's blend space as a game engine does: by root motion and a blend of joints, with no IK."""

from dataclasses import replace

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, dot, length, level_direction
from gaitstudio.model.blend_space import BlendSpace
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing

HALF_LIFE_SECONDS = 0.1  # of a change of velocity, as in resources/godot/locomotion.gd
TURN_RADIANS_PER_SECOND = 2.0
MIN_WEIGHT = 1e-4


class SetDrive:
    """Velocities are to the character's right and ahead of it. The rig has a root, which carries the loops' travel."""

    def __init__(self, rig: Rig, clips: dict[str, Clip], space: BlendSpace, forward: float) -> None:
        self.rig, self.space, self._forward = rig, space, forward
        self._motions = [self._on_the_spot(clips[point.clip]) for point in space.points]
        self.velocity: Floats = np.zeros(2)
        self.place: Floats = np.zeros(3)
        self.weights = space.weights(self.velocity)
        self.heading = self._phase = self._seconds = 0.0

    def _on_the_spot(self, clip: Clip) -> Motion:
        posing = Posing(self.rig.skeleton, solve_clip(self.rig, clip))
        root = posing.world(self.rig.root or 0).position
        posing.carry(self.rig.root or 0, root[0] - root, quat.IDENTITY)
        return posing.motion()

    def advance(self, seconds: float, direction: Floats, gait: int = 0, turn: float = 0.0) -> None:
        """Let time pass, going that way at that gait, and turning to the left for a `turn` of 1."""
        space, wanted = self.space, self.space.velocity_for(direction, gait)
        self.velocity = wanted + (self.velocity - wanted) * 0.5 ** (seconds / HALF_LIFE_SECONDS)
        self.weights, passed = space.weights(self.velocity), space.cadence(self.velocity) * seconds
        right, ahead = passed * (self.weights * [point.seconds for point in space.points]) @ space.places
        self.heading += turn * TURN_RADIANS_PER_SECOND * seconds
        facing = self._forward + self.heading
        self.place = self.place + ahead * level_direction(facing) + right * level_direction(facing - np.pi / 2)
        self._phase, self._seconds = (self._phase + passed) % 1, self._seconds + seconds

    @property
    def speed(self) -> float:
        return float(length(self.velocity))

    def pose(self) -> Motion:
        """One frame, in the world."""
        playing = np.flatnonzero(self.weights > MIN_WEIGHT)
        weights, poses = self.weights[playing] / self.weights[playing].sum(), []
        for index in playing.tolist():
            motion, share = (
                self._motions[index],
                self._phase if index else self._seconds / self.space.points[0].seconds % 1,
            )
            poses.append(motion.at(motion.frames[:1] + share * np.ptp(motion.frames)))
        turns = [
            pose.rotation * np.where(dot(pose.rotation, poses[0].rotation) < 0, -1, 1)[..., None] for pose in poses
        ]
        location, rotation, scale = (
            np.tensordot(weights, parts, 1)
            for parts in ([pose.location for pose in poses], turns, [pose.scale for pose in poses])
        )
        blended = replace(
            poses[0], frames=np.zeros(1), location=location, rotation=quat.normalised(rotation), scale=scale
        )
        posing = Posing(self.rig.skeleton, blended)
        posing.carry(self.rig.root or 0, self.place, quat.from_yaw(self.heading))
        return posing.motion()
