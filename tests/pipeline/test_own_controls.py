"""Jumps, inserts and locks on a rig whose feet follow controls of its own."""

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.edits import paths
from gaitstudio.model.project import Project
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.holds import held_mask
from tests.support.jumping import flight
from tests.support.own_controls import biped_with_own_controls
from tests.support.shots import places, shot


def stepped(points, project=None, **more):
    return gs.step(project or Project.of(biped_with_own_controls()), points, **more)[0]


def solved(project):
    return preview_walk(project, list(project.walks)[-1])


def assert_feet_hold(preview):
    assert not preview.notices and "foot_ik_l" not in preview.clip.parts
    for side in "lr":
        held = held_mask(preview.clip, f"ik.{side.upper()}", preview.clip.frames)
        ankle, toe, control = places(preview, f"foot_{side}", f"ball_{side}", f"ik.{side.upper()}").swapaxes(0, 1)
        moves = np.minimum(*(np.linalg.norm(np.diff(each, axis=0), axis=1) for each in (ankle, toe)))
        assert np.median(moves[held[1:] & held[:-1]]) < 1e-4 and np.abs(ankle - control).max() < 2e-3


@pytest.mark.parametrize("pause", [0.0, 0.5])
def test_he_jumps(pause):
    ends = {"position": (0, -3, 0), "pause": pause}, {"position": (0, -4.5, 0), "jump": True, "pause": pause}
    preview = solved(stepped([(0, 0), *ends, (0, -8)]))
    rows = flight(preview)
    assert rows.stop - rows.start > 7 and places(preview, "foot_l", "foot_r")[rows, :, 2].min(axis=1).max() > 0.25
    assert_feet_hold(preview)


def test_he_stops_for_an_insert():
    bow = shot((0, 0), (0, -1)).clip("Bow")
    project = Project.of(biped_with_own_controls()).with_clip(bow)
    preview = solved(stepped([(0, 0), (0, -8)], project, inserts=[("Bow", 60)]))
    head = places(preview, "head")[:, 0, 2]
    assert head[82] < head[0] - 0.1 and np.ptp(preview.track.position[70:96], axis=0).max() < 1e-6
    assert_feet_hold(preview)


def test_a_locked_stretch_keeps_its_steps():
    project = stepped([(0, 0), (0, -3), (0, -6), (0, -9)])
    before = solved(project)
    project = gs.lock(project, *before.point_frames[[1, 2]].tolist())
    path = project.path(project.actor.walk.path)
    after = solved(project.with_path(paths.set_points(path, [0], position=(0.6, 0.45, 0.0))))
    one, other = (places(each, "foot_l", "foot_r")[round(each.point_frames[1]) :][10:50] for each in (before, after))
    assert other == pytest.approx(one, abs=2e-3)
    assert_feet_hold(after)
