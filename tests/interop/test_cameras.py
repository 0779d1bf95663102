"""Blender sees what our cameras see, and ours see what Blender's do: points fall on the same pixels."""

import numpy as np
import pytest

import gaitstudio
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.ui.viewport.camera import Camera
from tests.support.company import crossing

POINTS = [(0, 0, 0), (0, 0, 1.7), (1, -1, 0.5), (-1.5, 1, 2), (0.5, 2, 1)]
FRAMES = [0, 13, 30, 48]
TOLERANCE = 0.5 / 1920  # half a pixel


def ours(project, name):
    solved, camera = solve_scene(project), project.camera(name)
    view = Camera(width=round(3600 * camera.aspect), height=3600)
    pixels = [view.seen_by(camera, solved, frame).project(np.array(POINTS, float)) for frame in FRAMES]
    return np.array(pixels) / [view.width, view.height]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    project = gaitstudio.camera(crossing(), "Zoom", position=(5, -6, 2), look_at=(0, 0, 1), lens=24, frame=0)
    project = gaitstudio.camera(project, "Zoom", position=(-4, -7, 4), look_at=(0, 1, 1), lens=70, roll=0.3, frame=48)
    project = gaitstudio.camera(project, "Track", position=(6, 9, 1.5), follows="Ann", aims_at="Bob", aspect=2.39)
    project = gaitstudio.camera(project, "Tall", position=(0, -9, 6), look_at=(0, 0, 0), aspect=9 / 16, sensor_width=24)
    project = gaitstudio.camera(project, "Top", position=(0, 0, 12), look_at=(0, 0, 0), aspect=1.0)
    folder = tmp_path_factory.mktemp("cameras")
    files = gaitstudio.export_scene(gaitstudio.cut(project, "Tall", 20), folder / "scene.glb", folder / "scene.fbx")
    for name in ("cameras.glb", "cameras.fbx"):
        gaitstudio.export_cameras(project, folder / name)
    return project, [*files, folder / "cameras.glb", folder / "cameras.fbx"]


def test_a_glb_with_cameras_is_valid(written, validator_errors):
    assert [validator_errors(file) for file in written[1][::2]] == [[], []]


def test_blender_sees_our_framing(written, blender):
    project, files = written
    aspects = {name: camera.aspect for name, camera in project.cameras.items()}
    asked = {"fps": 30, "aspects": aspects, "frames": FRAMES, "points": POINTS}
    for file, seen in blender("cameras.py", {"work": "import", "paths": files, "asked": asked}).items():
        for name in aspects:
            assert np.array(seen[name]) == pytest.approx(ours(project, name), abs=TOLERANCE), (file, name)


@pytest.mark.parametrize("aspect", [16 / 9, 9 / 16])
def test_we_see_blenders_framing(blender, tmp_path, aspect):
    asked = {"fps": 30, "aspects": {"Zoom": aspect, "Still": aspect}, "frames": FRAMES, "points": POINTS}
    files = [tmp_path / "theirs.glb", tmp_path / "theirs.fbx"]
    for file, seen in blender("cameras.py", {"work": "export", "paths": files, "asked": asked}).items():
        project, names = gaitstudio.import_cameras(crossing(), file)
        assert sorted(names) == ["Still", "Zoom"] and not project.camera("Still").keys.curves
        for name in names:
            assert project.camera(name).aspect == pytest.approx(aspect)
            assert ours(project, name) == pytest.approx(np.array(seen[name]), abs=TOLERANCE), (file, name)
