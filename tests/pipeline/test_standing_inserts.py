"""He stops for a clip that does not travel. Bow lasts 45 frames, and its fades 9 each."""

import numpy as np
import pytest

import gaitstudio
from gaitstudio.edits import layers
from gaitstudio.edits.layer_times import tie_layer
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.run import preview_walk
from tests.support.jumping import leaping, with_leap
from tests.support.shots import WALK, one_cycle, places, shot, solved


def bowing(project, *starts):
    for start in starts:
        project = layers.add_insert(project, WALK, "Bow", start)[0]
    return project


def stands_for_each_bow(project):
    """The first frame of each, once he is seen to stand through it and to end where he would without."""
    preview, firsts = solved(project), []
    hips, feet, head = (places(preview, *names) for names in (["pelvis"], ["foot_l", "foot_r"], ["head"]))
    for layer in project.walk(WALK).layers:
        if layer.clip == "Bow":
            firsts.append(first := int(layer_span(project, layer, preview.path)[0]))
            assert np.ptp(hips[first + 10 : first + 36, 0, :2], axis=0).max() < 0.04
            assert np.ptp(feet[first + 18 : first + 28], axis=0).max() < 0.002
            assert head[first + 22, 0, 2] < head[0, 0, 2] - 0.1
    assert preview.track.position[-1] == pytest.approx(project.path(project.walk(WALK).path).points[-1].position)
    assert preview.worst_slide < 1e-3 and not preview.notices
    return firsts


@pytest.mark.parametrize(("start", "speed"), [(0, 1.3), (60, 1.3), (68, 1.3), (77, 0.7), (60, 3.0)])
def test_he_stops_for_it_on_its_frame_and_goes_on(start, speed):
    project = shot((0, 0, {"speed": speed}), (2, -6, {"speed": speed}), (0, -12, {"speed": speed}))
    assert stands_for_each_bow(bowing(project, start)) == [start]


def test_so_he_does_with_a_lone_cycle():
    assert stands_for_each_bow(bowing(one_cycle(), 70)) == [70]


def test_a_short_pause_is_lengthened_and_he_does_not_stop_just_before_it():
    project = shot((0, 0), (0, -3, {"pause": 0.3}), (0, -7))
    arrival = round(solved(project).point_frames[1])
    for start in (arrival - 20, arrival + 3):
        (first,) = stands_for_each_bow(bowed := bowing(project, start))
        assert solved(bowed).track.position[first + 22] == pytest.approx([0, -3, 0], abs=1e-3)


def test_two_that_overlap_are_played_in_one_stop():
    project = bowing(shot((0, 0), (0, -9)), 60, 80)
    preview = solved(project)
    assert np.ptp(preview.track.position[69:123], axis=0).max() < 1e-6 and not preview.notices


def test_tied_to_a_waypoint_he_stops_on_it_and_keeps_a_later_arrival():
    project = shot((0, 0), (0, -3), (0, -9, {"arrival": 9.0}))
    project = bowing(project, round(solved(project).point_frames[1]) - 5)
    project = tie_layer(project, WALK, "Bow", solved(project).path, 1)
    (first,) = stands_for_each_bow(project)
    assert solved(project).track.position[first + 22] == pytest.approx([0, -3, 0], abs=0.5)
    assert solved(project).point_frames[2] == pytest.approx(270, abs=0.6)


def test_it_waits_until_he_is_down_from_a_jump_or_a_leap():
    (jump,) = solved(leaping()).path.pacing.jumps
    assert stands_for_each_bow(bowing(leaping(), round(jump.lift_off)))[0] > jump.landing
    assert stands_for_each_bow(bowing(with_leap(), 90))[0] > 120


def test_on_a_timed_path_the_legs_walk_on_under_it(tmp_path):
    (tmp_path / "path.csv").write_text("time,x,y\n0,0,0\n6,0,-7\n")
    plain, bowed = (
        preview_walk(project, list(project.walks)[-1])
        for inserts in ([], [("Bow", 60)])
        for project in [gaitstudio.unpack(shot((0, 0), (0, -1)), "Walk", tmp_path / "path.csv", inserts=inserts)[0]]
    )
    assert places(bowed, "foot_l", "foot_r") == pytest.approx(places(plain, "foot_l", "foot_r"), abs=1e-3)
    assert places(bowed, "head")[82, 0, 2] < places(plain, "head")[82, 0, 2] - 0.1


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_a_fox_who_starts_his_clip_looking_round_stays_on_his_way(shared_data):
    project = gaitstudio.load(shared_data / "gltf/Fox.glb", unit=0.01)
    project, _ = gaitstudio.unpack(project, "Walk", [(0, 0), (0, -6)], inserts=[("Survey", 56)])
    preview = preview_walk(project, project.actor.walk.name)
    assert max(abs(plant.position[0]) for plant in preview.footprints) < 0.15 and preview.worst_slide < 1e-3
