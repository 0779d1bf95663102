"""A widget on the time axis that keeps its picture, so that a moving playhead repaints only two thin strips."""

from math import ceil, floor

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QEnterEvent, QHelpEvent, QNativeGestureEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QToolTip, QWidget

from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.maths.arrays import Floats
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.batches import fill_bars
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.listening import listen

OUTSIDE_CLIP = theme.colour("#000000", 0.3)
OUTSIDE_PREVIEW = theme.colour("#a14d00", 0.11)


class TimeWidget(QWidget):
    playhead_reach = 2  # pixels to either side that the playhead paints on

    def __init__(self, editing: KeyEditing, axis: TimeAxis) -> None:
        super().__init__()
        self.editing, self.controller, self.axis = editing, editing.controller, axis
        self._picture = QPixmap()
        self._pictured: tuple[object, ...] = ()
        self._followed: tuple[object, ...] = ()
        self._playhead_x = 0.0
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)  # the right button also zooms and cancels
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        listen(self, self._follow_controller, self.controller.changed)
        listen(self, self.update, editing.channels.changed)
        listen(self, self._move_playhead, self.controller.frame_changed, self.controller.preview_changed)
        listen(self, self._follow_range, self.controller.preview_changed)
        axis.changed.connect(self.update)

    def picture_inputs(self) -> tuple[object, ...]:
        """All that the picture is made from. It is drawn again when any of it changes."""
        return (
            self.controller.clip,
            self.controller.session,
            self.controller.editor_range,
            self.axis.start,
            self.axis.end,
            self.axis.width,
        )

    def draw_picture(self, painter: QPainter) -> None:
        raise NotImplementedError

    def draw_overlay(self, painter: QPainter, playhead_x: float) -> None:
        painter.fillRect(QRectF(playhead_x - 1, 0, 2, self.height()), QColor(theme.PLAYHEAD))

    def hint(self) -> str:
        """What the mouse and keys do here."""
        raise NotImplementedError

    def tip_at(self, position: QPointF) -> str:
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        inputs = (*self.picture_inputs(), self.size(), ratio)
        if inputs != self._pictured:
            self._redraw(ratio)
            self._pictured = inputs
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            x = self._find_playhead()
            if x != self._playhead_x and event.rect() != self.rect():
                self._move_playhead()
            self._playhead_x = x
            self.draw_overlay(painter, x)

    def _follow_controller(self) -> None:
        """A drag of a path, a terrain or a walk's settings changes nothing here, and is quicker without a repaint."""
        controller, project = self.controller, self.controller.project
        followed = controller.gesture, controller.session, controller.clip, project.rig, project.contact_settings
        if controller.gesture is None or followed != self._followed:
            self.update()
        self._followed = followed

    def _follow_range(self) -> None:
        if self.controller.in_shot_time:
            self.update()

    def _redraw(self, ratio: float) -> None:
        size = ceil(self.width() * ratio), ceil(self.height() * ratio)
        if self._picture.size().toTuple() != size:
            self._picture = QPixmap(*size)
        # The scale is the painter's, not the pixmap's, so that batches can step out of it exactly.
        self._picture.setDevicePixelRatio(1)
        self._picture.fill(QColor(theme.BASE))
        with QPainter(self._picture) as painter:
            painter.setFont(self.font())
            painter.scale(ratio, ratio)
            self.draw_picture(painter)
        self._picture.setDevicePixelRatio(ratio)

    def _find_playhead(self) -> float:
        beyond = 2 * self.playhead_reach
        return round(min(max(self.axis.x(self.controller.editor_frame), -beyond), self.width() + beyond))

    def _move_playhead(self) -> None:
        if self.isVisible():
            for x in (self._playhead_x, self._find_playhead()):
                self.update(QRect(floor(x) - self.playhead_reach, 0, 2 * self.playhead_reach + 1, self.height()))

    def ticks(self) -> Floats:
        controller, timebase = self.controller, self.controller.timebase
        return self.axis.ticks(
            60, controller.fps * timebase.ratio if controller.session.show_seconds else 1.0, timebase
        )

    def draw_time_lines(self, painter: QPainter, frames: Floats, colour: QColor) -> None:
        x = self.axis.x(frames)
        fill_bars(painter, np.stack([x, x], axis=1), 0, self.height(), colour)

    def draw_backdrop(self, painter: QPainter) -> None:
        """The grid and the markers, with the time outside the clip and outside the preview range shaded."""
        clip = self.controller.clip
        if clip is None:
            return
        self.draw_time_lines(painter, self.ticks(), QColor(theme.GRID))
        self.draw_time_lines(painter, np.array([mark.frame for mark in clip.markers]), QColor(theme.TEXT_OFF))
        self.shade_outside(painter, self.controller.editor_range, OUTSIDE_CLIP)
        if preview_range := self.controller.session.preview_range:
            self.shade_outside(painter, preview_range, OUTSIDE_PREVIEW)

    def shade_outside(self, painter: QPainter, frames: tuple[float, float], colour: QColor) -> None:
        left, right = np.clip(self.axis.x(np.array(frames, dtype=float)), -1, self.width())
        fill_bars(painter, np.array([[-2, left], [right, self.width() + 1]]), 0, self.height(), colour)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.controller.hint.emit(self.hint())

    def leaveEvent(self, event: QEvent) -> None:
        self.controller.hint.emit("")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), plain_tip(self.tip_at(QPointF(event.pos()))), self)
            return True
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.axis.zoom(max(1 + event.value(), 0.1), event.position().x())
            return True
        return super().event(event)
