"""Retimes a drawn path, so that some stretches go at a pace of their own and the speeds between ease to meet them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, distance_along, interpolate_rows, running_total

STEPS_PER_FRAME = 4  # in which speeds are eased, so that braking to a stand is smooth too
NEAR_METRES = 0.01  # places along the path that count as one
STILL = 1e-6  # metres or radians in a frame


class Drawn(NamedTuple):
    """A path on each frame from 0."""

    position: Floats
    heading: Floats
    point_frames: Floats


class Pace(NamedTuple):
    """Speeds are in metres per frame."""

    entry: float  # the frames of the drawn path that it takes the place of
    exit: float
    distances: Floats  # covered on each of its own frames, from 0
    speed_in: float
    speed_out: float


class Clock(NamedTuple):
    """Frames of the shot, and the frames of the drawn path that they show."""

    frames: Floats
    drawn: Floats
    firsts: list[float]  # each pace's first frame in the shot

    def frames_of(self, drawn: Floats | float) -> Floats:
        """The earliest, where the root stands."""
        return np.asarray(np.interp(np.asarray(drawn) - 1e-9, self.drawn, self.frames))


@dataclass(frozen=True, eq=False)
class Timeline:
    drawn: Drawn
    stops: Floats  # the frames on which it comes to a stand
    acceleration: float  # metres per frame squared, at which he likes to change his speed

    @cached_property
    def distances(self) -> Floats:
        return distance_along(self.drawn.position[:, :2])

    @cached_property
    def stop_distances(self) -> Floats:
        return self.distance_at(self.stops)

    @cached_property
    def moves(self) -> Bools:
        """Whether the root moves or turns from each frame to the next."""
        return np.abs(np.diff(np.column_stack(self.drawn[:2]), axis=0)).max(axis=1) > STILL

    def still_until(self, frame: float) -> float:
        """The frame on which the root is next under way."""
        return max(frame, int(frame) + float(np.append(self.moves[int(frame) :], True).argmax()))

    @property
    def last(self) -> float:
        return len(self.distances) - 1.0

    def distance_at(self, frames: Floats | float) -> Floats:
        return np.asarray(np.interp(frames, np.arange(len(self.distances)), self.distances))

    def frames_at(self, distances: Floats | float, latest: bool = False) -> Floats:
        """Across a pause the earliest frame wins, or the `latest`."""
        nudged = np.asarray(distances) + (1e-9 if latest else -1e-9)
        return np.asarray(np.interp(nudged, self.distances, np.arange(len(self.distances))))

    def speed_at(self, frame: float) -> float:
        return float(np.diff(self.distance_at(np.array([frame - 1, frame + 1])))[0] / 2)

    def clock(self, paces: Sequence[Pace], whole: bool = True) -> Clock:
        """`paces` are in order and do not overlap. With `whole` each starts on a whole frame, and so the shot ends."""
        frames, drawn, firsts, now = list[Floats](), list[Floats](), list[float](), 0.0
        for before, after in zip([None, *paces], [*paces, None], strict=True):
            own, times = self._between(before, after)
            times *= round(times[-1]) / times[-1] if whole and times[-1] else 1.0
            frames.append(now + times)
            drawn.append(own)
            now += times[-1]
            if after is not None:
                firsts.append(float(round(now)) if whole else now)
                frames.append(now + np.arange(len(after.distances)))
                shown = self.frames_at(self.distance_at(after.entry) + after.distances)
                drawn.append(shown.clip(after.entry, after.exit))
                now += len(after.distances) - 1
        return Clock(np.concatenate(frames), np.maximum.accumulate(np.concatenate(drawn)), firsts)

    def retimed(self, clock: Clock) -> Drawn:
        shown = np.interp(np.arange(round(clock.frames[-1]) + 1.0), clock.frames, clock.drawn)
        position, heading, point_frames = self.drawn
        return Drawn(interpolate_rows(position, shown), interpolate_rows(heading, shown), clock.frames_of(point_frames))

    def _between(self, before: Pace | None, after: Pace | None) -> tuple[Floats, Floats]:
        """Frames of the drawn path from one pace to the next, and the time that it now takes to reach each."""
        first, last = before.exit if before else 0.0, after.entry if after else self.last
        frames = np.linspace(first, max(last, first), max(round((last - first) * STEPS_PER_FRAME), 1) + 1)
        along, times = self.distance_at(frames), np.diff(frames)
        steps, middles = np.diff(along), (along[1:] + along[:-1]) / 2
        speeds: Floats = steps / np.maximum(times, 1e-9)
        if before is not None:
            speeds = self._eased(speeds, middles - along[0], self.stop_distances - along[0], before.speed_out, 0.0)
        if after is not None:
            least = abs(after.speed_in**2 - before.speed_out**2) / 2 / (np.ptp(along) + NEAR_METRES) if before else 0.0
            speeds = self._eased(
                speeds, along[-1] - middles, along[-1] - self.stop_distances, after.speed_in, float(least)
            )
        return frames, running_total(np.where(steps > 1e-9, steps / np.maximum(speeds, 1e-9), times))

    def _eased(self, speeds: Floats, away: Floats, stops: Floats, speed: float, least: float) -> Floats:
        """The speeds within reach of `speed` at each distance `away` from it, as far as the nearest stop."""
        room = stops[stops > -NEAR_METRES].min(initial=np.inf)
        if room < NEAR_METRES:
            return speeds
        change = 2 * max(self.acceleration, least, speed**2 / (2 * room)) * np.maximum(away, 0)
        eased = speeds.clip(np.sqrt(np.maximum(speed**2 - change, 0)), np.sqrt(speed**2 + change))
        return np.where(away < room, eased, speeds)
