"""The exchange file, without Blender. tests/interop has the real round trip."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.errors import GaitError
from gaitstudio.formats.bridge import fcurves, writer
from gaitstudio.formats.types import ExportSettings, ReadOptions
from gaitstudio.jobs.blender import open_exchange
from gaitstudio.maths import quat
from tests.support.puppet import joint_places, puppet


def sent(**changes):
    """One foot control on an armature that is scaled by 2."""
    rest = [[2, 0, 0, 0.2], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]]
    pose = {"location": [0, 0, 0], "rotation_euler": [0, 0, 0], "scale": [1, 1, 1]}
    bone = {"name": "foot.L", "parent": "", "rest": rest, "base": rest, "length": 0.1, "rotation_mode": "ZYX"}
    curve = {
        "bone": "foot.L",
        "property": "location",
        "index": 1,
        "points": [[1, -0.25], [13, 0.25], [25, -0.25]],
        "left": [[0, -0.5], [11, 0.125], [22, -0.25]],
        "right": [[2, 0], [15, 0.5], [28, -0.25]],
        "types": ["EXTREME", "JITTER", "EXTREME"],
        "interpolation": ["LINEAR", "BEZIER", "SINE"],
        "easing": ["AUTO", "AUTO", "EASE_OUT"],
        "left_types": ["FREE", "ALIGNED", "AUTO"],
        "right_types": ["VECTOR", "FREE", "AUTO"],
        "extrapolation": "LINEAR",
        "cycles": ["REPEAT", "NONE"],
    }
    document = {"kind": "send", "version": 1, "armature": "Hero", "action": "Walk", "fps": 29.97, "start": 1, "end": 25}
    document |= {"root": "", "bones": [bone | {"pose": pose, "samples": [], "carrier": "foot.L"}], "curves": [curve]}
    return document | {"meshes": [], "warnings": []} | changes


def packed(document):
    return gzip.compress(json.dumps(document).encode())


def opened(content):
    return open_exchange(Path("hero.gaitx"), content, ReadOptions())


def test_an_action_goes_there_and_back_unchanged_and_is_in_metres_while_here():
    project, _ = opened(packed(sent()))
    cycle = project.clip("Walk")
    assert joint_places(project.rig, cycle)[12, 1] == pytest.approx([0.2, 0.5, 0])
    assert next(iter(project.walks.values())).clip == "Walk"
    result = json.loads(gzip.decompress(writer.write(project, [cycle], ExportSettings())))
    assert result["curves"][0] == sent()["curves"][0]
    assert result["rotation_modes"] == {"foot.L": "ZYX"}


def test_a_cycle_without_typed_keys_still_opens_and_says_what_is_missing():
    project, warnings = opened(packed(sent(curves=[sent()["curves"][0] | {"types": ["KEYFRAME"] * 3}])))
    assert "Walk" in project.clips and len(warnings) == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"plain text", "not an exchange file"),
        (packed(sent())[:200], "damaged"),
        (packed(sent(version=2)), "version 2"),
        (packed(sent(kind="result")), "Press Fetch"),
        (packed(sent(fps="fast")), r"\$\.fps"),
        (packed(sent(end=1e12)), "more than the limit"),
        (packed(sent(curves=[sent()["curves"][0] | {"types": ["WOBBLY"]}])), "do not fit together"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_by_name(content, words):
    with pytest.raises(GaitError, match=f"hero.gaitx.*{words}"):
        opened(content)


def test_a_character_that_blender_never_sent_cannot_go_back():
    with pytest.raises(GaitError, match="Press Send in Blender"):
        writer.write(puppet(), [puppet().clip("Spin")], ExportSettings())


def test_location_curves_turned_to_other_axes_keep_their_shape_and_types():
    kinds = [KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME, KeyType.EXTREME]
    curves = [make_curve([0, 5, 9, 16], values, types=kinds) for values in ([0, 1, 3, 0], [2, 0, 1, 2], [0, 0, 1, 0])]
    matrix, frames = quat.to_matrix(quat.from_euler(np.array([0.3, -0.5, 1.0]))), np.linspace(0, 16, 50)
    turned = fcurves.mixed(curves, matrix)
    found = np.array([evaluate(curve, frames) for curve in turned])
    assert found == pytest.approx(matrix @ [evaluate(curve, frames) for curve in curves])
    assert turned[0].types.tolist() == kinds
