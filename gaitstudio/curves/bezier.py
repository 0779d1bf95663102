"""Bezier segments, whose time is a cubic as well as their value."""

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.maths.arrays import TINY, Floats, Ints

EVEN_TIME = 1e-9  # handles this near to a third of the segment make time linear, so that no root is needed
TIME_ERROR = 1e-12  # as a share of the segment
MAX_ROOT_STEPS = 50  # bisection alone reaches a float's precision in this many


def facing_handles(curve: Curve, segments: Ints) -> tuple[Floats, Floats]:
    """(segments, 2) twice: from the first key to its right handle, and from the second key's left handle to that key.

    Each is shortened by itself, keeping its slope, if it reaches past the segment.
    """
    assert curve.handles is not None
    after = segments + 1
    gap = curve.frames[after] - curve.frames[segments]
    leaving, arriving = curve.handles[segments, 1], -curve.handles[after, 0]
    leaving[:, 0] -= curve.frames[segments]
    leaving[:, 1] -= curve.values[segments]
    arriving[:, 0] += curve.frames[after]
    arriving[:, 1] += curve.values[after]
    for handle in (leaving, arriving):
        long = handle[:, 0] > gap
        if long.any():
            handle[long] *= (gap[long] / np.maximum(handle[long, 0], TINY))[:, None]
    return leaving, arriving


def parameter_at(share: Floats, leaving: Floats, arriving: Floats) -> Floats:
    """The Bezier parameter at `share` of a segment's time, given its handles' reaches as shares of that time."""
    uneven = np.flatnonzero(np.abs(leaving - 1 / 3) + np.abs(arriving - 1 / 3) > EVEN_TIME)
    if not len(uneven):
        return share
    goal, first, second = share[uneven], 3 * leaving[uneven], 3 * arriving[uneven]
    square, cube = 3 - 2 * first - second, first + second - 2
    t, low, high = goal, np.zeros(len(goal)), np.ones(len(goal))
    for _ in range(MAX_ROOT_STEPS):
        error = ((cube * t + square) * t + first) * t - goal
        done = np.abs(error) <= TIME_ERROR
        if done.all():
            break
        low, high = np.where(error < 0, t, low), np.where(error > 0, t, high)
        newton = t - error / np.maximum((3 * cube * t + 2 * square) * t + first, TINY)
        # Time can stall inside a segment, where Newton's step would leave the bracket.
        t = np.where(done, t, np.where((newton > low) & (newton < high), newton, (low + high) / 2))
    found = share.copy()
    found[uneven] = t
    return found


def bezier_change(curve: Curve, segments: Ints, share: Floats) -> Floats:
    """How far the value has moved from each segment's first key at `share` of the segment's time."""
    # Set up each segment once, unless there are fewer samples than segments.
    shared = len(curve) <= len(segments)
    needed = np.arange(len(curve) - 1) if shared else segments
    leaving, arriving = facing_handles(curve, needed)
    gap = np.maximum(curve.frames[needed + 1] - curve.frames[needed], TINY)
    change = curve.values[needed + 1] - curve.values[needed]
    first, second = 3 * leaving[:, 1], 3 * arriving[:, 1]
    powers = first, 3 * change - 2 * first - second, first + second - 2 * change
    columns = [leaving[:, 0] / gap, arriving[:, 0] / gap, *powers]
    out_reach, in_reach, linear, square, cube = [column[segments] for column in columns] if shared else columns
    t = parameter_at(share, out_reach, in_reach)
    return ((cube * t + square) * t + linear) * t


def control_points(curve: Curve, segments: Ints) -> Floats:
    """(segments, 4, 2): the Bezier that each segment follows, as (frame, value) points."""
    leaving, arriving = facing_handles(curve, segments)
    start, end = (np.stack([curve.frames[keys], curve.values[keys]], axis=-1) for keys in (segments, segments + 1))
    return np.stack([start, start + leaving, end - arriving, end], axis=1)


def split_handles(curve: Curve, segment: int, frame: float) -> Floats:
    """(4, 2): the four handles, in order of time, of the two segments that together have this one's shape."""
    points = control_points(curve, np.array([segment]))[0]
    shares = (np.array([frame - points[0, 0], points[1, 0] - points[0, 0], points[3, 0] - points[2, 0]]))[:, None]
    t = parameter_at(*shares / (points[3, 0] - points[0, 0]))[0]
    outer = points[:-1] + t * np.diff(points, axis=0)
    inner = outer[:-1] + t * np.diff(outer, axis=0)
    return np.array([outer[0], inner[0], inner[1], outer[2]])
