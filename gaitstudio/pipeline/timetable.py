"""When the root is where on a path of waypoints: speeds, bends, pauses, turns on the spot and fixed arrivals."""

import itertools
from math import atan2, dist
from typing import NamedTuple

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints, length, running_total, smoothstep
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.pipeline.bends import Agility, Bends
from gaitstudio.pipeline.waypoints import curve_at, number_of, samples_per_piece, visited
from gaitstudio.rig.climbing import pace_along
from gaitstudio.rig.ground import Ground

BRAKING_SECONDS = 0.7  # from the path's speed to a stop
EASING_SECONDS = 0.6  # to each side of a fixed arrival, over which one speed changes into the next
TURN_RADIANS_PER_SECOND = np.pi / 2
QUICK_TURN_RADIANS = np.pi / 2  # a smaller turn goes more slowly, because it still takes a step
FITTING_ROUNDS = 12  # of speeds to fixed arrivals; what then remains is too little to feel
MAX_CATCH_UP = 1.3  # how much faster the straights may go to keep an arrival, before the bends are hurried too
TURNING_PAUSE_SECONDS = 0.5  # a pause this long leaves time to turn to the way on


class Mark(NamedTuple):
    """A waypoint as it is travelled. One that faces a place is up to three: arriving, facing and leaving."""

    waypoint: int
    heading: float | None
    pause: float
    turns: bool  # whether the way here from the mark before is a turn on the spot
    short_way: bool = False  # whether its heading means the same with any number of whole turns


class Timetable(NamedTuple):
    """Where the root is on its path, and when. `places` count in marks: 1.5 is halfway from the second to the third."""

    marks: list[Mark]
    times: Floats
    places: Floats
    gains: Floats  # from each row to the next: the change of the place's rate, over the sum of its two rates
    arrivals: Floats  # the time at which each waypoint is reached

    def places_at(self, times: Floats) -> Floats:
        """Between two rows the place is a parabola in time."""
        rows = np.interp(times, self.times, np.arange(len(self.times)))
        row = np.minimum(rows.astype(int), len(self.gains) - 1)
        share = rows - row
        return self.places[row] + np.diff(self.places)[row] * share * (1 + self.gains[row] * (share - 1))

    def on_curve(self, places: Floats) -> Floats:
        return _on_curve(self.marks, places)


def timetable(
    path: RootPath,
    usual_speed: float,
    direction: float,
    facing: float,
    max_braking: float,
    agility: Agility,
    climbed: Ground | None = None,
) -> Timetable:
    """Time a path. At heading 0, the character travels towards `direction` and looks towards `facing`.

    He slows down on the slopes and stairs of the ground that is `climbed`, except where a waypoint states its speed.
    """
    points, speed = visited(path), usual_speed if path.speed is None else path.speed
    if len(path.points) < 2:
        raise GaitError(f"The path {path.name} needs at least two points. Add another in the viewport.")
    speeds = np.array([speed if point.speed is None else point.speed for point in points])
    if not (speed > 0 and (speeds >= 0).all()):
        raise GaitError(f"The speed of the path {path.name} must be more than 0.")
    marks = _marks(path, facing)
    owners, pauses = np.array([mark.waypoint for mark in marks]), np.array([mark.pause for mark in marks])
    count = samples_per_piece(path)
    turns, rows = np.array([mark.turns for mark in marks]), np.arange(len(marks)) * count
    even = np.linspace(0, len(marks) - 1, rows[-1] + 1)
    places = np.floor(even) + smoothstep(even % 1)  # closer near the marks, where the root may be braking
    for piece, (here, there) in enumerate(itertools.pairwise(marks)):
        if there.turns and not counts_whole_turns(here, there):  # easing the heading is easing enough
            places[rows[piece] : rows[piece + 1]] = even[rows[piece] : rows[piece + 1]]
    samples = curve_at(path, _on_curve(marks, places))
    moves, slowness = np.diff(samples, axis=0), max(agility.time_scale, 1.0)
    distance = running_total(length(moves))
    pace = np.interp(distance, distance[rows], np.where(speeds > 0, speeds, speed)[owners])
    stops = (pauses > 0) | (speeds == 0)[owners] | turns | [points[owner].face is not None for owner in owners]
    to_turn = _to_nearest(distance, distance[rows[turns | (pauses >= TURNING_PAUSE_SECONDS * slowness)]])
    stated = np.interp(distance, distance[rows], [points[owner].speed is not None for owner in owners])
    if climbed is not None:
        pace = pace * (stated + (1 - stated) * pace_along(climbed, samples, agility.leg_length))
    bends = Bends.of(samples, distance, to_turn, stated, path.closed, agility)
    to_stop = _to_nearest(distance, distance[rows[stops]])
    travel = _Travel(distance, pace, to_stop, bends, slowness, max_braking * agility.acceleration_scale)
    turning = np.repeat(slowness * _turning_seconds(marks, moves, direction) / count, count)
    reached = np.searchsorted(owners, np.arange(len(points)))  # the first mark of each waypoint
    seconds, at = _punctual_seconds(path, travel, turning, pauses, reached)
    # A place runs unevenly for two reasons: the speed changes, and so does the curve's length for each unit of place.
    halves = length(curve_at(path, _on_curve(marks, (places[1:] + places[:-1]) / 2)) - samples[:-1])
    gains = np.diff(at) / (at[1:] + at[:-1] + TINY) + 4 * (halves + TINY / 2) / (length(moves) + TINY) - 2
    gains = np.insert(gains.clip(-1, 1) * (length(moves) > TINY), rows, 0.0)

    # A pause is a second row for the same place.
    times = running_total(np.insert(seconds, rows, pauses))
    return Timetable(marks, times, np.insert(places, rows, places[rows]), gains, times[rows[reached] + reached])


