import numpy as np
import pytest
from PySide6.QtCore import QPointF

from gaitstudio.curves.curve import HandleType, dense_curves
from gaitstudio.curves.evaluate import value_at
from gaitstudio.model.clip import Clip
from gaitstudio.ui import theme
from tests.support.editor_hands import (
    ALT,
    CTRL,
    LEFT_ROW,
    LEFT_Y,
    LEFT_Z,
    RIGHT,
    RIGHT_ROW,
    RIGHT_Y,
    SHIFT,
    TURN,
    TURN_ROW,
    Hands,
)

A_PIXEL = 0.005  # metres, roughly, in these views


@pytest.fixture
def hands(show):
    return Hands.on(show, graph=True)


def inked(hands, place):
    return any(hands.pixel(place + QPointF(0, dy)) not in (theme.BASE, theme.GRID) for dy in (-1, 0, 1))


def test_the_graph_shows_the_highlighted_channels_and_shares_the_selection(show):
    hands = Hands.on(show)
    hands.click(hands.cell(RIGHT_ROW, 8))
    hands.click(hands.cell(TURN_ROW, 12), SHIFT)
    hands.click_button("editors.graph")
    assert set(hands.editors.editing.channels.graphed) == {RIGHT_Y, TURN}
    hands.click_row(RIGHT_ROW)
    hands.press("X")
    assert (hands.frames(RIGHT_Y), hands.frames(TURN)) == ([0, 16, 24], [0, 12, 24])
    hands.press("Ctrl+Tab")
    assert hands.editors.dope_sheet.isVisible()


def test_a_click_or_a_box_picks_keys_by_time_and_value(hands):
    hands.click(hands.point(LEFT_Y, 12))
    assert hands.selected() == {LEFT_Y: [12]}
    hands.drag(hands.point(LEFT_Y, 4, 0.05), hands.point(LEFT_Y, 20, -0.35))
    assert hands.selected() == {LEFT_Y: [6], RIGHT_Y: [8, 16]}


def test_a_drag_changes_time_and_value_and_shift_keeps_to_one(hands):
    hands.drag(hands.point(LEFT_Y, 18), hands.point(LEFT_Y, 20, 0.3))
    assert (hands.frames(LEFT_Y)[3], hands.curve(LEFT_Y).values[3]) == pytest.approx((20, 0.3), abs=A_PIXEL)
    hands.drag(hands.point(RIGHT_Y, 8), hands.point(RIGHT_Y, 9, 0.2), SHIFT)
    assert (hands.frames(RIGHT_Y)[1], hands.curve(RIGHT_Y).values[1]) == pytest.approx((8, 0.2), abs=A_PIXEL)


@pytest.mark.parametrize(("lock", "expected"), [("X", (20, 0.1)), ("Y", (18, 0.3)), ("X X", (20, 0.3))])
def test_x_and_y_lock_a_move_to_time_or_value(hands, lock, expected):
    hands.click(hands.point(LEFT_Y, 18))
    hands.press("G", *lock.split())
    hands.click(hands.point(LEFT_Y, 20, 0.3))
    assert (hands.frames(LEFT_Y)[3], hands.curve(LEFT_Y).values[3]) == pytest.approx(expected, abs=A_PIXEL)


def test_angles_are_shown_and_typed_in_degrees(hands):
    hands.click_row(TURN_ROW)
    assert 20 < hands.editors.graph.values.high < 25
    hands.click(hands.point(TURN, 12))
    assert "20°" in hands.editors.graph.tip_at(hands.point(TURN, 12))
    hands.press("G", "Y")
    hands.type("25")
    hands.press("Return")
    assert hands.curve(TURN).values[1] == pytest.approx(np.pi / 4)
    assert hands.editors.graph.values.high > 45, "the view follows a typed value"


@pytest.mark.parametrize(
    ("lock", "frames", "values"),
    [([], [4, 20], [-0.4, 0.0]), (["X"], [4, 20], [-0.3, -0.1]), (["Y"], [8, 16], [-0.4, 0.0])],
)
def test_s_scales_about_the_middle_of_the_selection(hands, lock, frames, values):
    hands.click(hands.point(RIGHT_Y, 8))
    hands.click(hands.point(RIGHT_Y, 16), SHIFT)
    hands.press("S", *lock)
    hands.click(hands.point(RIGHT_Y, 20, 0.0))  # twice as far out as the key under the pointer was
    assert hands.frames(RIGHT_Y)[1:3] == frames
    assert hands.curve(RIGHT_Y).values[1:3] == pytest.approx(values, abs=A_PIXEL)


