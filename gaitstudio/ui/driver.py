"""Runs the Qt-free controller from Qt's event loop."""

from functools import cache

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets.listening import listen

_TICK_MILLISECONDS = 16


class _Bell(QObject):
    rung = Signal()


@cache
def _bell() -> _Bell:
    """What workers emit from. It is never deleted: deleting an object while another thread emits from it crashes."""
    return _Bell()


class Driver(QObject):
    """Brings the worker's results to the window's thread, and moves the playhead while playing."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._widget = controller, parent
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._painted = QTimer(self, singleShot=True, interval=0)  # it fires after the repaints that are due
        self._painted.timeout.connect(controller.recompute.resume)
        listen(self, self._paint_first, controller.recompute.requested, controller.preview_changed)
        _bell().rung.connect(self._collect, Qt.ConnectionType.QueuedConnection)
        listen(self, self._follow_playing, controller.playing_changed)
        controller.recompute.wake = _bell().rung.emit
        controller.wait_with_progress = lambda wait: run_with_progress(parent, "Solving", lambda _: wait())
        self._follow_playing()
        controller.recompute.wake()

    def _paint_first(self) -> None:
        """A repaint's calls into Qt and numpy would each hand the interpreter to the worker, and wait for it."""
        self._controller.recompute.pause()
        self._painted.start()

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
