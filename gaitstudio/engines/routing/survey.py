"""Whether a character can walk along a line, or stand in a place, without searching for anything."""

from typing import NamedTuple

import numpy as np

from gaitstudio.engines.routing.walls import TIGHT_RADII, cell_size, has_walls, nearest_walls
from gaitstudio.maths.arrays import UP, Bools, Floats, cross, distance_along, length, unit
from gaitstudio.rig.ground import Ground

STANCE_RADII = 0.5  # to each side of the line, where the feet land
MARK_RADII = 1.5  # this near to its ends a line may brush a wall, since the animator put the mark there
SAME_FLOOR_LEGS = 0.1


class Survey(NamedTuple):
    heights: Floats  # of the floor that he stays on
    is_blocked: bool
    is_tight: bool  # he gets through, but brushes a wall or treads on an edge


def survey(ground: Ground, line: Floats) -> Survey:
    """`line` is (points, 3), about a cell apart, and starts on its floor."""
    own, heights, along = ground.mobility, ground.drape(line), distance_along(line[:, :2])
    on_floor, moves = np.column_stack([line[:, :2], heights]), np.diff(along)
    is_broken = not (np.abs(np.diff(heights)) <= np.maximum(own.step, own.max_slope * moves)).all()
    rises = np.abs(np.interp(along + own.leg_length, along, heights) - heights)
    if (
        is_broken
        or rises.max() > own.step + own.max_slope * own.leg_length
        or not _has_headroom(ground, on_floor).all()
    ):
        return Survey(heights, True, True)
    if not has_walls(ground) and not ground.surfaces.is_layered:
        return Survey(heights, False, False)
    away = np.minimum(along, along[-1] - along) > MARK_RADII * own.radius
    walls = nearest_walls(ground, on_floor, own.radius).distances
    if (walls < np.where(away, TIGHT_RADII * own.radius, cell_size(own))).any():
        return Survey(heights, True, True)
    aside = STANCE_RADII * own.radius * unit(cross(UP, np.gradient(line, axis=0)))[away]
    feet = np.abs(ground.heights(on_floor[away] + np.array([aside, -aside])) - heights[away])
    is_level = (feet < own.step + own.max_slope * STANCE_RADII * own.radius).all()
    return Survey(heights, False, bool(np.isfinite(walls[away]).any() or not is_level))


def room_towards(ground: Ground, points: Floats, moves: Floats, side: float) -> Floats:
    """The share of each level (points, 3) move that he can make while he keeps `side` metres from walls and edges."""
    own, sizes = ground.mobility, length(moves)
    cell = cell_size(own)
    steps = cell * np.arange(np.ceil((sizes.max(initial=0) + side) / cell) + 1)
    probes = points[:, None] + steps[:, None] * unit(moves)[:, None]
    is_free = np.ones(probes.shape[:2], bool)
    for index in range(1, len(steps)):  # each height is looked for from the one before, as on a slope it must be
        probes[:, index, 2] = last = probes[:, index - 1, 2]
        heights = ground.standing_heights(probes[:, index])
        is_free[:, index] = np.abs(heights - last) <= max(own.step, own.max_slope * cell)
        probes[is_free[:, index], index, 2] = heights[is_free[:, index]]
    is_free = np.logical_and.accumulate(is_free, axis=1)
    room = (is_free.sum(axis=1) - 1) * cell - TIGHT_RADII * side
    walls = np.zeros(is_free.shape)
    walls[is_free] = np.minimum(nearest_walls(ground, probes[is_free], side).distances, side)
    # One who is near a wall already may still move along it, or away.
    is_clear = np.logical_and.accumulate(walls >= walls[:, :1] - cell / 4, axis=1)
    return (np.minimum(room, (is_clear.sum(axis=1) - 1) * cell) / np.maximum(sizes, 1e-9)).clip(0, 1)


def _has_headroom(ground: Ground, points: Floats) -> Bools:
    if not ground.surfaces.is_layered:
        return np.ones(len(points), bool)
    return np.abs(ground.standing_heights(points) - points[:, 2]) < SAME_FLOOR_LEGS * ground.mobility.leg_length
