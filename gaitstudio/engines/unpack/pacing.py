"""Where the root is on each frame, and how far through the cycle."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from gaitstudio.engines.unpack.inputs import WalkCycle
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    TINY,
    Bools,
    Floats,
    interpolate_columns,
    length,
    running_total,
    runs,
    smoothstep,
    turned,
)
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.path import RootTrack
from gaitstudio.model.walk import FootPlacement, UnpackSettings
from gaitstudio.rig.holds import held_mask

MIN_CADENCE = 0.8  # of the cycle's; slower steps look like slow motion
SLOWING_SHARE = 0.5  # at least this much of a slow-down goes into the stride
MAX_TURN_RADIANS = np.radians(75)  # in one cycle; more would twist a planted leg round the other
SLOPE_STRIDE = 4.0  # steps shorten by this for each unit of slope, to about half on stairs...
SLOPE_CADENCE = 0.8  # ...as far as quickening them by no more than this allows
BRAKING_CYCLES = 0.6  # the cadence is held this long round a stop, so that the last step comes promptly
STANDING_SPEED_SHARE = 0.02  # of the cycle's own speed
BACKWARDS_COSINE = -0.3  # the cosine between travel and the cycle's direction below which the cycle plays in reverse
FULL_AMPLITUDE_SHARE = 0.65  # the share of the cycle's stride from which the arms and hips swing in full
RUN_UP_CYCLES = 2  # cycles before and after the path, so that the plants under way at its ends are whole


@dataclass(frozen=True, eq=False)
class RootRoute:
    """The root's pose at any time."""

    frames: Floats  # rising, not always evenly
    position: Floats
    heading: Floats
    tilt: Floats  # applied before the heading

    def at(self, frames: Floats) -> "RootRoute":
        rows = interpolate_columns(frames, self.frames, np.column_stack([self.position, self.heading, self.tilt]))
        return RootRoute(frames, rows[:, :3], rows[:, 3], quat.normalised(rows[:, 4:]))

    @property
    def rotation(self) -> Floats:
        return quat.multiply(quat.from_yaw(self.heading), self.tilt)

    def turn(self, vectors: Floats) -> Floats:
        return turned(quat.rotate(self.tilt, vectors) if self.tilt[:, 1:].any() else vectors, self.heading)

    def carry(self, points: Floats) -> Floats:
        return self.position + self.turn(points)

    def at_height(self, heights: Floats) -> "RootRoute":
        return replace(self, position=np.column_stack([self.position[:, :2], heights]))


@dataclass(frozen=True, eq=False)
class Pacing:
    """One row for each frame of the route, which runs on past both ends of the path."""

    route: RootRoute
    frames: Floats  # of the path itself
    phase: Floats
    distance: Floats  # the metres that the feet have had to cover, turning included; always rising
    stride: Floats  # the share of that which is travel, by which a foot's fore-and-aft swing is scaled
    amplitude: Floats  # from 0, standing in the cycle's mean pose, to 1
    pauses: Floats  # the frames on which the phase stops or starts

    def sample(self, values: Floats, frames: Floats) -> Floats:
        return np.interp(frames, self.route.frames, values)

    def phase_at(self, frames: Floats) -> Floats:
        return self.sample(self.phase, frames)

    def frames_at(self, distance: Floats) -> Floats:
        return np.interp(distance, self.distance, self.route.frames)

    @property
    def cadence(self) -> Floats:
        """For each frame of the path but the last, as a multiple of the cycle's own."""
        return np.abs(np.diff(self.phase_at(self.frames)))


def pace(cycle: WalkCycle, track: RootTrack, settings: UnpackSettings, spread: float, climbs: bool) -> Pacing:
    """Time the cycle along the track. `spread` is the feet's distance from the root."""
    adapts = settings.placement is FootPlacement.FOOTPRINTS
    moves, turns = np.diff(track.position, axis=0), np.diff(track.heading)
    travel = length(moves[:, :2]) if settings.ignore_vertical else length(moves)
    distance = np.maximum(travel, np.abs(turns) * spread)
    speed = distance / cycle.metres_per_phase
    amplitude: Floats = np.ones(len(speed))
    rate: Floats
    if settings.sync_speed:
        rate = np.ones(len(speed))
    elif adapts:
        slope = steepness(moves[:, 2], travel, cycle.period / 2) * climbs
        rate = _natural_rate(cycle, speed, turns, slope, settings.stride_share or 0.0)
    else:
        # A root that follows its path keeps turning a little through a pause, which is no reason to step.
        rate = speed * ((speed > STANDING_SPEED_SHARE) | (travel > TINY))
    if adapts:
        amplitude = smoothed(smoothstep(speed / rate / FULL_AMPLITUDE_SHARE), cycle.period / 4)
    rate *= _directions(cycle, track, moves, (travel >= distance) & (speed > STANDING_SPEED_SHARE))
    if not adapts and not settings.sync_speed:
        _finish_steps(cycle, rate)

    stride = np.where(speed > STANDING_SPEED_SHARE, travel / (distance + TINY), np.nan)
    known = np.flatnonzero(np.isfinite(stride))
    stride = np.interp(np.arange(len(stride)), known, stride[known]) if len(known) else np.ones(len(stride))
    route, count = _with_run_up(cycle, track, rate)
    ahead = np.arange(1.0, count + 1)

    def with_run_ups(steps: Floats, first: float, last: float) -> Floats:
        total = running_total(steps)
        return np.concatenate([-ahead[::-1] * first, total, total[-1] + ahead * last])

    def per_frame(steps: Floats) -> Floats:
        return np.pad(np.concatenate([steps[:1], (steps[1:] + steps[:-1]) / 2, steps[-1:]]), count, mode="edge")

    gaps = np.diff(route.frames)[[0, -1]]
    return Pacing(
        route,
        track.frames,
        with_run_ups(rate, *np.where(rate[[0, -1]] < 0, -1.0, 1.0)),
        with_run_ups(distance + 1e-9, *(distance[[0, -1]] * gaps + 1e-9)),
        per_frame(stride),
        per_frame(amplitude),
        track.frames[runs(np.abs(rate) < 1e-9).ravel()],
    )


