from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from gaitstudio.edits.key_moves import transform_keys
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.walks import add_default_path
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.ui.panels.path import PathPanel
from gaitstudio.ui.widgets.number import NumberField
from tests.support.real_input import click, double_click, press, type_text
from tests.support.small_projects import walking_biped
from tests.support.walk_panels import enter, open_panel, pick, push, settle


@pytest.fixture
def panel(show):
    return open_panel(show, PathPanel)


def path_of(panel):
    return panel.controller.project.path(panel.controller.walk.path)


def cell(panel, row, column):
    return panel.table.visualRect(panel.table.model().index(row, column)).center()


def type_in_cell(panel, row, column, text):
    double_click(panel.table.viewport(), cell(panel, row, column))
    press(panel, "Backspace")
    type_text(panel, text)
    press(panel, "Return")
    settle(panel)


def test_the_speed_sets_how_long_the_walk_takes(panel):
    enter(panel, "Speed", "0.8")  # too slow for the bends to matter
    track = panel.controller.preview.track
    metres = np.linalg.norm(np.diff(track.position, axis=0), axis=1).sum()
    assert len(track) - 1 == round(metres / 0.8 * 30)
    assert panel.field("Length").text() == f"{metres:.2f} m in {metres / 0.8:.1f} s"


def test_the_automatic_speed_is_the_cycles_own_whatever_the_waypoints_say(panel):
    for row in range(4):
        type_in_cell(panel, row, 0, "0.5")
    assert panel.field("Speed").text().startswith("auto (1.2")  # the sample covers 1.36 m in 32 frames


def test_the_automatic_speed_of_natural_steps_is_the_one_that_he_goes_at(panel):
    controller = panel.controller
    stepped = replace(controller.walk, movement=StepSettings(natural=NaturalStyle()), clip=None)
    controller.edit("Step", lambda project: project.with_walk(stepped))
    settle(panel)
    fastest = 30 * np.linalg.norm(np.diff(controller.preview.track.position, axis=0), axis=1).max()
    assert panel.field("Speed").text() == f"auto ({fastest:.2f} m/s)"


def test_a_closed_path_ends_where_it_began(panel):
    push(panel, "Closed loop")
    position = panel.controller.preview.track.position
    np.testing.assert_allclose(position[-1], position[0], atol=1e-6)


def test_a_waypoint_takes_a_speed_a_pause_and_a_heading(panel):
    for column, text in enumerate(("0,5", "1.5 s", "90"), 1):
        type_in_cell(panel, 2, column, text)
    point = path_of(panel).points[2]
    assert (point.speed, point.pause, point.heading) == (0.5, 1.5, pytest.approx(np.pi / 2))
    assert panel.controller.history.position == 3
    type_in_cell(panel, 2, 1, "")
    assert path_of(panel).points[2].speed is None


@pytest.mark.parametrize(("text", "word"), [("fast", "not a number"), ("-1", "above zero")])
def test_a_bad_speed_in_the_table_is_refused(panel, text, word):
    type_in_cell(panel, 1, 1, text)
    assert word in panel.said[-1]
    assert panel.controller.project is walking_biped()


def test_the_table_and_the_viewport_share_their_selection(panel):
    click(panel.table.viewport(), cell(panel, 1, 0))
    click(panel.table.viewport(), cell(panel, 3, 0), Qt.KeyboardModifier.ControlModifier)
    assert panel.controller.session.selection.path_points == {1, 3}
    panel.controller.select(path_points=frozenset([4]))
    assert [index.row() for index in panel.table.selectionModel().selectedRows()] == [4]
    settle(panel)
    before = path_of(panel).points[4].position
    enter(panel, panel.field("Position").findChildren(NumberField)[0], "2.5")
    assert path_of(panel).points[4].position == (2.5, *before[1:])


def test_the_walk_can_take_another_path(show):
    project, name = add_default_path(walking_biped())
    panel = open_panel(show, PathPanel, project)
    pick(panel, "Path", name)
    assert panel.controller.walk.path == name


@pytest.mark.parametrize("stop", [False, True])
def test_root_curves_follow_the_drawn_path_with_few_keys(panel, stop):
    if stop:
        type_in_cell(panel, 2, 2, "1")
        type_in_cell(panel, 2, 3, "45")
    controller = panel.controller
    drawn = controller.preview.track
    push(panel, "path.to_keys")
    assert controller.clip.role == ClipRole.PATH
    assert ("root_control.rotation.z" in controller.clip.curves) == stop
    assert max(map(len, controller.clip.curves.values())) < 25
    np.testing.assert_allclose(controller.preview.track.position, drawn.position, atol=0.005)
    np.testing.assert_allclose(controller.preview.track.heading, drawn.heading, atol=np.radians(2))


def test_editing_root_curves_moves_the_walk_and_the_waypoints_can_come_back(panel):
    controller = panel.controller
    push(panel, "path.to_keys")
    across = all_keys(controller.clip, ["root_control.location.x"])
    controller.edit_clip("Move", lambda clip: transform_keys(clip, across, value_offset=3.0)[0])
    settle(panel)
    assert controller.preview.track.position[0, 0] == pytest.approx(3)
    push(panel, "path.edit_curves")
    assert controller.clip is None
    push(panel, "path.to_waypoints")
    assert controller.project.paths == walking_biped().paths
    assert list(controller.project.clips) == list(walking_biped().clips)
