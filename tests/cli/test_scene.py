"""`gaitstudio scene` and the API, whose files are read back by our readers."""

import csv
from fractions import Fraction

import numpy as np
import pytest

import gaitstudio
from gaitstudio.cli.main import main
from gaitstudio.jobs.opening import open_file
from gaitstudio.pipeline.scene import solve_scene
from tests.support.puppet import joint_places
from tests.support.sample_files import glb_document
from tests.support.scenes import NORTH, SOUTH, joint, scene_of


@pytest.fixture
def parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, points in (("Ann", SOUTH), ("Bob", NORTH)):
        gaitstudio.save(scene_of(Someone=points), f"{name}.gait")
    return ["scene", "Ann.gait", "Bob.gait"]


def place_in(file, name):
    project = open_file(file).project
    clip = next(iter(project.clips.values()))
    return joint_places(project.rig, clip)[:, project.rig.skeleton.index(name)], clip


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_one_file_and_a_file_for_each_hold_what_is_shown(parts, suffix):
    told = ["--fps", "24", "--first-frame", "1001", "--scale", "Bob", "1.2"]
    assert main([*parts, *told, "-o", f"all.{suffix}", "-o", "all.gait"]) == 0
    assert main(["scene", "all.gait", "--each", "-o", f"one.{suffix}"]) == 0
    solved = solve_scene(gaitstudio.load("all.gait"))
    for actor in ("Ann", "Bob"):
        for file, prefix in ((f"all.{suffix}", f"{actor}:"), (f"one_{actor}.{suffix}", "")):
            places, clip = place_in(file, f"{prefix}hand_l")
            assert places == pytest.approx(joint(solved, actor, "hand_l"), abs=0.005)
            assert clip.fps == Fraction(24) and f"{prefix}contact_l" in clip.curves


def test_a_foot_is_still_wherever_its_curve_is_1_at_another_rate(parts):
    assert main([*parts, "--fps", "50", "-o", "all.glb", "--contacts", "feet.csv"]) == 0
    with open("feet.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[2:] == ["Ann:contact_l", "Ann:contact_r", "Bob:contact_l", "Bob:contact_r"]
    held = np.array([float(row["Bob:contact_r"]) for row in rows]) == 1
    speed = 50 * np.linalg.norm(np.diff(place_in("all.glb", "Bob:ball_r")[0][:, :2], axis=0), axis=1)
    assert np.median(speed[held[1:] & held[:-1]]) < 0.001 and np.median(speed[~held[1:]]) > 1


def test_the_api_writes_the_same_bytes_and_actors_share_their_meshes(parts, tmp_path):
    told = ["--look", "Ann", "Bob", "--with", "Bob", "left", "Ann", "--scatter", "Ann", "2"]
    assert main([*parts, *told, "-o", "command.glb"]) == 0
    project = gaitstudio.direct(gaitstudio.scene(parts[1:]), "Bob", leader="Ann", place="left")
    project = gaitstudio.scatter(gaitstudio.direct(project, "Ann", looks_at="Bob"), "Ann", 2)[0]
    gaitstudio.export_scene(project, "api.glb")
    content = (tmp_path / "api.glb").read_bytes()
    assert content == (tmp_path / "command.glb").read_bytes()
    document = glb_document(content)
    tops = [document["nodes"][node]["name"] for node in document["scenes"][0]["nodes"]]
    assert tops == ["Ann", "Bob", "Ann_2", "Ann_3"]
    assert len(document["meshes"]) == len(glb_document(project.source.content)["meshes"])


def test_a_clash_is_a_warning_with_both_names(parts, capsys):
    assert main([*parts, "--no-avoid", "Ann", "--no-avoid", "Bob", "-o", "all.csv"]) == 0
    assert "frame 100: Ann and Bob run into each other" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-o x.bvh", "holds one character"),
        ("--with Ann behind Bob --with Bob behind Ann", "Bob follows Ann follows Bob"),
        ("--look Ann Cy", "no actor named Cy"),
        ("--first-frame 1000000000000", "cannot start on frame"),
        ("--scatter Ann 100000", "limit"),
    ],
)
def test_what_cannot_be_done_is_one_message_and_no_file(parts, capsys, tmp_path, words, message):
    assert main([*parts, "-o", "x.glb", *words.split()]) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.glob("x.*"))
