"""Samples the feet's homes along the path, at the stepper's fixed tick rate."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.stepper.geometry import LegGeometry, towards
from gaitstudio.engines.stepper.rules import Rules
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, interpolate_rows, length
from gaitstudio.model.path import RootTrack
from gaitstudio.rig.ground import Ground

TICK_RATE = 120  # per second. Every decision falls on a tick, so the frame rate has no say in it
SLOPE_STRIDE = 1.5  # a slope of one in three takes a third off the stride, which is about one stair for a person
MAX_TWIST_RADIANS = np.radians(28)  # a foot turned this far from the body is as far out as one on its step radius


@dataclass(frozen=True, eq=False)
class HomeTrack:
    """A place is (x, y, z, turn): the heading counts as a fourth length, so that turning on the spot makes steps.

    Rates are per tick, and look only backwards.
    """

    position: Floats  # (ticks, 3). At height 0 over a terrain, where only a tilted root counts its climb
    heading: Floats  # (ticks,)
    tilt: Floats  # (ticks, 4)
    axes: Floats  # (ticks, 3, 2): the root's own X and Y
    lever: float  # metres for a radian of turn
    homes: Floats  # (ticks, legs, 4)
    speeds: Floats  # (ticks, legs)
    directions: Floats  # (ticks, legs, 4), of length 1 or 0
    room_ahead: Floats  # (ticks, legs): how far along its direction a foot may be, and how far against it
    room_behind: Floats
    look_ahead: bool

    def __len__(self) -> int:
        return len(self.heading)

    def forecast(self, tick: int, count: int) -> Floats:
        """(count, legs, 4): the homes from this tick on. Past what is known, they keep their speed and their turn."""
        known = self.homes[tick : tick + (count if self.look_ahead else 1)]
        if len(known) == count:
            return known
        last, ahead = tick + len(known) - 1, np.arange(1, count - len(known) + 1)[:, None]
        velocity = self.directions[last] * self.speeds[last, :, None]
        moves = velocity * ahead[..., None]
        turn = (self.heading[last] - self.heading[max(last - 1, 0)]) * ahead
        arcs = (moves[..., 0] + 1j * moves[..., 1]) * np.exp(0.5j * turn) * np.sinc(turn / (2 * np.pi))
        moves[..., 0], moves[..., 1] = arcs.real, arcs.imag
        return np.concatenate([known, known[-1] + moves])


def _grades(ground: Ground, position: Floats, leg_length: float) -> Floats:
    """How steep the ground is around each place, over a width that evens out stairs and bumps."""
    every = TICK_RATE // 10
    places = position[::every].copy()
    places[:, 2] = np.where(np.isnan(floor := ground.drape(places)), places[:, 2], floor)
    offsets = np.linspace(-0.8, 0.8, 6) * leg_length
    heights = ground.heights(places[:, None, None] + np.eye(3)[:2, None] * offsets[:, None])
    grades = length(np.nan_to_num(heights @ offsets / (offsets @ offsets)))
    return np.repeat(np.minimum(grades, 1.0), every)[: len(position)]


def home_track(track: RootTrack, geometry: LegGeometry, rules: Rules, ground: Ground | None) -> HomeTrack:
    per_tick = float(track.fps) / TICK_RATE
    at = np.arange(int((len(track) - 1) / per_tick + 1e-6) + 1) * per_tick
    position, heading = interpolate_rows(track.position, at), interpolate_rows(track.heading, at)
    tilt = quat.normalised(interpolate_rows(quat.continuous(track.tilt), at))
    shortening = np.ones((len(at), 1))
    if ground is not None and not tilt[:, 1:].any():
        shortening[:, 0] /= 1 + SLOPE_STRIDE * _grades(ground, position, geometry.leg_length)
        position[:, 2] = 0.0
    basis = quat.to_matrix(quat.multiply(quat.from_yaw(heading), tilt))
    lever = rules.sizes.step_radius / MAX_TWIST_RADIANS if rules.settings.keep_rhythm else 0.0

    homes = np.empty((len(at), len(geometry.homes), 4))
    homes[..., :3] = position[:, None] + geometry.homes @ basis.swapaxes(1, 2)
    homes[..., 3] = lever * heading[:, None]
    velocity = np.diff(homes, axis=0, prepend=homes[:1])
    velocity[0] = velocity[min(1, len(at) - 1)]
    speeds = length(velocity)
    directions = velocity / np.maximum(speeds, TINY)[..., None]
    axes = basis[:, :, :2]
    level = directions[..., :3] @ axes
    share, widest = np.maximum(length(level), 1e-3), max(geometry.room.max(), rules.sizes.step_radius)
    ahead, behind = (np.minimum(towards(geometry.room, way) / share, widest) * shortening for way in (level, -level))
    return HomeTrack(
        position, heading, tilt, axes, lever, homes, speeds, directions, ahead, behind, rules.settings.look_ahead
    )
