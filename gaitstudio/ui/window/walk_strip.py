"""The whole of what the viewport shows, in one strip: footfalls, warnings and the playhead."""

from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.maths.arrays import Bools, runs
from gaitstudio.model.results import Notice
from gaitstudio.pipeline.preview import Preview
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import multiples, round_step
from gaitstudio.ui.widgets.listening import listen

_MARGIN = 5  # pixels at each end, so that the playhead can be seen there
_WARNING_HEIGHT = 5
_NEAR = 5
_NUMBER_SPACING = 70
_HINT = "Drag: scrub the whole result   Bars: planted feet   Yellow: warnings   Red: a foot is out of reach"


class WalkStrip(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._picture = QPixmap()
        self._pictured: tuple[object, ...] = ()
        self.setMinimumSize(80, 24)
        self.setMouseTracking(True)
        self.setAccessibleName("Whole walk")
        listen(self, self.update, controller.frame_changed, controller.preview_changed)

    def x_of(self, frame: float) -> float:
        start, end = self._controller.frame_range
        return _MARGIN + (frame - start) / max(end - start, 1.0) * (self.width() - 2 * _MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        controller = self._controller
        wanted = controller.preview, controller.frame_range, self.size(), self.devicePixelRatioF()
        if wanted != self._pictured:
            self._picture, self._pictured = self._draw(controller.preview), wanted
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.fillRect(QRectF(self.x_of(controller.frame) - 1, 0, 2, self.height()), theme.colour(theme.TEXT))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._controller.pause()
            self._scrub(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._scrub(event.position())
        else:
            notice = self._notice_at(event.position().x())
            self._controller.hint.emit(notice.text if notice else _HINT)

    def leaveEvent(self, event: QEvent) -> None:
        self._controller.hint.emit("")

    def _scrub(self, place: QPointF) -> None:
        start, end = self._controller.frame_range
        frame = np.interp(place.x(), (_MARGIN, self.width() - _MARGIN), (start, end))
        self._controller.set_frame(float(round(frame)))

    def _span(self, notice: Notice) -> tuple[float, float]:
        first = notice.frame or 0.0
        return self.x_of(first), self.x_of(first if notice.last_frame is None else notice.last_frame)

    def _notice_at(self, x: float) -> Notice | None:
        for notice in self._controller.preview.notices if self._controller.preview else ():
            left, right = self._span(notice)
            if notice.frame is not None and left - _NEAR <= x <= right + _NEAR:
                return notice
        return None

    def _draw(self, preview: Preview | None) -> QPixmap:
        ratio = self.devicePixelRatioF()
        picture = QPixmap(ceil(self.width() * ratio), ceil(self.height() * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(theme.colour(theme.BASE))
        if preview is None:
            return picture
        with QPainter(picture) as painter:
            if preview.planted is None or not preview.feet:
                self._draw_frame_numbers(painter)
            else:
                legs = [leg.control for leg in preview.rig.legs]
                colours = [theme.leg_colour(legs.index(foot) if foot in legs else 0) for foot in preview.feet]
                self._draw_rows(painter, preview.planted, colours, 0.7)
            if preview.out_of_reach is not None:
                self._draw_rows(painter, preview.out_of_reach, [theme.ERROR] * preview.out_of_reach.shape[1], 1.0)
            for notice in preview.notices:
                if notice.frame is not None:
                    left, right = self._span(notice)
                    mark = QRectF(left - 1.5, 0, right - left + 3, _WARNING_HEIGHT - 1)
                    painter.fillRect(mark, theme.colour(theme.WARNING))
        return picture

    def _draw_frame_numbers(self, painter: QPainter) -> None:
        start, end = self._controller.frame_range
        step = round_step(max((end - start) * _NUMBER_SPACING / self.width(), 1.0))
        painter.setFont(self.font())
        painter.setPen(theme.colour(theme.TEXT_DIM))
        for frame in multiples(step, start, end - step / 2).tolist():
            x = self.x_of(frame)
            painter.fillRect(QRectF(x, 0, 1, self.height()), theme.colour(theme.GRID))
            painter.drawText(
                QRectF(x + 4, 0, _NUMBER_SPACING, self.height()), Qt.AlignmentFlag.AlignVCenter, f"{frame:.0f}"
            )

    def _draw_rows(self, painter: QPainter, marked: Bools, colours: list[str], alpha: float) -> None:
        """One row for each column of the (frames, rows) mask, with no more bars than there are pixels."""
        width = self.width() - 2 * _MARGIN
        at_pixels = np.logical_or.reduceat(marked, np.linspace(0, len(marked) - 1, width).round().astype(int), axis=0)
        pitch = (self.height() - _WARNING_HEIGHT - 2) / max(len(colours), 1)
        for row, name in enumerate(colours):
            for left, right in runs(at_pixels[:, row]).tolist():
                bar = QRectF(_MARGIN + left, _WARNING_HEIGHT + row * pitch, right - left, max(pitch - 1, 1))
                painter.fillRect(bar, theme.colour(name, alpha))
