from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import footprints, layers, paths
from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.layer_times import tie_layer
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.edits.ties import with_ties_followed
from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.pipeline.run import preview_clip
from tests.support.shots import WALK, headings, places, shot, solved, straight

ALL = ("hand_r", "hand_l", "head", "foot_l", "foot_r")


def waving(project=None, **fields):
    project, name = layers.add_overlay(project or straight(1.3), WALK, "Wave", 60, 150, "upperarm_r")
    return layers.set_layer(project, WALK, name, **fields)


def lift(project, joint="hand_r"):
    """How far the layers raise the joint."""
    bare = project.with_walk(replace(project.walk(WALK), layers=()))
    return (places(solved(project), joint) - places(solved(bare), joint))[:, 0, 2]


def crouching(project):
    project, name = layers.add_offset_layer(project, WALK, solved(project).clip)
    dip = make_curve([80.0, 100.0, 120.0], [0.0, -0.15, 0.0])
    return project.with_clip(project.clip(name).with_curves({"body_control.location.z": dip}))


def test_an_overlay_poses_its_joints_over_its_range_and_fades():
    raised = lift(waving())
    assert raised[75:135].min() > 0.3 and np.abs(raised[[*range(60), *range(151, 200)]]).max() < 1e-6
    assert np.abs(np.diff(raised)).max() < raised.max() / 3
    assert not lift(waving(), "hand_l").any()


def test_weight_mute_and_solo():
    assert 0.05 < lift(waving(weight=0.5))[100] < 0.8 * lift(waving())[100]
    assert not lift(waving(muted=True)).any()
    assert lift(crouching(waving()), "pelvis")[100] == pytest.approx(-0.15, abs=0.01)
    assert np.abs(lift(crouching(waving(solo=True)), "pelvis")).max() < 1e-6


def test_feet_stay_where_they_were_under_a_crouch():
    plain, bent = solved(straight(1.3)), solved(crouching(straight(1.3)))
    assert places(bent, "foot_l", "foot_r") == pytest.approx(places(plain, "foot_l", "foot_r"), abs=1e-3)


def test_an_insert_plays_for_the_whole_body_where_it_stands():
    project = layers.add_insert(shot((0, 0), (3, -4, {"pause": 4.0})), WALK, "Bow", 170)[0]
    lowered, result = lift(project, "head"), solved(project)
    assert lowered[192] < -0.1 and np.abs(lowered[:170]).max() < 1e-6 and result.worst_slide < 1e-4
    assert np.ptp(places(result, "foot_l", "foot_r")[165:], axis=0).max() < 0.005


def test_the_head_looks_at_a_point():
    project = shot((0, 0, {"pause": 4.0}), (0, -3))
    looking = solved(layers.add_look_at(project, WALK, (10.0, -10.0, 1.6), 20, 90)[0])
    turned = headings(looking, "head") - headings(solved(project), "head")
    assert turned[55] == pytest.approx(45, abs=6) and abs(turned[100]) < 1e-3


def test_a_layer_tied_to_a_waypoint_follows_it_over_a_new_path_and_terrain():
    project = waving(shot((0, 0), (0, -3), (0, -9)))
    project = tie_layer(project, WALK, "Wave", solved(project).path, 1)
    slower = paths.on_path(project.walk(WALK).path, lambda path: paths.set_arrival(path, 1, 4.0))(project)
    slower = lay_terrain(with_ties_followed(project, slower), WALK, BuiltIn.BUMPS)
    before, after = (np.flatnonzero(lift(each) > 0.2)[0] - solved(each).point_frames[1] for each in (project, slower))
    assert (
        after == pytest.approx(before, abs=2) and solved(slower).point_frames[1] > solved(project).point_frames[1] + 30
    )


def test_a_bake_flattens_the_layers_and_a_saved_project_keeps_them(tmp_path):
    project = layers.add_look_at(crouching(waving()), WALK, (5.0, -9.0, 1.0), 30, 200)[0]
    live = solved(project)
    baked, name = bake_walk(project, live)
    assert places(preview_clip(baked, name), *ALL) == pytest.approx(places(live, *ALL), abs=1e-3)
    save_project(project, tmp_path / "shot.gait")
    again = load_project(tmp_path / "shot.gait")
    assert again.walks == project.walks and np.array_equal(places(solved(again), *ALL), places(live, *ALL))


@pytest.mark.parametrize(
    ("fields", "words"), [({"weight": 2.0}, "weight from 0 to 1"), ({"joint": "thigh_l"}, "only legs")]
)
def test_a_layer_that_cannot_work_is_refused(fields, words):
    with pytest.raises(GaitError, match=words):
        waving(**fields)


def spans(preview):
    return np.array([(plant.start, plant.end) for plant in preview.footprints])


@pytest.mark.parametrize(("end", "by"), [(0, 3), (1, -4)])
def test_moving_a_landing_or_a_lift_off_changes_one_step_and_survives_other_edits(end, by):
    project = straight(1.3)
    before = solved(project)
    project = footprints.move_plant_edge(project, WALK, before.footprints, 3, end, spans(before)[3, end] + by)
    wanted = spans(before)
    wanted[3, end] += by
    for each in (project, waving(project)):
        assert spans(solved(each)) == pytest.approx(wanted, abs=0.5) and solved(each).worst_slide < 1e-3


def test_retyping_the_last_held_key_frees_that_step_sooner():
    project = straight(1.3)
    before = solved(project)
    plant, keys = before.footprints[3], before.clip.curves[f"{before.footprints[3].control}.location.x"].frames
    edited = footprints.retype_step_key(
        project, WALK, before.footprints, plant.control, keys, plant.end, KeyType.KEYFRAME
    )
    changed = np.argwhere(spans(solved(edited)) != spans(before))
    assert changed.tolist() == [[3, 1]] and spans(solved(edited))[3, 1] < plant.end
