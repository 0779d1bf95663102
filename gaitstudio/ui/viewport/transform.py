"""Moving, turning and scaling whatever is selected, by a drag or by G, R and S."""

from dataclasses import replace
from math import degrees, radians

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, length
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment, grid_cell
from gaitstudio.ui.viewport.overlay import Change, Drag, Transformable
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Sketch, rgba
from gaitstudio.ui.viewport.state import Tool

FINE_FACTOR = 0.1  # of the mouse's movement, with Shift
SNAP_ANGLE, SNAP_SCALE = radians(5), 0.1
SNAPS_PER_CELL = 5
MAX_MOVE_VIEW_DISTANCES = 4.0  # in distances from the camera's target: near the horizon a pixel is a mile
MIN_SCALE = 1e-3
_AXIS_KEYS = {Qt.Key.Key_X: 0, Qt.Key.Key_Y: 1, Qt.Key.Key_Z: 2}


class TransformDrag(Drag):
    """X, Y and Z lock it to an axis, again to the subject's own, and with Shift to the plane across it.

    Digits give an exact amount.
    """

    def __init__(self, subject: Transformable, tool: Tool, pointer: Pointer, axis: int | None = None) -> None:
        self._subject, self._tool, self._start, self._pointer = subject, tool, pointer, pointer
        self._axis, self._across, self._typed, self._readout = axis, False, "", ""
        self._local = False
        self._pixel = pointer.pixel  # where the mouse would be, had Shift not slowed it
        self._centre = pointer.moment.camera.project(subject.pivot)
        self._swept = 0.0  # anticlockwise round the centre, counting whole turns
        self.gesture = self._gesture = subject.begin(f"{tool} {subject.name}")
        self.hint = (
            f"{tool}   X, Y, Z: axis, twice for its own   Type a number   Shift: fine   Ctrl: snap   Esc: cancel"
        )

    @property
    def _axes(self) -> Floats:
        return self._subject.own_axes if self._local or self._tool == Tool.SCALE else np.eye(3)

    def move(self, pointer: Pointer) -> None:
        pixel = self._pixel + (pointer.pixel - self._pointer.pixel) * (FINE_FACTOR if pointer.shift else 1.0)
        (x0, y0), (x1, y1) = self._pixel - self._centre, pixel - self._centre
        self._swept += float(np.nan_to_num(np.arctan2(y0 * x1 - x0 * y1, x0 * x1 + y0 * y1)))
        self._pixel, self._pointer = pixel, pointer
        self._update()

    def key(self, event: QKeyEvent) -> None:
        axis, text = _AXIS_KEYS.get(Qt.Key(event.key())), event.text().replace(",", ".")
        if axis is not None:
            across = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier) and self._tool != Tool.ROTATE
            again = (axis, across) == (self._axis, self._across)
            self._local = (
                again
                and not self._local
                and self._tool != Tool.SCALE
                and not np.allclose(self._subject.own_axes, np.eye(3))
            )
            self._axis, self._across = (None, False) if again and not self._local else (axis, across)
        elif event.key() == Qt.Key.Key_Backspace:
            self._typed = self._typed[:-1]
        elif text == "-":
            self._typed = self._typed[1:] if self._typed.startswith("-") else "-" + self._typed
        elif (
            len(text) == 1
            and len(self._typed) < 9
            and (text in "0123456789" or (text == "." and "." not in self._typed))
        ):
            self._typed += text
        else:
            return
        self._update()

    def finish(self) -> None:
        self._gesture.commit()

    def cancel(self) -> None:
        self._subject.cancel(self._gesture)

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        pivot, camera = self._subject.pivot, moment.camera
        for axis in range(3):
            if self._axis is not None and (axis == self._axis) != self._across:
                ends = pivot + np.outer([-3, 3], self._axes[axis]) * camera.distance
                sketch.polyline(ends, rgba(colours.AXES[axis], 0.7), 1.2, on_top=True)
        at_mouse = camera.unproject(self._pointer.pixel)
        if self._tool != Tool.MOVE:
            sketch.polyline([pivot, at_mouse], rgba(colours.TEXT, 0.5), 1.0, on_top=True)
        if self._readout:
            sketch.label(
                at_mouse, f"[{self._typed}]  {self._readout}" if self._typed else self._readout, offset=(0, 30)
            )

    def _update(self) -> None:
        number = float(self._typed) if any(map(str.isdigit, self._typed)) else None
        make = {Tool.MOVE: self._moved, Tool.ROTATE: self._turned, Tool.SCALE: self._scaled}[self._tool]
        if change := make(number):
            self._subject.update(self._gesture, change)

    def _moved(self, number: float | None) -> Change | None:
        moment = self._start.moment
        shift = self._dragged_shift() if number is None else self._axes[self._axis or 0] * number
        if shift is None:
            return None
        if number is None:
            shift = shift * min(1.0, MAX_MOVE_VIEW_DISTANCES * moment.camera.distance / max(float(length(shift)), 1e-9))
            if self._pointer.ctrl:
                step = grid_cell(moment.size) / SNAPS_PER_CELL
                shift = np.round(shift / step) * step
        shift = shift * [1, 1, self._subject.lifts]
        distance = float(length(shift))
        self._readout = f"{distance:.2f} m" if distance >= 1 else f"{distance * 100:.1f} cm"
        return Change(shift=shift)

    def _dragged_shift(self) -> Floats | None:
        subject, start, pivot = self._subject, self._start, self._subject.pivot
        now, back = replace(start, pixel=self._pixel), start.moment.camera.axes[2]
        if self._axis is not None:
            axis = self._axes[self._axis]
            find = Pointer.on_plane if self._across else Pointer.on_axis
            before, after = find(start, pivot, axis), find(now, pivot, axis)
        elif subject.grounded and abs(back[2]) > 0.05 and np.isfinite(self._centre).all():
            # The pivot, not the place that was grabbed, is what has to stay on the terrain.
            before = pivot
            after = replace(start, pixel=self._centre + self._pixel - start.pixel).on_ground(pivot[2])
        else:
            before, after = start.on_plane(pivot, back), now.on_plane(pivot, back)
        return None if before is None or after is None else after - before

    def _turned(self, number: float | None) -> Change:
        back = self._start.moment.camera.axes[2]
        axis = UP if self._subject.grounded else back if self._axis is None else self._axes[self._axis]
        angle = self._swept * (-1.0 if axis @ back < 0 else 1.0)
        if self._pointer.ctrl:
            angle = round(angle / SNAP_ANGLE) * SNAP_ANGLE
        angle = angle if number is None else radians(number)
        self._readout = f"{degrees(angle):.1f}°"
        return Change(turn=quat.from_axis_angle(axis, angle))

    def _scaled(self, number: float | None) -> Change | None:
        grip, reach = length(self._start.pixel - self._centre), length(self._pixel - self._centre)
        # Started on the pivot itself there is no distance to compare with, so going right enlarges.
        factor = float(reach / grip if grip > 15 else np.exp((self._pixel[0] - self._start.pixel[0]) / 100))
        if self._pointer.ctrl:
            factor = round(factor / SNAP_SCALE) * SNAP_SCALE
        factor = factor if number is None else number
        if factor < MIN_SCALE:
            return None
        scaled = np.full(3, True) if self._axis is None else (np.arange(3) == self._axis) != self._across
        self._readout = f"{factor:.0%}"
        return Change(scale=np.where(scaled, factor, 1.0))
