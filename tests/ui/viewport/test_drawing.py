from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.controller.controller import Controller
from gaitstudio.curves.build import make_curve
from gaitstudio.edits import paths
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.jobs.samples import creature_project
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.creatures.design import Design
from gaitstudio.ui.viewport import view as view_module
from gaitstudio.ui.viewport.footprint_shapes import footprint_shapes
from gaitstudio.ui.viewport.gl.batches import build_batch, creases
from gaitstudio.ui.viewport.moment import grid_cell
from tests.support.puppet import puppet_skeleton
from tests.support.real_input import press
from tests.support.small_projects import walking_biped
from tests.support.viewing import differs, joint_place, picture_of, pixel_of


def around(view, picture, point, reach=3):
    at = pixel_of(view, point)
    return picture[at.y() - reach : at.y() + reach + 1, at.x() - reach : at.x() + reach + 1]


def test_the_character_is_drawn_where_its_body_is_and_moves_with_the_frame(view):
    controller, body = view.controller, view.controller.project.rig.body
    controller.run("show.controls")
    controller.run("view.frame_path")
    first_place, first = joint_place(view, body), picture_of(view)
    controller.set_frame(controller.frame_range[1])
    last = picture_of(view)
    assert around(view, first, first_place).mean() > around(view, last, first_place).mean() + 25
    assert around(view, last, joint_place(view, body)).mean() > around(view, first, joint_place(view, body)).mean() + 25


def test_the_first_view_has_the_whole_character_large_and_path_points_in_sight(view):
    moment, size = view.moment(), np.array([view.width(), view.height()])
    character = moment.camera.project(moment.hull)
    points = moment.camera.project(paths.positions_of(view.path_tool.path))
    assert ((character > 0) & (character < size)).all()
    assert np.ptp(character[:, 1]) > 0.28 * view.height()
    assert ((points > 0) & (points < size)).all(axis=1).sum() >= 2


@pytest.mark.parametrize("size", [0.06, 60.0])
def test_tiny_and_huge_skeletons_fill_the_view_alike(view_of, size):
    view = view_of(Project.of(Rig(puppet_skeleton(size=size), leg_length=size)))
    rows = np.flatnonzero((picture_of(view)[60:, 100:].min(axis=-1) > 120).any(axis=1))
    assert np.ptp(rows) > 0.5 * view.height()
    assert 1.5 < view.moment().size / grid_cell(view.moment().size) < 6


def test_skinning_reaches_the_last_of_thousands_of_joints(view_of):
    count, corners = 1500, np.float32([[-1, 0, 0], [1, 0, 0], [0, 0, 2]])
    places = np.zeros((count, 3))
    places[-1, 0] = 3.0
    names = tuple(map(str, range(count)))
    skeleton = Skeleton(names, np.full(count, -1), places, np.tile([1.0, 0, 0, 0], (count, 1)), np.ones((count, 3)))
    normals, red, weights = (np.tile(np.float32(row), (3, 1)) for row in ([0, -1, 0], [1, 0, 0], [1, 0, 0, 0]))
    slots, binds = np.full((3, 4), count - 1), np.tile(np.eye(4), (count, 1, 1))
    skin = Skin(corners, normals, red, np.array([[0, 1, 2]]), slots, weights, np.arange(count), binds)
    view = view_of(Project.of(Rig(skeleton, skin)))
    red, green, _ = around(view, picture_of(view), (3.0, 0.0, 0.7)).mean(axis=(0, 1))
    assert red > 120 and green < 90


@pytest.mark.parametrize(
    "layer", ["mesh", "skeleton", "controls", "path", "footprints", "shadow", "onion_skins", "trails"]
)
def test_each_layer_can_be_switched(view, layer):
    view.controller.set_frame(40.0)
    before = picture_of(view)
    view.controller.run(f"show.{layer}")
    assert (np.abs(picture_of(view) - before).max(axis=-1) > 12).sum() > 60


def test_a_footprint_is_shaped_and_turned_like_the_foot_and_coloured_by_its_slide(view):
    preview = view.controller.preview
    plant = preview.footprints[3]
    leg = next(leg for leg in preview.rig.legs if leg.control == plant.control)
    view.controller.set_frame((plant.start + plant.end) / 2)
    foot = (joint_place(view, leg.toes[0]) - joint_place(view, leg.foot))[:2]
    prints = footprint_shapes(replace(preview, footprints=(plant, replace(plant, slide=0.05))))
    along, across = (prints.outlines[0, :, :2] @ axis / np.hypot(*foot) for axis in (foot, foot[::-1] * [1, -1]))
    assert np.ptp(along) > 2 * np.ptp(across)
    (still_red, still_green), (sliding_red, sliding_green) = prints.colours[:, :2]
    assert still_green > still_red and sliding_red > sliding_green


def test_controls_without_a_skeleton_are_markers(view_of):
    curves = {"foot.location.x": make_curve([0.0, 10.0], [0.0, 0.4]), "hips.location.z": make_curve([0.0], [1.0])}
    view = view_of(Project().with_clip(Clip("Keys", curves, end=10.0)))
    view.controller.set_frame(10.0)
    picture = picture_of(view)
    assert all(around(view, picture, place, 1)[..., 0].min() > 200 for place in [(0.4, 0, 0), (0, 0, 1)])


def test_the_terrain_is_drawn(view):
    before = picture_of(view)
    view.controller.edit("Stairs", lambda project: lay_terrain(project, view.controller.session.walk, BuiltIn.STAIRS))
    view.controller.wait()
    assert differs(before, picture_of(view)).mean() > 0.15


def test_stairs_keep_flat_treads_and_get_a_line_on_each_edge():
    profile = [(0, 0), (3, 0), (3, 0.2), (3.3, 0.2), (3.3, 0.4), (5, 0.4)]
    vertices = np.array([(x, y, z) for x, z in profile for y in (0.0, 1.0)])
    triangles = np.array([[2 * at + corner for corner in half] for at in range(5) for half in ((0, 2, 1), (1, 2, 3))])
    terrain = Terrain.of_mesh("Stairs", vertices, triangles)
    assert np.abs(build_batch(terrain, terrain.objects).corners[:, 3:6]).max(axis=1) == pytest.approx(1)
    rows, corners = np.nonzero(creases(terrain.objects[0].mesh))
    edges = {tuple(sorted(pair)) for pair in triangles[rows[:, None], corners[:, None] - [1, 2]].tolist()}
    across, sides = {(at, at + 1) for at in range(0, 12, 2)}, {(at, at + 2) for at in range(10)}
    assert edges == across | sides  # and no diagonal


def test_another_document_is_framed_afresh(view):
    press(view, "7")
    view.controller.open(creature_project(Design(leg_length=0.1)))
    view.controller.wait()
    moment = view.moment()
    assert not moment.camera.orthographic
    assert np.ptp(moment.camera.project(moment.hull), axis=0).max() > 0.25 * view.height()


def test_an_empty_project_says_how_to_fill_the_view(view_of):
    view = view_of(Project())
    assert view.notice.isVisible() and "Open a character" in view.notice.text()


def test_without_opengl_there_is_a_message_and_every_action_still_runs(show, monkeypatch):
    monkeypatch.setattr(view_module, "has_opengl", lambda: False)
    controller = Controller(walking_biped())
    view = show(view_module.Viewport(controller), controller, (600, 300))
    assert view.canvas is None and view.notice.isVisible() and "OpenGL 3.3" in view.notice.text()
    for action in controller.actions:
        if action.scope == "viewport":
            controller.run(action.id)
            controller.cancel_gesture()
    assert "Reverse path" in [command.label for command in controller.history.commands]
