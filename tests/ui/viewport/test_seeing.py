from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from gaitstudio.controller.views import return_to, view_of
from gaitstudio.formats.project_file import load_with_view, save_project
from gaitstudio.model.skin import Material
from gaitstudio.model.terrain import Role, Terrain
from gaitstudio.model.view import View, Viewing, Viewpoint
from gaitstudio.ui.viewport.labels import label_corners
from gaitstudio.ui.viewport.pointer import Pointer
from tests.support.real_input import click, point_at, press
from tests.support.sets import box, floor
from tests.support.viewing import picture_of, pixel_of, stroke

RED = Material("Red", (1.0, 0.0, 0.0, 1.0))


def red(placed):
    return replace(placed, mesh=replace(placed.mesh, runs=((0, len(placed.mesh.triangles)),)))


def stage(view, *objects, yaw=0.0, pitch=0.1, floored=True):
    """He stands at the origin, and is seen from +X."""
    controller, terrain = view.controller, Terrain("Set", (floor(20),) * floored + objects, materials=(RED,))
    controller.edit("Set", lambda own: own.with_terrain(terrain).with_walk(replace(controller.walk, terrain="Set")))
    controller.wait()
    controller.set_frame(0.0)
    view.navigator.frame_character(view.moment())
    view.navigator.camera = replace(view.navigator.camera, yaw=yaw, pitch=pitch, distance=14.0)


def is_red(view, point):
    at = pixel_of(view, point)
    colour = picture_of(view)[at.y(), at.x()]
    return bool(colour[0] > 100 and colour[1] < 40)


def under(view, point):
    return [hit.object.name for hit in Pointer(view.moment(), view.moment().camera.project(np.array(point))).set_hits]


def test_a_wall_is_cut_only_where_it_hides_him_and_a_click_goes_through_the_hole(view):
    stage(view, red(box("Wall", (3, 3.2), (-6, 6), (0, 4), Role.OBSTACLE)))
    chest, aside = (0.0, 0.5, 1.5), (0.0, 3.5, 1.3)
    assert not is_red(view, chest) and is_red(view, aside)
    assert "Wall" not in under(view, chest) and under(view, aside)[0] == "Wall"
    view.controller.run("show.cutaway")
    assert is_red(view, chest) and under(view, chest)[0] == "Wall"


def test_a_pillar_beside_the_line_of_sight_stays_whole(view):
    stage(view, red(box("Pillar", (3, 3.2), (0.6, 0.9), (0, 4), Role.OBSTACLE)))
    assert is_red(view, (3.2, 0.75, 1.2))


def test_a_table_beside_him_and_what_is_on_it_are_not_cut(view):
    table = box("Table", (0.6, 1.2), (0.2, 1), (0, 0.9), Role.OBSTACLE)
    vase = box("Vase", (0.6, 1.2), (0.3, 0.8), (0.9, 1.6), Role.PROP)
    stage(view, box("Wall", (3, 3.2), (-6, 6), (0, 4), Role.OBSTACLE), red(table), red(vase))
    assert is_red(view, (1.2, 0.55, 0.7)) and is_red(view, (1.2, 0.55, 1.4))
    assert under(view, (1.2, 0.55, 1.4))[0] == "Vase"


def test_the_storey_over_him_goes_whole_and_can_be_hidden_by_hand(view):
    stage(view, red(box("Storey", (-6, 6), (-6, 6), (2.8, 3))), pitch=1.2)
    far = (0.0, 3.5, 3.0)
    assert not is_red(view, far)
    view.controller.run("show.cutaway")
    seen = [is_red(view, far)]
    for key in ("PgDown", "PgDown", "PgUp"):  # what is over the storey, then the storey, and back
        press(view, key)
        seen.append(is_red(view, far))
    assert seen == [True, True, False, True]


def test_his_shadow_stays_on_his_own_storey(view):
    stage(view, box("Storey", (-6, 6), (-6, 6), (2.8, 3)), pitch=1.2)
    view.controller.run("show.cutaway")
    shaded = picture_of(view)
    view.controller.run("show.shadow")
    middle = (slice(120, 320), slice(200, 520))
    assert np.abs(picture_of(view) - shaded)[middle].max() < 12


def test_a_carried_prop_is_drawn_where_its_track_has_it(view):
    stage(view, red(box("Ball", (-0.3, 0.3), (-0.3, 0.3), (0, 0.6), Role.PROP)))
    preview, matrix = view.controller.preview, np.eye(4)
    matrix[:3, 3] = 0, 3, 1
    view._stage = replace(
        view._stage, preview=replace(preview, props={"Ball": np.tile(matrix, (len(preview.motion), 1, 1))})
    )
    assert is_red(view, (0.3, 3, 1.3)) and not is_red(view, (0.3, 0.2, 0.3))
    assert under(view, (0.3, 3.0, 1.3))[0] == "Ball"


