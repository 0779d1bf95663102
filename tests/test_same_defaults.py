"""The window, the commands and the API give the same walk when they are asked the same."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.jobs.importing import import_path
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.model.follow_through import FollowThrough
from gaitstudio.model.motion import world_positions
from gaitstudio.model.walk import RootMotion
from gaitstudio.pipeline.run import preview_clip, preview_walk
from tests.support.sets import floor, set_of
from tests.support.shots import places

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")

PATHS = {
    "line": "x,y\n0,0\n0,-2\n1,-3\n",
    "shot": "x,y,pause\n0,0,0.5\n0,-2,\n1,-3,0.5\n",
    "timed": "time,x,y\n0,0,0\n2,0,-2.5\n",
}
LINE = [(0, 0), (0, -2)]


def only_walk(project):
    (walk,) = project.walks.values()
    return walk


def joints(project):
    return world_positions(project.rig.skeleton, preview_walk(project, only_walk(project).name).motion)


def by_window(window_for, project, command):
    controller = window_for(project).controller
    controller.show_clip("Walk")
    controller.run({"unpack": "walk.along_path", "step": "walk.step"}[command])
    controller.pause()
    return controller.project


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("command", ["unpack", "step"])
def test_the_three_fronts_give_the_same_walk(window_for, tmp_path, command, path):
    (file := tmp_path / "path.csv").write_text(PATHS[path], encoding="utf-8")
    assert main([command, str(biped_file()), "--path", str(file), "-o", str(tmp_path / "out.gait")]) == 0
    commanded = gs.load(tmp_path / "out.gait")
    scripted = getattr(gs, command)(open_biped(), path=file)[0]
    clicked = by_window(window_for, import_path(open_biped(), file)[0], command)
    assert only_walk(commanded) == only_walk(scripted) == only_walk(clicked)
    assert joints(commanded) == pytest.approx(joints(clicked), abs=1e-6)
    walk = only_walk(clicked)
    assert walk.follow_through == FollowThrough.all_at(1.0) and walk.root_motion == RootMotion.NONE
    assert walk.gaits.idle == ("Idle" if (command, path) == ("unpack", "shot") else None)
    assert (walk.step.natural is not None) == (command == "step")


def test_without_a_path_a_script_gets_the_shot_that_the_window_starts(window_for):
    scripted, clicked = gs.unpack(open_biped())[0], by_window(window_for, open_biped(), "unpack")
    assert only_walk(scripted) == only_walk(clicked) and scripted.paths == clicked.paths
    assert only_walk(clicked).gaits.idle == "Idle" and clicked.path("Path").points[0].pause > 0


@pytest.mark.parametrize("asked", [{"all_gaits": False}, {"stride_share": 0}, {"cycles": ["Run"]}])
def test_no_idle_is_added_to_what_was_asked_for_in_full(asked):
    assert (
        only_walk(gs.unpack(open_biped(), path=[{"position": (0, 0), "pause": 1}, (0, -2)], **asked)[0]).gaits.idle
        is None
    )


@pytest.mark.parametrize(("speed", "cycles"), [(1.5, []), (3.5, ["Run_cycle"])])
def test_a_speed_that_the_walk_cannot_carry_brings_the_run(speed, cycles):
    walk = only_walk(gs.unpack(open_biped(), path=[(0, 0), (0, -6)], speed=speed)[0])
    assert [gait.clip for gait in walk.gaits.cycles] == cycles


def test_root_motion_gives_a_rig_without_a_root_one_in_the_file(shared_data, tmp_path):
    project, clip = gs.unpack(gs.load(shared_data / "reported/walk.bvh"), path=LINE, root_motion="root")
    gs.export(project, clip, tmp_path / "out.glb")
    written = gs.load(tmp_path / "out.glb")
    assert project.rig.root is None and written.rig.skeleton.names[0] == "root"
    assert places(preview_clip(written, clip.name), "root")[-1, 0] == pytest.approx([0, -2, 0], abs=1e-3)


def test_feet_as_keyed_get_no_follow_through_and_weight_is_one_of_its_amounts():
    assert only_walk(gs.unpack(open_biped(), path=LINE, stride_share=0)[0]).follow_through == FollowThrough()
    leaning = only_walk(gs.unpack(open_biped(), path=LINE, lean=0.5)[0])
    assert leaning.follow_through == replace(FollowThrough.all_at(1.0), weight=0.5)
    assert only_walk(gs.unpack(open_biped(), path=LINE, weight=0.5)[0]) == leaning
    assert only_walk(gs.step(open_biped(), path=LINE, weight=1.5)[0]).follow_through.weight == 1.5
    with pytest.raises(gs.GaitError, match="from 0 to 2"):
        gs.unpack(open_biped(), path=LINE, follow_through=5)


@pytest.mark.parametrize("walk", [gs.unpack, gs.step])
def test_a_root_with_skin_on_it_travels_unless_it_is_told_not_to(walk):
    project = open_biped()
    skin = project.rig.skin
    on_root = np.where(skin.slot_joints == project.rig.skeleton.index("spine_01"), project.rig.root, skin.slot_joints)
    project = project.with_character(rig=replace(project.rig, skin=replace(skin, slot_joints=on_root)))
    assert only_walk(walk(project, path=LINE)[0]).root_motion == RootMotion.ROOT
    assert only_walk(walk(project, path=LINE, root_motion="none")[0]).root_motion == RootMotion.NONE


@pytest.mark.parametrize(("asked", "natural"), [({}, True), ({"natural": False}, False), ({"step_time": 0.4}, False)])
def test_a_setting_chooses_the_radius_rule_and_under_both_the_arms_hang(asked, natural):
    project = gs.step(open_biped(), LINE, **asked)[0]
    assert (only_walk(project).step.natural is not None) == natural
    shoulder, hand = places(preview_walk(project, "Steps"), "upperarm_l", "hand_l").swapaxes(0, 1)
    assert ((shoulder - hand)[:, 2] > 0.8 * np.linalg.norm(shoulder - hand, axis=1)).all()


def test_steps_come_at_the_rate_of_the_file_or_the_one_asked_for():
    assert gs.step(gs.load(biped_file(), fps=24), LINE)[1].fps == 24
    assert gs.step(open_biped().with_clips({}), LINE, fps=60)[1].fps == 60


@pytest.mark.parametrize(
    ("file", "stance"),
    [("gltf/m2m_horse.glb", None), ("gltf/m2m_bird.glb", "Walk"), ("captures/Male1_B3_Walk.bvh", "Male1_B3_Walk")],
)
def test_the_stance_is_the_rest_pose_unless_that_spreads_wings_or_lies_down(shared_data, file, stance):
    assert only_walk(gs.step(gs.load(shared_data / file), LINE)[0]).clip == stance


def test_the_window_opens_on_the_clip_that_unpack_takes(window_for, tmp_path):
    project = open_biped()
    misnamed = {"Walk": "Idle", "Take 1": "Run", "Take 2": "Walk"}
    clips = {name: replace(project.clip(source), name=name) for name, source in misnamed.items()}
    gs.save(project.with_clips(clips), tmp_path / "takes.gait")
    window = window_for()
    window.files.open(tmp_path / "takes.gait")
    assert window.controller.session.clip == "Take 2"


@pytest.mark.parametrize(("asked", "leans"), [({}, False), ({"placement": "footprints"}, True)])
def test_a_stride_share_of_0_means_as_keyed_only_until_footprints_are_asked_for(asked, leans):
    walk = only_walk(gs.unpack(open_biped(), path=LINE, stride_share=0, **asked)[0])
    assert (walk.unpack.stride_share, bool(walk.follow_through.weight)) == (0, leans)


@pytest.mark.parametrize("command", ["unpack", "step"])
def test_without_a_path_a_second_walk_takes_the_route_of_the_first(window_for, tmp_path, command):
    first = gs.unpack(open_biped(), "Run", [(0, 0), (0, -5)], terrain="ramp")[0]
    gs.save(first, tmp_path / "first.gait")
    assert main([command, str(tmp_path / "first.gait"), "-o", str(tmp_path / "out.gait")]) == 0
    made = gs.load(tmp_path / "out.gait"), getattr(gs, command)(first)[0], by_window(window_for, first, command)
    for project in made:
        routes = [(walk.path, walk.terrain) for walk in project.walks.values()]
        assert routes == [("Path", *first.terrains)] * 2


@pytest.mark.parametrize("command", ["unpack", "step"])
def test_the_first_walk_is_in_the_set_that_came_before_it(window_for, command):
    project = open_biped().with_terrain(yard := set_of(floor(30)))
    for made in (getattr(gs, command)(project)[0], by_window(window_for, project, command)):
        assert only_walk(made).terrain == yard.name
