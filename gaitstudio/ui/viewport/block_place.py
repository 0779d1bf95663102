"""Where a new block goes."""

import numpy as np

from gaitstudio.maths.arrays import UP, Floats, length, level_direction, turned, unit
from gaitstudio.model.terrain import Block
from gaitstudio.ui.viewport.moment import Moment

TURNS = np.radians(sorted(range(-165, 181, 15), key=abs))  # from straight behind him, as the view has it
RINGS = np.linspace(1, 4, 13)  # times the least distance that leaves him room
MAX_ROUTE_POINTS = 500
LEVEL_SHARE = 0.1  # of the block's height: what is lower is floor
# What a place costs. A block on a route may leave a walk unsolved; one in the next room is only out of sight.
ON_A_ROUTE, IN_AN_OBJECT, OFF_THE_FLOOR = 100, 2, 1


def free_place(moment: Moment, block: Block) -> Floats:
    """The nearest place that is clear of all routes, stands in nothing, is on his floor and is in his own room."""
    here, margin = moment.stage.route[min(moment.index, len(moment.stage.route) - 1)], moment.size / 3
    half, height = np.array([block.size[0], block.size[1], 0]) / 2, block.size[2]
    ring = turned(level_direction(moment.camera.yaw + np.pi), TURNS) * (half[:2].min() + margin)
    places = moment.draped(here + (RINGS[:, None, None] * ring).reshape(-1, 3))
    low, high = places[:, None] - half, places[:, None] + half + UP * height
    low[..., 2] = np.minimum(low[..., 2], here[2])  # or one on top of another would count as clear of it
    routes = np.concatenate([each.stage.route for each in (moment, *moment.others)])
    routes = routes[:: len(routes) // MAX_ROUTE_POINTS + 1]
    costs = ON_A_ROUTE * (length(routes - routes.clip(low, high)).min(axis=1) < margin)
    if (terrain := moment.stage.terrain) is None or (ground := moment.ground) is None:
        return places[costs.argmin()]
    boxes, low = terrain.object_boxes, low + UP * LEVEL_SHARE * height
    boxes = boxes[((low.min(axis=0) < boxes[:, 1]) & (boxes[:, 0] < high.max(axis=0))).all(axis=1)]
    costs += IN_AN_OBJECT * ((low < boxes[:, 1]) & (boxes[:, 0] < high)).all(axis=2).sum(axis=1)
    corners = ground.heights(places[:, None] + half * [(1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0)])
    costs += OFF_THE_FLOOR * ~(np.abs(corners - here[2]) < LEVEL_SHARE * height).all(axis=1)
    best, chest = places[costs == costs.min()], here + UP * 0.7 * moment.height
    in_sight = (each for each in best if not moment.hits(chest, unit(each - here), float(length(each - here))))
    return next(in_sight, best[0])
