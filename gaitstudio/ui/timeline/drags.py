"""What the pointer is doing in an editor, from a press (or G, or S) until it is released, confirmed or cancelled."""

from collections.abc import Callable
from math import copysign, hypot

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from gaitstudio.controller.keys.transform import KeyTransform, Lock, TransformKind
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import ZOOM_PER_PIXEL, Navigation
from gaitstudio.ui.timeline.key_view import KeyDrag, KeyView

Modifier = Qt.KeyboardModifier
FALLOFF_PER_NOTCH = 1.2
MIN_DRAG_PIXELS = 4  # pixels; a press that moves less is a click
MIN_LEVER_PIXELS = 30  # pixels; a scale begun nearer to its pivot than this would be uncontrollable


class Press(KeyDrag):
    """A press that is not yet a click or a drag."""

    def __init__(
        self, canvas: KeyView, at: QPointF, click: Callable[[], object], drag: Callable[[], KeyDrag | None]
    ) -> None:
        self._canvas, self._at, self._click, self._drag = canvas, at, click, drag

    def move(self, event: QMouseEvent) -> None:
        if (event.position() - self._at).manhattanLength() >= MIN_DRAG_PIXELS:
            self._canvas.drag = drag = self._drag()
            if drag:
                drag.move(event)

    def finish(self) -> None:
        self._click()


class Navigate(KeyDrag):
    def __init__(self, canvas: KeyView, press: QMouseEvent) -> None:
        self._canvas, self._y = canvas, press.position().y()
        self._navigation = Navigation(canvas.axis, press, press.position().x())

    def move(self, event: QMouseEvent) -> None:
        step = self._navigation.move(event).y()
        if self._navigation.zooms:
            self._canvas.zoom_vertically(ZOOM_PER_PIXEL**-step, self._y)
        else:
            self._canvas.pan_vertically(step)


class Scrub(KeyDrag):
    def __init__(self, canvas: KeyView) -> None:
        self._canvas = canvas

    def move(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        canvas.controller.scrub(canvas.editing.snapped(canvas.axis.frame(event.position().x())))


class Box(KeyDrag):
    """A box selection. With `tall`, only its stretch of time counts."""

    def __init__(self, canvas: KeyView, at: QPointF, done: Callable[[QRectF], object], tall: bool = False) -> None:
        self._canvas, self._at, self._to, self._done, self._tall = canvas, at, at, done, tall

    def move(self, event: QMouseEvent) -> None:
        self._to = event.position()
        self._canvas.update()

    def finish(self) -> None:
        self._done(self._rect())

    def paint(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(theme.TEXT), 0, Qt.PenStyle.DashLine))
        painter.setBrush(theme.colour(theme.TEXT, 0.07))
        painter.drawRect(self._rect())

    def _rect(self) -> QRectF:
        rect = QRectF(self._at, self._to).normalized()
        return QRectF(rect.left(), -1, rect.width(), self._canvas.height() + 2) if self._tall else rect


class Transform(KeyDrag):
    """A drag that transforms keys. After a menu `origin` is None, and is taken from the first move."""

    def __init__(self, canvas: KeyView, transform: KeyTransform, origin: QPointF | None) -> None:
        self._canvas, self._transform = canvas, transform
        # In frames and values, so that the view may be zoomed on the way.
        self._origin = None if origin is None else canvas.to_curve(origin)
        self._pointer = origin
        self.gesture = transform.gesture
        self._show_status()

    def move(self, event: QMouseEvent) -> None:
        canvas, self._pointer = self._canvas, event.position()
        self._origin = self._origin or canvas.to_curve(self._pointer)
        origin = canvas.to_widget(*self._origin)
        if self._transform.kind is TransformKind.SCALE:
            time = value = self._factor(origin, self._pointer)
        elif self._transform.kind is TransformKind.ROTATE:
            pivot = canvas.to_widget(*self._transform.pivot)
            time, value = (QLineF(pivot, origin).angleTo(QLineF(pivot, self._pointer)) + 180) % 360 - 180, 0.0
        else:
            time, value = (now - then for now, then in zip(canvas.to_curve(self._pointer), self._origin, strict=True))
            if (
                event.modifiers() & Modifier.ShiftModifier
                and self._transform.kind is TransformKind.MOVE
                and canvas.has_values
            ):
                step = self._pointer - origin
                time, value = (time, 0.0) if abs(step.x()) >= abs(step.y()) else (0.0, value)
        self._transform.point(time, value, unsnapped=bool(event.modifiers() & Modifier.ControlModifier))
        self._show_status()

    def _factor(self, origin: QPointF, pointer: QPointF) -> float:
        """How far out the pointer now is along the line from the pivot to where it began."""
        lever, step = origin - self._canvas.to_widget(*self._transform.pivot), pointer - origin
        if self._transform.lock is Lock.VALUE:
            return 1 + step.y() / copysign(max(abs(lever.y()), MIN_LEVER_PIXELS), lever.y() or -1)
        length = hypot(lever.x(), lever.y())
        if self._transform.lock is Lock.TIME or not self._canvas.has_values or not length:
            return 1 + step.x() / copysign(max(abs(lever.x()), MIN_LEVER_PIXELS), lever.x())
        return 1 + QPointF.dotProduct(step, lever) / length / max(length, MIN_LEVER_PIXELS)

    def wheel(self, notches: float) -> bool:
        if self._transform.falloff:
            self._transform.widen_falloff(FALLOFF_PER_NOTCH**notches)
            self._show_status()
        return bool(self._transform.falloff)

    def press_key(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_X, Qt.Key.Key_Y):
            self._transform.toggle_lock(Lock.TIME if event.key() == Qt.Key.Key_X else Lock.VALUE)
        else:
            self._transform.type("\b" if event.key() == Qt.Key.Key_Backspace else event.text())
        self._show_status()

    def finish(self) -> None:
        self._transform.confirm()

    def paint(self, painter: QPainter) -> None:
        canvas, transform = self._canvas, self._transform
        pivot = canvas.to_widget(*transform.pivot)
        if transform.lock is Lock.TIME:
            painter.fillRect(QRectF(0, pivot.y(), canvas.width(), 1), QColor(theme.AXIS_COLOURS["x"]))
        elif transform.lock is Lock.VALUE:
            painter.fillRect(QRectF(pivot.x(), 0, 1, canvas.height()), QColor(theme.AXIS_COLOURS["y"]))
        if transform.kind in (TransformKind.SCALE, TransformKind.ROTATE) and self._pointer is not None:
            painter.setPen(QPen(QColor(theme.TEXT_DIM), 0, Qt.PenStyle.DashLine))
            painter.drawLine(pivot if canvas.has_values else QPointF(pivot.x(), self._pointer.y()), self._pointer)
        canvas.draw_readout(painter, transform.status)

    def _show_status(self) -> None:
        locks = "X, Y: lock to time or value   " if self._canvas.has_values else ""
        self._canvas.controller.hint.emit(
            f"Type a number   {locks}Ctrl: between frames   Enter or click: confirm   Esc: cancel"
        )
        self._canvas.update()
