import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.edits.items import choose_clip
from gaitstudio.errors import GaitError
from gaitstudio.jobs.importing import import_path
from gaitstudio.jobs.opening import open_file, reimport
from gaitstudio.model.project import Project
from tests.support.sample_files import BVH, BVH_LEFT_FOOT, HALF, PATH, Gltf, opened, put, track


def path_curves(file):
    project, name = import_path(Project(), file)
    return {channel.partition(".")[2]: curve.values for channel, curve in project.clips[name].curves.items()}


def test_a_clip_is_chosen_by_name_or_index_and_the_default_is_not_empty(tmp_path):
    file = Gltf()
    file.animate("2", (1, "translation", file.add([[0]]), file.add([[0, 50, 0]])))
    file.json["animations"].reverse()
    project = opened(tmp_path, "a.glb", file.glb())
    assert [choose_clip(project, wanted).name for wanted in (None, "kick", "1", "2", 2)] == [
        "Sink",
        "Kick",
        "Sink",
        "2",
        "Kick",
    ]
    with pytest.raises(GaitError, match=r"a\.glb has no clip Moonwalk.*Kick"):
        choose_clip(project, "Moonwalk")


def test_a_corrected_unit_rescales_the_character_and_keeps_the_paths(tmp_path):
    project, path = import_path(opened(tmp_path, "a.bvh", BVH), put(tmp_path, "yard.csv", PATH))
    corrected = reimport(project, 0.02, "y").project
    assert_allclose(track(corrected, "LeftFoot"), 2 * BVH_LEFT_FOOT, atol=1e-9)
    assert not corrected.source.guessed and corrected.clips[path] is project.clips[path]


def test_a_moving_root_is_a_path_with_its_turn(tmp_path):
    file = Gltf()
    del file.json["skins"], file.json["nodes"][3]["skin"]
    file.json["animations"], times = [], file.add([[0], [1]])
    moves, turns = file.add([[0, 0, 0], [3, 0, 0]]), file.add([[0, 0, 0, 1], [0, HALF, 0, HALF]])
    file.animate("Route", (0, "translation", times, moves), (0, "rotation", times, turns))
    curves = path_curves(put(tmp_path, "a.glb", file.glb()))
    assert_allclose(curves["location.x"], np.linspace(0, 3, 31), atol=1e-6)
    assert_allclose(curves["rotation.z"], np.linspace(0, np.pi / 2, 31), atol=1e-6)


def test_travelling_hips_give_a_path_on_the_ground_without_their_sway(tmp_path):
    rows = [f"{3 * np.sin(2 * np.pi * n / 33)} 95 {4 * n}" + " 0" * 21 for n in range(100)]
    text = BVH.partition("Frames:")[0] + "Frames: 100\nFrame Time: 0.033333\n" + "\n".join(rows)
    curves = path_curves(put(tmp_path, "a.bvh", text))
    assert_allclose(curves["location.y"], -0.04 * np.arange(100), atol=1e-9)
    assert np.abs(curves["location.x"]).max() < 0.003 and not curves["location.z"].any()


def test_keys_on_a_root_are_a_path(tmp_path):
    text = "channel,frame,value,interpolation\nroot.location.x,0,0,LINEAR\nroot.location.x,4,2,LINEAR\n"
    assert path_curves(put(tmp_path, "a.csv", text))["location.x"].tolist() == [0, 0.5, 1, 1.5, 2]


def test_a_clip_that_stays_in_place_is_no_path(tmp_path):
    with pytest.raises(GaitError, match=r"a\.bvh is not a path"):
        import_path(Project(), put(tmp_path, "a.bvh", BVH))


@pytest.mark.parametrize(("name", "message"), [("a.bvh", "does not exist"), ("a.blend", "cannot open .blend")])
def test_a_missing_or_unknown_file(tmp_path, name, message):
    with pytest.raises(GaitError, match=message):
        open_file(tmp_path / name)
