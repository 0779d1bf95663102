"""Turns a grid's route into one that a person would take.

The line is a stiff elastic band. It is pulled short, resists bending, is pushed off walls, and is held square to doors
and flights of stairs. Each round solves for all its points at once, with the walls taken as straight.
"""

import numpy as np
from scipy.linalg import solveh_banded

from gaitstudio.engines.routing.flights import RING, RISER_LEGS
from gaitstudio.engines.routing.grid import Grid
from gaitstudio.maths.arrays import (
    UP,
    Floats,
    cross,
    distance_along,
    dot,
    interpolate_columns,
    interpolate_rows,
    length,
    unit,
)
from gaitstudio.maths.signals import maximum_filter, smooth_cover, smoothed, smoothed_trend

# Lengths are in the character's radius, and weights are relative to the band's pull.
SPACING = 0.5
BENDING_LENGTH = 3.5  # gives corners of about a metre for a person
COMFORT_WEIGHT, BODY_WEIGHT, BODY_RADII = 7.0, 250.0, 1.2
SQUARE_WEIGHT, LEAD_IN = 40.0, 2.5  # and how far before and after a door or a flight he is square to it
DAMPING, MAX_MOVE_SHARE = 0.03, 0.7  # of the way to the nearest wall, so that no round jumps one
PIN_WEIGHT = 1e7
EVEN_WEIGHT = 15.0  # against points that bunch up, which would make a sharp corner cheap
EASE_OFF_GRADE = 0.3  # at which he leaves a wall that his mark is close to
MAX_AHEAD = 0.85  # the cosine beyond which a wall lies along the way, where no push to the side can help
ROUNDS, PASSES = 10, 2
SQUARING_ROUNDS = 2, 4, 7  # at first it is too slack to tell which way it goes through doors and flights


def smooth_line(grid: Grid, line: Floats, leaving: Floats | None, arriving: Floats | None) -> Floats:
    """Evenly spaced (points, 3) with the same ends. The directions at the ends are free where they are None."""
    radius = grid.mobility.radius
    line = _evened(grid, line)
    if len(line) < 5:
        return line[[0, -1]]
    square: Floats = np.zeros((2, 2, 2))
    for number in range(ROUNDS):
        tangents = unit(np.gradient(line, axis=0) * [1, 1, 0])
        walls, room = _walls_beside(grid, line, tangents)
        if number in SQUARING_ROUNDS:
            square = _doors(grid, line, walls) + _flights(grid, line)
        square = interpolate_rows(square, np.linspace(0, len(square) - 1, len(line)))
        moves = _relaxed(grid, line, tangents, walls, room, square, (leaving, arriving)) * radius - line[:, :2]
        allowed = np.minimum(MAX_MOVE_SHARE * np.maximum(room, grid.cell) / np.maximum(length(moves), 1e-12), 1)
        moves *= -smooth_cover(-allowed, LEAD_IN / SPACING)[:, None]  # held back point by point, it would kink
        moves[[0, -1]] = 0
        moved = _evened(grid, np.column_stack([line[:, :2] + moves, line[:, 2]]))
        if len(moved) < 5:
            break
        line = moved
    return np.column_stack([line[:, :2], _gliding(line[:, 2])])


def retraced(line: Floats, radius: float) -> Floats:
    """A line that has been walked before, in the form that `smooth_line` gives."""
    even = _spaced(line, radius)
    return np.column_stack([even[:, :2], _gliding(even[:, 2])])


def _spaced(line: Floats, radius: float) -> Floats:
    along = distance_along(line[:, :2])
    return interpolate_columns(np.linspace(0, along[-1], int(np.ceil(along[-1] / (SPACING * radius))) + 2), along, line)


def _evened(grid: Grid, line: Floats) -> Floats:
    even = _spaced(line, grid.mobility.radius)
    heights = grid.heights_at(even)
    even[:, 2] = np.where(np.abs(heights - even[:, 2]) < grid.mobility.headroom, heights, even[:, 2])
    even[[0, -1]] = line[[0, -1]]
    return even


def _gliding(heights: Floats) -> Floats:
    """Stairs as a slope, so that their risers do not count as length or as bends."""
    return smoothed_trend(heights, min(LEAD_IN / SPACING, len(heights) - 1))


def _walls_beside(grid: Grid, line: Floats, tangents: Floats) -> tuple[Floats, Floats]:
    """(2, points, 3): the edges of the floor nearest to the left and to the right. And the distance to the nearest."""
    aside = grid.mobility.radius / 2 * cross(UP, tangents)
    walls = grid.edges[grid.edge_tree.query(np.array([line + aside, line - aside]))[1]]
    return walls, length(walls - line).min(axis=0)


def _spread(sides: Floats, found: Floats) -> Floats:
    """(points, 2, 2): resists movement along `sides` where something was `found`, and a little before and after."""
    reach = LEAD_IN / SPACING
    if not found.any():
        return np.zeros((len(found), 2, 2))
    tensors = smoothed(found[:, None, None] * sides[:, :2, None] * sides[:, None, :2], 2 * reach)
    weights = smooth_cover(found, reach) ** 2 / np.maximum(smoothed(found, 2 * reach), 1e-9)
    # On winding stairs the sides point many ways. What they share would only pull the band tight.
    (xx, xy), (_, yy) = tensors.transpose(1, 2, 0)
    tensors -= ((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy))[:, None, None] * np.eye(2)
    return tensors * weights[:, None, None]


