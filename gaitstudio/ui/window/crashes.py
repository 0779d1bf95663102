"""An unexpected exception is logged and shown, the work is copied, and the program lives on."""

import platform
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from gaitstudio import __version__
from gaitstudio.controller.controller import Controller
from gaitstudio.errors import Cancelled, GaitError
from gaitstudio.folders import home_folder
from gaitstudio.ui.widgets import dialogs

_MAX_LOG_BYTES = 1_000_000  # a longer one becomes the one old log that is kept


def log_file() -> Path:
    return home_folder() / "gaitstudio.log"


def _append_to_log(details: str) -> bool:
    path = log_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"--- {time.strftime('%Y-%m-%d %H:%M:%S')}\n{details}\n")
    except OSError:
        return False
    return True


class CrashGuard(QObject):
    """Deals with uncaught errors. `handle` is for `sys.excepthook`."""

    _caught = Signal(object)

    def __init__(self, controller: Controller, window: QWidget, save_copy: Callable[[], Path | None]) -> None:
        super().__init__(window)
        self._controller, self._window, self._save_copy = controller, window, save_copy
        self._seen: set[str] = set()
        self.dialog: QMessageBox | None = None
        # Queued, because the exception may come from another thread or from the middle of painting.
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def handle(self, _kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        if not isinstance(error, Cancelled):
            self._caught.emit(error)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, GaitError):
            self._controller.message.emit(str(error))
            return
        place = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
        first_time = place not in self._seen
        self._seen.add(place)
        if not first_time:  # a fault in painting comes back on every frame
            self._controller.message.emit(f"That went wrong again ({type(error).__name__}). The log has the details.")
            return
        versions = f"Gait Studio {__version__}, Python {platform.python_version()}, Qt {qVersion()}, {sys.platform}"
        details = f"{versions}\n{''.join(traceback.format_exception(error))}"
        if sys.stderr:
            print(details, file=sys.stderr)
        logged = _append_to_log(details)
        copy = self._save_copy()
        lines = ["Something went wrong inside Gait Studio. You can go on working."]
        lines += [f"Your unsaved work has been copied to {copy}."] if copy else []
        lines += [f"The details are in {log_file()}."] if logged else []
        if self.dialog is None:
            self._show("\n\n".join(lines), details)
        # Last, because these reach every view, and may meet the same fault.
        self._controller.pause()
        self._controller.cancel_gesture()

    def _show(self, text: str, details: str) -> None:
        box = self.dialog = dialogs.message_box(self._window, "Unexpected Error", text, QMessageBox.Icon.Critical)
        box.setDetailedText(details)
        copy = box.addButton("Copy Details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
        box.setEscapeButton(box.addButton("Continue", QMessageBox.ButtonRole.AcceptRole))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(self._forget_dialog)
        box.open()

    def _forget_dialog(self) -> None:
        self.dialog = None
