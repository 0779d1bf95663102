"""Which way the root is turned on each frame: along the path, as waypoints state, and through turns on the spot."""

from collections.abc import Callable

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length, smoothstep
from gaitstudio.maths.signals import smoothed_trend
from gaitstudio.pipeline.timetable import Mark, counts_whole_turns

STANDING_SHARE = 0.01  # of the mean speed: a slower root has no direction to follow
CORNER_SECONDS = 0.2  # to each side of a corner, over which a character that follows the path turns


def following(position: Floats, direction: float, standing: float, radius: float) -> Floats:
    """The heading at which the character travels along the path. While it stands, it turns to where it goes next.

    A root that covers less than `standing` in a frame is standing, unless it never goes much faster.
    """
    if len(position) < 2:
        return np.zeros(len(position))
    velocity = np.gradient(position[:, :2], axis=0)
    speed = length(velocity)
    moving = np.flatnonzero(speed > max(STANDING_SHARE * speed.mean(), min(standing, speed.max() / 4)) + 1e-9)
    if not len(moving):
        return np.zeros(len(position))
    heading = np.unwrap(quat.wrapped(np.arctan2(velocity[moving, 1], velocity[moving, 0]) - direction))
    return smoothed_trend(np.interp(np.arange(len(position)), moving, heading), radius)


def headings_along(marks: list[Mark], places: Floats, position: Floats, follow: Callable[[Floats], Floats]) -> Floats:
    """Eases from the heading that follows the curve into those that the marks state."""
    turns, free = np.array([mark.turns for mark in marks]), np.array([mark.heading is None for mark in marks])
    # Each stretch between turns is followed by itself, or the character would drift round to the next while it waits.
    stretches = np.split(position, np.searchsorted(places, np.flatnonzero(turns) - 0.5))
    followed = np.concatenate([follow(stretch) for stretch in stretches])
    if free.all():
        return followed
    there = np.interp(np.arange(len(marks)), places, followed)
    resolved, laps = np.zeros(len(marks)), np.zeros(len(marks))
    for index, mark in enumerate(marks):
        before, heading = max(index - 1, 0), there[index] if mark.heading is None else mark.heading
        if index and counts_whole_turns(marks[before], mark):
            resolved[index] = resolved[before] + heading - (marks[before].heading or 0.0)
        else:
            near = resolved[before] if mark.turns else there[index] + laps[before]
            resolved[index] = near + quat.wrapped(np.array(heading - near))
        laps[index] = 2 * np.pi * round((resolved[index] - there[index]) / (2 * np.pi))
    piece = np.minimum(places.astype(int), len(marks) - 2)
    start, end = (
        np.where(free[at] & ~turns[piece + 1], followed + laps[at], resolved[at]) for at in (piece, piece + 1)
    )
    return start + smoothstep(places - piece) * (end - start)
