"""Selecting with a lasso, or by painting with a circle."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen, QPolygonF

from gaitstudio.controller.keys.selecting import Mode
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.ui import theme
from gaitstudio.ui.timeline.key_view import KeyDrag, KeyView

BRUSH_WIDTH = 26  # pixels: on one row of the dope sheet it does not reach the keys of the next


class Freehand(KeyDrag):
    def __init__(self, canvas: KeyView, at: QPointF, mode: Mode, lasso: bool) -> None:
        self._canvas, self._mode, self._lasso = canvas, mode, lasso
        self._track = QPolygonF([at, at + QPointF(0.1, 0)])

    def move(self, event: QMouseEvent) -> None:
        self._track.append(event.position())
        self._canvas.update()

    def finish(self) -> None:
        """The shape is painted into a mask, in which each key is looked up."""
        width, height = self._canvas.width(), self._canvas.height()
        mask = np.zeros((height + 2, width + 2), np.uint32)  # keys out of sight land on its empty border
        image = QImage(mask.data, width + 2, height + 2, QImage.Format.Format_ARGB32_Premultiplied)
        with QPainter(image) as painter:
            painter.translate(1, 1)
            painter.setClipRect(0, 0, width, height)
            self._fill(painter, QColor(Qt.GlobalColor.white))

        def inside(x: Floats, y: Floats) -> Bools:
            return mask[np.clip(y + 1, 0, height + 1).astype(int), np.clip(x + 1, 0, width + 1).astype(int)] != 0

        self._canvas.editing.select(self._canvas.keys_where(inside), self._mode)

    def paint(self, painter: QPainter) -> None:
        self._fill(painter, theme.colour(theme.TEXT, 0.15))

    def _fill(self, painter: QPainter, colour: QColor) -> None:
        if self._lasso:
            painter.setPen(QPen(QColor(theme.TEXT), 0, Qt.PenStyle.DashLine))
            painter.setBrush(colour)
            painter.drawPolygon(self._track)
        else:
            painter.setPen(QPen(colour, BRUSH_WIDTH, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawPolyline(self._track)
