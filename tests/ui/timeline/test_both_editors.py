import pytest
from PySide6.QtCore import QPointF

from tests.support.editor_hands import LEFT_Y, RIGHT_ROW, RIGHT_Y, TURN, TURN_ROW, Hands


@pytest.fixture
def hands(show):
    hands = Hands.on(show)
    hands.click_button("editors.both")
    return hands


def test_a_key_picked_in_the_dope_sheet_is_moved_in_the_graph(hands):
    sheet, graph = hands.editors.dope_sheet, hands.editors.graph
    assert sheet.isVisible() and graph.isVisible() and sheet.geometry().bottom() < graph.y()
    hands.click(hands.cell(RIGHT_ROW, 8), widget=sheet)
    hands.move(hands.point(RIGHT_Y, 8), widget=graph)
    hands.type("gy0.5")
    hands.press("Return")
    assert hands.curve(RIGHT_Y).values[1] == pytest.approx(0.2)


def test_keys_go_to_the_editor_under_the_pointer(hands):
    hands.click(hands.point(LEFT_Y, 18), widget=hands.editors.graph)
    hands.move(QPointF(300, 5), widget=hands.editors.dope_sheet)
    hands.press("R")  # the graph would rotate
    hands.choose("Extreme")
    assert hands.curve(LEFT_Y).types.tolist() == [1, 3, 3, 1, 1]


def test_the_graph_takes_up_a_curve_whose_key_is_picked_above(hands):
    assert TURN not in hands.editors.editing.channels.graphed
    hands.click(hands.cell(TURN_ROW, 12), widget=hands.editors.dope_sheet)
    assert TURN in hands.editors.editing.channels.graphed
