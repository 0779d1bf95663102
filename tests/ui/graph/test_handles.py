import numpy as np
import pytest
from PySide6.QtCore import QPointF

from gaitstudio.curves.curve import HandleType
from tests.support.editor_hands import RIGHT_Y, SHIFT, Hands


@pytest.fixture
def hands(show):
    hands = Hands.on(show, graph=True)
    hands.click(hands.point(RIGHT_Y, 8))
    return hands


def handle(hands, row, side):
    return hands.point(RIGHT_Y, *hands.curve(RIGHT_Y).handles[row, side])


def test_g_moves_a_selected_handle_and_leaves_its_key(hands):
    frame, value = hands.curve(RIGHT_Y).handles[1, 1]
    hands.click(handle(hands, 1, 1))
    assert hands.untouched() and hands.pixel(handle(hands, 1, 1)) == "#ffffff" != hands.pixel(handle(hands, 1, 0))
    hands.press("G")
    hands.move(hands.point(RIGHT_Y, frame + 1.5, value + 0.2))
    hands.press("Return")
    curve = hands.curve(RIGHT_Y)
    assert curve.handles[1, 1] == pytest.approx([frame + 1.5, value + 0.2], abs=0.05)
    assert (curve.frames[1], curve.values[1]) == (8, -0.3) and hands.steps() == ["Move Handle"]


def test_a_click_on_the_key_gives_g_back_to_it(hands):
    hands.click(handle(hands, 1, 1))
    hands.click(hands.point(RIGHT_Y, 8))
    hands.type("g2")
    hands.press("Return")
    assert hands.frames(RIGHT_Y) == [0, 10, 16, 24]


def test_several_handles_scale_about_their_own_keys(hands):
    hands.click(hands.point(RIGHT_Y, 16), SHIFT)
    before = hands.curve(RIGHT_Y).handles[[1, 2], 1, 0] - [8, 16]
    hands.click(handle(hands, 1, 1))
    hands.click(handle(hands, 2, 1), SHIFT)
    hands.type("s2")
    hands.press("Return")
    assert hands.curve(RIGHT_Y).handles[[1, 2], 1, 0] - [8, 16] == pytest.approx(2 * before)
    assert hands.frames(RIGHT_Y) == [0, 8, 16, 24]


def test_a_box_round_a_handle_selects_it_and_a_type_goes_to_it_alone(hands):
    middle = handle(hands, 1, 0)
    hands.drag(middle - QPointF(16, 16), middle + QPointF(16, 16))
    hands.press("V")
    hands.choose("Free")
    kinds = hands.curve(RIGHT_Y).handle_types[1]
    assert kinds[0] == HandleType.FREE != kinds[1]


def test_a_handle_stops_at_its_key_and_escape_puts_it_back(hands):
    hands.click(handle(hands, 1, 1))
    hands.type("g-9")
    assert np.sign(hands.curve(RIGHT_Y).handles[1, :, 0] - 8).tolist() == [-1, 1]
    hands.press("Esc")
    assert hands.untouched()
