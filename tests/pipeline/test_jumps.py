from dataclasses import replace

import numpy as np
import pytest

import gaitstudio
from gaitstudio.edits import paths
from gaitstudio.edits.footprints import nudge_footprint
from gaitstudio.edits.keyed_path import key_path
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import creature_project, open_biped
from gaitstudio.model.motion import world_positions
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.terrain import SetMesh, SetObject, Terrain
from gaitstudio.model.walk import Unpacking
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.mass import centre_of_mass
from tests.support.jumping import JUMP, first_landing, flight, leaping, with_leap
from tests.support.shots import WALK, places, shot, solved

STAND = {"pause": 0.5}


def mass(preview):
    joints = world_positions(preview.rig.skeleton, preview.motion)
    return centre_of_mass(preview.rig, lambda joint: joints[:, joint])


def assert_flies(preview):
    arc = mass(preview)[flight(preview)]
    times = np.arange(len(arc)) / float(preview.clip.fps)
    fit = np.polyfit(times, arc, 2)
    assert 2 * fit[0] == pytest.approx([0, 0, -9.81], abs=0.45)
    assert np.abs(np.polyval(fit, times[:, None]) - arc).max() < 0.01
    assert preview.worst_slide < 1e-3 and not preview.notices


def on_boxes(project, *boxes):
    """Each is (first Y, last Y, top), and reaches down to -3."""
    quads = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    faces = np.array([face for a, b, c, d in quads for face in ((a, b, c), (a, c, d))])
    corners = ([(x, y, z) for x in (-2.0, 2.0) for y in sorted(ys) for z in (-3.0, top)] for *ys, top in boxes)
    objects = tuple(SetObject(f"Box {at}", SetMesh(np.array(each), faces)) for at, each in enumerate(corners))
    return project.with_terrain(Terrain("Set", objects)).with_walk(replace(project.walk(WALK), terrain="Set"))


@pytest.mark.parametrize(
    "points",
    [
        [(0, 0, STAND), (0, -1.5, JUMP | STAND)],
        [(0, 0, STAND), (0, -1.4, JUMP), (0, -5, STAND)],
        [(0, 0), (0, -3), (0, -4.5, JUMP), (2, -8, STAND)],
        [(0, 0, {"speed": 4.0}), (0, -6, {"speed": 4.0}), (0, -9, JUMP | STAND)],
        [(0, 0), (0, -3), (0, -4.3, JUMP), (0.4, -5.6, JUMP), (0, -8, STAND)],
    ],
)
def test_the_centre_of_mass_flies_as_a_stone_and_he_stops_on_his_mark(points):
    preview = solved(shot(*points))
    assert_flies(preview)
    assert places(preview, "foot_l", "foot_r")[-1, :, :2].mean(axis=0) == pytest.approx(points[-1][:2], abs=0.12)


def test_a_lone_cycle_and_natural_stepping_jump_too():
    project = leaping()
    assert_flies(solved(project.with_walk(replace(project.walk(WALK), movement=Unpacking()))))
    assert_flies(
        preview_walk(*add_step_walk(project, project.walk(WALK).path, None, StepSettings(natural=NaturalStyle())))
    )


def test_from_a_stand_he_crouches_swings_his_arms_and_absorbs_the_landing():
    preview = solved(shot((0, 0, STAND), (0, -1.5, JUMP | STAND)))
    hips, hand, air = *places(preview, "pelvis", "hand_r").swapaxes(0, 1), flight(preview)
    assert hips[: air.start, 2].min() < hips[0, 2] - 0.15 and hips[air.stop :, 2].min() < hips[0, 2] - 0.15
    assert hips[-1, 2] == pytest.approx(hips[0, 2], abs=0.02)
    assert (hand - hips)[: air.start, 1].max() > 0.1 and (hand - hips)[air.start, 2] > 0.4


def test_a_runner_leaves_one_foot_on_the_take_off_and_lands_the_other_on_the_waypoint():
    preview = solved(leaping())
    landing = first_landing(preview)
    pushing = next(plant for plant in preview.footprints if plant.end == flight(preview).start - 1)
    assert pushing.control != landing.control
    assert (pushing.position[1], landing.position[1]) == pytest.approx((-3, -4.5), abs=0.15)


def test_the_height_sets_the_time_in_the_air():
    air = flight(solved(leaping(jump_height=0.6)))
    assert (air.stop - air.start) / 30 == pytest.approx(2 * np.sqrt(2 * 0.6 / 9.81), abs=0.04)


