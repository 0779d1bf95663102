"""A smooth curve through waypoints, and the timetable of travelling it."""

import itertools
from typing import NamedTuple

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, length, running_total, smoothstep, unit
from gaitstudio.model.path import RootPath, Waypoint

SAMPLES = 64  # between two waypoints, for measuring the distance along the curve
BRAKING_SECONDS = 0.7  # from the path's speed to a stop
TURN_RATE = np.pi / 2  # radians per second, between two waypoints in the same place


class Timetable(NamedTuple):
    """`place` counts in waypoints: 1.5 is halfway from the second to the third."""

    times: Floats
    places: Floats
    arrivals: Floats  # the time at which each waypoint is reached


def visited(path: RootPath) -> tuple[Waypoint, ...]:
    return path.points + path.points[:1] if path.closed else path.points


def curve_at(path: RootPath, places: Floats) -> Floats:
    """Each piece is a cubic that leaves and arrives along the parabola through a waypoint and its neighbours."""
    points = np.array([point.position for point in visited(path)], dtype=float)
    chords = np.diff(points, axis=0)
    sizes, ways = length(chords)[:, None], unit(chords)
    before, after = np.roll(ways, 1, axis=0), ways
    gap_before, gap_after = np.roll(sizes, 1, axis=0), sizes
    slopes = (before * gap_after + after * gap_before) / (gap_before + gap_after + TINY)
    slopes = np.vstack([slopes, slopes[:1]])
    if not path.closed:
        inner = slopes[[1, -2]] if len(chords) > 1 else ways[[0, 0]]
        slopes[[0, -1]] = 1.5 * ways[[0, -1]] - 0.5 * inner
    piece = np.minimum(places.astype(int), len(chords) - 1)
    t = (places - piece)[:, None]
    bulge = sizes[piece] * t * (1 - t) * ((1 - t) * slopes[piece] - t * slopes[piece + 1])
    return points[piece] + smoothstep(t) * chords[piece] + bulge


def timetable(path: RootPath, usual_speed: float) -> Timetable:
    points, speed = visited(path), usual_speed if path.speed is None else path.speed
    if len(path.points) < 2:
        raise GaitError(f"The path {path.name} needs at least two points. Add another in the viewport.")
    speeds = np.array([speed if point.speed is None else point.speed for point in points])
    if not (speed > 0 and (speeds >= 0).all()):
        raise GaitError(f"The speed of the path {path.name} must be more than 0.")
    pauses = np.array([max(point.pause, 0.0) for point in points])
    if path.closed:
        pauses[-1] = 0.0 if not pauses[0] else TINY
    even = np.linspace(0, len(points) - 1, SAMPLES * (len(points) - 1) + 1)
    places = np.floor(even) + smoothstep(even % 1)  # closer near the waypoints, where the root may be braking
    steps = length(np.diff(curve_at(path, places), axis=0))
    distance = running_total(steps)
    pace = np.interp(distance, distance[::SAMPLES], np.where(speeds > 0, speeds, speed))
    stops = distance[::SAMPLES][(pauses > 0) | (speeds == 0)]
    if len(stops):
        after = np.searchsorted(stops, distance).clip(0, len(stops) - 1)
        to_stop = np.minimum(np.abs(stops[after] - distance), np.abs(distance - stops[np.maximum(after - 1, 0)]))
        pace = np.minimum(pace, np.sqrt(2 * pace / BRAKING_SECONDS * to_stop))
    seconds = steps / np.maximum((pace[1:] + pace[:-1]) / 2, 1e-6 * speed)
    for piece, (here, there) in enumerate(itertools.pairwise(points)):
        if here.position == there.position and here.heading is not None and there.heading is not None:
            seconds[piece * SAMPLES : (piece + 1) * SAMPLES] = abs(there.heading - here.heading) / TURN_RATE / SAMPLES

    # A pause is a second row for the same place.
    rows = np.arange(len(points)) * SAMPLES
    times = running_total(np.insert(seconds, rows, pauses))
    return Timetable(times, np.insert(places, rows, places[rows]), times[rows + np.arange(len(rows))])


def with_stated_headings(path: RootPath, places: Floats, following: Floats) -> Floats:
    """Eases from the heading that follows the curve into those that waypoints state."""
    points = visited(path)
    if all(point.heading is None for point in points):
        return following
    there = np.interp(np.arange(len(points)), places, following)
    stated, laps = np.full(len(points), np.nan), np.zeros(len(points))
    for index, point in enumerate(points):
        previous = points[index - 1].heading if index else None
        laps[index] = laps[index - 1] if index else 0.0
        if point.heading is None:
            continue
        if previous is None:
            stated[index] = there[index] + laps[index] + quat.wrapped(np.array(point.heading - there[index]))
        else:
            stated[index] = stated[index - 1] + point.heading - previous
        laps[index] = 2 * np.pi * round((stated[index] - there[index]) / (2 * np.pi))
    piece = np.minimum(places.astype(int), len(points) - 2)
    start, end = (np.where(np.isnan(stated[at]), following + laps[at], stated[at]) for at in (piece, piece + 1))
    return start + smoothstep(places - piece) * (end - start)
