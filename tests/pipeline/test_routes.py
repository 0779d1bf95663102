"""Routes through sets, measured against the boxes that they are made of."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.edits.terrains import use_terrain
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import creature_project
from gaitstudio.maths.arrays import distance_along, length, turned
from gaitstudio.model.holds import Hold, HoldKind
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.terrain import Role, SetMesh, SetObject
from gaitstudio.pipeline.routing import routed
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.pipeline.waypoints import curve_at
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.jumping import JumpAbility
from gaitstudio.rig.size import Mobility
from tests.support.sets import END, TOP, box, distance_to, floor, in_set, set_of, stairs, wall_with_door
from tests.support.shots import WALK, one_cycle, shot, solved
from tests.support.walking import along, on_path

PERSON, TURNS = Mobility(), [0.0, 0.37, 2.2]
TABLE = box("Table", (-0.7, 0.7), (-0.5, 0.5), (0.7, 0.76), Role.OBSTACLE)
ACROSS = [(-3, 0, 0), (4, 0, 0)]


def route(objects, marks, turn=0.0, mobility=PERSON):
    """The path, and its line in the set's own axes."""
    drawn = RootPath("Path", tuple(Waypoint(tuple(at)) for at in turned(np.array(marks, float), turn).tolist()))
    path = routed(drawn, ground_of(set_of(*objects, turn=turn), mobility), JumpAbility(mobility.leg_length, 9.81))
    return path, turned(curve_at(path, np.linspace(0, len(path.points) - 1, 1500)), -turn)


def degrees_off_x(line, where):
    moves = np.abs(np.gradient(line, axis=0))[where]
    return np.degrees(np.arctan2(moves[:, 1], moves[:, 0])).max()


def test_a_clear_curve_is_left_alone():
    drawn = RootPath("Path", (Waypoint((-3, 2, 0)), Waypoint((0, 1, 0)), Waypoint((4, 3, 0))))
    assert routed(drawn, ground_of(set_of(floor(), TABLE), PERSON), None) is drawn


def test_only_the_piece_that_is_blocked_changes():
    marks = [(-7, 3, 0), (-3, 0, 0), (4, 0, 0)]
    (_, drawn), (_, led) = route([floor()], marks), route([floor(), TABLE], marks)
    assert led[:750] == pytest.approx(drawn[:750]) and distance_to(TABLE, drawn).min() == 0
    assert distance_to(TABLE, led).min() > 0.45
    assert np.abs(np.diff(np.unwrap(np.arctan2(*np.diff(led, axis=0)[:, :2].T)))).max() < np.radians(2)


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("width", [0.7, 1.0])
def test_a_door_is_met_in_its_middle_and_square_on(turn, width):
    wall = wall_with_door(width)
    _, line = route([floor(), *wall], [(-3, -1, 0), (3, -2, 0)], turn)
    assert min(distance_to(each, line).min() for each in wall[:2]) > width / 2 - 0.09
    assert degrees_off_x(line, np.abs(line[:, 0]) < 0.15) < 20
    assert distance_along(line)[-1] < 11


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("kind", ["stacked", "open"])
def test_stairs_are_found_and_taken_from_their_foot(turn, kind):
    _, line = route([floor(), *stairs(kind)], [(END + 2, 3, 0), (END + 2, 3, TOP)], turn)
    climb = (np.arange(len(line)) > line[:, 0].argmin()) & (line[:, 0] > 0.1) & (line[:, 0] < END - 0.1)
    assert line[:, 0].min() < -0.3 and line[-1, 2] == pytest.approx(TOP)
    assert np.abs(line[climb, 1]).max() < 0.55 and degrees_off_x(line, climb) < 20


def test_what_is_only_seen_blocks_nothing():
    assert not route([floor(), replace(TABLE, role=Role.SEEN)], ACROSS)[1][:, 1].any()


