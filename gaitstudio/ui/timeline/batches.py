"""Draws thousands of shapes with one call, straight from numpy's memory and on whole device pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import shiboken6
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from gaitstudio.maths.arrays import Floats, Ints

FAR = 1e6  # pixels; Qt's rasteriser overflows on coordinates much beyond this


def _as_array_of(kind: type, rows: Floats) -> Any:
    """Qt's structs of doubles have the layout of an array's rows. `rows` must outlive the result."""
    return shiboken6.wrapInstance(rows.ctypes.data, kind)


@contextmanager
def device_pixels(painter: QPainter) -> Iterator[float]:
    """Paint unscaled. Gives the number of device pixels to a logical one."""
    ratio = painter.transform().m11()
    painter.save()
    painter.resetTransform()
    yield ratio
    painter.restore()


def stamp(painter: QPainter, atlas: QPixmap, x: Floats, y: Floats, cells: Ints) -> None:
    """Centre one of the atlas's square cells on each point."""
    if not len(x):
        return
    with device_pixels(painter) as ratio:
        size = atlas.height()
        fragments = np.empty((len(x), 10))
        fragments[:] = (0, 0, 0, 0, size, size, 1, 1, 0, 1)  # centre, source, scale, turn, opacity
        fragments[:, 0] = np.floor(x * ratio) + size % 2 / 2
        fragments[:, 1] = np.floor(y * ratio) + size % 2 / 2
        fragments[:, 2] = cells.astype(float) * size
        painter.drawPixmapFragments(_as_array_of(QPainter.PixmapFragment, fragments), len(x), atlas)


def fill_bars(painter: QPainter, spans: Floats, top: float | Floats, height: float, colour: QColor) -> None:
    """`spans` is (bars, 2): left and right."""
    if not len(spans):
        return
    with device_pixels(painter) as ratio:
        edges = np.floor(np.clip(spans, -FAR, FAR) * ratio)
        rects = np.empty((len(spans), 4))
        rects[:, 1], rects[:, 3] = np.round(top * ratio), round(height * ratio)
        rects[:, 0], rects[:, 2] = edges[:, 0], np.maximum(edges[:, 1] - edges[:, 0], 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects(_as_array_of(QRectF, rects), len(rects))


def draw_lines(painter: QPainter, lines: Floats, colour: QColor) -> None:
    """`lines` is (lines, 4): x and y of both ends."""
    if len(lines):
        ends = np.ascontiguousarray(np.clip(lines, -FAR, FAR), dtype=float)
        painter.setPen(QPen(colour, 0))
        painter.drawLines(_as_array_of(QLineF, ends), len(ends))


def polygon(points: Floats) -> QPolygonF:
    made = QPolygonF()
    made.resize(len(points))
    memory: Any = shiboken6.VoidPtr(made.data(), points.size * 8, True)  # type: ignore[call-arg, arg-type]
    np.frombuffer(memory).reshape(-1, 2)[:] = points
    return made
