"""Guesses what each object of a set is for, from its shape and its neighbours.

Doubt goes to walkable, which is as solid as an obstacle: a floor taken for an obstacle would block a route.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints, area_normals, length, owners_and_ranks
from gaitstudio.model.terrain import Role, Terrain, placed_triangles

# Lengths are in leg lengths, and areas in their squares.
STEP = 0.47  # as high as the steepest stairs of a game
EASY_STEP = 0.33
MAX_FURNITURE = 1.3  # to the top of a table or a counter
REACH = 0.35  # over a gap between two floors
FOOT = 0.15  # shorter than any tread
TOUCH = 0.02
LEVEL = 0.05  # the height of the bands in which an object's upward faces are added up
FOOTHOLD = 0.04  # of area, in one band. Less is a bevel or a ledge
ROOM = 7.5  # of area: larger than a bed or a dining table
PLATFORM = 0.25  # of area, on which both feet can stand
WALL_WIDTH = 0.9
WALL_TOP_SHARE = 0.14  # of the area of its sides
MAX_UPRIGHT_THICKNESS = 2.5  # more is a tower, with a roof to walk on
MIN_CATWALK_WIDTH = 0.5
MIN_CATWALK_SPAN = 4.0  # of its own height
MAX_PROP = 0.7  # along its longest side
MIN_BACKDROP = 100.0
MIN_NORMAL_Z = np.cos(np.radians(50))
_FLOOR_WORDS = re.compile(r"(?<![a-z])(floor|ground|stair|step|ramp|landing|platform|bridge|deck|terrain|road)", re.I)
_SEEN_WORDS = re.compile(r"(?<![a-z])(sky(box|dome)?|backdrop|clouds?|fog|smoke|decals?|cobwebs?)(?![a-z])", re.I)


class _Tops(NamedTuple):
    """For each object. Its top is the largest run of its upward faces that is not broken by more than a step."""

    area: Floats
    low: Floats
    high: Floats
    under: Floats  # the area of its other upward faces, which lie lower
    sides: Floats  # the area of its steep faces


def with_guessed_roles(terrain: Terrain, leg_length: float) -> Terrain:
    boxes, tops = terrain.object_boxes / leg_length, _tops(terrain, leg_length)
    if _is_upright(boxes, tops):  # it has no floor, so it stands on level ground
        return replace(terrain, objects=tuple(replace(each, role=Role.OBSTACLE) for each in terrain.objects))
    if len(terrain.objects) < 2:
        return terrain
    sizes, pairs = boxes[:, 1] - boxes[:, 0], _neighbours(boxes, REACH)
    backdrop = _backdrops(terrain, boxes)
    pairs = pairs[:, ~backdrop[pairs].any(axis=0)]
    prop = _loose(boxes, pairs) & ~((tops.area >= PLATFORM) & (sizes[:, 2] <= STEP))
    narrow = tops.area < np.maximum(WALL_WIDTH * length(sizes[:, :2]), WALL_TOP_SHARE * tops.sides)
    wall = narrow & (sizes[:, 2] > 3 * STEP) & (tops.high - tops.low < STEP)
    wall &= tops.under < ROOM / 2  # else it is a room, with its floor
    floor = _floors(tops, pairs, wall, (tops.area > 0) & ~prop & ~backdrop)
    names = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", each.name) for each in terrain.objects]
    on_foot = (tops.area >= PLATFORM) & ~wall & ~backdrop
    floor |= on_foot & np.array([bool(_FLOOR_WORDS.search(name)) for name in names])
    for index in np.flatnonzero(on_foot & ~floor):  # with no floor under it, it is a stepping stone
        middle, others = boxes[index, :, :2].mean(axis=0), boxes[floor]
        under = ((others[:, 0, :2] <= middle) & (middle <= others[:, 1, :2])).all(axis=1)
        floor[index] = not (under & (others[:, 0, 2] < tops.low[index])).any()
    if not floor.any():
        floor[tops.area.argmax()] = True
    seen = backdrop | (~floor & np.array([bool(_SEEN_WORDS.search(name)) for name in names]))
    roles = np.select([floor, seen, prop], [Role.WALKABLE, Role.SEEN, Role.PROP], Role.OBSTACLE)
    objects = (replace(each, role=Role(role)) for each, role in zip(terrain.objects, roles, strict=True))
    return replace(terrain, objects=tuple(objects))


def _is_upright(boxes: Floats, tops: _Tops) -> bool:
    """Whether the whole set is a doorway, a pillar or a length of wall: slim, with no top in reach of its foot."""
    if not (topped := tops.area > 0).any():
        return False
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    (thickness, span), height = sorted((high - low)[:2]), (high - low)[2]
    catwalk = thickness > MIN_CATWALK_WIDTH and span > MIN_CATWALK_SPAN * height
    slim = thickness < min(height / 2, MAX_UPRIGHT_THICKNESS)
    return bool(slim and not catwalk and tops.low[topped].min() - low[2] > MAX_FURNITURE)


def _tops(terrain: Terrain, leg_length: float) -> _Tops:
    placed, count = placed_triangles(terrain, tuple(Role)), len(terrain.objects)
    normals = area_normals(placed.corners) / (2 * leg_length**2)
    areas = length(normals)
    least = np.maximum(MIN_NORMAL_Z * areas, TINY)  # a triangle without an area faces no way
    up, down = normals[:, 2] > least, normals[:, 2] < -least
    sides = np.bincount(placed.objects, areas * ~(up | down), count).astype(float)
    up |= down & (np.bincount(placed.objects, up, count) == 0)[placed.objects]  # a sheet that faces the wrong way
    tops = _Tops(np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count), sides)
    if not up.any():
        return tops
    heights, owners, areas = placed.corners[up, :, 2] / leg_length, placed.objects[up], areas[up]
    bands = np.floor(heights.mean(axis=1) / LEVEL)
    order = np.lexsort((bands, owners))
    first = np.flatnonzero(np.r_[True, (np.diff(owners[order]) > 0) | (np.diff(bands[order]) > 0)])
    moments = np.add.reduceat((placed.corners[up, :, :2].mean(axis=1) * areas[:, None])[order], first) / leg_length
    owners, areas = owners[order][first], np.add.reduceat(areas[order], first)
    middles = moments / areas[:, None]
    low, high = (each.reduceat(each.reduce(heights, axis=1)[order], first) for each in (np.minimum, np.maximum))
    largest = np.zeros(count)
    np.maximum.at(largest, owners, areas)
    kept = areas >= np.minimum(FOOTHOLD, largest[owners])
    owners, areas, low, high = owners[kept], areas[kept], low[kept], high[kept]
    rises = low[1:] - high[:-1]
    # Each stair lies beyond the one below it, but a table's shelf or crossbar lies right under its top.
    shelf = (rises > STEP / 3) & (areas[:-1] < areas[1:]) & (length(np.diff(middles[kept], axis=0)) < FOOT)
    first = np.flatnonzero(np.r_[True, (np.diff(owners) > 0) | (rises > STEP) | shelf])
    owners, areas = owners[first], np.add.reduceat(areas, first)
    low, high = np.minimum.reduceat(low, first), np.maximum.reduceat(high, first)
    order = np.argsort(areas, kind="stable")  # the largest is written last
    tops.area[owners[order]], tops.low[owners[order]], tops.high[owners[order]] = areas[order], low[order], high[order]
    tops.under[:] = np.bincount(owners, areas * (high < tops.low[owners]), count)
    return tops


def _neighbours(boxes: Floats, gap: float) -> Ints:
    """(2, pairs), each both ways round: the boxes that come this near to each other."""
    axis = int(np.ptp(boxes[:, 0], axis=0).argmax())
    order = np.argsort(boxes[:, 0, axis])
    stops = np.searchsorted(boxes[order, 0, axis], boxes[order, 1, axis] + gap, "right")
    found = []
    for rows in np.array_split(np.arange(len(boxes)), len(boxes) // 256 + 1):  # a few at a time bound the memory
        owners, ranks = owners_and_ranks(stops[rows] - rows - 1)
        pairs = order[np.array([rows[owners], rows[owners] + ranks + 1])]
        found.append(pairs[:, _gaps(boxes, pairs) <= gap])
    pairs = np.hstack(found)
    return np.hstack([pairs, pairs[::-1]])


def _gaps(boxes: Floats, pairs: Ints) -> Floats:
    one, other = boxes[pairs]
    return np.maximum(one[:, 0] - other[:, 1], other[:, 0] - one[:, 1]).max(axis=1)


def _groups(count: int, pairs: Ints) -> Ints:
    from scipy.sparse import coo_array, csgraph  # late: it is slow to import

    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs.astype(np.int32))), (count, count))
    return csgraph.connected_components(links, directed=False)[1]


def _loose(boxes: Floats, pairs: Ints) -> Bools:
    """The small objects that are not bricks or tiles of something larger."""
    small = (boxes[:, 1] - boxes[:, 0]).max(axis=1) <= MAX_PROP
    groups = _groups(len(boxes), pairs[:, small[pairs].all(axis=0) & (_gaps(boxes, pairs) <= TOUCH)])
    low, high = np.full((len(boxes), 3), np.inf), np.full((len(boxes), 3), -np.inf)
    np.minimum.at(low, groups, boxes[:, 0])
    np.maximum.at(high, groups, boxes[:, 1])
    return small & ((high - low)[groups].max(axis=1) <= MAX_PROP)


def _floors(tops: _Tops, pairs: Ints, wall: Bools, usable: Bools) -> Bools:
    """The objects whose tops, taken with all that can be stepped to from them, have the area of a room."""
    one, other = pairs
    above = tops.high[one] - tops.high[other]
    rises = np.maximum(tops.low[one] - tops.high[other], tops.low[other] - tops.high[one])
    # What is shaped like a wall may be a stair that is built up from the floor, or the sill between two floors.
    stands_out = (above >= np.where(wall[other], LEVEL, -TOUCH / 2)) & (above <= STEP)
    linked = usable[pairs].all(axis=0) & np.where(wall[one], stands_out, ~wall[other] & (rises <= STEP))

    def roomy(links: Bools) -> tuple[Bools, Ints]:
        groups = _groups(len(wall), pairs[:, links])
        areas = np.bincount(groups, tops.area * (usable & ~wall))
        return usable & ((areas >= min(ROOM, areas.max())) & (areas > 0))[groups], groups

    (reached, _), (sure, floors) = roomy(linked), roomy(linked & (rises <= EASY_STEP))
    # High steps must lead somewhere, to another floor or above all furniture. Else they are a stool and its table.
    climbs = _groups(len(wall), pairs[:, linked & ~sure[pairs].any(axis=0)])
    ends = np.hstack([pairs[:, linked], pairs[::-1, linked]])
    climb, floor = ends[:, ~sure[ends[0]] & sure[ends[1]]]
    joined = np.bincount(np.unique(np.array([climbs[climb], floors[floor]]), axis=1)[0], minlength=len(wall))
    foot, top = np.full(len(wall), np.inf), np.full(len(wall), -np.inf)
    np.minimum.at(foot, climbs[climb], tops.high[floor])
    np.maximum.at(top, climbs, tops.high)
    return reached & (sure | ((joined != 1) | (top - foot > MAX_FURNITURE))[climbs])


def _backdrops(terrain: Terrain, boxes: Floats) -> Bools:
    """A sky: the one vast object that has all the others well inside it, and nothing of itself among them."""
    found, sizes = np.zeros(len(boxes), bool), boxes[:, 1] - boxes[:, 0]
    index = int(sizes[:, 2].argmax())
    others = np.delete(boxes, index, axis=0)
    low, high = others[:, 0].min(axis=0), others[:, 1].max(axis=0)
    if sizes[index].min() > max(MIN_BACKDROP, 4 * (high - low)[2]) and boxes[index, 1, 2] > high[2]:
        placed = placed_triangles(terrain, tuple(Role))
        corners = placed.corners[placed.objects == index]
        inwards = ((corners.mean(axis=(0, 1)) - corners[:, 0]) * area_normals(corners)).sum(axis=1) > 0
        closed_above = area_normals(corners)[corners[..., 2].mean(axis=1) > corners[..., 2].mean(), 2].sum() < 0
        found[index] = inwards.mean() > 0.99 and closed_above
    return found
