from functools import partial
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.ui import native_keys
from tests.support.real_input import click, point_at, press


@pytest.fixture
def desk(show):
    controller, top, ran = Controller(), QWidget(), []
    parts = {"graph": QWidget(), "viewport": QWidget(), "text": QLineEdit()}
    parts["graph"].setProperty("scope", [Scope.EDITORS.value, Scope.GRAPH.value])
    parts["viewport"].setProperty("scope", [Scope.VIEWPORT.value])
    layout = QHBoxLayout(top)
    for part in parts.values():
        part.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        layout.addWidget(part, 1)
    for scope, keys, maya in (
        (Scope.WINDOW, ("G", "Ctrl+S"), None),
        (Scope.EDITORS, ("G", "X"), None),
        (Scope.GRAPH, ("G",), ("W",)),
        (Scope.VIEWPORT, ("G",), None),
    ):
        controller.actions.add(Action(scope, scope, partial(ran.append, scope), scope=scope, keys=keys, maya_keys=maya))
    return SimpleNamespace(controller=controller, top=show(top, controller, (600, 100)), ran=ran, **parts)


def test_a_key_goes_to_the_editor_under_the_pointer_before_the_one_with_the_focus(desk):
    click(desk.graph)
    press(desk.top, "G", "X")
    point_at(desk.viewport)
    press(desk.top, "G", "X", "Ctrl+S")
    point_at(desk.text)
    press(desk.top, "G")
    assert desk.ran == ["graph", "editors", "viewport", "window", "graph"]


def test_a_text_field_keeps_its_keys_but_saving_still_works(desk):
    click(desk.text)
    point_at(desk.graph)
    press(desk.top, "G", "Space", "X", "Ctrl+S")
    assert (desk.text.text(), desk.ran, desk.controller.playing) == ("g x", ["window"], False)


def test_no_shortcut_fires_during_a_gesture_and_escape_ends_it(desk):
    click(desk.graph)
    desk.controller.begin("Move")
    press(desk.top, "X", "Space", "Escape", "X")
    assert desk.ran == ["editors"] and not desk.controller.playing


def test_the_maya_keymap_and_the_users_own_keys_take_over(desk):
    click(desk.graph)
    desk.controller.set_session(keymap="maya")
    desk.controller.actions.custom_keys["maya", "editors"] = ("Shift+K",)
    press(desk.top, "W", "G", "X", "Shift+K")
    assert desk.ran == ["graph", "window", "editors"]


@pytest.mark.parametrize(("system", "runs"), [("darwin", 5), ("win32", 0)])
def test_a_mac_has_stand_ins_for_the_keys_that_it_lacks_or_keeps(desk, monkeypatch, system, runs):
    monkeypatch.setattr(native_keys, "SYSTEM", system)
    desk.controller.actions.custom_keys["blender", "graph"] = ("Ctrl+H", "Ctrl+Tab", "Del", "Ins", "Ctrl+Space")
    click(desk.graph)
    press(desk.top, "Meta+H", "Backspace", "Meta+I", "Meta+Tab", "Alt+Space")
    assert desk.ran == ["graph"] * runs


def test_hints_name_a_macs_own_keys(monkeypatch):
    monkeypatch.setattr(native_keys, "SYSTEM", "darwin")
    assert native_keys.native_words("Ctrl+drag: Alter   Alt+drag: pan") == "Cmd+drag: Alter   Option+drag: pan"


def test_a_symbol_typed_with_alt_gr_on_windows_is_that_symbol(desk, monkeypatch):
    monkeypatch.setattr(native_keys, "SYSTEM", "win32")
    desk.controller.actions.custom_keys["blender", "graph"] = ("[",)
    click(desk.graph)
    alt_gr = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    QTest.sendKeyEvent(QTest.KeyAction.Click, desk.graph, Qt.Key.Key_BracketLeft, "[", alt_gr)
    assert desk.ran == ["graph"]
