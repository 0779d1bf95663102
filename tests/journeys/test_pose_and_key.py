import pytest

from gaitstudio.curves.evaluate import value_at
from gaitstudio.model.clip import Clip
from tests.support.real_input import point_at, press, type_text
from tests.support.small_projects import walking_biped


def test_a_pose_is_keyed_by_i_over_the_dope_sheet_too(window_for):
    window = window_for(walking_biped().with_clips({"New": Clip("New", end=24.0)}).with_walks({}))
    controller, view, sheet = window.controller, window.viewport, window.editors.canvas
    controller.select(targets=frozenset({"foot_ik_l"}))
    point_at(view)
    press(view, "G", "Z")
    type_text(view, "0.2")
    press(view, "Return")
    assert not controller.clip.curves
    point_at(sheet)
    press(sheet, "I")
    assert value_at(controller.clip.curves["foot_ik_l.location.z"], 0.0) == pytest.approx(0.2, abs=0.02)
    assert controller.history.position == 1
