"""A number that is dragged or typed, and shown with its unit."""

import re
from dataclasses import dataclass, replace
from math import inf, isfinite, pi

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_FRAMES

_DRAG_START_PIXELS = 3  # a press that moves less is a click, which starts typing
_FINE_FACTOR = 0.1  # of the step, while Shift is held
_NUMBER_AND_UNIT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(.*)")
_METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001}


@dataclass(frozen=True)
class Number:
    """How a value is shown. The step and the limits are in the model's units."""

    unit: str = ""
    scale: float = 1.0  # shown units per model unit
    decimals: int = 2
    step: float | None = None  # for each pixel of a drag; by default, one in the last decimal shown
    minimum: float = -inf
    maximum: float = inf
    whole: bool = False

    def within(self, minimum: float = -inf, maximum: float = inf) -> "Number":
        return replace(self, minimum=minimum, maximum=maximum)

    @property
    def drag_step(self) -> float:
        return self.step or (0.1 if self.whole else 10.0**-self.decimals / self.scale)

    def limited(self, value: float) -> float:
        value = min(max(value, self.minimum), self.maximum)
        return round(value) if self.whole else value

    def show(self, value: float) -> str:
        digits = f"{value * self.scale:z.{0 if self.whole else self.decimals}f}"
        return digits + ("" if self.unit in ("", "°") else " ") + self.unit

    def parse(self, text: str) -> float:
        """Takes a decimal comma too, and any metric length where a length is wanted."""
        match = _NUMBER_AND_UNIT.fullmatch(text.strip().lower().replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        if match and isfinite(value := float(match[1])):
            if match[2] in ("", self.unit.lower()):
                return self.limited(value / self.scale)
            if match[2] in _METRES_IN and self.unit in _METRES_IN:
                return self.limited(value * _METRES_IN[match[2]] / _METRES_IN[self.unit] / self.scale)
        raise GaitError(f"“{text}” is not a number. Type one such as {self.show(self.limited(1 / self.scale))}.")


PLAIN = Number()
METRES = Number("m", decimals=3, step=0.005)
CENTIMETRES = Number("cm", 100.0, 1)
MILLIMETRES = Number("mm", 1000.0, 1)
SPEED = Number("m/s")
DEGREES = Number("°", 180 / pi, 1, step=pi / 360)
SECONDS = Number("s")
FRAMES = Number(decimals=1)
WHOLE_FRAMES = Number(whole=True, step=0.25, minimum=-MAX_FRAMES, maximum=MAX_FRAMES)
PERCENT = Number("%", 100.0, 0, step=0.005)
COUNT = Number(whole=True)


class NumberField(QLineEdit):
    """Drag to change it (Shift for finer, Esc to cancel), or click to type. With `auto`, an empty field means None."""

    entered = Signal(object)
    drag_started = Signal()
    dragged = Signal(object)
    drag_finished = Signal()
    drag_cancelled = Signal()
    refused = Signal(str)

    def __init__(self, number: Number = PLAIN, auto: bool = False, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.number, self._auto = number, auto
        self._value: float | None = None
        self._automatic: float | None = None
        self._pointer: float | None = None  # where it last was, while the button is down
        self._dragging = False
        self._before_drag: float | None = None
        self._unlimited = 0.0
        self._offered = ""  # the text that typing began with
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setMinimumWidth(40)
        self._rest()

    def sizeHint(self) -> QSize:
        return QSize(72, super().sizeHint().height())

    def value(self) -> float | None:
        return self._value

    def set_value(self, value: float | None, automatic: float | None = None) -> None:
        """Show a value; `automatic` is what None now stands for. Text that is being typed is left alone."""
        self._value, self._automatic = value, automatic
        if self.isReadOnly():
            self._show_value()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.isReadOnly():
            super().mousePressEvent(event)
        elif self._dragging:
            self._cancel_drag()
        elif event.button() == Qt.MouseButton.LeftButton:
            self._pointer = event.position().x()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.isReadOnly():
            self.mousePressEvent(event)
        else:
            self.selectAll()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pointer is None:
            if not self.isReadOnly():
                super().mouseMoveEvent(event)
            return
        moved = event.position().x() - self._pointer
        if not self._dragging:
            if abs(moved) < _DRAG_START_PIXELS:
                return
            self._dragging, self._before_drag, self._unlimited = True, self._value, self._effective()
            self.drag_started.emit()
        self._pointer += moved
        step = self.number.drag_step * (_FINE_FACTOR if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1.0)
        self._unlimited = min(max(self._unlimited + moved * step, self.number.minimum), self.number.maximum)
        value = self.number.limited(round(self._unlimited, 10))
        if value != self._value:
            self.set_value(value, self._automatic)
            self.dragged.emit(value)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pointer is None:
            if not self.isReadOnly():
                super().mouseReleaseEvent(event)
        elif self._dragging:
            self._pointer, self._dragging = None, False
            self.drag_finished.emit()
        else:
            self._pointer = None
            self._start_typing()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key == Qt.Key.Key_Escape and self._dragging:
            self._cancel_drag()
        elif self._dragging:
            event.accept()
        elif self.isReadOnly():
            if event.text() and event.text() in "0123456789+-.,":
                self._start_typing()
                super().keyPressEvent(event)
            else:
                event.ignore()
        elif key == Qt.Key.Key_Escape:
            self._rest()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish_typing()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._start_typing()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self._dragging:
            self._cancel_drag()
        elif not self.isReadOnly() and event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish_typing()
        super().focusOutEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.isReadOnly():
            super().contextMenuEvent(event)
        elif self._auto:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Back to Automatic", lambda: self._enter(None)).setEnabled(self._value is not None)
            menu.popup(event.globalPos())

    def _effective(self) -> float:
        return self._value if self._value is not None else self._automatic or 0.0

    def _cancel_drag(self) -> None:
        self._pointer, self._dragging = None, False
        self.set_value(self._before_drag, self._automatic)
        self.drag_cancelled.emit()

    def _start_typing(self) -> None:
        known = self._value is not None or self._automatic is not None
        self._offered = f"{self._effective() * self.number.scale:z.7g}" if known else ""
        self.setReadOnly(False)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.setPlaceholderText("auto" if self._auto else "")
        self.setText(self._offered)
        self.selectAll()
        self._restyle()

    def _finish_typing(self) -> None:
        text, typed = self.text().strip(), self.isModified()
        self._rest()
        if text == self._offered and not typed:
            return
        try:
            value = None if self._auto and text.lower() in ("", "auto") else self.number.parse(text)
        except GaitError as error:
            self.refused.emit(str(error))
        else:
            self._enter(value)

    def _enter(self, value: float | None) -> None:
        if value != self._value:
            self.set_value(value, self._automatic)
            self.entered.emit(value)

    def _rest(self) -> None:
        self.setReadOnly(True)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.deselect()
        self._show_value()
        self._restyle()

    def _show_value(self) -> None:
        if self._value is not None:
            text = self.number.show(self._value)
        elif not self._auto:
            text = "\N{EM DASH}"
        else:
            text = "auto" if self._automatic is None else f"auto ({self.number.show(self._automatic)})"
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)
        if bool(self.property("automatic")) != (self._value is None):
            self.setProperty("automatic", self._value is None)
            self._restyle()

    def _restyle(self) -> None:
        if self.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            self.style().unpolish(self)
            self.style().polish(self)
