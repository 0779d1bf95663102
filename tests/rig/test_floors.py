"""The ground as modellers build it."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.check.triangles import tree_of
from gaitstudio.edits.terrains import use_terrain
from gaitstudio.jobs.importing import import_terrain
from gaitstudio.maths.arrays import UP, turned
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.terrain import Role
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.size import Mobility
from tests.support.sets import END, RISE, TOP, TREAD, box, floor, set_of, stairs
from tests.support.shots import WALK, shot, solved

PERSON = Mobility()


@pytest.mark.parametrize("turn", [0.0, 0.6])
@pytest.mark.parametrize("kind", ["columns", "stacked", "open"])
def test_a_path_at_floor_level_climbs_stairs_however_they_are_built(kind, turn):
    along = np.arange(-1, END + 1, 0.0131)
    heights = ground_of(set_of(floor(), *stairs(kind), turn=turn), PERSON).drape(
        turned(np.outer(along, [1, 0, 0]), turn)
    )
    wanted = (np.floor(along / TREAD) + 1).clip(0, TOP / RISE) * RISE
    on_a_tread = along % TREAD > 0.021
    assert heights[on_a_tread] == pytest.approx(wanted[on_a_tread])
    assert np.abs(np.diff(heights)).max() == pytest.approx(RISE)


@pytest.mark.parametrize("below", [[], [box("Pit", (-8, 8), (-8, 8), (-3.1, -3))]])
def test_the_cracks_between_planks_are_no_holes(below):
    planks = [box(f"Plank {at}", (at * 0.2, at * 0.2 + 0.17), (-1, 1), (-0.04, 0)) for at in range(10)]
    ground = ground_of(set_of(*planks, *below), PERSON)
    across, down_a_crack = (
        np.linspace((0.1, 0, 0), (1.9, 0, 0), 300),
        np.linspace((0.585, -0.8, 0), (0.585, 0.8, 0), 30),
    )
    for line in (across, down_a_crack):
        assert ground.drape(line) == pytest.approx(0) and ground.heights(line) == pytest.approx(0)
    assert not ground.heights([1, 1.05, 0]) > -1


def test_a_step_that_is_mirrored_or_inside_out_is_stood_on():
    step = box("Step", (1, 2), (-1, 1), (0, 0.2))
    inside_out = replace(step, mesh=replace(step.mesh, triangles=step.mesh.triangles[:, ::-1]))
    ceiling = box("Ceiling", (-8, 8), (-8, 8), (3, 3.2))
    for each in (replace(step, scale=(1.0, -1.0, 1.0)), inside_out):
        assert ground_of(set_of(floor(), each, ceiling), PERSON).heights([1.5, 0, 0]) == pytest.approx(0.2)


def test_headroom_is_the_characters_own():
    terrain = set_of(floor(), box("Shelf", (-1, 1), (-1, 1), (0.9, 1)))
    assert ground_of(terrain, PERSON).standing_heights([0, 0, 0]) == pytest.approx(1)
    assert ground_of(terrain, Mobility(0.3, headroom=0.5)).standing_heights([0, 0, 0]) == pytest.approx(0)


def test_a_foot_under_a_wall_stays_on_the_bodys_floor():
    assert ground_of(set_of(floor(), box("Wall", (0, 1), (-1, 1), (0, 3))), PERSON).heights([0.1, 0, 0]) == 0


@pytest.mark.parametrize("role", [Role.OBSTACLE, Role.PROP, Role.SEEN])
def test_only_what_is_walkable_is_stood_on(role):
    crate = box("Crate", (-1, 1), (-1, 1), (0, 0.2), role)
    for terrain in (set_of(floor(), crate), set_of(crate)):
        assert ground_of(terrain, PERSON).heights([0, 0, 0.2]) == pytest.approx(0)


def test_a_deck_without_an_underside_has_a_floor_beneath():
    corners = np.array([(-6.0, -1, 0), (-6, 1, 0), (-1, -1, 2.5), (-1, 1, 2.5), (3, -1, 2.5), (3, 1, 2.5)])
    deck = box("Deck", (0, 1), (0, 1), (0, 1))
    deck = replace(deck, mesh=type(deck.mesh)(corners, np.array([(0, 2, 1), (1, 2, 3), (2, 4, 3), (3, 4, 5)])))
    assert ground_of(set_of(floor(), deck), PERSON).standing_heights([[1, 0, 0], [1, 0, 2]]) == pytest.approx([0, 2.5])


def test_no_arrival_frame_puts_a_foot_under_a_tread_of_the_house(shared_data):
    project, name = import_terrain(shot((0, 0), (0, 1)), shared_data / "sets" / "kaykit_house.glb")
    project, tree = use_terrain(project, WALK, name), tree_of(project.terrain(name))
    rows = np.genfromtxt(shared_data / "sets" / "house_stairs.csv", delimiter=",", skip_header=1)
    points = [Waypoint(tuple(row[:3].tolist()), pause=float(np.nan_to_num(row[3]).clip(0, 1))) for row in rows]
    for frame in range(270, 400, 11):
        points[-1] = replace(points[-1], arrival=frame / 30)
        preview = solved(project.with_path(RootPath(project.walk(WALK).path, tuple(points))))
        feet = np.array([plant.position for plant in preview.footprints])
        body = np.interp(
            [plant.start for plant in preview.footprints], preview.track.frames, preview.track.position[:, 2]
        )
        assert np.isinf(tree.first_hits(feet + 0.3 * UP, feet + 1.6 * UP)).all(), frame
        assert np.abs(feet[:, 2] - body).max() < 0.8 and feet[-1, 2] > 3, frame