def _doors(grid: Grid, line: Floats, walls: Floats) -> Floats:
    across = (walls[0] - walls[1]) * [1, 1, 0]
    widths, (left, right) = length(across), unit((walls - line) * [1, 1, 0])
    widths[(dot(left, right) > -0.8) | (length(walls - line).sum(axis=0) > 2.5 * grid.comfort)] = np.inf
    narrowest = -maximum_filter(-widths, LEAD_IN / SPACING)
    return _spread(unit(across), (np.isfinite(widths) & (widths <= narrowest + grid.cell / 5)) * 1.0)


def _flights(grid: Grid, line: Floats) -> Floats:
    own, reach = grid.mobility, LEAD_IN / SPACING
    is_tread = grid.is_level[grid.nodes_at(line)]
    risers = np.append((np.abs(np.diff(line[:, 2])) > RISER_LEGS * own.leg_length) & is_tread[1:] & is_tread[:-1], 0)
    found = risers * (np.convolve(risers, np.ones(2 * int(reach) + 1))[int(reach) : -int(reach)] > 1) * 1.0
    rows, uphill = np.flatnonzero(maximum_filter(found, 1)), np.zeros((len(line), 3))
    rises = grid.heights_at(line[rows, None] + 2.5 * grid.cell * RING) - line[rows, 2:]
    uphill[rows] = np.where(np.abs(rises) < 1.5 * own.step, rises, 0.0) @ RING
    return _spread(unit(cross(UP, smoothed(uphill, 1.5 * reach))), found)


def _relaxed(
    grid: Grid,
    line: Floats,
    tangents: Floats,
    walls: Floats,
    room: Floats,
    square: Floats,
    directions: tuple[Floats | None, Floats | None],
) -> Floats:
    """(points, 2), in radii: where the band comes to rest."""
    radius, count, eye = grid.mobility.radius, len(line), np.eye(2)
    points, room, along = line[:, :2] / radius, room / radius, distance_along(line[:, :2]) / radius
    origin, step = points[0], along[-1] / (count - 1)
    points = points - origin
    # The matrix has a 2 by 2 block for each point, and for each pair that is one or two apart.
    pull = (eye + SQUARE_WEIGHT * (square[1:] + square[:-1]) / 2) / step
    lengthwise = tangents[1:-1, :2, None] * tangents[1:-1, None, :2]
    bends = np.zeros((count + 2, 2, 2))
    bends[2:-2] = BENDING_LENGTH**2 / step**3 * (eye + EVEN_WEIGHT * lengthwise)
    held = step * DAMPING / np.maximum(room, 1) ** 2
    held[[0, -1]] = PIN_WEIGHT
    own = held[:, None, None] * eye + bends[2:] + 4 * bends[1:-1] + bends[:-2]
    own[1:] += pull
    own[:-1] += pull
    following, loads = -pull - 2 * (bends[1:-2] + bends[2:-1]), held[:, None] * points
    for (end, inner, way), direction in zip(((0, 1, 1), (-1, -2, -1)), directions, strict=True):
        if direction is not None:
            own[inner] += PIN_WEIGHT * eye
            loads[inner] += PIN_WEIGHT * (points[end] + way * step * direction[:2])

    normals = unit((line - walls)[..., :2])
    feet = dot(normals, walls[..., :2] / radius - origin)
    counts = (np.abs(dot(normals, tangents[:, :2])) < MAX_AHEAD) & (
        np.abs((line - walls)[..., 2]) < 1.5 * grid.mobility.step
    )
    counts[1] &= (walls[0] != walls[1]).any(axis=1)
    most = np.minimum(room[0] + EASE_OFF_GRADE * along, room[-1] + EASE_OFF_GRADE * (along[-1] - along))
    limits = np.minimum(np.array([grid.comfort / radius, BODY_RADII])[:, None, None], most) + feet
    weights = step * np.array([COMFORT_WEIGHT, BODY_WEIGHT])[:, None, None] * counts
    bands = np.zeros((6, 2 * count))  # the lower ones
    for apart, blocks in ((2, following), (4, bends[2:-2])):
        bands[apart, :-apart] = blocks[:, [0, 1], [0, 1]].ravel()
        bands[apart + 1, :-apart:2] = bands[apart - 1, 1:-apart:2] = blocks[:, 0, 1]
    pushes = np.zeros(limits.shape, bool)
    for _ in range(PASSES):
        pushes |= dot(normals, points) < limits
        active = weights * pushes
        blocks = own + np.einsum("sp,spa,spb->pab", active.sum(axis=0), normals, normals)
        bands[0], bands[1, ::2] = blocks[:, [0, 1], [0, 1]].ravel(), blocks[:, 0, 1]
        pushed = loads + np.einsum("sp,spa->pa", (active * limits).sum(axis=0), normals)
        points = solveh_banded(bands, pushed.ravel(), lower=True, check_finite=False).reshape(-1, 2)
    return points + origin
