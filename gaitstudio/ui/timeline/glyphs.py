"""The shapes and colours of keys: close to Blender's colours, and shapes too, as red and green may look alike."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from gaitstudio.curves.curve import HandleType, KeyType
from gaitstudio.ui import theme

KEY_COLOURS = {  # normal, selected
    KeyType.KEYFRAME: ("#e8e8e8", "#ffbe33"),
    KeyType.EXTREME: ("#f4646c", "#f4646c"),
    KeyType.BREAKDOWN: ("#b3dbe8", "#54bfed"),
    KeyType.JITTER: ("#94e575", "#61c042"),
    KeyType.MOVING_HOLD: ("#8a8484", "#ffaf23"),
    KeyType.GENERATED: ("#6e6e6e", "#a28962"),
}
HANDLE_COLOURS = {
    HandleType.FREE: "#b8bcc4",  # Blender's black would be lost on our background
    HandleType.AUTO: "#f0ff40",
    HandleType.VECTOR: "#40c030",
    HandleType.ALIGNED: "#f090a0",
    HandleType.AUTO_CLAMPED: "#f0af90",
}
SELECTED_POINT, SELECTED_HANDLE = "#ff8500", "#ffffff"

# The cells of a key atlas: each type, then each type selected, then the mark of an orphan JITTER.
SELECTED_CELLS = len(KeyType)
ORPHAN_CELL = 2 * len(KeyType)
DOPE_CELL, GRAPH_CELL, HANDLE_CELL = 15, 11, 9  # logical pixels

_DIAMOND = ((0, -1), (1, 0), (0, 1), (-1, 0))
_WEDGE = ((-1, -0.8), (1, -0.8), (0, 1))  # points down, at the ground
_SQUARE = ((-1, -1), (1, -1), (1, 1), (-1, 1))
_SHAPES = {  # the outline, and its radius as a share of the cell
    KeyType.KEYFRAME: (_DIAMOND, 0.34),
    KeyType.EXTREME: (_WEDGE, 0.39),
    KeyType.BREAKDOWN: (_DIAMOND, 0.28),
    KeyType.JITTER: (_SQUARE, 0.235),
    KeyType.MOVING_HOLD: (_DIAMOND, 0.34),
    KeyType.GENERATED: (_DIAMOND, 0.24),
}


def _blank_atlas(cells: int, size: int, ratio: float) -> tuple[QPixmap, QPainter]:
    """The painter's origin is the middle of the first cell, and its unit a logical pixel."""
    side = round(size * ratio)
    atlas = QPixmap(cells * side, side)
    atlas.fill(Qt.GlobalColor.transparent)
    painter = QPainter(atlas)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.scale(side / size, side / size)
    painter.translate(size / 2, size / 2)
    return atlas, painter


@cache
def key_atlas(size: int, ratio: float) -> QPixmap:
    atlas, painter = _blank_atlas(ORPHAN_CELL + 1, size, ratio)
    for selected in (False, True):
        for key_type in KeyType:
            outline, radius = _SHAPES[key_type]
            fill = KEY_COLOURS[key_type][selected]
            # Two greens, or two reds, are too alike to show a selection by themselves.
            ringed = selected and key_type in (KeyType.EXTREME, KeyType.JITTER, KeyType.BREAKDOWN)
            painter.setPen(QPen(QColor(theme.SELECTED), 1.5) if ringed else QPen(QColor(theme.BORDER), 1))
            painter.setBrush(QColor(SELECTED_POINT if selected and size == GRAPH_CELL and not ringed else fill))
            painter.drawPolygon(QPolygonF([QPointF(x, y) * (radius * size) for x, y in outline]))
            painter.translate(size, 0)
    _draw_warning(painter)
    painter.end()
    return atlas


def _draw_warning(painter: QPainter) -> None:
    painter.setPen(QPen(QColor(theme.BORDER), 1))
    painter.setBrush(QColor(theme.WARNING))
    painter.drawEllipse(QPointF(), 5, 5)
    painter.fillRect(QRectF(-0.8, -3.2, 1.6, 3.9), QColor(theme.BORDER))
    painter.fillRect(QRectF(-0.8, 1.6, 1.6, 1.6), QColor(theme.BORDER))


@cache
def handle_atlas(ratio: float) -> QPixmap:
    """A ring for each type, and then the dot of a selected handle."""
    atlas, painter = _blank_atlas(len(HandleType) + 1, HANDLE_CELL, ratio)
    painter.setBrush(QColor(theme.BASE))
    for handle_type in HandleType:
        painter.setPen(QPen(QColor(HANDLE_COLOURS[handle_type]), 1.2))
        painter.drawEllipse(QPointF(), 2.5, 2.5)
        painter.translate(HANDLE_CELL, 0)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(SELECTED_HANDLE))
    painter.drawEllipse(QPointF(), 4, 4)
    painter.end()
    return atlas
