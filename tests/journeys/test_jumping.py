"""Jump to a waypoint and raise the arc; then trim, hold and land an insert; undo, save and reopen."""

import numpy as np
import pytest

from gaitstudio.ui.viewport.jump_tool import arc_of
from tests.journeys.test_a_shot import in_lane, settle
from tests.journeys.test_main_job import press_button
from tests.support.answers import answering
from tests.support.jumping import first_landing, flight, leap, with_leap
from tests.support.real_input import click, drag, press
from tests.support.shots import WALK, shot
from tests.support.viewing import drag_through, pixel_of


def opened(window_for, project):
    window = window_for(project)
    window.controller.show_walk(WALK)
    settle(window)
    window.controller.run("view.frame_path")
    settle(window)
    return window


def test_a_waypoint_is_jumped_to_and_its_arc_is_raised(window_for):
    window = opened(window_for, project := shot((0, 0), (3, 0), (4.6, 0), (8, 0, {"pause": 1.0})))
    view, controller = window.viewport, window.controller
    click(view, pixel_of(view, (4.6, 0, 0)))
    window.show_panel("Path")
    press_button(window, "path.jump")
    low = settle(window)
    (jump,) = low.path.pacing.jumps
    top = arc_of(jump)[0]
    drag_through(view, top, top + np.array([0, 0, 0.2]), top + np.array([0, 0, 0.4]))
    high = settle(window)
    assert controller.project.path(controller.walk.path).points[2].jump_height == pytest.approx(
        jump.height + 0.4, abs=0.05
    )
    assert flight(high).stop - flight(high).start > flight(low).stop - flight(low).start + 5
    press(window, "Ctrl+Z", "Ctrl+Z")
    assert controller.project.paths == project.paths


def test_an_insert_is_trimmed_held_and_landed(window_for, qtbot, tmp_path):
    window = opened(window_for, with_leap((0, 0, {"pause": 0.5}), (11, 0, {"pause": 1.0})))
    view, controller, lanes = window.viewport, window.controller, window.shot

    def drag_in_lane(frame, frames):
        start, end = (in_lane(window, lanes.layers[0], at) for at in (frame, frame + frames))
        drag(lanes.viewport(), start, (end.x() - start.x(), 0))
        settle(window)
        return controller.walk.layers[0]

    assert drag_in_lane(70, 8).trim == pytest.approx((8, leap().end), abs=1)
    assert drag_in_lane(70 + leap().end, 15).hold == pytest.approx(0.5, abs=0.05)
    press(window, "Ctrl+Z")
    place = np.array(first_landing(settle(window)).position)
    drag_through(view, place, place + np.array([0.2, -0.3, 0]), goal := place + np.array([0.4, -0.7, 0]))
    assert first_landing(settle(window)).position == pytest.approx(goal, abs=0.12)

    with answering(tmp_path / "leap.gait"):
        press(window, "Ctrl+S")
    again = window_for()
    with answering(tmp_path / "leap.gait"):
        press(again, "Ctrl+O")
    qtbot.waitUntil(lambda: again.controller.walk is not None, timeout=30_000)
    assert first_landing(settle(again)).position == pytest.approx(first_landing(settle(window)).position)
