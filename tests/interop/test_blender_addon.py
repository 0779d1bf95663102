"""The add-on's round trip, in real Blender, on an IK rig that the test builds."""

import sys
from pathlib import Path

import numpy as np
import pytest

from gaitstudio.jobs.blender import addon_zip
from gaitstudio.jobs.opening import open_file
from gaitstudio.maths.arrays import length
from gaitstudio.pipeline.run import preview_walk
from tests.support.puppet import joint_places, skin_places

# What the window does between Send and Fetch.
UNPACK = f"""
import sys
from pathlib import Path
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from gaitstudio.formats.bridge.writer import link_of, result_path
from gaitstudio.jobs.export_source import export_source
from gaitstudio.formats.types import ExportSettings
from gaitstudio.formats.safe_write import write_files
from gaitstudio.jobs.opening import open_file
from gaitstudio.pipeline.run import preview_walk
project = open_file(sys.argv[1]).project
source = export_source(project, preview_walk(project, next(iter(project.walks))))
write_files(source.render(result_path(link_of(project)), ExportSettings()))
"""
NATURAL = """
from dataclasses import replace
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.step_settings import StepSettings
settings = StepSettings(natural=NaturalStyle())
project = add_step_walk(project.with_walks({}), next(iter(project.paths)), None, settings)[0]
"""
MIXED = {"foot_ik.L": "QUATERNION", "foot_ik.R": "ZXY", "torso": "YZX", "spine": "XYZ"}
AT_ORIGIN = {"location": [0, 0, 0], "turn": 0, "scale": 1}
ELSEWHERE = {"location": [3, -2, 0.5], "turn": 2.0, "scale": 1.7}
CASES = {
    "plain": {"modes": MIXED, "placed": AT_ORIGIN, "path": "ACTION"},
    "moved": {"modes": MIXED, "placed": ELSEWHERE, "path": "ACTION"},
    "curve": {
        "modes": {"foot_ik.L": "XYZ", "foot_ik.R": "AXIS_ANGLE", "spine": "AXIS_ANGLE"},
        "placed": ELSEWHERE,
        "path": "CURVE",
        "world_aligned": ["foot_ik.L", "torso"],
    },
}
each_case = pytest.mark.parametrize("case", CASES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("exchange")


@pytest.fixture(scope="module")
def trips(blender, folder):
    (folder / "addon.zip").write_bytes(addon_zip())
    request = {"zip": folder / "addon.zip", "folder": folder, "unpack": [sys.executable, "-c", UNPACK], "cases": CASES}
    return blender("round_trip.py", request)


def places(trip, bone):
    return np.array(trip["places"][bone])


@each_case
def test_planted_feet_are_still_in_blenders_own_evaluation(trips, case):
    trip = trips[case]
    for side in "LR":
        planted = np.array(trip["contacts"][f"contact_{side.lower()}"]) > 0.5
        stays = planted[1:] & planted[:-1]
        assert 0.35 < stays.mean() < 0.65
        for bone in (f"foot.{side}", f"toe.{side}"):
            steps = length(np.diff(places(trip, bone), axis=0))
            assert steps[stays].max() < 1e-4
            assert steps.sum() > 3


@pytest.mark.parametrize("case", ["plain", "moved"])
def test_the_body_and_the_pole_targets_follow_the_path_while_the_root_rests(trips, case):
    trip, placed = trips[case], CASES[case]["placed"]
    path = np.array(trip["path"])
    assert length(path[0] - placed["location"]) > 2
    assert length((places(trip, "hips") - path)[:, :2]).max() < 0.02 * placed["scale"]
    assert length(places(trip, "knee.L") - path) == pytest.approx(np.sqrt(0.9) * placed["scale"], abs=0.01)
    assert places(trip, "root") == pytest.approx(np.tile(placed["location"], (len(path), 1)), abs=1e-5)


def test_a_rig_with_its_own_controls_steps_naturally_in_blender(blender, tmp_path):
    (tmp_path / "addon.zip").write_bytes(addon_zip())
    step = [sys.executable, "-c", UNPACK.replace("source = ", NATURAL + "source = ", 1)]
    request = {"zip": tmp_path / "addon.zip", "folder": tmp_path, "unpack": step, "cases": {"plain": CASES["plain"]}}
    trip = blender("round_trip.py", request)["plain"]
    for side in "LR":
        planted = np.array(trip["contacts"][f"contact_{side.lower()}"]) > 0.5
        stays, steps = planted[1:] & planted[:-1], length(np.diff(places(trip, f"foot.{side}"), axis=0))
        assert 0.35 < stays.mean() < 0.75 and steps[stays].max() < 1e-3 and steps.sum() > 3


def test_a_curve_object_is_walked_from_end_to_end(trips):
    hips = places(trips["curve"], "hips")
    assert hips[[0, -1], :2] == pytest.approx(np.array([[1, 2], [5, 2.5]]), abs=0.03)
    assert length(hips[:, :2] - [3, 1]).min() < 0.05


@each_case
def test_only_the_actions_own_channels_come_back_with_their_types_and_modes(trips, case):
    trip = trips[case]
    sent, back = ({(c["bone"], c["property"]) for c in trip[name]} for name in ("cycle", "curves"))
    carried = {(knee, part) for knee in ("knee.L", "knee.R") for part in ("location", "rotation_quaternion")}
    assert back == sent | carried | {("", '["contact_l"]'), ("", '["contact_r"]')}
    types = {c["bone"]: set(c["types"]) for c in trip["curves"] if c["bone"] == "spine" or c["property"] == "location"}
    assert types["foot_ik.L"] >= {"EXTREME", "JITTER", "KEYFRAME"} <= types["foot_ik.R"]
    assert max(len(c["points"]) for c in trip["curves"] if c["bone"] == "foot_ik.L") < len(trip["places"]["hips"]) / 2
    assert trip["action"].endswith("_wu")


@each_case
def test_our_preview_shows_what_blender_then_plays(trips, folder, case):
    opened, placed = open_file(folder / f"{case}.gaitx"), CASES[case]["placed"]
    assert opened.warnings == ()
    rig = opened.project.rig
    assert [leg.control for leg in rig.legs] == ["foot_ik.L", "foot_ik.R"]
    clip = preview_walk(opened.project, next(iter(opened.project.walks))).clip
    ours = joint_places(rig, clip) + placed["location"]
    for bone, metres in {"head": 1e-4, "foot.L": 2e-3, "toe.R": 2e-3, "shin.L": 0.03}.items():
        assert length(ours[:, rig.skeleton.index(bone)] - places(trips[case], bone)).max() < metres * placed["scale"]
    boxes = skin_places(rig, clip, [0])[0].reshape(-1, 2, 2, 2, 3) + placed["location"]
    heads = boxes[:, :, 0].mean(axis=(1, 2))
    assert length(heads[:, None] - ours[0]).min(axis=1).max() < 1e-4


@each_case
def test_send_leaves_the_scene_alone_and_an_early_fetch_says_what_to_do(trips, case):
    assert trips[case]["send_changed_nothing"]
    assert "Send Back to Blender" in trips[case]["early_fetch"]


LINKED = ("override", "instance", "collection", "objects")


@pytest.fixture(scope="module")
def linked(blender, folder):
    (folder / "addon.zip").write_bytes(addon_zip())
    request = {"zip": folder / "addon.zip", "folder": folder, "unpack": [sys.executable, "-c", UNPACK], "ways": LINKED}
    return blender("linked_rig.py", request)


@pytest.mark.parametrize("way", LINKED)
def test_a_linked_rig_keeps_its_walk_and_contacts_when_the_shot_is_opened_again(linked, way):
    for played in (linked[way], linked[way]["again"]):
        planted = np.array(played["contact"]) > 0.5
        stays, steps = planted[1:] & planted[:-1], length(np.diff(played["foot"], axis=0))
        assert 0.35 < stays.mean() < 0.65 and steps[stays].max() < 1e-4 and steps.sum() > 3
        assert np.ptp(played["skin"], axis=0)[0] == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("way", LINKED)
def test_each_linked_rig_keeps_its_own_choices_and_its_cycle(linked, way):
    twin = way == "override"
    assert linked[way]["panels"] == [["Walk", "CURVE", f"{way}.gaitx"], *[[None, "NONE", ""]] * twin]
    assert linked[way]["objects"] == sorted(["CURVE", "EMPTY", *["ARMATURE", "MESH"] * (1 + twin)])


def test_a_refused_send_leaves_no_temporary_file(linked, folder):
    assert "Choose another file" in linked["refused"] and not list(folder.glob(".*.tmp"))
