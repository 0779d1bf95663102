"""The file for Unreal, judged by the rules that its importers' source gives."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.edits.root_bone import add_root_bone
from gaitstudio.formats.fbx.process import load_records
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.samples import biped_file, open_biped
from tests.support.ascii_fbx import CONSTANT, TRANSLATION, Fbx, read, with_root, written
from tests.support.puppet import joint_places, puppet


def in_unreal(content):
    """Every node but a mesh is a bone. Each with its parent's name, and how far its own translation moves."""
    records = load_records("out.fbx", content, ReadOptions())
    nodes = records[0][1]["nodes"]
    tracks = {each["node"]: np.frombuffer(each["samples"]).reshape(-1, 10) for kind, each in records if kind == "track"}
    moves = {node: round(float(np.linalg.norm(track[-1, :3] - track[0, :3])), 2) for node, track in tracks.items()}
    return [
        (node["name"], nodes[node["parent"]]["name"], moves.get(at, 0))
        for at, node in enumerate(nodes)
        if at and node["kind"] != "MESH"
    ]


def travelling(*line, second_top=False):
    """Nodes that hang from each other; those in capitals are Nulls. `root` travels 2 m, and the hips hang from it."""
    fbx, parent = Fbx(), 0
    for name in line:
        turned = {} if parent else {"Lcl_Rotation": (-90, 0, 0)}
        parent = fbx.node(name, parent, kind="Null" if name.isupper() else "LimbNode", **turned)
        if name == "root":
            fbx.keys(fbx.layer(fbx.take(10)), parent, TRANSLATION, "X", {0: 0, 10: 200})
    fbx.node("hips", parent, (0, 0, 100))
    if second_top:
        fbx.node("pole", 100 if line[0].isupper() else 0, (0, 50, 0))
    return with_root(fbx.project(), "hips", "root")


@pytest.mark.parametrize(
    ("line", "second_top", "bones"),
    [
        (["ARMATURE", "root"], False, [("root", "", 200), ("hips", "root", 0)]),
        (["RIG", "root"], False, [("RIG", "", 200), ("root", "RIG", 0), ("hips", "root", 0)]),
        (["top", "root"], False, [("top", "", 200), ("root", "top", 0), ("hips", "root", 0)]),
        (
            ["ARMATURE", "root"],
            True,
            [("ARMATURE", "", 200), ("root", "ARMATURE", 0), ("pole", "ARMATURE", 200), ("hips", "root", 0)],
        ),
        (["root"], True, [("root_2", "", 200), ("root", "root_2", 0), ("pole", "root_2", 200), ("hips", "root", 0)]),
    ],
)
def test_the_travel_is_on_the_one_top_bone_and_no_joint_moves(line, second_top, bones):
    project = travelling(*line, second_top=second_top)
    content = written(project, unreal=True)
    assert in_unreal(content) == bones
    again, _ = read(content)
    for name in {"root", "hips", "pole"} & set(project.rig.skeleton.names):
        before, after = (
            joint_places(each.rig, each.clip("Take"))[:, each.rig.skeleton.index(name)] for each in (project, again)
        )
        assert after == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize(("null", "top"), [("RIG", "RIG"), ("ARMATURE", "root")])
def test_a_root_bone_is_added_only_where_unreal_has_none(null, top):
    fbx = Fbx()
    fbx.node("hips", fbx.node(null, kind="Null"), (0, 100, 0))
    fbx.layer(fbx.take(10))
    content = written(add_root_bone(with_root(fbx.project(), "hips", None)), unreal=True)
    assert in_unreal(content) == [(top, "", 0), ("hips", top, 0)]


@pytest.mark.parametrize(("fps", "end"), [(24, 24), (30, 0), (30, 0.3), (30, 24.4), (30, 1200), (60, 24)])
def test_a_take_is_whole_frames_at_a_whole_rate_and_keeps_both_its_ends(fps, end):
    project = puppet()
    clip = replace(project.clip("Spin"), fps=Fraction(fps * 1000, 1001), end=end)
    again, _ = read(written(project.with_clip(clip), unreal=True))
    back = again.clip("Spin")
    assert (back.fps, back.start, back.end) == (fps, 0, max(round(end * 1.001), 1))
    expected = joint_places(project.rig, clip, np.array([0.0, end]))
    assert joint_places(again.rig, back, np.array([0.0, back.end])) == pytest.approx(expected, abs=1e-5)


def test_no_key_lies_between_frames():
    fbx = Fbx()
    hips = fbx.node("hips", plant=0.0)
    fbx.keys(layer := fbx.layer(fbx.take(8)), hips, TRANSLATION, "X", {0: 0, 2.5: 10, 8: 10}, CONSTANT)
    fbx.keys(layer, hips, "plant", None, {0: 0, 2.5: 1, 8: 1}, CONSTANT)
    curves = read(written(fbx.project(), unreal=True))[0].clip("Take").curves
    assert "plant" in curves and all((curve.frames % 1 == 0).all() for curve in curves.values())


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_the_command_and_the_api_put_the_travel_on_the_root(tmp_path):
    gs.save(open_biped(), source := tmp_path / "hero.gait")
    gs.export(gs.load(source), "Walk", tmp_path / "api.fbx", rate=29.97, unreal=True)
    options = "--clip", "Walk", "--rate", "29.97", "--unreal"
    assert main(["export", str(source), *options, "-o", str(tmp_path / "cli.fbx")]) == 0
    content = (tmp_path / "cli.fbx").read_bytes()
    assert content == (tmp_path / "api.fbx").read_bytes()
    assert in_unreal(content)[0][2] > 100 and read(content)[0].clip("Walk").fps == 30


@pytest.mark.parametrize("command", ["unpack", "step"])
def test_a_walk_is_written_for_unreal_with_its_travel_on_the_root(tmp_path, command):
    (path := tmp_path / "path.csv").write_text("x,y\n0,0\n0,-2\n")
    call = [command, biped_file(), "--path", path, "--fps", "29.97", "--unreal", "-o", tmp_path / "out.fbx"]
    assert main(list(map(str, call))) == 0
    assert in_unreal((tmp_path / "out.fbx").read_bytes())[0] == ("root", "", pytest.approx(200, abs=0.5))
    assert next(iter(gs.load(tmp_path / "out.fbx").clips.values())).fps == 30
