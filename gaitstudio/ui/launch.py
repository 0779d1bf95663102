"""Starts Qt and opens the window."""

import ctypes
import os
import signal
import sys
import threading
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.document import Document
from gaitstudio.ui.icons import icon
from gaitstudio.ui.main_window import MainWindow
from gaitstudio.ui.runtime import finish_startup
from gaitstudio.ui.theme import apply_font_and_palette, apply_style_sheet
from gaitstudio.ui.viewport.view import prepare_gl
from gaitstudio.ui.window.samples import BIPED, sample_project

_DIALOG_POLL_MILLISECONDS = 200
_FIRST_FRAME_MILLISECONDS = 500  # the longest wait for it: a minimised window draws none
_FIRST_FILE = "first_file"  # a property of the window until it opens anything. Empty stands for the sample
_WINDOWS_ID = "GaitStudio.GaitStudio"
_NO_SCREEN = "gaitstudio: there is no display for the window. `gaitstudio --help` lists the commands that need none."


class _Application(QApplication):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    window: MainWindow | None = None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.window:
            open_when_free(self.window, Path(event.file()))
            return True
        return super().event(event)


def run_window(file: str | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        print(_NO_SCREEN, file=sys.stderr)  # Qt would abort, and blame a missing library
        return 2
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    prepare_gl()
    _leave_pythons_taskbar_button()
    # Qt is told of the file, or macOS would hand it over a second time, as an event.
    app = _Application([*sys.argv[:1], *([file] if file else [])])
    app.setWindowIcon(icon("gaitstudio"))
    app.setApplicationName("Gait Studio")
    app.setDesktopFileName("gaitstudio")
    apply_font_and_palette(app)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C; the recovery file stays
    window = open_window(Path(file) if file else None)
    sys.excepthook = window.crash_guard.handle
    threading.excepthook = lambda failure: (
        failure.exc_value and sys.excepthook(failure.exc_type, failure.exc_value, None)
    )
    app.window = window
    finish_startup()
    return app.exec()


def open_when_free(window: MainWindow, file: Path) -> None:
    """A file may be double-clicked at any time, also in the middle of a save or of a question about other work."""
    if window.property(_FIRST_FILE) == "":  # macOS starts the program first, and then names the file
        window.setProperty(_FIRST_FILE, str(file))
    elif QApplication.activeModalWidget() or window.property(_FIRST_FILE):
        QTimer.singleShot(_DIALOG_POLL_MILLISECONDS, window, partial(open_when_free, window, file))
    else:
        window.files.open(file)


def _leave_pythons_taskbar_button() -> None:
    """Windows would show the interpreter's icon, and group the window with other Python programs."""
    if sys.platform == "win32" and not getattr(sys, "frozen", False):
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(_WINDOWS_ID)


def open_window(file: Path | None) -> MainWindow:
    """The window comes first, and then the file, or without one the sample, already walking."""
    controller = Controller()
    window = MainWindow(controller)
    apply_style_sheet(cast(QApplication, QApplication.instance()))
    window.setProperty(_FIRST_FILE, str(file or ""))
    window.show()

    def go_on() -> None:
        first = window.property(_FIRST_FILE)
        window.setProperty(_FIRST_FILE, None)
        if not first:
            sample = sample_project(BIPED)
            controller.open(sample, Document(sample, name=BIPED))
            controller.wait()
            controller.play()
        if not window.recovery.offer() and first:
            window.files.open(Path(first))

    soon = QTimer(window, singleShot=True)
    soon.timeout.connect(go_on)
    soon.start(_FIRST_FRAME_MILLISECONDS)
    if canvas := window.viewport.canvas:
        canvas.frameSwapped.connect(lambda: soon.isActive() and soon.start(0), Qt.ConnectionType.SingleShotConnection)
    return window
