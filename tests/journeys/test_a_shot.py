"""Idle, walk, run, stop on frame 400, turn, wave and look; then move the path, undo, save and reopen."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from gaitstudio.edits.layers import set_layer
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.references import Kind
from tests.journeys.test_main_job import press_button
from tests.support.answers import answering
from tests.support.every_field import full_shot
from tests.support.real_input import click, double_click, drag, press, type_text
from tests.support.shots import WALK, headings, places, straight
from tests.support.small_projects import with_gestures

JOINTS = ("head", "hand_r", "foot_l", "foot_r")


def settle(window):
    window.controller.wait()
    for _ in range(3):
        QApplication.processEvents()
    return window.controller.current_preview()


def in_lane(window, lane, frame):
    return QPoint(window.axis.gutter + round(window.axis.x(float(frame))), round(lane.y() + lane.height() / 2))


def clip_row(window, name):
    tree = window.outliner.tree
    return tree.viewport(), tree.visualItemRect(window.outliner.row(Kind.CLIP, name)).center()


def type_in_table(window, row, column, text):
    table = window.show_panel("Path").table
    settle(window)
    table.scrollTo(index := table.model().index(row, column))
    click(table.viewport(), table.visualRect(index).center())
    double_click(table.viewport(), table.visualRect(index).center())
    type_text(table, text)
    press(table, "Return")
    settle(window)


def test_a_shot(window_for, qtbot, tmp_path):
    window = window_for(with_gestures(open_biped()))
    controller, lanes = window.controller, window.shot
    click(*clip_row(window, "Walk"))
    press_button(window, "walk.along_path")
    qtbot.waitUntil(lambda: controller.playing and not controller.busy, timeout=30_000)
    press(window, "Space")
    last = len(controller.project.path(controller.walk.path).points) - 1
    assert lanes.isVisible() and controller.walk.gaits.idle == "Idle"

    type_in_table(window, 0, 2, "6")
    type_in_table(window, last - 1, 1, "3.4")
    start = in_lane(window, lanes.waypoints, settle(window).point_frames[last])
    drag(lanes.viewport(), start, (-25, 0))
    assert controller.project.path(controller.walk.path).points[last].arrival is not None
    type_in_table(window, last, 0, "400")
    press_button(window, "path.face")
    shot = settle(window)
    played = [shot.mix.gaits[index].clip for index in shot.mix.weights.argmax(axis=1)]
    assert played[0] == played[-1] == "Idle" and played.index("Walk_cycle") < played.index("Run_cycle")
    assert shot.point_frames[last] == pytest.approx(400) and np.ptp(shot.track.position[400:], axis=0).max() < 1e-6
    assert headings(shot, "pelvis")[-1] - headings(shot, "pelvis")[400] > 70

    tree, row = clip_row(window, "Wave")
    way = lanes.viewport().mapToGlobal(in_lane(window, lanes.gaits, 60)) - tree.mapToGlobal(row)
    drag(tree, row, (way.x(), way.y()))
    menu = QApplication.activePopupWidget()
    click(menu, menu.actionGeometry(menu.actions()[0]).center())
    assert places(settle(window), "hand_r")[82, 0, 2] > places(shot, "hand_r")[82, 0, 2] + 0.3

    click(lanes.viewport(), in_lane(window, lanes.speed, 120))
    window.show_panel("Layers")
    press_button(window, "layer.add_look")
    done, project = settle(window), controller.project
    assert (headings(done, "head") - headings(shot, "head"))[150] > 15 and done.worst_slide < 1e-3

    view = window.viewport
    controller.run("view.frame_path")
    point = project.path(controller.walk.path).points[1].position
    x, y = np.ravel((view.picture() and view.moment().camera).project(np.array(point)))[:2]
    drag(view, QPoint(round(x), round(y)), (25, 8))
    moved = settle(window)
    assert controller.project.path(controller.walk.path).points[1].position != point
    assert moved.point_frames[last] == pytest.approx(400) and places(moved, "hand_r")[82, 0, 2] > 1.3
    press(window, "Ctrl+Z")
    assert controller.project is project

    with answering(tmp_path / "shot.gait"):
        press(window, "Ctrl+S")
    again = window_for()
    with answering(tmp_path / "shot.gait"):
        press(again, "Ctrl+O")
    qtbot.waitUntil(lambda: again.controller.walk is not None, timeout=30_000)
    assert again.controller.project.walks == project.walks and again.controller.project.paths == project.paths
    assert np.array_equal(places(settle(again), *JOINTS), places(done, *JOINTS))
    assert [lane.title for lane in again.shot.layers] == ["Wave", "Look"]


def test_the_lanes_look_the_same_playing_as_paused_whatever_has_changed(window_for):
    window = window_for(full_shot())
    controller = window.controller
    controller.show_walk(WALK)

    def picture(playing):
        (controller.play if playing else controller.pause)()
        settle(window)
        controller.set_frame(30.0)
        return window.shot.grab().toImage()

    before = picture(True)
    for change in (
        lambda: controller.edit("Fade", lambda project: set_layer(project, WALK, "Wave", fade_in=1.0)),
        lambda: controller.select(step_key=("foot_ik_l", 0.0)),
        lambda: window.axis.set_range(10, 60),
    ):
        change()
        now = picture(True)
        assert now != before and now == picture(False)
        before = picture(True)


def test_keys_in_a_foot_lane_split_a_plant_and_join_it_again(window_for):
    window = window_for(straight(1.0, 5.0))
    window.controller.show_walk(WALK)
    before, walks = settle(window), window.controller.project.walks
    plant, lane = before.footprints[2], window.shot.feet[0]
    frame = next(at for at in before.clip.curves["foot_ik_l.location.x"].frames if at > plant.start + 8)
    window.axis.show_range(plant.start - 10, plant.end + 10)
    click(window.shot.viewport(), in_lane(window, lane, frame))
    press(window, "2")
    assert [each.start for each in settle(window).footprints[2:4]] == [plant.start, frame]
    press(window, "1")
    assert settle(window).footprints[2].end < frame and settle(window).footprints[3].start > plant.end
    keys = window.controller.preview.clip.curves["foot_ik_l.location.x"].frames
    assert "holds nothing" in lane.tip_at(keys[keys > frame][0]) and not lane.tip_at(plant.start)
    press(window, "3")
    assert window.controller.project.walks == walks
