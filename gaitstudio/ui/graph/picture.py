"""Paints the graph's grid, curves, keys and handles."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from gaitstudio.curves.curve import HandleType, Interpolation
from gaitstudio.edits.handles import handle_ids
from gaitstudio.edits.key_selection import Keys
from gaitstudio.maths.arrays import Bools, Floats, Ints
from gaitstudio.model.clip import Clip
from gaitstudio.ui import theme
from gaitstudio.ui.graph.bands import draw_bands, is_band
from gaitstudio.ui.graph.polylines import lines_between_keys, lines_beyond_keys
from gaitstudio.ui.graph.styles import COLOURS, colour_index, curve_pen
from gaitstudio.ui.graph.traces import DENSE_KEY_PIXELS, Trace, joined
from gaitstudio.ui.graph.value_axis import ValueAxis
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.batches import draw_lines, polygon, stamp
from gaitstudio.ui.timeline.glyphs import (
    GRAPH_CELL,
    HANDLE_COLOURS,
    SELECTED_CELLS,
    SELECTED_HANDLE,
    handle_atlas,
    key_atlas,
)

# A wide pen is fifteen times slower than a hairline, so a bold curve is a hairline drawn three times.
MAX_BOLD_POINTS = 3_000
MIN_BANDED_CURVES = 8  # curves; fewer are quick enough to draw as lines
MAX_ANTIALIASED_CURVES = 48  # curves; beyond it antialiasing costs more than it shows
MAX_DOTS = 12_000  # beyond it the unselected ones would hide the curves
GHOST = QColor("#7d828c")


class Handles(NamedTuple):
    """One row for each handle that is on show."""

    traces: Ints
    ids: Ints
    types: Ints
    lines: Floats  # (handles, 4): from the key to the handle, in pixels


def draw_value_grid(painter: QPainter, values: ValueAxis, width: int) -> None:
    for value in values.ticks().tolist():
        painter.fillRect(QRectF(0, int(values.y(value)), width, 1), QColor(theme.GRID if value else theme.HOVER))


def draw_value_labels(painter: QPainter, values: ValueAxis, unit: str) -> None:
    font = painter.font()
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setPen(QColor(theme.TEXT_DIM))
    for value in values.ticks().tolist():
        painter.drawText(QPointF(4, values.y(value) - 3), f"{value:z.8g}{unit}")


def ghost_lines(traces: Sequence[Trace], axis: TimeAxis) -> list[QPolygonF]:
    """The lines of the curves' ghosts; none for a dense curve, which would hide its own."""
    lines = lines_between_keys([trace for trace in traces if not trace.dense], axis)
    return [polygon(line) for line in lines.values()]


