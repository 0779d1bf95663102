"""The OpenGL surface of the viewport. It only paints."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QHideEvent, QOpenGLContext
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QWidget

from gaitstudio.errors import GaitError
from gaitstudio.ui.viewport.gl.renderer import Picture, Renderer, surface_format

REST_MILLISECONDS = 350  # without a graphics card, edges are smoothed only once nothing has moved for this long
RETRY_MILLISECONDS = 100  # for a picture that was skipped, or lacked a large terrain


@cache
def has_opengl() -> bool:
    """Asked before a canvas is made: where OpenGL fails, one in a window can blank all of it."""
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return False
    context = QOpenGLContext()
    context.setFormat(surface_format())
    return context.create() and not context.isOpenGLES() and context.format().version() >= (3, 3)


class ViewportCanvas(QOpenGLWidget):
    failed = Signal(str)

    def __init__(self, picture: Callable[[], Picture], is_busy: Callable[[], bool], parent: QWidget) -> None:
        super().__init__(parent)
        self._picture, self._is_busy = picture, is_busy
        self._renderer: Renderer | None = None
        self._rested = self._seen = False
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self._refine)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MILLISECONDS)
        self._retry.timeout.connect(self.redraw)
        self.setFormat(surface_format())
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if app := QGuiApplication.instance():
            app.aboutToQuit.connect(self._release)

    def redraw(self) -> None:
        self._rested = False
        self.update()

    def initializeGL(self) -> None:
        try:
            self._renderer = Renderer(blocking=False)
        except GaitError as error:
            self.failed.emit(str(error))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._release()
        super().hideEvent(event)

    def _release(self) -> None:
        """Textures can only be freed while their context lives, and by the time Python lets go of them it is gone."""
        if self._renderer is not None:
            self.makeCurrent()
            self._renderer.destroy()
            self._renderer = None
            self.doneCurrent()

    def resizeGL(self, width: int, height: int) -> None:
        self._rested = False

    def paintGL(self) -> None:
        window = self.window()
        if not (self._seen or window.isHidden() or window.windowHandle().isExposed()):
            self._retry.start()  # Qt asks for a picture at each size that the window goes through before it appears
            return
        self._seen = True
        if self._renderer is None:
            self.initializeGL()
        if self._renderer is None:
            return
        smooth = self._rested or not self._renderer.is_software
        size = self.size() * self.devicePixelRatioF()
        self._renderer.draw(self._picture(), self.defaultFramebufferObject(), size, smooth)
        if self._renderer.incomplete:
            self._retry.start()
            return
        self._retry.stop()
        if not smooth:
            self._rest.start()

    def _refine(self) -> None:
        if not self._is_busy():
            self._rested = True
            self.update()
