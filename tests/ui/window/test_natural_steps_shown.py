"""What the window shows of a creature that steps naturally."""

from functools import partial

import numpy as np
import pytest

from gaitstudio.edits.stepping import set_step
from gaitstudio.jobs.samples import DESIGNS
from gaitstudio.jobs.shots import WalkRequest, start_stepping
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.ui.shot import foot_lane


@pytest.fixture
def window(window_for):
    project, walk = start_stepping(Project.of(build_creature(DESIGNS["Quadruped"])), WalkRequest())
    window = window_for(project)
    window.controller.show_walk(walk)
    window.controller.wait()
    return window


def test_the_step_curve_is_listed_only_while_the_radius_rule_uses_it(window):
    with pytest.raises(KeyError):
        window.outliner.row(Kind.CLIP, "Step curve")
    window.controller.edit("By radius", partial(set_step, walk_name="Steps", natural=None))
    assert window.outliner.row(Kind.CLIP, "Step curve").text(0) == "Step curve"


def test_at_any_zoom_the_swings_keys_show_for_all_feet_or_for_none(window, monkeypatch):
    drawn, seen = [], set()

    def draw_keys(lane, painter, frames, cells, offset=None):
        if offset is None:  # an orphan's mark is offset from its key
            drawn.append(0 in cells)

    monkeypatch.setattr(foot_lane, "draw_keys", draw_keys)
    for pixels in np.geomspace(0.5, 20, 40):
        monkeypatch.setattr(type(window.axis), "pixels_per_frame", pixels, raising=False)
        drawn.clear()
        for lane in window.shot.feet:
            lane.draw_keys(None)
        seen.add(tuple(drawn))
    assert seen == {(False,) * 4, (True,) * 4}
