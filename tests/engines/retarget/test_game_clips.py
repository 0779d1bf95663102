"""Clips that were keyed by eye for stubby characters, on a person."""

from functools import cache

import numpy as np
import pytest

import gaitstudio
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.motion import world_positions
from gaitstudio.pipeline.retarget import retarget_clip
from gaitstudio.rig.pose import solve_clip

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
loaded = cache(gaitstudio.load)


def on_a_person(file, clip):
    """The result, the hips' height, and the (frames, 2, 3) balls of the feet."""
    source, rig = loaded(file), open_biped().rig
    result = retarget_clip(source.rig, source.clip(clip), open_biped())
    joints = [rig.skeleton.index(name) for name in ("pelvis", "ball_l", "ball_r")]
    places = world_positions(rig.skeleton, solve_clip(rig, result.clip), joints)
    return result, places[:, 0, 2], places[:, 1:]


@pytest.mark.parametrize(
    ("file", "clip"),
    [
        ("kaykit_knight", "Running_A"),  # its planted feet sink, as if up a hill
        ("kaykit_knight", "Dualwield_Melee_Attack_Chop"),  # one leg must stretch as the other folds
        ("quaternius_walker", "CharacterArmature|Walk"),  # it rests in mid-stride
    ],
)
def test_planted_feet_stay_on_the_floor_under_standing_hips(shared_data, file, clip):
    result, hips, balls = on_a_person(shared_data / f"gltf/{file}.glb", clip)
    assert result.slide < 0.005 and hips.min() > 0.6
    assert balls[..., 2].min() > -0.02 and np.median(balls[result.planted][:, 2]) < 0.06


def test_a_foot_that_slides_out_and_back_is_held_as_the_source_plots_it(shared_data):
    result, _, balls = on_a_person(shared_data / "gltf/kaykit_knight.glb", "1H_Melee_Attack_Stab")
    assert result.planted.all() and result.slide < 1e-3 and np.ptp(balls, axis=0).max() < 0.15


@pytest.mark.parametrize("clip", ["Death_A", "Death_B", "Sit_Floor_Down"])
def test_he_ends_lying_or_sitting_on_the_floor(shared_data, clip):
    assert 0.08 < on_a_person(shared_data / "gltf/kaykit_knight.glb", clip)[1][-1] < 0.2