def test_each_half_of_a_split_view_has_its_own_camera_and_edits_the_same_path(view):
    view.controller.run("view.split")
    left, right = view.panes
    before = left.moment().camera
    point_at(view, QPoint(600, 300))
    assert view.pane is right and right.moment().camera.orthographic
    start = pixel_of(view, view.path_tool.path.points[-1].position) + right.rect.topLeft()
    was, metres = view.path_tool.path.points[-1].position, right.moment().camera.pixel_size(np.zeros(3))
    stroke(view, [start, start + QPoint(12, 0)])
    assert view.path_tool.path.points[-1].position[0] - was[0] == pytest.approx(12 * metres, rel=0.1)
    press(view, "1")
    assert right.navigator.camera.pitch == 0 and left.navigator.camera.pitch == before.pitch
    click(view, QPoint(100, 300))
    view.controller.run("view.split")
    assert view.moment().camera.width == view.width()


def test_a_project_opens_on_the_view_that_it_was_saved_with(view, tmp_path):
    controller = view.controller
    stroke(view, [QPoint(600, 90), QPoint(520, 130)])
    for action in ("view.split", "show.grid"):
        controller.run(action)
    seen = [pane.moment().camera.matrix for pane in view.panes]
    save_project(controller.project, tmp_path / "a.gait", view=view_of(controller))
    controller.run("show.grid")
    project, saved = load_with_view(tmp_path / "a.gait")
    controller.open(project)
    return_to(controller, saved)
    picture_of(view)
    controller.wait()
    assert np.array([pane.moment().camera.matrix for pane in view.panes]) == pytest.approx(np.array(seen))
    assert not view.state.display.grid


def test_a_damaged_viewpoint_is_left_out(view):
    walk = view.controller.session.walk
    return_to(view.controller, View(walk, viewing=Viewing((Viewpoint((np.nan, 0.0, 0.0), -1.0, 0.0, 0.0),) * 3)))
    assert np.isfinite(view.moment().camera.matrix).all()


def test_labels_do_not_overlap_and_the_first_keeps_its_place():
    middles, sizes = np.random.default_rng(1).uniform(80, 160, (12, 2)), np.tile([60.0, 18.0], (12, 1))
    corners = label_corners(middles, sizes, np.array([400.0, 300.0]))
    covered = np.zeros((300, 400), int)
    for x, y in corners[np.isfinite(corners[:, 0])].astype(int):
        covered[y : y + 18, x : x + 60] += 1
    assert covered.max() == 1 and covered.sum() >= 8 * 60 * 18
    assert corners[0] + [30, 9] == pytest.approx(middles[0], abs=0.5)


def test_a_path_is_drawn_from_his_floor_to_the_storey_over_him(view):
    stage(view, red(box("Storey", (-6, 6), (-6, 6), (2.8, 3))), pitch=1.2)
    below, above = (0.0, -3.0, 0.0), (0.0, 3.5, 3.0)
    point_at(view)
    press(view, "D")
    click(view, pixel_of(view, below))
    press(view, "PgUp")
    click(view, pixel_of(view, above))
    press(view, "Return")
    drawn = np.array([point.position for point in view.path_tool.path.points])
    assert drawn == pytest.approx(np.array([below, above]), abs=0.05)
    view.controller.undo()
    view.controller.wait()
    press(view, "PgUp")
    assert is_red(view, above)
    press(view, "PgDown", "PgDown")
    assert not is_red(view, above) and view.state.display.storey is None


def test_the_waypoint_that_is_refused_turns_red(view):
    stage(view, pitch=1.2)
    places = [np.array(point.position) for point in view.path_tool.path.points[1:3]]
    x, y, _ = places[1]
    stage(view, box("Post", (x - 0.2, x + 0.2), (y - 0.2, y + 0.2), (0, 1), Role.OBSTACLE), pitch=1.2)
    shown = [picture_of(view)[at.y(), at.x()].astype(int) for at in (pixel_of(view, each) for each in places)]
    assert [colour[0] - colour[1] > 100 for colour in shown] == [False, True]


def test_he_casts_a_shadow_on_the_level_ground_of_a_set_without_a_floor(view):
    stage(view, box("Post", (8, 8.2), (8, 8.2), (0, 2), Role.OBSTACLE), pitch=1.0, floored=False)
    shaded = picture_of(view)
    view.controller.run("show.shadow")
    assert ((picture_of(view) - shaded).min(axis=-1) > 12).sum() > 30
