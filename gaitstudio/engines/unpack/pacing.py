"""Where the root is on each frame, and how far through the cycle."""

from dataclasses import dataclass, replace
from functools import cached_property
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
    read_only,
    running_total,
    runs,
    turned,
)
from gaitstudio.model.path import RootTrack
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.rig.holds import held_mask

MAX_TURN_RADIANS = np.radians(75)  # in one cycle of the run-up
STANDING_SPEED_SHARE = 0.02  # of the cycle's own speed
BACKWARDS_COSINE = -0.3  # the cosine between travel and the cycle's direction below which the cycle plays in reverse
RUN_UP_CYCLES = 2  # cycles before and after the path, so that the plants under way at its ends are whole


@dataclass(frozen=True, eq=False)
class RootRoute:
    """The root's pose at any time."""

    frames: Floats  # rising, not always evenly
    position: Floats
    heading: Floats
    tilt: Floats  # applied before the heading

    def at(self, frames: Floats) -> "RootRoute":
        tilt = np.broadcast_to(quat.IDENTITY, (len(frames), 4))
        if self._tilts:
            tilt = quat.normalised(interpolate_columns(frames, self.frames, self.tilt))
        position = interpolate_columns(frames, self.frames, self.position)
        return RootRoute(frames, position, np.interp(frames, self.frames, self.heading), tilt)

    @cached_property
    def _tilts(self) -> bool:
        return bool(self.tilt[:, 1:].any())

    @cached_property
    def rotation(self) -> Floats:
        turn = quat.from_yaw(self.heading)
        return read_only(quat.multiply(turn, self.tilt) if self._tilts else turn)

    def turn(self, vectors: Floats) -> Floats:
        return turned(quat.rotate(self.tilt, vectors) if self._tilts else vectors, self.heading)

    def carry(self, points: Floats) -> Floats:
        return self.position + self.turn(points)

    def at_height(self, heights: Floats) -> "RootRoute":
        return replace(self, position=np.column_stack([self.position[:, :2], heights]))


@dataclass(frozen=True, eq=False)
class Pacing:
    """The phase on each frame of the route, which runs on past both ends of the path."""

    route: RootRoute
    frames: Floats  # of the path itself
    phase: Floats
    cadence: Floats  # on each frame of the path but the last, as a multiple of the cycle's own
    stride: Floats  # the share of the feet's way that is travel and not turning, which scales their fore-and-aft swing
    pauses: Floats  # the frames on which the phase stops or starts
    amplitude: Floats | None = None  # beside footprints: from 0, standing in the cycle's mean pose, to 1

    def sample(self, values: Floats, frames: Floats) -> Floats:
        return np.interp(frames, self.route.frames, values)

    def phase_at(self, frames: Floats) -> Floats:
        return self.sample(self.phase, frames)


def pace(cycle: WalkCycle, track: RootTrack, settings: UnpackSettings, spread: float, lag: float) -> Pacing:
    """Time the cycle along the track, `lag` cycles late. `spread` is the feet's distance from the root."""
    moves, turns = np.diff(track.position, axis=0), np.diff(track.heading)
    travel = length(moves[:, :2]) if settings.ignore_vertical else length(moves)
    distance = np.maximum(travel, np.abs(turns) * spread)
    speed = distance / cycle.metres_per_phase
    # A root that follows its path keeps turning a little through a pause, which is no reason to step.
    rate = np.ones(len(speed)) if settings.sync_speed else speed * ((speed > STANDING_SPEED_SHARE) | (travel > TINY))
    rate *= _directions(cycle, track, moves, (travel >= distance) & (speed > STANDING_SPEED_SHARE))
    first = -lag % 1 * cycle.period
    if not settings.sync_speed:
        _finish_steps(cycle, first, rate)

    stride = np.where(speed > STANDING_SPEED_SHARE, travel / (distance + TINY), np.nan)
    known = np.flatnonzero(np.isfinite(stride))
    stride = np.interp(np.arange(len(stride)), known, stride[known]) if len(known) else np.ones(len(stride))
    route, count = _with_run_up(cycle, track, rate)
    run_ups = np.outer(np.where(rate[[0, -1]] < 0, -1.0, 1.0), np.ones(count))
    phase = running_total(np.concatenate([run_ups[0], rate, run_ups[1]]))
    stride = np.pad(np.concatenate([stride[:1], (stride[1:] + stride[:-1]) / 2, stride[-1:]]), count, mode="edge")
    pauses = track.frames[runs(np.abs(rate) < 1e-9).ravel()]
    return Pacing(route, track.frames, first + phase - phase[count], np.abs(rate), stride, pauses)


def _directions(cycle: WalkCycle, track: RootTrack, moves: Floats, travelling: Bools) -> Floats:
    """1 or -1 for each move. Between two ways of travelling it changes halfway."""
    if not travelling.any():
        return np.ones(len(moves))
    ahead = quat.rotate(track.rotation[:-1], cycle.heading)
    forwards = np.einsum("fa,fa->f", moves, ahead) >= BACKWARDS_COSINE * length(moves)
    known = np.flatnonzero(travelling)
    return np.where(np.interp(np.arange(len(moves)), known, forwards[known]) >= 0.5, 1.0, -1.0)


def _finish_steps(cycle: WalkCycle, first: float, rate: Floats) -> None:
    """Through each pause, let the cycle run on until as many feet are down as ever are."""
    feet = [control.name for control in cycle.controls if control.foot]
    if not feet:
        return
    fine = np.arange(0, cycle.period + 0.25, 0.25)
    for start, stop in runs(np.abs(rate) < 1e-9).tolist():
        way = -1.0 if start and rate[start - 1] < 0 else 1.0
        frames = cycle.frames_of(first + rate[:start].sum() + way * fine)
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
