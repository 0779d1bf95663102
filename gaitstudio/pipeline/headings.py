"""Which way the root is turned on each frame: along the path, as waypoints state, and through turns on the spot."""

from collections.abc import Callable

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    Floats,
    distance_along,
    dot,
    interpolate_columns,
    length,
    running_total,
    smoothstep,
    unit,
)
from gaitstudio.maths.signals import smoothed_trend
from gaitstudio.pipeline.bends import Agility
from gaitstudio.pipeline.timetable import Mark, counts_whole_turns

STANDING_SHARE = 0.01  # of the mean speed: a slower root has no direction to follow
CORNER_SECONDS = 0.2  # to each side of a corner, over which a character that follows the path turns
SHARP_CORNER_SECONDS = 0.7  # the same, for the part of a turn that is quicker than the character can make it
MAX_WIGGLE_RADIANS = np.radians(50)  # off the general direction. The sides of a right angle are 45 degrees off


def following(
    position: Floats, direction: float, standing: float, seconds: float, fps: float, agility: Agility
) -> Floats:
    """The heading at which the character travels along the path. While it stands, it turns to where it goes next.

    A root that is slower than `standing` is standing, unless it never goes much faster. A corner is turned over
    `seconds` to each side.
    """
    if len(position) < 2:
        return np.zeros(len(position))
    velocity = np.gradient(position[:, :2], axis=0) * fps
    speed = length(velocity)
    moving = np.flatnonzero(speed > max(STANDING_SHARE * speed.mean(), min(standing, speed.max() / 4)) + 1e-9)
    if not len(moving):
        return np.zeros(len(position))
    along = distance_along(position[:, :2])
    behind, ahead = (
        interpolate_columns(along[moving] + way * agility.wiggle, along, position[:, :2]) for way in (-1, 1)
    )
    onward = dot(unit(ahead - behind), unit(velocity[moving])) > np.cos(MAX_WIGGLE_RADIANS)
    moving = moving[onward] if onward.any() else moving
    heading = quat.unwrapped(quat.wrapped(np.arctan2(velocity[moving, 1], velocity[moving, 0]) - direction))
    heading = np.interp(np.arange(len(position)), moving, heading)
    turns, quickest = np.diff(heading), agility.turning_rate / fps
    sudden = running_total(turns - turns.clip(-quickest, quickest))
    heading += smoothed_trend(sudden, SHARP_CORNER_SECONDS * agility.time_scale * fps) - sudden
    return smoothed_trend(heading, seconds * fps)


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
