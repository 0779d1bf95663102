import pytest
from PySide6.QtCore import QPointF

from tests.support.editor_hands import (
    ALT,
    CTRL,
    FRAMES,
    LEFT_ROW,
    LEFT_Y,
    LEFT_Z,
    RIGHT,
    RIGHT_ROW,
    RIGHT_Y,
    SHIFT,
    TURN,
    TURN_ROW,
)


def left(*frames):
    return {LEFT_Y: list(frames), LEFT_Z: list(frames)}


def test_a_key_on_a_summary_row_stands_for_those_under_it(hands):
    hands.click(hands.cell(LEFT_ROW, 6))
    assert hands.selected() == left(6)
    assert hands.controller.session.selection.targets == {"foot_ik_l"}
    hands.click(hands.cell("Summary", 12))
    assert hands.selected() == left(12) | {TURN: [12]}
    hands.click(hands.cell(LEFT_ROW, 3))
    assert hands.selected() == {}
    assert hands.untouched()


def test_shift_click_adds_a_key_and_takes_it_away_again(hands):
    hands.click(hands.cell(LEFT_ROW, 6))
    hands.click(hands.cell(RIGHT_ROW, 8), SHIFT)
    assert hands.selected() == left(6) | {RIGHT_Y: [8]}
    hands.click(hands.cell(LEFT_ROW, 6), SHIFT)
    assert hands.selected() == {RIGHT_Y: [8]}


def test_a_box_selects_adds_with_shift_and_removes_with_ctrl(hands):
    hands.drag(hands.cell(LEFT_ROW, 3), hands.cell(RIGHT_ROW, 14))
    assert hands.selected() == left(6, 12) | {RIGHT_Y: [8]}
    hands.drag(hands.cell(TURN_ROW, 10), hands.cell(TURN_ROW, 14), SHIFT)
    hands.drag(hands.cell(LEFT_ROW, 3), hands.cell(LEFT_ROW, 9), CTRL)
    assert hands.selected() == left(12) | {RIGHT_Y: [8], TURN: [12]}


def test_after_b_a_drag_from_a_key_is_a_box_and_after_alt_b_it_spans_all_rows(hands):
    hands.press("B")
    hands.drag(hands.cell(LEFT_ROW, 6) - QPointF(2, 0), hands.cell(LEFT_ROW, 13))
    assert hands.selected() == left(6, 12)
    hands.press("Alt+B")
    hands.drag(hands.cell(LEFT_ROW, 11), hands.cell(LEFT_ROW, 17))
    assert hands.selected() == left(12) | {RIGHT_Y: [16], TURN: [12]}
    assert hands.untouched()


def test_alt_click_selects_a_column_and_with_ctrl_a_whole_row(hands):
    hands.click(hands.cell(LEFT_ROW, 12), ALT)
    assert hands.selected() == left(12) | {TURN: [12]}
    hands.click(hands.cell(RIGHT_ROW, 8), CTRL | ALT)
    assert hands.selected() == {RIGHT_Y: [0, 8, 16, 24]}


def test_ctrl_click_selects_that_side_of_the_playhead(hands):
    hands.scrub(7)
    hands.click(hands.cell(LEFT_ROW, 3), CTRL)
    assert hands.selected() == left(0, 6) | {RIGHT_Y: [0], TURN: [0]}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("A", left(*FRAMES) | {RIGHT_Y: [0, 8, 16, 24], TURN: [0, 12, 24]}),
        ("Alt+A", {}),
        ("Ctrl+I", left(0, 6, 18, 24) | {RIGHT_Y: [0, 8, 16, 24], TURN: [0, 12, 24]}),
        ("K", left(12) | {TURN: [12]}),
        ("Ctrl+K", {RIGHT_Y: [16]}),
        ("[", left(0, 6, 12) | {RIGHT_Y: [0, 8, 16], TURN: [0, 12]}),
        ("]", left(18, 24) | {RIGHT_Y: [16, 24], TURN: [24]}),
        ("L", left(*FRAMES)),
        ("Ctrl+=", left(6, 12, 18)),
        ("L Ctrl+-", left(*FRAMES)),
        ("Ctrl+= Ctrl+-", left(12)),
        ("Alt+2", left(0, 24)),
        ("Alt+3", left(6, 12)),
    ],
)
def test_selecting_by_key(hands, keys, expected):
    hands.scrub(16)
    hands.click(hands.cell(LEFT_ROW, 12))
    hands.press(*keys.split())
    assert hands.selected() == expected


def test_up_and_down_go_from_key_to_key_of_the_highlighted_row(hands):
    hands.press("Up", "Up")
    assert hands.controller.frame == 8
    hands.click_row(LEFT_ROW)
    hands.press("Up", "Up")
    assert hands.controller.frame == 18
    hands.press("Down", "Down", "Down", "Down")
    assert hands.controller.frame == 0
    assert hands.messages == ["There is no earlier key."]


def test_ctrl_g_puts_the_playhead_amid_the_selection(hands):
    hands.drag(hands.cell(LEFT_ROW, 3), hands.cell(LEFT_ROW, 14))
    hands.press("Ctrl+G")
    assert hands.controller.frame == 9


def test_a_lasso_takes_the_keys_inside_it(hands):
    corners = [
        hands.cell(LEFT_ROW, 4) - QPointF(0, 7),
        hands.cell(LEFT_ROW, 17) - QPointF(0, 7),
        hands.cell(TURN_ROW, 7),
    ]
    hands.drag(corners[0], corners[1], CTRL, RIGHT, release=False)
    hands.move(corners[2], CTRL)
    hands.release(corners[2], CTRL, RIGHT)
    assert hands.selected() == left(6, 12) | {RIGHT_Y: [8]}


def test_the_circle_adds_the_keys_it_passes_over_and_with_shift_drops_them(hands):
    hands.press("C")
    hands.drag(hands.cell(RIGHT_ROW, 7), hands.cell(RIGHT_ROW, 17))
    assert hands.selected() == {RIGHT_Y: [8, 16]}
    hands.press("C")
    hands.click(hands.cell(RIGHT_ROW, 8), SHIFT)
    assert hands.selected() == {RIGHT_Y: [16]}


def test_the_playhead_takes_a_key_between_frames_for_its_column(hands):
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.press("G", ".", "4", "Tab", "Return", "Alt+A", "Up", "Ctrl+K")
    assert hands.selected() == {RIGHT_Y: [8.4]}
