"""The route of one who follows another, or walks beside him."""

import numpy as np

from gaitstudio.engines.crowd.movers import Room, room_beside
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Floats,
    cross,
    distance_along,
    interpolate_columns,
    length,
    smoothstep,
    turned,
    unit,
)
from gaitstudio.maths.signals import maximum_filter, smooth_cover, smoothed_trend

SMOOTHING_SECONDS = 0.8  # to each side: where his leader turns back, he takes this long to come round
BEARING_GAPS = 1.5  # to each side of a corner, over which he swings round it. Less, and the inner one walks backwards
IN_FILE_GAPS = 1.3  # how far he drops back where there is no room beside his leader
FALLING_IN_GAPS = 6.0  # of the route, that he takes to do so
SAMPLES_PER_GAP = 8
MAX_BEND_RADIANS = 0.5  # along one gap of the route
_TURNS = np.radians([0, 30, -30, 60, -60, 90, -90, 120, -120])  # from where he would start, if that has no room


def in_formation(
    leader: Floats, facing: Floats, behind: float, left: float, fps: float, room: Room | None = None
) -> Floats:
    """(frames, 3): `behind` metres back along the leader's own route, and `left` metres to the side of it.

    `facing` is the leader's direction on his first frame, for when he never moves. Where the set leaves no `room` at
    the side, he falls in behind.
    """
    along, reach = distance_along(leader * [1, 1, 0]), max(behind, BEARING_GAPS * abs(left))
    if along[-1] < reach / 10:
        return np.tile(
            leader[0] + _with_room(leader[0], left * cross(UP, facing) - behind * facing, room), (len(leader), 1)
        )
    inner = interpolate_columns(np.array([reach / 10, along[-1] - reach / 10]), along, leader)
    back, onward = reach * unit((leader[[0, -1]] - inner) * [1, 1, 0])
    known = np.hstack([-reach, along, along[-1] + reach])
    route = np.vstack([leader[0] + _with_room(leader[0], back, room), leader, leader[-1] + onward])

    def at(distance: Floats | float) -> Floats:
        return interpolate_columns(along + distance, known, route)

    if abs(left) <= TINY:
        return at(-behind)
    back, share = (0.0, 1.0) if room is None else _falling_in(leader, along, left, room)
    back += behind
    course = at(reach - back) - at(-reach - back)
    bearing = smoothed_trend(quat.unwrapped(np.arctan2(course[:, 1], course[:, 0])), SMOOTHING_SECONDS * fps)
    return at(-back) + (share * left * np.array([-np.sin(bearing), np.cos(bearing), np.zeros(len(bearing))])).T


def _with_room(start: Floats, move: Floats, room: Room | None) -> Floats:
    """The move, turned by the least that gives it room."""
    if room is None:
        return move
    moves = turned(move, _TURNS)
    shares = room(np.tile(start, (len(moves), 1)), moves)
    return moves[shares.argmax()] * shares.max()


def _falling_in(leader: Floats, along: Floats, left: float, room: Room) -> tuple[Floats, Floats]:
    """On each frame: how far he has dropped back, and the share of his place at the side that he keeps."""
    gap = abs(left)
    even = np.linspace(0, along[-1], int(along[-1] / gap * SAMPLES_PER_GAP) + 2)
    sides, widths = room_beside(interpolate_columns(even, along, leader), gap / 2, 2 * gap, room)
    # Round a corner near walls he would have to run on the outside, or to stop on the inside.
    bends = SAMPLES_PER_GAP * length(np.gradient(sides, axis=0)) * (widths.min(axis=1) < 1.5 * gap)
    widths = np.where(bends > MAX_BEND_RADIANS, 0.0, widths[:, int(left < 0)])
    # He is still in a door when his leader is through it.
    lack = maximum_filter(1 - np.minimum(widths / gap, 1), IN_FILE_GAPS * SAMPLES_PER_GAP)
    lack = smooth_cover(lack, SAMPLES_PER_GAP)
    back = IN_FILE_GAPS * gap * smooth_cover(smoothstep(2 * lack), FALLING_IN_GAPS / 2 * SAMPLES_PER_GAP)
    return np.interp(along, even, back), np.interp(along, even, 1 - lack)
