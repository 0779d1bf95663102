"""The shot's lanes are painted again when what they show has changed, and only then."""

import pytest
from PySide6.QtWidgets import QApplication

import gaitstudio
from gaitstudio.edits import cameras, paths
from gaitstudio.ui.lanes.lane import Lane
from tests.support.shots import one_cycle


@pytest.fixture
def window(window_for):
    project = one_cycle((0, 0), (0, -4), (3, -6))
    for name in ("Wide", "Close"):
        project = gaitstudio.camera(project, name, position=(0, -9, 2), look_at=(0, 0, 1), frame=0)
    return window_for(gaitstudio.cut(project, "Close", 60), (1600, 940))


@pytest.fixture
def repainted(window, monkeypatch):
    """Runs a step, and gives the lanes that asked to be painted."""
    lanes = set()
    monkeypatch.setattr(Lane, "update", lambda lane: lanes.add(lane), raising=False)

    def run(step):
        QApplication.processEvents()
        lanes.clear()
        step()
        window.controller.wait()
        return lanes

    return run


def test_moving_a_cut_repaints_its_lane_alone(window, repainted):
    lanes = repainted(lambda: window.controller.edit("Move Cut", lambda project: cameras.move_cut(project, 1, 70.0)))
    assert lanes == {window.shot.cuts}


def test_choosing_a_waypoint_or_a_key_repaints_its_lane(window, repainted):
    controller, shot = window.controller, window.shot
    assert shot.waypoints in repainted(lambda: controller.select(path_points=frozenset({1})))
    assert shot.feet[0] in repainted(lambda: controller.select(step_key=(controller.preview.feet[0], 0.0)))


def test_a_new_result_repaints_the_walks_lanes(window, repainted):
    controller, shot = window.controller, window.shot
    pause = paths.on_path(controller.walk.path, lambda path: paths.set_points(path, [1], pause=1.0))
    assert repainted(lambda: controller.edit("Pause", pause)) >= {shot.waypoints, shot.gaits, shot.speed, *shot.feet}
