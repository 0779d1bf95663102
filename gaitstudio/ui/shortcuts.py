"""Sends each key to the action that it means where the user is working."""

import sys
from functools import cache

import shiboken6
from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QTextEdit, QWidget

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.ui import native_keys

_Modifier = Qt.KeyboardModifier
_ALT_GR = _Modifier.ControlModifier | _Modifier.AltModifier  # as Windows reports it
_POINTING = (QEvent.Type.Enter, QEvent.Type.MouseButtonPress, QEvent.Type.FocusIn)
_FORM_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)  # lists need them


@cache
def _combination(keys: str) -> int:
    sequence = QKeySequence(keys)
    return sequence[0].toCombined() if sequence.count() else -1  # type: ignore[index]


def same_keys(first: str, second: str) -> bool:
    return _combination(first) == _combination(second)


def _combinations(shortcuts: tuple[str, ...]) -> list[int]:
    return [_combination(each) for keys in shortcuts for each in (keys, native_keys.native_keys(keys))]


def _readings(event: QKeyEvent) -> list[int]:
    """The key as pressed; then as if off the number pad; then, for a symbol, without the keys that typed it."""
    key, modifiers = Qt.Key(event.key()), event.modifiers() & ~_Modifier.GroupSwitchModifier
    variants = [modifiers, modifiers & ~_Modifier.KeypadModifier]
    if event.text().isprintable() and event.text().strip() and not event.text().isalpha():
        variants.append(variants[1] & ~_Modifier.ShiftModifier)
        if native_keys.SYSTEM == "win32" and modifiers & _ALT_GR == _ALT_GR:
            variants.append(variants[-1] & ~_ALT_GR)
    return [QKeyCombination(each, key).toCombined() for each in variants]


def _scopes(widget: QWidget | None) -> list[str]:
    """The scopes of the widget and of everything around it, innermost first."""
    found: list[str] = []
    while widget is not None and shiboken6.isValid(widget) and widget.isVisible():
        scope = widget.property("scope") or []
        found += [scope] if isinstance(scope, str) else scope
        widget = widget.parentWidget()
    return [str(scope) for scope in found if scope != Scope.WINDOW]


def _takes_text(widget: QObject | None) -> bool:
    return isinstance(widget, QLineEdit | QAbstractSpinBox | QPlainTextEdit | QTextEdit) and not widget.isReadOnly()


class Shortcuts(QObject):
    """Keys go to the editor under the pointer, else to the one with the focus, and then to the window.

    A text field keeps its keys, and so does any widget during a drag or while it has grabbed the keyboard.
    """

    def __init__(self, controller: Controller, widget: QWidget) -> None:
        super().__init__(widget)
        self._controller, self._top = controller, widget
        self._pointed: QWidget | None = None
        widget.installEventFilter(self)
        self.watch(widget)
        app = QApplication.instance()
        if isinstance(app, QApplication):
            app.focusChanged.connect(self._follow_focus)

    def watch(self, widget: QWidget) -> None:
        """Follow the pointer over the scoped widgets in `widget`. Call it for those that are added later."""
        for each in (widget, *widget.findChildren(QWidget)):
            if each.property("scope"):
                each.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and isinstance(watched, QWidget):
            try:
                return self._press(watched, event)
            except Exception as error:  # left to Qt, the key would count as unused, go to the parent and run again
                sys.excepthook(type(error), error, error.__traceback__)
                return True
        if kind in _POINTING and isinstance(watched, QWidget) and watched.property("scope"):
            # A press that a child ignores comes on to its parents, which must not take the child's place.
            if kind != QEvent.Type.MouseButtonPress or not self._is_pointed_within(watched):
                self._pointed = watched
        elif kind == QEvent.Type.Leave and watched is self._pointed:
            self._pointed = self._pointed.parentWidget()
        return False

    def _is_pointed_within(self, widget: QWidget) -> bool:
        return self._pointed is not None and shiboken6.isValid(self._pointed) and widget.isAncestorOf(self._pointed)

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        # Lists and buttons would swallow letters and Space before the window saw them.
        if new is not None and self._top.isAncestorOf(new):
            new.installEventFilter(self)

    def _press(self, receiver: QWidget, event: QKeyEvent) -> bool:
        controller, focus = self._controller, self._top.focusWidget()
        if controller.gesture or QWidget.keyboardGrabber():
            if not QWidget.keyboardGrabber() and (action := self._find(event, _scopes(receiver))) and action.only_looks:
                return controller.run(action.id)
            if receiver is self._top and event.key() == Qt.Key.Key_Escape and not receiver.property("scope"):
                controller.cancel_gesture()
            return False
        if _takes_text(receiver):
            return False
        if _takes_text(focus) and receiver.isAncestorOf(focus) and focus.hasFocus():
            # What the field had no use for: Ctrl+S still saves, but Up or Enter is no command.
            scopes = [str(Scope.WINDOW)] if event.modifiers() & _Modifier.ControlModifier else []
        else:
            own = _scopes(receiver)
            pointed = _scopes(self._pointed) if receiver.hasFocus() or not own else []
            plain = not event.modifiers() & _Modifier.ControlModifier
            if plain and not own and event.key() in _FORM_KEYS and receiver is not self._top:
                return False
            scopes = [*(pointed or own or _scopes(focus)), str(Scope.WINDOW)]
        action = self._find(event, scopes)
        if action is not None:
            controller.run(action.id)
        return action is not None

    def _find(self, event: QKeyEvent, scopes: list[str]) -> Action | None:
        actions, keymap = self._controller.actions, self._controller.session.keymap
        for reading in _readings(event):
            bound = [each for each in actions if reading in _combinations(actions.keys_of(each, keymap))]
            # The dope sheet's and the graph's own keys come before those that they share.
            for scope in sorted(scopes, key=lambda name: (name == Scope.WINDOW, name == Scope.EDITORS)):
                for action in bound:
                    if action.scope == scope and action.enabled():
                        return action
        return None
