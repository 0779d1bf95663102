"""The curve through a path's waypoints. A `place` on it counts in waypoints: 1.5 is between two of them.

Each piece is a cubic. However the waypoints are spaced, it never passes either of its ends, in height or along its
chord, and it leaves the chord by at most a fifth of that chord's length, or of the longer of its two neighbours.
"""

from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, length, smoothstep, turned, unit
from gaitstudio.model.path import RootPath, Waypoint

MIN_SAMPLES = 64
MAX_SIDEWAYS_SHARE = 0.8  # of the shorter chord at a waypoint, for its tangents. The curve strays by a quarter of that


@dataclass(frozen=True, eq=False)
class RoutedPath(RootPath):
    """A path with the way that a set leaves it. Its points are the drawn ones on their floors, and those of jumps."""

    drawn: RootPath = field(default_factory=lambda: RootPath(""))
    pieces: tuple[int | Floats, ...] = ()  # a piece of the drawn curve, or evenly spaced (points, 3)
    marks: tuple[int, ...] = ()  # where each drawn point is among the points


def visited(path: RootPath) -> tuple[Waypoint, ...]:
    return path.points + path.points[:1] if path.closed else path.points


def curve_at(path: RootPath, places: Floats) -> Floats:
    if isinstance(path, RoutedPath):
        return _route_at(path, places)
    starts, chords, leaving, arriving = _pieces(path)
    piece = np.minimum(places.astype(int), len(chords) - 1)
    return _cubic(starts[piece], chords[piece], leaving[piece], arriving[piece], places - piece)


def _route_at(path: RoutedPath, places: Floats) -> Floats:
    piece = np.minimum(places.astype(int), len(path.pieces) - 1)
    drawn = np.array([each if isinstance(each, int) else 0 for each in path.pieces])
    points = curve_at(path.drawn, drawn[piece] + places - piece)
    for index, line in enumerate(path.pieces):
        if not isinstance(line, int):
            at = (places[piece == index] - index) * (len(line) - 1)
            row = np.minimum(at.astype(int), len(line) - 2)
            tangents = np.gradient(line, axis=0)
            points[piece == index] = _cubic(
                line[row], line[row + 1] - line[row], tangents[row], tangents[row + 1], at - row
            )
    return points


def _cubic(starts: Floats, chords: Floats, leaving: Floats, arriving: Floats, shares: Floats) -> Floats:
    t = shares[:, None]
    return starts + smoothstep(t) * chords + t * (1 - t) * ((1 - t) * leaving - t * arriving)


def samples_per_piece(path: RootPath) -> int:
    """For measuring the distance and the bends along it. A route's piece may wind through a whole house."""
    lines = path.pieces if isinstance(path, RoutedPath) else ()
    return max([MIN_SAMPLES, *(2 * len(line) for line in lines if not isinstance(line, int))])


def number_of(path: RootPath, index: int) -> int:
    """What the animator calls one of the path's points. One that a route adds goes by the point it leads to."""
    return (bisect_left(path.marks, index) % len(path.marks) if isinstance(path, RoutedPath) else index) + 1


def _pieces(path: RootPath) -> tuple[Floats, Floats, Floats, Floats]:
    """Each piece's start, its chord, and its Hermite tangents at the start and at the end."""
    points = visited(path)
    places = np.array([point.position for point in points], dtype=float)
    chords = np.diff(places, axis=0)
    leaving, arriving = np.zeros_like(chords), np.zeros_like(chords)
    moves = length(chords) > TINY
    if moves.any():
        # Waypoints in one place are one knot. If they turn the character there, it is a corner.
        knots = np.cumsum(np.append(False, moves)) % moves.sum()
        shared = np.append(~moves, False) | np.append(False, ~moves)
        sharp = [
            point.corner or point.face is not None or (twin and point.heading is not None)
            for point, twin in zip(points, shared.tolist(), strict=True)
        ]
        corners = np.bincount(knots, sharp) > 0
        corners[0] |= not path.closed
        straight = np.array([point.straight for point in points[:-1]], dtype=bool)
        leaving[moves], arriving[moves] = _tangents(chords[moves], corners, straight[moves])
    return places[:-1], chords, leaving, arriving


def _tangents(chords: Floats, corners: Bools, straight: Bools) -> tuple[Floats, Floats]:
    """The tangents of a ring of pieces. `corners` is for each one's first knot; an open path has one at its ends."""
    before = np.roll(chords, 1, axis=0)
    into, out_of = _level_tangents(before * [1, 1, 0], chords * [1, 1, 0], np.roll(straight, 1), straight)
    grade = _grade(before, chords, np.roll(straight, 1), straight)
    for tangent, chord in ((into, before), (out_of, chords)):
        limit = 2 * np.abs(chord[:, 2])  # a steeper tangent would carry the piece above or below its ends
        tangent[:, 2] = np.clip(grade * length(tangent), -limit, limit) * (grade * chord[:, 2] > 0)
    leaving, arriving = out_of, np.roll(into, -1, axis=0)
    # At a corner a piece ends without curvature, as a bent lath does.
    free_start, free_end = corners[:, None], np.roll(corners, -1)[:, None]
    line = straight[:, None] | (free_start & free_end)
    return (
        np.where(line, chords, np.where(free_start, 1.5 * chords - 0.5 * arriving, leaving)),
        np.where(line, chords, np.where(free_end, 1.5 * chords - 0.5 * leaving, arriving)),
    )


def _level_tangents(
    before: Floats, after: Floats, straight_before: Bools, straight_after: Bools
) -> tuple[Floats, Floats]:
    """Into each knot and out of it, seen from above. With even spacing they are Catmull-Rom's."""
    sizes = np.maximum([length(before), length(after)], TINY)
    turn = quat.wrapped(np.arctan2(after[:, 1], after[:, 0]) - np.arctan2(before[:, 1], before[:, 0]))
    whole, room = np.abs(turn), MAX_SIDEWAYS_SHARE * sizes.min(axis=0)
    reach = sizes * np.cos(whole / 2)
    # The pieces share the turn as arcs of one circle would, but a long one takes only what it has room for.
    widest = np.arcsin(np.minimum(room / np.maximum(reach, TINY), 1))
    share = np.clip(whole * sizes[0] / sizes.sum(axis=0), whole - widest[1], None).clip(None, widest[0])
    share = np.where(straight_before, 0, np.where(straight_after, whole, share.clip(whole - np.pi / 2, np.pi / 2)))
    angles = np.minimum([share, whole - share], np.pi / 2)  # further round, a piece would set off backwards
    reach = np.minimum(reach, room / np.maximum(np.sin(angles), TINY))
    return (
        turned(unit(before), np.sign(turn) * angles[0]) * reach[0, :, None],
        turned(unit(after), -np.sign(turn) * angles[1]) * reach[1, :, None],
    )


def _grade(before: Floats, after: Floats, straight_before: Bools, straight_after: Bools) -> Floats:
    """The rise over the run at each knot: the harmonic mean of its chords', so that a level piece stays level."""
    first, second = (chord[:, 2] / np.maximum(length(chord[:, :2]), TINY) for chord in (before, after))
    mean = np.divide(2 * first * second, first + second, out=np.zeros(len(first)), where=first * second > 0)
    return np.where(straight_before, first, np.where(straight_after, second, mean))
