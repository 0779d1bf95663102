"""What tells one curve from another: a colour for each axis, a paler dashed line for the right side, and a label."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from gaitstudio.controller.keys.rows import shared_prefix
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import split_channel
from gaitstudio.rig.recognition.names import RIGHT, words
from gaitstudio.ui import theme
from gaitstudio.ui.graph.traces import Trace

RIGHT_COLOURS = {"x": "#ffb0a0", "y": "#e0f5b0", "z": "#9fe3ff", "w": "#f7f0c0"}
COLOURS = [QColor(name) for name in (*theme.AXIS_COLOURS.values(), *RIGHT_COLOURS.values())]
RIGHT_DASHES, LOCKED_DASHES = (7.0, 3.0), (1.0, 3.0)
SHORT_PARTS = {"location": "loc", "rotation": "rot", "quaternion": "quat"}
MAX_LABELS = 24
LABEL_HEIGHT, LABEL_GAP = 13, 4
LABEL_PLACES = 48  # that are tried across the graph, above and below the curve
VALUE_LABELS_WIDTH = 52  # at the left edge, which the curves' labels keep clear of


@lru_cache(maxsize=4096)
def colour_index(channel: str) -> int:
    target, _, axis = split_channel(channel)
    return list(theme.AXIS_COLOURS).index(axis or "w") + len(theme.AXIS_COLOURS) * bool(words(target) & RIGHT)


@cache
def curve_pen(index: int, faint: bool, dashed: bool = False, locked: bool = False) -> QPen:
    """The pen for a curve. Only one of the right side is ever `dashed`."""
    pen = QPen(COLOURS[index].darker(210) if faint else COLOURS[index], 0)
    if locked or (dashed and index >= len(theme.AXIS_COLOURS)):
        pen.setDashPattern(LOCKED_DASHES if locked else RIGHT_DASHES)
    return pen


def curve_labels(channels: Sequence[str]) -> list[str]:
    """The channels' labels, without what they all share: a namespace, or the part."""
    split = [split_channel(name) for name in channels]
    prefix = shared_prefix([each.target for each in split])
    prefix = prefix if prefix.endswith((":", "|")) else ""
    several_parts = len({each.part for each in split}) > 1
    return [
        " ".join(filter(None, (target.removeprefix(prefix), SHORT_PARTS.get(part, part) * several_parts, axis.upper())))
        for target, part, axis in split
    ]


def draw_labels(painter: QPainter, lines: Mapping[Trace, Floats], width: int, height: int) -> None:
    """Each beside its curve, where that runs alone, clear of the other curves and of the other labels."""
    traces = list(lines) if len(lines) <= MAX_LABELS else [trace for trace in lines if trace.has_selection]
    if not 0 < len(traces) <= MAX_LABELS:
        return
    font = painter.font()
    font.setPixelSize(10)
    painter.setFont(font)
    columns = np.linspace(VALUE_LABELS_WIDTH, width, LABEL_PLACES)
    levels = np.array([np.interp(columns, *lines[trace].T) for trace in traces])
    taken: list[QRectF] = []
    for trace, level, text in zip(traces, levels, curve_labels([each.name for each in traces]), strict=True):
        size, (first, last) = painter.fontMetrics().horizontalAdvance(text) + 6, lines[trace][[0, -1], 0]
        lefts, tops = np.tile(columns - size / 2, 2), np.r_[level - LABEL_HEIGHT - LABEL_GAP, level + LABEL_GAP]
        across = np.abs(columns - np.tile(columns, 2)[:, None]) <= size / 2
        through = np.abs(levels[:, None] - tops[:, None] - LABEL_HEIGHT / 2) < LABEL_HEIGHT / 2 + LABEL_GAP - 1
        unclear = (np.abs(levels - level) < LABEL_HEIGHT).sum(axis=0) + len(traces) * (
            (columns < first) | (columns > last)
        )
        cost = (through & across).sum(axis=(0, 2)) + 2 * np.tile(unclear, 2)
        fits = (lefts >= VALUE_LABELS_WIDTH) & (lefts <= width - size) & (tops >= 0) & (tops <= height - LABEL_HEIGHT)
        order = cost.argsort(kind="stable")
        boxes = (QRectF(lefts[at], tops[at], size, LABEL_HEIGHT) for at in order[fits[order]].tolist())
        if box := next((box for box in boxes if not any(box.intersects(other) for other in taken)), None):
            taken.append(box)
            painter.fillRect(box, theme.colour(theme.BASE, 0.75))
            painter.setPen(COLOURS[colour_index(trace.name)].lighter(115))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
