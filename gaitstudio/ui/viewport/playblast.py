"""Draws a playblast, for the window and for scripts."""

import os
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QOpenGLContext, QPainter, QRegion

from gaitstudio.controller.timebase import OWN_FRAMES, Timebase
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.jobs.playblast import FRAME_DIGITS, Playblast, PlayblastSettings, Progress, shown_camera
from gaitstudio.model.camera import WIDESCREEN, SceneCamera
from gaitstudio.model.project import Project
from gaitstudio.model.scene import Scene
from gaitstudio.model.view import Display
from gaitstudio.pipeline.performance import Clock, SolvedScene
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.capture import OffscreenRenderer, compose
from gaitstudio.ui.viewport.gl.renderer import Picture
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Overlay
from gaitstudio.ui.viewport.stages import actor_stages
from gaitstudio.ui.viewport.views import CLOSE_FILL, first_view
from gaitstudio.ui.viewport.walk_overlay import WalkOverlay

COUNTER_SHARE = 0.035  # of the picture's shorter side
MIN_COUNTER_PIXELS = 10
FRAMED_POSES = 200
NO_DISPLAY = "A playblast is drawn with OpenGL, and there is no display. Install Xvfb, which is then used for one."


@dataclass(frozen=True)
class Footage:
    """What there is to film. Nothing in it changes, so any thread may read it."""

    moment: Moment  # with the free view
    following: bool  # whether that view follows the character
    clock: Clock
    timebase: Timebase = OWN_FRAMES  # from the moment's frames to the clock's
    guides: Sequence[Overlay] = ()
    filmed: tuple[Scene, SolvedScene] | None = None  # None films through the free view

    def camera(self, settings: PlayblastSettings, frame: float) -> SceneCamera | None:
        return shown_camera(self.filmed[0], settings.camera, frame) if self.filmed else None

    def aspect(self, settings: PlayblastSettings) -> float:
        """The first shot's. Shots with other gates get black bars."""
        camera, view = self.camera(settings, (settings.frames or (self.clock.first,))[0]), self.moment.camera
        return camera.aspect if camera else view.width / view.height

    def picture(self, playblast: Playblast, frame: int) -> Picture:
        now, settings, own = self.moment, playblast.settings, self.timebase.own(float(frame))
        if self.filmed and (camera := self.camera(settings, frame)):
            view = Camera(width=playblast.size[0], height=playblast.size[1]).seen_by(camera, self.filmed[1], frame)
            display = now.display if settings.guides else Display()
        else:
            travel = (now.stage.focus(own) - now.stage.focus(now.frame)) * self.following
            view, display = replace(now.camera, target=now.camera.target + travel), now.display
        if not settings.guides:
            display = replace(display, grid=False, edges=False, skeleton=False)
        pending = now.pending if own == now.frame else None
        moment = replace(now, frame=own, camera=view, display=display, hover=None, pending=pending)
        return compose(moment, self.guides if settings.guides else ())


class Recording:
    """Make it on the window's thread. `write` may then run on any."""

    def __init__(self, footage: Footage, path: Path, settings: PlayblastSettings) -> None:
        self._footage, self._aspect = footage, footage.aspect(settings)
        self.playblast = Playblast.of(path, settings, footage.clock, self._aspect)
        self._renderer = OffscreenRenderer()

    def write(self, cancel: Cancel, progress: Progress) -> list[Path]:
        with closing(self._images()) as images:
            return self.playblast.write(images, cancel, progress)

    def _images(self) -> Generator[Image.Image, None, None]:
        footage, playblast, size = self._footage, self.playblast, self.playblast.size
        pictures = (footage.picture(playblast, frame) for frame in playblast.frames)
        with closing(self._renderer.render(pictures, QSize(*size))) as drawn:
            for frame, each in zip(playblast.frames, drawn, strict=True):
                camera = footage.camera(playblast.settings, frame)
                with QPainter(each) as painter:
                    if camera is not None and camera.aspect != self._aspect:
                        _draw_bars(painter, each.rect(), camera.aspect)
                    if playblast.settings.counter:
                        _draw_counter(painter, each.rect(), f"{frame:0{FRAME_DIGITS}}")
                yield Image.frombytes("RGB", size, bytes(each.constBits()), "raw", "RGB", each.bytesPerLine())


