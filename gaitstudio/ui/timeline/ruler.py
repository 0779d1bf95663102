"""The ruler above the editors: the playhead, the markers and the preview range."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QInputDialog

from gaitstudio.controller.controller import Gesture
from gaitstudio.controller.keys.editing import KeyEditing, update_keys
from gaitstudio.controller.keys.range_actions import marker_at_playhead, rename_marker
from gaitstudio.edits.clips import change_marker
from gaitstudio.model.clip import Marker
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import Navigation, TimeAxis
from gaitstudio.ui.timeline import menus
from gaitstudio.ui.timeline.drags import Modifier
from gaitstudio.ui.timeline.time_widget import TimeWidget

RULER_HEIGHT = 24
GRIP_TOP = 14  # below this y the markers and the ends of the preview range can be gripped; above it a press scrubs
GRIP_PIXELS = 6
PREVIEW = QColor("#d9822b")
_CENTRED = Qt.AlignmentFlag.AlignCenter


class Ruler(TimeWidget):
    playhead_reach = 36

    def __init__(self, editing: KeyEditing, axis: TimeAxis) -> None:
        super().__init__(editing, axis)
        self._follow: Callable[[QMouseEvent], object] | None = None
        self._undo_drag: Callable[[], object] | None = None
        self._gesture: Gesture | None = None
        self.setFixedHeight(RULER_HEIGHT)
        self.setAccessibleName("Ruler")

    @property
    def _has_time(self) -> bool:
        return self.editing.has_clip() or self.controller.walk is not None

    def hint(self) -> str:
        return (
            "Drag: scrub (Shift: between frames)   Ctrl+drag: preview range   M: marker   "
            "Drag a marker to move it, double-click to name it"
        )

    def tip_at(self, position: QPointF) -> str:
        marker = self._marker_at(position)
        return f"{marker.name}\nFrame {marker.frame:zg}" if marker else ""

    def time_text(self, frame: float, decimals: int = 3) -> str:
        timebase = self.controller.timebase
        frame = timebase.shown(frame)
        if self.controller.session.show_seconds:
            return f"{round(frame / (self.controller.fps * timebase.ratio), decimals):z.10g} s"
        return f"{round(frame, decimals):z.10g}"

    def picture_inputs(self) -> tuple[object, ...]:
        clip, session, axis = self.editing.clip, self.controller.session, self.axis
        shown = (
            clip.name,
            self.controller.editor_range,
            self.controller.fps,
            self.controller.timebase,
            clip.markers,
            session.preview_range,
            session.show_seconds,
        )
        return *shown, axis.start, axis.end, axis.width

    def draw_picture(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor(theme.WINDOW))
        clip = self.editing.clip
        if not self._has_time:
            return
        self._draw_band(painter, self.controller.editor_range, 0, QColor(theme.PANEL))
        if preview_range := self.controller.session.preview_range:
            self._draw_band(painter, preview_range, RULER_HEIGHT - 2, PREVIEW)
            for frame in preview_range:
                self._draw_band(painter, (frame, frame), GRIP_TOP + 2, PREVIEW)
        painter.setPen(QColor(theme.TEXT_DIM))
        for frame in self.ticks().tolist():
            x = self.axis.x(frame)
            painter.drawText(QRectF(x - 40, 0, 80, GRIP_TOP + 1), _CENTRED, self.time_text(frame))
            painter.fillRect(QRectF(int(x), RULER_HEIGHT - 5, 1, 5), QColor(theme.TEXT_OFF))
        self._draw_markers(painter, [m for m in clip.markers if self.axis.start - 1 < m.frame < self.axis.end + 1])

    def _draw_band(self, painter: QPainter, frames: tuple[float, float], top: float, colour: QColor) -> None:
        left, right = (min(max(self.axis.x(frame), -4.0), self.width() + 4.0) for frame in frames)
        painter.fillRect(QRectF(left - 1, top, right - left + 2, RULER_HEIGHT - top), colour)

    def _draw_markers(self, painter: QPainter, markers: list[Marker]) -> None:
        font = painter.font()
        font.setPixelSize(10)
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor(theme.TEXT))
        places = [self.axis.x(marker.frame) for marker in markers]
        for marker, x, limit in zip(markers, places, [*places[1:], self.width() + 200.0], strict=False):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawPolygon(
                QPolygonF([QPointF(x - 4, GRIP_TOP + 2), QPointF(x + 5, GRIP_TOP + 2), QPointF(x + 0.5, RULER_HEIGHT)])
            )
            painter.setPen(QColor(theme.TEXT))
            name = painter.fontMetrics().elidedText(marker.name, Qt.TextElideMode.ElideRight, int(limit - x) - 14)
            painter.drawText(QPointF(x + 8, RULER_HEIGHT - 3), name)

    def draw_overlay(self, painter: QPainter, playhead_x: float) -> None:
        if not self._has_time:
            return
        controller = self.controller
        frame_decimals = 0 if controller.playing or (controller.walk and not controller.in_shot_time) else 2
        text = self.time_text(controller.editor_frame, 2 if controller.session.show_seconds else frame_decimals)
        half = min(painter.fontMetrics().horizontalAdvance(text) / 2 + 6, self.playhead_reach - 1)
        badge = QRectF(playhead_x - half, 0, 2 * half, GRIP_TOP + 1)
        painter.fillRect(QRectF(playhead_x - 1, GRIP_TOP, 2, RULER_HEIGHT), QColor(theme.PLAYHEAD))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.PLAYHEAD))
        painter.drawRoundedRect(badge, 3, 3)
        painter.setPen(QColor("#ffffff"))
        painter.drawText(badge, _CENTRED, text)

    def _frame(self, event: QMouseEvent) -> float:
        timebase, between = self.controller.timebase, event.modifiers() & Modifier.ShiftModifier
        frame = timebase.shown(self.axis.frame(event.position().x()))
        return timebase.own(round(frame, 2) if between else self.editing.snapped(frame))

    def _grips(self, position: QPointF, frame: float) -> bool:
        return position.y() >= GRIP_TOP and abs(self.axis.x(frame) - position.x()) <= GRIP_PIXELS

    def _marker_at(self, position: QPointF) -> Marker | None:
        return next((marker for marker in self.editing.clip.markers if self._grips(position, marker.frame)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position, marker = event.position(), self._marker_at(event.position())
        ends = self.controller.session.preview_range or ()
        gripped = [index for index, frame in enumerate(ends) if self._grips(position, frame)]
        if self._follow:
            self._end(keep=False)
        elif Navigation.starts(event):
            self._follow = Navigation(self.axis, event, position.x()).move
        elif event.button() == Qt.MouseButton.RightButton:
            if marker:
                self.controller.scrub(marker.frame)
            menus.pop_up(self.controller, self, menus.RULER, position)
        elif event.modifiers() & Modifier.ControlModifier or gripped:
            self._drag_preview_range(ends[1 - gripped[0]] if gripped else self._frame(event))
        elif marker and not self.controller.gesture:
            self._drag_marker(marker)
        else:
            before = self.controller.frame
            self._follow = lambda event: self.controller.scrub(self._frame(event))
            self._undo_drag = lambda: self.controller.set_frame(before)
            self._follow(event)

    def _drag_preview_range(self, fixed: float) -> None:
        def follow(event: QMouseEvent) -> None:
            first, last = sorted((fixed, self._frame(event)))
            self.controller.set_session(preview_range=(first, last) if last > first else None)

        before = self.controller.session.preview_range
        self._follow, self._undo_drag = follow, lambda: self.controller.set_session(preview_range=before)

    def _drag_marker(self, marker: Marker) -> None:
        def follow(event: QMouseEvent) -> None:
            moved = replace(marker, frame=self._frame(event))
            update_keys(self.controller, gesture, lambda clip: change_marker(clip, marker, moved))

        self.controller.scrub(marker.frame)
        self._gesture = gesture = self.controller.begin("Move Marker")
        self._follow, self._undo_drag = follow, gesture.cancel

    def _end(self, keep: bool) -> None:
        if not keep and self._undo_drag:
            self._undo_drag()
        if self._gesture:
            self._gesture.commit()
        self._follow = self._undo_drag = self._gesture = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._follow:
            self._follow(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._end(keep=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (marker := self._marker_at(event.position())):
            self.ask_marker_name(marker)
        else:
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._follow:
            self._end(keep=False)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.axis.wheel(event, event.position().x())

    def ask_marker_name(self, marker: Marker | None = None) -> None:
        """Ask for a marker's name; by default of the one at the playhead."""
        if chosen := marker or marker_at_playhead(self.editing):
            dialog = QInputDialog(self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle("Rename Marker")
            dialog.setLabelText("Name")
            dialog.setTextValue(chosen.name)
            dialog.textValueSelected.connect(lambda name: rename_marker(self.editing, chosen, name.strip()))
            dialog.open()
