"""Drag a route to the other side of a table, be refused a mark, and lock a stretch, in the real window."""

import numpy as np
import pytest

from gaitstudio.edits import paths
from gaitstudio.model.terrain import Role
from tests.journeys.test_a_shot import in_lane, settle
from tests.support.company import find_command
from tests.support.real_input import double_click, drag, press
from tests.support.sets import box, floor, in_set, wall_with_door
from tests.support.shots import shot
from tests.support.viewing import drag_through


@pytest.fixture
def window(window_for):
    table = box("Table", (-4.5, -3.5), (0, 1), (0, 0.76), Role.OBSTACLE)
    window = window_for(in_set(shot((-7, 0), (6, -2)), floor(), table, *wall_with_door()))
    settle(window)
    press(window.viewport, "7", "Home")
    window.viewport.navigator.zoom(1.2)
    return window


def marks(window):
    return paths.positions_of(window.viewport.path_tool.path)


def test_dragging_the_route_adds_a_waypoint_and_a_mark_out_of_reach_loses_nothing(window):
    controller, route = window.controller, settle(window).track.position
    on_route = route[np.abs(route[:, 0] - 2).argmin()]
    assert on_route[1] > 0.5  # far from the drawn line
    drag_through(window.viewport, on_route, [3, 3, 0], [3, 4, 0])
    assert marks(window)[1] == pytest.approx([3, 4, 0], abs=0.1) and settle(window).track.position[:, 1].max() > 3.9
    before = controller.project
    drag_through(window.viewport, marks(window)[1], [-3, 1, 0], [-4, 0.5, 0])
    controller.wait()
    assert "Waypoint 2" in controller.preview_error and "Table" in controller.preview_error
    assert marks(window)[1] == pytest.approx([-4, 0.5, 0], abs=0.1)
    controller.undo()
    assert controller.project is before and not settle(window).notices


def test_a_drag_along_the_lane_locks_its_steps(window):
    controller, lanes, before = window.controller, window.shot, settle(window)
    start, end = (in_lane(window, lanes.locks, frame) for frame in (170, 260))
    drag(lanes.viewport(), start, (end.x() - start.x(), 0), steps=1)
    settle(window)
    assert [command.label for command in controller.history.commands] == ["Lock Stretch"] and len(marks(window)) == 4
    locked = marks(window)[1]
    drag_through(window.viewport, locked, np.add(locked, [1, 1, 0]))
    drag_through(window.viewport, marks(window)[0], [-7, -2, 0], [-7, -3, 0])
    after = {each.position for each in settle(window).footprints}
    assert np.array_equal(marks(window)[1], locked) and marks(window)[0, 1] < -2.5
    for step in (each for each in before.footprints if 175 < each.start < each.end < 255):
        assert min(np.abs(np.subtract(step.position, other)).max() for other in after) < 1e-6

    double_click(lanes.viewport(), in_lane(window, lanes.locks, settle(window).point_frames[1:3].mean()))
    assert not controller.walk.locks
    controller.select(path_points=frozenset({1, 2}))
    settle(window)
    find_command(window, "Lock Stretch")
    assert len(controller.walk.locks) == 1
