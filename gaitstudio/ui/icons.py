"""Our own icons, drawn on a 16-pixel grid. They are vectors, so they are sharp at any scale."""

from functools import cache

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPixmap

from gaitstudio.resource_files import resource

_SIZE = QSize(16, 16)
_DISABLED_ALPHA = 85  # of 255. On a dark theme Qt's own greying leaves a light icon as it was


@cache
def icon(name: str) -> QIcon:
    """The icon in resources/icons/NAME.svg, or an empty one for an empty name."""
    if not name:
        return QIcon()
    file = str(resource("icons", f"{name}.svg"))
    made = QIcon(file)
    made.addFile(file, QSize(), QIcon.Mode.Selected)  # or Qt tints it into the highlight
    for ratio in {screen.devicePixelRatio() for screen in QGuiApplication.screens()}:
        made.addPixmap(_faded(made.pixmap(_SIZE, ratio)), QIcon.Mode.Disabled)
    return made


def _faded(pixmap: QPixmap) -> QPixmap:
    if not pixmap.isNull():
        with QPainter(pixmap) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
            painter.fillRect(pixmap.rect(), QColor(0, 0, 0, _DISABLED_ALPHA))
    return pixmap
