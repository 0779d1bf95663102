"""Answers to modal dialogs, given by pressing their real buttons."""

from contextlib import contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from tests.support.real_input import click


@contextmanager
def answering(*answers):
    """Each is a button's text for a message box, or a path for a file dialog. Yields the texts that were shown.

    A dialog with no answer left is closed, and fails the test, as does an answer that was never asked for.
    """
    waiting, shown, unexpected = list(answers), [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if not timer.isActive() or not isinstance(dialog, QMessageBox | QFileDialog):
            return
        shown.append(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())
        reply = waiting.pop(0) if waiting else None
        if isinstance(dialog, QFileDialog) and reply is not None:
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
            dialog.accept()
        elif isinstance(dialog, QMessageBox) and (found := [each for each in dialog.buttons() if each.text() == reply]):
            click(found[0])
        else:
            unexpected.append(shown[-1])
            dialog.close()

    timer = QTimer(interval=20)
    # From a timer of its own, because Qt does not fire a timer again while its last call is still in a dialog.
    timer.timeout.connect(lambda: QTimer.singleShot(0, timer, answer))
    timer.start()
    try:
        yield shown
    finally:
        timer.stop()
        timer.deleteLater()
    assert not unexpected and not waiting, f"not expected: {unexpected}; never asked: {waiting}"
