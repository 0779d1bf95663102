from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.curves.curve import Interpolation, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.root_bone import add_root_bone
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import export_clip
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.clip import Clip
from tests.support.sample_files import (
    BVH,
    BVH_LEFT_FOOT,
    KEYS,
    Gltf,
    glb_document,
    opened,
    put,
    red_and_blue_png,
    skinned,
    track,
)


@pytest.fixture
def project(tmp_path):
    return opened(tmp_path, "source.glb", Gltf().glb())


def written(project, clip, path, **options):
    export_clip(project, clip, [path], ExportSettings(**options))
    return open_file(path).project


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_a_new_clip_comes_first_and_moves_the_same_skin(project, tmp_path, suffix):
    back = written(project, replace(project.clips["Kick"], name="New"), tmp_path / f"out{suffix}")
    assert list(back.clips) == ["New", "Kick", "Sink"]
    assert_allclose(skinned(back, "New", 24)[[0, 2, 4]], [[0, -2, 1], [0.5, -2, 1.1], [0, -2.2, 1]], atol=1e-6)


def test_the_rest_of_the_users_file_is_intact(project, tmp_path):
    written(project, replace(project.clips["Kick"], name="New"), tmp_path / "out.glb")
    source, content = Gltf(), (tmp_path / "out.glb").read_bytes()
    document = glb_document(content)
    for part in ("nodes", "meshes", "materials", "skins", "images", "textures", "scenes"):
        assert document[part] == source.json[part]
    assert document["animations"][1:] == source.json["animations"]
    assert source.buffer in content


def test_a_clip_of_the_same_name_is_replaced_and_keeps_its_morph_weights(project, tmp_path):
    assert list(written(project, project.clips["Kick"], tmp_path / "out.glb").clips) == ["Kick", "Sink"]
    document = glb_document((tmp_path / "out.glb").read_bytes())
    kick = document["animations"][0]
    (morph,) = (channel for channel in kick["channels"] if channel["target"]["path"] == "weights")
    times = document["accessors"][kick["samplers"][morph["sampler"]]["input"]]
    assert (times["min"], times["max"]) == ([0], pytest.approx([1]))


def test_plain_curves_go_through_a_pointer_and_come_back_with_their_edges(project, tmp_path):
    stepped = dense_curve(np.array([0, 7.5, 20]), np.array([1.0, 0, 1]), Interpolation.CONSTANT)
    clip = project.clips["Kick"].with_curves({"contact/l~": stepped, "ramp": dense_curve(np.array([0, 24.0]), [0, 6])})
    once = written(project, clip, tmp_path / "once.glb")
    twice = written(once, once.clips["Kick"], tmp_path / "twice.glb")
    assert twice.rig.skeleton.names == ("Hips", "Knee") and twice.clips["Kick"].fps == 24
    assert evaluate(twice.clips["Kick"].curves["contact/l~"], np.array([7.4, 7.6, 19.9, 20])).tolist() == [1, 0, 0, 1]
    assert evaluate(twice.clips["Kick"].curves["ramp"], np.array([6.0])) == pytest.approx(1.5)
    assert len(glb_document((tmp_path / "twice.glb").read_bytes())["nodes"]) == 5 + 2


def test_a_range_and_a_rate(project, tmp_path):
    back = written(project, project.clips["Kick"], tmp_path / "out.glb", frame_range=(12, 24), rate=Fraction(48))
    assert (back.clips["Kick"].fps, back.clips["Kick"].end) == (48, 24)
    assert_allclose(track(back, "Hips")[:, 1], np.linspace(-1, -2, 25), atol=1e-6)


def test_an_added_root_becomes_a_joint_of_the_skin_and_carries_the_rest(project, tmp_path):
    rooted = add_root_bone(project)
    root = rooted.rig.skeleton.names[0]
    ramp = np.array([0.0, 1.0])
    moves = {
        f"{root}.location.x": dense_curve(ramp, 3 * ramp),
        f"{root}.rotation.z": dense_curve(ramp, ramp * np.pi / 2),
    }
    back = written(rooted, Clip("Turn", moves, 0, 1), tmp_path / "out.glb")
    assert back.rig.skeleton.names == (root, "Armature", "Hips", "Knee")
    assert_allclose(skinned(back, "Turn", 1)[2], [3, 0.1, 0.5], atol=1e-6)
    assert_allclose(track(back, "Knee", "Kick")[-1], [0.5, -2, 1], atol=1e-6)


