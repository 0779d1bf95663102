"""Runs the Qt-free controller from Qt's event loop."""

from contextlib import suppress

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets.listening import listen

_TICK_MILLISECONDS = 16


class Driver(QObject):
    """Brings the worker's results to the window's thread, and moves the playhead while playing."""

    _woken = Signal()

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._widget = controller, parent
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._woken.connect(self._collect, Qt.ConnectionType.QueuedConnection)
        listen(self, self._follow_playing, controller.playing_changed)
        controller.recompute.wake = self._wake
        controller.wait_with_progress = lambda wait: run_with_progress(parent, "Solving", lambda _: wait())
        self._follow_playing()
        self._wake()

    def _wake(self) -> None:
        with suppress(RuntimeError):  # the window was deleted while the worker ran
            self._woken.emit()

    def _collect(self) -> None:
        self._controller.collect()

    def _tick(self) -> None:
        # Playing on behind a dialog would only take time from the work that the dialog is about.
        if QApplication.activeModalWidget() in (None, self._widget.window()) and not self._widget.isMinimized():
            self._controller.tick()

    def _follow_playing(self) -> None:
        if self._controller.playing:
            self._timer.start()
        else:
            self._timer.stop()
