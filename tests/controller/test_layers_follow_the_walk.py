"""Poses on a live walk stay on their step and at their mark."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.posing import Poser
from gaitstudio.controller.shot import add_clip_at, edit_layer_keys
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType
from gaitstudio.edits import layers, paths
from gaitstudio.edits.layer_times import retime_layer
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.gaits import GaitSet
from gaitstudio.model.layers import LayerKind
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.run import preview_clip
from tests.support.shots import WALK, places, shot, solved, straight

FOOT = "foot_ik_l"


@pytest.fixture
def open_():
    opened = []

    def open_project(project):
        opened.append(Controller(project))
        opened[-1].wait()
        return opened[-1]

    yield open_project
    for controller in opened:
        controller.close()


def pose(controller, target, frame, shift):
    poser = Poser(controller)
    controller.select(targets=frozenset({target}))
    controller.set_frame(frame)
    poser.begin("Move")
    poser.update(shift=np.array(shift, float))
    poser.commit()
    poser.insert_keys()


def plants(project):
    return [plant for plant in solved(project).footprints if plant.control == FOOT]


def mid_swing(project, after):
    return (plants(project)[after].end + plants(project)[after + 1].start) // 2


def moved(project, joint="foot_l"):
    """(frames, 3): what the layers do to the joint."""
    bare = project.with_walk(replace(project.walk(WALK), layers=()))
    return (places(solved(project), joint) - places(solved(bare), joint))[:, 0]


def lifted_swings(project):
    """The plants after which the foot goes 10 cm higher. Every plant must be where it was."""
    lift, steps = moved(project)[:, 2], plants(project)
    assert max(np.abs(lift[int(step.start) : int(step.end) + 1]).max() for step in steps) < 0.002
    peaks = [lift[int(one.end) : int(other.start)].max() for one, other in pairwise(steps)]
    return [index for index, peak in enumerate(peaks) if peak == pytest.approx(0.1, abs=0.015)]


def retime(controller, **fields):
    name = controller.walk.path
    controller.edit("Retime", paths.on_path(name, lambda path: paths.set_points(path, range(2), **fields)))


@pytest.mark.parametrize("fields", [{}, {"gaits": GaitSet()}], ids=["gait set", "one cycle"])
@pytest.mark.parametrize("speed", [0.8, 1.05, 1.7])
def test_a_raised_foot_clears_the_same_place_at_any_speed_and_leaves_the_plants_down(open_, fields, speed):
    controller = open_(straight(1.3, **fields))
    frame = mid_swing(controller.project, 4)
    rock = places(controller.preview, "foot_l")[int(frame), 0, 1]
    pose(controller, FOOT, frame, (0, 0, 0.1))
    assert lifted_swings(controller.project) == [4]
    assert moved(controller.project)[int(frame)] == pytest.approx((0, 0, 0.1), abs=0.004)
    retime(controller, speed=speed)
    (swing,), steps = lifted_swings(controller.project), plants(controller.project)
    assert steps[swing].position[1] + 0.1 > rock > steps[swing + 1].position[1] - 0.1


def test_two_swings_in_a_row_leave_the_plant_between_them_down_also_in_a_saved_project(open_, tmp_path):
    controller = open_(straight(1.3))
    for after in (3, 4):
        pose(controller, FOOT, mid_swing(controller.project, after), (0, 0, 0.1))
    assert lifted_swings(controller.project) == [3, 4]
    retime(controller, speed=1.0)
    save_project(controller.project, tmp_path / "shot.gait")
    assert len(lifted_swings(load_project(tmp_path / "shot.gait"))) == 2


def test_after_a_retime_the_keys_open_where_they_act_and_a_second_pose_adds_to_the_first(open_):
    controller = open_(straight(1.3))
    pose(controller, FOOT, mid_swing(controller.project, 4), (0, 0, 0.1))
    retime(controller, speed=0.9)
    controller.wait()
    before = moved(controller.project)[:, 2]
    edit_layer_keys(controller)
    curve = controller.clip.curves[f"{FOOT}.location.z"]
    assert curve.frames[curve.values.argmax()] == before.argmax()
    assert moved(controller.project)[:, 2] == pytest.approx(before, abs=1e-6)
    pose(controller, FOOT, float(before.argmax()), (0, 0, 0.05))
    assert moved(controller.project)[:, 2].max() == pytest.approx(0.15, abs=0.005)


def test_a_layer_that_is_dragged_along_takes_its_lift_to_another_swing(open_):
    controller = open_(straight(1.3))
    pose(controller, FOOT, mid_swing(controller.project, 2), (0, 0, 0.1))
    project, path, layer = controller.project, controller.current_preview().path, controller.walk.layers[0]
    by = plants(project)[4].end - plants(project)[2].end - 9
    assert lifted_swings(
        retime_layer(project, WALK, layer.name, path, *np.add(layer_span(project, layer, path), by))
    ) == [4]


def test_a_planted_foot_takes_its_whole_plant_along_and_no_other(open_):
    controller = open_(shot((0, 0), (2, -3), (5, -3), (7, 0)))
    before = plants(controller.project)
    pose(controller, FOOT, before[3].end - 1, (0.08, 0, 0))
    pose(controller, FOOT, before[3].start + 1, (-0.03, 0, 0))
    shifts = np.subtract(*([step.position for step in steps] for steps in (plants(controller.project), before)))
    assert shifts[3] == pytest.approx((0.05, 0, 0), abs=1e-3) and np.abs(np.delete(shifts, 3, axis=0)).max() < 1e-3


def test_generated_zero_keys_beyond_a_swing_lift_no_plant():
    project, name = layers.add_offset_layer(straight(1.3), WALK)
    frame, zero = mid_swing(project, 3), KeyType.GENERATED
    lift = make_curve([frame - 15, frame, frame + 15], [0, 0.1, 0], types=[zero, KeyType.KEYFRAME, zero])
    assert lifted_swings(project.with_clip(project.clip(name).with_curves({f"{FOOT}.location.z": lift}))) == [3]


def test_raising_a_foot_of_an_imported_clip_leaves_it_down_while_it_stands(open_):
    controller = open_(open_biped())
    controller.show_clip("Walk")
    before = places(preview_clip(controller.project, "Walk"), "foot_l")[:, 0]
    forwards = np.gradient(before[:, 1]) < 0  # it walks on the spot towards -Y
    frame = int(np.gradient(before[:, 1]).argmin())
    pose(controller, FOOT, float(frame), (0, 0, 0.1))
    lift = (places(controller.current_preview(), "foot_l")[:, 0] - before)[:, 2]
    assert lift[frame] == pytest.approx(0.1, abs=0.005) and np.abs(lift[~forwards]).max() < 0.02


def with_marks():
    return shot((0, 0), (0, -3, {"pause": 2.0}), (0, -9, {"pause": 2.0}), (0, -11))


def delay_mark(controller, point, frames):
    arrival = (controller.current_preview().point_frames[point] + frames) / 30
    controller.edit("Retime", paths.on_path(controller.walk.path, lambda path: paths.set_arrival(path, point, arrival)))


@pytest.mark.parametrize("kind", [LayerKind.INSERT, LayerKind.OVERLAY])
def test_a_clip_that_is_added_at_a_mark_moves_with_it(open_, kind):
    controller = open_(with_marks())
    add_clip_at(controller, kind, "Bow", round(controller.preview.point_frames[1]) + 10.0)
    before = np.abs(moved(controller.project, "head")).sum(axis=1).argmax()
    delay_mark(controller, 1, 15)
    assert np.abs(moved(controller.project, "head")).sum(axis=1).argmax() == pytest.approx(before + 15, abs=1)


def test_poses_at_two_marks_each_move_with_their_own(open_):
    controller = open_(with_marks())
    frames = controller.preview.point_frames[1:3].round() + 30
    for frame, depth in zip(frames, (0.1, 0.2), strict=True):
        pose(controller, "body_control", frame, (0, 0, -depth))
    delay_mark(controller, 2, 15)
    drop = -moved(controller.project, "pelvis")[:, 2]
    frames = controller.current_preview().point_frames[1:3].round() + 30
    assert drop[frames.astype(int)] == pytest.approx((0.1, 0.2), abs=0.005)


def test_a_layer_far_from_any_waypoint_keeps_its_frames(open_):
    controller = open_(straight(1.3))
    add_clip_at(controller, LayerKind.OVERLAY, "Wave", 100.0)
    assert controller.walk.layers[0].start.waypoint is None


def test_a_layer_whose_waypoint_is_deleted_stays_on_the_frame_that_a_retime_gave_it(open_):
    controller = open_(with_marks())
    start = round(controller.preview.point_frames[1]) + 10.0
    add_clip_at(controller, LayerKind.OVERLAY, "Bow", start)
    delay_mark(controller, 1, 15)
    controller.edit("Delete", paths.on_path(controller.walk.path, lambda path: paths.delete_points(path, [1])))
    (layer,) = controller.walk.layers
    assert layer_span(controller.project, layer, controller.current_preview().path)[0] == pytest.approx(
        start + 15, abs=1
    )
