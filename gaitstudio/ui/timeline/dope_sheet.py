"""The dope sheet: keys in rows, with held spans as bars."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller import key_select
from gaitstudio.controller.actions import Scope
from gaitstudio.controller.key_editing import KeyEditing
from gaitstudio.controller.key_rows import Row, RowKind
from gaitstudio.edits.key_selection import Keys
from gaitstudio.rig.holds import common_spans
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.batches import fill_bars, stamp
from gaitstudio.ui.timeline.canvas import PICK_RADIUS, Canvas
from gaitstudio.ui.timeline.glyphs import DOPE_CELL, ORPHAN_CELL, key_atlas
from gaitstudio.ui.timeline.key_marks import CELL_OF_FLAGS, ORPHAN, MarkCache, Marks, row_glyphs
from gaitstudio.ui.timeline.row_scroll import ROW_HEIGHT, RowScroll

HELD = QColor("#44773a")
PARTLY_HELD = QColor("#33462e")  # some of the row's channels are held, but not all
BAR_HEIGHT = 7
SUMMARY_ROW = QColor("#2b2e34")
HIGHLIGHTED_ROW = QColor("#28323f")
VEIL = theme.colour(theme.BASE, 0.6)  # over muted and locked rows
ORPHAN_OFFSET = (8, -4)  # pixels from the key to its warning


class DopeSheet(Canvas):
    def __init__(self, editing: KeyEditing, axis: TimeAxis, rows: RowScroll) -> None:
        super().__init__(editing, axis)
        self._rows = rows
        self._marks = MarkCache()
        self.setProperty("scope", [Scope.DOPE_SHEET.value, Scope.EDITORS.value])
        self.setAccessibleName("Dope sheet")
        rows.valueChanged.connect(lambda: self.update())

    def channels_at(self, position: QPointF) -> Sequence[str]:
        row = self._rows.row_at(position.y())
        return self.editing.channels.channels_of(row) if row else ()

    def keys_at(self, position: QPointF) -> Keys:
        clip, channels = self.editing.clip, self.channels_at(position)
        frame = key_select.nearest_frame(clip, channels, self.axis.frame(position.x()))
        if frame is None or abs(self.axis.x(frame) - position.x()) > PICK_RADIUS:
            return {}
        return key_select.between(clip, channels, frame, frame)

    def keys_in(self, rect: QRectF) -> Keys:
        # A box takes a row when it touches the glyphs, not the bare edge of the row.
        slack = ROW_HEIGHT / 2 - BAR_HEIGHT / 2
        rows = [
            row
            for row, top in self._rows.rows_between(rect.top(), rect.bottom())
            if rect.top() <= top + ROW_HEIGHT - slack and rect.bottom() >= top + slack
        ]
        channels = dict.fromkeys(name for row in rows for name in self.editing.channels.channels_of(row))
        return key_select.between(
            self.editing.clip, channels, self.axis.frame(rect.left()), self.axis.frame(rect.right())
        )

    def select_clicked(self, picked: Keys, position: QPointF) -> None:
        row = self._rows.row_at(position.y())
        if picked and row and row.kind is not RowKind.SUMMARY:
            self.editing.highlight(row.channels, picked)
        else:
            self.editing.select(picked)

    def pan_vertically(self, pixels: float) -> None:
        self._rows.pan(pixels)

    def picture_inputs(self) -> tuple[object, ...]:
        return *super().picture_inputs(), self.editing.channels.rows, self._rows.value()

    def draw_picture(self, painter: QPainter) -> None:
        if self.draw_if_empty(painter):
            return
        clip, channels = self.editing.clip, self.editing.channels
        placed = list(self._rows.rows_between(0, self.height()))
        names = [channels.channels_of(row) for row, _ in placed]
        needed = list(dict.fromkeys(name for row in names for name in row))
        marks = self._marks.update(clip.curves, needed, self.controller.session.selection.keys)
        marks_by_row = [[marks[name] for name in row] for row in names]
        self._draw_rows(painter, placed)
        self.draw_backdrop(painter)
        for (row, top), row_marks in zip(placed, marks_by_row, strict=True):
            if row.kind is not RowKind.SUMMARY:
                self._draw_holds(painter, row_marks, top)
        self._draw_keys(painter, marks_by_row, np.array([top for _, top in placed]))
        for row, top in placed:
            if clip.locked.issuperset(row.channels) or clip.muted.issuperset(row.channels):
                painter.fillRect(0, top, self.width(), ROW_HEIGHT, VEIL)

    def _draw_rows(self, painter: QPainter, placed: Sequence[tuple[Row, int]]) -> None:
        highlighted = set(self.editing.channels.highlighted)
        for row, top in placed:
            if row.kind is RowKind.SUMMARY:
                painter.fillRect(0, top, self.width(), ROW_HEIGHT, SUMMARY_ROW)
            elif highlighted.issuperset(row.channels):
                painter.fillRect(0, top, self.width(), ROW_HEIGHT, HIGHLIGHTED_ROW)
            painter.fillRect(0, top + ROW_HEIGHT - 1, self.width(), 1, QColor(theme.WINDOW))

    def _draw_holds(self, painter: QPainter, row: Sequence[Marks], top: int) -> None:
        if not any(marks.typed for marks in row):
            return
        axis, y = self.axis, top + (ROW_HEIGHT - BAR_HEIGHT) / 2
        in_view = [
            marks.holds[marks.holds[:, 1].searchsorted(axis.start) : marks.holds[:, 0].searchsorted(axis.end)]
            for marks in row
        ]
        common = reduce(common_spans, in_view)
        if common is not in_view[0] or not all(np.array_equal(common, spans) for spans in in_view[1:]):
            fill_bars(painter, axis.x(np.concatenate(in_view)), y, BAR_HEIGHT, PARTLY_HELD)
        fill_bars(painter, axis.x(common), y, BAR_HEIGHT, HELD)

    def _draw_keys(self, painter: QPainter, rows: Sequence[Sequence[Marks]], tops: np.ndarray) -> None:
        ratio = self.devicePixelRatioF()
        atlas = key_atlas(DOPE_CELL, ratio)
        row_of, x, flags = row_glyphs(rows, self.axis, ratio)
        y, cells = tops[row_of] + ROW_HEIGHT / 2, CELL_OF_FLAGS[flags]
        order = np.argsort(cells, kind="stable")  # typed and selected keys go on top
        stamp(painter, atlas, x[order], y[order], cells[order])
        orphans = np.flatnonzero(flags & ORPHAN)
        stamp(
            painter,
            atlas,
            x[orphans] + ORPHAN_OFFSET[0],
            y[orphans] + ORPHAN_OFFSET[1],
            np.full(len(orphans), ORPHAN_CELL),
        )
