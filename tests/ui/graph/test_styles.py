import pytest

from gaitstudio.ui.graph.styles import COLOURS, colour_index, curve_labels
from tests.support.editor_hands import Hands


@pytest.mark.parametrize(
    ("left", "right"),
    [("foot_ik_l", "foot_ik_r"), ("mixamorig:LeftArm", "mixamorig:RightArm"), ("hand.L", "hand.R")],
)
def test_every_axis_of_both_sides_has_its_own_colour(left, right):
    names = [f"{target}.location.{axis}" for target in (left, right) for axis in "xyz"]
    assert len({COLOURS[colour_index(name)].name() for name in names}) == 6


def test_labels_leave_out_what_all_curves_share():
    assert curve_labels([f"rig:LeftFoot.location.{axis}" for axis in "xyz"]) == [f"LeftFoot {axis}" for axis in "XYZ"]
    assert curve_labels(["hip.location.x", "hip.rotation.x", "contact_l"]) == ["hip loc X", "hip rot X", "contact_l"]


def test_labels_are_on_at_first_and_have_a_button(show):
    hands = Hands.on(show, graph=True)
    labelled = hands.editors.graph.grab().toImage()
    assert hands.editors.graph.is_on("labels")
    hands.click_button("graph.labels")
    assert hands.editors.graph.grab().toImage() != labelled
