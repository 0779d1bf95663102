import io
import itertools
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitstudio.curves.curve import KeyType
from gaitstudio.errors import GaitError
from gaitstudio.formats import project_file, project_upgrades
from gaitstudio.formats.project_file import VERSION, load_project, project_bytes, save_project
from gaitstudio.jobs.export import export_clip
from gaitstudio.model.clip import Clip
from gaitstudio.model.equality import difference, same
from gaitstudio.model.project import Project
from tests.support.every_field import full_project
from tests.support.sample_files import Gltf, glb_document, put, track

FROZEN = Path(__file__).parent / "frozen"
# Saves two projects in turn until it is killed. Their bytes are ready, so nearly all its time is spent on the disk.
# It dies at the first, second... call into the system that a save makes.
SAVER = """
import os, pathlib, sys
from gaitstudio.formats.safe_write import write_file
target, content, left = sys.argv[1], pathlib.Path(sys.argv[2]).read_bytes(), int(sys.argv[3])
def count(frame, event, function):
    global left
    on_disk = ("open", "BufferedWriter.write", "BufferedWriter.flush", "fsync", "link", "replace", "unlink")
    if event == "c_call" and function.__qualname__ in on_disk and (left := left - 1) < 0:
        os._exit(9)
sys.setprofile(count)
write_file(target, content, backup=True)
"""


@pytest.fixture
def project(tmp_path):
    return full_project(tmp_path)


def edited(folder, project, edit):
    saved, out = zipfile.ZipFile(io.BytesIO(project_bytes(project))), io.BytesIO()
    document = json.loads(saved.read("project.json"))
    edit(document)
    with zipfile.ZipFile(out, "w") as archive:
        for name in saved.namelist():
            archive.writestr(name, json.dumps(document) if name == "project.json" else saved.read(name))
    return put(folder, "edited.gait", out.getvalue())


def character(document):
    return document["project"]["scene"]["characters"]["kick"]


def walk(document):
    return document["project"]["scene"]["actors"]["kick"]["walks"]["Walk"]


def test_save_then_load_gives_an_equal_project(project, tmp_path):
    for saved in (project, Project()):
        save_project(saved, tmp_path / "прогулка 1.gait")
        assert difference(load_project(tmp_path / "прогулка 1.gait"), saved) is None


def test_equality_sees_one_changed_key_and_the_order_of_clips(project):
    curve = project.clips["Cycle é"].curves["foot_ik_l.location.y"]
    moved = project.clips["Cycle é"].with_curves({"foot_ik_l.location.y": replace(curve, values=curve.values + 1e-12)})
    assert (
        difference(project, project.with_clip(moved))
        == ".scene.characters['kick'].clips['Cycle é'].curves['foot_ik_l.location.y'].values"
    )
    assert not same(project, project.with_clips(dict(reversed(project.clips.items()))))


def test_a_project_writes_its_source_back_after_that_has_gone(project, tmp_path):
    save_project(project, tmp_path / "a.gait")
    (tmp_path / "kick.glb").unlink()
    loaded = load_project(tmp_path / "a.gait")
    export_clip(loaded, loaded.clips["Sink"], [tmp_path / "out.glb"])
    assert glb_document((tmp_path / "out.glb").read_bytes())["materials"] == Gltf().json["materials"]


def test_one_backup_holds_the_previous_save(tmp_path):
    for name in "abc":
        save_project(Project().with_clip(Clip(name)), tmp_path / "a.gait")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.gait", "a.gait.bak"]
    assert list(load_project(tmp_path / "a.gait.bak").clips) == ["b"]


@pytest.mark.parametrize("version", [1])
def test_the_frozen_sample_of_each_released_version_loads(version):
    project = load_project(FROZEN / f"version_{version}.gait")
    foot = project.clips["Cycle é"].curves["foot_ik_l.location.y"]
    assert foot.frames.tolist() == [0, 4, 9.5] and foot.types[1] == KeyType.JITTER
    assert project.walks["Walk"].unpack.distance == 1.3 and project.paths["Path"].points[1].pause == 1
    assert project.source.content.startswith(b"glTF") and project.terrains["Ramp"].scale == (2, 2, 1)
    assert_allclose(track(project, "Knee", "Kick")[-1], [0.5, -2, 1], atol=1e-6)


