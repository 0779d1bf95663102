import base64
import sys
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.errors import GaitError
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import open_file, reimport
from tests.support.sample_files import HALF, Gltf, opened, put, red_and_blue_png, skinned, track


def test_an_armatures_scale_is_folded_into_a_skeleton_in_metres(tmp_path):
    skeleton = opened(tmp_path, "a.glb", Gltf().glb()).rig.skeleton
    assert skeleton.names == ("Hips", "Knee")
    assert (skeleton.rest_scale == 1).all()
    assert_allclose(skeleton.rest_location, [[0, 0, 1], [0, -0.5, 0]], atol=1e-9)


def test_rotation_is_slerped_and_the_clip_starts_at_its_first_key(tmp_path):
    project = opened(tmp_path, "a.glb", Gltf().glb())
    clip = project.clips["Kick"]
    assert (clip.fps, clip.start, clip.end) == (24, 0, 24)
    share = np.arange(25) / 24
    expected = np.column_stack([0.5 * np.sin(share * np.pi / 2), -2 * share, 1 - 0.5 * np.cos(share * np.pi / 2)])
    assert_allclose(track(project, "Knee"), expected, atol=1e-6)


def test_another_rate_keeps_the_duration_and_the_last_pose(tmp_path):
    project = opened(tmp_path, "a.glb", Gltf().glb(), fps=Fraction(25))
    clip = project.clips["Sink"]
    assert clip.duration == pytest.approx(4 / 24)
    assert track(project, "Hips", "Sink", np.array([clip.end]))[0, 2] == pytest.approx(0.6)


def test_the_skin_and_a_rigid_prop_follow_their_joints(tmp_path):
    project = opened(tmp_path, "a.glb", Gltf().glb())
    assert_allclose(skinned(project, "Kick", 0)[[0, 2, 4]], [[0, 0, 1], [0.1, 0, 0.5], [0, -0.2, 1]], atol=1e-6)
    assert_allclose(skinned(project, "Kick", 24)[[0, 2, 4]], [[0, -2, 1], [0.5, -2, 1.1], [0, -2.2, 1]], atol=1e-6)


def test_colours_come_from_the_texture_and_the_factor(tmp_path):
    skin = opened(tmp_path, "a.glb", Gltf().glb()).rig.skin
    assert_allclose(skin.colours[:4], [[1, 1, 1]] * 3 + [[0, 1, 0.5]], atol=1e-3)
    assert skin.images[skin.materials[0].maps["colour"]].content == red_and_blue_png()


def test_step_and_cubic_spline_keys(tmp_path):
    file = Gltf()
    times = file.add([[0], [2]])
    file.animate("Step", (1, "translation", times, file.add([[0, 0, 0], [100, 0, 0]])), interpolation="STEP")
    cubic = np.zeros((6, 3))
    cubic[4, 0], cubic[3, 0] = 800, 1200  # x = t ** 3 metres
    file.animate("Cubic", (1, "translation", times, file.add(cubic)), interpolation="CUBICSPLINE")
    project = opened(tmp_path, "a.glb", file.glb())
    assert_allclose(track(project, "Hips", "Step")[:, 0], [0] * 48 + [1], atol=1e-9)
    assert_allclose(track(project, "Hips", "Cubic")[:, 0], (np.arange(49) / 24) ** 3, atol=1e-6)


def test_sparse_strided_and_normalised_accessors(tmp_path):
    file = Gltf()
    times = file.add([[0, 99], [1, 99]], type="SCALAR")
    file.json["bufferViews"][-1]["byteStride"] = 8
    turns = file.add([[0, 0, 0, 32767], [0, 0, 23170, 23170]], "<i2", normalized=True)
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([0, 300, 0]).tobytes())},
    }
    moves = file.add(np.zeros((2, 3)), sparse=sparse)
    del file.json["accessors"][moves]["bufferView"]
    file.animate("Odd", (1, "rotation", times, turns), (1, "translation", times, moves))
    knee = track(opened(tmp_path, "a.glb", file.glb()), "Knee", "Odd")
    assert_allclose(knee[[0, -1]], [[0, 0, -0.5], [0.5, 0, 3]], atol=1e-4)


@pytest.mark.parametrize("rate", [Fraction(24), Fraction(25), Fraction(60), Fraction(30000, 1001), Fraction(100)])
def test_the_frame_rate_is_inferred_from_the_key_times(tmp_path, rate):
    file = Gltf()
    times = file.add(np.arange(1, 91)[:, None] / float(rate))
    file.animate("Timed", (1, "translation", times, file.add(np.ones((90, 3)))))
    clip = opened(tmp_path, "a.glb", file.glb()).clips["Timed"]
    assert (clip.fps, clip.end) == (rate, 89)


