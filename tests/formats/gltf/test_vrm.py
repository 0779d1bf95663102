from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf.container import join_container, split_container
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths.arrays import unit
from gaitstudio.model.motion import rest_matrices
from tests.support.avatars import NAMES, avatar
from tests.support.dressed import dressed
from tests.support.sample_files import glb_document, opened, track

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")


@pytest.mark.parametrize("version", [0, 1])
def test_the_stated_bones_are_read_by_the_names_of_version_1(tmp_path, version):
    skeleton = opened(tmp_path, "a.vrm", avatar(version)).rig.skeleton
    assert {bone: skeleton.names[joint] for bone, joint in skeleton.human_bones.items()} == NAMES


@pytest.mark.parametrize("stated", [None, [1], {"hips": {"node": 999}, "head": {"node": "4"}, "spine": 3}])
def test_statements_that_make_no_sense_are_left_aside(tmp_path, stated):
    document, chunk = split_container(avatar(), "", [])
    document["extensions"]["VRMC_vrm"] = {"humanoid": {"humanBones": stated}, "expressions": stated}
    assert not opened(tmp_path, "a.vrm", join_container(document, bytes(chunk))).rig.skeleton.human_bones


def test_only_a_vrm_is_written_as_one(tmp_path):
    gs.export(opened(tmp_path, "a.vrm", avatar()), "Wink", tmp_path / "out.vrm")
    assert glb_document((tmp_path / "out.vrm").read_bytes())["extensions"] == glb_document(avatar())["extensions"]
    with pytest.raises(GaitError, match="did not come from a VRM"):
        gs.export(open_biped(), "Walk", tmp_path / "plain.vrm")
    assert not (tmp_path / "plain.vrm").exists()


def test_a_vrma_rests_in_the_t_pose_and_its_limbs_point_as_the_characters_do(tmp_path):
    project, clip = gs.unpack(open_biped(), "Walk", [(0, 0), (0, -2), (2, -4)], root_motion="root")
    gs.export(project, clip, file := tmp_path / "walk.vrma")
    document, back = glb_document(file.read_bytes()), gs.load(file)
    bones = document["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    keyed = {
        (channel["target"]["node"], channel["target"]["path"]) for channel in document["animations"][0]["channels"]
    }
    assert {(bone, part) for bone in bones for node, part in keyed if node == bones[bone]["node"]} == {
        ("hips", "translation"),
        *((bone, "rotation") for bone in bones),
    }
    rest = dict(zip(back.rig.skeleton.names, rest_matrices(back.rig.skeleton)[:, :3, 3], strict=True))
    for ours, theirs, resting in (
        (("upperarm_l", "lowerarm_l"), ("leftUpperArm", "leftLowerArm"), (1, 0, 0)),
        (("lowerarm_r", "hand_r"), ("rightLowerArm", "rightHand"), (-1, 0, 0)),
        (("calf_r", "foot_r"), ("rightLowerLeg", "rightFoot"), (0, 0, -1)),
    ):
        assert unit(rest[theirs[1]] - rest[theirs[0]]) == pytest.approx(resting, abs=1e-5)
        wanted = np.diff([track(project, joint, clip.name) for joint in ours], axis=0)
        assert np.diff([track(back, bone) for bone in theirs], axis=0) == pytest.approx(wanted, abs=1e-5)
    assert track(back, "leftToes") == pytest.approx(track(project, "ball_l", clip.name), abs=1e-5)
    assert set(back.clip(clip.name).plain_channels) == {"contact_l", "contact_r"}


@pytest.mark.parametrize("version", [0, 1])
def test_morph_targets_become_the_expressions_that_move_them(tmp_path, version):
    gs.export(opened(tmp_path, "a.vrm", avatar(version)), "Wink", tmp_path / "wink.vrma")
    clip = gs.load(tmp_path / "wink.vrma").clip("Wink")
    weights = {name: evaluate(clip.curves[name], np.array([0.0, 10, 20])) for name in clip.plain_channels}
    assert weights == {"blink": pytest.approx([0, 0, 1], abs=1e-5), "blinkLeft": pytest.approx([0, 1, 0], abs=1e-5)}


def test_another_programs_expression_nodes_are_curves_and_not_joints(tmp_path):
    gs.export(dressed(), "Idle", file := tmp_path / "idle.vrma")
    document, chunk = split_container(file.read_bytes(), "", [])
    document["nodes"][-1] = {"name": "Expression 0"}
    back = opened(tmp_path, "theirs.vrma", join_container(document, bytes(chunk)))
    assert set(back.rig.skeleton.names) == set(back.rig.skeleton.human_bones)
    assert evaluate(back.clip("Idle").curves["Raise"], np.array([60.0])) == pytest.approx([1])


def test_a_character_that_is_no_humanoid_gets_no_vrma(tmp_path):
    project = open_biped()
    with pytest.raises(GaitError, match=r"humanoid.*needs 2 legs"):
        gs.export(
            project.with_character(rig=replace(project.rig, legs=project.rig.legs[:1])), "Idle", tmp_path / "a.vrma"
        )