def _marks(path: RootPath, facing: float) -> list[Mark]:
    points, marks = visited(path), list[Mark]()
    for index, point in enumerate(points):
        last = index == len(points) - 1
        pause = min(max(point.pause, 0.0), TINY if last and path.closed else np.inf)
        turns = bool(index) and point.position == points[index - 1].position
        turns = turns and (point.heading is not None or marks[-1].heading is not None)
        if (bearing := _bearing(point)) is None:
            marks.append(Mark(index, point.heading, pause, turns, short_way=last and path.closed))
            continue
        marks += [Mark(index, point.heading, 0.0, turns)] if index else []
        marks.append(Mark(index, bearing - facing, pause, bool(index), short_way=True))
        marks += [] if last else [Mark(index, point.heading, 0.0, True, short_way=True)]
    return marks


def _bearing(point: Waypoint) -> float | None:
    if point.face is None or dist(point.face, point.position[:2]) < TINY:
        return None
    return atan2(point.face[1] - point.position[1], point.face[0] - point.position[0])


def _on_curve(marks: list[Mark], places: Floats) -> Floats:
    return np.interp(places, np.arange(len(marks)), [mark.waypoint for mark in marks])


def counts_whole_turns(here: Mark, there: Mark) -> bool:
    """Whether a turn is taken as stated: from 0 degrees to 270 is then three quarters, not one the other way."""
    return here.heading is not None and there.heading is not None and not (here.short_way or there.short_way)


def _turning_seconds(marks: list[Mark], moves: Floats, direction: float) -> Floats:
    """How long the turn on the spot takes that leads to each mark but the first."""
    moving, seconds = np.flatnonzero(length(moves[:, :2]) > TINY), np.zeros(len(marks) - 1)
    courses = np.arctan2(moves[moving, 1], moves[moving, 0]) - direction if len(moving) else np.zeros(1)
    count = len(moves) // len(seconds)
    for piece, (here, there) in enumerate(itertools.pairwise(marks)):
        if there.turns:
            before, after = courses.take(np.searchsorted(moving, piece * count) - np.array([1, 0]), mode="clip")
            angle = (after if there.heading is None else there.heading) - (
                before if here.heading is None else here.heading
            )
            if counts_whole_turns(here, there):
                seconds[piece] = abs(angle) / TURN_RADIANS_PER_SECOND
            else:
                angle = abs(quat.wrapped(np.asarray(angle)))
                seconds[piece] = max(angle, np.sqrt(angle * QUICK_TURN_RADIANS)) / TURN_RADIANS_PER_SECOND
    return seconds


def _to_nearest(distance: Floats, stops: Floats) -> Floats:
    if not len(stops):
        return np.full(len(distance), np.inf)
    after = np.searchsorted(stops, distance).clip(0, len(stops) - 1)
    return np.minimum(np.abs(stops[after] - distance), np.abs(distance - stops[np.maximum(after - 1, 0)]))


