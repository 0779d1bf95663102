"""The cheapest way between two places, on a grid that covers as much of the set as it takes."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from gaitstudio.caching import cached_on
from gaitstudio.engines.routing.grid import Grid
from gaitstudio.engines.routing.links import JUMP_COST_LEGS, links_of
from gaitstudio.engines.routing.smoothing import smooth_line
from gaitstudio.engines.routing.walls import TILE_CELLS, Tile, cell_size
from gaitstudio.errors import WrongUnit
from gaitstudio.maths.arrays import Floats, Ints, length, read_only, unit
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.jumping import JumpAbility

WHOLE_TILES = 100  # a set of up to 64 by 64 m, for a person, has one grid for all its routes
MARGIN_TILES = 1, 3, 7  # in a larger one, round the drawn curve; each is tried in turn
MAX_TILES = 640  # about 500 MB while it is made
KEPT_ROUTES = 128  # so that moving a mark searches only beside it
FIRST_LIMIT, LIMIT_GROWTH = 1.5, 3.0  # times the straight way: a short route does not search the whole floor


Vector = tuple[float, ...]


class Way(NamedTuple):
    grid: Grid
    lines: list[Floats]  # each (points, 3) and on foot, with a jump from the end of one to the start of the next

    def smoothed(self, leaving: Floats | None, arriving: Floats | None) -> list[Floats]:
        """The lines as he walks them, straight into each jump and out of it."""
        jumps = (unit((after[0] - before[-1]) * [1, 1, 0]) for before, after in pairwise(self.lines))
        directions = [None if each is None else tuple(each.tolist()) for each in (leaving, *jumps, arriving)]
        return [
            _smoothed(self.grid, line.tobytes(), *ends)
            for line, ends in zip(self.lines, pairwise(directions), strict=True)
        ]


@cached_on("grid", KEPT_ROUTES)
def _smoothed(grid: Grid, line: bytes, *directions: Vector | None) -> Floats:
    leaving, arriving = (None if each is None else np.array(each) for each in directions)
    return read_only(smooth_line(grid, np.frombuffer(line).reshape(-1, 3), leaving, arriving))


@cached_on("ground", 4)
def _grid(ground: Ground, tiles: tuple[Tile, ...]) -> Grid:
    return Grid(ground, tiles)


def find_way(ground: Ground, drawn: Floats, ability: JumpAbility | None) -> Way | None:
    """From the first of the drawn curve's (points, 3) to the last, which lie on their floors. None if there is none."""
    ends = drawn[[0, -1]].round(9)
    for grid, is_whole in _grids(ground, drawn):
        nodes = grid.entrances(ends)
        if (nodes < 0).any():
            return None
        if lines := _lines(grid, ends.tobytes(), ability):
            return Way(grid, lines)
        if is_whole or not all(map(grid.reaches_rim, nodes)):
            return None
    width, depth = np.ptp(ground.surfaces.box[:, :2], axis=0)
    raise WrongUnit(
        f"The set {ground.name} is {width:.0f} by {depth:.0f} m, and too much of it would have to be searched for a "
        "way round. Is its unit right? If so, add waypoints that lead round what is in the way."
    )


def last_reached(ground: Ground, drawn: Floats) -> int:
    """Of a drawn curve's (points, 3) that `find_way` has failed on, the last that he can walk to from the first."""
    grid = next(_grids(ground, drawn))[0]
    nodes = grid.entrances(drawn)
    if nodes[0] < 0:
        return 0
    return int(np.flatnonzero((nodes >= 0) & (grid.regions[nodes] == grid.regions[nodes[0]]))[-1])


def _grids(ground: Ground, drawn: Floats) -> Iterator[tuple[Grid, bool]]:
    """Ever wider ones round the drawn curve, and whether each covers the whole set."""
    size = TILE_CELLS * cell_size(ground.mobility)
    low, high = (ground.surfaces.box[:, :2] // size).astype(int).tolist()
    whole = (high[0] - low[0] + 1) * (high[1] - low[1] + 1)
    crossed = np.unique((drawn[:, :2] // size).astype(int), axis=0).tolist()
    for margin in MARGIN_TILES if whole > WHOLE_TILES else (WHOLE_TILES,):
        spans = (
            (range(max(at - margin, a), min(at + margin, b) + 1) for at, a, b in zip(tile, low, high, strict=True))
            for tile in crossed[: None if whole > WHOLE_TILES else 1]
        )
        tiles = {(x, y) for span in spans for x, y in product(*span)}
        if len(tiles) > MAX_TILES:
            return
        yield _grid(ground, tuple(sorted(tiles))), len(tiles) == whole


@cached_on("grid", KEPT_ROUTES)
def _lines(grid: Grid, places: bytes, ability: JumpAbility | None) -> list[Floats]:
    ends = np.frombuffer(places).reshape(2, 3)
    nodes, straight, leg = grid.entrances(ends), float(length(ends[1] - ends[0])), grid.mobility.leg_length
    is_joined = grid.regions[nodes[0]] == grid.regions[nodes[1]]
    limit = FIRST_LIMIT * straight + JUMP_COST_LEGS * leg if is_joined else np.inf
    route, costs = _cheapest(grid.graph, nodes, limit)
    while is_joined and not len(route):
        route, costs = _cheapest(grid.graph, nodes, limit := LIMIT_GROWTH * limit)
    if ability is not None and (cost := costs[nodes[1]]) > straight + JUMP_COST_LEGS * leg:
        links = links_of(grid, ability)
        before, after = costs[links.nodes.T]
        may_help = (before + links.costs < np.minimum(after, cost)).any()  # some jump beats the walk to its landing
        if may_help and len(shorter := _cheapest(links.graph, nodes, cost)[0]):
            steps = shorter[:-1] * len(grid.places) + shorter[1:]
            _, at, jumps = np.intersect1d(steps, links.nodes @ [len(grid.places), 1], return_indices=True)
            stops = np.vstack([ends[0], *links.places[jumps[at.argsort()]], ends[1]]).reshape(-1, 2, 3)
            parts = np.split(grid.places[shorter], np.sort(at) + 1)
            return [np.vstack([start, part, end]) for part, (start, end) in zip(parts, stops, strict=True)]
    return [np.vstack([ends[0], grid.places[route], ends[1]])] if len(route) else []


def _cheapest(graph: csr_array, nodes: Ints, limit: float) -> tuple[Ints, Floats]:
    """The nodes from the first to the second, or none, and the cost of reaching every node."""
    costs, before = dijkstra(graph, indices=nodes[0], return_predecessors=True, limit=limit)
    route = [int(nodes[1])] if np.isfinite(costs[nodes[1]]) else []
    while route and route[-1] != nodes[0]:
        route.append(int(before[route[-1]]))
    return np.array(route[::-1], int), costs
