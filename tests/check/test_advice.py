"""Each fault gives one finding, which names its cause. Doing what it says leaves none."""

import re
from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.check.slide import Plants
from gaitstudio.check.steps import steps
from gaitstudio.check.walk import Fault, Finished
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits.footprints import nudge_footprint, reset_footprints
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.keys import set_key_type
from gaitstudio.edits.walks import set_unpack
from gaitstudio.model.terrain import Terrain
from gaitstudio.pipeline.run import preview_walk
from tests.support.shots import WALK, edited, one_cycle, places, scaled, solved
from tests.support.stepping import creature, stepped_project
from tests.support.walking import along, on_path


def only_finding(project, *words):
    (notice,) = solved(project).notices
    assert all(word in notice.text for word in words), notice.text
    return notice


def with_points(project, *points):
    path = project.path(project.walk(WALK).path)
    return project.with_path(replace(path, points=tuple(replace(path.points[0], position=each) for each in points)))


def on_ground(project, *profiles):
    """Strips 6 m wide, each through its (metres ahead, height) points."""
    vertices, triangles = [], []
    for profile in profiles:
        firsts = len(vertices) + 2 * np.arange(len(profile) - 1)
        triangles += [first + np.array(corners) for first in firsts for corners in ((0, 2, 1), (1, 2, 3))]
        vertices += [(x, -ahead, z) for ahead, z in profile for x in (-3, 3)]
    project = project.with_terrain(Terrain.of_mesh("Set", np.array(vertices, dtype=float), np.array(triangles)))
    return project.with_walk(replace(project.walk(WALK), terrain="Set"))


FLOOR = (-2, 0), (11, 0)


def timed():
    """Nine metres along -Y. A path with a place for every frame is checked, and never led round anything."""
    return on_path(one_cycle(), WALK, along(np.full(210, 9 / 7)))


def test_a_character_buried_to_the_hip_is_told_to_go_round():
    project = on_ground(timed(), FLOOR, ((4, 0), (4, 3), (5, 3), (5, 0)))
    notice = only_finding(project, "body passes through", "Lead the path round")
    assert -places(solved(project), "pelvis")[int(notice.frame), 0, 1] == pytest.approx(4, abs=0.5)
    assert not solved(on_path(project, WALK, along(np.full(70, 9 / 7)))).notices
    assert not solved(on_ground(project, FLOOR)).notices


def test_a_path_that_leaves_the_terrain_is_told_once():
    notice = only_finding(on_ground(one_cycle(), ((-2, 0), (4, 0))), "leaves the terrain", "enlarge the terrain")
    assert notice.frame > 60
    assert not solved(on_ground(one_cycle(), FLOOR)).notices


def test_a_cliff_is_found_and_not_its_symptoms():
    (notice,) = solved(on_ground(timed(), ((-2, 0), (4, 0), (4, -5), (11, -5)))).notices
    assert "Lead the path round" in notice.text


def test_a_character_five_metres_in_the_air_is_told_to_level_the_path():
    only_finding(with_points(one_cycle(), (0, 0, 0), (0, -2, 5)), "walks on air", "Level the path")
    assert not solved(with_points(one_cycle(), (0, 0, 0), (0, -2, 0))).notices


def test_a_ramp_needs_no_terrain():
    assert not solved(with_points(one_cycle(), (0, 0, 0), (0, -9, 2))).notices


def test_a_level_path_far_above_the_floor_is_remarked_on():
    only_finding(with_points(one_cycle(), (0, 0, 5), (0, -9, 5)), "within 5 m of the floor", "add the set")


@pytest.mark.parametrize(("height", "words"), [(0.1, "Lower the cycle's"), (-0.1, "Raise the cycle's")])
def test_a_plant_off_the_ground_is_told_by_how_much(height, words):
    project = edited(one_cycle(), scaled(["foot_ik_l.location.z"], value_offset=height))
    notice = only_finding(project, words, "foot_ik_l.location.z")
    metres = float(re.search(r"(\d+) mm", notice.text)[1]) / 1000
    assert metres == pytest.approx(0.1, abs=0.005) and solved(project).planted[int(notice.frame), 0]
    assert not solved(edited(project, scaled(["foot_ik_l.location.z"], value_offset=-metres * np.sign(height)))).notices


def test_a_footprint_dragged_out_of_reach_is_named_and_not_the_slide():
    project = nudge_footprint(one_cycle(), WALK, solved(one_cycle()).footprints, 3, shift=(1.2, 0, 0))
    assert solved(project).worst_slide > 0.02
    only_finding(project, "moved by hand", "Reset Footprint")
    assert not solved(reset_footprints(project, WALK)).notices


def test_slide_is_blamed_on_prevent_slip():
    project = set_unpack(one_cycle((0, 0), (0, -3), (3, -3)), WALK, prevent_slip=False)
    only_finding(project, "Prevent slip is off", "Turn it on")
    assert not solved(set_unpack(project, WALK, prevent_slip=True)).notices


def test_crossed_legs_are_found_and_a_sidestep_has_none():
    sideways = one_cycle((0, 0, {"heading": 0.0}), (6, 0, {"heading": 0.0}))
    assert not solved(sideways).notices  # it sidesteps
    cycle = sideways.clip(sideways.walk(WALK).clip)
    crossed = cycle.with_curves({"foot_ik_l.location.x": make_curve([0], -0.11)})  # just past the right foot
    notices = solved(one_cycle((0, 0, {"pause": 1.0}), (0, -3)).with_clip(crossed)).notices
    assert [notice for notice in notices if "pass through" in notice.text and "headings" in notice.text]
    assert not solved(one_cycle((0, 0), (6, 0))).notices


def test_a_path_that_is_too_fast_is_one_finding():
    only_finding(one_cycle((0, 0, {"speed": 5.5}), (0, -30, {"speed": 5.5})), "too fast", "Slow the path")
    assert not solved(one_cycle((0, 0, {"speed": 1.5}), (0, -30, {"speed": 1.5}))).notices


def test_a_stepper_that_scuttles_is_told_to_slow_down():
    def notices(seconds):
        return preview_walk(stepped_project(creature(4, 0.0), [0, seconds], [0, 12]), "walk").notices

    assert "Slow the path" in notices(3)[0].text and not notices(15)


def test_a_foot_without_plants_is_found():
    names = [f"foot_ik_l.location.{axis}" for axis in "xyz"]
    project = edited(one_cycle(), lambda clip: set_key_type(clip, all_keys(clip, names), KeyType.KEYFRAME))
    assert [notice for notice in solved(project).notices if "foot_ik_l" in notice.text and "xtreme" in notice.text]


def test_a_foot_that_is_planted_again_where_it_stands_has_taken_no_step():
    rig, track = one_cycle().rig, solved(one_cycle()).track
    starts = np.sort(np.r_[np.arange(1, 180, 32), np.arange(1, 180, 32) + 5])

    def faults(ahead):
        plants = Plants(np.column_stack([starts, starts + 4]), np.outer(ahead, [0, -1, 0]), np.zeros((len(starts), 3)))
        walk = Finished(rig, solved(one_cycle()).motion, {rig.legs[0]: plants})
        return [each.fault for each in steps(walk, track, np.zeros((len(track), 1))) if each.sizes.any()]

    assert Fault.DOUBLE_STEPS in faults(starts * 0.04) and not faults(starts // 32 * 1.3)
