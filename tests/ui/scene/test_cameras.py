"""Cameras in the real window."""

from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication

import gaitstudio
from gaitstudio.controller.items import pick
from gaitstudio.edits.cameras import add_camera, cut_to
from gaitstudio.edits.scene_clock import set_scene_rate
from gaitstudio.model.references import Kind
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.number import NumberField
from gaitstudio.ui.window.transport import Transport
from tests.support.company import alone, among, click_row, crossing, find_command, joint_of, settle, type_into
from tests.support.real_input import click
from tests.support.viewing import picture_of, pixel_of, stroke

WIDE = {"camera.location.y": -9.0, "camera.location.z": 1.5}
SIDE = {"camera.location.x": 3.0, "camera.location.y": 1.0, "camera.location.z": 1.5, "camera.rotation.z": np.pi / 2}


def two_cameras():
    return add_camera(add_camera(crossing(), "Wide", WIDE)[0], "Side", SIDE)[0]


def eye(window):
    return window.viewport.moment().camera.eye


def orbit(window):
    stroke(window.viewport, [QPoint(x, 70) for x in (300, 330, 360, 390)])
    settle(window)


def test_a_camera_from_the_view_sees_what_the_view_did(window_for):
    window = window_for(crossing())
    window.viewport.picture()
    places = [joint_of(window, actor, "head") for actor in ("Ann", "Bob")]

    def in_heights():
        view = window.viewport.moment().camera
        return (view.project(np.array(places)) - [view.width / 2, view.height / 2]) / view.height

    before = in_heights()
    find_command(window, "new camera from")
    view = window.viewport.moment().camera
    assert view.through == "Camera" and window.side_tabs.current == "Camera"
    assert in_heights() == pytest.approx(before, abs=0.002)
    window.controller.undo()
    assert not window.controller.project.cameras and not window.viewport.moment().camera.through


def test_a_camera_from_a_view_that_cuts_walls_away_stands_inside_them(window_for):
    sides = [((x - 0.1, -8, 0), (x + 0.1, 8, 6)) for x in (-2, 2)]
    window = window_for(among(*sides, *(((-2, y - 0.1, 0), (2, y + 0.1, 6)) for y in (-6, 6))))
    settle(window)
    window.viewport.picture()
    assert (np.abs(eye(window)[:2]) > [2, 6]).any()
    find_command(window, "new camera from")
    view = window.viewport.moment().camera
    assert view.through == "Camera" and (np.abs(view.eye[:2]) < [1.9, 5.9]).all()
    head = view.project(joint_of(window, "Ann", "head"))
    assert (head > 0).all() and (head < [view.width, view.height]).all()


def test_with_a_camera_selected_the_range_button_sets_the_scenes_clock(window_for):
    window = window_for(two_cameras())
    click_row(window, Kind.CAMERA, "Wide")
    click(window.transport.length)
    assert window.side_tabs.current == "Scene" and not window.controller.run("clip.settings")


def test_navigating_frames_the_camera_in_one_step_and_keys_it_once_it_has_keys(window_for):
    window = window_for(two_cameras())
    controller = window.controller
    click_row(window, Kind.CAMERA, "Wide")
    controller.run("camera.look_through")
    solved = controller.solved
    orbit(window)
    first = eye(window)
    assert len(controller.history.commands) == 1 and not controller.clip.curves and controller.solved is solved
    assert np.linalg.norm(first - [0, -9, 1.5]) > 1
    controller.run("camera.key")
    controller.scrub(60.0)
    orbit(window)
    assert controller.clip.curves["camera.location.x"].frames.tolist() == [0, 60]
    assert np.linalg.norm(eye(window) - first) > 1
    controller.scrub(0.0)
    assert eye(window) == pytest.approx(first)
    controller.go_to_step(0)
    assert eye(window) == pytest.approx([0, -9, 1.5])


