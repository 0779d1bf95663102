from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.keys import set_keys
from gaitstudio.edits.posing import posed_values, present_values, resting_values
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import BODY_CONTROL
from tests.support.puppet import joint_places, puppet
from tests.support.small_projects import walking_biped

AT = np.array([7.0])
SHIFT = np.array([0.02, -0.03, 0.06])


def posed(rig, clip, targets, shift=None, turn=None):
    return set_keys(clip, posed_values(rig, clip, 7.0, targets, shift, turn), 7.0)


@pytest.mark.parametrize("order", ["XYZ", "ZXY"])
def test_a_joint_moves_and_turns_in_the_world_whatever_its_own_axes(order):
    project = puppet(seed=3)
    rig, clip = project.rig, replace(project.clip("Spin"), rotation_orders={"LeftLeg": order})
    knee, foot = joint_places(rig, clip, AT)[0, 3:5]
    assert joint_places(rig, posed(rig, clip, ["LeftLeg", "LeftFoot"], SHIFT), AT)[0, 4] == pytest.approx(foot + SHIFT)
    x, y, z = foot - knee
    turned = joint_places(rig, posed(rig, clip, ["LeftLeg"], turn=quat.from_yaw(np.pi / 2)), AT)[0, 4]
    assert turned - knee == pytest.approx([-y, x, z])


def test_a_foot_of_an_imported_clip_moves_by_ik_on_that_frame_only():
    project = walking_biped()
    rig, clip = project.rig, project.clip("Walk")
    leg = rig.legs[0]
    edited = posed(rig, clip, [rig.skeleton.names[leg.foot]], SHIFT)
    moves = joint_places(rig, edited) - joint_places(rig, clip)
    row = int(7 - clip.start)
    assert leg.control not in edited.parts
    assert moves[row, leg.foot] == pytest.approx(SHIFT, abs=1e-4)
    assert np.abs(moves[row + 3 :]).max() < 1e-6


def test_the_feet_of_an_imported_clip_stay_when_its_body_sinks():
    project = walking_biped()
    rig, clip = project.rig, project.clip("Walk")
    moves = (joint_places(rig, posed(rig, clip, [BODY_CONTROL], -SHIFT), AT) - joint_places(rig, clip, AT))[0]
    assert moves[rig.body] == pytest.approx(-SHIFT)
    assert np.abs(moves[[leg.foot for leg in rig.legs]]).max() < 1e-4


def test_a_tilted_foot_rolls_and_a_turned_one_does_not():
    rig, clip = walking_biped().rig, Clip("New")
    control = rig.legs[0].control
    tilted = posed_values(rig, clip, 0.0, [control], None, quat.from_axis_angle(np.array([1.0, 0, 0]), 0.3))
    turned = posed_values(rig, clip, 0.0, [control], None, quat.from_yaw(0.3))
    channels = f"{control}.roll.x", f"{control}.rotation.z"
    assert [tilted[name] for name in channels] == pytest.approx([0.3, 0], abs=1e-6)
    assert [turned[name] for name in channels] == pytest.approx([0, 0.3], abs=1e-6)


@pytest.mark.parametrize("name", ["New", "Walk"])
def test_keying_everything_as_it_is_moves_nothing(name):
    project = walking_biped()
    rig, clip = project.rig, project.clips.get(name, Clip(name, end=12.0))
    targets = [BODY_CONTROL, *(leg.control for leg in rig.legs), rig.skeleton.names[-1]]
    values = present_values(rig, clip, 7.0, targets)
    keyed = set_keys(clip, values, 7.0)
    assert len(values) > 20
    assert joint_places(rig, keyed) == pytest.approx(joint_places(rig, clip), abs=2e-3)


def test_a_moved_control_goes_back_to_rest():
    rig = walking_biped().rig
    clip = posed(rig, Clip("New"), [BODY_CONTROL], -SHIFT)
    back = set_keys(clip, resting_values(rig, clip, [BODY_CONTROL], "location"), 7.0)
    assert joint_places(rig, back, AT)[0, rig.body] == pytest.approx(rest_matrices(rig.skeleton)[rig.body, :3, 3])
