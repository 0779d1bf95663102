"""A solve or a save that takes long shows itself, can be stopped, and never freezes the window."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog, QPushButton

from gaitstudio.controller.document import Document
from gaitstudio.controller.subject import Subject
from gaitstudio.edits.actors import add_actor
from gaitstudio.edits.walks import set_unpack
from gaitstudio.formats import project_file
from tests.support.small_projects import biped_walk


@contextmanager
def cancelling(when_stopping=lambda: None):
    """Presses Cancel in the progress dialog, once there is one."""

    def press():
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog):
            if dialog.labelText() == "Stopping…":
                when_stopping()
            dialog.findChild(QPushButton).click()

    timer = QTimer(interval=10)
    timer.timeout.connect(press)
    timer.start()
    yield
    timer.stop()


@pytest.fixture
def stuck(window_for, monkeypatch):
    """A window whose newest edit is being solved until the event is set."""
    project, walk = biped_walk()
    window, release, solve = window_for(project), threading.Event(), Subject.preview

    def slow(subject, cache, cancel):
        while not release.wait(0.01):
            cancel()
        return solve(subject, cache, cancel)

    monkeypatch.setattr(Subject, "preview", slow)
    window.controller.edit("Stride", lambda project: set_unpack(project, walk, stride_share=0.9))
    yield window, release
    release.set()


def test_nobody_is_drawn_at_rest_while_his_first_solve_is_awaited(stuck):
    window, release = stuck
    controller, first = window.controller, window.controller.preview
    controller.edit("Add Actor", lambda project: add_actor(project, biped_walk()[0], "Bob")[0].as_actor("Bob"))
    moment = window.viewport.moment()
    assert moment.preview is first and moment.stage.visible and not moment.others
    controller.open(biped_walk()[0])
    assert not window.viewport.moment().stage.visible
    release.set()
    controller.wait()
    assert window.viewport.moment().stage.visible and window.viewport.moment().preview is not None


def test_a_slow_solve_is_stopped_and_resumed_from_the_status_line(stuck, qtbot):
    window, release = stuck
    controller, button, before = window.controller, window.status.solving.button, window.controller.preview
    qtbot.waitUntil(button.isVisible)
    assert button.text() == "Stop"
    button.click()
    controller.recompute.wait()
    assert not controller.busy and controller.preview is before
    assert "out of date" in window.status.line.text and button.text() == "Solve"

    release.set()
    button.click()
    controller.wait()
    assert controller.preview is not before and controller.preview_error is None and not button.isVisible()


def test_a_bake_after_a_stop_takes_the_walk_as_it_is_now(stuck):
    window, release = stuck
    controller, before = window.controller, window.controller.preview
    controller.stop_solving()
    release.set()
    assert controller.current_preview() is not before


def test_a_bake_that_waits_for_the_solve_can_be_cancelled(stuck):
    controller = stuck[0].controller
    with cancelling():
        assert not controller.run("walk.bake")
    assert [command.label for command in controller.history.commands] == ["Stride"]


def test_a_cancelled_save_leaves_the_old_file(window_for, monkeypatch, tmp_path):
    window, path, pressed = window_for(biped_walk()[0]), tmp_path / "a.gait", threading.Event()
    path.write_bytes(b"old")
    window.controller.set_document(Document.at(None, path))
    monkeypatch.setattr(project_file, "project_bytes", lambda *_: pressed.wait(30) and b"new")
    with cancelling(when_stopping=pressed.set):
        assert not window.files.save()
    assert path.read_bytes() == b"old" and window.controller.dirty
