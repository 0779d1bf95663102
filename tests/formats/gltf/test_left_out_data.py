from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.from_source import without_joint_keys
from gaitstudio.jobs.samples import open_biped
from tests.support.sample_files import Gltf, opened, skinned, track

SECRET = np.array([[12.345, 100, 6.789], [98.765, 100, 4.321]], "<f4")


def with_secret():
    file = Gltf()
    file.animate("Secret", (1, "translation", file.add([[0], [1]], bounds=True), file.add(SECRET)))
    return file


def in_one_view(file):
    """As many exporters write it."""
    views = file.json["bufferViews"]
    for accessor in file.json["accessors"]:
        accessor |= {"byteOffset": views[accessor["bufferView"]]["byteOffset"], "bufferView": len(views)}
    views.append({"buffer": 0, "byteLength": len(file.buffer)})
    return file


@pytest.mark.parametrize("layout", [lambda file: file, in_one_view])
@pytest.mark.parametrize("how", ["alone", "replaced"])
def test_the_keys_of_a_clip_that_is_gone_are_not_in_the_file(tmp_path, layout, how):
    project = opened(tmp_path, "a.glb", layout(with_secret()).glb())
    clip = replace(project.clip("Kick"), name="Secret" if how == "replaced" else "Kick")
    gs.export(project, clip, out := tmp_path / "out.glb", alone=how == "alone")
    assert not any(row.tobytes() in out.read_bytes() for row in SECRET)
    back = gs.load(out)
    assert skinned(back, clip.name, 24) == pytest.approx(skinned(project, "Kick", 24), abs=1e-5)
    if how == "replaced":
        assert track(back, "Hips", "Sink") == pytest.approx(track(project, "Hips", "Sink"))


def test_data_that_an_unknown_extension_may_name_keeps_its_number(tmp_path):
    file = with_secret()
    file.json["nodes"][0]["extensions"] = {"VENDOR_cloth": {"stiffness": (number := file.add([[7.5], [8.5]]))}}
    gs.export(opened(tmp_path, "a.glb", file.glb()), "Sink", out := tmp_path / "out.glb", alone=True)
    assert Asset(out, out.read_bytes()).floats(number, 1).ravel().tolist() == [7.5, 8.5]


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_a_file_does_not_grow_when_it_is_exported_again(tmp_path):
    project, sizes = open_biped(), []
    for round_ in range(3):
        gs.export(project, "Walk", out := tmp_path / f"{round_}.glb")
        project = gs.load(out)
        sizes.append(out.stat().st_size)
    assert sizes[2] == pytest.approx(sizes[0], rel=0.01)


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
@pytest.mark.parametrize("layout", [lambda file: file, in_one_view])
def test_a_source_without_its_joints_keys_still_gives_a_clip_what_else_it_moved(tmp_path, layout):
    file = with_secret()
    file.json["nodes"].append({"name": "Lamp", "scale": [2, 2, 2]})
    lamp, early, late = (
        len(file.json["nodes"]) - 1,
        file.add([[1], [3]], bounds=True),
        file.add([[2], [3]], bounds=True),
    )
    file.animate("Lit", (1, "translation", early, file.add(SECRET + 1)), (lamp, "scale", late, file.add([[2] * 3] * 2)))
    project = opened(tmp_path, "a.glb", layout(file).glb())
    lean = without_joint_keys(project.source)
    assert not any(row.tobytes() in lean.content for row in SECRET)
    gs.export(project.with_character(source=lean), "Lit", out := tmp_path / "out.glb", alone=True)
    asset = Asset(out, out.read_bytes())
    (clip,) = asset.document.animations
    (sampler,) = (clip.samplers[channel.sampler] for channel in clip.channels if channel.target.node == lamp)
    assert asset.floats(sampler.input, 1).ravel().tolist() == [1, 2]
    assert skinned(gs.load(out), "Lit", 24) == pytest.approx(skinned(project, "Lit", 24), abs=1e-5)
