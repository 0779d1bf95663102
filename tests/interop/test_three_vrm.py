"""three-vrm, playing our VRM animations on an avatar."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths.arrays import unit
from tests.support.avatars import NAMES, avatar
from tests.support.sample_files import opened, track

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
PATH = [(0, 0), (0, -2), (2, -4)]


@pytest.fixture(params=[0, 1], ids=["vrm0", "vrm1"])
def stick(request, tmp_path):
    return opened(tmp_path, "stick.vrm", avatar(request.param))


@pytest.fixture
def play(node_modules, validator_errors, stick, tmp_path):
    if not (node_modules / "@pixiv/three-vrm-animation").is_dir():
        pytest.skip("three-vrm is not installed: run `python3 tests/interop/install_tools.py`")

    def played(project, clip, seconds):
        gs.export(project, clip, file := tmp_path / "clip.vrma")
        assert validator_errors(file) == []
        script = Path(__file__).parent / "in_three/avatar.mjs"
        printed = subprocess.check_output(["node", script, node_modules, tmp_path / "stick.vrm", file, str(seconds)])
        answer = json.loads(printed.splitlines()[-1])
        assert not [text for text in answer["warnings"] if "LookAt" not in text]
        return {bone: np.array(place) for bone, place in answer["places"].items()}, answer["weights"]

    return played


def test_an_avatar_plays_its_own_walk_exactly(play, stick):
    project, clip = gs.step(stick, PATH, root_motion="root")
    places, facing = play(project, clip, 2)[0], -np.sin(stick.rig.forward)  # the player turns a VRM 0 round
    for bone, name in NAMES.items():
        assert places[bone] * [facing, facing, 1] == pytest.approx(track(project, name, clip.name)[60], abs=1e-3)


def test_an_avatar_plays_the_walk_of_a_character_that_is_no_vrm(play):
    project, clip = gs.unpack(open_biped(), "Walk", PATH, root_motion="root")
    places = play(project, clip, 2)[0]
    for ours, theirs in (
        (("upperarm_l", "lowerarm_l", "hand_l"), ("leftUpperArm", "leftLowerArm", "leftHand")),
        (("thigh_r", "calf_r", "foot_r"), ("rightUpperLeg", "rightLowerLeg", "rightFoot")),
    ):
        wanted = unit(np.diff([track(project, joint, clip.name)[60] for joint in ours], axis=0))
        assert unit(np.diff([places[bone] for bone in theirs], axis=0)) == pytest.approx(wanted, abs=1e-3)
    assert min(places["leftToes"][2], places["rightToes"][2]) == pytest.approx(0.02, abs=0.03)


def test_an_avatar_winks(play, stick):
    assert play(stick, "Wink", 0.5)[1] == pytest.approx({"blink": 0.5, "blinkLeft": 0.5, "blinkRight": 0}, abs=1e-4)
