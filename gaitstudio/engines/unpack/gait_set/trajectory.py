"""How the root moves through a shot, and where it stands."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from gaitstudio.engines.unpack.pacing import RootRoute
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints, length, level_direction, running_total, runs, turned
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.path import RootTrack

RUN_UP_STRIDES = 3.5  # before and after the path, so that the steps under way at its ends are whole
MAX_RUN_UP_RADIANS_PER_SECOND = 1.5
MIN_SPREAD_LEGS = 0.25  # a turn counts as at least this much travel for each radian, however close the feet are
STAND_LEGS = 0.2  # a root that stays within this, and all but stops, is standing: captured hips never keep still
SLOW_LEGS_PER_SECOND = 0.3, 0.08, 0.02, 0.002  # each is tried, in case a long creep comes before the stop
STOPPED_LEGS_PER_SECOND = 0.08
STEADY_SECONDS, STEADY_SHARE = 2.0, 0.9
SMOOTHING_SECONDS = 0.2
CLIMB_AHEAD_SHARE = 0.05  # of a climb leads forwards, so that a sheer one has a direction


@dataclass(frozen=True, eq=False)
class GaitTrajectory:
    """The root's movement on each frame of a route that runs past both ends of the path. Rates are per second."""

    route: RootRoute
    fps: float
    ahead: Floats  # the way that the character faces, in the root's axes
    shown: slice  # the rows of the path itself
    velocity: Floats  # laid level, smoothed, and in the root's axes
    turning: Floats
    acceleration: Floats  # its size
    effort: Floats  # how fast the feet must go, turning included
    distance: Floats  # that they have covered; always rising
    axes: Floats  # 1 for each axis of the world along which travel counts, and else 0
    spread: float  # metres that they go for each radian of turning
    stands: list[tuple[int, int, int]]  # the first row, the row whose place the feet take, and the last row

    @property
    def moving(self) -> Bools:
        moving = np.ones(len(self.effort), dtype=bool)
        for first, _, last in self.stands:
            moving[first : last + 1] = False
        return moving

    def away_from(self, row: int, rows: slice) -> Floats:
        return _apart(self.route, self.axes, self.spread, row, rows)

    def row_at(self, distance: Floats) -> Floats:
        return np.interp(distance, self.distance, np.arange(len(self.distance)))

    def sample(self, values: Floats, rows: Floats | Ints) -> Floats:
        return np.interp(rows, np.arange(len(values)), values)


def trajectory_of(
    track: RootTrack, forward: float, spread: float, leg_length: float, stride_seconds: float, ignore_vertical: bool
) -> GaitTrajectory:
    fps, spread = float(track.fps), max(spread, MIN_SPREAD_LEGS * leg_length)
    count = ceil(RUN_UP_STRIDES * stride_seconds * fps)
    axes = np.array([1.0, 1.0, not ignore_vertical])
    route, radius = _with_run_up(track, count, axes, spread, leg_length), SMOOTHING_SECONDS * fps
    places = route.position * axes
    velocity, turning = np.gradient(places, axis=0) * fps, np.gradient(route.heading) * fps
    effort = np.maximum(length(velocity), np.abs(turning) * spread)
    steps = np.maximum(length(np.diff(places, axis=0)), np.abs(np.diff(route.heading)) * spread)
    own = turned(velocity, -route.heading)
    if not ignore_vertical:
        own = _laid_level(quat.rotate(quat.inverse(route.tilt), own), level_direction(forward))
    # A root that stands has no direction, and is then taken to face the way that it would go.
    own = smoothed(own, radius) + 1e-3 * leg_length * level_direction(forward)
    return GaitTrajectory(
        route,
        fps,
        level_direction(forward),
        slice(count, count + len(track)),
        own,
        smoothed(turning, radius),
        length(smoothed(np.gradient(velocity, axis=0) * fps, 2 * radius)),
        smoothed(effort, radius),
        running_total(steps + 1e-9),
        axes,
        spread,
        _stands(route, effort / leg_length, axes, spread, leg_length),
    )


def _laid_level(velocity: Floats, ahead: Floats) -> Floats:
    """Turn rising and falling into level travel at the same speed."""
    level = velocity * [1, 1, 0] + CLIMB_AHEAD_SHARE * np.abs(velocity[:, 2:]) * ahead
    return level * (length(velocity) / (length(level) + TINY))[:, None]


def _with_run_up(track: RootTrack, count: int, axes: Floats, spread: float, leg_length: float) -> RootRoute:
    ends, fps, steps = [], float(track.fps), np.arange(1.0, count + 1)
    for end, inner, way in ((0, 1, -1), (-1, -2, 1)):
        move, turn = track.position[end] - track.position[inner], track.heading[end] - track.heading[inner]
        back = min(round(STEADY_SECONDS * fps), len(track) - 1)
        speed, covered = (
            max(
                length((track.position[end] - track.position[row]) * axes),
                abs(track.heading[end] - track.heading[row]) * spread,
            )
            / leg_length
            for row in (inner, end - way * back)
        )
        # A slow root goes on too if it has kept up its pace for longer than hips sway.
        steady = covered > STAND_LEGS and speed * back > STEADY_SHARE * covered
        goes_on = steady or speed * fps > SLOW_LEGS_PER_SECOND[0]
        turns = steps * goes_on * np.clip(turn, *(MAX_RUN_UP_RADIANS_PER_SECOND / fps * np.array([-1, 1])))
        position = track.position[end] + np.cumsum(turned(move * goes_on, turns), axis=0)
        ends.append([part[::way] for part in (track.frames[end] + way * steps, position, track.heading[end] + turns)])
    own = track.frames, track.position, track.heading
    frames, position, heading = (np.concatenate(parts) for parts in zip(ends[0], own, ends[1], strict=True))
    return RootRoute(frames, position, heading, np.pad(quat.continuous(track.tilt), ((count, count), (0, 0)), "edge"))


def _apart(route: RootRoute, axes: Floats, spread: float, row: int, rows: slice) -> Floats:
    moved = length((route.position[rows] - route.position[row]) * axes)
    return np.maximum(moved, np.abs(route.heading[rows] - route.heading[row]) * spread)


def _stands(
    route: RootRoute, effort: Floats, axes: Floats, spread: float, leg_length: float
) -> list[tuple[int, int, int]]:
    standing, stands = np.zeros(len(effort), dtype=bool), []
    poses = np.column_stack([route.position * axes, route.heading * spread])
    for slow in SLOW_LEGS_PER_SECOND:
        for start, stop in runs((effort < slow) & ~standing).tolist():
            rows = slice(start, stop)
            # A dead stop outweighs any slowing down round it, so that the feet end on the mark.
            place = np.average(poses[rows], axis=0, weights=1 / (effort[rows] + 1e-4))
            row = start + int(length(poses[rows] - place).argmin())
            stays = _apart(route, axes, spread, row, rows).max() < STAND_LEGS * leg_length
            if stays and effort[rows].min() < STOPPED_LEGS_PER_SECOND:
                standing[rows] = True
                stands.append((start, row, stop - 1))
    merged: list[tuple[int, int, int]] = []
    for first, row, last in sorted(stands):
        earlier = merged[-1] if merged else None
        strays = _apart(route, axes, spread, earlier[1], slice(earlier[2], last + 1)) / leg_length if earlier else None
        if earlier and strays is not None and strays.max() < STAND_LEGS and strays[row - earlier[2]] < STAND_LEGS / 4:
            merged[-1] = (*earlier[:2], last)  # too little for a step
        else:
            merged.append((first, row, last))
    return merged
