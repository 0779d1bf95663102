"""Blender and the Khronos validator open a scene with its set, and we read the set that Blender writes."""

import numpy as np
import pytest

import gaitstudio
from gaitstudio.formats.terrain import read_terrain
from gaitstudio.model.skin import COLOUR_MAP
from gaitstudio.model.terrain import Role, placed_triangles
from tests.support.house import ON_SHELF, carrying
from tests.support.set_files import furnished


def bounds(terrain):
    placed = placed_triangles(terrain, tuple(Role))
    corners = {each.name: placed.corners[placed.objects == at] for at, each in enumerate(terrain.objects)}
    return {name: np.array([own.min(axis=(0, 1)), own.max(axis=(0, 1))]) for name, own in corners.items()}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    project = furnished(folder := tmp_path_factory.mktemp("set"))
    return project.terrain("room"), gaitstudio.export_scene(project, folder / "a.glb", folder / "a.fbx", with_set=True)


def test_the_glb_is_valid(written, validator_errors):
    assert validator_errors(written[1][0]) == []


def test_the_set_goes_to_blender_and_comes_back_in_each_format(written, blender, tmp_path):
    terrain, files = written
    expected = bounds(terrain)
    for seen in blender("import_set.py", {"files": files, "back": tmp_path / "back"}):
        assert seen["objects"].keys() == expected.keys() and seen["images"] == [[2, 2]]
        assert seen["objects"]["Ground"]["materials"] == ["Wood"]
        for name, own in seen["objects"].items():
            assert own["bounds"] == pytest.approx(expected[name], abs=1e-3)
    for suffix in ("glb", "fbx", "obj"):
        back = read_terrain(tmp_path / f"back.{suffix}")
        for name, box in bounds(back).items():
            assert box == pytest.approx(expected[name], abs=1e-3)
        wood = back.materials[back.object("Ground").mesh.runs[0][0]]
        assert len(back.objects) == len(expected) and back.images[wood.maps[COLOUR_MAP]].content


def test_a_carried_prop_ends_in_blender_where_it_was_put(blender, tmp_path):
    files = gaitstudio.export_scene(carrying(), tmp_path / "a.glb", tmp_path / "a.fbx")
    for seen in blender("import_set.py", {"files": files, "back": tmp_path / "back", "frame": 5000}):
        assert list(seen["objects"]) == ["Box"]
        low, high = np.array(seen["objects"]["Box"]["bounds"])
        assert [*(low + high)[:2] / 2, low[2]] == pytest.approx(ON_SHELF, abs=0.01)
