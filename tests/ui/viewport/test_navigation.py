from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from gaitstudio.ui import native_keys
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.overlay import Overlay
from tests.support.real_input import click, press
from tests.support.small_projects import walking_biped
from tests.support.viewing import joint_place, picture_of, pixel_of, stroke

Button, Held = Qt.MouseButton, Qt.KeyboardModifier
SKY = QPoint(100, 70)


@pytest.mark.parametrize("orthographic", [False, True])
def test_framing_is_tight_and_a_ray_goes_through_what_is_seen_there(orthographic):
    points = np.random.default_rng(0).normal(size=(40, 3)) * [5, 1, 2] + 30
    camera = Camera(orthographic=orthographic, width=800, height=400).framing(points, 0.8)
    pixels = camera.project(points)
    assert np.abs(pixels / [400, 200] - 1).max() == pytest.approx(0.8)
    origin, direction = camera.ray(pixels[0])
    assert np.cross(points[0] - origin, direction) == pytest.approx(0, abs=1e-9)


def test_what_is_behind_the_eye_has_no_pixel():
    camera = Camera()
    assert np.isnan(camera.project(camera.eye + camera.axes[2])).all()
    assert np.isfinite(replace(camera, orthographic=True).project(camera.eye + camera.axes[2])).all()


@pytest.mark.parametrize(
    ("keymap", "button", "held", "changes"),
    [
        ("blender", Button.MiddleButton, Held.NoModifier, "yaw"),
        ("blender", Button.MiddleButton, Held.ShiftModifier, "target"),
        ("blender", Button.MiddleButton, Held.ControlModifier, "distance"),
        ("blender", Button.LeftButton, Held.NoModifier, "yaw"),
        ("blender", Button.LeftButton, Held.AltModifier | Held.ShiftModifier, "target"),
        ("blender", Button.LeftButton, Held.AltModifier | Held.ControlModifier, "distance"),
        ("maya", Button.LeftButton, Held.AltModifier, "yaw"),
        ("maya", Button.MiddleButton, Held.AltModifier, "target"),
        ("maya", Button.RightButton, Held.AltModifier, "distance"),
    ],
)
def test_a_drag_navigates_as_in_the_users_own_program(view, keymap, button, held, changes):
    view.controller.set_session(keymap=keymap)
    before = view.moment().camera
    stroke(view, [SKY, SKY + QPoint(60, 30)], button, held)
    after = view.moment().camera
    moved = [name for name in ("yaw", "target", "distance") if np.any(getattr(before, name) != getattr(after, name))]
    assert moved == [changes]
    assert not view.controller.history.can_undo


def test_panning_keeps_the_scene_under_the_pointer(view):
    target = view.moment().camera.target
    before = pixel_of(view, target)
    stroke(view, [SKY, SKY + QPoint(60, 30)], modifier=Held.ShiftModifier)
    assert pixel_of(view, target) - before == QPoint(60, 30)


