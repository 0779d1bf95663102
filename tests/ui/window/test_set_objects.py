from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from gaitstudio.jobs.adding_actors import with_actors_from
from gaitstudio.jobs.samples import first_launch
from gaitstudio.model.references import Kind
from gaitstudio.model.terrain import Role
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.ui.window import importing
from tests.support.answers import answering
from tests.support.real_input import click, drop, point_at, press, type_text
from tests.support.set_files import obj_of
from tests.support.sets import box, floor, in_set, set_of
from tests.support.shots import one_cycle
from tests.support.viewing import pixel_of

TABLE = replace(box("Table", (-0.5, 0.5), (-0.5, 0.5), (0, 0.8), Role.OBSTACLE), location=(-2.0, 0.0, 0.0))


@pytest.fixture
def window(window_for):
    """On a turned set, from above."""
    project = first_launch()[0].with_terrain(set_of(floor(20), TABLE, turn=np.pi / 2))
    window = window_for(project.with_walk(replace(project.actor.walk, terrain="Set")))
    view = window.viewport
    view.setFocus()
    point_at(view)
    view.navigator.look(view.moment(), "top")
    view.navigator.following = False
    view.navigator.camera = replace(view.navigator.camera, target=np.array([0.0, -2.0, 0.0]), distance=20.0)
    return window


def objects(window):
    return {each.name: each for each in window.controller.project.terrain(window.controller.walk.terrain).objects}


def world_box(window, name):
    terrain = window.controller.project.terrain("Set")
    return terrain.object_boxes[terrain.index(name)]


def test_an_object_is_picked_placed_copied_hidden_and_deleted_in_the_viewport(window):
    controller, view, before = window.controller, window.viewport, window.controller.project
    controller.run("show.path")
    controller.run("show.footprints")
    click(view, pixel_of(view, (0.3, -2.3, 0.8)))
    assert controller.session.selection.objects == {("Set", "Table")}
    press(view, "G", "X", "3", "Return", "S", "X", "2", "Return")  # its own X is the world's Y
    assert world_box(window, "Table") == pytest.approx(np.array([[2.5, -3, 0], [3.5, -1, 0.8]]))
    press(view, "R", "Z", "9", "0", "Return")
    assert world_box(window, "Table") == pytest.approx(np.array([[2, -2.5, 0], [4, -1.5, 0.8]]))
    press(view, "Shift+D", "H")
    assert [(name, each.hidden) for name, each in objects(window).items()][1:] == [("Table", False), ("Table_2", True)]
    press(view, "X")
    assert list(objects(window)) == ["Floor", "Table"]
    for _ in range(6):
        controller.undo()
    assert controller.project is before


def test_a_click_on_its_dot_changes_an_objects_role_and_its_row_renames_it(window, qtbot):
    outliner = window.outliner
    outliner.row(Kind.TERRAIN, "Set").setExpanded(True)
    row = outliner.tree.visualItemRect(outliner.objects.row("Set", "Table"))
    click(outliner.tree.viewport(), QPoint(row.left() + 8, row.center().y()))
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text().startswith("Prop")).trigger()
    menu.close()
    assert objects(window)["Table"].role is Role.PROP and window.side_tabs.current == "Terrain"
    outliner.objects.row("Set", "Table").setText(0, "<b>Desk")
    qtbot.waitUntil(lambda: "<b>Desk" in objects(window))
    assert window.controller.session.selection.objects == {("Set", "<b>Desk")}
    outliner.filter.setText("desk")
    assert outliner.objects.row("Set", "Floor").isHidden() and not outliner.row(Kind.TERRAIN, "Set").isHidden()


def test_stairs_are_added_beside_the_path_on_a_new_floor_and_sized_in_the_panel(window_for):
    window = window_for(first_launch()[0])
    controller, panel = window.controller, window.show_panel("Terrain")
    route = controller.preview.track.position
    controller.run("set.add_stairs")
    controller.wait()
    assert list(objects(window)) == ["Floor", "Stairs"]
    assert controller.preview.track.position == pytest.approx(route, abs=1e-3)
    panel.field("Height").setFocus(Qt.FocusReason.TabFocusReason)
    type_text(panel, "2")
    press(panel, "Return")
    assert world_box(window, "Stairs")[:, 2] == pytest.approx([0, 2])


