import numpy as np
import pytest
from PySide6.QtCore import QPointF

from gaitstudio.curves.curve import CycleMode, Easing, Extrapolation, HandleType, Interpolation, KeyType
from gaitstudio.curves.evaluate import evaluate
from tests.support.editor_hands import (
    CTRL,
    FRAMES,
    LEFT_ROW,
    LEFT_Y,
    LEFT_Z,
    MIDDLE,
    RIGHT,
    RIGHT_ROW,
    RIGHT_Y,
    TURN,
    TURN_ROW,
)


def test_a_drag_moves_keys_by_whole_frames_as_one_step(hands):
    hands.drag(hands.cell(LEFT_ROW, 6), hands.cell(RIGHT_ROW, 9.3))
    assert hands.frames(LEFT_Y) == hands.frames(LEFT_Z) == [0, 9, 12, 18, 24]
    assert hands.curve(LEFT_Y).values[1] == 0
    assert hands.steps() == ["Move Keys"]
    hands.press("Ctrl+Z")
    assert hands.controller.project is hands.start


def test_dragging_one_of_several_selected_keys_moves_them_all(hands):
    hands.drag(hands.cell(LEFT_ROW, 3), hands.cell(RIGHT_ROW, 10))
    hands.drag(hands.cell(RIGHT_ROW, 8), hands.cell(RIGHT_ROW, 6))
    assert (hands.frames(LEFT_Y)[1], hands.frames(RIGHT_Y)[1]) == (4, 6)


def test_escape_cancels_a_drag(hands):
    hands.drag(hands.cell(LEFT_ROW, 6), hands.cell(LEFT_ROW, 10), release=False)
    assert hands.frames(LEFT_Y)[1] == 10
    hands.press("Esc")
    hands.move(hands.cell(LEFT_ROW, 11))
    hands.release(hands.cell(LEFT_ROW, 11))
    assert hands.untouched()


def test_a_key_replaces_the_one_it_lands_on_but_not_those_it_passes(hands):
    hands.drag(hands.cell(LEFT_ROW, 6), hands.cell(LEFT_ROW, 18))  # halfway it is on frame 12
    assert hands.frames(LEFT_Y) == [0, 12, 18, 24]
    assert hands.curve(LEFT_Y).values.tolist() == [-0.4, 0.4, 0.0, -0.4]
    assert hands.selected() == {LEFT_Y: [18], LEFT_Z: [18]}


def test_g_follows_the_pointer_until_a_click_and_ctrl_goes_between_frames(hands):
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press("G")
    hands.move(hands.cell(RIGHT_ROW, 10.4))
    assert hands.frames(RIGHT_Y)[1] == 10
    assert "Esc: cancel" in hands.hints[-1]
    hands.click(hands.cell(RIGHT_ROW, 10.5), CTRL)
    assert hands.frames(RIGHT_Y)[1] == pytest.approx(10.5, abs=0.05)
    assert hands.steps() == ["Move Keys"]


def test_a_right_click_cancels_g(hands):
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press("G")
    hands.click(hands.cell(RIGHT_ROW, 11), button=RIGHT)
    assert hands.untouched()


@pytest.mark.parametrize(("typed", "frame"), [("3", 11), ("2.5-", 5.5), ("-1,5", 6.5)])
def test_g_takes_a_typed_number(hands, typed, frame):
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press("G")
    hands.type(typed + "7")
    hands.press("Backspace", "Return")
    assert hands.frames(RIGHT_Y) == [0, frame, 16, 24]
    assert not hands.curve(RIGHT_Y).types.any(), "the digits must not reach the key-type shortcuts"


def test_a_typed_number_that_is_none_is_refused(hands):
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press("G")
    hands.type("1.2.3")
    hands.press("Return")
    assert hands.untouched()
    assert "1.2.3 is not a number" in hands.messages[-1]


def test_s_scales_about_the_playhead_by_pointer_or_by_number(hands):
    hands.scrub(8)
    hands.drag(hands.cell(RIGHT_ROW, 4), hands.cell(RIGHT_ROW, 24.6))
    hands.move(hands.cell(RIGHT_ROW, 20))
    hands.press("S")
    hands.click(hands.cell(RIGHT_ROW, 14))
    assert hands.frames(RIGHT_Y) == [0, 8, 12, 16]
    hands.press("S")
    hands.type("3")
    hands.press("Return")
    assert hands.frames(RIGHT_Y) == [0, 8, 20, 32]


def test_e_moves_only_the_pointers_side_of_the_playhead(hands):
    hands.scrub(10)
    hands.press("A")
    hands.move(hands.cell(RIGHT_ROW, 20))
    hands.press("E")
    hands.click(hands.cell(RIGHT_ROW, 22))
    assert hands.frames(RIGHT_Y) == [0, 8, 18, 26]


def test_duplicates_follow_the_pointer_and_escape_leaves_none(hands):
    hands.click(hands.cell(LEFT_ROW, 6))
    hands.press("Shift+D")
    hands.move(hands.cell(LEFT_ROW, 9))
    hands.press("Esc")
    assert hands.untouched()
    hands.press("Shift+D")
    hands.click(hands.cell(LEFT_ROW, 12))
    assert hands.frames(LEFT_Y) == [0, 6, 9, 12, 18, 24]
    assert hands.curve(LEFT_Y).types[2] == KeyType.JITTER
    assert hands.selected()[LEFT_Y] == [9]
    assert hands.steps() == ["Duplicate Keys"]


@pytest.mark.parametrize("key", ["X", "Del", "Backspace"])
def test_deleting(hands, key):
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press(key)
    assert hands.frames(RIGHT_Y) == [0, 16, 24]


