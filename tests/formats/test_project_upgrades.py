import json
import zipfile
from pathlib import Path

import pytest

from gaitstudio.errors import GaitError
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.model.equality import difference
from gaitstudio.model.follow_through import FollowThrough
from gaitstudio.model.walk import RootMotion
from tests.support.dressed import dressed

VERSION_1 = Path(__file__).parent / "frozen" / "version_1.gait"


def version_1(folder, **fields):
    """The frozen sample, with these fields in the JSON of its walk."""
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(folder / "old.gait", "w") as new:
        document = json.loads(old.read("project.json"))
        assert document["version"] == 1
        document["project"]["walks"]["Walk"] |= fields
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "project.json" else old.read(name))
    return folder / "old.gait"


@pytest.mark.parametrize(
    ("fields", "amounts"),
    [
        ({"unpack": {"lean": 0.5}}, FollowThrough(weight=0.5)),
        ({"unpack": {"lean": 0.5}, "follow_through": {"lean": 1.0, "slope": 0.25}}, FollowThrough(1.0, slope=0.25)),
        ({"unpack": {"lean": 0.75}, "follow_through": {"lean": 0.25}}, FollowThrough(weight=0.75)),
        ({"unpack": {"lean": 0.5}, "engine": "STEP"}, FollowThrough()),
    ],
)
def test_the_two_leans_of_version_1_become_one(tmp_path, fields, amounts):
    assert load_project(version_1(tmp_path, **fields)).walks["Walk"].follow_through == amounts


@pytest.mark.parametrize(("old", "new"), [("HIPS", "none"), ("NONE", "none"), ("ROOT", "root")])
def test_each_root_motion_of_version_1_opens(tmp_path, old, new):
    assert load_project(version_1(tmp_path, root_motion=old)).walks["Walk"].root_motion is RootMotion(new)


@pytest.mark.parametrize(("share", "placement"), [(None, None), (0, "as keyed"), (0.4, "footprints")])
def test_the_stride_share_of_version_1_still_chooses_how_feet_are_placed(tmp_path, share, placement):
    settings = load_project(version_1(tmp_path, unpack={"stride_share": share})).walks["Walk"].unpack
    assert (settings.stride_share, settings.placement) == (share, placement)


def test_version_1_becomes_a_scene_of_one_who_is_named_after_his_file():
    scene = load_project(VERSION_1).scene
    (actor,) = scene.actors.values()
    assert (actor.name, actor.scale, actor.hidden, actor.walk.name) == ("kick", 1, False, "Walk")
    assert list(scene.characters) == [actor.character] and list(scene.set.terrains) == ["Ramp"]


def test_an_upgraded_project_is_saved_whole_in_version_2(tmp_path):
    save_project(project := load_project(VERSION_1), tmp_path / "new.gait")
    with zipfile.ZipFile(tmp_path / "new.gait") as archive:
        assert json.loads(archive.read("project.json"))["version"] == 2
    assert difference(load_project(tmp_path / "new.gait"), project) is None


@pytest.mark.parametrize("fields", [{"unpack": 3}, {"unpack": {"lean": "far"}}, {"unpack": None}])
def test_a_damaged_version_1_project_is_refused_as_such(tmp_path, fields):
    with pytest.raises(GaitError, match=r"old\.gait is damaged"):
        load_project(version_1(tmp_path, **fields))


def test_a_clamped_and_glowing_material_of_version_1_looks_the_same(tmp_path):
    save_project(dressed(), tmp_path / "new.gait")
    with zipfile.ZipFile(tmp_path / "new.gait") as new, zipfile.ZipFile(tmp_path / "old.gait", "w") as old:
        document = json.loads(new.read("project.json")) | {"version": 1}
        (character,) = document["project"]["scene"]["characters"].values()
        document["project"] = {"rig": character["rig"]}
        document["project"]["rig"]["skin"]["materials"][-1] = {"maps": {"emission": 0}, "clamped": True}
        for name in new.namelist():
            old.writestr(name, json.dumps(document) if name == "project.json" else new.read(name))
    material = load_project(tmp_path / "old.gait").rig.skin.materials[-1]
    assert (material.emission, material.mapping("emission").wrap) == ((1, 1, 1), ("clamp", "clamp"))
