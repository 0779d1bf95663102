"""Several actors in the real window."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from gaitstudio.cli.main import main
from gaitstudio.controller.actors import follow
from gaitstudio.edits import paths
from gaitstudio.edits.actors import add_actor, set_actor
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.adding_actors import with_actors_from
from gaitstudio.jobs.export import render_path
from gaitstudio.jobs.importing import import_path
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file, creature_project
from gaitstudio.model.references import Kind
from gaitstudio.model.rig import BODY_CONTROL
from gaitstudio.model.sampling import sample_clip
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.creatures.design import Design
from gaitstudio.ui.export.dialog import ExportDialog
from gaitstudio.ui.export.scene_dialog import SceneExportDialog
from gaitstudio.ui.scene.scatter_dialog import ScatterDialog
from gaitstudio.ui.viewport.gl import renderer
from tests.support.answers import answering
from tests.support.company import (
    alone,
    click_actor,
    click_row,
    company,
    crossing,
    find_command,
    joint_of,
    nearest_pass,
    settle,
    type_into,
)
from tests.support.real_input import click, double_click, drop, press, type_text
from tests.support.viewing import differs, drag_through, picture_of, pixel_of


def listed(window):
    tree = window.outliner.tree
    return [tree.topLevelItem(row).text(0).strip() for row in range(tree.topLevelItemCount())]


def actor_lanes(window):
    return [lane.title for lane in window.shot.lanes if lane in window.shot.actors]


def test_the_window_speaks_of_actors_only_while_there_are_two(window_for):
    window = window_for(alone())

    def signs():
        settle(window)
        labels = [label.text for label in window.viewport.picture().sketch.labels]
        return (
            "Actors" in listed(window),
            actor_lanes(window),
            window.side_tabs.buttons["Scene"].isVisible(),
            "Ann" in labels,
        )

    assert signs() == (False, [], False, False)
    find_command(window, "duplicate actor")
    assert signs() == (True, ["Ann", "Ann_2"], True, True) and window.controller.project.active == "Ann_2"
    press(window, "Ctrl+Z")
    assert signs() == (False, [], False, False) and not window.controller.dirty


def test_a_dropped_character_joins_with_a_walk_beside_the_first(window_for, qtbot):
    window = window_for(alone())
    with answering("Add Actor"):
        drop(window, biped_file())
        qtbot.waitUntil(lambda: len(window.controller.project.actors) == 2, timeout=30_000)
    solved, new = settle(window), window.controller.project.active
    start = solved.performances[new].preview.track.position[0]
    assert window.controller.preview.footprints and start[0] > 1 and start[1] == pytest.approx(4)


def test_a_plan_view_stays_one_when_another_character_joins(window_for, tmp_path):
    save_project(creature_project(Design(legs=4)), tmp_path / "dog.gait")
    window = window_for(alone())
    window.controller.run("view.top")
    window.controller.edit("Add", lambda own: with_actors_from(own, tmp_path / "dog.gait").project)
    window.viewport.moment()
    settle(window)
    assert window.viewport.moment().camera.orthographic


def test_a_dropped_project_brings_its_walk_under_the_files_name(window_for, qtbot, tmp_path):
    save_project(company(Bob=((-4, 9), (4, 9))), tmp_path / "guard.gait")
    window = window_for(alone())
    with answering("Add Actor"):
        drop(window, tmp_path / "guard.gait")
        qtbot.waitUntil(lambda: window.controller.project.active == "guard", timeout=30_000)
    assert settle(window).performances["guard"].preview.track.position[0] == pytest.approx([-4, 9, 0])


def test_a_click_on_an_actor_his_row_or_his_lane_turns_the_window_to_him(window_for):
    window = window_for(crossing())
    controller, view = window.controller, window.viewport
    controller.set_frame(20.0)
    view.picture()
    camera, ann = view.navigator.camera, joint_of(window, "Ann", "head")
    click_actor(window, "Bob")
    assert controller.project.active == "Bob" and controller.walk is controller.project.actor.walk
    assert controller.preview.track.position[0] == pytest.approx([-4, 0, 0])
    view.picture()
    assert np.allclose(view.navigator.camera.matrix, camera.matrix) and joint_of(
        window, "Ann", "head"
    ) == pytest.approx(ann)
    assert not controller.dirty and not controller.history.can_undo
    click_row(window, Kind.ACTOR, "Ann")
    assert controller.project.active == "Ann"
    lane = window.shot.actors[1]
    click(window.shot.viewport(), QPoint(20, round(lane.y() + lane.height() / 2)))
    assert controller.project.active == "Bob"


def test_actors_of_one_character_share_an_upload_and_a_hidden_one_is_not_drawn(window_for, monkeypatch):
    uploads, body = [], renderer.Body
    monkeypatch.setattr(renderer, "Body", lambda *given: uploads.append(given) or body(*given))
    window = window_for(set_actor(crossing(), "Bob", scale=1.5))
    view = window.viewport
    settle(window)
    both, chest = picture_of(view), pixel_of(view, joint_of(window, "Bob", "pelvis"))
    assert len(uploads) == 1
    assert joint_of(window, "Bob", "head")[2] == pytest.approx(1.5 * joint_of(window, "Ann", "head")[2], rel=0.03)
    click_row(window, Kind.ACTOR, "Bob")
    find_command(window, "hide actor")
    click_row(window, Kind.ACTOR, "Ann")
    assert differs(both, picture_of(view))[chest.y(), chest.x()] and not view.moment().others


def test_renaming_scaling_and_deleting_are_undone_one_by_one(window_for):
    window = window_for(crossing())
    controller, panel = window.controller, window.show_panel("Scene")
    type_into(window, panel.field("Name"), "Eve")
    type_into(window, panel.field("Scale"), "50")
    assert joint_of(window, "Eve", "head")[2] < 0.9
    window.viewport.setFocus()
    find_command(window, "delete actor")
    assert list(controller.project.actors) == ["Bob"] and controller.preview.track.position[0, 0] == -4
    for wanted in ({"Eve": 0.5, "Bob": 1}, {"Eve": 1, "Bob": 1}, {"Ann": 1, "Bob": 1}):
        press(window, "Ctrl+Z")
        assert {name: actor.scale for name, actor in controller.project.actors.items()} == wanted
        assert settle(window).performances[controller.project.active].preview is controller.preview


def test_without_avoidance_they_clash_and_the_finding_jumps_to_its_frame(window_for):
    window = window_for(crossing())
    controller, panel = window.controller, window.show_panel("Scene")
    assert nearest_pass(settle(window), "Ann", "Bob") > 0.5 and not panel.clashes.count()
    for name in ("Ann", "Bob"):
        click_row(window, Kind.ACTOR, name)
        click(panel.field("Avoid the others"), QPoint(8, 8))
    assert nearest_pass(settle(window), "Ann", "Bob") < 0.05
    assert "Ann and Bob" in panel.clashes.item(0).text() and window.shot.actors[0].clashes
    click(panel.clashes.viewport(), QPoint(30, 8))
    assert np.linalg.norm(joint_of(window, "Ann", "pelvis") - joint_of(window, "Bob", "pelvis")) < 0.2
    assert controller.frame > 30


def test_following_and_walking_beside(window_for):
    window = window_for(company(Ann=((0, 4), (0, -4)), Bob=((5, 4), (5, -4))).as_actor("Bob"))
    window.controller.set_frame(100.0)

    def from_ann():
        return joint_of(window, "Bob", "pelvis") - joint_of(window, "Ann", "pelvis")

    find_command(window, "follow actor")
    assert abs(from_ann()[0]) < 0.15 and from_ann()[1] > 0.6 and window.viewport.path_tool.path is None
    find_command(window, "walk beside actor")
    assert from_ann()[0] < -0.5 and abs(from_ann()[1]) < 0.2
    find_command(window, "back to his own path")
    assert from_ann()[0] == pytest.approx(5, abs=0.15)


def test_dragging_one_path_leaves_an_actor_who_is_not_met_as_he_is(window_for):
    window = window_for(company(Ann=((0, 4), (0, -4)), Bob=((5, 4), (5, -4))))
    before = settle(window).performances
    window.viewport.picture()
    drag_through(window.viewport, (0, -4, 0), (-0.5, -4.5, 0), (-1, -5, 0))
    after = settle(window).performances
    assert after["Bob"] is before["Bob"] and after["Ann"].preview.track.position[-1] == pytest.approx(
        [-1, -5, 0], abs=0.1
    )


def test_an_actor_who_cannot_be_solved_leaves_the_others_playing(window_for):
    project = crossing()
    window = window_for(project.with_path(replace(project.path(project.actor.walk.path), speed=1e-7)))
    controller = window.controller
    settle(window)
    assert controller.preview_error and controller.frame_range[1] > 100
    controller.set_frame(100.0)
    assert joint_of(window, "Bob", "pelvis")[0] > -1 and picture_of(window.viewport).any()


def test_the_timeline_counts_in_the_scenes_frames(window_for):
    window = window_for(alone())
    controller, last = window.controller, window.controller.frame_range[1]
    assert controller.fps == 30
    click(window.transport.length)
    panel = window.show_panel("Scene")
    type_into(window, panel.field("Frame rate"), "24")
    type_into(window, panel.field("First frame"), "1001")
    assert controller.project.scene.fps == Fraction(24)
    assert window.transport.length.text() == f"1001 \N{EN DASH} {1001 + np.ceil(last * 0.8):.0f}  ·  24 fps"
    type_into(window, window.transport.frame, "1025")
    assert controller.frame == pytest.approx(30)
    controller.run("time.next_frame")
    assert window.transport.frame.value() == 1026 and window.editors.ruler.time_text(controller.frame) == "1026"
    type_into(window, panel.field("Range to"), "1049")
    assert controller.play_range == pytest.approx((0, 60))
    table = window.show_panel("Path").table
    table.model().setData(table.model().index(1, 0), "1193")
    assert controller.project.path(controller.walk.path).points[1].arrival == pytest.approx(8.0)


def test_the_playhead_keeps_its_moment_between_actors_of_two_rates(window_for):
    slow = alone()
    slow = slow.with_clips({name: replace(clip, fps=Fraction(15)) for name, clip in slow.clips.items()})

    window = window_for(add_actor(company(Bob=((5, 4), (5, -4))), slow)[0].as_actor("Bob"))
    window.controller.set_frame(60.0)
    ann = joint_of(window, "Ann", "head")
    click_row(window, Kind.ACTOR, "Ann")
    assert window.controller.frame == 30 and window.transport.frame.value() == 60
    assert joint_of(window, "Ann", "head") == pytest.approx(ann)


def test_a_scattered_crowd_is_one_undo_step_and_is_recovered_after_a_crash(window_for):
    window = window_for(alone())
    find_command(window, "scatter along")
    dialog = window.findChild(ScatterDialog)
    click(dialog.fields["count"])
    type_text(dialog, "3")
    click(dialog.scatter_button)
    assert len(settle(window).performances) == len(actor_lanes(window)) == 4
    recovered = open_file(window.recovery.save_now()).project
    assert [each.scale for each in recovered.actors.values()] == [
        each.scale for each in window.controller.project.actors.values()
    ]
    window.controller.undo()
    assert list(window.controller.project.actors) == ["Ann"]


def test_a_file_for_each_actor_is_exported_and_exported_again(window_for, tmp_path):
    window = window_for(crossing())
    press(window, "Ctrl+E")
    dialog = window.findChild(SceneExportDialog)
    dialog.files.setCurrentIndex(1)
    dialog.output.setCurrentIndex(dialog.output.findData("bvh"))
    with answering(tmp_path / "meet"):
        click(dialog.export_button)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["meet_Ann.bvh", "meet_Bob.bvh"]
    (tmp_path / "meet_Bob.bvh").unlink()
    window.controller.run("file.export_again")
    assert (tmp_path / "meet_Bob.bvh").exists()
    window.controller.run("file.export")
    click(QApplication.activeModalWidget().alone)
    assert isinstance(QApplication.activeModalWidget(), ExportDialog)
    QApplication.activeModalWidget().reject()


def test_a_waypoint_is_named_from_its_row_and_shown_by_name(window_for):
    window = window_for(alone())
    controller, table = window.controller, window.show_panel("Path").table
    settle(window)
    header = table.verticalHeader()
    row = QPoint(5, header.sectionViewportPosition(1) + 8)
    click(header.viewport(), row)
    double_click(header.viewport(), row)
    type_text(window, "the door")
    press(window, "Return")
    settle(window)
    assert controller.project.path(controller.walk.path).points[1].name == "the door"
    assert table.model().headerData(1, header.orientation()) == "2 the door"
    assert any(label.text.startswith("the door") for label in window.viewport.picture().sketch.labels)
    assert window.shot.waypoints.tip_at(controller.preview.point_frames[1]).startswith("the door")


@pytest.mark.parametrize("name", ["=SUM(A1)", "door, left; 2", "#3", "12", "time"])
def test_a_waypoints_name_comes_back_from_a_csv(name, tmp_path):

    project = alone()
    project = paths.on_path(project.actor.walk.path, lambda path: paths.name_point(path, 0, name))(project)
    file = tmp_path / "route.csv"
    file.write_bytes(render_path(project, project.actor.walk.path, file)[file])
    project, read = import_path(project, file)
    assert [point.name for point in project.path(read).points] == [name, ""]


def test_the_terrain_stays_in_view_for_an_actor_who_is_not_on_it(window_for):
    corners = np.array([[-6.0, -1, 0.5], [6, -1, 0.5], [6, 1, 0.5], [-6, 1, 0.5]])
    project = crossing().as_actor("Bob")
    project = project.with_terrain(Terrain.of_mesh("Bridge", corners, np.array([[0, 1, 2], [0, 2, 3]])))
    window = window_for(project.with_walk(replace(project.actor.walk, terrain="Bridge")).as_actor("Ann"))
    view = window.viewport
    settle(window)
    shown, spot = picture_of(view), pixel_of(view, (2, 0.6, 0.5))
    view.state.set(display=replace(view.state.display, terrain=False))
    assert differs(shown, picture_of(view))[spot.y(), spot.x()]


def test_a_joint_of_a_scaled_actor_is_posed_where_he_is_drawn(window_for):
    window = window_for(set_actor(crossing(), "Ann", scale=2.0))
    window.controller.set_frame(20.0)
    window.viewport.state.select(targets=[BODY_CONTROL])
    before, poser = joint_of(window, "Ann", "pelvis"), window.viewport.poser
    lowered = pytest.approx([0, 0, -0.2], abs=0.015)  # less the centimetre that her hips had sunk for her feet to reach
    poser.begin("Move")
    poser.update(shift=np.array([0.0, 0.0, -0.2]))
    poser.commit()
    assert joint_of(window, "Ann", "pelvis") - before == lowered
    poser.insert_keys()
    settle(window)
    assert joint_of(window, "Ann", "pelvis") - before == lowered


def test_the_lanes_of_a_crowd_scroll_to_the_actor_who_becomes_active(window_for):
    window = window_for(company(**{f"A{row}": ((3 * row, 0), (3 * row, -2)) for row in range(14)}))
    assert actor_lanes(window) == ["A0", "A1", "A2", "A3"]
    assert min(lane.height() for lane in window.shot.feet) >= 20
    press(window, "Ctrl+Up")
    assert window.controller.project.active == "A13" and actor_lanes(window) == ["A10", "A11", "A12", "A13"]


def test_open_on_a_scene_offers_to_add_and_a_file_without_a_skeleton_is_refused(window_for, tmp_path):
    window, failures = window_for(crossing()), []
    with answering(biped_file(), "Add Actor"):
        press(window, "Ctrl+O")
    assert list(window.controller.project.actors) == ["Ann", "Bob", "biped"]
    (tmp_path / "curves.csv").write_text("frame,a\n0,1\n1,2\n")
    window.controller.failed.connect(failures.append)
    assert not window.casting.add([tmp_path / "curves.csv"]) and "curves.csv has no skeleton" in failures[0]
    QApplication.activeModalWidget().close()


def test_the_walk_that_is_picked_is_the_one_that_plays_and_is_saved(window_for):
    window = window_for(crossing())
    controller, first = window.controller, window.controller.walk.name
    controller.run("walk.duplicate")
    assert controller.project.actor.walk.name == controller.walk.name != first
    click_row(window, Kind.WALK, first)
    click_row(window, Kind.ACTOR, "Bob")
    assert settle(window).performances["Ann"].preview.walk == first
    assert open_file(window.recovery.save_now()).project.actors["Ann"].walk.name == first


def test_the_unreal_preset_writes_what_the_command_does(window_for, tmp_path):
    window = window_for(crossing())
    press(window, "Ctrl+E")
    dialog = window.findChild(SceneExportDialog)
    dialog.presets.setCurrentText("Unreal")
    with answering(tmp_path / "window"):
        click(dialog.export_button)
    save_project(crossing(), tmp_path / "meet.gait")
    assert main(["scene", str(tmp_path / "meet.gait"), "--unreal", "-o", str(tmp_path / "command.fbx")]) == 0
    assert (tmp_path / "window_Bob.fbx").read_bytes() == (tmp_path / "command_Bob.fbx").read_bytes()
    bob = open_file(tmp_path / "window_Bob.fbx").project
    root = sample_clip(bob.rig.skeleton, bob.clip("Scene")).location[:, 0]
    assert root[[0, -1], 0] == pytest.approx([-4, 4], abs=0.1)


def test_deleting_a_leader_says_who_is_left_alone(window_for):
    window, said = window_for(crossing().as_actor("Bob")), []
    follow(window.controller, "Ann")
    window.controller.message.connect(said.append)
    window.outliner.delete((Kind.ACTOR, "Ann"))
    assert said == ["Bob went with Ann, and is back on his own path."]
