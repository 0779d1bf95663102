"""How far through the cycle the character is on each frame."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from gaitstudio.engines.unpack.inputs import Cycle
from gaitstudio.engines.unpack.route import Route
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, length, running_total, runs, smoothstep, turned
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.path import RootTrack
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.rig.holds import held_mask

SLOWEST_CADENCE = 0.8  # of the cycle's; slower steps look like slow motion
SLOWING_SHARE = 0.5  # at least this much of a slow-down goes into the stride
SHARPEST_TURN = np.radians(75)  # in one cycle; more would twist a planted leg round the other
SLOPE_STRIDE = 4.0  # steps shorten by this for each unit of slope, to about half on stairs...
SLOPE_CADENCE = 0.8  # ...as far as quickening them by no more than this allows
BRAKING_CYCLES = 0.6  # the cadence is held this long round a stop, so that the last step comes promptly
STANDING = 0.02  # of the cycle's own speed
BACKWARDS = -0.3  # the cosine between travel and the cycle's direction below which the cycle plays in reverse
FULL_VIGOUR = 0.65  # the share of the cycle's stride from which the arms and hips swing in full
RUN_UP = 2  # cycles before and after the path, so that the plants under way at its ends are whole


@dataclass(frozen=True, eq=False)
class Pacing:
    """One row for each frame of the route, which runs on past both ends of the path."""

    route: Route
    frames: Floats  # of the path itself
    phase: Floats
    effort: Floats  # the metres that the feet have had to cover, turning included; always rising
    stride: Floats  # the share of that which is travel, by which a foot's fore-and-aft swing is scaled
    vigour: Floats  # from 0, standing in the cycle's mean pose, to 1
    pauses: Floats  # the frames on which the phase stops or starts

    def sample(self, values: Floats, frames: Floats) -> Floats:
        return np.interp(frames, self.route.frames, values)

    def phase_at(self, frames: Floats) -> Floats:
        return self.sample(self.phase, frames)

    def frames_at(self, effort: Floats) -> Floats:
        return np.interp(effort, self.effort, self.route.frames)

    @property
    def cadence(self) -> Floats:
        """For each frame of the path but the last, as a multiple of the cycle's own."""
        return np.abs(np.diff(self.phase_at(self.frames)))


def pace(cycle: Cycle, track: RootTrack, settings: UnpackSettings, share: float, spread: float, climbs: bool) -> Pacing:
    """`share` of a change of speed goes into the stride. `spread` is the feet's distance from the root."""
    moves, turns = np.diff(track.position, axis=0), np.diff(track.heading)
    travel = length(moves[:, :2]) if settings.ignore_vertical else length(moves)
    effort = np.maximum(travel, np.abs(turns) * spread)
    speed = effort / cycle.metres_per_phase
    vigour: Floats = np.ones(len(speed))
    rate: Floats
    if settings.sync_speed:
        rate = np.ones(len(speed))
    elif share:
        slope = np.abs(smoothed(moves[:, 2], cycle.period / 2)) / (smoothed(travel, cycle.period / 2) + TINY)
        rate = _natural_rate(cycle, speed, turns, np.minimum(slope, 1) * climbs, share)
    else:
        # A root that follows its path keeps turning a little through a pause, which is no reason to step.
        rate = speed * ((speed > STANDING) | (travel > TINY))
    if share:
        vigour = smoothed(smoothstep(speed / rate / FULL_VIGOUR), cycle.period / 4)
    rate *= _directions(cycle, track, moves, (travel >= effort) & (speed > STANDING))
    if not share and not settings.sync_speed:
        _finish_steps(cycle, rate)

    stride = np.where(speed > STANDING, travel / (effort + TINY), np.nan)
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
        with_run_ups(effort + 1e-9, *(effort[[0, -1]] * gaps + 1e-9)),
        per_frame(stride),
        per_frame(vigour),
        track.frames[runs(np.abs(rate) < 1e-9).ravel()],
    )


def _natural_rate(cycle: Cycle, speed: Floats, turns: Floats, slope: Floats, share: float) -> Floats:
    rate = speed ** (1 - np.where(speed < 1, max(share, SLOWING_SHARE), share))
    rate = np.clip(speed * (1 + SLOPE_STRIDE * slope), rate, np.maximum(rate, 1) * (1 + SLOPE_CADENCE * slope))
    turning = np.minimum(smoothed(np.abs(turns), cycle.period / 2) * cycle.period / SHARPEST_TURN, 2.0)
    rate = np.maximum(np.maximum(rate, turning), SLOWEST_CADENCE)
    return smooth_cover(rate, BRAKING_CYCLES * cycle.period)


def _directions(cycle: Cycle, track: RootTrack, moves: Floats, travelling: Bools) -> Floats:
    """1 or -1 for each move. Between two ways of travelling it changes halfway."""
    if not travelling.any():
        return np.ones(len(moves))
    ahead = quat.rotate(track.rotation[:-1], cycle.heading)
    forwards = np.einsum("fa,fa->f", moves, ahead) >= BACKWARDS * length(moves)
    known = np.flatnonzero(travelling)
    return np.where(np.interp(np.arange(len(moves)), known, forwards[known]) >= 0.5, 1.0, -1.0)


def _finish_steps(cycle: Cycle, rate: Floats) -> None:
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


def _with_run_up(cycle: Cycle, track: RootTrack, rate: Floats) -> tuple[Route, int]:
    """The track continued at both ends by samples that are one frame of the cycle apart, and how many of them."""
    count = ceil(RUN_UP * cycle.period)
    steps, ends = np.arange(1.0, count + 1), []
    for end, inner, way in ((0, 1, -1), (-1, -2, 1)):
        gap, move = 1 / max(abs(rate[end]), TINY), track.position[end] - track.position[inner]
        turn = track.heading[end] - track.heading[inner]
        if abs(rate[end]) < STANDING:  # no pace to continue, so the character arrives, or leaves, at the cycle's own
            gap, turn = 1.0, 0.0
            move = way * cycle.metres_per_phase * quat.rotate(track.rotation[end], cycle.heading)
        turns = steps * gap * np.clip(turn, -SHARPEST_TURN / cycle.period / gap, SHARPEST_TURN / cycle.period / gap)
        position = track.position[end] + np.cumsum(turned(move * gap, turns), axis=0)
        parts = track.frames[end] + way * gap * steps, position, track.heading[end] + turns
        ends.append([part[::way] for part in parts])
    own = track.frames, track.position, track.heading
    frames, position, heading = (np.concatenate(parts) for parts in zip(ends[0], own, ends[1], strict=True))
    return Route(
        frames, position, heading, np.pad(quat.continuous(track.tilt), ((count, count), (0, 0)), "edge")
    ), count