def test_the_wheel_zooms_towards_the_pointer(view):
    press(view, "Home")
    before, at = view.moment().camera, QPointF(500, 300)
    point = before.unproject(np.array([500.0, 300.0]))
    turn = QWheelEvent(
        at, at, QPoint(), QPoint(0, 240), Button.NoButton, Held.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(view, turn)
    assert view.moment().camera.distance < 0.8 * before.distance
    assert pixel_of(view, point) == at.toPoint()


@pytest.mark.parametrize(("phase", "zooms"), [("NoScrollPhase", True), ("ScrollUpdate", False)])
def test_on_a_mac_a_wheel_zooms_and_two_fingers_orbit(view, monkeypatch, phase, zooms):
    monkeypatch.setattr(native_keys, "SYSTEM", "darwin")
    kinds = QPointingDevice.DeviceType.TouchPad, QPointingDevice.PointerType.Finger
    device = QPointingDevice("trackpad or mouse", 7, *kinds, QPointingDevice.Capability.Scroll, 2, 3)
    before, at, source = view.moment().camera, QPointF(500, 300), Qt.MouseEventSource.MouseEventNotSynthesized
    turn = QPoint(0, 40), QPoint(0, 240), Button.NoButton, Held.NoModifier, Qt.ScrollPhase[phase], False
    QApplication.sendEvent(view, QWheelEvent(at, at, *turn, source, device))
    after = view.moment().camera
    assert (after.distance < before.distance, after.pitch == before.pitch) == (zooms, zooms)


def test_front_side_and_top_need_no_number_pad_and_orbiting_brings_perspective_back(view):
    ahead = np.diff(view.controller.preview.track.position[:2], axis=0)[0]
    ahead /= np.linalg.norm(ahead)
    for key, row, expected in [("1", 2, ahead), ("3", 0, ahead), ("7", 2, [0, 0, 1])]:
        press(view, key)
        assert view.moment().camera.orthographic
        assert view.moment().camera.axes[row] == pytest.approx(expected, abs=0.15)
    stroke(view, [SKY, SKY + QPoint(20, -30)], Button.MiddleButton)
    assert not view.moment().camera.orthographic
    press(view, "5")
    assert view.moment().camera.orthographic


def test_a_click_on_an_axis_in_the_corner_looks_along_it(view):
    camera = view.moment().camera
    click(view, QPoint(40, view.height() - 40) + QPoint(*(camera.axes[:2, 0] * [23, -23]).astype(int).tolist()))
    assert view.moment().camera.axes[2] == pytest.approx([1, 0, 0])


def test_a_followed_character_stays_in_the_middle_and_a_framed_path_stays_still(view):
    controller, body = view.controller, view.controller.project.rig.body
    press(view, "F")
    controller.set_frame(controller.frame_range[1] * 0.7)
    picture_of(view)
    assert abs(pixel_of(view, joint_place(view, body)).x() - view.width() / 2) < 60
    press(view, "Home")
    camera = view.moment().camera
    controller.set_frame(3.0)
    picture_of(view)
    pixels = view.moment().camera.project(controller.preview.track.position)
    assert (view.moment().camera.target == camera.target).all()
    assert ((pixels > 0) & (pixels < [view.width(), view.height()])).all()


def test_switching_follow_on_glides_to_the_character(view, qtbot):
    press(view, "Home", "Shift+F")
    body = view.controller.project.rig.body
    assert view.navigator.gliding
    qtbot.waitUntil(lambda: not view.navigator.gliding, timeout=20_000)
    assert abs(pixel_of(view, joint_place(view, body)).x() - view.width() / 2) < 15


def test_an_overlay_gets_its_keys_before_the_shortcuts(view):
    class Greedy(Overlay):
        def key(self, event):
            return event.key() == Qt.Key.Key_7

    view.add_overlay(Greedy())
    press(view, "7")
    assert not view.moment().camera.orthographic
    press(view, "1")
    assert view.moment().camera.orthographic


def test_baking_and_reverting_leave_the_camera_where_it_is(window_for):
    window = window_for(walking_biped())
    controller, view = window.controller, window.viewport
    controller.set_frame(60)
    before = view.picture() and view.moment().camera
    for action in ("walk.bake", "walk.revert"):
        assert controller.run(action)
        controller.wait()
        after = view.picture() and view.moment().camera
        # It follows a walk's root but a bake's hips, which are centimetres apart.
        assert [*after.eye, *after.target] == pytest.approx([*before.eye, *before.target], abs=0.05)


def test_showing_another_clip_keeps_the_users_angle_and_finds_the_character(view):
    controller = view.controller
    controller.set_frame(controller.frame_range[1])
    press(view, "3", "F", "Shift+F")
    before = view.moment().camera
    controller.show_clip("Run")
    controller.wait()
    after, at = view.moment().camera, pixel_of(view, joint_place(view, controller.project.rig.body))
    assert (after.yaw, after.distance) == (before.yaw, before.distance)
    assert (at - view.rect().center()).manhattanLength() < 80
