from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from gaitstudio.curves.evaluate import value_at
from gaitstudio.edits import paths
from gaitstudio.jobs.samples import creature_project
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.rig import BODY_CONTROL
from gaitstudio.rig.creatures.design import Design
from gaitstudio.ui.viewport.pose_tool import FOOT_RING_LEGS
from tests.support.real_input import click, point_at, press, type_text
from tests.support.small_projects import in_cycle, walking_biped
from tests.support.viewing import drag_through, joint_place, pixel_of, stroke


@pytest.fixture
def standing(view_of):
    """An empty clip, from the front."""
    view = view_of(walking_biped().with_clips({"New": Clip("New", end=24.0)}).with_walks({}))
    press(view, "1", "F")
    return view


def move(view, axis, amount):
    press(view, "G", axis)
    type_text(view, amount)
    press(view, "Return")
    view.controller.wait()


def test_a_click_on_a_limb_picks_the_joint_that_turns_it(standing):
    rig = standing.controller.project.rig
    hip, knee = rig.legs[0].chain[:2]
    click(standing, pixel_of(standing, (joint_place(standing, hip) + joint_place(standing, knee)) / 2))
    assert standing.controller.session.selection.targets == {rig.skeleton.names[hip]}


def test_a_dragged_foot_is_pending_until_it_is_keyed(standing):
    view, controller = standing, standing.controller
    rig, before = controller.project.rig, controller.project
    leg = rig.legs[0]
    ankle, knee = joint_place(view, leg.foot), joint_place(view, leg.chain[1])
    ring = ankle + np.array([FOOT_RING_LEGS * rig.leg_length * 0.8, 0, 0])
    drag_through(view, ring, ring + np.array([0, 0, 0.2]))
    assert joint_place(view, leg.foot) - ankle == pytest.approx([0, 0, 0.2], abs=0.01)
    assert np.linalg.norm(joint_place(view, leg.chain[1]) - knee) > 0.1
    assert controller.project is before and view.notice.isVisible()
    posed = joint_place(view, leg.foot)
    press(view, "I")
    controller.wait()
    assert value_at(controller.clip.curves[f"{leg.control}.location.z"], 0.0) == pytest.approx(0.2, abs=0.02)
    assert joint_place(view, leg.foot) == pytest.approx(posed, abs=1e-6)
    assert view.poser.pending is None and controller.history.position == 1


def test_a_pending_pose_is_undone_step_by_step_and_lost_with_the_frame(standing):
    view, foot = standing, standing.controller.project.rig.legs[0].foot
    rest = joint_place(view, foot)
    view.state.select(targets=[view.controller.project.rig.legs[0].control])
    move(view, "Z", ".1")
    move(view, "Z", ".1")
    assert joint_place(view, foot)[2] - rest[2] == pytest.approx(0.2, abs=1e-3)
    press(view, "Ctrl+Z")
    assert joint_place(view, foot)[2] - rest[2] == pytest.approx(0.1, abs=1e-3)
    press(view, "G", "Z", "1", "Esc")
    assert joint_place(view, foot)[2] - rest[2] == pytest.approx(0.1, abs=1e-3)
    press(view, "Right", "Left")
    assert joint_place(view, foot) == pytest.approx(rest)


def test_auto_key_keys_a_gizmo_drag_and_the_feet_stay_as_the_body_sinks(standing):
    view, controller = standing, standing.controller
    rig = controller.project.rig
    controller.set_session(auto_key=True)
    view.state.select(targets=[BODY_CONTROL])
    body, feet = joint_place(view, rig.body), [joint_place(view, leg.foot) for leg in rig.legs]
    arrow = pixel_of(view, body) + QPoint(0, -45)
    stroke(view, [arrow, arrow + QPoint(25, 30)])
    controller.wait()
    assert joint_place(view, rig.body) - body == pytest.approx([0, 0, -30 * view.moment().camera.pixel_size(body)])
    assert np.array([joint_place(view, leg.foot) for leg in rig.legs]) == pytest.approx(np.array(feet), abs=1e-4)
    assert controller.history.position == 1


