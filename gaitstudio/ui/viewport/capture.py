"""Pictures of a preview without a window. A QGuiApplication must exist."""

from collections.abc import Generator, Iterable

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext

from gaitstudio.errors import GaitError
from gaitstudio.ui.viewport.gl.renderer import NO_OPENGL, Picture, Renderer, depth_framebuffer, surface_format
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Overlay


def compose(moment: Moment, overlays: Iterable[Overlay]) -> Picture:
    picture = Picture(moment)
    for overlay in overlays:
        overlay.draw(picture.sketch, moment)
        picture.tints.update(overlay.joint_tints(moment))
        picture.object_tints.update(overlay.object_tints(moment))
        picture.ghosts += overlay.ghosts(moment)
    return picture


class OffscreenRenderer:
    """Make it on the window's thread. `render` may then run on any."""

    def __init__(self) -> None:
        self._surface = QOffscreenSurface()
        self._surface.setFormat(surface_format())
        self._surface.create()

    def render(self, pictures: Iterable[Picture], size: QSize) -> Generator[QImage, None, None]:
        context = QOpenGLContext()
        context.setFormat(surface_format())
        if not (context.create() and context.makeCurrent(self._surface)):
            raise GaitError(NO_OPENGL)
        renderer, target = Renderer(), depth_framebuffer(size)
        try:
            if not target.isValid():
                raise GaitError(f"The graphics driver cannot draw {size.width()} by {size.height()} pixels. Use fewer.")
            for picture in pictures:
                renderer.draw(picture, target.handle(), size, smooth=True)
                yield target.toImage().convertToFormat(QImage.Format.Format_RGB888)
        finally:
            renderer.destroy()
            del renderer, target
            context.doneCurrent()
