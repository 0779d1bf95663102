"""Takes the machine's speed out of the window: time passes, and workers work, only when the test says so."""

import threading
import time
from types import SimpleNamespace

from PySide6.QtCore import QCoreApplication, QEvent, QTimer
from shiboken6 import isValid

from gaitstudio.controller import recompute
from gaitstudio.controller.playback import Playback
from gaitstudio.ui import tasks


class Lockstep:
    """Make it before the window."""

    def __init__(self, monkeypatch):
        self.now, self._due, self._work = 0.0, {}, []
        monkeypatch.setattr(time, "perf_counter", lambda: self.now)
        monkeypatch.setattr(Playback.__init__, "__defaults__", (time.perf_counter,))
        monkeypatch.setattr(QTimer, "start", lambda timer, *milliseconds: self._start(timer, *milliseconds))
        monkeypatch.setattr(QTimer, "stop", lambda timer: self._due.pop(timer, None))
        monkeypatch.setattr(QTimer, "isActive", lambda timer: timer in self._due)
        monkeypatch.setattr(recompute, "threading", SimpleNamespace(**vars(threading) | {"Thread": self._thread}))
        monkeypatch.setattr(recompute.Recompute, "pause", lambda _: None)
        monkeypatch.setattr(tasks._Task, "start", tasks._Task.run)

    def settle(self):
        """Let the workers finish and the window show it, with the clock stopped."""
        while True:
            for _ in range(3):  # an event posts another: a change, then a layout, then a paint
                QCoreApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if not self._work:
                return
            self._finish(self._work[0])

    def advance(self, seconds):
        """Each timer that falls due fires once, as after a long frame."""
        self.settle()
        self.now += seconds
        for timer in list(self._due):
            if not isValid(timer):
                self._due.pop(timer, None)
            elif self._due.get(timer, float("inf")) <= self.now:
                timer.stop() if timer.isSingleShot() else timer.start()
                timer.timeout.emit()
        self.settle()

    def _start(self, timer, milliseconds=None):
        if milliseconds is not None:
            timer.setInterval(milliseconds)
        self._due[timer] = self.now + timer.interval() / 1000

    def _thread(self, target, **_):
        work = lambda: target()  # noqa: E731  (unlike a bound method, it equals no other)
        return SimpleNamespace(start=lambda: self._work.append(work), join=lambda _=None: self._finish(work))

    def _finish(self, work):
        if work in self._work:
            self._work.remove(work)
            work()
