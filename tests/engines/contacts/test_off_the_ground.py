from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.push_off import pushing
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.sampling import motion_curves
from gaitstudio.pipeline.contacts import remove_sliding
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import sole_of, sole_points


def moved(name, shift):
    """The sample's clip with the whole character shifted by a function of the share of the clip."""
    rig, clip = open_biped().rig, open_biped().clip(name)
    posing = Posing(rig.skeleton, solve_clip(rig, clip))
    for joint in carried_joints(rig):
        posing.place(joint, posing.world(joint).position + shift(clip.frames[:, None] / clip.end))
    return rig, replace(clip, curves=motion_curves(rig.skeleton, posing.motion()))


@pytest.mark.parametrize(
    ("shift", "share"),
    [
        (lambda t: 0 * t, 1),
        (lambda t: 0 * t + [0, 0, 0.3], 1),
        (lambda t: 0 * t + [0, 0, 1.0], 0),
        (lambda t: np.sin(2 * np.pi * t) * [0, 0, 0.04], 0),
    ],
    ids=["standing", "on a box", "high up", "hovering"],
)
def test_a_loop_in_the_air_has_no_contacts(shift, share):
    assert analyse(*moved("Idle", shift), ContactSettings()).planted.mean() == share


@pytest.mark.parametrize(("pace", "frames"), [(3.5, 2), (1.3, 0)])
def test_a_runner_bears_weight_until_his_toes_leave(pace, frames):
    ball = np.outer(np.maximum(np.arange(12) - 3, 0) * 0.02, [0, 0, 1])
    planted = (np.arange(12) < 6)[:, None]
    found = pushing(
        planted, [np.stack([ball + np.array([0, 0.03, 0.15]), ball], axis=1)], np.full(12, pace), 120.0, 1.0
    )
    assert np.flatnonzero(found).tolist() == [6, 7][:frames]


def test_slide_removal_lifts_a_sole_out_of_the_floor():
    rig, clip = moved("Walk", lambda t: 0 * t + [0, 0, -0.03])
    cleaned = remove_sliding(rig, clip, ContactSettings())
    posing = Posing(rig.skeleton, solve_clip(rig, cleaned.clip))
    lowest = min(sole_points(posing, sole_of(rig, cleaned.clip, leg))[..., 2].min() for leg in rig.legs)
    assert lowest > -0.002 and not cleaned.warnings


def test_slide_removal_leaves_a_glide_alone_and_says_so():
    rig, clip = moved("Idle", lambda t: np.sin(np.pi * t) ** 2 * [0.5, 0, 0])
    cleaned = remove_sliding(rig, clip, ContactSettings(still_speed=2.0))
    assert cleaned.largest_move < 0.02 and "glides too far" in cleaned.warnings[0]
