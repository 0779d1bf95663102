"""The weights of a gait set's clips through a shot, and the poses that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitstudio.engines.unpack.gait_set.cadence import Cadence
from gaitstudio.engines.unpack.gait_set.members import Member, SetLayout, Table
from gaitstudio.engines.unpack.gait_set.rhythm import Rhythm
from gaitstudio.engines.unpack.gait_set.stairs import Stairs
from gaitstudio.engines.unpack.gait_set.trajectory import GaitTrajectory
from gaitstudio.maths.arrays import Floats, Ints, length, smoothstep
from gaitstudio.maths.signals import smoothed

AMPLITUDE_POWER = 0.6  # arms and hips swing with this power of the stride
UNDER_WAY_SHARE = 0.5  # of the slowest cycle's speed, from which nothing of the idle is left
UNDER_WAY_LEGS_PER_SECOND = 0.7  # or from this, if that cycle is a run
SMOOTHING_SECONDS = 0.3
POSTURE_SHARE = 0.5  # a run with no stride left is this far from its own crouch to standing
MIN_WEIGHT = 1e-6


@dataclass(frozen=True, eq=False)
class Blend:
    layout: SetLayout
    members: Sequence[Member]
    idle: Member
    trajectory: GaitTrajectory
    weights: Floats  # (frames of the trajectory, cycles)
    cadence: Cadence
    rhythm: Rhythm
    stairs: Stairs
    leg_length: float

    @cached_property
    def shares(self) -> Floats:
        """(frames of the trajectory, cycles + 1): the weights with the idle's, which comes last."""
        slowest = min(member.speed for member in self.members)
        full = min(UNDER_WAY_SHARE * slowest, UNDER_WAY_LEGS_PER_SECOND * self.leg_length)
        pace = smoothed(smoothstep(length(self.trajectory.velocity) / full), SMOOTHING_SECONDS * self.trajectory.fps)
        moving = pace * self.rhythm.stepping
        return np.column_stack([self.weights * moving[:, None], 1 - moving])

    @cached_property
    def amplitude(self) -> Floats:
        """How far the arms and hips swing on each frame of the trajectory, as a multiple of the cycles' own."""
        amplitude = np.minimum(
            (self.cadence.stride / self.cadence.adaptation.short_stride) ** AMPLITUDE_POWER,
            self.cadence.adaptation.max_amplitude,
        )
        return smoothed(amplitude, SMOOTHING_SECONDS * self.trajectory.fps)

    # The rest has a row for each frame of the path itself.

    @cached_property
    def moving(self) -> Floats:
        return 1 - self.shares[self.trajectory.shown, -1:]

    @property
    def pace(self) -> Floats:
        return self.cadence.speed[self.trajectory.shown]

    @cached_property
    def idle_seconds(self) -> Floats:
        return self.trajectory.route.frames[self.trajectory.shown] / self.trajectory.fps

    def of_cycles(self, rows_of: Callable[[int, Ints], Floats]) -> Floats:
        """The weighted sum of what each cycle gives for the rows on which it plays."""
        weights = self.weights[self.trajectory.shown]
        total = np.zeros((len(weights), rows_of(0, np.zeros(1, dtype=int)).shape[1]))
        for member, column in enumerate(weights.T):
            if len(rows := np.flatnonzero(column > MIN_WEIGHT)):
                total[rows] += column[rows, None] * rows_of(member, rows)
        return total

    def scaled(self, played: Floats, mean: Floats, idle: Table) -> Floats:
        """The cycles' pose, swinging about their mean as far as the stride calls for, and fading into the idle."""
        amplitude = self.amplitude[self.trajectory.shown, None]
        pose = mean + amplitude * (played - mean)
        pose += POSTURE_SHARE * np.maximum(1 - amplitude, 0) * (idle.mean - mean)
        if len(rows := np.flatnonzero(self.moving < 1 - MIN_WEIGHT)):
            pose[rows] += (1 - self.moving[rows]) * (idle.at(self.idle_seconds[rows]) - pose[rows])
        return pose

    def trunk(self) -> Floats:
        phase, members = self.rhythm.phase[self.trajectory.shown], self.members
        played = self.of_cycles(lambda member, rows: members[member].trunk.at(phase[rows] + members[member].offset))
        mean = self.weights[self.trajectory.shown] @ [member.trunk.mean for member in members]
        return self.scaled(played, mean, self.idle.trunk)
