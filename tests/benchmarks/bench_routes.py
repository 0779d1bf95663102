"""Routes through a set."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np

from gaitstudio.check.triangles import tree_of
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.terrain import Role, SetMesh, SetObject
from gaitstudio.pipeline.routing import routed
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.jumping import JumpAbility
from gaitstudio.rig.size import Mobility
from tests.benchmarks.measure import Row, best_of, tenfold
from tests.support.sets import END, TOP, floor, set_of, stairs

ABILITY = JumpAbility(1.0, 9.81)


def grid_mesh(points):
    rows, corner = points.shape[1], np.arange(points[..., 0].size).reshape(points.shape[:2])[:-1, :-1].reshape(-1, 1)
    return SetMesh(points.reshape(-1, 3), (corner + np.array([0, rows, rows + 1, 0, rows + 1, 1])).reshape(-1, 3))


def hall(triangles, half):
    """Stairs and a storey among 36 columns, which have half of the triangles. The floor has the rest."""
    x, y = np.meshgrid(*[np.linspace(-half, half, int((triangles / 4) ** 0.5) + 1)] * 2, indexing="ij")
    count = int((triangles / 144) ** 0.5) + 1
    turn, z = np.meshgrid(np.linspace(0, 2 * np.pi, count), np.linspace(0, 3, count), indexing="ij")
    column = grid_mesh(np.stack([0.4 * np.cos(turn), 0.4 * np.sin(turn), z], axis=-1))
    places = itertools.product(np.linspace(-0.8, 0.8, 6) * half, (-0.9, -0.6, -0.3, 0.5, 0.7, 0.9))
    columns = [SetObject(f"Column {at}", column, Role.OBSTACLE, (x, y * half, 0.0)) for at, (x, y) in enumerate(places)]
    tiles = SetObject("Tiles", grid_mesh(np.stack([x, y, 0 * x + 0.01], axis=-1)))
    return set_of(floor(half), tiles, *columns, *stairs("open"), turn=0.0)


def route(terrain, half, shift=0.0):
    marks = Waypoint((0.8 * half + shift, -0.75 * half, 0.0)), Waypoint((END + 2, 3.0, TOP))
    routed(RootPath("Path", marks), ground_of(terrain, Mobility()), ABILITY)


def ready(terrain, half):
    """All that the first solve on a set prepares."""
    terrain = replace(terrain)
    route(terrain, half)
    tree_of(terrain)


def run():
    terrain, shifts = hall(200_000, 12.0), itertools.count(1)
    yield Row(
        "a set of 200,000 triangles, to its first route", f"{best_of(partial(ready, terrain, 12.0), 3):.2f} s", "2 s"
    )
    route(terrain, 12.0)
    moved = best_of(lambda: route(terrain, 12.0, next(shifts) / 10), 9)
    yield Row("a moved mark in it, a storey and 25 m from the next", f"{moved * 1000:.0f} ms", "30 ms")
    sizes = (partial(ready, hall(count, 12.0), 12.0) for count in (100_000, 1_000_000))
    yield tenfold("1,000,000 triangles against 100,000", *sizes, repeats=1)
    areas = (partial(ready, hall(20_000, half), half) for half in (10.0, 10**1.5))
    yield tenfold("a floor of 4,000 square metres against 400", *areas, repeats=1)
