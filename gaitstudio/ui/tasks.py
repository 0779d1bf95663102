"""Long work on a thread of its own, with progress and a Cancel button."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar

import shiboken6
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QObject, Qt
from PySide6.QtWidgets import QDialog, QProgressDialog, QWidget

from gaitstudio.errors import Cancel, Cancelled, GaitError
from gaitstudio.ui.widgets import dialogs

_Result = TypeVar("_Result")
_QUIET_SECONDS = 0.4  # work that ends sooner shows no dialog
_POLL_SECONDS = 0.015
_STEPS = 1000


class Progress(Protocol):
    def __call__(self, share: float, text: str = "", /) -> None: ...


class _Task(threading.Thread, Generic[_Result]):
    def __init__(self, work: Callable[[Cancel, Progress], _Result]) -> None:
        super().__init__(name="task", daemon=True)
        self._work = work
        self.cancelled = False
        self.share: float | None = None
        self.text = ""
        self.result: _Result
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self.result = self._work(self._cancel, self._progress)
        except BaseException as error:  # raised again on the window's thread
            self.error = error

    def _cancel(self) -> None:
        if self.cancelled:
            raise Cancelled

    def _progress(self, share: float, text: str = "", /) -> None:
        self.share, self.text = share, text


class _RefusesClose(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if closing := event.type() == QEvent.Type.Close:
            event.ignore()
        return closing


@contextmanager
def _kept_open(parent: QWidget | None) -> Iterator[None]:
    """A dialog that closed while it waits would be deleted under the code that goes on after the wait."""
    guard = _RefusesClose()
    if parent is not None and isinstance(dialog := parent.window(), QDialog):
        dialog.installEventFilter(guard)
    try:
        yield
    finally:
        shiboken6.delete(guard)


def run_task(
    parent: QWidget | None,
    title: str,
    work: Callable[[Cancel, Progress], _Result],
    done: Callable[[_Result], object] | None = None,
    failed: Callable[[str], object] | None = None,
    abandon: bool = False,
) -> bool:
    """Keep the window painting, but deaf to input, until the work ends. Says whether it succeeded.

    With `abandon`, for work that changes nothing, Cancel returns at once and the result is thrown away.
    """
    task = _Task(work)
    task.start()
    quiet_until = time.monotonic() + _QUIET_SECONDS
    with _kept_open(parent):
        while task.is_alive() and time.monotonic() < quiet_until:
            task.join(_POLL_SECONDS)
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        if task.is_alive():
            _wait_with_dialog(parent, title, task, abandon)
    if isinstance(task.error, Cancelled) or (abandon and task.cancelled):
        return False
    if isinstance(task.error, GaitError):
        if failed:
            failed(str(task.error))
        else:
            dialogs.show_error(parent, str(task.error), title)
        return False
    if task.error:
        raise task.error
    if done:
        done(task.result)
    return True


def _wait_with_dialog(parent: QWidget | None, title: str, task: _Task[_Result], abandon: bool) -> None:
    dialog, label = QProgressDialog(parent), dialogs.plain_label(title)
    dialog.setLabel(label)
    dialog.setWindowTitle("Gait Studio")
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.setAutoReset(False)
    dialog.setMinimumWidth(340)
    dialog.setRange(0, 0)
    while task.is_alive() and not (abandon and task.cancelled):
        dialog.show()  # again after Cancel, which hides it: the window stays blocked until the work stops
        label.setText("Stopping…" if task.cancelled else f"{title}\n{task.text}".strip())
        if task.share is not None:
            dialog.setMaximum(_STEPS)
            dialog.setValue(round(min(max(task.share, 0.0), 1.0) * _STEPS))
        task.join(_POLL_SECONDS)
        QCoreApplication.processEvents()
        task.cancelled |= dialog.wasCanceled()
    dialog.hide()
    dialog.deleteLater()


def run_with_progress(parent: QWidget | None, title: str, work: Callable[[Cancel], _Result]) -> _Result:
    """The result of pure work that is run off the window's thread. Its refusal, or Cancel, is raised here."""
    results: list[_Result] = []
    problems: list[str] = []
    if not run_task(parent, title, lambda cancel, _: work(cancel), results.append, problems.append, abandon=True):
        raise GaitError(problems[0] if problems else "Cancelled. Nothing was changed.")
    return results[0]
