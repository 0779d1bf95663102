"""How a tool draws in the viewport and takes the mouse: subclass `Overlay`, and give it to `Viewport.add_overlay`."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QKeyEvent

from gaitstudio.controller.controller import Controller, Edit, Gesture
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Rgba, Sketch
from gaitstudio.ui.viewport.state import Tool


class Drag:
    """What has the mouse from a press to its release. Esc, or the right button, cancels it."""

    hint = "Esc: cancel"
    gesture: Gesture | None = None  # if something else closes it, the drag ends too
    right_click_finishes = False

    def move(self, pointer: Pointer) -> None:
        """Called once the pointer has left the place of the press, so a click never edits."""

    def finish(self) -> None:
        """The button was released."""

    def cancel(self) -> None:
        """Put everything back."""

    def click(self, pointer: Pointer) -> bool:
        """Take a click during a drag that was started without a button. True ends the drag."""
        return True

    def takes(self, event: QKeyEvent) -> bool:
        """A key that it leaves may change the view. No other shortcut fires during a drag."""
        return True

    def key(self, event: QKeyEvent) -> None:
        """Any key that it takes but Esc and Enter."""

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        """Guides that show only during the drag."""


class EditDrag(Drag):
    """A drag that is one undo step. `edit_at` gives the whole edit for a place of the pointer, or None to skip it."""

    def __init__(self, controller: Controller, label: str, edit_at: Callable[[Pointer], Edit | None]) -> None:
        self._controller, self._label, self._edit_at = controller, label, edit_at

    def move(self, pointer: Pointer) -> None:
        if edit := self._edit_at(pointer):
            self.gesture = self.gesture or self._controller.begin(self._label)
            self.gesture.update(edit)

    def finish(self) -> None:
        if self.gesture:
            self.gesture.commit()

    def cancel(self) -> None:
        if self.gesture:
            self.gesture.cancel()


@dataclass(frozen=True, eq=False)
class Change:
    """The whole of a drag so far, about the subject's pivot. Only the part for the tool in use is set."""

    shift: Floats | None = None
    turn: Floats | None = None
    scale: Floats | None = None  # along the subject's own axes

    def applied(self, points: Floats, pivot: Floats) -> Floats:
        if self.shift is not None:
            return points + self.shift
        offsets = points - pivot
        if self.turn is not None:
            return pivot + quat.rotate(self.turn, offsets)
        return points if self.scale is None else pivot + offsets * self.scale


class Transformable:
    """Something that is selected, as it is when a drag starts. A subclass gives `edit`."""

    name = ""  # for the history: "Move path point"
    tools: tuple[Tool, ...] = (Tool.MOVE, Tool.ROTATE)
    grounded = False  # it moves over the ground, and turns about the vertical
    lifts = True  # it can move along Z
    own_axes: Floats = np.eye(3)  # rows; scaling goes along these

    def __init__(self, controller: Controller, pivot: Floats) -> None:
        self.controller, self.pivot = controller, pivot

    def edit(self, change: Change) -> Edit:
        raise NotImplementedError

    def begin(self, label: str) -> Gesture:
        return self.controller.begin(label)

    def update(self, gesture: Gesture, change: Change) -> None:
        gesture.update(self.edit(change))

    def cancel(self, gesture: Gesture) -> None:
        gesture.cancel()


class Rank(IntEnum):
    """The priority of a thing under the pointer. The highest wins, and then the nearest."""

    SURFACE = 0
    BODY = 1
    LINE = 2
    GIZMO = 3
    POINT = 4


@dataclass(frozen=True)
class Handle:
    """Something under the pointer. While it is, `Moment.hover` is its id."""

    id: Hashable
    distance: float  # pixels
    hint: str  # for the status line
    press: Callable[[Pointer], Drag | None] | None = None  # without a drag in return, dragging orbits the view
    rank: Rank = Rank.POINT
    click: Callable[[Pointer], object] | None = None  # a press and a release in one place; a right click too
    menu: tuple[str | None, ...] = ()  # action ids for the right button; None is a line


class Overlay:
    """Every method is optional. The viewport repaints when the controller changes; else call its `update`."""

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        """Called for every frame, so keep what is costly until the preview changes."""

    def pick(self, pointer: Pointer) -> Handle | None:
        """What of this overlay is under the pointer."""
        return None

    def key(self, event: QKeyEvent) -> bool:
        """A press or a release while the viewport has the focus. True keeps it from the shortcuts."""
        return False

    def joint_tints(self, moment: Moment) -> Mapping[int, Rgba]:
        """Colours for the skin and the bones of these joints. Alpha is the strength."""
        return {}

    def object_tints(self, moment: Moment) -> Mapping[tuple[str, str], Rgba]:
        """The same for objects, each by its terrain's name and its own."""
        return {}

    def ghosts(self, moment: Moment) -> list[tuple[Floats, Rgba]]:
        """More poses to draw the character in, see-through: world matrices and a colour."""
        return []

    def subject(self, moment: Moment) -> Transformable | None:
        """What of this overlay is selected, for the gizmo and for G, R and S."""
        return None


def as_point(values: ArrayLike) -> tuple[float, float, float]:
    """A position as the model stores it."""
    x, y, z = np.asarray(values, dtype=float).tolist()
    return x, y, z
