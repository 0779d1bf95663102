"""The mouse and the keyboard, which work alike in the dope sheet and the graph editor."""

from collections.abc import Callable
from math import inf

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.keys.selecting import Mode
from gaitstudio.controller.keys.titles import describe_keys
from gaitstudio.controller.keys.transform import CycleRetime, HandleTransform, KeyTransform, TransformKind
from gaitstudio.edits.handles import key_ids
from gaitstudio.edits.key_selection import Keys, check_unlocked
from gaitstudio.edits.keys import insert_keys
from gaitstudio.errors import GaitError
from gaitstudio.ui import theme
from gaitstudio.ui.time_axis import PAN_PER_NOTCH, WHEEL_NOTCH, ZOOM_PER_NOTCH, Navigation, TimeAxis
from gaitstudio.ui.timeline import menus
from gaitstudio.ui.timeline.drags import Box, Modifier, Navigate, Press, Scrub, Transform
from gaitstudio.ui.timeline.freehand import Freehand
from gaitstudio.ui.timeline.key_view import KeyDrag, KeyView
from gaitstudio.ui.widgets.listening import listen

Button = Qt.MouseButton
PICK_PIXELS = 7  # pixels


class KeyCanvas(KeyView):
    def __init__(self, editing: KeyEditing, axis: TimeAxis) -> None:
        super().__init__(editing, axis)
        self.pointer: QPointF | None = None
        self._modal = False  # the drag was begun by a key, and ends with a click
        self._armed: Callable[[QMouseEvent], KeyDrag] | None = None  # what the next press begins
        self.setMinimumSize(120, 40)
        listen(self, self._drop_closed_drag, self.controller.changed)

    def handle_at(self, position: QPointF) -> Keys:
        return {}

    def handles_in(self, rect: QRectF) -> Keys:
        return {}

    def drag_handle(self, handle: Keys, at: QPointF) -> KeyDrag | None:
        return None

    # Commands.

    def begin_transform(self, kind: TransformKind, keys: Keys | None = None) -> None:
        """Start a transform, as G, S and Shift+D do: the keys follow the pointer until a click or Enter."""
        self.end_drag(confirm=False)
        self.setFocus()
        self.drag = self._transform(kind, self.pointer, keys)
        if self.drag:
            self._modal = True
            self.grabMouse(Qt.CursorShape.SizeAllCursor if self.has_values else Qt.CursorShape.SizeHorCursor)

    def begin_extend(self) -> None:
        """Move the selected keys that are on the pointer's side of the playhead."""
        side = self._side_of_playhead(self.pointer.x() if self.pointer else inf)
        self.begin_transform(TransformKind.MOVE, selecting.common(side, self.editing.keys))

    def arm_box(self, tall: bool) -> None:
        self._arm("Drag a box round the keys", lambda press: self._box(press.position(), press.modifiers(), tall))

    def arm_brush(self) -> None:
        def begin(press: QMouseEvent) -> KeyDrag:
            mode = Mode.REMOVE if press.modifiers() & Modifier.ShiftModifier else Mode.ADD
            return Freehand(self, press.position(), mode, lasso=False)

        self._arm("Paint over the keys to select them (Shift deselects)", begin)

    def arm_preview_range(self) -> None:
        def done(rect: QRectF) -> None:
            first, last = (self.editing.snapped(self.axis.frame(x)) for x in (rect.left(), rect.right()))
            self.controller.set_session(preview_range=(first, last) if last > first else None)

        self._arm("Drag across the frames to play", lambda press: Box(self, press.position(), done, tall=True))

    def end_drag(self, confirm: bool) -> None:
        drag, self.drag = self.drag, None
        if self._modal:
            self.releaseMouse()
        if drag or self._armed:
            self._modal, self._armed = False, None
            self.unsetCursor()
            self.controller.hint.emit(self.hint())
            self.update()
        if drag:
            (drag.finish if confirm else drag.cancel)()

    def _arm(self, hint: str, begin: Callable[[QMouseEvent], KeyDrag]) -> None:
        self._armed = begin
        self.setFocus()
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.controller.hint.emit(f"{hint}   Esc: cancel")

    def _drop_closed_drag(self) -> None:
        if self.drag and self.drag.gesture and not self.drag.gesture.open:
            self.end_drag(confirm=False)

    def _transform(self, kind: TransformKind, origin: QPointF | None, keys: Keys | None = None) -> KeyDrag | None:
        self.controller.cancel_gesture()
        handles = self.editing.handles if keys is None and kind is not TransformKind.DUPLICATE else {}
        keys = self.editing.keys_to_change(handles or keys)
        if not keys:
            return None
        try:
            check_unlocked(self.editing.clip, keys)
        except GaitError as error:
            self.controller.message.emit(str(error))
            return None
        if kind is TransformKind.SCALE and not self.has_values and CycleRetime.applies(self.editing, keys):
            return Transform(self, CycleRetime(self.editing, keys), origin)
        unit = self.to_widget(1, 1) - self.to_widget(0, 0)
        pivot = self.pivot({name: key_ids(ids) for name, ids in keys.items()} if handles else keys)
        transform = (HandleTransform if handles else KeyTransform)(
            self.editing, kind, keys, pivot, self.value_scales(), abs(unit.y() / unit.x())
        )
        return Transform(self, transform, origin)

    # The mouse.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer, button, modifiers = event.position(), event.button(), event.modifiers()
        if self.drag:
            if button == Button.RightButton or (self._modal and button == Button.LeftButton):
                self.end_drag(confirm=button == Button.LeftButton)
        elif self._armed:
            if button == Button.LeftButton:
                self.drag = self._armed(event)
            else:
                self.end_drag(confirm=False)
        elif button == Button.MiddleButton and self._maya and not modifiers & Modifier.AltModifier:
            self.drag = self._transform(TransformKind.MOVE, self.pointer)
        elif Navigation.starts(event):
            navigate, at = Navigate(self, event), self.pointer
            left = button == Button.LeftButton
            self.drag = Press(self, at, lambda: self._alt_click(at, modifiers) if left else None, lambda: navigate)
        elif button == Button.RightButton and modifiers == Modifier.ShiftModifier:
            self.drag = Scrub(self)
            self.drag.move(event)
        elif self.controller.gesture:
            self.controller.message.emit("Finish the tool first: OK keeps the result, and Esc drops it.")
        elif button == Button.RightButton:
            self.drag = self._right_press(self.pointer, modifiers)
        elif button == Button.LeftButton:
            self.drag = self._left_press(self.pointer, modifiers)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Button.LeftButton and not event.modifiers()
        busy = self.drag or self._armed or self.controller.gesture
        if plain and not busy and not self.keys_at(event.position()) and not self.handle_at(event.position()):
            self._insert_at(event.position())
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position()
        if self.drag:
            self.drag.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.drag and not self._modal:
            self.end_drag(confirm=True)

    def wheelEvent(self, event: QWheelEvent) -> None:
        modifiers, position, turn = event.modifiers(), event.position(), event.angleDelta()
        notches = (turn.y() or turn.x()) / WHEEL_NOTCH  # with Alt or Shift, some systems turn the wheel sideways
        if self.drag and self.drag.wheel(notches):
            return
        if event.phase() != Qt.ScrollPhase.NoScrollPhase and not modifiers:  # two fingers on a touchpad
            self.axis.pan(event.pixelDelta().x())
            self.pan_vertically(event.pixelDelta().y())
        elif modifiers & Modifier.AltModifier:
            self.controller.scrub(round(self.controller.editor_frame) - (notches > 0) + (notches < 0))
        elif modifiers & Modifier.ShiftModifier:
            self.pan_vertically(notches * PAN_PER_NOTCH)
        else:
            self.axis.wheel(event, position.x())
            if not modifiers and abs(turn.y()) >= abs(turn.x()):
                self.zoom_vertically(ZOOM_PER_NOTCH**notches, position.y())

    def _left_press(self, at: QPointF, modifiers: Modifier) -> KeyDrag:
        editing, picked = self.editing, self.keys_at(at)
        if not modifiers & Modifier.ControlModifier and (handle := self.handle_at(at)):
            mode = Mode.TOGGLE if modifiers & Modifier.ShiftModifier else Mode.REPLACE
            return Press(self, at, lambda: editing.select_handles(handle, mode), lambda: self.drag_handle(handle, at))
        if modifiers & Modifier.ControlModifier:
            mode = self._box_mode(modifiers)
            if not self._maya:
                picked, mode = (
                    self._side_of_playhead(at.x()),
                    Mode.ADD if modifiers & Modifier.ShiftModifier else Mode.REPLACE,
                )
            return Press(self, at, lambda: editing.select(picked, mode), lambda: self._box(at, modifiers))
        extend = bool(modifiers & Modifier.ShiftModifier)

        def click() -> None:
            if extend:
                editing.select(picked, Mode.TOGGLE)
            else:
                self.select_clicked(picked, at)

        def drag() -> KeyDrag | None:
            if not picked:
                return self._box(at, modifiers)
            if extend:
                editing.select(picked, Mode.ADD)
            elif not selecting.contains(editing.keys, picked):
                self.select_clicked(picked, at)
            editing.select_handles({})
            return self._transform(TransformKind.MOVE, at)

        return Press(self, at, click, drag)

    def _right_press(self, at: QPointF, modifiers: Modifier) -> KeyDrag:
        if not modifiers & Modifier.ControlModifier:
            return Press(self, at, lambda: self._open_menu(at), lambda: None)
        mode = Mode.REMOVE if modifiers & Modifier.ShiftModifier else Mode.ADD
        return Press(self, at, lambda: self._insert_at(at), lambda: Freehand(self, at, mode, lasso=True))

    def _alt_click(self, at: QPointF, modifiers: Modifier) -> None:
        clip, picked = self.editing.clip, self.keys_at(at)
        if modifiers & Modifier.ControlModifier:
            picked = selecting.between(clip, picked or self.channels_at(at), -inf, inf)
        else:
            picked = selecting.on_frames(clip, self.editing.channels.editable, selecting.frames_of(clip, picked))
        self.editing.select(picked, Mode.ADD if modifiers & Modifier.ShiftModifier else Mode.REPLACE)

    def _side_of_playhead(self, x: float) -> Keys:
        playhead = self.editing.playhead
        frames = (-inf, playhead) if self.axis.frame(x) < playhead else (playhead, inf)
        return selecting.between(self.editing.clip, self.editing.channels.editable, *frames)

    def _box(self, at: QPointF, modifiers: Modifier, tall: bool = False) -> KeyDrag:
        def done(rect: QRectF) -> None:
            editing, frames = self.editing, (self.axis.frame(rect.left()), self.axis.frame(rect.right()))
            picked = selecting.between(editing.clip, editing.channels.editable, *frames) if tall else self.keys_in(rect)
            if not picked and not tall and (handles := self.handles_in(rect)):  # keys come first, as in Maya
                editing.select_handles(handles, self._box_mode(modifiers))
            else:
                editing.select(picked, self._box_mode(modifiers))

        return Box(self, at, done, tall)

    def _box_mode(self, modifiers: Modifier) -> Mode:
        shift, control = modifiers & Modifier.ShiftModifier, modifiers & Modifier.ControlModifier
        if shift:
            return Mode.TOGGLE if self._maya and not control else Mode.ADD
        return Mode.REMOVE if control else Mode.REPLACE

    def _insert_at(self, at: QPointF) -> None:
        frame = self.editing.snapped(self.axis.frame(at.x()))
        self.editing.change_channels(
            "Insert Keys", lambda clip, names: insert_keys(clip, names, frame), self.channels_at(at)
        )

    def _open_menu(self, at: QPointF) -> None:
        picked = self.keys_at(at)
        if picked and not selecting.contains(self.editing.keys, picked):
            self.select_clicked(picked, at)
        menus.pop_up(self.controller, self, menus.KEYS, at)

    @property
    def _maya(self) -> bool:
        return self.controller.session.keymap == "maya"

    # The keyboard, and leaving.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and (self.drag or self._armed):
            self.end_drag(confirm=False)
        elif not self.drag:
            event.ignore()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.end_drag(confirm=True)
        else:
            self.drag.press_key(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return not self.drag and super().focusNextPrevChild(forwards)  # Tab must not end a move

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.end_drag(confirm=False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.end_drag(confirm=False)

    def leaveEvent(self, event: QEvent) -> None:
        if not self.drag:
            self.pointer = None
            super().leaveEvent(event)

    # Painting.

    def hint(self) -> str:
        if self._maya:
            return (
                "Click or box: select   Drag: move   W, R: move, scale   S: key   1-6: key type   "
                "Alt+drag: pan   Alt+right drag: zoom   A, F: frame"
            )
        return (
            "Click or box: select   Drag, G: move   S: scale   I, double-click: key   R, 1-6: key type   "
            "Alt+drag: pan   Wheel: zoom   Home: frame all"
        )

    def tip_at(self, position: QPointF) -> str:
        return describe_keys(self.editing.clip, self.keys_at(position))

    def draw_overlay(self, painter: QPainter, playhead_x: float) -> None:
        if self.editing.has_channels():
            super().draw_overlay(painter, playhead_x)
        if self.drag:
            self.drag.paint(painter)

    def draw_if_empty(self, painter: QPainter) -> bool:
        """Say how to fill an editor that has nothing to show."""
        channels = self.editing.channels
        if channels.editable:
            return False
        if not self.editing.has_clip():
            text = "No clip to edit. Open a file, or choose Clip > New Clip."
        elif not self.editing.has_channels():
            text = "This clip has no keys yet. Press + above the channel list to add a control or a channel."
        elif channels.search:
            text = "No channel matches the search."
        elif channels.only_selected:
            text = "Only the selected joints are listed. Pick one that has keys in the viewport."
        else:
            text = "No channel is in sight."
        painter.setPen(QColor(theme.TEXT_DIM))
        painter.drawText(
            self.rect().adjusted(12, 0, -12, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text
        )
        return True
