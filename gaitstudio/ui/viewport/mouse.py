"""Shares the mouse and the keys between navigation and the overlays."""

from collections.abc import Callable
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QCursor, QInputDevice, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats
from gaitstudio.ui import native_keys
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.navigator import Navigator
from gaitstudio.ui.viewport.overlay import Drag, Handle
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.state import ViewState
from gaitstudio.ui.widgets.actions import action_menu

_Button, _Modifier = Qt.MouseButton, Qt.KeyboardModifier
CLICK_PIXELS = 4.0  # a press that strays less is a click
ZOOM_PER_NOTCH, ZOOM_PER_PIXEL = 1.15, 1.006
HINTS = {
    "blender": "Drag: orbit   Shift+drag: pan   Wheel or Ctrl+drag: zoom   Right click: menu",
    "maya": "Alt+drag: orbit   Alt+middle or Shift+drag: pan   Wheel or Alt+right: zoom   Right click: menu",
}
VIEW_MENU = (
    "view.frame_character",
    "view.frame_path",
    "view.follow",
    None,
    "path.draw",
    "camera.new",
    "View/Look from",
    "View/Show",
)


class CameraMove(Enum):
    ORBIT = auto()
    PAN = auto()
    ZOOM = auto()


def camera_move_for(button: Qt.MouseButton, modifiers: Qt.KeyboardModifier, keymap: str) -> CameraMove:
    """What dragging does to the camera. The left button can do it all, for a laptop."""
    maya = keymap == "maya"
    if button == _Button.RightButton:
        return CameraMove.ZOOM if maya and modifiers & _Modifier.AltModifier else CameraMove.PAN
    if modifiers & _Modifier.ControlModifier:
        return CameraMove.ZOOM
    return (
        CameraMove.PAN
        if modifiers & _Modifier.ShiftModifier or (maya and button == _Button.MiddleButton)
        else CameraMove.ORBIT
    )


