from functools import partial
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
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
