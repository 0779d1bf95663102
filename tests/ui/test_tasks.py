import threading
import time

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QProgressDialog, QPushButton

from gaitstudio.errors import GaitError
from gaitstudio.ui.tasks import run_task
from tests.support.real_input import click


def test_long_work_shows_its_progress_and_can_be_cancelled(qapp):
    done, seen = [], []

    def work(cancel, progress):
        progress(0.25, "A quarter")
        for _ in range(3000):
            time.sleep(0.01)
            cancel()

    def press_cancel():
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog) and dialog.value() > 0:
            seen.append(dialog.value() / dialog.maximum())
            click(dialog.findChild(QPushButton))

    watcher = QTimer(interval=20, timeout=press_cancel)
    watcher.start()
    assert not run_task(None, "Working", work, done.append)
    watcher.stop()
    assert seen[0] == 0.25 and not done and QApplication.activeModalWidget() is None


def test_a_users_error_is_reported_and_a_bug_is_raised(qapp):
    def refuse(cancel, progress):
        raise GaitError("No good.")

    said = []
    assert not run_task(None, "Working", refuse, failed=said.append) and said == ["No good."]
    with pytest.raises(ZeroDivisionError):
        run_task(None, "Working", lambda cancel, progress: 1 / 0)


def test_a_dialog_cannot_be_closed_under_its_own_task(qtbot):
    dialog, tried = QDialog(), threading.Event()
    qtbot.addWidget(dialog)
    dialog.show()
    QTimer.singleShot(0, lambda: (dialog.close(), tried.set()))
    assert run_task(dialog, "Working", lambda *_: tried.wait(10)) and dialog.isVisible()
    assert dialog.close()
