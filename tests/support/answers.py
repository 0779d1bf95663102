"""Answers to modal dialogs, given by pressing their real buttons."""

from contextlib import contextmanager

import shiboken6
from PySide6.QtCore import QAbstractEventDispatcher, QObject, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from tests.support.real_input import click


@contextmanager
def whenever_idle(call):
    """For a menu or a dialog that runs a loop of its own: `call` stands in for the user whom that loop waits for."""

    def on_idle():
        if QApplication.activeModalWidget() or QApplication.activePopupWidget():
            QTimer.singleShot(0, owner, call)

    owner, connection = QObject(), QAbstractEventDispatcher.instance().aboutToBlock.connect(on_idle)
    try:
        yield
    finally:
        QObject.disconnect(connection)
        shiboken6.delete(owner)


@contextmanager
def answering(*answers):
    """Each is a button's text for a message box, or a path for a file dialog. Yields the texts that were shown.

    A dialog with no answer left is closed, and fails the test, as does an answer that was never asked for.
    """
    waiting, shown, unexpected = list(answers), [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, QMessageBox | QFileDialog):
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

    with whenever_idle(answer):
        yield shown
    assert not unexpected and not waiting, f"not expected: {unexpected}; never asked: {waiting}"