class Mouse:
    def __init__(
        self,
        viewport: QWidget,
        state: ViewState,
        navigator: Navigator,
        moment: Callable[[], Moment],
        pick: Callable[[Pointer], Handle | None],
    ) -> None:
        self._viewport, self._controller, self._state, self._navigator = viewport, state.controller, state, navigator
        self._moment, self._pick = moment, pick
        self.origin: Floats = np.zeros(2)  # of its pane, in the viewport
        self.drag: Drag | None = None
        self.hovered: Handle | None = None
        self.pixel: Floats | None = None  # None while the pointer is elsewhere
        self._modal = False  # the drag was started by a key or a menu, and no button is held
        self._button = _Button.NoButton
        self._camera_move: CameraMove | None = None
        self._pressed_at: Floats = np.zeros(2)
        self._strayed = False

    @property
    def busy(self) -> bool:
        return self.drag is not None or self._button != _Button.NoButton

    def pointer(self, modifiers: Qt.KeyboardModifier = _Modifier.NoModifier) -> Pointer:
        # Away from the viewport, as in a menu, no events say where the pointer is.
        pixel = self._place(self._viewport.mapFromGlobal(QCursor.pos())) if self.pixel is None else self.pixel
        shift, ctrl = (bool(modifiers & each) for each in (_Modifier.ShiftModifier, _Modifier.ControlModifier))
        return Pointer(self._moment(), pixel, shift, ctrl)

    def start_modal(self, begin: Callable[[Pointer], Drag | None]) -> None:
        """A drag that follows the pointer until a click or Enter."""
        self.end(finished=False)
        self._viewport.setFocus()
        self._start(begin, self.pointer(), modal=True)

    def end(self, finished: bool) -> None:
        drag, self.drag, self._modal = self.drag, None, False
        if drag is not None:
            (drag.finish if finished else drag.cancel)()
            self._strayed = True  # the button's release is then no click
            self._hover(None, force=True)

    def press(self, event: QMouseEvent) -> None:
        self.pixel, button = self._place(event.position()), event.button()
        pointer, navigates = self.pointer(event.modifiers()), bool(event.modifiers() & _Modifier.AltModifier)
        if self.drag is not None and button == _Button.RightButton and not navigates:
            self.end(self.drag.right_click_finishes)
        elif self.drag is not None and self._modal and button == _Button.LeftButton and not navigates:
            if self.drag.click(pointer):
                self.end(finished=True)
            self._viewport.update()
        elif self._button == _Button.NoButton:
            self._button, self._pressed_at = button, self.pixel
            self._strayed = navigates or self.drag is not None or button == _Button.MiddleButton
            self._camera_move = camera_move_for(button, event.modifiers(), self._controller.session.keymap)
            if not self._strayed:
                self._hover(self._pick(pointer))
                if button == _Button.LeftButton and self.hovered and self.hovered.press:
                    self._start(self.hovered.press, pointer, modal=False)
                    self._camera_move = None if self.drag else self._camera_move

    def move(self, event: QMouseEvent) -> None:
        before, self.pixel = self.pixel, self._place(event.position())
        if self._button != _Button.NoButton and not event.buttons() & self._button:  # a dialog took the release
            self._button, self._camera_move = _Button.NoButton, None
            self.end(finished=False)
        if self._button != _Button.NoButton and not self._strayed:
            if np.abs(self.pixel - self._pressed_at).sum() < CLICK_PIXELS:
                return
            before, self._strayed = self._pressed_at, True
        if self._camera_move is not None and before is not None:
            self._navigate(self._camera_move, self.pixel - before)
        elif self.drag is not None:
            self.drag.move(self.pointer(event.modifiers()))
            self._viewport.update()
        elif self._button == _Button.NoButton:
            self._hover(self._pick(self.pointer(event.modifiers())))

    def release(self, event: QMouseEvent) -> None:
        if event.button() != self._button:
            return
        button, handle, clicked = self._button, self.hovered, not self._strayed
        self._button, self._camera_move = _Button.NoButton, None
        self._navigator.through.settle()
        if not self._modal:
            self.end(finished=True)
        if clicked:
            self._click(handle, button, event)
        self._viewport.update()

    def wheel(self, event: QWheelEvent) -> None:
        """Two fingers on a trackpad orbit, as in Blender, and pan or zoom with Shift or Ctrl."""
        pixels = np.array(event.pixelDelta().toTuple(), dtype=float)
        # macOS calls every wheel a touchpad, but gives phases only to fingers. X11 gives them to neither.
        fingers = event.phase() != Qt.ScrollPhase.NoScrollPhase or native_keys.SYSTEM != "darwin"
        if event.device().type() == QInputDevice.DeviceType.TouchPad and fingers and pixels.any():
            self._navigate(camera_move_for(_Button.LeftButton, event.modifiers(), "blender"), pixels)
            return
        notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
        self._navigator.zoom(ZOOM_PER_NOTCH**-notches, self._place(event.position()))
        self._viewport.update()

    def leave(self) -> None:
        if not self.busy:
            self.pixel = None
            self._hover(None)
            self._controller.hint.emit("")

    def key(self, event: QKeyEvent) -> bool:
        """A key press during a drag. Says whether the drag took it."""
        if self.drag is None:
            return False
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.end(finished=event.key() != Qt.Key.Key_Escape)
        elif self.drag.takes(event):
            self.drag.key(event)
            self._viewport.update()
        else:
            return False
        return True

    def show_hint(self) -> None:
        shown = self.drag or self.hovered
        self._controller.hint.emit(shown.hint if shown else HINTS.get(self._controller.session.keymap, ""))

    def _place(self, point: QPoint | QPointF) -> Floats:
        return np.array([point.x(), point.y()], float) - self.origin

    def _start(self, begin: Callable[[Pointer], Drag | None], pointer: Pointer, modal: bool) -> None:
        self._navigator.untouched = False
        try:
            self.drag = begin(pointer)
        except GaitError as error:
            self._controller.message.emit(str(error))
        self._modal = modal and self.drag is not None
        self.show_hint()
        self._viewport.update()

    def _click(self, handle: Handle | None, button: Qt.MouseButton, event: QMouseEvent) -> None:
        pointer = self.pointer(event.modifiers())
        if button == _Button.LeftButton and handle is None and not pointer.shift:
            self._state.select()
        elif handle and handle.click and (button == _Button.LeftButton or not self._is_among_many(handle)):
            handle.click(pointer)
        if button == _Button.RightButton:
            entries = (*handle.menu, None, *VIEW_MENU) if handle and handle.menu else VIEW_MENU
            menu = action_menu(self._controller, entries, self._viewport)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(event.globalPosition().toPoint())

    def _is_among_many(self, handle: Handle) -> bool:
        """A right click on one of several selected things keeps them all."""
        selection = self._controller.session.selection
        return handle.id in {("point", index) for index in selection.path_points} | {
            ("target", name) for name in selection.targets
        } | {("object", *names) for names in selection.objects}

    def _navigate(self, move: CameraMove, pixels: Floats) -> None:
        navigator = self._navigator
        if move == CameraMove.ZOOM:
            maya = self._controller.session.keymap == "maya"
            navigator.zoom(ZOOM_PER_PIXEL ** float(-pixels.sum() if maya else pixels[1]))
        else:
            (navigator.orbit if move == CameraMove.ORBIT else navigator.pan)(pixels)
        self._viewport.update()

    def _hover(self, handle: Handle | None, force: bool = False) -> None:
        before, self.hovered = self.hovered, handle
        if force or (before and before.id) != (handle and handle.id):
            grabs = handle is not None and handle.press is not None
            self._viewport.setCursor(Qt.CursorShape.PointingHandCursor if grabs else Qt.CursorShape.ArrowCursor)
            self.show_hint()
            self._viewport.update()
