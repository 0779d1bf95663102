"""A layered grid of the places where a character can stand, and the steps between them."""

from functools import cached_property
from weakref import proxy

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from gaitstudio.engines.routing.flights import RISER_LEGS, are_sideways
from gaitstudio.engines.routing.walls import TIGHT_RADII, TILE_CELLS, Tile, cell_size, nearest_walls
from gaitstudio.maths.arrays import Bools, Floats, Ints, length
from gaitstudio.rig.ground import CRACK_LEGS, Ground

COMFORT_RADII, COMFORT_HALF_LENGTHS = 1.75, 0.4  # what he keeps from walls where he can; a long body swings out
LEDGE_RADII = 0.3  # he may come this much nearer to a drop than to a wall, since only his feet need the floor
CROWDING_COST = 3.0  # beside a wall, a metre counts as this many more
CLIMB_COST = 3.0  # a step of his full height counts as this many times its rise more, and half of it as a quarter
SIDEWAYS_COST = 20.0  # beside the lowest treads, likewise: he goes round to the foot of a flight if he can
LEVEL_GRADE = 0.1
HEIGHT_BITS, ROW_BITS = 20, 21

SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])


class Grid:
    """A node is a cell on one floor. Nodes are in the order of their cells, and within a cell from the lowest."""

    def __init__(self, ground: Ground, tiles: tuple[Tile, ...]) -> None:
        self.mobility = own = ground.mobility
        self.ground: Ground = proxy(ground)  # which owns the grid, and would otherwise be released late
        self.cell, self.comfort = cell_size(own), COMFORT_RADII * own.radius + COMFORT_HALF_LENGTHS * own.half_length
        self._step, self._tiles = max(own.step, own.max_slope * self.cell), set(tiles)
        self._first, (self._bottom, top) = (np.min(tiles, axis=0) - 1) * TILE_CELLS, ground.surfaces.box[:, 2]
        self._levels = ((1 << HEIGHT_BITS) - 1) / (top - self._bottom + self.cell)
        within = np.indices((TILE_CELLS, TILE_CELLS)).reshape(2, -1).T
        centres = ((np.array(tiles)[:, None] * TILE_CELLS + within).reshape(-1, 2) + 0.5) * self.cell
        floors = ground.floors(centres)
        roomy = floors.room >= own.headroom
        upright = ground.surfaces.normals[floors.triangles[roomy], 2]
        places = np.column_stack([centres[floors.points[roomy]], floors.heights[roomy]])
        # One node stands alone outside the tiles, so that no array is empty on a floor that is smaller than a cell.
        self._set_nodes(np.vstack([places, np.append(self._first * self.cell, top)]), np.append(upright, 1.0))
        self._fill_cracks(ground)
        walls = nearest_walls(ground, self.places, 0.0)
        self._find_edges(np.isfinite(walls.distances), walls.places)
        self._weigh()

    def nodes_at(self, points: Floats) -> Ints:
        """The node in each (..., 3) point's cell that is nearest in height; -1 where there is none."""
        keys = self._keys_of(points)
        after = np.searchsorted(self._keys, keys).clip(0, len(self._keys) - 1)
        before = np.maximum(after - 1, 0)
        gaps = [
            np.where((self._keys[each] ^ keys) >> HEIGHT_BITS, 1 << HEIGHT_BITS, np.abs(self._keys[each] - keys))
            for each in (before, after)
        ]
        return np.where(np.minimum(*gaps) >> HEIGHT_BITS, -1, np.where(gaps[0] < gaps[1], before, after))

    def heights_at(self, points: Floats) -> Floats:
        """Of the nodes there; NaN where there is none."""
        nodes = self.nodes_at(points)
        return np.where(nodes >= 0, self.places[nodes, 2], np.nan)

    def entrances(self, points: Floats) -> Ints:
        """For each (points, 3) on a floor, the node away from the walls by which it joins the graph; -1 for none."""
        nodes = self.nodes_at(points[:, None] + self.cell * np.pad(SIDES, ((1, 0), (0, 1))))
        fits = (nodes >= 0) & self._is_free[nodes] & (np.abs(self.places[nodes, 2] - points[:, 2:]) <= self._step)
        apart = np.where(fits, length(self.places[nodes] - points[:, None]), np.inf)
        rows = np.arange(len(points))
        nodes = nodes[rows, apart.argmin(axis=1)]
        for _ in range(int(2 * self.mobility.radius / self.cell)):
            around = self._neighbours[nodes]
            nodes = np.where(self._is_roomy[nodes], nodes, around[rows, self._clearance[around].argmax(axis=1)])
        return np.where(fits.any(axis=1) & self._is_roomy[nodes], nodes, -1)

    def reaches_rim(self, node: int) -> bool:
        """Whether the floor that is joined to a node goes on beyond the grid's tiles."""
        places = self.places[self.regions == self.regions[node], :2]
        beyond = places[self._clearance[self.regions == self.regions[node]] < self.comfort, None] + SIDES * self.comfort
        tiles = np.unique((beyond // (TILE_CELLS * self.cell)).astype(int).reshape(-1, 2), axis=0)
        return not self._tiles.issuperset(map(tuple, tiles.tolist()))

    @cached_property
    def edge_tree(self) -> KDTree:
        return KDTree(self.edges, balanced_tree=False)

    def _keys_of(self, points: Floats) -> Ints:
        cells = (np.floor(points[..., :2] / self.cell) - self._first).clip(0, (1 << ROW_BITS) - 1).astype(int)
        level = ((points[..., 2] - self._bottom) * self._levels).clip(0, (1 << HEIGHT_BITS) - 1).astype(int)
        return (cells[..., 0] << ROW_BITS | cells[..., 1]) << HEIGHT_BITS | level

    def _set_nodes(self, places: Floats, upright: Floats) -> None:
        self._keys, order = np.unique(self._keys_of(places), return_index=True)
        self.places, self._upright = places[order], upright[order]
        self.is_level = self._upright * np.hypot(1, LEVEL_GRADE) > 1
        self._beside = np.column_stack([self.nodes_at(self.places + np.append(side, 0) * self.cell) for side in SIDES])

    def _fill_cracks(self, ground: Ground) -> None:
        """A cell whose middle falls between two planks has their floor all the same."""
        crack = CRACK_LEGS * self.mobility.leg_length
        below = np.where(self._beside < 0, -np.inf, self.places[self._beside, 2])
        node, side = np.nonzero(below < self.places[:, 2:] - (crack if ground.surfaces.is_layered else 1e9))
        points = self.places[node] + np.pad(SIDES[side], ((0, 0), (0, 1))) * self.cell
        points[:, 2] = ground.standing_heights(points)
        points = points[np.abs(points[:, 2] - self.places[node, 2]) <= self._step]
        points = points[~(np.abs(self.heights_at(points) - points[:, 2]) < crack)]
        points = points[[tuple(tile) in self._tiles for tile in (points[:, :2] // (TILE_CELLS * self.cell)).tolist()]]
        if len(points):
            under = self.nodes_at(points)
            under = under[(under >= 0) & (np.abs(self.places[under, 2] - points[:, 2]) < self.mobility.headroom)]
            places, upright = (np.delete(each, under, axis=0) for each in (self.places, self._upright))
            self._set_nodes(np.vstack([places, points]), np.append(upright, np.ones(len(points))))

    def _find_edges(self, is_walled: Bools, posts: Floats) -> None:
        """Joins each node to its neighbours, and notes where the floor ends. A missing neighbour is the node itself."""
        beside, own = self._beside, np.arange(len(self.places))[:, None]
        del self._beside
        rises = np.where(beside < 0, -np.inf, self.places[beside, 2] - self.places[:, 2:])
        near = (np.abs(rises) <= self._step) & (beside[beside, [2, 3, 0, 1]] == own)
        self._is_free = ~is_walled & ~self._on_cliffs(np.where(near, beside, own))
        joined = near & self._is_free[beside] & self._is_free[:, None]
        self._is_sideways = self._sides_of_flights(beside, np.where(joined, rises, 0))
        node, side = np.nonzero((~joined | self._is_sideways) & self._is_free[:, None])
        other = beside[node, side]
        at_post = near[node, side] & is_walled[other]
        self.outwards = np.pad(SIDES[side], ((0, 0), (0, 1))) * 1.0
        self.edges, self._edge_nodes = self.places[node] + self.outwards * self.cell / 2, node  # where the floor ends
        self.edges[at_post, :2] = posts[other[at_post]]
        self._ends_floor = ~joined[node, side]
        self.is_ledge = ~at_post & (rises[node, side] < 0)
        straight, turn = np.where(joined, beside, own), [1, 2, 3, 0]
        one, other = straight[straight, turn], straight[straight[:, turn], [0, 1, 2, 3]]
        diagonal = np.where((one == other) & joined & joined[:, turn], one, own)
        self._neighbours = np.hstack([straight, diagonal]).astype(np.int32)

    def _sides_of_flights(self, beside: Ints, rises: Floats) -> Bools:
        """(nodes, 4): the steps up onto one."""
        is_level = self.is_level[:, None] & self.is_level[beside]
        node, side = np.nonzero((rises > RISER_LEGS * self.mobility.leg_length) & is_level)
        found = np.zeros(rises.shape, bool)
        found[node, side] = are_sideways(
            self.places[node], self.places[beside[node, side]], self.heights_at, self.mobility
        )
        return found

    def _on_cliffs(self, beside: Ints) -> Bools:
        """The nodes that are too steep for more than a step's height. A tread's bevel is not."""
        is_steep = self._upright * np.hypot(1, self.mobility.max_slope) < 1
        if not is_steep.any():
            return is_steep
        joined = np.where(is_steep[:, None] & is_steep[beside], beside, np.arange(len(beside))[:, None])
        count, patches = connected_components(_graph(joined, np.ones(joined.shape)), connection="strong")
        low, high = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(low, patches, self.places[:, 2])
        np.maximum.at(high, patches, self.places[:, 2])
        return is_steep & ((high - low)[patches] > self.mobility.step)

    def _weigh(self) -> None:
        own, neighbours, count = self.mobility, self._neighbours, len(self.places)
        runs = np.tile(self.cell * np.repeat([1, 2**0.5], 4), (count, 1))
        self._clearance = np.full(count, self.comfort)
        sources = np.unique(self._edge_nodes[self._ends_floor])
        found = dijkstra(_graph(neighbours, runs), True, sources, True, limit=self.comfort, min_only=True)[2]
        edge, near = np.zeros(count, int), np.flatnonzero(found >= 0)
        edge[self._edge_nodes[self._ends_floor]] = np.flatnonzero(self._ends_floor)
        edge = edge[found[near]]
        apart = length((self.places[near] - self.edges[edge])[:, :2]) + self.is_ledge[edge] * LEDGE_RADII * own.radius
        self._clearance[near] = np.minimum(apart, self.comfort)
        self._is_roomy = self._is_free & (self._clearance >= TIGHT_RADII * own.radius)
        neighbours = np.where(
            self._is_roomy[neighbours] & self._is_roomy[:, None], neighbours, np.arange(count)[:, None]
        )
        crowding = 1 + CROWDING_COST * (1 - self._clearance / self.comfort) ** 2
        beside_flights = self._is_sideways.any(axis=1)
        crowding[neighbours[beside_flights]] += SIDEWAYS_COST
        rises = self.places[neighbours, 2] - self.places[:, 2:]
        self.graph = _graph(neighbours, runs * crowding[neighbours] + CLIMB_COST / own.step * rises**2)
        self.regions = connected_components(self.graph, connection="strong")[1]


def _graph(neighbours: Ints, costs: Floats) -> csr_array:
    """From (nodes, ways). A way that leads back to its own node is none."""
    count, leads = len(neighbours), neighbours != np.arange(len(neighbours))[:, None]
    starts = np.append(0, np.cumsum(leads.sum(axis=1))).astype(np.int32)
    return csr_array((costs[leads], neighbours[leads].astype(np.int32), starts), shape=(count, count))
