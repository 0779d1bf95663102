"""The commands on a `keys` file: controls without a skeleton."""

import json

import numpy as np
import pytest

from gaitstudio.cli.main import main
from gaitstudio.jobs.samples import biped_file

# A foot that is held while it goes back by 0.6 m in 12 of the cycle's 20 frames: 1 m a cycle, along +X.
CYCLE = """channel,frame,value,type
foot.location.x,10,0.3,EXTREME
foot.location.x,22,-0.3,JITTER
foot.location.x,30,0.3,EXTREME
torso.location.z,10,1,KEYFRAME
"""
ROOT_KEYS = "channel,frame,value,interpolation\nroot.location.x,0,0,LINEAR\nroot.location.x,40,2,LINEAR\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cycle.csv").write_text(CYCLE)
    (tmp_path / "line.csv").write_text("frame,x,y\n0,0,0\n40,2,0\n")
    return tmp_path


def run(words):
    return main(words.split())


def table(name):
    return np.genfromtxt(name, delimiter=",", names=True, deletechars="")


def gait(name, capsys):
    capsys.readouterr()
    assert run(f"info {name} --json --clip 0") == 0
    found = json.loads(capsys.readouterr().out)["gait"]
    return found["in_place"], found["distance"], found["speed"]


def test_info_measures_a_typed_cycle(capsys):
    assert gait("cycle.csv", capsys) == (True, pytest.approx(1), pytest.approx(1.5))


@pytest.mark.parametrize("out", ["walk.csv", "walk.bvh"])
def test_info_measures_travel_without_legs(out, capsys):
    assert run(f"unpack cycle.csv --path line.csv -o {out} --layout keys") == 0
    assert gait(out, capsys) == (False, pytest.approx(2, abs=1e-4), pytest.approx(1.5, abs=1e-3))


def test_controls_become_the_joints_of_an_fbx():
    assert run("unpack cycle.csv --path line.csv -o walk.fbx") == 0
    assert run("export walk.fbx --layout positions -o back.csv") == 0
    back = table("back.csv")
    assert np.allclose(back["torso.x"], np.linspace(0, 2, 41), atol=1e-4) and np.allclose(back["torso.z"], 1)
    assert np.allclose(back["foot.x"][:13], 0.3) and np.allclose(back["foot.x"][20:33], 1.3)


def test_a_root_keeps_the_steady_turn_and_tilt_that_it_is_keyed_with(folder):
    (folder / "wall.csv").write_text(ROOT_KEYS + "root.rotation.x,0,90,LINEAR\nroot.rotation.z,0,90,LINEAR\n")
    assert run("unpack cycle.csv --path wall.csv -o walk.csv") == 0
    walk = table("walk.csv")  # the tilt takes the torso from +Z to -Y, and the turn from there to +X
    assert [walk[f"torso.location.{axis}"][0] for axis in "xyz"] == pytest.approx([1, 0, 0], abs=1e-6)


def test_a_foot_is_not_taken_for_the_root_of_a_path(capsys):
    assert run("unpack cycle.csv --path cycle.csv -o walk.csv") == 1
    assert "cycle.csv is not a path" in capsys.readouterr().err


def test_a_timed_path_ends_on_the_frame_nearest_to_its_last_row(folder):
    (folder / "timed.csv").write_text("time,x,y\n0,0,0\n3.33,5,0\n")
    assert run("unpack cycle.csv --path timed.csv -o walk.csv") == 0
    last = table("walk.csv")[-1]
    assert (last["frame"], last["torso.location.x"]) == (100, pytest.approx(5))


def test_a_problem_in_the_walk_names_the_file(capsys):
    assert run("unpack cycle.csv --path line.csv --control flipper -o walk.csv") == 1
    assert "cycle.csv" in capsys.readouterr().err


def test_a_skeleton_alone_cannot_be_unpacked(folder, capsys):
    joint = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n}\n"
    (folder / "bones.bvh").write_text(joint + "MOTION\nFrames: 0\nFrame Time: 0.04\n")
    assert run("unpack bones.bvh --path line.csv -o walk.csv") == 1
    assert "bones.bvh has no animation" in capsys.readouterr().err


def test_contacts_of_one_file_go_into_a_new_folder(folder):
    assert main(["contacts", str(biped_file()), "--clip", "Walk", "-o", "curves"]) == 0
    assert len(list((folder / "curves").glob("*.csv"))) == 1


def test_one_file_spelled_two_ways_cannot_take_both_outputs(folder):
    both = ["-o", "walk.csv", "--contacts", str(folder / "walk.csv")]
    assert main(["unpack", "cycle.csv", "--path", "line.csv", *both]) == 1
    assert not (folder / "walk.csv").exists()
