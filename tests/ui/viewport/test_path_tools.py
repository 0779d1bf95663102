import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from gaitstudio.edits import paths
from gaitstudio.edits.footprints import nudge_footprint
from gaitstudio.edits.keyed_path import key_path
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.rig.ground import ground_of
from tests.support.real_input import click, double_click, let_go, point_at, press, type_text
from tests.support.viewing import drag_through, picture_of, pixel_of, stroke

NEAR = 0.06  # metres: a pixel or two


@pytest.fixture
def view(view):
    """From above, with room round the path."""
    press(view, "7", "Home")
    view.navigator.zoom(1.1)
    return view


def places(view):
    return paths.positions_of(view.path_tool.path)


def midway(view):
    """On the path, between its second and third points."""
    preview = view.controller.preview
    return preview.track.position[round(preview.point_frames[1:3].mean())]


def lay(view, kind):
    view.controller.edit("Terrain", lambda project: lay_terrain(project, view.controller.session.walk, kind))
    view.controller.wait()
    return view.moment().stage.terrain


def test_the_walk_follows_a_point_while_it_is_dragged_and_the_drag_is_one_step(view):
    controller, before = view.controller, view.controller.project
    goal = places(view)[-1] + [1.5, 0.5, 0]
    drag_through(view, places(view)[-1], goal - [0.5, 0, 0], goal, release=False)
    assert controller.preview.track.position[-1] == pytest.approx(goal, abs=NEAR)
    let_go(view)
    assert [command.label for command in controller.history.commands] == ["Move path point"]
    controller.undo()
    assert controller.project is before


def test_a_point_stays_under_the_pointer_in_perspective(view):
    press(view, "0", "Home")
    start = pixel_of(view, places(view)[2])
    stroke(view, [start, start + QPoint(30, 25)])
    assert (pixel_of(view, places(view)[2]) - start - QPoint(30, 25)).manhattanLength() <= 2
    assert places(view)[2, 2] == pytest.approx(0)


def test_escape_cancels_a_drag_and_a_click_only_selects(view):
    before = view.controller.project
    drag_through(view, places(view)[1], places(view)[1] + [1, 0, 0], release=False)
    press(view, "Esc")
    let_go(view)
    click(view, pixel_of(view, places(view)[2]))
    click(view, pixel_of(view, places(view)[3]), Qt.KeyboardModifier.ShiftModifier)
    assert view.controller.project is before and not view.controller.history.can_undo
    assert view.controller.session.selection.path_points == {2, 3}
    click(view, QPoint(120, 120))
    assert not view.controller.session.selection.path_points


def test_dragging_the_line_bends_it_at_a_new_point(view):
    view.controller.run("show.footprints")
    before, goal = places(view), midway(view) + np.array([1.0, 0, 0])
    drag_through(view, midway(view), goal)
    assert np.delete(places(view), 2, axis=0) == pytest.approx(before)
    assert places(view)[2] == pytest.approx(goal, abs=NEAR)
    assert view.controller.history.position == 1


def test_ctrl_click_inserts_on_the_line_and_goes_on_from_the_end(view):
    view.controller.run("show.footprints")
    count, on_line, beyond = len(places(view)), midway(view), places(view)[-1] + [2, 0, 0]
    for place in (on_line, beyond):
        click(view, pixel_of(view, place), Qt.KeyboardModifier.ControlModifier)
    assert len(places(view)) == count + 2
    assert places(view)[[2, -1]] == pytest.approx(np.array([on_line, beyond]), abs=NEAR)


def test_points_are_deleted_but_never_the_last_two(view, messages):
    before = places(view)
    click(view, pixel_of(view, before[1]))
    press(view, "X")
    assert places(view) == pytest.approx(np.delete(before, 1, axis=0))
    view.controller.select(path_points=frozenset(range(1, len(before) - 1)))
    press(view, "Del")
    assert len(places(view)) == len(before) - 1 and "at least two points" in messages[-1]


def test_g_moves_by_a_typed_amount_along_an_axis_and_r_sets_the_heading(view):
    before, preview = places(view), view.controller.preview
    heading = np.interp(preview.point_frames[2], preview.track.frames, preview.track.heading)
    click(view, pixel_of(view, before[2]))
    press(view, "R")
    type_text(view, "30")
    press(view, "Return", "G", "Y")
    type_text(view, "-.25")
    press(view, "Return")
    assert places(view)[2] - before[2] == pytest.approx([0, -0.25, 0])
    assert view.path_tool.path.points[2].heading == pytest.approx(heading + np.radians(30))
    assert view.controller.history.position == 2


def test_the_right_button_offers_a_pause_which_is_then_shown(view):
    duration, before = view.controller.preview.clip.duration, picture_of(view)
    at = pixel_of(view, places(view)[2])
    click(view, at, button=Qt.MouseButton.RightButton)
    menu = QApplication.activePopupWidget()
    click(
        menu, menu.actionGeometry(next(item for item in menu.actions() if item.data() == "path.toggle_pause")).center()
    )
    view.controller.wait()
    assert view.controller.preview.clip.duration > duration + 0.99
    caption = np.s_[at.y() + 16 : at.y() + 28, at.x() - 20 : at.x() - 8]
    assert picture_of(view)[caption].min(axis=-1).max() > 170 > before[caption].min(axis=-1).max()


def test_a_path_is_drawn_by_clicks_as_one_step(view):
    wanted = places(view)[1] + np.array([[-2, 0, 0], [0, -1, 0], [2, 0, 0]])
    press(view, "D")
    for place in (wanted[0], wanted[1], wanted[1] + [0, -2, 0]):
        click(view, pixel_of(view, place))
    press(view, "Backspace")
    double_click(view, pixel_of(view, wanted[2]))
    view.controller.wait()
    assert places(view) == pytest.approx(wanted, abs=NEAR)
    assert view.controller.preview.track.position[-1] == pytest.approx(wanted[2], abs=NEAR)
    assert view.controller.history.position == 1 and view.controller.gesture is None