def test_without_a_skin_the_nodes_are_the_joints_with_distinct_names(tmp_path):
    file = Gltf()
    del file.json["skins"], file.json["nodes"][3]["skin"], file.json["nodes"][1]["name"]
    file.json["nodes"][4]["name"] = "Knee"
    project = opened(tmp_path, "a.glb", file.glb())
    assert project.rig.skeleton.names == ("Armature", "Node_1", "Knee", "Knee_2", "Body")
    assert_allclose(track(project, "Knee")[-1], [0.5, -2, 1], atol=1e-6)


@pytest.mark.parametrize(("distance", "top"), [(0, "Hips"), (3, "Armature")])
def test_a_node_above_the_joints_is_one_only_if_it_moves(tmp_path, distance, top):
    file = Gltf()
    file.animate("Slide", (0, "translation", file.add([[0], [1]]), file.add([[0, 0, 0], [distance, 0, 0]])))
    project = opened(tmp_path, "a.glb", file.glb())
    assert project.rig.skeleton.names[0] == top
    assert_allclose(track(project, "Knee", "Slide")[-1], [distance, 0, 0.5], atol=1e-6)


def test_a_stretched_or_mirrored_armature_keeps_its_shape(tmp_path):
    file = Gltf()
    file.json["nodes"][0] |= {"scale": [-0.02, 0.01, 0.01], "rotation": [0, HALF, 0, HALF]}
    assert_allclose(track(opened(tmp_path, "a.glb", file.glb()), "Knee")[-1], [2, -1, 1], atol=1e-6)


def test_a_compressed_mesh_and_a_missing_texture_are_warnings(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    file = Gltf()
    file.json["accessors"].append({"componentType": 5126, "count": 3, "type": "VEC3"})
    packed = {"attributes": {"POSITION": len(file.json["accessors"]) - 1}}
    file.json["meshes"][1]["primitives"] = [
        packed | {"extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {}}}}
    ]
    file.json["images"] = [{"uri": "gone.png"}]
    result = open_file(put(tmp_path, "a.glb", file.glb()))
    assert len(result.project.rig.skin.triangles) == 1
    assert "compression" in " ".join(result.warnings) and "gone.png" in " ".join(result.warnings)


def test_files_beside_it_are_kept_so_that_it_can_be_read_again_without_them(tmp_path):
    file = Gltf()
    file.json["images"] = [{"uri": "sk%C3%B3ra.png"}]
    others = put(tmp_path, "my data.bin", file.buffer), put(tmp_path, "skóra.png", red_and_blue_png())
    project = opened(tmp_path, "a.gltf", file.text("my%20data.bin"))
    for other in others:
        other.unlink()
    again = reimport(project, 0.5, "z").project
    assert_allclose(track(again, "Knee")[0], [0, 0.25, 0], atol=1e-6)
    assert again.rig.skin.images[0].content == red_and_blue_png()


def test_embedded_data(tmp_path):
    file = Gltf()
    text = file.text("data:application/octet-stream;base64," + base64.b64encode(file.buffer).decode())
    assert list(opened(tmp_path, "a.gltf", text).clips) == ["Kick", "Sink"]


@pytest.mark.parametrize(
    "uri", ["../data.bin", "%2e%2e/data.bin", "..\\data.bin", "{absolute}", "file://{absolute}", "link.bin"]
)
def test_a_uri_reads_nothing_outside_the_files_folder(tmp_path, uri):
    file, folder = Gltf(), tmp_path / "model"
    folder.mkdir()
    outside = put(tmp_path, "data.bin", file.buffer)
    if uri == "link.bin":
        try:
            (folder / uri).symlink_to(outside)
        except OSError:
            pytest.skip("this account may not make links")
    with pytest.raises(GaitError, match="outside its folder"):
        opened(folder, "a.gltf", file.text(uri.format(absolute=outside)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.json["nodes"][2]["children"].append(0), "own ancestor"),
        (lambda file: file.json["nodes"][1].update(children=[2, 77]), "node 77"),
        (lambda file: file.json["nodes"][1].update(translation=[1, 2]), r"nodes\[1\].translation"),
        (lambda file: file.json["accessors"][-1].update(count=10**13), "do not fit"),
        (lambda file: file.animate("Bad", (1, "scale", file.add([[1], [0]]), file.add(np.ones((2, 3))))), "backwards"),
        (lambda file: file.animate("Bad", (1, "scale", file.add([[0], [1e9]]), file.add(np.ones((2, 3))))), "limit"),
        (lambda file: file.animate("Bad", (1, "scale", file.add([[0]]), file.add([[1, np.nan, 1]]))), "not a number"),
        (lambda file: file.json["nodes"].extend([{"children": [n + 6]} for n in range(3000)] + [{}]), "nest"),
        (lambda file: file.json["asset"].update(version="1.0"), "glTF 2.0"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused_with_the_place(tmp_path, damage, message):
    file = Gltf()
    damage(file)
    with pytest.raises(GaitError, match=rf"a\.glb.*{message}"):
        open_file(put(tmp_path, "a.glb", file.glb()), ReadOptions())
