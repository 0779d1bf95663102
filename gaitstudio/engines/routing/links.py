"""The jumps that join one part of a grid to another: across gaps, and down from ledges."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from gaitstudio.caching import cached_on
from gaitstudio.engines.routing.grid import Grid
from gaitstudio.engines.routing.walls import TIGHT_RADII, nearest_walls
from gaitstudio.maths.arrays import UP, Floats, Ints, length, unit
from gaitstudio.rig.jumping import JumpAbility

JUMP_COST_LEGS, DROP_COST = 8.0, 10.0  # he rather walks this far than jumps, and this far for each metre that he falls
EDGE_SAMPLES = 15  # whose mean tells which way a ledge faces
MIN_STRAIGHTNESS = 0.6  # of that mean. A diagonal edge has 0.71, and a corner or a thin beam less
FLIGHT_SAMPLES = 9


class Links(NamedTuple):
    graph: csr_array  # the grid's, with the jumps
    nodes: Ints  # (jumps, 2)
    places: Floats  # (jumps, 2, 3): the take-off and the landing
    costs: Floats


@cached_on("grid", 2)
def links_of(grid: Grid, ability: JumpAbility) -> Links:
    ground, places = grid.ground, _candidates(grid, ability)
    places[..., 2] = ground.standing_heights(places)
    moves = places[:, 1] - places[:, 0]
    places = places[np.flatnonzero(ability.suits(length(moves[:, :2]), moves[:, 2]))]
    flights = np.linspace(places[:, 0], places[:, 1], FLIGHT_SAMPLES, axis=1)
    flights[..., 2] = places[..., 2].max(axis=1, keepdims=True)
    walls = nearest_walls(ground, flights.reshape(-1, 3), TIGHT_RADII * ground.mobility.radius).distances
    nodes = grid.entrances(places.reshape(-1, 3)).reshape(-1, 2)
    kept = np.flatnonzero(np.isinf(walls).reshape(-1, FLIGHT_SAMPLES).all(axis=1) & (nodes >= 0).all(axis=1))
    kept = kept[np.unique(nodes[kept], axis=0, return_index=True)[1]]
    nodes, places = nodes[kept], places[kept]
    moves = places[:, 1] - places[:, 0]
    costs = JUMP_COST_LEGS * ground.mobility.leg_length + 2 * length(moves) + DROP_COST * np.abs(moves[:, 2])
    jumps = csr_array((costs, nodes.T.astype(np.int32)), shape=grid.graph.shape)
    return Links(grid.graph.maximum(jumps) if len(costs) else grid.graph, nodes, places, costs)


def _candidates(grid: Grid, ability: JumpAbility) -> Floats:
    """(jumps, 2, 3), square to each ledge: to the far side, and to the floor below."""
    own, edges, outwards = grid.mobility, grid.edges[grid.is_ledge], grid.outwards[grid.is_ledge]
    if len(edges) < EDGE_SAMPLES:
        return np.zeros((0, 2, 3))
    around = KDTree(edges).query(edges, EDGE_SAMPLES)[1]
    # The far side of a narrow gap is near too, and faces the other way.
    alike = np.einsum("esa,ea->es", outwards[around], outwards) >= 0
    ways = (outwards[around] * alike[..., None]).sum(axis=1) / alike.sum(axis=1, keepdims=True)
    edges, ways = edges[length(ways) > MIN_STRAIGHTNESS], unit(ways[length(ways) > MIN_STRAIGHTNESS])
    steps = np.arange(grid.cell, ability.max_gap + grid.cell, grid.cell)
    rises = grid.heights_at(edges[:, None] + steps[:, None] * ways[:, None]) - edges[:, 2:]
    rises[~((rises >= -ability.max_drop) & (rises <= ability.max_rise))] = -np.inf
    rows, highest = np.arange(len(edges)), rises.max(axis=1, keepdims=True)
    far = (rises >= highest - own.step / 2).argmax(axis=1)
    below = min(int(np.searchsorted(steps, ability.margin)), len(steps) - 1)
    jumps = []
    for distances, drops, wanted in (
        (steps[far] + ability.margin, rises[rows, far], far > 0),
        (np.zeros(len(edges)), rises[:, below], rises[:, below] < -own.step),
    ):
        at = np.flatnonzero(wanted & np.isfinite(drops))
        ahead = np.maximum(distances[at], ability.least_distance(drops[at]) - ability.margin)
        landings = edges[at] + ahead[:, None] * ways[at] + drops[at, None] * UP
        jumps.append(np.stack([edges[at] - ability.margin * ways[at], landings], axis=1))
    return np.concatenate(jumps)