def test_a_drawing_of_one_point_leaves_the_old_path(view, messages):
    before = view.controller.project
    press(view, "D")
    click(view, QPoint(200, 200))
    point_at(view, QPoint(300, 260))
    press(view, "Return")
    assert view.controller.project is before and "two points" in messages[-1]


def test_undo_from_a_menu_ends_a_move(view):
    click(view, pixel_of(view, places(view)[2]))
    before = view.controller.project
    press(view, "G")
    point_at(view, QPoint(200, 200))
    view.controller.undo()
    point_at(view, QPoint(220, 200))
    assert view.mouse.drag is None and view.controller.project is before


def test_a_point_is_dragged_over_the_terrain(view):
    ground = ground_of(lay(view, BuiltIn.RAMP))
    press(view, "0", "Home")
    start, goal = view.moment().draped(np.array([places(view)[2], midway(view) + np.array([0.4, 0, 0])]))
    drag_through(view, start, goal)
    assert goal[2] > 0.05
    assert places(view)[2] == pytest.approx(goal, abs=0.15)
    assert places(view)[2, 2] == pytest.approx(ground.heights(places(view)[2]))


def test_a_keyed_path_is_dragged_by_its_keys(view):
    controller = view.controller
    controller.edit("Key", lambda project: key_path(project, controller.session.walk)[0])
    controller.wait()
    end = controller.preview.track.position[-1]
    drag_through(view, end, end + np.array([0.6, 0, 0]))
    assert controller.preview.track.position[-1] - end == pytest.approx([0.6, 0, 0], abs=NEAR)


def test_a_footprint_is_dragged_turned_and_reset(view):
    controller, hints = view.controller, []
    controller.hint.connect(hints.append)
    before = controller.preview.footprints
    controller.set_frame(before[6].start)
    press(view, "F")
    controller.set_frame(0.0)
    view.navigator.following = False
    start = np.array(before[6].position)
    point_at(view, pixel_of(view, start))
    assert f"slide {before[6].slide * 1000:.2f} mm" in hints[-1]
    drag_through(view, start, start + np.array([0.1, 0.05, 0]))
    press(view, "R")
    type_text(view, "20")
    press(view, "Return")
    controller.wait()
    (edit,), after = controller.walk.footprint_edits, controller.preview.footprints
    assert np.subtract(after[6].position, start) == pytest.approx([0.1, 0.05, 0], abs=0.01)
    assert edit.turn == pytest.approx(np.radians(20))
    assert after[4].position == pytest.approx(before[4].position)
    press(view, "Alt+G")
    assert controller.walk.footprint_edits == () and controller.history.position == 3


def test_the_terrain_is_moved_turned_and_scaled_about_the_click(view):
    before = lay(view, BuiltIn.BUMPS)
    click(view, pixel_of(view, midway(view) + np.array([0.9, 0, 0])))
    pivot = view.subject(view.moment()).pivot
    at = pixel_of(view, pivot)
    stroke(view, [at + QPoint(45, 0), at + QPoint(65, 30)])  # the X arrow
    moved = view.moment().stage.terrain
    assert np.subtract(moved.location, before.location) == pytest.approx(
        [20 * view.moment().camera.pixel_size(pivot), 0, 0]
    )
    pivot = view.subject(view.moment()).pivot
    at = pixel_of(view, pivot)
    click(view, view.findChild(object, "tool.rotate").mapTo(view, QPoint(8, 8)))
    stroke(view, [at + QPoint(37, 37), at + QPoint(52, 0), at + QPoint(37, -37)])  # a quarter of the Z ring
    assert view.moment().stage.terrain.rotation[2] - before.rotation[2] == pytest.approx(np.pi / 2, abs=0.05)
    press(view, "S", "Z", "2", "Return")
    assert np.divide(view.moment().stage.terrain.scale, before.scale) == pytest.approx([1, 1, 2])
    assert view.subject(view.moment()).pivot == pytest.approx(pivot)


def test_a_footprint_under_the_path_can_be_grabbed(view):
    controller, track = view.controller, view.controller.preview.track
    plant = controller.preview.footprints[6]
    on_path = track.position[np.linalg.norm(track.position - plant.position, axis=1).argmin()]
    which = controller.session.walk, controller.preview.footprints, 6
    controller.edit("Nudge", lambda project: nudge_footprint(project, *which, on_path - plant.position, 0.0))
    controller.wait()
    controller.set_frame(plant.start)
    press(view, "F")
    view.navigator.following = False
    controller.set_frame(0.0)
    before = places(view)
    drag_through(view, on_path, on_path + np.array([0.2, 0, 0]))
    controller.wait()
    assert places(view) == pytest.approx(before)
    assert controller.preview.footprints[6].position[0] == pytest.approx(on_path[0] + 0.2, abs=0.02)


def test_a_corner_and_a_straight_stretch_shape_the_walk_and_are_undone(view):
    controller, before = view.controller, view.controller.project
    view.state.select(points=[1, 2])
    for action in ("path.straight", "path.corner"):
        assert not controller.actions[action].checked()
        controller.actions.run(action)
        assert controller.actions[action].checked()
    controller.wait()
    points = view.path_tool.path.points
    assert [point.straight for point in points[:3]] == [False, True, False] and points[1].corner and points[2].corner
    start, end = places(view)[1:3]
    assert np.linalg.norm(np.cross(midway(view) - start, end - start)) < 1e-9
    controller.undo()
    controller.undo()
    assert controller.project is before
