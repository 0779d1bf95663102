"""How fast a character can take the bends, corners and turn-backs of a curve."""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import GRAVITY, TINY, Floats, dot, interpolate_columns, length, running_total, unit
from gaitstudio.maths.signals import maximum_filter

# Sideways acceleration in metres per second squared, from the Froude number of a walk to that of a run.
FROUDE_NUMBERS, SIDEWAYS = (0.3, 2.0), (1.3, 4.0)
MAX_SIDEWAYS = 6.0  # what shoes can grip: the limit where a waypoint states its own speed
BEND_BRAKING_SECONDS, MAX_BEND_BRAKING = 1.2, 3.5  # to lose the whole pace; metres per second squared
MIN_SPURT_SECONDS = 1.5  # between two bends that are closer, the speed stays down
SPURT_SAMPLES, MAX_SPURT_SAMPLES = 16, 200_000  # in that time; on the whole path
MAX_RADIANS_PER_SECOND = np.pi
MAX_CORNER_JUMP_LEGS_PER_SECOND = 0.4  # the sudden change of velocity that one step absorbs
WIGGLE_LEGS = 0.2  # a shorter wiggle of the path is stepped over, not steered through
MIN_TIME_SCALE = 0.5


class Agility(NamedTuple):
    """How a character compares with one whose legs are a metre long, for which the constants are given."""

    leg_length: float = 1.0
    stride_seconds: float = inf  # of its cycle, if it has one
    gravity: float = GRAVITY

    @property
    def time_scale(self) -> float:
        """Time goes with the root of size, unless the cycle shows a giant to be as quick as a person."""
        return min(max(sqrt(self.leg_length * GRAVITY / self.gravity), MIN_TIME_SCALE), max(self.stride_seconds, 1.0))

    @property
    def acceleration_scale(self) -> float:
        return max(self.leg_length / self.time_scale**2, min(self.gravity / GRAVITY, 1.0))

    @property
    def turning_rate(self) -> float:
        return MAX_RADIANS_PER_SECOND / self.time_scale

    @property
    def wiggle(self) -> float:
        return WIGGLE_LEGS * self.leg_length


class Bends(NamedTuple):
    """One value for each sample of the curve."""

    agility: Agility
    distance: Floats
    curvature: Floats
    kink: Floats  # the angle by which the direction jumps
    stated: Floats  # 1 at a waypoint that states its speed, falling to 0 at one that does not
    closed: bool

    @classmethod
    def of(
        cls, points: Floats, distance: Floats, to_turn: Floats, stated: Floats, closed: bool, agility: Agility
    ) -> "Bends":
        """Find the bends. `to_turn` is the distance to the nearest stop with time to turn in, which is no bend."""
        total, level = distance[-1], points[:, :2]
        reach = np.minimum(agility.wiggle, to_turn if closed else np.min([to_turn, distance, total - distance], axis=0))

        def angle_within(span: Floats) -> Floats:
            ends = distance - span, distance + span
            behind, ahead = (
                interpolate_columns(end % max(total, TINY) if closed else end, distance, level) - level for end in ends
            )
            angle = np.arccos(np.clip(-dot(unit(behind), unit(ahead)), -1, 1))
            # Where the way is straight up, or there is none, it has no direction to change.
            return angle * (np.minimum(length(behind), length(ahead)) > 1e-3 * span + TINY)

        angle = angle_within(reach) * reach / agility.wiggle
        return cls(
            agility, distance, angle / agility.wiggle, np.minimum(angle, angle_within(reach / 50)), stated, closed
        )

    def slowed(self, pace: Floats) -> Floats:
        """The pace, lowered in each bend, with room to brake before it and to speed up after it."""
        agility, scale = self.agility, self.agility.acceleration_scale
        sideways = np.interp(pace**2 / (GRAVITY * scale * agility.leg_length), FROUDE_NUMBERS, SIDEWAYS)
        sideways = scale * (sideways + self.stated * (MAX_SIDEWAYS - sideways))
        jump = MAX_CORNER_JUMP_LEGS_PER_SECOND * agility.leg_length / agility.time_scale
        radius = 1 / np.maximum(self.curvature, TINY)
        limit = np.min(
            [np.sqrt(sideways * radius), agility.turning_rate * radius, jump / (2 * np.sin(self.kink / 2) + TINY)], 0
        )
        if (limit >= pace).all():
            return pace
        # A steady acceleration changes the square of the speed evenly with the distance.
        braking = np.minimum(pace / (BEND_BRAKING_SECONDS * agility.time_scale), MAX_BEND_BRAKING * scale)
        gain = running_total((braking[1:] + braking[:-1]) * np.diff(self.distance))
        squares = np.where(limit < pace, limit**2, np.inf)
        behind = np.minimum.accumulate(squares - gain)
        ahead = np.minimum.accumulate((squares + gain)[::-1])[::-1]
        if self.closed:  # so that one lap ends at the speed at which the next starts
            behind, ahead = np.minimum(behind, behind[-1] + gain[-1]), np.minimum(ahead, ahead[0] + gain[-1])
        speeds = np.minimum(pace, np.sqrt(np.maximum(np.minimum(behind + gain, ahead - gain), TINY)))
        calm = self._without_spurts(speeds)
        return calm + self.stated * (speeds - calm)  # a spurt that a waypoint asks for is meant

    def _without_spurts(self, speeds: Floats) -> Floats:
        """Cuts off the short peaks of speed: a morphological opening, in time."""
        times = running_total(2 * np.diff(self.distance) / (speeds[1:] + speeds[:-1]))
        count = times[-1] / (MIN_SPURT_SECONDS * self.agility.time_scale) * SPURT_SAMPLES
        even, radius = np.linspace(0, times[-1], int(min(count, MAX_SPURT_SAMPLES)) + 2), SPURT_SAMPLES // 2
        values = np.interp(even, times, speeds)
        padded = np.pad(values, 2 * radius, "wrap") if self.closed else np.pad(values, 2 * radius, "edge")
        opened = maximum_filter(-maximum_filter(-padded, radius), radius)[2 * radius : -2 * radius]
        # Only the cut is resampled, so that the speeds elsewhere stay exact.
        cut = np.interp(times, even, values - opened) > 0
        return np.where(cut, np.minimum(speeds, np.interp(times, even, maximum_filter(opened, 1))), speeds)
