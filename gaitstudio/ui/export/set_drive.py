"""Drives a locomotion set with the keyboard, before it is exported."""

import time
from dataclasses import replace
from itertools import cycle

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from gaitstudio.controller.set_driving import SetDrive
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.pipeline.preview import Preview
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.canvas import ViewportCanvas, has_opengl
from gaitstudio.ui.viewport.gl.renderer import NO_OPENGL, Picture
from gaitstudio.ui.viewport.moment import Display, Moment, Stage
from gaitstudio.ui.viewport.views import character_points
from gaitstudio.ui.widgets.dialogs import plain_label

HINT = (
    "W A S D: move    Shift: faster    1 2 3: gait    Q E: turn    Space: next one-off clip    Z X: orbit    Esc: close"
)
TICK_MILLISECONDS, MAX_TICK_SECONDS = 16, 0.2
BEHIND_RADIANS, ORBIT_RADIANS_PER_SECOND = np.radians(160), 2.0  # from behind, the keys go the way that they point
FOLLOW_SECONDS = 0.2  # for the camera to make half of a turn
FILL, ZOOM_PER_NOTCH, MIN_SHOWN_WEIGHT = 0.65, 0.9, 0.01
Key = Qt.Key
AHEAD, BACK = {Key.Key_W, Key.Key_Up}, {Key.Key_S, Key.Key_Down}
LEFT, RIGHT = {Key.Key_A, Key.Key_Left}, {Key.Key_D, Key.Key_Right}


class SetDriveDialog(QDialog):
    def __init__(self, drive: SetDrive, forward: float, hidden: frozenset[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.drive, self._hidden = drive, hidden
        self._down: set[int] = set()
        self._gait, self._last_tick = 0, time.perf_counter()
        self.setWindowTitle("Drive the Set")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(860, 620)
        self._orbit = forward + BEHIND_RADIANS
        self._one_offs = cycle([name for name, clip in drive.clips.items() if not clip.loops])
        camera = Camera(yaw=self._orbit)
        self._camera = camera.framing(character_points(self._moment(camera)), FILL)
        self._view = (
            ViewportCanvas(self._picture, lambda: True, self) if has_opengl() else plain_label(NO_OPENGL, wrap=True)
        )
        self.playing = plain_label(wrap=True)
        layout = QVBoxLayout(self)
        layout.addWidget(self._view, 1)
        layout.addWidget(self.playing)
        layout.addWidget(plain_label(HINT, dim=True))
        self._timer = QTimer(self, interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _moment(self, camera: Camera) -> Moment:
        drive, pose = self.drive, self.drive.pose()
        track = RootTrack(pose.frames, pose.fps, drive.place[None], np.array([drive.heading]), quat.IDENTITY[None])
        stage = Stage(Preview(drive.rig, Clip(""), pose, track=track), hidden=self._hidden)
        return Moment(stage, 0.0, camera, Display())

    def _picture(self) -> Picture:
        target = self._camera.target + self.drive.place
        return Picture(
            self._moment(replace(self._camera, target=target, width=self._view.width(), height=self._view.height()))
        )

    def _tick(self) -> None:
        now, drive = time.perf_counter(), self.drive
        seconds, self._last_tick = min(now - self._last_tick, MAX_TICK_SECONDS), now
        direction = np.array([self._axis(RIGHT, LEFT), self._axis(AHEAD, BACK)])
        drive.advance(
            seconds, direction, self._gait + (Key.Key_Shift in self._down), self._axis({Key.Key_Q}, {Key.Key_E})
        )
        self._orbit += self._axis({Key.Key_X}, {Key.Key_Z}) * ORBIT_RADIANS_PER_SECOND * seconds
        behind = (self._orbit + drive.heading - self._camera.yaw) * (1 - 0.5 ** (seconds / FOLLOW_SECONDS))
        self._camera = replace(self._camera, yaw=self._camera.yaw + behind)
        shares = zip(drive.space.points, drive.weights.tolist(), strict=True)
        clips = "    ".join(f"{point.clip} {share:.0%}" for point, share in shares if share >= MIN_SHOWN_WEIGHT)
        self.playing.setText(drive.playing.name if drive.playing else f"{drive.speed:.2f} m/s    {clips}")
        self._view.update()

    def _axis(self, more: set[Qt.Key], less: set[Qt.Key]) -> float:
        return float(bool(self._down & more) - bool(self._down & less))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Key.Key_Escape:
            self.close()
        elif event.key() == Key.Key_Space and (name := next(self._one_offs, None)):
            self.drive.play(name)
        elif Key.Key_1 <= event.key() <= Key.Key_9:
            self._gait = event.key() - Key.Key_1
        else:
            self._down.add(event.key())

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._down.discard(event.key())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._camera = self._camera.zoomed(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and not self.isActiveWindow():
            self._down.clear()  # their releases go elsewhere
        super().changeEvent(event)
