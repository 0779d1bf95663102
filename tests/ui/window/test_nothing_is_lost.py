"""Work that is not yet in the project, such as a drive or a creature's design, survives what interrupts it."""

import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from gaitstudio.jobs.importing import import_terrain
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import creature_project
from gaitstudio.model.references import Kind
from gaitstudio.rig.creatures.design import Design
from gaitstudio.ui.stepping.builder_dialog import BuilderDialog
from gaitstudio.ui.window import importing
from tests.support.answers import answering
from tests.support.real_input import click


@pytest.fixture
def window(window_for):
    return window_for(creature_project(Design()))


def drive_off(qtbot, window):
    window.controller.run("step.drive")
    qtbot.keyPress(window.viewport, Qt.Key.Key_W)
    pressed = window.controller.frame
    qtbot.waitUntil(lambda: window.controller.frame > pressed + 12, timeout=60_000)


def test_closing_during_a_drive_asks_first(qtbot, window):
    drive_off(qtbot, window)
    with answering("Cancel"):
        assert not window.close()
    assert "Drive" in window.controller.project.walks


def test_saving_during_a_drive_saves_it(qtbot, window, tmp_path):
    drive_off(qtbot, window)
    with answering(tmp_path / "driven.gait"):
        window.controller.run("file.save")
    assert "Drive" in open_file(tmp_path / "driven.gait").project.walks


def test_a_slow_import_during_a_drive_keeps_both(qtbot, window, tmp_path, monkeypatch):
    started, turns, timer = threading.Event(), threading.Semaphore(0), QTimer(window, interval=10)
    timer.timeout.connect(lambda: started.is_set() and turns.release())
    timer.start()

    def slowly(*given, **how):
        """Lasts until the window has gone on for several frames."""
        started.set()
        assert all(turns.acquire(timeout=60) for _ in range(8))
        return import_terrain(*given, **how)

    monkeypatch.setattr(importing, "import_terrain", slowly)
    (tmp_path / "floor.obj").write_text("v -9 0 -9\nv 0 0 9\nv 9 0 -9\nf 1 2 3\n")
    drive_off(qtbot, window)
    assert window.importing.bring_in(Kind.TERRAIN, tmp_path / "floor.obj")
    project = window.controller.project
    assert "Drive" in project.walks and "floor" in project.terrains


def test_the_builder_keeps_its_design_if_the_question_about_unsaved_work_is_cancelled(qtbot, window):
    window.controller.run("clip.new")
    window.controller.run("step.build")
    dialog = window.findChild(BuilderDialog)
    qtbot.waitUntil(dialog.isVisible)
    dialog.fields["legs"].entered.emit(9)
    with answering("Cancel"):
        click(dialog.build_button)
    assert dialog.isVisible() and window.controller.dirty
    with answering("Discard"):
        click(dialog.build_button)
    assert len(window.controller.project.rig.legs) == 9 and QApplication.activeModalWidget() is None
