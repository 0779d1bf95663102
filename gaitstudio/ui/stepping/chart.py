"""The footfall chart: a row for each leg, with a bar wherever its foot is down."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.engines.stepper.rules import time_scale
from gaitstudio.maths.arrays import runs
from gaitstudio.model.step_settings import LegState
from gaitstudio.ui import theme
from gaitstudio.ui.stepping.shown import STATE_COLOURS, shown_stepping, state_title
from gaitstudio.ui.widgets.listening import listen

ROW, GUTTER, LEGEND = 12, 46, 18  # pixels
SECONDS = 3.0  # in view, for legs of one metre
DOWN = (LegState.STANDING, LegState.STRETCHED, LegState.OUT_OF_BOUNDS)


class FootfallChart(QWidget):
    """The footfalls of a few seconds around the playhead. Dragging in it scrubs."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._held_start: float | None = None  # the view keeps still during a drag
        self.setToolTip("A bar is a foot on the ground, and a gap is a step. Drag to scrub.")
        self.setAccessibleName("Footfall chart")
        listen(self, self.update, controller.frame_changed)
        listen(self, self._fit, controller.preview_changed)
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(ROW * len(self._controller.project.rig.legs) + LEGEND + 6)
        self.update()

    def view(self) -> tuple[float, float]:
        """The first frame in view, and the pixels to a frame."""
        controller = self._controller
        first, last = controller.frame_range
        span = max(
            min(SECONDS * time_scale(controller.project.rig.felt_leg_length) * controller.fps, last - first), 1.0
        )
        start = max(min(controller.frame - span / 2, last - span), first)
        return start if self._held_start is None else self._held_start, max(self.width() - GUTTER, 1) / span

    def paintEvent(self, event: QPaintEvent) -> None:
        preview, stepping = self._controller.preview, shown_stepping(self._controller)
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            painter.setPen(theme.colour(theme.TEXT_DIM))
            if preview is None or stepping is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "The footfalls show once the walk works.")
                return
            (start, scale), first = self.view(), preview.motion.frames[0]
            plot = QRectF(GUTTER, 0, self.width() - GUTTER, ROW * len(preview.rig.legs) + 4)
            painter.fillRect(plot, theme.colour(theme.BASE))
            self._paint_legend(painter, plot.bottom() + 4)
            low = max(int(start - first), 0)
            states = stepping.states[low : low + int(plot.width() / scale) + 3]
            for row, leg in enumerate(np.argsort(stepping.groups, kind="stable").tolist()):
                name = painter.fontMetrics().elidedText(
                    preview.rig.legs[leg].name, Qt.TextElideMode.ElideRight, GUTTER - 4
                )
                painter.drawText(QRectF(0, 2 + row * ROW, GUTTER - 5, ROW), Qt.AlignmentFlag.AlignRight, name)
                for state in DOWN:
                    for begin, stop in runs(states[:, leg] == state).tolist():
                        left = GUTTER + (first + low + begin - 0.5 - start) * scale
                        bar = QRectF(left, 4 + row * ROW, (stop - begin) * scale, ROW - 4)
                        painter.fillRect(bar.intersected(plot), theme.colour(STATE_COLOURS[state]))
            playhead = GUTTER + (self._controller.frame - start) * scale
            painter.fillRect(QRectF(playhead - 0.5, 0, 1.5, plot.height()), theme.colour(theme.PLAYHEAD))

    def _paint_legend(self, painter: QPainter, top: float) -> None:
        left = float(GUTTER)
        for state in DOWN:
            title = state_title(state)
            painter.fillRect(QRectF(left, top + 4, 6, 6), theme.colour(STATE_COLOURS[state]))
            painter.drawText(QRectF(left + 9, top, 100, LEGEND - 4), Qt.AlignmentFlag.AlignVCenter, title)
            left += painter.fontMetrics().horizontalAdvance(title) + 16

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._controller.pause()
            self._held_start = self.view()[0]
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held_start is not None:
            (start, scale), (first, last) = self.view(), self._controller.frame_range
            self._controller.set_frame(
                float(np.clip(round(start + (event.position().x() - GUTTER) / scale), first, last))
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held_start = None
        self.update()
