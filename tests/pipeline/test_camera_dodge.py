"""A following camera among walls."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio
from gaitstudio.edits import cameras
from gaitstudio.pipeline.cameras import camera_places, camera_track
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.rig.size import body_size
from gaitstudio.ui.viewport.camera import Camera
from tests.support.company import DOORWAY, among

BESIDE = {"position": (3, 4, 1.5), "look_at": (0, 4, 1.3), "follows": "Ann"}


def places(project):
    solved = solve_scene(project)
    return camera_track(solved, project.camera("Camera")).location, solved.performances["Ann"].preview.track.position


def test_it_goes_through_the_door_with_him_in_frame_and_returns_to_its_place():
    project = gaitstudio.camera(among(*DOORWAY), **BESIDE)
    solved, (location, roots) = solve_scene(project), places(project)
    assert np.abs(location[np.abs(location[:, 1]) < 0.2, 0]).max() < 0.6
    assert (location - roots)[[0, -1]] == pytest.approx(np.array([[3, 0, 1.5]] * 2), abs=0.2)
    assert np.linalg.norm(np.diff(location, 2, axis=0), axis=1).max() * 30**2 < 10  # m/s^2
    for frame in range(0, len(roots), 5):
        view = Camera(width=160, height=90).seen_by(project.camera("Camera"), solved, frame)
        across, down = view.project(roots[frame] + [0, 0, body_size(project.rig).eyes])
        assert across == pytest.approx(80, abs=15) and 0 < down < 45
    looked_at = camera_places(
        project.camera("Camera"), solved.clock, lambda *_: roots, solved.terrains["Ann"], body_size(project.rig).eyes
    )
    assert looked_at == pytest.approx(location)


def test_a_passing_pillar_a_hidden_wall_and_her_own_choice_leave_it_alone():
    walled = gaitstudio.camera(among(*DOORWAY), **BESIDE)
    terrain = walled.terrain("Set")
    for project in (
        gaitstudio.camera(among(((1.3, -0.2, 0), (1.7, 0.2, 3))), **BESIDE),
        walled.with_terrain(replace(terrain, objects=tuple(replace(each, hidden=True) for each in terrain.objects))),
        gaitstudio.camera(walled, avoids_walls=False),
    ):
        assert places(project)[0][:, 0] == pytest.approx(3, abs=0.01)


def test_framing_or_aiming_it_while_it_dodges_does_not_make_it_creep():
    project = gaitstudio.camera(among(*DOORWAY), **BESIDE)
    solved, before = solve_scene(project), places(project)[0]
    frame = int(np.abs(before[:, 1]).argmin())
    seen = camera_track(solved, project.camera("Camera"))
    framed = cameras.frame_camera(project, solved, "Camera", frame, seen.location[frame], seen.angles[frame])
    assert camera_track(solved, framed.camera("Camera")).angles == pytest.approx(seen.angles)
    for each in (framed, cameras.direct_camera(project, solved, "Camera", frame, aims_at="Ann")):
        assert places(each)[0] == pytest.approx(before)
