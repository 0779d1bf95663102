"""The main job on a real character, with the mouse: fix a contact, walk, retype a key, and read both CSV files."""

import csv

import numpy as np
from PySide6.QtCore import QPointF

from gaitstudio.curves.curve import KeyType
from gaitstudio.maths.arrays import runs
from gaitstudio.model.references import Kind
from gaitstudio.ui.export.dialog import ExportDialog
from tests.journeys.test_main_job import key_in_dope_sheet, press_button
from tests.support.answers import answering
from tests.support.lockstep import Lockstep
from tests.support.real_input import click, drag, press

LEFT_FOOT, PERIOD = "foot_ik_l.location.x", 32


def plotted(window):
    return window.plots.watch.wait().analysis.planted


def export_dialog(window, qtbot):
    qtbot.waitUntil(lambda: any(each.isVisible() for each in window.findChildren(ExportDialog)), timeout=30_000)
    return next(each for each in window.findChildren(ExportDialog) if each.isVisible())


def exported(dialog, file):
    with answering(file):
        click(dialog.export_button)
    with open(file, newline="", encoding="utf-8") as text:
        return np.array([[float(row["contact_l"]), float(row["contact_r"])] for row in csv.DictReader(text)]) == 1


def test_what_she_marks_on_the_knight_is_what_she_gets(window_for, qtbot, shared_data, tmp_path, monkeypatch):
    time = Lockstep(monkeypatch)
    window = window_for()
    controller = window.controller
    with answering(shared_data / "gltf" / "kaykit_knight.glb"):
        press(window, "Ctrl+O")
    tree, row = window.outliner.tree, window.outliner.row(Kind.CLIP, "Walking_A")
    tree.scrollToItem(row)
    click(tree.viewport(), tree.visualItemRect(row).center())
    time.advance(0.1)
    assert runs(plotted(window)[:-1, 1]).tolist() == [[16, 30]]  # on frame 30 its whole sole is over a centimetre up

    # The right foot is to lift two frames sooner.
    lane = window.plots.feet[1]
    edge, sooner = (window.plots.mapFromScene(lane.mapViewToScene(QPointF(frame, 0.5))) for frame in (29.5, 27.5))
    drag(window.plots, edge, (sooner.x() - edge.x(), 0))
    marked = plotted(window).copy()
    assert runs(marked[:-1, 1]).tolist() == [[16, 28]]
    press_button(window, "file.export")
    assert np.array_equal(exported(export_dialog(window, qtbot), tmp_path / "clip.csv"), marked)

    press_button(window, "walk.along_path")
    time.advance(0.5)
    press(window, "Space")
    controller.set_frame(len(controller.current_preview().motion) // 2)
    press(window, "Ctrl+J")
    time.advance(0.1)
    curve = controller.clip.curves[LEFT_FOOT]
    assert np.array_equal(plotted(window), marked) and curve.types[0] == KeyType.EXTREME

    # So is the left: the last key of its hold becomes a normal one.
    last = np.flatnonzero(curve.types == KeyType.JITTER)[-1]
    click(*key_in_dope_sheet(window, LEFT_FOOT, curve.frames[last]))
    press_button(window, "key.type.keyframe")
    marked[round(curve.frames[last - 1]) + 1 : PERIOD, 0] = False
    assert np.array_equal(plotted(window), marked)

    press_button(window, "file.export")
    dialog = export_dialog(window, qtbot)
    assert dialog.subject.text() == "The cycle Walking_A_cycle: frames 0 to 32"
    assert np.array_equal(exported(dialog, tmp_path / "cycle.csv"), marked)

    press_button(window, "file.export")
    click(export_dialog(window, qtbot).whole_walk)
    dialog = export_dialog(window, qtbot)
    assert dialog.subject.text().startswith("The whole walk")
    walk, preview = exported(dialog, tmp_path / "walk.csv"), controller.current_preview()
    assert np.array_equal(walk, preview.planted) and preview.worst_slide < 0.001
    for foot, cycle in zip(walk.T, marked[:-1].T, strict=True):  # clear of the start and the stop
        assert abs(np.median(np.diff(runs(foot))[2:-2]) - cycle.sum()) <= 1