def test_inserting_by_key_or_double_click_keeps_the_shape(hands):
    times = np.linspace(0, 24, 97)
    before = evaluate(hands.curve(RIGHT_Y), times)
    hands.click_row(RIGHT_ROW)
    hands.scrub(3)
    hands.press("I")
    hands.double_click(hands.cell(RIGHT_ROW, 20))
    assert hands.frames(RIGHT_Y) == [0, 3, 8, 16, 20, 24]
    assert hands.frames(LEFT_Y) == FRAMES
    assert evaluate(hands.curve(RIGHT_Y), times) == pytest.approx(before, abs=1e-6)
    hands.press("Shift+I")
    assert hands.frames(TURN) == [0, 3, 12, 24]


def test_the_type_is_set_by_key_menu_context_menu_and_toolbar(hands):
    def kind():
        return hands.curve(RIGHT_Y).types[1]

    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press("2")
    assert kind() == KeyType.EXTREME
    hands.press("R")
    hands.choose("Breakdown")
    assert kind() == KeyType.BREAKDOWN
    hands.click_button("key.type.jitter")
    assert kind() == KeyType.JITTER
    hands.click(hands.cell(RIGHT_ROW, 16), button=RIGHT)
    hands.choose("Extreme")
    assert hands.curve(RIGHT_Y).types.tolist() == [0, KeyType.JITTER, KeyType.EXTREME, 0]
    assert len(hands.steps()) == 4


@pytest.mark.parametrize(
    ("key", "title", "read", "expected"),
    [
        ("T", "Bounce", lambda curve: curve.interpolation[1], Interpolation.BOUNCE),
        ("Shift+T", "Ease In Out", lambda curve: curve.easing[1], Easing.EASE_IN_OUT),
        ("V", "Vector", lambda curve: curve.handle_types[1].tolist(), [HandleType.VECTOR] * 2),
        ("Shift+E", "Linear Extrapolation", lambda curve: curve.extrapolation, Extrapolation.LINEAR),
        ("Shift+E", "Repeat with Offset", lambda curve: curve.cycle_after, CycleMode.REPEAT_OFFSET),
        ("Shift+S", "Snap to Playhead", lambda curve: curve.frames.tolist(), [0, 11, 16, 24]),
        ("Shift+S", "Snap to Nearest Second", lambda curve: curve.values.tolist(), [-0.3, -0.1, 0.3]),
        ("Ctrl+M", "Mirror Time over Playhead", lambda curve: curve.frames.tolist(), [0, 14, 16, 24]),
        ("Ctrl+M", "Mirror Values over Zero", lambda curve: curve.values[1], 0.3),
    ],
)
def test_pop_up_menus(hands, key, title, read, expected):
    hands.scrub(11)
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press(key)
    hands.choose(title)
    assert read(hands.curve(RIGHT_Y)) == expected
    assert len(hands.steps()) == 1


def test_with_snapping_off_a_key_lands_between_frames_and_can_be_snapped_back(hands):
    hands.click_button("editors.snap")
    hands.drag(hands.cell(RIGHT_ROW, 8), hands.cell(RIGHT_ROW, 10.3))
    assert hands.frames(RIGHT_Y)[1] == pytest.approx(10.3, abs=0.05)
    hands.press("Shift+S")
    hands.choose("Snap to Nearest Frame")
    assert hands.frames(RIGHT_Y)[1] == 10


def test_copy_and_paste_at_the_playhead(hands):
    hands.click(hands.cell(TURN_ROW, 12))
    hands.press("Ctrl+C")
    hands.scrub(20)
    hands.press("Ctrl+V")
    assert hands.frames(TURN) == [0, 12, 20, 24]
    assert np.degrees(hands.curve(TURN).values[2]) == pytest.approx(20)
    hands.press("Ctrl+X")
    assert hands.frames(TURN) == [0, 12, 24]


def test_paste_flipped_goes_to_the_other_foot(hands):
    hands.click(hands.cell(LEFT_ROW, 12))
    hands.press("Ctrl+C")
    hands.scrub(4)
    hands.press("Ctrl+Shift+V")
    assert hands.selected()[RIGHT_Y] == [4]
    assert hands.curve(RIGHT_Y).values[1] == pytest.approx(0.4)


def test_one_foots_cycle_becomes_the_others_half_a_cycle_later(hands):
    hands.double_click(QPointF(90, hands.row_y(LEFT_ROW)), hands.editors.tree)
    hands.press("Ctrl+C", "Ctrl+Alt+V")
    assert hands.frames(RIGHT_Y) == FRAMES
    assert hands.curve(RIGHT_Y).values == pytest.approx([0.4, 0.1, -0.4, 0.0, 0.4])
    assert hands.curve(RIGHT_Y).types.tolist() == [3, 0, 1, 3, 3]


def test_maya_keys_and_the_middle_button(hands):
    hands.controller.set_session(keymap="maya")
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.drag(hands.cell(TURN_ROW, 3), hands.cell(TURN_ROW, 5), button=MIDDLE)
    assert hands.frames(RIGHT_Y) == [0, 10, 16, 24]
    hands.press("W")
    hands.type("1")
    hands.press("Return", ".")
    assert hands.controller.frame == 11
    hands.scrub(3)
    hands.press("S")
    assert hands.frames(RIGHT_Y) == [0, 3, 11, 16, 24]
    hands.click(hands.cell(RIGHT_ROW, 3), CTRL)
    assert hands.selected() == {}


def test_an_undo_from_elsewhere_ends_a_modal_move(hands):
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press("G")
    hands.move(hands.cell(RIGHT_ROW, 11))
    hands.controller.undo()
    hands.click(hands.cell(RIGHT_ROW, 16))
    assert hands.untouched()
    assert hands.selected() == {RIGHT_Y: [16]}
