"""Plays a locomotion set's blend space as a game engine does: by root motion and a blend of joints, with no IK."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, dot, interpolate_rows, length, level_direction, turned
from gaitstudio.model.blend_space import BlendSpace
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.rig.pose import solved_pose
from gaitstudio.rig.posing import Posing

HALF_LIFE_SECONDS = 0.1  # of a change of velocity, as in resources/godot/locomotion.gd
TURN_RADIANS_PER_SECOND = 2.0
MIN_WEIGHT = 1e-4


class _Played(NamedTuple):
    """A clip with its root's travel taken out."""

    name: str
    motion: Motion
    places: Floats
    turn: float

    @classmethod
    def of(cls, rig: Rig, clip: Clip) -> "_Played":
        posing = solved_pose(rig, clip)
        places, turns, _ = posing.world(rig.root or 0)
        posing.carry(rig.root or 0, places[0] - places, quat.IDENTITY)
        turn = quat.unwrapped(quat.yaw(quat.multiply(turns, quat.inverse(turns[0]))))[-1]
        return cls(clip.name, posing.motion(), places, float(turn))


class SetDrive:
    """Velocities are to the character's right and ahead of it. The rig has a root, which carries the loops' travel."""

    def __init__(self, rig: Rig, clips: dict[str, Clip], space: BlendSpace, forward: float) -> None:
        self.rig, self.clips, self.space, self._forward = rig, clips, space, forward
        self._motions = [_Played.of(rig, clips[point.clip]).motion for point in space.points]
        self.velocity: Floats = np.zeros(2)
        self.place: Floats = np.zeros(3)
        self.weights = space.weights(self.velocity)
        self.heading = self._phase = self._seconds = self._row = 0.0
        self.playing: _Played | None = None

    def play(self, name: str) -> None:
        """Play one clip through from where the character stands, in place of the blend space."""
        self.playing, self._row, self.velocity = _Played.of(self.rig, self.clips[name]), 0.0, np.zeros(2)

    def _play_on(self, played: _Played, seconds: float) -> None:
        rows = [self._row, self._row + seconds * float(played.motion.fps)]
        before, after = interpolate_rows(played.places, rows)
        self.place, self._row = self.place + turned(after - before, self.heading), rows[1]
        if self._row >= len(played.motion) - 1:
            self.playing, self.heading, self._seconds = None, self.heading + played.turn, 0.0

    def advance(self, seconds: float, direction: Floats, gait: int = 0, turn: float = 0.0) -> None:
        """Let time pass, going that way at that gait, and turning to the left for a `turn` of 1."""
        if self.playing:
            self._play_on(self.playing, seconds)
            return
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
        own = self.playing.motion.at(self.playing.motion.frames[:1] + self._row) if self.playing else self._blended()
        posing = Posing(self.rig.skeleton, replace(own, frames=np.zeros(1)))
        posing.carry(self.rig.root or 0, self.place, quat.from_yaw(self.heading))
        return posing.motion()

    def _blended(self) -> Motion:
        playing = np.flatnonzero(self.weights > MIN_WEIGHT)
        weights, poses = self.weights[playing] / self.weights[playing].sum(), []
        for index in playing.tolist():
            motion = self._motions[index]
            share = self._phase if index else self._seconds / self.space.points[0].seconds % 1
            poses.append(motion.at(motion.frames[:1] + share * np.ptp(motion.frames)))
        turns = [
            pose.rotation * np.where(dot(pose.rotation, poses[0].rotation) < 0, -1, 1)[..., None] for pose in poses
        ]
        location, rotation, scale = (
            np.tensordot(weights, parts, 1)
            for parts in ([pose.location for pose in poses], turns, [pose.scale for pose in poses])
        )
        return replace(poses[0], location=location, rotation=quat.normalised(rotation), scale=scale)
