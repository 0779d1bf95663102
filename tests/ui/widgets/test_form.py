from math import pi

import pytest
from PySide6.QtWidgets import QLabel

from gaitstudio.controller.controller import Controller
from gaitstudio.errors import GaitError
from gaitstudio.ui.widgets.bindings import contact_setting
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import COUNT, DEGREES, METRES, Number
from tests.support.real_input import click, drag, let_go, press, type_text


@pytest.fixture
def form(show):
    controller = Controller()
    made = SettingsForm(controller)
    made.require(lambda: controller.session.loop, "Nothing to set.")
    made.number("Rate", *contact_setting(controller, "rate"), Number(step=0.5, maximum=100), lambda: 12.0)
    made.note("Beneath")
    return show(made, controller, (290, 120))


def rate(form):
    return form.controller.project.contact_settings.rate


def enter(form, text):
    click(form.field("Rate"))
    press(form, "Backspace")
    type_text(form, text)
    press(form, "Return")


def test_a_drag_is_one_undo_step(form):
    drag(form.field("Rate"), None, (40, 0))
    assert rate(form) == 12 + 20 and len(form.controller.history.commands) == 1
    press(form, "Ctrl+Z")
    assert form.field("Rate").value() is rate(form) is None


def test_escape_cancels_a_drag(form):
    before = form.controller.project
    drag(form.field("Rate"), None, (40, 0), release=False)
    assert form.controller.project is not before
    press(form, "Escape")
    let_go(form)
    assert form.controller.project is before and not form.controller.history.can_undo


def test_typing_sets_the_value_within_its_limits_and_an_empty_field_is_automatic(form):
    enter(form, "7,5")
    assert rate(form) == 7.5
    enter(form, "1e9")
    assert rate(form) == 100
    enter(form, "")
    assert rate(form) is None and form.field("Rate").text() == "auto (12.00)"


@pytest.mark.parametrize("text", ["fast", "nan", "1e999", "1 2"])
def test_what_is_no_number_is_refused_in_words(form, text):
    said = []
    form.controller.message.connect(said.append)
    enter(form, text)
    assert not form.controller.history.can_undo and text in said[0] and not form.controller.playing


def test_an_unmet_requirement_takes_the_place_of_the_rows(form):
    form.controller.set_session(loop=False)
    assert [label.text() for label in form.findChildren(QLabel) if label.isVisible()] == ["Nothing to set."]


def test_numbers_are_read_and_shown_in_their_units():
    assert METRES.parse("25 cm") == pytest.approx(0.25) and DEGREES.parse("-90°") == pytest.approx(-pi / 2)
    assert (METRES.show(-1e-9), DEGREES.show(pi), COUNT.parse("2.6")) == ("0.000 m", "180.0°", 3)
    with pytest.raises(GaitError):
        DEGREES.parse("3 cm")
