"""Cameras as a script sets them up: following, aiming, keys, cuts, and the way through files."""

from fractions import Fraction

import numpy as np
import pytest

import gaitstudio
from gaitstudio.edits import cameras
from gaitstudio.edits.items import delete, duplicate, rename
from gaitstudio.edits.scene_clock import set_first_frame, set_scene_rate
from gaitstudio.errors import GaitError
from gaitstudio.model.camera import Cut
from gaitstudio.model.motion import world_positions
from gaitstudio.model.references import Kind
from gaitstudio.pipeline.cameras import camera_places, camera_track
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.ui.viewport.camera import Camera
from tests.support.company import alone, company, crossing, filmed


def track_of(project, name="Camera"):
    return camera_track(solve_scene(project), project.camera(name))


def roots_of(project, actor):
    return solve_scene(project).performances[actor].preview.track.position


def test_a_50_mm_lens_sees_36_cm_across_at_half_a_metre():
    project = gaitstudio.camera(alone(), position=(1, 2, 3), look_at=(2, 2, 3), lens=50, aspect=2.0)
    view = Camera(width=800, height=400).seen_by(project.camera("Camera"), solve_scene(project), 0.0)
    assert view.project(np.array([[1.5, 2.18, 3.09], [1.5, 1.82, 2.91]])) == pytest.approx(
        np.array([[0, 0], [800, 400]])
    )


def test_an_aimed_camera_keeps_him_in_frame_and_never_jerks():
    project = gaitstudio.camera(
        company(Ann=((0, 4), (0, 0, {"pause": 1.0}), (4, 0))), position=(-3, -4, 1.6), aims_at="Ann"
    )
    solved, roots = solve_scene(project), roots_of(project, "Ann")
    for frame in range(0, len(roots), 10):
        view = Camera(width=160, height=90).seen_by(project.camera("Camera"), solved, frame)
        assert view.project(roots[frame] + [0, 0, 1.1]) == pytest.approx([80, 45], abs=10)
    exact = track_of(cameras.set_camera(project, "Camera", smoothing=0.0))
    jerks = [np.abs(np.diff(each.angles[:, 2], 2)).max() for each in (track_of(project), exact)]
    assert jerks[0] < 0.7 * jerks[1] and not track_of(project).angles[:, 1].any()


@pytest.mark.parametrize("lens", [24, 85, 300])
def test_an_aimed_camera_keeps_his_head_in_the_upper_half_however_close(lens):
    project = gaitstudio.camera(alone(), position=(0, 0, 1.5), follows="Ann", aims_at="Ann", lens=lens)
    solved = solve_scene(project)
    preview = solved.performances["Ann"].preview
    head = world_positions(preview.rig.skeleton, preview.motion, [preview.rig.skeleton.index("head")])[90, 0]
    assert 15 < Camera(width=160, height=90).seen_by(project.camera("Camera"), solved, 90).project(head)[1] < 45


def test_a_following_camera_starts_where_it_was_put_and_keeps_its_offset():
    project = gaitstudio.camera(alone(), position=(3, 4, 1.5), follows="Ann")
    location, roots = track_of(project).location, roots_of(project, "Ann")
    assert location[0] == pytest.approx([3, 4, 1.5])
    assert location - roots == pytest.approx(np.tile([3, 0, 1.5], (len(roots), 1)), abs=0.2)
    solved = solve_scene(project)
    before = camera_places(
        project.camera("Camera"), solved.clock, lambda _, seconds: roots[np.round(seconds * 30).astype(int)]
    )
    assert before == pytest.approx(location)


def test_on_his_route_it_goes_round_the_corner_after_him():
    project = company(Ann=((0, 6), (0, 3), (0, 0, {"corner": True}), (3, 0), (6, 0)))
    project = gaitstudio.camera(project, position=(0, 8, 1.6), follows="Ann", on_route=True)
    location = track_of(project).location
    assert location[[0, -1]] == pytest.approx(np.array([[0, 8, 1.6], [4, 0, 1.6]]), abs=0.05)
    assert np.abs(location[:, :2]).min(axis=1).max() < 0.25  # in one corridor or the other