def in_a_room(*marks):
    """Of 7 by 12 m, away from the origin, with no floor round it."""
    spans = [((10, 10.2), (0, 12)), ((16.8, 17), (0, 12)), ((10, 17), (0, 0.2)), ((10, 17), (11.8, 12))]
    walls = [box(f"Wall {at}", *span, (0, 3), Role.OBSTACLE) for at, span in enumerate(spans)]
    return in_set(one_cycle(*marks), box("Floor", (10, 17), (0, 12), (-0.1, 0)), *walls)


def test_blocks_added_in_a_room_keep_off_the_route_the_walls_and_each_other(window_for):
    window = window_for(in_a_room((11.5, 2), (11.5, 10)))
    for kind in ("box", "ramp", "stairs"):
        window.controller.run(f"set.add_{kind}")
        window.controller.wait()
    boxes = [world_box(window, name)[:, :2] for name in ("Box", "Ramp", "Stairs")]
    assert all((low > (10.2, 0.2)).all() and (high < (16.8, 11.8)).all() for low, high in boxes)
    assert window.controller.preview_error is None and window.controller.preview.track.position[:, 0] == pytest.approx(
        11.5
    )
    assert not any(((a[0] < b[1]) & (b[0] < a[1])).all() for a, b in combinations(boxes, 2))


def test_a_block_is_not_put_on_another_where_it_would_hang_over_the_route(window_for):
    window = window_for(in_a_room((13.5, 2), (13.5, 10)))
    crates = [box(f"Crate {x}", (x, x + 2.5), (0.2, 11.8), (0, 1)) for x in (10.2, 14.3)]
    window.controller.edit("Crates", lambda own: in_set(own, *objects(window).values(), *crates))
    window.controller.wait()
    window.controller.run("set.add_stairs")
    low, high = world_box(window, "Stairs")[:, :2]
    route = window.controller.preview.track.position[:, :2]
    assert np.linalg.norm(route - route.clip(low, high), axis=1).min() > 0.5


@pytest.mark.parametrize("start", [(16, 2), (11, 11), (13, 1)])
def test_an_actor_who_is_added_in_a_room_walks_in_it(start):
    sample = Path(__file__).parents[3] / "resources/samples/biped.glb"
    project = with_actors_from(in_a_room(start, (13.5, 6)), sample).project
    hers = solve_scene(project).performances[project.active]
    assert hers.error is None and not hers.preview.notices
    places = hers.preview.track.position[:, :2]
    assert (places > (10.5, 0.5)).all() and (places < (16.5, 11.5)).all() and np.ptp(places, axis=0).max() > 4


def test_a_dropped_set_in_millimetres_asks_for_its_unit(window_for, tmp_path, qtbot, monkeypatch):
    window, asked = window_for(first_launch()[0]), []
    (tmp_path / "flat.obj").write_text(obj_of([floor(20), box("Table", (4, 5), (4, 5), (0, 0.8))], 1000))
    monkeypatch.setattr(importing.UnitsDialog, "ask", lambda self: asked.append(self) or (self.unit.value(), "y"))
    with answering("Use as Terrain"):
        drop(window, tmp_path / "flat.obj")
        qtbot.waitUntil(lambda: window.controller.walk.terrain == "flat", timeout=20_000)
    assert len(asked) == 1 and objects(window)["Table"].location == pytest.approx((4.5, 4.5, 0))


def test_the_waypoint_table_takes_the_height_that_the_panel_has(window):
    controller = window.controller
    window.resize(1200, 1000)
    path = controller.project.path(controller.walk.path)
    points = tuple(replace(path.points[1], position=(3.0, -0.5 * at, 0.0)) for at in range(60))
    controller.edit("Path", lambda project: project.with_path(replace(path, points=points)))
    panel = window.show_panel("Path")
    for _ in range(3):
        QApplication.processEvents()
    assert 0.4 * window.side_tabs.height() < panel.table.height() and panel.height() <= window.side_tabs.height()
