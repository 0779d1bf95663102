"""Draws curves that swing up and down within a pixel or two as solid bands, at a cost that ignores their height."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from gaitstudio.maths.arrays import Floats

CELL_WIDTH = 2  # pixels
MIN_LENGTH_PER_PIXEL = 6  # pixels of line for each pixel across; a calmer curve is quick to draw as a line
MAX_COLOURS = 4  # each is counted in one byte of a 32-bit cell


def is_band(line: Floats) -> bool:
    across = line[-1, 0] - line[0, 0]
    if across > len(line) * CELL_WIDTH or len(line) < 32:
        return False
    steps = line[1:] - line[:-1]
    return bool(np.abs(steps[:, 1]).sum() > MIN_LENGTH_PER_PIXEL * across and steps[:, 0].max() <= 1.5 * CELL_WIDTH)


def draw_bands(
    painter: QPainter, lines_by_colour: Sequence[Sequence[Floats]], colours: Sequence[QColor], width: int, height: int
) -> None:
    """Each piece adds one at its top and takes one away below its bottom; a running sum then gives the cover."""
    columns = width // CELL_WIDTH + 2  # the last takes what is out of view
    counts = np.zeros((height + 2, columns), np.uint32)
    for index, lines in enumerate(lines_by_colour):
        if not lines:
            continue
        points = np.concatenate(lines, dtype=np.float32)
        cells = np.clip(points[:, 0] * (1 / CELL_WIDTH), 0, columns - 1).astype(np.int32)
        skipping, cells = np.flatnonzero(cells[1:] - cells[:-1] > 1), cells[:-1]
        joins = np.cumsum([len(line) for line in lines[:-1]], dtype=int) - 1  # from one line to the next
        skipping, cells[joins] = np.setdiff1d(skipping, joins, assume_unique=True), columns - 1
        rows = np.clip(points[:, 1] + 1, 0, height + 1).astype(np.int32)  # row 0 is above the view
        tops, bottoms = np.minimum(rows[:-1], rows[1:]), np.minimum(np.maximum(rows[:-1], rows[1:]) + 1, height + 1)
        # A piece that steps over a column covers that one too.
        cells = np.append(cells, cells[skipping] + 1)
        tops, bottoms = np.append(tops, tops[skipping]), np.append(bottoms, bottoms[skipping])
        np.add.at(counts.ravel(), tops * columns + cells, np.uint32(1 << 8 * index))
        np.subtract.at(counts.ravel(), bottoms * columns + cells, np.uint32(1 << 8 * index))
    for above, row in pairwise(counts[:-1]):  # several times quicker than cumsum down columns
        row += above
    covered = (counts[1:-1].view(np.uint8) != 0).view(np.uint32)
    mixes = ((covered * np.uint32(0x01020408)) >> 24).astype(np.uint8)  # gathers the four bytes' flags into one
    pixels = _palette(colours).take(mixes)
    image = QImage(pixels.data, columns - 1, height, columns * 4, QImage.Format.Format_ARGB32_Premultiplied)
    painter.drawImage(QRectF(0, 0, (columns - 1) * CELL_WIDTH, height), image)


def _palette(colours: Sequence[QColor]) -> np.ndarray:
    """The mean of each set of colours that may overlap."""
    table = np.zeros(1 << MAX_COLOURS, np.uint32)
    for mix in range(1, len(table)):
        mixed = [colour.getRgb() for index, colour in enumerate(colours) if mix >> index & 1]
        if mixed:
            red, green, blue, _ = (sum(part) // len(mixed) for part in zip(*mixed, strict=True))
            table[mix] = QColor(red, green, blue).darker(125).rgb()
    return table
