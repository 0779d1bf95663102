from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.ground import Ground, ground_of
from gaitstudio.rig.ground_settle import settle


def field(xs, ys, height):
    x, y = np.meshgrid(xs, ys, indexing="ij")
    vertices = np.stack([x, y, height(x, y) + 0 * x], axis=-1).reshape(-1, 3)
    row, corner = len(ys), np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    return Terrain.of_mesh("ground", vertices, (corner + np.array([0, row, row + 1, 0, row + 1, 1])).reshape(-1, 3))


def level(height, half=5.0):
    return field([-half, half], [-half, half], lambda x, y: height)


def underside(terrain):
    return Terrain.of_mesh("ground", terrain.objects[0].mesh.vertices, terrain.objects[0].mesh.triangles[:, ::-1])


def joined(*terrains):
    parts = [terrain.objects[0].mesh for terrain in terrains]
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
    return Terrain.of_mesh("ground", np.concatenate([part.vertices for part in parts]), np.concatenate(triangles))


def stairs(tread, rise=0.15):
    edges = np.repeat(np.arange(11) * tread, 2)[1:-1]
    return field(edges, [-2.0, 2.0], lambda x, y: rise * (np.arange(20) // 2)[:, None])


def test_heights_and_normals_are_those_of_the_surface_and_nan_beyond_it():
    ground = Ground(field(np.linspace(-3, 3, 40) ** 3, np.linspace(-9, 9, 31), lambda x, y: 0.3 * x - 0.1 * y))
    points = np.random.default_rng(1).uniform(-9, 9, (7, 50, 3))
    assert ground.heights(points) == pytest.approx(0.3 * points[..., 0] - 0.1 * points[..., 1])
    assert ground.surface(points[0, 0])[1] == pytest.approx(np.array([-0.3, 0.1, 1]) / np.sqrt(1.1))
    assert np.isnan(ground.heights([[0, 9.01, 0], [np.nan, 0, 0]])).all()
    assert ground.heights(np.zeros((0, 3))).shape == (0,)


def test_no_point_falls_between_triangles():
    terrain = replace(field(np.linspace(0, 1, 30), np.linspace(0, 1, 30), np.multiply), rotation=(0, 0, 0.6))
    corners = quat.rotate(quat.from_yaw(0.6), terrain.objects[0].mesh.vertices)
    assert Ground(terrain).heights(corners) == pytest.approx(corners[:, 2])


def test_a_terrain_is_scaled_then_turned_then_moved():
    slope = replace(
        field([-1, 1], [-1, 1], lambda x, y: x), scale=(-2, 1, 3), rotation=(0, 0, np.pi / 2), location=(10, 0, 1)
    )
    assert ground_of(slope).heights([10, -1, 0]) == pytest.approx(2.5)
    assert ground_of(slope) is ground_of(slope)


def test_a_point_takes_the_floor_that_it_is_on():
    house = Ground(joined(level(0), underside(level(2.8)), level(3)))
    assert house.heights([[0, 0, z] for z in (-1, 0, 1.2, 2.9, 50)]) == pytest.approx([0, 0, 0, 3, 3])


def test_a_floor_buried_under_a_hill_is_never_taken():
    hill = field([-1, 0, 1], [-1, 1], lambda x, y: 2 - 2 * np.abs(x))
    for parts in ([level(0), hill], [level(0), hill, underside(level(0, 1))], [hill, underside(level(0, 1))]):
        assert Ground(joined(*parts)).heights([[0, 0, 0], [0.5, 0, 0]]) == pytest.approx([2, 1])


def test_a_draped_path_stays_on_the_bridge_that_it_climbed():
    deck = field([-4, -2, 2, 4], [-1, 1], lambda x, y: np.minimum(4 - np.abs(x), 2))
    ground = Ground(joined(level(0), deck, underside(field([-2, 2], [-1, 1], lambda x, y: 1.8))))
    along = np.outer(np.linspace(-4.5, 4.5, 91), [1, 0, 0])
    assert ground.drape(along)[45] == pytest.approx(2)
    assert ground.drape(along[:, [1, 0, 2]])[45] == pytest.approx(0)


def test_a_wall_is_no_terrain():
    with pytest.raises(GaitError, match="no surface to stand on"):
        Ground(replace(level(0), rotation=(np.pi / 2, 0, 0)))


def test_a_sole_on_a_slope_tilts_and_stays():
    centres, tilts = settle(
        Ground(field([-5, 5], [-5, 5], lambda x, y: 0.25 * x)), np.array([[1.0, 2, 9]]), [0.7], 0.12, 0.05
    )
    assert centres[0] == pytest.approx([1, 2, 0.25])
    assert quat.rotate(tilts[0], UP) == pytest.approx(np.array([-0.25, 0, 1]) / np.hypot(1, 0.25))


@pytest.mark.parametrize(("yaw", "extent"), [(0.0, 0.12), (np.pi, 0.12), (np.pi / 2, 0.05), (0.4, 0.13)])
def test_a_sole_that_fits_a_tread_lies_wholly_on_one(yaw, extent):
    wanted = np.outer(np.linspace(1, 2, 97), [1, 0, 0])
    centres, tilts = settle(Ground(stairs(0.32)), wanted, yaw, 0.12, 0.05)
    heel, toe = (centres[:, 0] - extent) // 0.32, (centres[:, 0] + extent) // 0.32
    assert (heel == toe).all()
    assert centres[:, 2] == pytest.approx(0.15 * heel)
    assert tilts[:, 0] == pytest.approx(1)
    assert np.linalg.norm((centres - wanted)[:, :2], axis=1).max() < 0.17


def test_a_sole_longer_than_the_tread_overhangs_level_and_clear_of_the_riser():
    centres, tilts = settle(Ground(stairs(0.2)), np.outer(np.linspace(0.6, 1.4, 41), [1, 0, 0]), 0.0, 0.15, 0.05)
    toes = centres[:, 0] + 0.15
    assert centres[:, 2] == pytest.approx(0.15 * (toes // 0.2))
    assert (toes % 0.2).min() > 0.13  # most of the tread is under it
    assert tilts[:, 0] == pytest.approx(1)


def test_a_sole_on_bumps_neither_sinks_nor_hovers():
    ground = Ground(
        field(np.linspace(-1, 5, 121), np.linspace(-1, 1, 41), lambda x, y: 0.04 * np.sin(4 * x) + 0.02 * np.sin(5 * y))
    )
    centres, tilts = settle(ground, np.outer(np.linspace(0, 4, 60), [1, 0.1, 0]), 0.0, 0.13, 0.05)
    sole = centres[:, None] + quat.rotate(
        tilts[:, None], np.array([(x, y, 0) for x in (-0.13, 0, 0.13) for y in (-0.05, 0, 0.05)])
    )
    assert np.abs((sole[..., 2] - ground.heights(sole)).min(axis=1)).max() < 0.004


def test_a_sole_off_the_terrain_is_left_alone():
    centres, tilts = settle(Ground(level(1)), np.array([[9.0, 0, 4]]), 0.0, 0.1, 0.0)
    assert [*centres[0], *tilts[0]] == pytest.approx([9, 0, 4, 1, 0, 0, 0])
