"""The goals of a hand on a place, in another's hand, or on a rail."""

import numpy as np

from gaitstudio.engines.hands.reach import Goal, Reach, Trunk
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Bools,
    Floats,
    distance_along,
    dot,
    interpolate_columns,
    interpolate_rows,
    length,
    runs,
    unit,
)
from gaitstudio.maths.signals import smoothed

# In arm's lengths.
RAIL_AHEAD_ARMS, RAIL_BELOW_ARMS = 0.45, 0.6  # where a hand likes to lie, from its shoulder
MAX_RAIL_ARMS = 1.2  # from the shoulder: he leans a little for a rail, and lets go of one that is further off
MAX_HIGH_RAIL_ARMS = 1.0  # at the height of his shoulder, where a lean gains little
RAIL_SMOOTHING_SECONDS = 0.25
MIN_RAIL_SECONDS = 0.5  # a shorter touch is left out, and a shorter gap is bridged
ACROSS_THE_RAIL = 0.7  # the tangent of the fingers' angle to it
STEEP_NORMAL = 0.7  # a surface whose normal rises less is a wall, on which the fingers point up


def place_goal(reach: Reach, trunk: Trunk) -> Goal:
    side, held, rows = reach.hold.sides, reach.within(trunk.frames), trunk.frames - np.ceil(reach.first)
    point = interpolate_rows(reach.points, rows)
    if reach.normals is None:
        return Goal(reach, side, held, point)
    normal = unit(interpolate_rows(reach.normals, rows))
    towards = unit(point - trunk.shoulders[side])
    if len(reach.points) > 1:  # another's hand, which the fingers reach on into
        fingers = smoothed(towards + 0.3 * trunk.ahead, RAIL_SMOOTHING_SECONDS * trunk.fps)
    else:
        level = unit((towards + 0.5 * trunk.ahead)[held].mean(axis=0) * [1, 1, 0])
        fingers = level if abs(normal[0, 2]) > STEEP_NORMAL else level + UP
    return Goal(reach, side, held, *trunk.palm_on(side, point, normal, fingers))


def rail_goal(reach: Reach, trunk: Trunk) -> Goal:
    side, rail, radius = reach.hold.sides, reach.points, RAIL_SMOOTHING_SECONDS * trunk.fps
    shoulder, arm, stations = trunk.shoulders[side], trunk.lengths[side], distance_along(reach.points)
    liked = shoulder + arm * (RAIL_AHEAD_ARMS * trunk.ahead - RAIL_BELOW_ARMS * UP)
    along = nearest_along(rail, liked)
    on_it = (along > TINY) & (along < stations[-1] - TINY)
    along = smoothed(along, radius)
    point, before, after = (interpolate_columns(along + step * arm, stations, rail) for step in (0, -0.2, 0.2))
    leanable = np.interp((shoulder - point)[:, 2] / arm, [0, RAIL_BELOW_ARMS], [MAX_HIGH_RAIL_ARMS, MAX_RAIL_ARMS])
    near = length(point - shoulder) < leanable * arm
    held = _steady(on_it & near, MIN_RAIL_SECONDS * trunk.fps) & reach.within(trunk.frames)
    tangent = unit(after - before)
    tangent = tangent * (-1 if dot(tangent, trunk.ahead)[held].sum() < 0 else 1)
    normal = quat.rotate(quat.between(tangent * [1, 1, 0], tangent), UP)
    if held.any():  # before and after, the hand goes along with him
        point = shoulder + interpolate_columns(np.arange(len(held)), np.flatnonzero(held), (point - shoulder)[held])
    fingers = tangent + ACROSS_THE_RAIL * trunk.outwards(side)
    return Goal(reach, side, held, *trunk.palm_on(side, point, normal, fingers))


def nearest_along(line: Floats, points: Floats) -> Floats:
    """For each point, the distance along the line to its nearest place on it."""
    steps, offsets = np.diff(line, axis=0), points[:, None] - line[:-1]
    shares = np.clip(dot(offsets, steps) / np.maximum(dot(steps, steps), TINY), 0, 1)
    nearest = length(offsets - shares[..., None] * steps).argmin(axis=1)
    return distance_along(line)[nearest] + shares[np.arange(len(points)), nearest] * length(steps)[nearest]


def _steady(mask: Bools, shortest: float) -> Bools:
    mask = mask.copy()
    for start, stop in runs(~mask).tolist():
        mask[start:stop] = start > 0 and stop < len(mask) and stop - start < shortest
    for start, stop in runs(mask).tolist():
        mask[start:stop] = stop - start >= shortest
    return mask
