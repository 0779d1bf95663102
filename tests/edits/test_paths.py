from math import inf, nan

import pytest

from gaitstudio.edits import paths
from gaitstudio.errors import GaitError
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project

CORNER = RootPath("Path", (Waypoint((0, 0, 0)), Waypoint((2, 0, 0), pause=1.0), Waypoint((2, 4, 0))), speed=1.5)


@pytest.mark.parametrize(
    ("closed", "after", "place"), [(False, 0, (1, 0, 0)), (False, 2, (2, 8, 0)), (True, 2, (1, 2, 0))]
)
def test_a_new_point_goes_half_way_to_the_next_or_on_from_the_end(closed, after, place):
    assert paths.extend(paths.set_closed(CORNER, closed), after).points[after + 1] == Waypoint(place)


def test_a_loop_cut_down_to_two_points_opens():
    assert not paths.delete_points(paths.set_closed(CORNER, True), [1]).closed


def test_redrawing_keeps_the_name_and_speed_only():
    keyed = RootPath("Path", CORNER.points, 1.5, closed=True, clip="Curves")
    assert paths.redrawn(keyed, [(0, 0, 0), (1, 1, 0)]) == RootPath(
        "Path", (Waypoint((0, 0, 0)), Waypoint((1, 1, 0))), 1.5
    )


@pytest.mark.parametrize("fields", [{"pause": -1.0}, {"speed": 0.0}, {"heading": nan}, {"position": (0, inf, 0)}])
def test_impossible_values_are_refused(fields):
    with pytest.raises(GaitError):
        paths.set_points(CORNER, [0], **fields)


def test_an_edit_that_changes_nothing_returns_the_same_project():
    project = Project().with_path(CORNER)
    assert paths.on_path("Path", lambda path: paths.set_points(path, [1], pause=1.0))(project) is project


@pytest.mark.parametrize(
    ("closed", "chosen", "stretches"),
    [(False, {0}, {0}), (False, {2}, {1}), (False, {0, 1}, {0}), (True, {2}, {2}), (True, {0, 2}, {2})],
)
def test_selected_points_name_the_stretches_between_them_or_after_them(closed, chosen, stretches):
    assert paths.stretches_at(paths.set_closed(CORNER, closed), chosen) == stretches
