"""Draws thousands of shapes with one call, straight from numpy's memory and on whole device pixels."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from gaitstudio.maths.arrays import Floats, Ints

MAX_PIXELS = 1e6  # Qt's rasteriser overflows on coordinates much beyond this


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
        batch = _batch(QPainter.PixmapFragment, len(x), 10)
        fragments = batch.ndarray()
        fragments[:] = (0, 0, 0, 0, size, size, 1, 1, 0, 1)  # centre, source, scale, turn, opacity
        fragments[:, 0] = np.floor(x * ratio) + size % 2 / 2
        fragments[:, 1] = np.floor(y * ratio) + size % 2 / 2
        fragments[:, 2] = cells.astype(float) * size
        painter.drawPixmapFragments(*batch.drawargs(), atlas)  # type: ignore[call-arg]


def fill_bars(painter: QPainter, spans: Floats, top: float | Floats, height: float, colour: QColor) -> None:
    """Fill many bars. `spans` is (bars, 2): left and right."""
    if not len(spans):
        return
    with device_pixels(painter) as ratio:
        edges = np.floor(np.clip(spans, -MAX_PIXELS, MAX_PIXELS) * ratio)
        batch = _batch(QRectF, len(spans), 4)
        rects = batch.ndarray()
        rects[:, 1], rects[:, 3] = np.round(top * ratio), round(height * ratio)
        rects[:, 0], rects[:, 2] = edges[:, 0], np.maximum(edges[:, 1] - edges[:, 0], 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects(*batch.drawargs())


def draw_lines(painter: QPainter, lines: Floats, colour: QColor) -> None:
    """Draw many lines. `lines` is (lines, 4): x and y of both ends."""
    if len(lines):
        batch = _batch(QLineF, len(lines), 4)
        batch.ndarray()[:] = np.clip(lines, -MAX_PIXELS, MAX_PIXELS)
        painter.setPen(QPen(colour, 0))
        painter.drawLines(*batch.drawargs())


def polygon(points: Floats) -> QPolygonF:
    made = create_qpolygonf(len(points))
    ndarray_from_qpolygonf(made)[:] = points
    return made


def _batch(kind: type, count: int, fields: int) -> PrimitiveArray:
    batch = PrimitiveArray(kind, fields)
    batch.resize(count)
    return batch
