from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from gaitstudio.formats.fbx.cameras import read_cameras
from gaitstudio.maths import quat
from tests.support.ascii_fbx import TRANSLATION, Fbx


def with_camera(fbx, name, **lens):
    node = fbx.add("Model", name, "Camera", 0, body="Version: 232\n", Lcl_Translation=(0.0, 100.0, 400.0))
    return node, fbx.add("NodeAttribute", "", "Camera", node, body='TypeFlags: "Camera"\n', **lens)


def test_a_camera_aims_at_its_interest_and_zooms_by_its_angle_and_a_flat_one_is_left_out():
    fbx, warnings = Fbx(), []
    film = {"FilmWidth": 36 / 25.4, "FilmHeight": 18 / 25.4, "FocalLength": 18.0}
    node, lens = with_camera(fbx, "Aimed", ApertureMode=1, FieldOfView=90.0, **film)
    with_camera(fbx, "Plan", CameraProjectionType=1)
    interest = fbx.link(fbx.node("Interest", at=(0.0, 100.0, 0.0), kind="Null"), node, "LookAtProperty")
    layer = fbx.layer(fbx.take(10))
    fbx.keys(layer, interest, TRANSLATION, "X", {0: 0.0, 10: 400.0}, rest=(0, 100, 0))
    fbx.keys(layer, lens, "FieldOfView", None, {0: 90.0, 10: 60.0})
    [camera] = read_cameras(Path("shot.fbx"), fbx.content(), Fraction(30), warnings)
    ahead = quat.rotate(camera.rotation[[0, -1]], np.array([0.0, 1, 0]))
    assert camera.location[0] == pytest.approx([0, -4, 1])
    assert ahead == pytest.approx(np.array([[0, 1, 0], [0.5**0.5, 0.5**0.5, 0]]), abs=1e-6)
    assert camera.lens[[0, -1]] == pytest.approx([18, 18 * 3**0.5]) and camera.aspect == pytest.approx(2)
    assert len(warnings) == 1 and "Plan is orthographic" in warnings[0]
