"""The stretch of time that the dope sheet, the graph editor and the contact plots all show."""

from math import ceil, floor, isfinite, log10
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from gaitstudio.controller.timebase import OWN_FRAMES, Timebase
from gaitstudio.limits import MAX_FRAMES
from gaitstudio.maths.arrays import Floats

_Frames = TypeVar("_Frames", float, Floats)

DEFAULT_GUTTER = 230
MIN_SPAN_FRAMES = 0.05  # frames; keys closer than 0.01 are one key, so there is nothing finer to see
MAX_SPAN_FRAMES = 4.0 * MAX_FRAMES
FRAMING_MARGIN = 0.04  # of the span, on each side, so that end keys can be clicked
WHEEL_NOTCH = 120
ZOOM_PER_NOTCH = 1.2
PAN_PER_NOTCH = 60  # pixels
ZOOM_PER_PIXEL = 1.006


class TimeAxis(QObject):
    """Frames from `start` to `end` fill `width` pixels, to the right of a `gutter` that holds row names.

    An x is counted from the gutter's right edge: add `gutter` in a widget that draws its own names.
    """

    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.start, self.end = -2.0, 32.0
        self.gutter = DEFAULT_GUTTER
        self.width = 800

    @property
    def pixels_per_frame(self) -> float:
        return self.width / (self.end - self.start)

    def x(self, frames: _Frames) -> _Frames:
        return (frames - self.start) * self.pixels_per_frame

    def frame(self, x: _Frames) -> _Frames:
        return x / self.pixels_per_frame + self.start

    def set_range(self, start: float, end: float) -> None:
        if not (isfinite(start) and isfinite(end)) or (start, end) == (self.start, self.end):
            return
        if not MIN_SPAN_FRAMES <= end - start <= MAX_SPAN_FRAMES:
            middle, half = (start + end) / 2, min(max(end - start, MIN_SPAN_FRAMES), MAX_SPAN_FRAMES) / 2
            start, end = middle - half, middle + half
        self.start, self.end = float(start), float(end)
        self.changed.emit()

    def show_range(self, start: float, end: float) -> None:
        """Frame these frames, with a margin. A single frame is centred without zooming."""
        if end - start < MIN_SPAN_FRAMES:
            self.centre_on(start)
            return
        margin = (end - start) * FRAMING_MARGIN
        self.set_range(start - margin, end + margin)

    def centre_on(self, frame: float) -> None:
        half = (self.end - self.start) / 2
        self.set_range(frame - half, frame + half)

    def set_geometry(self, gutter: int, width: int) -> None:
        """Called by the editors when they are laid out. Widgets below them follow."""
        if (gutter, max(width, 1)) != (self.gutter, self.width):
            self.gutter, self.width = gutter, max(width, 1)
            self.changed.emit()

    def pan(self, pixels: float) -> None:
        """Move the picture to the right."""
        shift = pixels / self.pixels_per_frame
        self.set_range(self.start - shift, self.end - shift)

    def zoom(self, factor: float, x: float) -> None:
        """Magnify, keeping the frame at `x` in place."""
        span, pivot = self.end - self.start, self.frame(x)
        share = min(max(span / factor, MIN_SPAN_FRAMES), MAX_SPAN_FRAMES) / span
        self.set_range(pivot + (self.start - pivot) * share, pivot + (self.end - pivot) * share)

    def wheel(self, event: QWheelEvent, x: float) -> None:
        """The wheel zooms about `x`. With Ctrl, or sideways on a touchpad, it pans."""
        across, along = event.angleDelta().x() / WHEEL_NOTCH, event.angleDelta().y() / WHEEL_NOTCH
        if abs(across) > abs(along):
            self.pan(across * PAN_PER_NOTCH)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(along * PAN_PER_NOTCH)
        else:
            self.zoom(ZOOM_PER_NOTCH**along, x)
        event.accept()

    def ticks(self, spacing: float = 70.0, frames_per_unit: float = 1.0, timebase: Timebase = OWN_FRAMES) -> Floats:
        """Round times in view, as frames, at least `spacing` pixels apart. Pass the frame rate for round seconds."""
        start, end = timebase.shown(self.start), timebase.shown(self.end)
        step = round_step(spacing * (end - start) / self.width / frames_per_unit) * frames_per_unit
        if frames_per_unit == 1.0 and end - start >= 2:
            step = max(step, 1.0)
        return timebase.own(multiples(step, start, end))


def round_step(minimum: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least `minimum`."""
    power = 10.0 ** floor(log10(minimum))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= minimum * (1 - 1e-9))


def multiples(step: float, low: float, high: float) -> Floats:
    return np.arange(ceil(low / step), floor(high / step) + 1) * step + 0.0  # adding zero turns -0 into 0


class Navigation:
    """A drag that pans or zooms a view.

    Middle, or Alt+left, pans. With Ctrl it zooms, and so does Alt+right, as in Maya.
    """

    def __init__(self, axis: TimeAxis, event: QMouseEvent, x: float) -> None:
        self._axis, self._x, self._last = axis, x, event.position()
        control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        self.zooms = bool(control) or event.button() == Qt.MouseButton.RightButton

    @staticmethod
    def starts(event: QMouseEvent) -> bool:
        return event.button() == Qt.MouseButton.MiddleButton or bool(
            event.modifiers() & Qt.KeyboardModifier.AltModifier
        )

    def move(self, event: QMouseEvent) -> QPointF:
        """Follow the pointer in time. Returns its step, for a view that also moves up and down."""
        step, self._last = event.position() - self._last, event.position()
        if self.zooms:
            self._axis.zoom(ZOOM_PER_PIXEL ** step.x(), self._x)
        else:
            self._axis.pan(step.x())
        return step
