"""Open a walk cycle, walk it along a path, retype a foot key, undo, bake, and export the contact curves."""

import csv

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from gaitstudio.curves.curve import KeyType
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.motion import world_positions
from gaitstudio.model.references import Kind
from gaitstudio.ui.export.dialog import ExportDialog
from gaitstudio.ui.timeline.row_scroll import ROW_HEIGHT
from gaitstudio.ui.widgets.actions import ActionButton
from tests.support.answers import answering
from tests.support.lockstep import Lockstep
from tests.support.real_input import click, press

LEFT_FOOT = "foot_ik_l.location.x"
CYCLE_FRAMES, CYCLE_METRES = 32, 1.36  # as the sample was keyed


def press_button(window, action_id):
    QApplication.processEvents()
    click(next(each for each in window.findChildren(ActionButton, action_id) if each.isVisible()))


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def brightness_at_joint(window, name):
    controller = window.controller
    skeleton, pose = controller.project.rig.skeleton, controller.preview.motion.at(np.array([controller.frame]))
    picture = pixels(window.viewport)
    place = world_positions(skeleton, pose, [skeleton.index(name)])[0]
    x, y = np.ravel(window.viewport.moment().camera.project(place))[:2] * window.devicePixelRatioF()
    return picture[round(y), round(x)].mean(), np.median(picture)


def key_in_dope_sheet(window, channel, frame):
    rows = window.editors.editing.channels.rows
    index = next(index for index, row in enumerate(rows) if row.target and channel in row.channels)
    top = window.editors.tree.rows.top_of(index)
    return window.editors.dope_sheet, QPoint(round(window.axis.x(frame)), top + ROW_HEIGHT // 2)


def test_the_main_job(window_for, monkeypatch, tmp_path):
    time = Lockstep(monkeypatch)
    window = window_for()
    controller = window.controller
    with answering(biped_file()):
        press(window, "Ctrl+O")
    assert "Walk Along a Path" in window.banner.label.text()
    tree = window.outliner.tree
    for name in ("Run", "Walk"):
        click(tree.viewport(), tree.visualItemRect(window.outliner.row(Kind.CLIP, name)).center())
        assert controller.session.clip == name

    press_button(window, "walk.along_path")
    time.advance(0.5)
    assert controller.frame == 15
    press(window, "Space")
    walk = controller.current_preview()
    assert not controller.playing and window.banner.isHidden() and walk.worst_slide < 0.001
    head, background = brightness_at_joint(window, "head")
    assert head > background + 40, "the viewport drew no character where its head is"

    # The last key of the left foot's hold becomes a normal one, so that foot lifts sooner in every stride.
    controller.set_frame(len(walk.motion) // 2)
    press(window, "Ctrl+J")
    time.advance(0.1)
    curve = controller.clip.curves[LEFT_FOOT]
    assert {KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME} <= set(curve.types.tolist())
    last = np.flatnonzero((curve.types[:-1] == KeyType.JITTER) & (curve.types[1:] == KeyType.KEYFRAME))[0]
    plots_before = pixels(window.plots)
    click(*key_in_dope_sheet(window, LEFT_FOOT, curve.frames[last]))
    press_button(window, "key.type.keyframe")
    assert controller.clip.curves[LEFT_FOOT].types[last] == KeyType.KEYFRAME
    shorter = controller.current_preview().planted.sum(axis=0) - walk.planted.sum(axis=0)
    strides, lost = np.diff(walk.planted[:, 0]).sum() / 2, curve.frames[last] - curve.frames[last - 1]
    assert abs(shorter[0] + strides * lost) <= lost + strides / 2 and abs(shorter[1]) <= 1
    time.advance(0.1)
    assert not np.array_equal(pixels(window.plots), plots_before)
    press(window, "Ctrl+Z")
    assert np.array_equal(controller.current_preview().planted, walk.planted)

    press_button(window, "walk.bake")
    assert controller.walk is None and {"contact_l", "contact_r"} <= set(controller.clip.curves)
    baked = controller.current_preview()
    press_button(window, "file.export")
    time.settle()
    with answering(tmp_path / "contacts.csv"):
        click(window.findChild(ExportDialog).export_button)

    with open(tmp_path / "contacts.csv", newline="", encoding="utf-8") as file:
        table = list(csv.DictReader(file))
    assert len(table) == len(baked.motion)
    assert np.allclose([float(row["time"]) for row in table], np.arange(len(table)) / 30, atol=1e-4)
    down = np.array([[float(row["contact_l"]), float(row["contact_r"])] for row in table])
    assert set(down.ravel()) == {0, 1} and down.any(axis=1).all(), "a walk always has a foot on the ground"
    assert np.all(np.abs(down[60:-60].mean(axis=0) - 0.6) < 0.1), "between the stands at either end"
    # Judged on the skeleton itself: while a foot is down, its heel or its toe stays put; while it is up, it moves on.
    skeleton = controller.project.rig.skeleton
    for side, contact in zip("lr", down.T.astype(bool), strict=True):
        foot = world_positions(
            skeleton, baked.motion, [skeleton.index(f"{joint}_{side}") for joint in ("foot", "ball")]
        )
        speed = np.linalg.norm(np.diff(foot, axis=0), axis=2).min(axis=1) * 30
        assert np.median(speed[contact[1:] & contact[:-1]]) < 0.02 and np.median(speed[~contact[1:]]) > 1.0
        landings = np.flatnonzero(contact[1:] & ~contact[:-1])[1:-4] + 1  # without the start and the stop
        assert np.abs(np.diff(landings) - CYCLE_FRAMES).max() <= 1
        assert abs(np.linalg.norm(np.diff(foot[landings, 0], axis=0), axis=1).mean() - CYCLE_METRES) < 0.08