def test_on_four_legs_the_forefeet_leave_first_and_land_first():
    project = creature_project(Design(legs=4))
    (name, walk), size = next(iter(project.walks.items())), project.rig.leg_length
    points = Waypoint((0, 0, 0), pause=0.5), Waypoint((0, -2.5 * size, 0), pause=0.5, jump=True)
    preview = preview_walk(project.with_path(RootPath(walk.path, points)), name)
    assert_flies(preview)
    air, ahead = flight(preview), -world_positions(project.rig.skeleton, preview.motion)[0, :, 1]
    fore = np.array([ahead[leg.foot] for leg in project.rig.legs]).argsort().argsort() >= 2
    assert not preview.planted[air.start - 1, fore].any() and not preview.planted[air.stop, ~fore].any()


@pytest.mark.parametrize("boxes", [[(2, -3, 0), (-3.8, -9, 0)], [(2, -3, 0.9), (2, -9, 0)]])
def test_a_route_jumps_a_gap_and_drops_off_a_ledge(boxes):
    project = on_boxes(shot((0, 0, STAND), (0, -7, STAND)), *boxes)
    project = paths.on_path(
        project.walk(WALK).path, lambda path: paths.set_points(path, [0], position=(0, 0, boxes[0][2]))
    )(project)
    preview = solved(project)
    assert_flies(preview)
    for plant in preview.footprints:
        _, y, z = plant.position
        assert z == pytest.approx(max(top for first, last, top in boxes if last <= y <= first), abs=0.01)


@pytest.mark.parametrize("start", [60, 90])
def test_an_inserted_leap_takes_the_place_of_the_jump_that_it_would_play_over(start):
    preview = solved(on_boxes(with_leap(start=start), (2, -5, 0), (-6, -14, 0)))
    assert not preview.path.pacing.jumps and not preview.notices
    assert all(not -6.05 < plant.position[1] < -4.95 and abs(plant.position[2]) < 0.01 for plant in preview.footprints)


def test_the_usual_height_clears_what_lies_between():
    preview = solved(on_boxes(leaping(), (2, -9, 0), (-3.65, -3.85, 0.5)))
    feet = places(preview, "foot_l", "foot_r").reshape(-1, 3)
    assert feet[np.abs(feet[:, 1] + 3.75) < 0.1, 2].min() > 0.5 and not preview.notices


@pytest.mark.parametrize(
    ("points", "says"),
    [
        ([(0, 0), (0, -3), (0, -10, JUMP), (0, -14)], "waypoint 3 .* 7.00 m away"),
        ([(0, 0), (0, -3.2, JUMP), (0, -8)], "waypoint 2 .* from a stand. Give him a run-up"),
        ([(0, 0), (0, -1, JUMP | {"jump_height": 3.0})], "waypoint 2 .* height of 3.00 m"),
    ],
)
def test_a_jump_beyond_him_is_refused_by_its_number(points, says):
    with pytest.raises(GaitError, match=says):
        solved(shot(*points))


@pytest.mark.parametrize("fixed", [2, 3])
def test_fixed_arrivals_are_kept_through_a_jump(fixed):
    project, seconds = leaping(), {2: 3.5, 3: 7.0}[fixed]
    project = paths.on_path(project.walk(WALK).path, lambda path: paths.set_arrival(path, fixed, seconds))(project)
    assert solved(project).point_frames[fixed] == pytest.approx(30 * seconds, abs=1)


def test_the_landing_foot_can_be_moved_as_any_footprint():
    preview = solved(project := leaping())
    landing = first_landing(preview)
    moved = nudge_footprint(project, WALK, preview.footprints, preview.footprints.index(landing), (0.1, 0, 0))
    assert np.subtract(first_landing(solved(moved)).position, landing.position) == pytest.approx([0.1, 0, 0], abs=0.015)


def test_edits_of_the_path_keep_a_jump_on_its_stretch():
    path = (project := leaping(jump_height=0.3)).path(project.walk(WALK).path)
    assert [(each.jump, each.jump_height) for each in paths.reverse(path).points][1:3] == [(False, None), (True, 0.3)]
    assert not any(point.jump for point in paths.delete_points(path, [1]).points)
    with pytest.raises(GaitError, match="has a jump"):
        key_path(project, WALK)


def test_a_csv_and_the_api_say_jump(tmp_path):
    (tmp_path / "hop.csv").write_text("x,y,jump,jump height (cm)\n0,0,,\n0,-1.2,1,35\n")
    project = gaitstudio.step(open_biped(), path=tmp_path / "hop.csv")[0]
    gaitstudio.export_path(project, "hop", tmp_path / "again.csv")
    again = gaitstudio.step(open_biped(), path=tmp_path / "again.csv")[0].path("again")
    listed = gaitstudio.step(open_biped(), path=[(0, 0), {"position": (0, -1.2), "jump": True, "jump_height": 0.35}])[0]
    for path in (again, next(iter(listed.paths.values()))):
        assert path.points[1].jump and path.points[1].jump_height == pytest.approx(0.35)
