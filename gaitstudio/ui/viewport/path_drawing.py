"""Drawing a new path, click by click."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from gaitstudio.controller.controller import Controller
from gaitstudio.edits import paths
from gaitstudio.edits.hand_marks import with_marks
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Drag
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Shape, Sketch

MIN_SEGMENT_SHARE = 0.1  # of the character's size


class PathDrawing(Drag):
    """Draws a path's points anew, as one undo step. The walk follows the pointer from the first click on."""

    hint = "Click: add a point   Backspace: take it back   Enter, double click or right click: finish   Esc: cancel"
    right_click_finishes = True

    def __init__(self, controller: Controller, path_name: str) -> None:
        self._controller, self._name = controller, path_name
        self._placed: list[Floats] = []
        self._next: Floats | None = None
        self.gesture = self._gesture = controller.begin("Draw path")

    def move(self, pointer: Pointer) -> None:
        self._next = self._fresh_place(pointer)
        self._show([*self._placed, *([] if self._next is None else [self._next])])

    def click(self, pointer: Pointer) -> bool:
        if len(self._placed) >= paths.MIN_POINTS and pointer.nearest_point(self._placed[-1]):
            return True
        if (place := self._fresh_place(pointer)) is not None:
            self._placed.append(place)
            self._show(self._placed)
        return False

    def takes(self, event: QKeyEvent) -> bool:
        return event.key() == Qt.Key.Key_Backspace

    def key(self, event: QKeyEvent) -> None:
        if self._placed:
            self._placed.pop()
            self._show(self._placed)

    def finish(self) -> None:
        if len(self._placed) < paths.MIN_POINTS:
            self.cancel()
            self._controller.message.emit(
                "A path needs two points, so the old one stays. Click twice before you finish."
            )
            return
        self._show(self._placed)
        if (walk := self._controller.session.walk) is not None:
            drawn = self._controller.project
            self._gesture.update(lambda _: with_marks(drawn, walk))
        self._gesture.commit()

    def cancel(self) -> None:
        self._gesture.cancel()

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        sketch.markers(np.array(self._placed), colours.SELECTED, 12)
        if self._next is not None:
            sketch.markers(self._next, colours.HOVER, 19, Shape.RING)
            if len(self._placed) != 1:
                sketch.label(self._next, "Enter finishes" if self._placed else "Click where the walk starts")

    def _fresh_place(self, pointer: Pointer) -> Floats | None:
        place = pointer.on_ground(self._placed[-1][2] if self._placed else None)
        if place is None or (
            self._placed and length(place - self._placed[-1]) < MIN_SEGMENT_SHARE * pointer.moment.size
        ):
            return None
        return place

    def _show(self, places: list[Floats]) -> None:
        enough = len(places) >= paths.MIN_POINTS
        self._gesture.update(paths.on_path(self._name, lambda path: paths.redrawn(path, places) if enough else path))