def steepness(rises: Floats, travel: Floats, radius: float) -> Floats:
    return np.minimum(np.abs(smoothed(rises, radius)) / (smoothed(travel, radius) + TINY), 1)


def cadence_on_slope(cadence: Floats, speed: Floats, slope: Floats) -> Floats:
    """Quicker, and so shorter, steps on steep ground. Cadence and speed are multiples of the cycle's own."""
    return np.clip(speed * (1 + SLOPE_STRIDE * slope), cadence, np.maximum(cadence, 1) * (1 + SLOPE_CADENCE * slope))


def _natural_rate(cycle: WalkCycle, speed: Floats, turns: Floats, slope: Floats, share: float) -> Floats:
    rate = speed ** (1 - np.where(speed < 1, max(share, SLOWING_SHARE), share))
    rate = cadence_on_slope(rate, speed, slope)
    turning = np.minimum(smoothed(np.abs(turns), cycle.period / 2) * cycle.period / MAX_TURN_RADIANS, 2.0)
    rate = np.maximum(np.maximum(rate, turning), MIN_CADENCE)
    return smooth_cover(rate, BRAKING_CYCLES * cycle.period)


def _directions(cycle: WalkCycle, track: RootTrack, moves: Floats, travelling: Bools) -> Floats:
    """1 or -1 for each move. Between two ways of travelling it changes halfway."""
    if not travelling.any():
        return np.ones(len(moves))
    ahead = quat.rotate(track.rotation[:-1], cycle.heading)
    forwards = np.einsum("fa,fa->f", moves, ahead) >= BACKWARDS_COSINE * length(moves)
    known = np.flatnonzero(travelling)
    return np.where(np.interp(np.arange(len(moves)), known, forwards[known]) >= 0.5, 1.0, -1.0)


def _finish_steps(cycle: WalkCycle, rate: Floats) -> None:
    """Through each pause, let the cycle run on until as many feet are down as ever are."""
    feet = [control.name for control in cycle.controls if control.foot]
    if not feet:
        return
    fine = np.arange(0, cycle.period + 0.25, 0.25)
    for start, stop in runs(np.abs(rate) < 1e-9).tolist():
        way = -1.0 if start and rate[start - 1] < 0 else 1.0
        frames = cycle.frames_of(rate[:start].sum() + way * fine)
        needed = fine[np.sum([held_mask(cycle.clip, foot, frames) for foot in feet], axis=0).argmax()]
        if stop - start > 1:
            rate[start:stop] = way * np.clip(needed - np.arange(stop - start), 0, 1)


def _with_run_up(cycle: WalkCycle, track: RootTrack, rate: Floats) -> tuple[RootRoute, int]:
    """The track continued at both ends by samples that are one frame of the cycle apart, and how many of them."""
    count = ceil(RUN_UP_CYCLES * cycle.period)
    steps, ends = np.arange(1.0, count + 1), []
    for end, inner, way in ((0, 1, -1), (-1, -2, 1)):
        gap, move = 1 / max(abs(rate[end]), TINY), track.position[end] - track.position[inner]
        turn = track.heading[end] - track.heading[inner]
        if abs(rate[end]) < STANDING_SPEED_SHARE:  # no pace to continue, so take the cycle's own
            gap, turn = 1.0, 0.0
            move = way * cycle.metres_per_phase * quat.rotate(track.rotation[end], cycle.heading)
        limit = MAX_TURN_RADIANS / cycle.period
        turns = steps * np.clip(turn * gap, -limit, limit)
        position = track.position[end] + np.cumsum(turned(move * gap, turns), axis=0)
        parts = track.frames[end] + way * gap * steps, position, track.heading[end] + turns
        ends.append([part[::way] for part in parts])
    own = track.frames, track.position, track.heading
    frames, position, heading = (np.concatenate(parts) for parts in zip(ends[0], own, ends[1], strict=True))
    tilt = np.pad(quat.continuous(track.tilt), ((count, count), (0, 0)), "edge")
    return RootRoute(frames, position, heading, tilt), count
