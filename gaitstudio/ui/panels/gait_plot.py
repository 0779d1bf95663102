"""A gait set on a plot of speed and direction, with the shot's present velocity moving over it."""

from math import cos, hypot, sin, sqrt

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from gaitstudio.caching import cached_on
from gaitstudio.controller.controller import Controller, Gesture
from gaitstudio.controller.shot import walk_preview
from gaitstudio.edits import gaits
from gaitstudio.maths.arrays import TINY, length
from gaitstudio.model.results import GaitMix, PlacedGait
from gaitstudio.ui import theme
from gaitstudio.ui.shot.bars import gait_colour, gait_title
from gaitstudio.ui.time_axis import multiples, round_step
from gaitstudio.ui.widgets.listening import listen

HEIGHT, MARGIN, GRAB = 200, 14, 7  # pixels
ARC_DEGREES = 44
TRAIL_POINTS = 200
HINT = "Click a dot: choose that gait   Drag an arc: the speed at which its gait takes over"


@cached_on("mix")
def _top_speed(mix: GaitMix) -> float:
    return max(float(np.hypot(*mix.velocity.T).max()), *(gait.speed for gait in mix.gaits))


class GaitPlot(QWidget):
    """Ahead is up. The radius is the root of the speed, which gives a walk as much room as a run."""

    picked = Signal(str)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.chosen: str | None = None
        self._dragged: tuple[Gesture, str, float] | None = None  # with the top speed, which keeps still meanwhile
        self.setFixedHeight(HEIGHT)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Gaits by speed and direction")
        listen(self, self.update, controller.frame_changed, controller.preview_changed)

    @property
    def _mix(self) -> GaitMix | None:
        preview = walk_preview(self._controller)
        return preview.mix if preview else None

    @property
    def _top(self) -> float:
        if self._dragged:
            return self._dragged[2]
        return _top_speed(mix) if (mix := self._mix) else 1.0

    @property
    def _centre(self) -> QPointF:
        return QPointF(self.width() / 2, HEIGHT * 0.6)

    def _radius(self, speed: float) -> float:
        return (HEIGHT * 0.6 - MARGIN) * sqrt(speed / self._top)

    def place(self, speed: float, direction: float) -> QPointF:
        return self._centre - QPointF(sin(direction), cos(direction)) * self._radius(speed)

    def paintEvent(self, event: QPaintEvent) -> None:
        mix, preview = self._mix, self._controller.preview
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BASE))
            if mix is None or preview is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            self._draw_rings(painter)
            moves = mix.velocity[:: len(mix.velocity) // TRAIL_POINTS + 1]
            painter.setPen(QPen(theme.colour(theme.PLAYHEAD, 0.5), 1))
            trail = moves[:, ::-1] * self._radius(1.0) / np.sqrt(np.maximum(length(moves), TINY))[:, None]
            painter.drawPolyline(QPolygonF([QPointF(-x, -y) for x, y in trail.tolist()]).translated(self._centre))
            row = int(np.abs(preview.motion.frames - self._controller.frame).argmin())
            for index, gait in enumerate(mix.gaits):
                self._draw_gait(
                    painter, gait, QColor(gait_colour(index, len(mix.gaits))).lighter(135), mix.weights[row, index]
                )
            x, y = mix.velocity[row]
            painter.setPen(QPen(QColor("#ffffff"), 1.5))
            painter.setBrush(QColor(theme.PLAYHEAD))
            painter.drawEllipse(self.place(hypot(x, y), np.arctan2(y, x)), 3.5, 3.5)

    def _draw_rings(self, painter: QPainter) -> None:
        step = round_step(self._top / 4)
        for speed in multiples(step, step, self._top).tolist():
            painter.setPen(QColor(theme.GRID))
            painter.drawEllipse(self._centre, self._radius(speed), self._radius(speed))
            painter.setPen(QColor(theme.TEXT_OFF))
            painter.drawText(self.place(speed, np.pi / 2) + QPointF(-3, 12), f"{speed:g}")
        painter.drawText(QRectF(4, 2, 100, 14), "m/s; ahead is up")

    def _draw_gait(self, painter: QPainter, gait: PlacedGait, colour: QColor, weight: float) -> None:
        place = self.place(gait.speed, gait.direction)
        if 0 < gait.takeover < np.inf:
            radius = self._radius(gait.takeover)
            painter.setPen(QPen(colour, 2.5, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            start = np.degrees(gait.direction) + 90 - ARC_DEGREES / 2
            painter.drawArc(
                QRectF(self._centre - QPointF(radius, radius), self._centre + QPointF(radius, radius)),
                round(16 * start),
                16 * ARC_DEGREES,
            )
        chosen = gait.clip == self.chosen and not gait.reversed
        painter.setPen(QPen(QColor(theme.SELECTED) if chosen else colour, 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush if gait.reversed or np.isinf(gait.takeover) else colour)
        painter.drawEllipse(place, 4 + 4 * weight, 4 + 4 * weight)
        painter.setPen(QColor(theme.TEXT_DIM if gait.reversed else theme.TEXT))
        leftwards = sin(gait.direction) > 0.3
        room = (
            QRectF(2, place.y() - 7, place.x() - 12, 14)
            if leftwards
            else QRectF(place.x() + 10, place.y() - 7, self.width() - place.x() - 12, 14)
        )
        text = painter.fontMetrics().elidedText(
            gait_title(gait.clip, gait.reversed), Qt.TextElideMode.ElideRight, int(room.width())
        )
        painter.drawText(
            room,
            Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if leftwards else Qt.AlignmentFlag.AlignLeft),
            text,
        )

    def _arc_at(self, at: QPointF) -> PlacedGait | None:
        offset = self._centre - at
        for gait in self._mix.gaits if self._mix else ():
            along = offset.x() * sin(gait.direction) + offset.y() * cos(gait.direction)
            distance = hypot(offset.x(), offset.y())
            if (
                0 < gait.takeover < np.inf
                and abs(distance - self._radius(gait.takeover)) < GRAB
                and along > distance * cos(np.radians(ARC_DEGREES / 2 + 4))
            ):
                return gait
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, mix = event.position(), self._mix
        if mix is None or event.button() != Qt.MouseButton.LeftButton:
            return
        near = [
            gait
            for gait in mix.gaits[:-1]
            if (self.place(gait.speed, gait.direction) - at).manhattanLength() < 2 * GRAB
        ]
        if (gait := self._arc_at(at)) and gait.clip:
            self._dragged = self._controller.begin("Set Takeover Speed"), gait.clip, self._top
        if gait := gait or next(iter(near), None):
            self.picked.emit(gait.clip)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged is None:
            self._controller.hint.emit(HINT)
            self.setCursor(
                Qt.CursorShape.SizeAllCursor if self._arc_at(event.position()) else Qt.CursorShape.ArrowCursor
            )
            return
        (gesture, clip, top), offset, walk = (
            self._dragged,
            event.position() - self._centre,
            self._controller.session.walk or "",
        )
        speed = max(round(top * (hypot(offset.x(), offset.y()) / self._radius(top)) ** 2, 2), 0.01)
        gesture.update(lambda project: gaits.set_gait(project, walk, clip, takeover=speed))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._dragged[0].commit()
            self._dragged = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._dragged and event.key() == Qt.Key.Key_Escape:
            self._dragged[0].cancel()
        else:
            event.ignore()