def _draw_bars(painter: QPainter, picture: QRect, aspect: float) -> None:
    gate = Camera(width=picture.width(), height=picture.height()).gate_size(aspect)
    across, down = round((picture.width() - gate[0]) / 2), round((picture.height() - gate[1]) / 2)
    painter.setClipRegion(QRegion(picture).subtracted(picture.adjusted(across, down, -across, -down)))
    painter.fillRect(picture, Qt.GlobalColor.black)
    painter.setClipping(False)


def _draw_counter(painter: QPainter, picture: QRect, text: str) -> None:
    """In a box whose size does not change with the digits, so that it does not flicker."""
    font, size = painter.font(), max(round(COUNTER_SHARE * min(picture.width(), picture.height())), MIN_COUNTER_PIXELS)
    font.setPixelSize(size)
    painter.setFont(font)
    box = QRect(0, 0, painter.fontMetrics().horizontalAdvance("0" * len(text)) + size, size * 3 // 2)
    box.moveBottomRight(picture.bottomRight() - QPoint(size, size) / 2)
    painter.fillRect(box, QColor(0, 0, 0, 170))
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def record_scene(
    project: Project, solved: SolvedScene, path: Path, settings: PlayblastSettings, cancel: Cancel, progress: Progress
) -> list[Path]:
    """For scripts. A scene without a camera is seen as the viewport first shows it."""
    if settings.camera is not None:
        project.camera(settings.camera)  # refuses one that is not there
    stages = actor_stages(project, solved, OWN_FRAMES)
    own, others = stages.pop(project.active), tuple(stage for stage in stages.values() if stage.visible)
    moment = Moment(own, solved.clock.first, Camera(width=round(540 * WIDESCREEN), height=540), other_stages=others)
    view, following = first_view(moment)
    view = _with_room_for_every_pose(view, moment, solved.clock) if following else view
    footage = Footage(
        replace(moment, camera=view), following, solved.clock, OWN_FRAMES, [WalkOverlay()], (project.scene, solved)
    )
    Playblast.of(path, settings, solved.clock, footage.aspect(settings))  # a refusal needs no display
    if QGuiApplication.instance() is None:
        _start_qt()
    return Recording(footage, path, settings).write(cancel, progress)


def _with_room_for_every_pose(view: Camera, moment: Moment, clock: Clock) -> Camera:
    """Nobody is there to pull a following view back when he rears on the stairs, turns or jumps."""
    stage, frames = moment.stage, clock.frames[:: len(clock.frames) // FRAMED_POSES + 1].tolist()
    hulls = np.vstack([replace(moment, frame=frame).hull - stage.focus(frame) for frame in frames])
    fitted = view.framing(hulls + stage.focus(moment.frame), CLOSE_FILL)
    return replace(fitted, distance=max(fitted.distance, view.distance))


@cache  # which keeps both alive
def _start_qt() -> tuple[QGuiApplication, subprocess.Popen[bytes] | None]:
    """On Linux, Qt's platform without windows: it needs no desktop libraries, and never aborts the process."""
    if sys.platform != "linux" or (os.environ.get("WAYLAND_DISPLAY") and not os.environ.get("DISPLAY")):
        return QGuiApplication(["gaitstudio"]), None
    app = QGuiApplication(["gaitstudio", "-platform", "offscreen"])
    return app, None if os.environ.get("DISPLAY") else _connect_to_xvfb()


def _connect_to_xvfb() -> subprocess.Popen[bytes]:
    """An X server of our own, which ends when this process lets go of it."""
    command = ["Xvfb", "-displayfd", "1", "-terminate", "-nolisten", "tcp", "-screen", "0", "64x64x24"]
    try:
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError:
        raise GaitError(NO_DISPLAY) from None
    if not (number := server.stdout.readline().decode().strip() if server.stdout else ""):
        raise GaitError("A playblast needs a display, and Xvfb did not start. Run `Xvfb` to see why.")
    os.environ["DISPLAY"] = f":{number}"
    QOpenGLContext().create()  # Qt connects for its first context, and keeps the connection
    del os.environ["DISPLAY"]
    return server