def test_a_corrected_unit_and_axis_are_written_as_metres_with_y_up(tmp_path):
    project = opened(tmp_path, "source.glb", Gltf().glb(), unit=0.1, up="z")
    back = written(project, project.clips["Kick"], tmp_path / "out.glb")
    assert_allclose(skinned(back, "Kick", 24)[2], [0.05, 0.11, 0.2], atol=1e-6)


def test_files_beside_a_gltf_go_inside_the_glb(tmp_path):
    file, folder = Gltf(), tmp_path / "source"
    folder.mkdir()
    file.json["images"] = [{"uri": "skin.png"}]
    put(folder, "a.bin", file.buffer), put(folder, "skin.png", red_and_blue_png())
    project = opened(folder, "a.gltf", file.text("a.bin"))
    assert (
        written(project, project.clips["Sink"], tmp_path / "out.glb").rig.skin.images[0].content == red_and_blue_png()
    )


def test_without_a_source_the_skeleton_skin_and_colours_are_written(project, tmp_path):
    back = written(project.with_character(source=None), project.clips["Kick"], tmp_path / "out.glb")
    assert_allclose(skinned(back, "Kick", 24)[[0, 2, 4]], [[0, -2, 1], [0.5, -2, 1.1], [0, -2.2, 1]], atol=1e-6)
    assert_allclose(back.rig.skin.colours[:4], [[1, 1, 1]] * 3 + [[0, 1, 0.5]], atol=1e-3)
    assert back.rig.skin.images[0].content == red_and_blue_png()


def test_a_bvh_keeps_its_joints_and_bone_ends(tmp_path):
    project = opened(tmp_path, "walk.bvh", BVH)
    back = written(project, project.clips["walk"], tmp_path / "out.glb")
    assert back.rig.skeleton.names == project.rig.skeleton.names
    assert_allclose(track(back, "LeftFoot"), BVH_LEFT_FOOT, atol=1e-6)
    assert_allclose(back.rig.skeleton.tips[3], [0, -0.05, 0.15])


def test_controls_without_a_skeleton_become_nodes(tmp_path):
    project = opened(tmp_path, "cycle.csv", KEYS)
    assert track(written(project, project.clips["cycle"], tmp_path / "out.glb"), "pied_é")[2, 0] == pytest.approx(0.875)


def test_quaternions_do_not_flip_over_two_whole_turns(project, tmp_path):
    spin = Clip("Spin", {"Hips.rotation.y": dense_curve(np.array([0, 40.0]), np.array([0, 4 * np.pi]))}, 0, 40)
    export_clip(project, spin, [tmp_path / "out.glb"])
    asset = Asset(tmp_path / "out.glb", (tmp_path / "out.glb").read_bytes())
    animation = asset.document.animations[0]
    channel = next(c for c in animation.channels if (c.target.node, c.target.path) == (1, "rotation"))
    keys = asset.floats(animation.samplers[channel.sampler].output, 4)
    assert_allclose((keys[1:] * keys[:-1]).sum(axis=1), np.cos(np.pi / 20), atol=1e-6)


def test_step_keys_stay_stepped_between_the_frames_and_at_another_rate(tmp_path):
    file = Gltf()
    times = file.add([[0], [0.25], [0.52], [1]], bounds=True)
    places = file.add([[0, 100, 0], [100, 100, 0], [300, 100, 0], [0, 100, 0]])
    file.animate("Block", (1, "translation", times, places), interpolation="STEP")
    project = opened(tmp_path, "a.glb", file.glb())
    back = written(project, project.clips["Block"], tmp_path / "out.glb", rate=Fraction(30))
    frames = np.array([0.249, 0.251, 0.519, 0.521, 0.999, 1]) * 30
    assert_allclose(track(back, "Hips", "Block", frames)[:, 0], [0, 1, 1, 3, 3, 0], atol=1e-6)
    assert glb_document((tmp_path / "out.glb").read_bytes())["animations"][0]["samplers"][0]["interpolation"] == "STEP"


def test_a_joint_that_both_moves_and_steps_keeps_its_step(project, tmp_path):
    curves = {
        "Hips.location.x": dense_curve(np.array([0.0, 10]), np.array([0.0, 1]), Interpolation.CONSTANT),
        "Hips.location.z": dense_curve(np.array([0.0, 20]), np.array([0.0, 0.2])),
    }
    back = written(project, Clip("Both", curves, 0.0, 20.0), tmp_path / "out.glb")
    places = track(back, "Hips", "Both", np.array([9.5, 9.9, 10]))
    assert_allclose(places[:, :2], [[0, -0.095], [0, -0.099], [1, -0.1]], atol=1e-4)