def test_a_prop_is_in_the_way_of_all_but_its_carrier():
    crate = box("Crate", (-0.2, 0.2), (-0.2, 0.2), (0, 0.5), Role.PROP)
    project = in_set(one_cycle((-3, 0), (4, 0)), floor(), crate)
    assert distance_to(crate, solved(project).track.position).min() > 0.4
    carry = Layer("Carry", LayerKind.HAND, ShotTime(60.0), hand=Hold(HoldKind.PROP, prop="Crate"))
    assert not solved(project.with_walk(replace(project.walk(WALK), layers=(carry,)))).track.position[:, 1].any()


def test_a_low_obstacle_is_gone_round_where_a_low_platform_is_stepped_on():
    crate = box("Crate", (0, 1), (-0.5, 0.5), (0, 0.25))
    assert not route([floor(), crate], ACROSS)[1][:, 1].any()
    assert distance_to(crate, route([floor(), replace(crate, role=Role.OBSTACLE)], ACROSS)[1]).min() > 0.4


def test_the_wall_under_a_landing_does_not_close_the_stairs():
    under = box("Wall", (END - 0.01, END + 0.2), (-2, 2), (0, TOP), Role.OBSTACLE)
    assert route([floor(), *stairs("open"), under], [(-2, 3, 0), (END + 2, 3, TOP)])[1][-1, 2] == pytest.approx(TOP)


def test_width_step_and_headroom_are_the_characters_own():
    assert not route([floor(), TABLE], ACROSS, mobility=Mobility(0.3, 0.12, step=0.15, headroom=0.5))[1][:, 1].any()
    for mobility in (PERSON._replace(radius=0.8), PERSON._replace(headroom=2.4)):
        with pytest.raises(GaitError, match=r"Waypoint 2 .* Wall is in the way"):
            route([floor(), *wall_with_door()], ACROSS, mobility=mobility)
    with pytest.raises(GaitError, match="Waypoint 2"):
        route([floor(), *stairs("columns")], [(-2, 0, 0), (END + 2, 0, TOP)], mobility=PERSON._replace(step=0.1))


def test_a_refusal_blames_what_shuts_him_out_and_not_what_he_can_walk_round():
    post = box("Post", (-2, -1.7), (-0.2, 0.2), (0, 2.5), Role.OBSTACLE)
    for marks in (ACROSS, ACROSS[::-1]):
        with pytest.raises(GaitError, match=r"Waypoint 2 .* Wall is in the way"):
            route([floor(), post, *wall_with_door(0.3)], marks)


def test_a_waypoint_under_a_tall_crate_is_refused_and_not_sent_upstairs():
    house = [floor(), *stairs("open")]
    with pytest.raises(GaitError, match=r"Waypoint 2 .* no headroom"):
        route([*house, box("Crate", (END + 1, END + 3), (1, 3), (0, 1.2))], [(-2, 3, 0), (END + 2, 2, 0)])
    onto_solid_stairs = route([floor(), *stairs("stacked")], [(END - 2, 4, 0), (END - 0.4, 0, 0)])[1]
    assert onto_solid_stairs[-1, 2] > 2


def test_a_larger_actor_does_not_fit_the_same_door():
    project = in_set(one_cycle((-3, 0), (4, 0)), floor(), *wall_with_door())
    errors = [
        solve_scene(project.with_actor(replace(project.actor, scale=scale))).performances[project.active].error
        for scale in (0.5, 1.6)
    ]
    assert errors[0] is None and "Waypoint 2" in errors[1]


def test_a_mark_in_an_object_is_refused_by_its_number_and_the_objects_name():
    with pytest.raises(GaitError, match=r"Waypoint 3 .* Table leaves no room"):
        route([floor(), TABLE], [(-5, 0, 0), (-3, 0, 0), (0, 0, 0), (4, 0, 0)])