def test_r_turns_a_joint_the_way_that_the_mouse_goes_round_it(standing):
    view, rig = standing, standing.controller.project.rig
    hip, knee = rig.legs[0].chain[:2]
    view.state.select(targets=[rig.skeleton.names[hip]])
    at, (x, y, z) = pixel_of(view, joint_place(view, hip)), joint_place(view, knee) - joint_place(view, hip)
    point_at(view, at + QPoint(0, 120))
    press(view, "R")
    point_at(view, at + QPoint(85, 85))
    click(view, at + QPoint(120, 0))
    assert joint_place(view, knee) - joint_place(view, hip) == pytest.approx([-z, y, x], abs=0.01)


def test_posing_a_walk_keys_its_cycle_in_the_roots_space(view):
    controller, track = in_cycle(view.controller), view.controller.preview.track
    controller.set_frame(float(track.frames[np.abs(track.heading).argmax()]))
    view.state.select(targets=[BODY_CONTROL])
    press(view, "G", "Esc")  # brings the playhead to a whole frame of the cycle
    cycle, frame, body = controller.clip, controller.editor_frame, controller.project.rig.body
    heading, before = np.interp(controller.frame, track.frames, track.heading), joint_place(view, body)
    move(view, "X", ".05")
    assert joint_place(view, body) - before == pytest.approx([0.05, 0, 0], abs=1e-3)
    press(view, "I")
    controller.wait()
    names = [f"{BODY_CONTROL}.location.{axis}" for axis in "xy"]
    keyed = [value_at(controller.clip.curves[name], frame) - value_at(cycle.curves[name], frame) for name in names]
    assert abs(heading) > 0.3 and frame == round(frame)
    assert keyed == pytest.approx([0.05 * np.cos(heading), -0.05 * np.sin(heading)], abs=2e-3)
    assert (joint_place(view, body) - before)[:2] == pytest.approx([0.05, 0], abs=0.015)


def test_a_locked_channel_refuses_the_pose(view, messages):
    controller = in_cycle(view.controller)
    controller.edit_clip("Lock", lambda clip: replace(clip, locked=frozenset(clip.curves)))
    controller.wait()
    view.state.select(targets=[BODY_CONTROL])
    move(view, "Z", "1")
    assert view.poser.pending is None and "locked" in messages[-1]


def test_a_pose_on_a_live_walk_goes_into_a_layer_and_stays_local(view_of):
    view = view_of(creature_project(Design()))
    controller, body = view.controller, view.controller.project.rig.body

    def heights():
        return world_positions(controller.project.rig.skeleton, controller.current_preview().motion, [body])[:, 0, 2]

    before = heights()
    controller.set_frame(60)
    view.state.select(targets=[BODY_CONTROL])
    move(view, "Z", "-.05")
    press(view, "I")
    change = heights() - before
    assert [layer.kind for layer in controller.walk.layers] == ["offset"]
    assert change[60] == pytest.approx(-0.05, abs=1e-3) and np.abs(change[[*range(30), *range(90, 120)]]).max() < 1e-6
    assert np.abs(np.diff(change)).max() < 0.01 and controller.preview.worst_slide < 1e-4


def test_a_foot_goes_where_it_is_put_between_two_frames_of_a_walk(view):
    controller, leg = in_cycle(view.controller), view.controller.project.rig.legs[0]
    controller.edit("Hurry", paths.on_path(controller.walk.path, lambda path: paths.set_speed(path, 2.9)))
    controller.wait()
    swinging = np.flatnonzero(~controller.preview.planted[:, 0])
    controller.set_frame(float(swinging[2]))
    view.state.select(targets=[leg.control])
    press(view, "G", "Esc")
    before = joint_place(view, leg.foot)
    move(view, "Z", ".1")
    assert 0.05 < controller.frame % 1 < 0.95
    assert joint_place(view, leg.foot) - before == pytest.approx([0, 0, 0.1], abs=1e-3)
