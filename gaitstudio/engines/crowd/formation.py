"""The route of one who follows another, or walks beside him."""

import numpy as np

from gaitstudio.maths.arrays import TINY, UP, Floats, cross, distance_along, interpolate_columns, unit
from gaitstudio.maths.signals import smoothed_trend

SMOOTHING_SECONDS = 0.8  # to each side: where his leader turns back, he takes this long to come round
BEARING_GAPS = 1.5  # to each side of a corner, over which he swings round it. Less, and the inner one walks backwards


def in_formation(leader: Floats, facing: Floats, behind: float, left: float, fps: float) -> Floats:
    """(frames, 3): `behind` metres back along the leader's own route, and `left` metres to the side of it.

    `facing` is the leader's direction on his first frame, for when he never moves.
    """
    along, reach = distance_along(leader * [1, 1, 0]), max(behind, BEARING_GAPS * abs(left))
    if along[-1] < reach / 10:
        return np.tile(leader[0] - behind * facing + left * cross(UP, facing), (len(leader), 1))
    inner = interpolate_columns(np.array([reach / 10, along[-1] - reach / 10]), along, leader)
    ends = leader[[0, -1]] + reach * unit((leader[[0, -1]] - inner) * [1, 1, 0])
    known, route = np.hstack([-reach, along, along[-1] + reach]), np.vstack([ends[0], leader, ends[1]])

    def at(distance: float) -> Floats:
        return interpolate_columns(along + distance, known, route)

    place = at(-behind)
    if abs(left) > TINY:
        course = at(reach) - at(-reach)
        bearing = smoothed_trend(np.unwrap(np.arctan2(course[:, 1], course[:, 0])), SMOOTHING_SECONDS * fps)
        place = place + left * np.column_stack([-np.sin(bearing), np.cos(bearing), np.zeros(len(bearing))])
    return place
