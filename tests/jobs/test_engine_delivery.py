"""Root motion, and a locomotion set."""

import csv
from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.edits.travel import travel_to_root
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.nodes import read_nodes
from gaitstudio.jobs.locomotion import SetOptions, make_set
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from tests.support.rebuilt import rebuilt
from tests.support.small_projects import with_gestures


def root_of(project, name):
    project, moved = travel_to_root(project, name)
    return Posing(project.rig.skeleton, solve_clip(project.rig, project.clip(moved))).world(project.rig.root)


@pytest.mark.parametrize(("clip", "metres"), [("Walk", 1.36), ("Run", 2.35), ("Idle", 0.0), ("Bow", 0.0)])
def test_a_cycle_on_the_spot_gets_the_travel_that_its_feet_imply(clip, metres):
    place = root_of(with_gestures(open_biped()), clip).position
    assert place[-1] - place[0] == pytest.approx([0, -metres, 0], abs=0.04)


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0)], ids=["roll", "cartwheel"])
def test_a_tumble_does_not_spin_the_root(axis):
    project = open_biped()
    rig, share = project.rig, np.linspace(0, 1, 40)[:, None]
    posing = Posing(rig.skeleton, solve_clip(rig, project.clip("Idle"), np.arange(40.0)))
    body, turn = posing.world(rig.body), quat.from_rotation_vector(2 * np.pi * share * axis)
    posing.place(rig.body, body.position + share * [0, -3, 0], quat.multiply(turn, body.rotation))
    root = root_of(project.with_clip(Clip("Tumble", motion_curves(rig.skeleton, posing.motion()), 0.0, 39.0)), "Tumble")
    assert np.degrees(np.ptp(quat.yaw(root.rotation))) < 5 and np.ptp(root.position[:, 1]) == pytest.approx(3, abs=0.1)


def test_the_root_does_not_start_before_the_hips():
    project, walk = gs.unpack(open_biped(), "Walk", [{"position": (0, 0), "pause": 1.5}, (0, -6)], idle="Idle")
    place = root_of(project, walk.name).position
    assert np.ptp(place[:35], axis=0).max() < 1e-6 and np.abs(np.diff(place, axis=0)).max() < 0.06


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
@pytest.mark.parametrize("source", ["glb", "fbx"])
def test_in_a_glb_the_travel_is_on_a_bone_that_rests_unturned_and_no_joint_moves(tmp_path, source):
    gs.export(rebuilt(seed=4), "Take", tmp_path / f"in.{source}")
    project = gs.load(tmp_path / f"in.{source}")
    gs.export(project, "Take", file := tmp_path / "out.glb", root_motion="root")
    asset = Asset(file, file.read_bytes())
    carrier = next(index for index, node in enumerate(asset.document.nodes) if node.name == "root_motion")
    assert read_nodes(asset).world[carrier] == pytest.approx(np.eye(4)) and carrier in asset.document.skins[0].joints
    after, names = gs.load(file), project.rig.skeleton.names
    own, now = (
        world_positions(
            each.rig.skeleton, solve_clip(each.rig, each.clip("Take")), [*map(each.rig.skeleton.index, joints)]
        )
        for each, joints in ((project, names), (after, (*names, "root_motion")))
    )
    assert now[:, 1:-1] == pytest.approx(own[:, 1:], abs=1e-3) and np.linalg.norm(now[-1, -1] - now[0, -1]) > 8


def test_godot_gets_import_settings_once_and_names_that_stay_apart(tmp_path):
    project = add_unpack_walk(open_biped(), "Walk")[0]
    written = gs.export(project, "Walk_cycle", tmp_path / "hero.glb", godot=True)
    assert [path.name for path in written] == ["hero.glb", "hero.glb.import"]
    assert list(gs.load(written[0]).clips) == ["Walk_2_cycle", "Walk", "Run", "Idle"]
    written[1].write_text("mine")
    with pytest.warns(gs.GaitWarning, match="also an input"):
        gs.export(project, "Walk", tmp_path / "hero.glb", godot=True)
    assert written[1].read_text() == "mine"


def test_a_set_loops_travels_and_has_its_curves():
    project = open_biped()
    made = make_set(project, ["Walk", "Idle", "Nothing"], SetOptions())
    walk, idle, missing = made.rows
    assert (walk.speed, walk.stride, idle.speed) == pytest.approx((1.275, 1.36, 0), abs=0.03)
    assert not walk.findings and not idle.findings and "Nothing" in missing.findings[0]
    clip = made.clips[0]
    assert {"contact_l", "contact_r", "Distance"} <= set(clip.curves) and len(clip.markers) == 2
    places = world_positions(project.rig.skeleton, solve_clip(project.rig, clip))
    assert places[-1] - places[0] == pytest.approx(np.tile([0, -1.36, 0], (23, 1)), abs=0.03)


def test_a_set_keeps_a_one_off_action_whole_unless_told_to_loop_it():
    project = open_biped()
    half = replace(project.clip("Run"), end=9.0)
    (clip,) = make_set(project.with_clip(half), ["Run"], SetOptions()).clips
    assert (clip.end, clip.loops) == (9, False)
    assert "no loop" in " ".join(make_set(project.with_clip(half), ["Run"], SetOptions(loop=True)).rows[0].findings)


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
def test_the_command_makes_a_set_of_a_folder_and_writes_those_clips_alone(tmp_path, capsys):
    (folder := tmp_path / "clips").mkdir()
    for name in ("Walk", "Run"):
        gs.export(open_biped(), name, folder / f"my {name}.glb", alone=True)
    words = ["locomotion", str(biped_file()), str(folder), "-o", str(tmp_path / "set.glb")]
    assert main([*words, "--report", str(tmp_path / "set.csv")]) == 0 and "my Run" in capsys.readouterr().out
    assert list(gs.load(tmp_path / "set.glb").clips) == ["my Run", "my Walk"]
    rows = list(csv.DictReader((tmp_path / "set.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["Stride (m)"]) for row in rows] == pytest.approx([2.35, 1.36], abs=0.05)
    assert main([*words, "--each"]) == 0
    assert [list(gs.load(file).clips) for file in sorted(tmp_path.glob("set_*.glb"))] == [["my Run"], ["my Walk"]]
