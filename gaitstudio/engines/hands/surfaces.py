"""Questions that a hand asks of the set's triangles: what is there, where a rail runs, and where to stand."""

import numpy as np

from gaitstudio.maths.arrays import TINY, UP, Floats, Ints, area_normals, cross, dot, length, unit
from gaitstudio.maths.rays import ray_hits
from gaitstudio.maths.signals import smoothed_trend

# In leg's lengths.
STEP_LEGS, FAN_LEGS, RISE_LEGS = 0.06, 0.12, 0.1  # from one point of a rail to the next: on, sideways and up
TOP_LEGS = 0.02  # this far under its highest point is still the top of a rail
HAND_WIDTH_LEGS = 0.1
MAX_POST_LEGS = 1.3  # a click on a post means the rail that is up to this far above it
FAN_RAYS, MAX_MISSES, MAX_STEPS = 33, 5, 1000
STEERING_SHARE = 0.4


def within_box(corners: Floats, low: Floats, high: Floats) -> Ints:
    """The (triangles, 3, 3) that may reach into a box."""
    return np.flatnonzero(((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high)).all(axis=1))


def tops_at(corners: Floats, points: Floats, below: float, above: float) -> tuple[Floats, Ints]:
    """The highest upward face in that range about each point: its height and its triangle, or -inf and -1."""
    near = within_box(corners, points.min(axis=0) - below * UP, points.max(axis=0) + above * UP)
    near = near[area_normals(corners[near])[:, 2] > TINY]
    if not len(near):
        return np.full(len(points), -np.inf), np.full(len(points), -1)
    relative = corners[near] - points[:, None, None]
    shares = np.stack([cross(relative[:, :, at - 2], relative[:, :, at - 1])[..., 2] for at in range(3)], axis=-1)
    rise = dot(shares, relative[..., 2]) / shares.sum(axis=-1)
    rise = np.where((shares >= -TINY).all(axis=-1) & (rise >= -below) & (rise <= above), rise, -np.inf)
    return points[:, 2] + rise.max(axis=1), np.where(np.isfinite(rise).any(axis=1), near[rise.argmax(axis=1)], -1)


def normal_at(corners: Floats, point: Floats, slack: float) -> Floats:
    """Of the face that a point lies on. Straight up if it lies on none."""
    near = corners[within_box(corners, point - slack, point + slack)]
    normals = unit(area_normals(near))
    off = np.where(normals.any(axis=1), np.abs(dot(near[:, 0] - point, normals)), np.inf)
    return normals[off.argmin()] if np.isfinite(off).any() else UP


def is_in_sight(corners: Floats, eye: Floats, point: Floats) -> bool:
    near = corners[within_box(corners, np.minimum(eye, point), np.maximum(eye, point))]
    distances = ray_hits(eye, unit(point - eye), near)[0]
    return not ((distances > 0) & (distances < length(point - eye))).any()


def trace_rail(corners: Floats, point: Floats, direction: Floats, leg_length: float) -> Floats:
    """The line along the top of what is at `point`, followed both ways from about that direction. Empty if none is."""
    direction = unit(direction * [1, 1, 0])
    start = _top_across(corners, point, direction, leg_length, MAX_POST_LEGS)
    if start is None:
        return np.zeros((0, 3))
    back, on = (_followed(corners, start, way * direction, leg_length) for way in (-1, 1))
    line = np.array([*back[:-1][::-1], start, *on[:-1]])  # the very ends may be on a post
    return smoothed_trend(line, 2) if len(line) > 3 else np.zeros((0, 3))


def _followed(corners: Floats, point: Floats, direction: Floats, leg: float) -> list[Floats]:
    found, misses, start, step = list[Floats](), 0, point, STEP_LEGS * leg
    while misses <= MAX_MISSES and len(found) < MAX_STEPS:  # a miss is a newel post, or a joint between two pieces
        expected = point + direction * step * (misses + 1)
        top = _top_across(corners, expected, direction, leg, RISE_LEGS)
        if top is None:
            misses += 1
            continue
        way = (top - point) / max(float(length((top - point)[:2])), TINY)
        direction = direction + STEERING_SHARE * (way - direction)
        direction, point, misses = direction / length(direction[:2]), top, 0
        found.append(top)
        if len(found) > 2 * MAX_MISSES and length(top - start) < step:  # it goes round
            break
    return found


def _top_across(corners: Floats, point: Floats, direction: Floats, leg: float, above_legs: float) -> Floats | None:
    """The middle of a narrow top that lies across the point. On a wide one, a hand's width in from its edge."""
    across, offsets = unit(cross(UP, direction)), np.linspace(-FAN_LEGS, FAN_LEGS, FAN_RAYS) * leg
    heights = tops_at(corners, point + offsets[:, None] * across, RISE_LEGS * leg, above_legs * leg)[0]
    if not np.isfinite(heights).any():
        return None
    on_top = heights > heights.max() - TOP_LEGS * leg
    low, high = offsets[on_top][[0, -1]]
    if on_top[0] != on_top[-1]:
        width = min(high - low, HAND_WIDTH_LEGS * leg)
        low, high = (high - width, high) if on_top[0] else (low, low + width)
    return np.append((point + across * (low + high) / 2)[:2], heights.max())


def clearances(corners: Floats, places: Floats, low: float, high: float, reach: float) -> Floats:
    """For each place, the level distance to whatever stands between two heights, up to `reach`."""
    least, most = places.min(axis=0) - reach, places.max(axis=0) + reach
    near = corners[within_box(corners, np.append(least[:2], low), np.append(most[:2], high))]
    starts, steps = near.reshape(-1, 3)[:, :2], (np.roll(near, 1, axis=1) - near).reshape(-1, 3)[:, :2]
    squares, found = np.maximum(dot(steps, steps), TINY), []
    for place in places[:, :2]:
        shares = np.clip(dot(place - starts, steps) / squares, 0, 1)
        found.append(length(place - starts - shares[:, None] * steps).min(initial=reach))
    under = np.isfinite(tops_at(near, places * [1, 1, 0] + low * UP, 0.0, high - low)[0])
    return np.where(under, 0.0, found)
