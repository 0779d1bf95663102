import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from gaitstudio.controller.keys.channels import Switch, toggle
from gaitstudio.curves.curve import CycleMode, KeyType
from tests.support import real_input
from tests.support.editor_hands import LEFT_ROW, LEFT_Y, LEFT_Z, RIGHT_ROW, RIGHT_Y, SHIFT, TURN, TURN_ROW, Hands


@pytest.fixture
def hands(show):
    return Hands.on(show)


def test_each_selected_channel_has_its_value_and_the_frame_moves_them_all(hands):
    hands.click(hands.cell(LEFT_ROW, 18))
    assert [hands.panel.key_values.field(name).text() for name in (LEFT_Y, LEFT_Z)] == ["0.100 m", "0.800 m"]
    hands.enter(hands.panel.key_values.field(LEFT_Z), "25 cm")
    hands.enter(hands.panel.field("Frame"), "19.5")
    assert (hands.curve(LEFT_Y).values[3], hands.curve(LEFT_Z).values[3]) == (0.1, 0.25)
    assert hands.frames(LEFT_Y)[3] == hands.frames(LEFT_Z)[3] == 19.5
    assert len(hands.steps()) == 2


def test_a_value_typed_at_the_playhead_makes_a_key_in_degrees(hands):
    hands.click_row(TURN_ROW)
    hands.scrub(6)
    field = hands.panel.playhead_values.field(TURN)
    assert field.text() == "0.00°"
    hands.enter(field, "90")
    assert (hands.frames(TURN)[1], hands.curve(TURN).values[1]) == pytest.approx((6, np.pi / 2))


def test_dragging_a_value_is_one_step_and_escape_cancels_it(hands):
    hands.click(hands.cell(RIGHT_ROW, 8))
    field = hands.panel.key_values.field(RIGHT_Y)
    real_input.drag(field, None, (40, 0), release=False)
    hands.press("Esc")
    real_input.let_go(field)
    assert hands.untouched()
    real_input.drag(field, None, (40, 0))
    assert hands.curve(RIGHT_Y).values[1] == pytest.approx(-0.1)
    assert hands.steps() == ["Set Value"]


def test_no_number_and_a_locked_channel_are_refused_and_the_old_value_shows(hands):
    hands.click(hands.cell(RIGHT_ROW, 8))
    field = hands.panel.key_values.field(RIGHT_Y)
    hands.enter(field, "nan")
    assert "not a number" in hands.messages[-1]
    toggle(hands.controller, Switch.LOCK, [RIGHT_Y])
    hands.enter(field, "2")
    assert "is locked" in hands.messages[-1]
    assert (field.text(), hands.curve(RIGHT_Y).values[1]) == ("-0.300 m", -0.3)


def test_mixed_keys_show_no_one_type_until_one_is_chosen(hands):
    hands.click(hands.cell(LEFT_ROW, 12))
    hands.click(hands.cell(LEFT_ROW, 18), SHIFT)
    box = hands.panel.field("Type")
    assert box.currentIndex() == -1
    box.setFocus()
    hands.press("Down")
    assert hands.curve(LEFT_Y).types.tolist()[2:4] == [KeyType.KEYFRAME] * 2


def test_handles_and_cycles_take_exact_settings(hands):
    hands.click(hands.cell(TURN_ROW, 12))
    hands.enter(hands.panel.field("Right value"), "30")
    assert hands.curve(TURN).handles[1, 1] == pytest.approx([16, np.pi / 6])
    hands.panel.field("After").setFocus()
    hands.press("Down")
    assert (hands.curve(TURN).cycle_before, hands.curve(TURN).cycle_after) == (CycleMode.NONE, CycleMode.REPEAT)


def test_selected_keys_that_are_searched_away_stay_as_they_are(hands):
    hands.click(hands.cell(LEFT_ROW, 18))
    hands.click(hands.cell(RIGHT_ROW, 16), SHIFT)
    real_input.click(hands.editors.search)
    hands.type("ik_r")
    hands.enter(hands.panel.field("Frame"), "15")
    assert (hands.frames(LEFT_Y)[3], hands.frames(RIGHT_Y)[2]) == (18, 15)


@pytest.mark.parametrize("frame", [-0.0, -0.001])
def test_no_frame_is_called_minus_zero(hands, frame):
    hands.click_row(TURN_ROW)
    hands.controller.set_frame(frame)
    hands.move(hands.cell(TURN_ROW, 3))
    assert "keys frame 0." in " ".join(label.text() for label in hands.panel.findChildren(QLabel))
