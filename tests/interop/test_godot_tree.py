"""Godot, driving a generated set through the AnimationTree that we write."""

import json

import numpy as np
import pytest
from scipy.optimize import lsq_linear

import gaitstudio as gs
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths.arrays import length, runs, turned
from gaitstudio.model.blend_space import WAYS
from tests.interop.test_consumers import HERE

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")

GAME_FPS = 57.0  # so that its frames fall between those of the clips, as a game's do


@pytest.fixture
def drive(debian, tmp_path):
    def driven(project, ways, marked, generate=True, **sources):
        """Each way is degrees to the left, a gait, and the seconds to record."""
        (tmp_path / "characters").mkdir()
        (tmp_path / "project.godot").write_text("config_version=5\n")
        made, _ = gs.locomotion(project, tmp_path / "characters" / "hero.glb", generate=generate, godot=True, **sources)
        rig = made.rig
        request = {
            "ways": [[-np.sin(np.radians(way)), np.cos(np.radians(way)), gait, seconds] for way, gait, seconds in ways],
            "bones": [rig.skeleton.names[joint] for leg in rig.legs for joint in (leg.foot, *leg.toes)],
            "contacts": [leg.curve for leg in rig.legs],
            "fps": GAME_FPS,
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
    """How far a foot strays within a plant, going on each frame by the stillest point of a thin slab at the ground."""
    bones, down = np.array([row["bones"] for row in rows]), np.array([row["contacts"] for row in rows]) > 0.999
    slab, strays, first = rig.leg_length * np.array([0.3, 0.3, 0.005]), [], 0

    def stillest(now, then):
        """Each is a bone's axes and place, as rows."""
        turn, under = np.linalg.inv(now[:3]) @ then[:3], now[3] * [1, 1, 0]
        moved = (under - now[3]) @ turn + then[3] - under
        return lsq_linear((turn - np.eye(3)).T, -moved, (-slab, slab), "bvls").fun

    for leg, planted in zip(rig.legs, down.T, strict=True):
        own, first = bones[:, first : first + 1 + len(leg.toes)], first + 1 + len(leg.toes)
        for start, stop in runs(planted):
            moves = [min(map(stillest, own[row], own[row + 1]), key=length) for row in range(start, stop - 1)]
            strays.append(length(np.cumsum([np.zeros(3), *moves], axis=0)).max())
    assert len(strays) >= 2 * len(rig.legs)
    return max(strays)


def test_a_biped_goes_in_every_direction_at_a_walk_and_a_run_with_its_feet_planted(drive):
    ways = [
        (way, gait, 2.2 * open_biped().clip(name).duration)
        for gait, name in enumerate(("Walk", "Run"))
        for way in (*WAYS.values(), 110, -115)  # the last two would cross the legs if they were blended
    ]
    rig, answer = drive(open_biped(), ways, "Walk_L")
    for (way, gait, _), driven in zip(ways, answer["drives"], strict=True):
        travel = np.subtract(driven["rows"][-1]["root"], driven["rows"][0]["root"])
        assert travel / length(travel) == pytest.approx(turned(np.array([0.0, -1, 0]), np.radians(way)), abs=1e-3)
        assert 0.65 < length(travel) / (2.2 * (1.36, 2.35)[gait]) < 1.03
        assert worst_slide(rig, driven["rows"]) < 1e-3, (way, gait)
        assert driven["markers"][:4] in (["step_l", "step_r"] * 2, ["step_r", "step_l"] * 2)
    assert answer["markers"] == ["step_l", "step_r"]


def test_a_fast_run_on_short_legs_keeps_its_feet_planted(drive, shared_data):
    knight, ways = gs.load(shared_data / "gltf" / "kaykit_knight.glb"), [(way, 0, 1.8) for way in WAYS.values()]
    cycles = ["Running_A", "Running_Strafe_Left", "Running_Strafe_Right"]
    rig, answer = drive(knight, ways, "Running_A_L", idle="Idle", cycles=cycles)
    assert max(worst_slide(rig, driven["rows"]) for driven in answer["drives"]) < 1e-3
    left, right = (np.subtract(*(answer["drives"][way]["rows"][at]["root"] for at in (0, -1))) for way in (2, 6))
    assert length(left) == pytest.approx(length(right), rel=0.05)


def test_loops_on_one_line_play_through_a_blend_space_of_one_axis(drive):
    answer = drive(open_biped(), [(0, 0, 0.1), (0, 1, 0.1), (90, 0, 0.1)], "Walk", generate=False)[1]
    speeds = [GAME_FPS * (each["rows"][0]["root"][1] - each["rows"][1]["root"][1]) for each in answer["drives"]]
    assert speeds == pytest.approx([1.275, 2.35 / open_biped().clip("Run").duration, 0], abs=0.06)


def test_exporting_again_renews_the_tree_and_leaves_her_scene_and_script(tmp_path):
    gs.locomotion(open_biped(), tmp_path / "hero.glb", clips=["Idle", "Walk"], godot=True)
    for name in ("hero.tscn", "hero.gd"):
        (tmp_path / name).write_text("mine")
    gs.locomotion(open_biped(), tmp_path / "hero.glb", godot=True)
    assert (tmp_path / "hero.tscn").read_text() == (tmp_path / "hero.gd").read_text() == "mine"
    assert '&"Run"' in (tmp_path / "hero_tree.tres").read_text()