def draw_ghosts(painter: QPainter, lines: Sequence[QPolygonF]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, sum(line.size() for line in lines) <= MAX_BOLD_POINTS)
    painter.setPen(QPen(GHOST, 0))
    for line in lines:
        painter.drawPolyline(line)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def draw_curves(
    painter: QPainter, lines: Mapping[Trace, Floats], axis: TimeAxis, height: int, clip: Clip, draft: bool
) -> None:
    traces, lines = list(lines), dict(lines)
    bands: list[list[Floats]] = [[] for _ in theme.AXIS_COLOURS]
    for trace in traces:
        if trace.dense and len(traces) >= MIN_BANDED_CURVES and is_band(lines[trace]):
            bands[colour_index(trace.name) % len(bands)].append(lines.pop(trace))
    if any(bands):
        draw_bands(painter, bands, COLOURS[: len(bands)], axis.width, height)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(traces) <= MAX_ANTIALIASED_CURVES and not draft)
    for trace in traces:
        painter.setPen(curve_pen(colour_index(trace.name), faint=True))
        for line in lines_beyond_keys(trace, axis):
            painter.drawPolyline(polygon(line))
    bold = not draft and sum(map(len, lines.values())) <= MAX_BOLD_POINTS and len(traces) <= MAX_ANTIALIASED_CURVES // 2
    for trace, line in lines.items():
        locked = trace.name in clip.locked
        painter.setPen(curve_pen(colour_index(trace.name), trace.name in clip.muted, bold, locked))
        if bold and not trace.dense and not locked:
            for shift in ((0, 0.3), (0.26, -0.15), (-0.26, -0.15)):
                painter.drawPolyline(polygon(line + shift))
        else:
            painter.drawPolyline(polygon(line))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def draw_keys(painter: QPainter, traces: Sequence[Trace], axis: TimeAxis, ratio: float) -> None:
    dots: list[tuple[Floats, Floats, Ints]] = []
    roomy = [trace for trace in traces if not trace.dense]
    if roomy:
        keys = joined(tuple(roomy), axis)
        cells = keys.column(lambda trace: trace.curve.types) + SELECTED_CELLS * keys.selected
        order = np.flatnonzero(keys.selected) if len(cells) > MAX_DOTS else np.argsort(keys.selected, kind="stable")
        dots.append((keys.x[order], keys.y[order], cells[order]))
    dense = [trace for trace in traces if trace.dense and trace.has_selection]
    for trace in dense:
        rows, curve = np.flatnonzero(trace.selected) + trace.part.start, trace.curve
        rows = rows[:: int(len(rows) / min(axis.width / DENSE_KEY_PIXELS, MAX_DOTS / len(dense))) + 1]
        dots.append((axis.x(curve.frames[rows]), trace.y(curve.values[rows]), curve.types[rows] + SELECTED_CELLS))
    if dots:
        x, y, cells = (np.concatenate(column) for column in zip(*dots, strict=True))
        _stamp_in_view(painter, key_atlas(GRAPH_CELL, ratio), x, y, cells)


def _stamp_in_view(painter: QPainter, atlas: QPixmap, x: Floats, y: Floats, cells: Ints) -> None:
    size = painter.viewport().size()
    seen = np.flatnonzero((x > -GRAPH_CELL) & (x < size.width()) & (y > -GRAPH_CELL) & (y < size.height() + GRAPH_CELL))
    stamp(painter, atlas, x[seen], y[seen], cells[seen])


def find_handles(traces: Sequence[Trace], axis: TimeAxis) -> Handles | None:
    """The handles of the selected keys, on each side where the curve is a Bezier."""
    chosen = [i for i, t in enumerate(traces) if t.has_selection and not t.dense and t.curve.handles is not None]
    if not chosen:
        return None
    keys = joined(tuple(traces[index] for index in chosen), axis)
    firsts = np.append(0, keys.stops[:-1])
    leaves = keys.interpolation == int(Interpolation.BEZIER)
    arrives = np.roll(leaves, 1)
    arrives[firsts] = leaves[firsts]
    rows, sides = np.nonzero(np.stack([arrives, leaves], axis=1) & keys.selected[:, None])
    if len(rows) > MAX_DOTS:
        return None
    owners = keys.stops.searchsorted(rows, side="right")
    ids = handle_ids(keys.column(lambda trace: trace.curve.ids)[rows], sides)
    types = keys.column(lambda trace: np.asarray(trace.curve.handle_types))[rows, sides]
    lines = np.column_stack([keys.x[rows], keys.y[rows], keys.handles[rows, sides]])
    return Handles(np.array(chosen)[owners], ids, types, lines)


def selected_handles(handles: Handles, traces: Sequence[Trace], selection: Keys) -> Bools:
    selected = np.zeros(len(handles.ids), dtype=bool)
    for index, trace in enumerate(traces):
        if trace.name in selection:
            selected |= (handles.traces == index) & np.isin(handles.ids, selection[trace.name])
    return selected


def draw_handles(painter: QPainter, handles: Handles, selected: Bools, ratio: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(handles.ids) < 500)
    for kind in HandleType:
        draw_lines(painter, handles.lines[handles.types == int(kind)], QColor(HANDLE_COLOURS[kind]).darker(120))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    _stamp_in_view(painter, handle_atlas(ratio), handles.lines[:, 2], handles.lines[:, 3], handles.types)
    if selected.any():
        draw_lines(painter, handles.lines[selected], QColor(SELECTED_HANDLE))
        x, y = handles.lines[selected, 2:].T
        _stamp_in_view(painter, handle_atlas(ratio), x, y, np.full(len(x), len(HandleType)))
