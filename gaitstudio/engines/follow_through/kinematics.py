"""How the root moves, smoothed enough to drive a body by."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.maths.arrays import Floats, interpolate_columns, length, level_direction, smoothstep, turned, unit
from gaitstudio.maths.signals import smooth_cover, smoothed, smoothed_trend
from gaitstudio.model.path import RootTrack

SMOOTHING_SECONDS = 0.4  # to each side: a body answers to a step's worth of the path, not to each frame of it
OWN_PACE_SHARES = 0.02, 0.08  # off the cycle's speed: up to which a walk is steady, and from which it is not
STRAIGHT_GRAVITIES = 0.002, 0.02  # the same for the path's acceleration
MIN_TRAVEL_LEGS_PER_SECOND = 0.1  # a slower root has no direction of travel


@dataclass(frozen=True, eq=False)
class RootKinematics:
    """The root's movement on each frame. Vectors are level, and in world space."""

    track: RootTrack
    fps: float
    heading: Floats
    speed: Floats
    ahead: Floats  # the direction of travel, which turns with the root while it stands
    acceleration: Floats

    def heading_in(self, seconds: float) -> Floats:
        """How much further the root will have turned by then."""
        rows = np.arange(len(self.heading))
        return np.interp(rows + seconds * self.fps, rows, self.heading) - self.heading

    def unsteady(self, pace: Floats | None, gravity: float) -> Floats:
        """0 in a steady straight walk at the cycles' own speed, which is its animator's, and 1 well away from that."""
        if pace is None:
            return np.ones(len(self.speed))
        off_pace = past(np.abs(pace - 1), OWN_PACE_SHARES)
        pulled = past(length(self.acceleration) / gravity, STRAIGHT_GRAVITIES)
        return smooth_cover(np.maximum(off_pace, pulled), SMOOTHING_SECONDS * self.fps)


def kinematics_of(track: RootTrack, forward: float, leg_length: float) -> RootKinematics:
    fps = float(track.fps)
    velocity = np.gradient(track.position * [1, 1, 0], axis=0) * fps
    speed, rows = length(velocity), np.arange(len(track))
    moving = np.flatnonzero(speed > MIN_TRAVEL_LEGS_PER_SECOND * leg_length)
    ahead = np.tile(level_direction(forward), (len(track), 1))
    if len(moving):
        ahead = interpolate_columns(rows, moving, unit(turned(velocity, -track.heading))[moving])
    radius = SMOOTHING_SECONDS * fps
    return RootKinematics(
        track,
        fps,
        smoothed_trend(track.heading, radius),
        speed,
        turned(smoothed(ahead, radius), track.heading),
        smoothed(np.gradient(velocity, axis=0) * fps, radius),
    )


def past(values: Floats, ends: tuple[float, float]) -> Floats:
    """Eases from 0 at the first of the ends to 1 at the second."""
    return smoothstep((values - ends[0]) / (ends[1] - ends[0]))


def limited(values: Floats, limit: float) -> Floats:
    """Small values as they are, and large ones easing up to the limit. A hard stop would show as a jolt."""
    return limit * np.tanh(values / limit)
