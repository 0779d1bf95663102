"""A keyed path and a step curve are edited in the graph while their walk stays on show."""

import pytest

from gaitstudio.edits.keyed_path import key_path
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import sample_channel
from tests.support.editor_hands import Hands
from tests.support.small_projects import biped_walk

ACROSS = "root_control.location.x"


def test_moving_a_root_key_moves_the_walk(window_for):
    project, walk = biped_walk()
    project, path_clip = key_path(project, walk)
    window = window_for(project)
    controller, hands = window.controller, Hands(window.editors)
    controller.edit_curves_of(path_clip)
    hands.click_button("editors.graph")
    before, last = controller.current_preview().track.position[-1], hands.frames(ACROSS)[-1]
    hands.click(hands.point(ACROSS, last))
    hands.press("G", "Y", "2", "Return")
    assert controller.current_preview().track.position[-1] - before == pytest.approx([2, 0, 0], abs=0.01)


def test_halving_the_step_curve_halves_the_feets_lift(window_for):
    project, walk = add_step_walk(Project.of(rig=open_biped().rig))
    window = window_for(project)
    controller, hands = window.controller, Hands(window.editors)
    controller.edit_curves_of(project.walk(walk).step.curve)
    hands.click_button("editors.graph")

    def highest():
        preview = controller.current_preview()
        return sample_channel(preview.clip, f"{preview.feet[0]}.location.z", preview.clip.frames).max()

    before = highest()
    hands.drag(hands.point("height", 50), hands.point("height", 50, 0.5))
    assert highest() == pytest.approx(before / 2, rel=0.1)