def test_a_mark_beside_a_wall_is_reached():
    line = route([floor(), *wall_with_door()], [(-3, 0, 0), (0.27, -3, 0)])[1]
    assert line[-1] == pytest.approx([0.27, -3, 0]) and distance_to(wall_with_door()[0], line).min() > 0.16


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize(("gap", "drop"), [(0.8, 0.0), (0.0, 0.9)])
def test_a_gap_or_a_ledge_is_jumped_from_edge_to_edge(turn, gap, drop):
    banks = [box("Near", (-6, 0), (-6, 6), (-3, 0)), box("Far", (gap, 6), (-6, 6), (-3, -drop))]
    path, _ = route(banks, [(-3, 0, 0), (4, 0, -drop)], turn)
    take_off, landing = turned(np.array([point.position for point in path.points[1:3]]), -turn)
    assert [point.jump for point in path.points] == [False, False, True, False]
    assert -0.4 < take_off[0] < -0.15 and 0.15 < landing[0] - gap < 1 and landing[2] == pytest.approx(-drop)
    assert abs(landing[1] - take_off[1]) < 0.25


def test_a_gap_that_is_too_wide_is_refused():
    with pytest.raises(GaitError, match="Waypoint 2"):
        route([box("Near", (-6, 0), (-6, 6), (-3, 0)), box("Far", (3, 6), (-6, 6), (-3, 0))], ACROSS)


def test_a_floor_of_kilometres_is_searched_only_near_the_path():
    assert distance_to(TABLE, route([floor(4000), TABLE], ACROSS)[1]).min() > 0.45
    with pytest.raises(GaitError, match="Is its unit right"):
        route([floor(4000), box("Wall", (0, 20), (-4000, 4000), (0, 300))], [(-900, 0, 0), (900, 0, 0)])


def test_the_whole_walk_keeps_its_marks_and_raises_nothing():
    project = in_set(shot((-3, 0), (3, 0, {"arrival": 8.0}), (5, 1)), floor(), *wall_with_door())
    preview = solved(project)
    assert preview.point_frames[1] == pytest.approx(240) and preview.track.position[240] == pytest.approx([3, 0, 0])
    assert not preview.notices and preview.worst_slide < 1e-3


@pytest.mark.parametrize("has_floor", [True, False])
def test_a_timed_path_is_not_moved_and_the_finding_names_what_it_hits(has_floor):
    bench = box("Bench", (-1, 1), (-3.4, -3), (0, 0.7), Role.OBSTACLE)
    preview = solved(in_set(on_path(one_cycle(), WALK, along(np.full(150, 1.3))), *[floor()] * has_floor, bench))
    assert np.abs(preview.track.position[:, [0, 2]]).max() < 1e-9 and "runs into Bench" in preview.notices[0].text


@pytest.mark.parametrize("natural", [NaturalStyle(), None])
def test_a_crawler_goes_from_the_level_onto_a_steep_bank(natural):
    project, walk = add_step_walk(creature_project(Design(legs=8)), None, None, StepSettings(natural=natural))
    size, grade = project.rig.leg_length, np.tan(np.radians(55))
    corners = size * np.array([(x, y, max(x, 0) * grade) for x in (-9, 0, 9) for y in (-9, 9)])
    terrain = set_of(SetObject("Bank", SetMesh(corners, np.array([(0, 2, 1), (1, 2, 3), (2, 4, 3), (3, 4, 5)]))))
    marks = Waypoint((-4 * size, 0, 0)), Waypoint((4 * size, size, 0))
    project = project.with_terrain(terrain).with_path(RootPath(project.walk(walk).path, marks))
    preview = preview_walk(use_terrain(project, walk, terrain.name), walk)
    places, speeds = (
        np.array([each.position for each in preview.footprints]),
        length(np.diff(preview.track.position, axis=0)),
    )
    assert places[:, 2] == pytest.approx(places[:, 0].clip(0) * grade, abs=0.05 * size)
    assert preview.worst_slide < 2e-3 and speeds[-30] < 1.1 * speeds[30]


def test_a_terrain_that_blocks_nothing_does_not_import_scipy():
    script = (
        "import sys; from tests.support.shots import *; from gaitstudio.edits.terrains import BuiltIn, lay_terrain\n"
        "for kind in BuiltIn: solved(lay_terrain(one_cycle(), WALK, kind))\n"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
