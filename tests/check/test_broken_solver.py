"""Breaks the solver on purpose. The check must notice, and so must `worst_slide`, on which the other tests rest."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.curve import KeyType
from gaitstudio.edits.keys import set_key_type
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.maths import quat
from gaitstudio.model.channels import part_channels
from gaitstudio.pipeline import run, walk_set
from gaitstudio.rig import footing, ground, ik, pose
from tests.support.shots import WALK, one_cycle, places, solved, straight


def texts(preview):
    return " ".join(notice.text for notice in preview.notices)


@pytest.mark.parametrize("make", [one_cycle, lambda: straight(1.3)], ids=["one cycle", "gait set"])
def test_a_foot_that_rolls_about_the_wrong_point_slides(monkeypatch, make):
    project = make()
    assert solved(project).worst_slide < 1e-4
    monkeypatch.setattr(footing, "pivot_moves", lambda points, joints: np.diff(points[:, 0], axis=0) * [-3, -3, 0])
    broken = solved(project)
    assert broken.worst_slide > 0.01 and "slides" in texts(broken)


def test_a_pivot_that_claims_to_be_still_is_not_believed(monkeypatch):
    project = one_cycle()
    monkeypatch.setattr(footing, "pivot_moves", lambda points, joints: np.zeros((len(points) - 1, 3)))
    broken = solved(project)
    assert broken.worst_slide > 0.003 and "slides" in texts(broken)


def test_a_creeping_foot_is_measured_to_the_millimetre(monkeypatch):
    project, real = one_cycle(), pose.foot_pose

    def creeping(rig, clip, posing, leg, frames):
        foot = real(rig, clip, posing, leg, frames)
        return foot._replace(ankle=foot.ankle + np.outer(frames % 32 * 5e-4, [1, 0, 0]))

    monkeypatch.setattr("gaitstudio.rig.fit.foot_pose", creeping)
    broken = solved(project)
    plant = next(each for each in broken.footprints[1:] if each.start // 32 == each.end // 32)
    assert plant.slide == pytest.approx(5e-4 * (plant.end - plant.start), abs=1e-3) and "slides" in texts(broken)


def test_ik_that_does_not_aim_is_found(monkeypatch):
    project = one_cycle((0, 0), (0, -3), (3, -3))
    monkeypatch.setattr(ik, "_aim", lambda *_: quat.IDENTITY)
    broken = solved(project)
    assert broken.worst_slide > 0.02 and broken.notices


@pytest.mark.parametrize(("error", "words"), [(-0.9, "body passes through"), (5.0, "hovers")])
def test_a_ground_that_the_solver_misreads_is_found(monkeypatch, error, words):
    project = lay_terrain(one_cycle(), WALK, BuiltIn.STAIRS)
    good = solved(project)
    monkeypatch.setattr(
        walk_set,
        "ground_of",
        lambda real, own: ground.ground_of(replace(real, location=np.add(real.location, (0, 0, error))), own),
    )
    broken = solved(project)
    assert np.median((places(broken, "pelvis") - places(good, "pelvis"))[..., 2]) == pytest.approx(error, abs=0.01)
    assert not good.notices and words in broken.notices[0].text


@pytest.mark.parametrize(("lost", "words"), [(lambda f: (f > 90) & (f < 125), "is missing"), (None, "floats")])
def test_plants_that_the_engine_loses_are_found(monkeypatch, lost, words):
    project = one_cycle()
    plants = [each for each in solved(project).footprints if each.control == "foot_ik_l"]

    def in_late_half(frames):
        return np.any([(frames > each.start + 6) & (frames <= each.end + 1) for each in plants], axis=0)

    def losing(rig, clip, *_):
        names = part_channels("foot_ik_l", "location")
        keys = {name: clip.curves[name].ids[(lost or in_late_half)(clip.curves[name].frames)] for name in names}
        return set_key_type(clip, keys, KeyType.KEYFRAME)

    monkeypatch.setattr(run, "follow_through", losing)
    (notice,) = solved(project).notices
    assert words in notice.text and notice.channel.startswith("foot_ik_l")