def test_a_field_that_the_file_lacks_takes_its_default(project, tmp_path):
    file = edited(tmp_path, project, lambda document: walk(document)["movement"].pop("settings"))
    assert load_project(file).walks["Walk"].unpack.distance is None


def test_an_old_file_passes_through_each_upgrade_in_turn(project, tmp_path, monkeypatch):
    def adding(mark):
        def upgrade(encoded, store):
            character({"project": encoded})["source"]["file_name"] += mark

        return upgrade

    save_project(project, tmp_path / "old.gait")
    monkeypatch.setattr(project_file, "VERSION", VERSION + 2)
    monkeypatch.setattr(project_upgrades, "VERSION", VERSION + 2)
    monkeypatch.setitem(project_upgrades.UPGRADES, VERSION, (adding("a"), adding("b")))
    monkeypatch.setitem(project_upgrades.UPGRADES, VERSION + 1, (adding("c"),))
    assert load_project(tmp_path / "old.gait").source.file_name == "kick.glbabc"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(version=VERSION + 6), f"version {VERSION + 6} .* version {VERSION}\\. Update"),
        (lambda d: character(d)["rig"].update(wings=2), "'wings' at /scene/characters/kick/rig.*Update"),
        (lambda d: character(d)["rig"].update(body=99), "/rig: it uses a joint"),
        (lambda d: character(d)["clips"]["Kick"].update(end="late"), "/clips/Kick/end: expected float"),
        (lambda d: character(d)["clips"]["Kick"].update(end=1e12), "/clips/Kick: its range"),
        (lambda d: walk(d)["movement"].update(type="Flying"), "/walks/Walk/movement/type: expected one of"),
        (lambda d: walk(d)["movement"].update(step_time=1), "'step_time' at .*/Walk/movement.*Update"),
        (lambda d: character(d)["source"].update(unit=1e300), "/source: its unit"),
        (lambda d: d["project"].update(active="Nobody"), "/active: there is no such actor"),
        (lambda d: d["project"]["scene"]["actors"]["kick"].update(character="x"), "/kick: there is no such character"),
        (lambda d: d["project"]["scene"]["actors"]["kick"].update(scale=0), "/actors/kick: its scale"),
        (lambda d: d["arrays"].insert(0, ["|O", 1]), "array 0"),
        (lambda d: d["arrays"].append(["<f8", 10**12]), "past the end"),
    ],
)
def test_a_newer_or_damaged_project_is_refused_with_the_place(project, tmp_path, edit, message):
    with pytest.raises(GaitError, match=rf"edited\.gait.*{message}"):
        load_project(edited(tmp_path, project, edit))


def test_a_cut_file_points_to_its_backup(project, tmp_path):
    put(tmp_path, "a.gait.bak", project_bytes(project))
    with pytest.raises(GaitError, match=r"cut short.*a\.gait\.bak"):
        load_project(put(tmp_path, "a.gait", project_bytes(project)[:-100]))


def test_a_save_killed_at_any_moment_leaves_a_whole_project_and_backup(project, tmp_path):
    noise = np.random.default_rng(0).bytes(400_000)
    versions = [project, project.with_character(source=replace(project.source, content=noise))]
    new, target, found = put(tmp_path, "new.gait", project_bytes(versions[1])), tmp_path / "work.gait", set()
    for calls in itertools.count():
        save_project(project, target), save_project(project, target)
        if subprocess.call([sys.executable, "-c", SAVER, target, new, str(calls)]) != 9:
            break
        assert same(load_project(tmp_path / "work.gait.bak"), project)
        found.add([same(load_project(target), version) for version in versions].index(True))
    assert same(load_project(target), versions[1])
    assert found == {0, 1}