def test_dragging_a_handle_makes_it_aligned_and_turns_its_partner(hands):
    hands.click(hands.point(RIGHT_Y, 8))
    handle = hands.point(RIGHT_Y, *hands.curve(RIGHT_Y).handles[1, 1])
    hands.drag(handle, hands.point(RIGHT_Y, 11, 0.0), release=False)
    hands.press("Esc")
    hands.release(handle)
    assert hands.untouched()
    hands.drag(handle, hands.point(RIGHT_Y, 11, 0.0))
    curve = hands.curve(RIGHT_Y)
    assert curve.handles[1, 1] == pytest.approx([11, 0.0], abs=0.05)
    assert curve.handle_types[1].tolist() == [HandleType.ALIGNED] * 2
    run, rise = curve.handles[1, 0] - [8, -0.3]
    assert rise / run == pytest.approx(0.1, abs=0.005)
    assert hands.steps() == ["Move Handle"]


def test_hidden_handles_cannot_be_dragged(hands):
    hands.click(hands.point(RIGHT_Y, 8))
    hands.press("Ctrl+H")
    hands.drag(hands.point(RIGHT_Y, *hands.curve(RIGHT_Y).handles[1, 1]), hands.point(RIGHT_Y, 11, 0.0))
    assert hands.untouched()


def test_a_double_click_or_ctrl_right_click_keys_the_curve_under_the_pointer(hands):
    hands.double_click(hands.point(LEFT_Z, 3, 0.6))
    hands.click(hands.point(LEFT_Z, 9, 0.6), CTRL, RIGHT)
    assert hands.frames(LEFT_Z) == [0, 3, 6, 9, 12, 18, 24]
    assert len(hands.curve(LEFT_Y)) == 5


def test_normalised_curves_fill_the_view_and_drag_in_their_own_units(hands):
    graph = hands.editors.graph
    hands.click_row(LEFT_ROW)
    hands.click_button("graph.normalise")
    hands.drag(graph.to_widget(18, 1), graph.to_widget(18, 0))  # the top of 0.6 to 0.8, down to the middle
    assert hands.curve(LEFT_Z).values[3] == pytest.approx(0.7, abs=0.001)


def test_a_ghost_shows_the_curve_before_the_edit(hands):
    hands.click_row(RIGHT_ROW)
    place = hands.point(RIGHT_Y, 9.5, value_at(hands.curve(RIGHT_Y), 9.5))
    hands.drag(hands.point(RIGHT_Y, 8), hands.point(RIGHT_Y, 8, 0.2))
    assert inked(hands, place)
    hands.click_button("graph.ghosts")
    assert not inked(hands, place)


def test_panning_zooming_and_framing_move_the_values_too(hands):
    graph, place = hands.editors.graph, hands.point(LEFT_Y, 12)
    hands.drag(place, place + QPointF(30, 40), ALT)
    assert hands.point(LEFT_Y, 12).toTuple() == pytest.approx((place + QPointF(30, 40)).toTuple())
    before = graph.values.pixels_per_unit
    hands.wheel(place, 1)
    assert graph.values.pixels_per_unit == pytest.approx(1.2 * before)
    hands.click(hands.point(LEFT_Y, 12))
    hands.click(hands.point(LEFT_Y, 18), SHIFT)
    hands.press("F")
    assert 0.05 < graph.values.low < 0.1 < 0.4 < graph.values.high < 0.45
    hands.press("Home")
    assert graph.values.low < -0.4 < 0.8 < graph.values.high


def test_dense_curves_are_drawn_as_bands_between_their_extremes(show):
    frames = np.arange(5000.0)
    columns = np.sin(frames)[:, None] + 4.0 * (np.arange(16) % 2)
    curves = {
        f"c{index}.location.{'xz'[index % 2]}": curve for index, curve in enumerate(dense_curves(frames, columns))
    }
    hands = Hands.on(show, Clip("Capture", curves, 0, 5000), graph=True)
    low, between, high = (hands.pixel(hands.editors.graph.to_widget(2222, value)) for value in (0.7, 1.8, 3.3))
    assert between == theme.BASE
    assert int(low[1:3], 16) > 150 > int(low[5:], 16)
    assert int(high[5:], 16) > 150 > int(high[1:3], 16)