@pytest.mark.parametrize("seed", range(4))
def test_a_camera_goes_where_it_is_put_however_it_is_operated(seed):
    chance, project = np.random.default_rng(seed), company(Ann=((0, 4), (2, 0), (-1, -3), (-4, 0)))
    project = gaitstudio.camera(project, follows="Ann", on_route=bool(seed % 2), aims_at="Ann" if seed > 1 else None)
    solved = solve_scene(project)
    for _ in range(20):
        place, angles, frame = chance.uniform(-8, 8, 3), chance.uniform(-1.5, 1.5, 3), float(chance.integers(200))
        moved = cameras.frame_camera(project, solved, "Camera", frame, place, angles)
        track = camera_track(solved, moved.camera("Camera"), np.array([frame]))
        assert track.location[0] == pytest.approx(place, abs=1e-3)
        assert np.sin((track.angles[0] - angles) / 2) == pytest.approx(0, abs=1e-3)


def test_cuts_and_operators_follow_renaming_and_deleting():
    project = rename(rename(filmed(), Kind.CAMERA, "Tall", "Close"), Kind.ACTOR, "Ann", "Amy")
    assert project.scene.cuts == (Cut(0, "Wide"), Cut(60, "Close")) and project.camera("Close").follows == "Amy"
    assert [each.keys.name for each in duplicate(project, Kind.CAMERA, "Close")[0].cameras.values()] == [
        "Wide",
        "Close",
        "Close_copy",
    ]
    assert delete(project, Kind.CAMERA, "Wide").scene.camera_at(0).name == "Close"
    assert delete(project, Kind.ACTOR, "Bob").camera("Close").aims_at is None


def test_keys_and_cuts_keep_their_moments_on_another_clock():
    project = set_scene_rate(set_first_frame(filmed(), 1001.0), Fraction(24))
    assert project.camera("Wide").keys.curves["lens"].frames == pytest.approx([1001, 1073])
    assert [cut.frame for cut in project.scene.cuts] == [1001, 1049]


@pytest.mark.parametrize("name", ["shot.glb", "shot.gltf", "shot.fbx"])
def test_cameras_and_cuts_come_back_from_a_file(tmp_path, name):
    project = set_first_frame(filmed(), 1001.0)
    gaitstudio.export_cameras(project, tmp_path / name)
    read, names = gaitstudio.import_cameras(set_first_frame(crossing(), 1001.0), tmp_path / name)
    assert sorted(names) == ["Tall", "Wide"] and read.scene.cuts == project.scene.cuts
    for each in names:
        ours, theirs = track_of(project, each), track_of(read, each)
        assert np.c_[theirs.location, theirs.lens] == pytest.approx(np.c_[ours.location, ours.lens], abs=1e-3)
        assert np.abs((theirs.rotation * ours.rotation).sum(axis=1)) == pytest.approx(1)
        assert read.camera(each).aspect == pytest.approx(project.camera(each).aspect)


def test_a_file_for_each_actor_comes_with_one_for_the_cameras(tmp_path):
    files = gaitstudio.export_scene(filmed(), tmp_path / "shot.glb", each=True)
    assert [file.name for file in files] == ["shot_Ann.glb", "shot_Bob.glb", "shot_cameras.glb"]
    with pytest.raises(GaitError, match="holds no perspective camera"):
        gaitstudio.import_cameras(crossing(), files[0])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"lens": 0}, "a lens goes from"),
        ({"aspect": float("nan")}, "aspect goes from"),
        ({"follows": "Cy"}, "no actor named Cy"),
        ({"position": (1, 2)}, "x, y, z"),
        ({"position": (1, 2, float("inf"))}, "location.z"),
    ],
)
def test_an_impossible_camera_is_refused(settings, words):
    with pytest.raises(GaitError, match=words):
        gaitstudio.camera(alone(), **settings)


@pytest.mark.parametrize("distance", [3.8, 4.5, 8])
def test_an_aimed_camera_that_has_room_for_all_of_him_keeps_his_feet(distance):
    project = gaitstudio.camera(alone(), position=(distance, 4, 1.6), follows="Ann", aims_at="Ann", lens=36)
    view = Camera(width=160, height=90).seen_by(project.camera("Camera"), solve_scene(project), 90)
    top, sole = view.project(roots_of(project, "Ann")[90] + np.outer([1.8, 0], [0, 0, 1]))[:, 1]
    assert 0 < top < sole < 90
