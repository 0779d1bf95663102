from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.root_bone import add_root_bone
from gaitstudio.engines.retarget.by_name import copy_by_name, has_same_build, match_joints
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.sampling import sample_clip
from tests.support.puppet import JOINTS, joint_places, puppet


@pytest.mark.parametrize("prefix", ["mixamorig:", "mixamorig7:", "mixamorig_", "mixamorig", "DEF-", "Bip01 ", "a|b:"])
def test_joints_match_whatever_their_prefix(prefix):
    theirs = ["Camera", *(prefix + name.upper() for name in reversed(JOINTS))]
    ours = [*(f"hero_{name}" for name in JOINTS), "hero_Tail"]
    assert match_joints(ours, theirs) == {joint: len(JOINTS) - joint for joint in range(len(JOINTS))}


def test_an_exact_name_wins_and_sides_never_cross():
    assert match_joints(["a:foot", "b:foot"], ["b:foot"]) == {1: 0}
    assert match_joints(["LeftFoot", "Hips", "RightHand"], ["RightFoot", "Hips", "LeftHand"]) == {1: 1}


def moved(source, target):
    matches = match_joints(target.rig.skeleton.names, source.rig.skeleton.names)
    return copy_by_name(source.clip("Spin"), source.rig, target.rig, matches)


@pytest.mark.parametrize(("axes", "size"), [(0, 1.0), (0, 2.5), (7, 1.0), (7, 0.01)])
def test_the_motion_carries_over_to_other_local_axes_and_sizes(axes, size):
    source, target = puppet(prefix="mixamorig:"), puppet(axes, size)
    clip = moved(source, target)
    assert joint_places(target.rig, clip) / size == pytest.approx(joint_places(source.rig, source.clip("Spin")))
    assert clip.curves["contact_l"] is source.clip("Spin").curves["contact_l"]
    assert [target for target, parts in clip.parts.items() if "location" in parts] == ["Hips"]


def test_a_file_whose_rest_pose_is_just_some_frame_moves_the_rig_the_same():
    source, target = puppet(), puppet()
    pose = sample_clip(source.rig.skeleton, source.clip("Spin"), np.array([9.0]))
    skeleton = replace(source.rig.skeleton, rest_location=pose.location[0], rest_rotation=pose.rotation[0])
    posed = replace(source.rig, skeleton=skeleton)
    clip = copy_by_name(Clip("Pose", end=1), posed, target.rig, dict(enumerate(range(len(JOINTS)))))
    assert joint_places(target.rig, clip)[0] == pytest.approx(joint_places(source.rig, source.clip("Spin"))[9])


@pytest.mark.parametrize(
    ("joint", "metres", "same"), [("head", 0.01, True), ("head", 0.08, False), ("foot_l", 0.01, False)]
)
def test_a_rest_pose_with_a_stretched_trunk_is_of_the_same_build_and_a_longer_leg_is_not(joint, metres, same):
    rig = open_biped().rig
    places, index = rig.skeleton.rest_location.copy(), rig.skeleton.index(joint)
    places[index] *= 1 + metres / np.linalg.norm(places[index])
    assert has_same_build(replace(rig, skeleton=replace(rig.skeleton, rest_location=places)), rig) == same


def test_a_control_above_the_hips_travels_with_them():
    source = puppet()
    rig = add_root_bone(puppet()).rig
    rig = replace(rig, body=rig.root, root=None)
    clip = copy_by_name(
        source.clip("Spin"), source.rig, rig, match_joints(rig.skeleton.names, source.rig.skeleton.names)
    )
    places, wanted = joint_places(rig, clip), joint_places(source.rig, source.clip("Spin"))
    assert places[:, 1:] == pytest.approx(wanted)
    assert np.ptp(wanted[:, 0], axis=0).max() > 0.5
    assert np.ptp(np.linalg.norm(places[:, 0] - places[:, 1], axis=1)) < 1e-6
