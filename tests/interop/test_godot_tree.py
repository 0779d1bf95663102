"""Godot, driving a generated set through the AnimationTree that we write."""

import json

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths.arrays import length, runs, turned
from gaitstudio.model.blend_space import WAYS
from tests.interop.test_consumers import HERE

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")


@pytest.fixture
def drive(debian, tmp_path):
    def driven(project, ways, marked, **sources):
        """Each way is degrees to the left, a gait, and the name of its cycle."""
        (tmp_path / "characters").mkdir()
        (tmp_path / "project.godot").write_text("config_version=5\n")
        made, clips = gs.locomotion(project, tmp_path / "characters" / "hero.glb", generate=True, godot=True, **sources)
        lengths, rig = {clip.name: clip.end for clip in clips}, made.rig
        request = {
            "ways": [
                [-np.sin(np.radians(way)), np.cos(np.radians(way)), gait, lengths[f"{name}_F"]]
                for way, gait, name in ways
            ],
            "bones": [rig.skeleton.names[joint] for leg in rig.legs for joint in (leg.foot, *leg.toes)],
            "contacts": [leg.curve for leg in rig.legs],
            "fps": float(clips[0].fps),
            "marked": marked,
        }
        (tmp_path / "request.json").write_text(json.dumps(request))
        debian("godot", "--headless", "--path", tmp_path, "--import")
        printed = debian(
            "godot", "--headless", "--path", tmp_path, "--quit-after", "100", "-s", HERE / "in_godot/drive.gd"
        )
        assert "ANSWER " in printed and "ERROR" not in printed.partition("ANSWER ")[0], printed[:3000]
        return rig, json.loads(printed.partition("ANSWER ")[2].splitlines()[0])

    return driven


def worst_slide(rig, rows):
    """Summed over a plant: the least that any point near the ground and under the foot moves from frame to frame."""
    bones, down = np.array([row["bones"] for row in rows]), np.array([row["contacts"] for row in rows]) > 0.5
    moves, first = [], 0
    for leg, planted in zip(rig.legs, down.T, strict=True):
        own, first = bones[:, first : first + 1 + len(leg.toes)], first + 1 + len(leg.toes)
        # Points of each bone that lie on the ground, along the line from behind the heel to past the toes.
        ankle, toe = own[:-1, 0, 3] * [1, 1, 0], own[:-1, -1, 3] * [1, 1, 0]
        spots = ankle[:, None] + np.linspace(-1, 2, 121)[:, None] * (toe - ankle)[:, None]
        local = (spots[:, None] - own[:-1, :, 3:]) @ np.linalg.inv(own[:-1, :, :3])
        stillest = length(local @ own[1:, :, :3] + own[1:, :, 3:] - spots[:, None]).min(axis=(1, 2))
        moves += [stillest[start : stop - 1].sum() for start, stop in runs(planted)]
    assert len(moves) >= 2 * len(rig.legs)
    return max(moves)


def test_a_biped_goes_in_every_direction_at_a_walk_and_a_run_with_its_feet_planted(drive):
    ways = [(way, gait, name) for gait, name in enumerate(("Walk", "Run")) for way in WAYS.values()]
    rig, answer = drive(open_biped(), ways, "Walk_L")
    for (way, gait, _), driven in zip(ways, answer["drives"], strict=True):
        travel = np.subtract(driven["rows"][-1]["root"], driven["rows"][0]["root"])
        assert travel / length(travel) == pytest.approx(turned(np.array([0.0, -1, 0]), np.radians(way)), abs=1e-3)
        assert 0.65 < length(travel) / (2 * (1.36, 2.35)[gait]) < 1.03
        assert worst_slide(rig, driven["rows"]) < 1e-3, (way, gait)
        assert driven["markers"][:4] in (["step_l", "step_r"] * 2, ["step_r", "step_l"] * 2)
    assert answer["markers"] == ["step_l", "step_r"]


def test_a_horse_goes_ahead_and_back_through_a_blend_space_of_one_axis(drive, shared_data):
    horse, ways = gs.load(shared_data / "gltf" / "m2m_horse.glb"), [(0, 0, "Walk"), (0, 1, "Trot"), (180, 0, "Walk")]
    answer = drive(horse, ways, "Walk_B", idle="Idle", cycles=["Walk", "Trot"])[1]
    walk, trot, back = (each["rows"][0]["root"][1] - each["rows"][10]["root"][1] for each in answer["drives"])
    assert back < 0 < walk < trot


def test_exporting_again_renews_the_tree_and_leaves_her_scene_and_script(tmp_path):
    gs.locomotion(open_biped(), tmp_path / "hero.glb", clips=["Idle", "Walk"], godot=True)
    for name in ("hero.tscn", "hero.gd"):
        (tmp_path / name).write_text("mine")
    gs.locomotion(open_biped(), tmp_path / "hero.glb", godot=True)
    assert (tmp_path / "hero.tscn").read_text() == (tmp_path / "hero.gd").read_text() == "mine"
    assert '&"Run"' in (tmp_path / "hero_tree.tres").read_text()