def test_a_lone_walk_is_filmed_through_its_camera_as_a_script_would(window_for, tmp_path, monkeypatch):
    window = window_for(alone())
    find_command(window, "new camera from")
    orbit(window)

    def fill_in():
        dialog = QApplication.activeModalWidget()
        dialog.format.setCurrentText("PNG of this frame")
        dialog.pixels.setValue(200)
        dialog.accept()

    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / "window.png")
    QTimer.singleShot(0, fill_in)
    window.controller.run("file.export_viewport")
    gaitstudio.playblast(window.controller.project, tmp_path / "script.png", width=200, frames=(0, 0))
    assert (tmp_path / "window.png").read_bytes() == (tmp_path / "script.png").read_bytes()


def test_a_locked_camera_stays_and_the_view_goes_free(window_for):
    window = window_for(two_cameras())
    click_row(window, Kind.CAMERA, "Wide")
    window.controller.run("camera.look_through")
    click(window.side_tabs.open("Camera").field("Locked"), QPoint(8, 8))
    project = window.controller.project
    orbit(window)
    assert window.controller.project is project and not window.viewport.moment().camera.through


def test_the_editors_change_a_cameras_keys_on_the_scenes_frames(window_for):
    window = window_for(two_cameras().with_scene(fps=Fraction(24), first_frame=1001.0))
    controller = window.controller
    click_row(window, Kind.CAMERA, "Side")
    controller.scrub(1025.0)
    assert controller.frame == pytest.approx(30) and controller.editor_range[0] == 1001
    controller.run("camera.key")
    controller.scrub(1049.0)
    type_into(window, window.side_tabs.open("Camera").field("Lens"), "85")
    lens = controller.project.camera("Side").keys.curves["lens"]
    assert (lens.frames.tolist(), lens.values.tolist()) == ([1025, 1049], [35, 85])
    controller.select(keys={"lens": lens.ids[1:]})
    window.show_panel("Key")
    settle(window)
    assert "85.0 mm" in [field.text() for field in window.side_tabs.findChildren(NumberField) if field.isVisible()]
    assert controller.run("key.delete")
    assert controller.project.camera("Side").keys.curves["lens"].frames.tolist() == [1025]
    assert "Side" not in controller.project.clips


def test_a_camera_is_picked_and_moved_in_the_viewport(window_for):
    window = window_for(two_cameras())
    view = window.viewport
    view.picture()
    click(view, pixel_of(view, (3, 1, 1.5)))
    assert window.controller.session.camera == "Side"
    assert view.subject(view.moment()).pivot == pytest.approx([3, 1, 1.5])


def test_playback_obeys_the_cuts_and_a_cut_is_dragged_on_its_lane(window_for):
    window = window_for(cut_to(two_cameras(), "Side", 60.0, 0.0))
    controller, shot = window.controller, window.shot
    settle(window)
    controller.run("camera.look_through_cuts")

    def seen(frame):
        controller.set_frame(frame)
        return window.viewport.moment().camera.through

    assert [seen(0.0), seen(59.0), seen(60.0)] == ["Wide", "Wide", "Side"]
    assert picture_of(window.viewport)[:, 2].max() < 45  # dark outside the gate
    y = round(shot.cuts.sceneBoundingRect().center().y())
    stroke(shot.viewport(), [QPoint(round(shot.axis.gutter + shot.axis.x(frame)), y) for frame in (60, 70, 80, 90)])
    assert [(cut.frame, cut.camera) for cut in controller.project.scene.cuts] == [(0, "Wide"), (90, "Side")]
    controller.set_frame(120.0)
    assert controller.run("camera.cut_to.0")
    assert [seen(89.0), seen(90.0), seen(120.0)] == ["Wide", "Side", "Wide"]


def test_picking_a_camera_leaves_the_rate_of_the_scene_in_the_transport(window_for):
    window = window_for(set_scene_rate(two_cameras(), Fraction(24)))
    settle(window)
    pick(window.controller, Kind.CAMERA, "Side")
    settle(window)
    assert window.findChild(Transport).length.text().endswith("24 fps")
