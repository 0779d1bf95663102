"""Autodesk's FBX reader, three.js and assimp, on the files that we write."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.motion import world_positions
from gaitstudio.rig.pose import solve_clip
from tests.formats.test_surfaces import check_banner
from tests.support.dressed import dressed

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
HERE, BONES = Path(__file__).parent, ["foot_l", "ball_r", "hand_l", "head"]


def places(project, clip, bones=BONES):
    skeleton = project.rig.skeleton
    return world_positions(skeleton, solve_clip(project.rig, clip), [skeleton.index(bone) for bone in bones])


def first_clip(file):
    project = gs.load(file, fps=30)
    return places(project, next(iter(project.clips.values())))


@pytest.fixture(scope="module")
def walk():
    return gs.unpack(open_biped(), "Walk", [(0, 0), (0, -2), (2, -4)], root_motion="root")


@pytest.mark.parametrize("suffix", ["glb", "fbx", "bvh"])
def test_three_js_gets_our_poses(node_modules, walk, tmp_path, suffix):
    gs.export(*walk, file := tmp_path / f"walk.{suffix}")
    printed = subprocess.check_output(["node", HERE / "in_three/poses.mjs", node_modules, file, "2", *BONES], text=True)
    assert np.array(json.loads(printed.splitlines()[-1])) == pytest.approx(places(*walk)[60], abs=1e-3)


@pytest.mark.parametrize("suffix", ["glb", "fbx", "bvh"])
def test_assimp_gets_our_poses_whatever_curves_the_file_has(debian, walk, tmp_path, suffix):
    gs.export(*walk, file := tmp_path / f"walk.{suffix}", alone=True)
    printed = debian("assimp", "export", file, tmp_path / "again.glb", "-fglb2")
    assert (tmp_path / "again.glb").exists(), printed
    size = 1 if suffix == "glb" else 0.01
    assert first_clip(tmp_path / "again.glb")[60] * size == pytest.approx(places(*walk)[60], abs=2e-3)


def test_autodesks_reader_gets_our_poses_and_the_whole_character(node_modules, walk, tmp_path):
    folder = {"linux": "Linux", "darwin": "Darwin", "win32": "Windows_NT"}[sys.platform]
    program = next((node_modules / "fbx2gltf/bin" / folder).glob("FBX2glTF*"))
    for name, (project, clip) in {"walk": walk, "banner": (dressed(), "Idle")}.items():
        gs.export(project, clip, tmp_path / f"{name}.fbx")
        command = [program, "--binary", "--anim-framerate", "bake30", "-i", f"{name}.fbx", "-o", name]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert first_clip(tmp_path / "walk.glb")[:100] == pytest.approx(places(*walk)[:100], abs=1e-3)
    again = gs.load(tmp_path / "banner.glb")
    skin = again.rig.skin
    assert len(skin.images) == 1 and [mesh.name for mesh in skin.meshes if mesh.morphs] == ["Banner"]
    assert again.clip("Idle").curves[skin.morphs[0].channel].values[60] == pytest.approx(1, abs=1e-3)


def test_the_validator_passes_a_whole_character(validator_errors, tmp_path):
    gs.export(dressed(), "Idle", tmp_path / "hero.glb", root_motion="root")
    assert validator_errors(tmp_path / "hero.glb") == []
    check_banner(gs.load(tmp_path / "hero.glb"))


def test_blender_renders_our_fbx_like_the_glb_that_it_came_from(blender, tmp_path):
    files = [tmp_path / name for name in ("source.glb", "between.fbx", "again.glb")]
    for project, file in zip((dressed, lambda: gs.load(files[0]), lambda: gs.load(files[1])), files, strict=True):
        gs.export(project(), "Idle", file, alone=True)
    source, *others = np.reshape(blender("render.py", {"files": files, "side": 48, "frame": 20}), (3, 48, 48, 4))[
        ..., :3
    ]
    red, green, blue = ((source[..., channel] > 2 * np.median(source, axis=2)) for channel in range(3))
    assert min(red.sum(), green.sum(), blue.sum()) > 30 and np.nonzero(red)[0].mean() > 32, "the banner is raised"
    for other in others:
        assert np.abs(other - source).mean() < 0.02


def test_blenders_takes_for_each_object_are_one_clip_and_a_zero_scale_is_named(blender, tmp_path):
    blender("odd_fbx.py", {"folder": tmp_path})
    for name, end in (("takes", [2, 0, 2]), ("zero", [2, 0, 1])):
        opened = open_file(tmp_path / f"{name}.fbx")
        hand = places(opened.project, next(iter(opened.project.clips.values())), ["Hand"])[:, 0]
        assert hand[[0, -1]] == pytest.approx(np.array([[0, 0, 2], end]), abs=1e-3) and np.abs(hand).max() < 2.1
    assert "Arm has a scale of zero" in " ".join(opened.warnings)
