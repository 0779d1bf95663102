"""Turns keys into steering while a creature is driven."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.driving import Drive, Steering
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Handle, Overlay, Rank
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Sketch
from gaitstudio.ui.viewport.view import Viewport

HINT = "W S: forward, back    A D: turn    Q E: sideways    Shift: hurry    Enter: keep    Esc: discard"
TICK_MILLISECONDS = 16
Key = Qt.Key
FORWARD, BACK = {Key.Key_W, Key.Key_Up}, {Key.Key_S, Key.Key_Down}
TURN_LEFT, TURN_RIGHT = {Key.Key_A, Key.Key_Left}, {Key.Key_D, Key.Key_Right}


class KeyboardDrive(Overlay):
    def __init__(self, controller: Controller, view: Viewport) -> None:
        self._controller, self._view = controller, view
        self._drive: Drive | None = None
        self._down: set[int] = set()
        self._last_tick, self._had_focus = 0.0, False
        self._timer = QTimer(view, interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def running(self) -> bool:
        return self._drive is not None and self._drive.running

    def toggle(self) -> None:
        if self._drive and self.running:
            self._drive.finish()
        else:
            self._drive, self._down, self._last_tick = Drive(self._controller), set(), time.perf_counter()
            self._follow()
            self._view.setFocus()
            self._timer.start()
            self._controller.hint.emit(HINT)
        self._controller.actions.changed.emit()

    def _follow(self) -> None:
        """The view would frame the new walk afresh, and take one that has yet to move for one that never will."""
        navigator = self._view.navigator
        camera = navigator.camera
        self._controller.wait()
        self._view.moment()
        navigator.camera, navigator.following = camera, False
        navigator.toggle_follow(self._view.moment())

    def key(self, event: QKeyEvent) -> bool:
        if self._drive is None or not self.running:
            return False
        if event.isAutoRepeat():
            return True
        if event.type() == QKeyEvent.Type.KeyRelease:
            self._down.discard(event.key())
        elif event.key() in (Key.Key_Return, Key.Key_Enter):
            self._drive.finish()
        elif event.key() == Key.Key_Escape:
            self._drive.cancel()
        else:
            self._down.add(event.key())
        self._tick()
        return True

    def pick(self, pointer: Pointer) -> Handle | None:
        """Hides every other handle, since starting another drag would end the drive."""
        return Handle("drive", -1.0, HINT, rank=Rank.POINT) if self.running else None

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if self._drive and self.running:
            top = moment.hull.mean(axis=0)
            top[2] = moment.hull[:, 2].max()
            moved = self._down or self._drive.seconds > 4
            sketch.label(top, f"Recording {self._drive.seconds:.1f} s" if moved else "Steer with W A S D", "#ff8a80")

    def _tick(self) -> None:
        if self._drive is None or not self.running:
            if self._controller.gesture is not None:  # the drag that cut the drive short must end first
                return
            if self._drive is not None:
                self._drive.finish()
            self._timer.stop()
            self._controller.hint.emit("")
            self._controller.actions.changed.emit()
            return
        # Without a window manager, keys arrive although nothing has the focus, so only its loss counts.
        if self._had_focus and not self._view.hasFocus():  # the releases would go elsewhere
            self._down.clear()
        self._had_focus = self._view.hasFocus()
        now = time.perf_counter()
        self._drive.advance(now - self._last_tick)
        self._last_tick = now
        forward, left = self._axis(FORWARD, BACK), self._axis({Key.Key_Q}, {Key.Key_E})
        self._drive.steer(Steering(forward, left, self._axis(TURN_LEFT, TURN_RIGHT), Key.Key_Shift in self._down))

    def _axis(self, more: set[Qt.Key], less: set[Qt.Key]) -> float:
        return float(bool(self._down & more) - bool(self._down & less))
