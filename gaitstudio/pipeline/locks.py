"""Locked stretches in the path stage: the root keeps its recorded way and time there, and eases into them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, interpolate_columns, smoothstep
from gaitstudio.model.locks import LockedStretch
from gaitstudio.model.paced import Moment, Pin
from gaitstudio.model.path import RootPath, RootTrack, Waypoint
from gaitstudio.model.results import Notice
from gaitstudio.rig.holds import held_spans, is_typed

EASING_SECONDS = 1.5  # before a locked stretch and after it, over which the root comes onto its way and its pace
MIN_EASING_FRAMES = 6
OUTDATED = (
    "A locked stretch is solved anew, because its own waypoints, the frame rate or the actor's size have changed. "
    "Undo that, or use Unlock All."
)


class PlacedLock(NamedTuple):
    lock: LockedStretch
    first_point: int
    delay: float = 0.0  # whole frames, since it was locked

    @property
    def points(self) -> range:
        return range(self.first_point, self.first_point + len(self.lock.points))

    @property
    def span(self) -> tuple[float, float]:
        return self.lock.start + self.delay, self.lock.end + self.delay


def fitting_locks(locks: Sequence[LockedStretch], path: RootPath, fps: float) -> list[PlacedLock]:
    """Those whose waypoints are still as they were, in the order of the path."""
    tags, found = [point.tag for point in path.points], []
    for lock in locks:
        if lock.points and lock.points[0].tag in tags and float(lock.clip.fps) == fps:
            first = tags.index(lock.points[0].tag)
            now = path.points[first : first + len(lock.points)]
            stated = [
                fps * point.arrival - then for point, then in zip(now, lock.arrivals, strict=False) if point.arrival
            ]
            stated += [-lock.start] * (first == 0)
            if _shape(now) == _shape(lock.points) and (not stated or np.ptp(stated) < 1):
                found.append(PlacedLock(lock, first))
    return sorted(found, key=lambda each: each.first_point)


def _shape(points: Sequence[Waypoint]) -> list[Waypoint]:
    """What decides the walk between the first and the last."""
    plain = [replace(point, name="", tag=None, arrival=None, pause=round(point.pause, 3)) for point in points]
    plain[0], plain[-1] = replace(plain[0], jump=False, jump_height=None), replace(plain[-1], straight=False)
    return plain


def timed_for_locks(
    path: RootPath, locks: Sequence[PlacedLock], fps: float, arrivals_on: Callable[[RootPath], Floats]
) -> tuple[RootPath, list[PlacedLock]]:
    """The path with arrivals that give each lock its own duration, and the locks with their delays."""
    placed = []
    for each in locks:
        points, lock = list(path.points), each.lock
        own = list(zip(each.points, lock.arrivals, strict=True))
        stated = [fps * arrival - then for at, then in own if at and (arrival := points[at].arrival) is not None]
        delay = float(round((stated or [arrivals_on(path)[each.first_point] - lock.start])[0]))
        for at, then in own:
            points[at] = replace(points[at], arrival=(then + delay) / fps if at else None)
        path = replace(path, points=tuple(points))
        placed.append(each._replace(delay=delay))
    return path, placed


def locked_lines(locks: Sequence[PlacedLock]) -> dict[int, Floats]:
    """The root's (frames, 3) on each locked piece of the path, from waypoint to waypoint."""
    lines = {}
    for placed in locks:
        lock = placed.lock
        frames = lock.clip.start + np.arange(len(lock.root))
        for at, (start, stop) in enumerate(pairwise(lock.arrivals)):
            own = np.array([start, *frames[(frames > start) & (frames < stop)], stop])
            lines[placed.first_point + at] = interpolate_columns(own, frames, lock.root[:, :3])
    return lines


def with_locked_root(track: RootTrack, locks: Sequence[PlacedLock], point_frames: Floats) -> RootTrack:
    values, frames = np.column_stack([track.position, track.heading, track.tilt]), track.frames
    for placed in locks:
        rows = np.flatnonzero((frames >= placed.span[0]) & (frames <= placed.span[1]))
        if len(rows) < 2:
            continue
        own = placed.lock.root[(frames[rows] - placed.delay - placed.lock.clip.start).round().astype(int)].copy()
        turns = 2 * np.pi * np.round((values[rows[[0, -1]], 3] - own[[0, -1], 3]) / (2 * np.pi))
        own[:, 3] += turns[0]
        values[rows[-1] :, 3] += turns[0] - turns[1]  # the way that is replaced may have wound otherwise
        changes = (own - values[rows])[:, :4]
        for end, inner, way in ((0, 1, -1), (-1, -2, 1)):
            away = way * (frames - frames[rows[end]])
            beyond = way * (point_frames - frames[rows[end]])
            # The next waypoint keeps its place.
            reach = max(beyond[beyond > 1].min(initial=EASING_SECONDS * float(track.fps)), MIN_EASING_FRAMES)
            near = np.flatnonzero((away > 0) & (away < reach))
            share, speed = away[near, None] / reach, (changes[end] - changes[inner]) * [1, 1, 0, 0]
            values[near, :4] += changes[end] * (1 - smoothstep(share)) + speed * reach * share * (1 - share) ** 2
        values[rows] = own
    return replace(track, position=values[:, :3], heading=values[:, 3], tilt=quat.normalised(values[:, 4:]))


def lock_pins(placed: PlacedLock, controls: Sequence[str]) -> Iterator[Pin]:
    """The live steps meet the first locked plant on the same foot, and go on from the last."""
    lock = placed.lock
    middles = sorted(
        (float(middle), leg)
        for leg, control in enumerate(controls)
        if is_typed(lock.clip, control)
        for middle in held_spans(lock.clip, control).mean(axis=1)
        if lock.start <= middle <= lock.end
    )
    for (frame, leg), hidden in zip(middles[:1] + middles[1:][-1:], (False, True), strict=False):
        yield Pin(frame + placed.delay, leg, Moment.MIDDLE, hidden)


def outdated_notices(locks: Sequence[LockedStretch], placed: Sequence[PlacedLock]) -> tuple[Notice, ...]:
    return (Notice(OUTDATED),) * (len(placed) < len(locks))
