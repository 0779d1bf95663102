"""Blender and the Khronos validator open a whole scene: two characters, of whom one is played twice."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio
from gaitstudio.jobs.shots import GaitRequest, WalkRequest, start_unpack
from gaitstudio.model.motion import world_matrices
from gaitstudio.model.sampling import morph_weights
from gaitstudio.pipeline.scene import solve_scene
from tests.support.dressed import dressed
from tests.support.scenes import FAR, NORTH, SOUTH, scene_of

FRAME = 60


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    with_banner = start_unpack(dressed(), WalkRequest("Walk"), None, GaitRequest("Idle"))[0]
    standing = [(5, 0, {"pause": 4.0}), (5, -2)]
    project = gaitstudio.scene([scene_of(Ann=SOUTH, Bob=NORTH), scene_of(with_banner, Cy=standing, Di=FAR)])
    project = gaitstudio.direct(gaitstudio.direct(project, "Bob", scale=1.3), "Cy", scale=0.7)
    folder = tmp_path_factory.mktemp("scene")
    return project, gaitstudio.export_scene(project, folder / "scene.glb", folder / "scene.fbx")


def test_the_glb_is_valid(written, validator_errors):
    assert validator_errors(written[1][0]) == []


def test_blender_shows_every_actor_as_we_do(written, blender):
    project, files = written
    found = blender("import_scene.py", {file.suffix: {"path": file, "fps": 30, "frame": FRAME} for file in files})
    for name, performance in solve_scene(project).performances.items():
        preview = performance.preview
        skin, skeleton = preview.rig.skin, preview.rig.skeleton
        world = world_matrices(skeleton, preview.motion.take([FRAME]))[0]
        weights = morph_weights(preview.clip, skin.morphs, np.array([FRAME]))[0]
        moves = sum(weight * skin.morph_offsets(morph) for weight, morph in zip(weights, skin.morphs, strict=True))
        points = replace(skin, vertices=skin.vertices + moves).posed(world)
        for seen in found.values():
            joints = [seen["joints"][f"{name}:{joint}"] for joint in skeleton.names[1:]]
            assert joints == pytest.approx(world[1:, :3, 3], abs=1e-3)
            assert seen["bounds"][name] == pytest.approx(np.array([points.min(0), points.max(0)]), abs=0.005)
            assert [32, 32] in seen["images"]