class _Travel(NamedTuple):
    """One value for each sample of the curve."""

    distance: Floats
    pace: Floats  # metres per second, as the waypoints and the path state it
    to_stop: Floats
    bends: Bends
    slowness: float  # how many times longer than a person the character takes to stop
    max_braking: float  # metres per second squared

    def speeds(self, factor: Floats | float = 1.0, hurry: Floats | float | None = 1.0) -> Floats:
        """Speeds at `factor` times the pace, braking into stops and bends. `hurry` quickens bends; None skips them."""
        pace = self.pace * factor
        braking = np.minimum(pace / (BRAKING_SECONDS * self.slowness), self.max_braking)
        if hurry is not None:
            pace = hurry * self.bends.slowed(pace / hurry)
        return np.minimum(pace, np.sqrt(2 * braking * self.to_stop))

    def seconds(self, speeds: Floats) -> Floats:
        """The time from each sample to the next."""
        return np.diff(self.distance) / np.maximum((speeds[1:] + speeds[:-1]) / 2, 1e-6 * self.pace.max())

    def eased(self, ends: Ints, factors: Floats) -> Floats:
        """Each sample's factor: that of its stretch, easing into the next one's round each of `ends`."""
        eased = factors[np.searchsorted(ends, np.arange(len(self.distance)))]
        lengths = np.diff(self.distance[ends], prepend=0, append=self.distance[-1])
        for stretch, end in enumerate(ends.tolist()):
            both = slice(stretch, stretch + 2)
            behind, ahead = np.minimum(EASING_SECONDS * self.pace[end] * factors[both], lengths[both] / 2)
            if self.to_stop[end] > 0 and min(behind, ahead) > 0:
                share = (self.distance - self.distance[end] + behind) / (behind + ahead)
                inside = (share > 0) & (share < 1)
                # Squares, because a steady acceleration changes the square of the speed evenly with the distance.
                before, after = factors[both] ** 2
                eased[inside] = np.sqrt(before + smoothstep(share[inside]) * (after - before))
        return eased


def _punctual_seconds(
    path: RootPath, travel: _Travel, turning: Floats, pauses: Floats, reached: Ints
) -> tuple[Floats, Floats]:
    """The seconds from each sample to the next, and the speed at each.

    Each stretch up to a fixed arrival is sped up or slowed down to keep it.
    """
    fixed = {index: point.arrival for index, point in enumerate(path.points) if index and point.arrival is not None}
    if not fixed:
        speeds = travel.speeds()
        return travel.seconds(speeds) + turning, speeds
    marks = reached[list(fixed)]
    ends = marks * samples_per_piece(path)

    def totals(seconds: Floats) -> Floats:
        return np.diff(running_total(seconds)[ends], prepend=0)

    travels: Bools = totals(np.diff(travel.distance)) > TINY
    # Where there is no travel to hurry, it is the turn that takes the time.
    waits = np.diff(running_total(pauses)[marks], prepend=0) + totals(turning) * travels
    wanted = np.diff(list(fixed.values()), prepend=0) - waits
    for (index, arrival), spare in zip(fixed.items(), wanted.tolist(), strict=True):
        if not spare > 1e-6:
            raise GaitError(
                f"Point {number_of(path, index)} of the path {path.name} cannot be reached after {arrival:.4g} s: "
                f"the arrivals, pauses and turns before it take {arrival - spare:.4g} s. "
                "Make it later, or clear its frame."
            )

    def lateness(speeds: Floats) -> Floats:
        return np.append(np.where(travels, totals(travel.seconds(speeds)) / wanted, 1.0), 1.0)

    factors = np.ones(len(ends) + 1)
    for _ in range(FITTING_ROUNDS // 4):
        factors *= lateness(travel.speeds(travel.eased(ends, factors), None))
    unhurried = np.maximum(MAX_CATCH_UP * factors, 1.0)
    for _ in range(FITTING_ROUNDS):
        speeds = travel.speeds(travel.eased(ends, factors), travel.eased(ends, np.maximum(factors / unhurried, 1.0)))
        late = lateness(speeds)
        if np.abs(late - 1).max() < 1e-4:
            break
        factors *= late
    seconds = travel.seconds(speeds)
    for start, end, moves, spare in zip([0, *ends[:-1]], ends, travels, wanted, strict=True):
        part = (seconds if moves else turning)[start:end]
        part[:] = spare * (part + TINY) / (part + TINY).sum()
    return seconds + turning, speeds
