"""The dope sheet: keys in rows, with held spans as bars."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gaitstudio.controller.actions import Scope
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.keys.rows import Row, RowKind
from gaitstudio.controller.keys.selecting import Mode
from gaitstudio.curves.curve import Curve
from gaitstudio.edits.key_selection import Keys
from gaitstudio.maths.arrays import Bools, Floats, Ints
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.batches import fill_bars, stamp
from gaitstudio.ui.timeline.canvas import PICK_PIXELS, KeyCanvas
from gaitstudio.ui.timeline.glyphs import DOPE_CELL, ORPHAN_CELL, key_atlas
from gaitstudio.ui.timeline.key_marks import ORPHAN, RowMarks, atlas_cells
from gaitstudio.ui.timeline.key_view import Region
from gaitstudio.ui.timeline.row_scroll import ROW_HEIGHT, RowScroll

HELD = QColor("#44773a")
PARTLY_HELD = QColor("#33462e")  # some of the row's channels are held, but not all
BAR_HEIGHT = 7
DENSE_COLOURS = (QColor("#868a92"), QColor("#d9a32e"))  # normal, selected
DENSE_HEIGHT = 5
SUMMARY_ROW = QColor("#2b2e34")
HIGHLIGHTED_ROW = QColor("#28323f")
DIMMED = theme.colour(theme.BASE, 0.6)  # over muted and locked rows
ORPHAN_OFFSET = (8, -4)  # pixels from the key to its warning


class DopeSheet(KeyCanvas):
    def __init__(self, editing: KeyEditing, axis: TimeAxis, rows: RowScroll) -> None:
        super().__init__(editing, axis)
        self._rows = rows
        self.setProperty("scope", [Scope.DOPE_SHEET.value, Scope.EDITORS.value])
        self.setAccessibleName("Dope sheet")
        rows.valueChanged.connect(lambda: self.update())

    def channels_at(self, position: QPointF) -> Sequence[str]:
        row = self._rows.row_at(position.y())
        return self.editing.channels.channels_of(row) if row else ()

    def keys_at(self, position: QPointF) -> Keys:
        clip, channels = self.editing.clip, self.channels_at(position)
        frame = selecting.nearest_frame(clip, channels, self.axis.frame(position.x()))
        if frame is None or abs(self.axis.x(frame) - position.x()) > PICK_PIXELS:
            return {}
        return selecting.between(clip, channels, frame, frame)

    def keys_in(self, rect: QRectF) -> Keys:
        # A box takes a row when it touches the glyphs, not the bare edge of the row.
        slack = ROW_HEIGHT / 2 - BAR_HEIGHT / 2
        rows = [
            row
            for row, top in self._rows.rows_between(rect.top(), rect.bottom())
            if rect.top() <= top + ROW_HEIGHT - slack and rect.bottom() >= top + slack
        ]
        channels = dict.fromkeys(name for row in rows for name in self.editing.channels.channels_of(row))
        return selecting.between(
            self.editing.clip, channels, self.axis.frame(rect.left()), self.axis.frame(rect.right())
        )

    def keys_where(self, inside: Region) -> Keys:
        clip, found = self.editing.clip, dict[str, Ints]()
        for row, top in self._rows.rows_between(0, self.height()):
            test = partial(self._inside_on_row, inside, top + ROW_HEIGHT / 2)
            picked = selecting.where(clip, self.editing.channels.channels_of(row), test)
            found = dict(selecting.combined(found, picked, Mode.ADD))
        return found

    def _inside_on_row(self, inside: Region, y: float, _: str, curve: Curve) -> Bools:
        return inside(self.axis.x(curve.frames), np.full(len(curve), y))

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
        clip, placed = self.editing.clip, list(self._rows.rows_between(0, self.height()))
        self._draw_rows(painter, placed)
        self.draw_backdrop(painter)
        names = [self.editing.channels.channels_of(row) for row, _ in placed]
        if any(names):
            marks = RowMarks(names, clip, self.controller.session.selection.keys, self.axis, self.devicePixelRatioF())
            middles = np.array([top for _, top in placed]) + ROW_HEIGHT / 2
            self._draw_dense_spans(painter, marks, middles)
            self._draw_holds(painter, marks, middles, skip=int(placed[0][0].kind is RowKind.SUMMARY))
            self._draw_keys(painter, marks, middles)
        for row, top in placed:
            if clip.locked.issuperset(row.channels) or clip.muted.issuperset(row.channels):
                painter.fillRect(0, top, self.width(), ROW_HEIGHT, DIMMED)

    def _draw_rows(self, painter: QPainter, placed: Sequence[tuple[Row, int]]) -> None:
        highlighted = set(self.editing.channels.highlighted)
        for row, top in placed:
            if row.kind is RowKind.SUMMARY:
                painter.fillRect(0, top, self.width(), ROW_HEIGHT, SUMMARY_ROW)
            elif highlighted.issuperset(row.channels):
                painter.fillRect(0, top, self.width(), ROW_HEIGHT, HIGHLIGHTED_ROW)
            painter.fillRect(0, top + ROW_HEIGHT - 1, self.width(), 1, QColor(theme.WINDOW))

    def _draw_dense_spans(self, painter: QPainter, marks: RowMarks, middles: Floats) -> None:
        for selected, colour in enumerate(DENSE_COLOURS):
            rows, spans = marks.dense_spans(bool(selected))
            fill_bars(painter, spans, middles[rows] - DENSE_HEIGHT / 2, DENSE_HEIGHT, colour)

    def _draw_holds(self, painter: QPainter, marks: RowMarks, middles: Floats, skip: int) -> None:
        """Draw the holds of all but the first `skip` rows: on the summary, one foot or another is always held."""
        for wholly, colour in ((False, PARTLY_HELD), (True, HELD)):
            rows, spans = marks.holds(wholly)
            fill_bars(painter, spans[rows >= skip], middles[rows[rows >= skip]] - BAR_HEIGHT / 2, BAR_HEIGHT, colour)

    def _draw_keys(self, painter: QPainter, marks: RowMarks, middles: Floats) -> None:
        atlas = key_atlas(DOPE_CELL, self.devicePixelRatioF())
        rows, x, flags = marks.glyphs()
        y, cells = middles[rows], atlas_cells(flags)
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
