"""Turns a polyline into few enough waypoints to edit, whose curve keeps to it."""

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints, distance_along, dot, interpolate_columns, length, unit
from gaitstudio.model.path import RootPath, Waypoint, path_through
from gaitstudio.pipeline.bends import WIGGLE_LEGS
from gaitstudio.pipeline.waypoints import curve_at

MIN_CORNER_RADIANS = np.radians(35)  # a circle of 12 sides is still round
TOLERANCE_LEGS, TOLERANCE_SHARE = 0.02, 0.002  # between a vertex and the curve: the lesser, the second of the length
MAX_BULGE_LEGS, MAX_BULGE_SHARE = 0.1, 0.07  # from one side, which is otherwise made straight; the second of its length
SAMPLES = 16  # of each piece of the curve


def traced_path(name: str, points: Floats, leg_length: float) -> RootPath:
    """A polyline that ends on its first point is a loop. Its sharp turns are corners."""
    points = points[np.append(True, length(np.diff(points, axis=0)) > TINY)]
    if len(points) < 2:
        raise GaitError(f"The line of {name} has no length. Draw the path again.")
    along = distance_along(points)
    tolerance = min(TOLERANCE_LEGS * leg_length, TOLERANCE_SHARE * along[-1])
    corners, straight = _corners(points, along, WIGGLE_LEGS * leg_length), np.zeros(len(points), bool)
    kept = np.unique([0, *np.flatnonzero(corners), len(points) - 1])
    while True:
        places = map(tuple, points[kept].tolist())
        rows = zip(places, corners[kept].tolist(), straight[kept].tolist(), strict=True)
        path = path_through(name, tuple(Waypoint(place, corner=sharp, straight=line) for place, sharp, line in rows))
        curve = curve_at(path, np.linspace(0, len(kept) - 1, (len(kept) - 1) * SAMPLES + 1))
        owners = np.searchsorted(kept, np.arange(len(points)), "right").clip(None, len(kept) - 1) - 1
        pieces = curve[np.arange(len(kept) - 1)[:, None] * SAMPLES + np.arange(SAMPLES + 1)]
        misses = _distances(points[:, None], pieces[owners, :-1], pieces[owners, 1:]).min(axis=1)
        starts, ends = points[kept[:-1]], points[kept[1:]]
        off_chord = _distances(points, starts[owners], ends[owners])
        is_line = np.maximum.reduceat(off_chord, kept[:-1]) < tolerance / 10
        bulges = _distances(pieces, starts[:, None], ends[:, None]).max(axis=1)
        # A side between two vertices may be a chord of a curve. One with vertices along it is meant to be straight.
        allowed = np.where(np.diff(kept) > 1, tolerance, _allowed_bulge(length(ends - starts), leg_length))
        lines = is_line & (bulges > allowed)
        splits = _farthest(off_chord, kept)[~is_line & (np.maximum.reduceat(misses, kept[:-1]) > tolerance)]
        # A piece whose vertices all fit may still swing wide between them.
        wide = ~is_line & (bulges > np.maximum.reduceat(off_chord, kept[:-1]) + MAX_BULGE_LEGS * leg_length)
        splits = np.union1d(splits, _farthest(off_chord, kept)[wide])
        if len(splits):
            kept = np.union1d(kept, splits)
        elif lines.any():
            straight[kept[:-1][lines]] = True
        else:
            return path


def _allowed_bulge(sides: Floats, leg_length: float) -> Floats:
    """The bulge of an arc through evenly spaced vertices, for which the shorter neighbour stands."""
    shortest = np.minimum(sides, np.minimum(np.roll(sides, 1), np.roll(sides, -1)))
    return np.minimum(np.maximum(MAX_BULGE_SHARE * shortest, TOLERANCE_LEGS * leg_length), MAX_BULGE_LEGS * leg_length)


def _corners(points: Floats, along: Floats, reach: float) -> Bools:
    """Where the line turns sharply at one vertex, and not merely by the jitter of a traced line."""
    closed = bool((points[0] == points[-1]).all())
    steps = np.diff(points, axis=0)
    near = dot(unit(np.vstack([steps[-1:], steps])), unit(np.vstack([steps, steps[:1]])))
    behind, ahead = (
        interpolate_columns(at % along[-1] if closed else at, along, points) - points
        for at in (along - reach, along + reach)
    )
    corners = np.maximum(near, -dot(unit(behind), unit(ahead))) < np.cos(MIN_CORNER_RADIANS)
    corners[[0, -1]] &= closed
    return corners


def _distances(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """To the segments, with which the points broadcast."""
    sides = ends - starts
    share = (dot(points - starts, sides) / np.maximum(dot(sides, sides), TINY)).clip(0, 1)
    return length(points - starts - share[..., None] * sides)


def _farthest(values: Floats, kept: Ints) -> Ints:
    """The index of the largest value from each kept index to the next."""
    owners = np.searchsorted(kept, np.arange(kept[-1]), "right")
    return np.lexsort((values[: kept[-1]], owners))[kept[1:] - 1]
