"""Dragging one handle."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent, QPainter

from gaitstudio.controller.keys.editing import update_keys
from gaitstudio.controller.keys.units import ValueScale, value_text
from gaitstudio.edits.handles import move_handle
from gaitstudio.ui.timeline.drags import Modifier
from gaitstudio.ui.timeline.key_view import KeyDrag, KeyView


class HandleDrag(KeyDrag):
    """The drag of a handle. With Shift it stays level with its key."""

    def __init__(self, canvas: KeyView, channel: str, row: int, side: int, scale: ValueScale, press: QPointF) -> None:
        curve = canvas.editing.clip.curves[channel]
        assert curve.handles is not None
        self._canvas, self._channel, self._side, self._scale = canvas, channel, side, scale
        self._id, self._key_value = int(curve.ids[row]), float(curve.values[row])
        self._handle = self._place = tuple(curve.handles[row, side].tolist())
        self._press = canvas.to_curve(press)
        self.gesture = self._gesture = canvas.controller.begin("Move Handle")
        canvas.controller.hint.emit("Shift: keep the handle level   Esc: cancel")

    def move(self, event: QMouseEvent) -> None:
        frame, shown = self._canvas.to_curve(event.position())
        frame += self._handle[0] - self._press[0]
        value = self._handle[1] + (shown - self._press[1]) / self._scale.gain
        if event.modifiers() & Modifier.ShiftModifier:
            value = self._key_value
        self._place = frame, value
        update_keys(
            self._canvas.controller,
            self._gesture,
            lambda clip: move_handle(clip, self._channel, self._id, self._side, frame, value),
        )

    def paint(self, painter: QPainter) -> None:
        frame, value = self._place
        self._canvas.draw_readout(painter, f"Handle: frame {frame:z.2f}, {value_text(self._channel, value)}")
