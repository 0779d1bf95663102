"""Blender shows a carried prop where we do, from the file of a walk and from that of its scene."""

import numpy as np
import pytest

import gaitstudio
from gaitstudio.edits.baking import bake_walk
from gaitstudio.maths import transform
from tests.support.house import carrying
from tests.support.shots import solved

FRAMES = [0, 150, 300, 450]


def test_blender_carries_the_box(tmp_path, blender, validator_errors):
    preview = solved(project := carrying())
    files = gaitstudio.export(*bake_walk(project, preview), tmp_path / "walk.glb", tmp_path / "walk.fbx", alone=True)
    files += gaitstudio.export_scene(project, tmp_path / "scene.glb", tmp_path / "scene.fbx")
    expected = transform.apply(preview.props["Box"][FRAMES], np.array([0, 0, 0.1]))
    for seen in blender("import_prop.py", {"files": files, "name": "Box", "frames": FRAMES}):
        assert seen == pytest.approx(expected, abs=0.02)
    assert validator_errors(files[0]) == []
