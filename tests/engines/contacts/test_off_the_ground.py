from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.push_off import push_off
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


@pytest.mark.parametrize(
    ("sag", "longest", "detected", "last_still", "pushes"),
    [(0.05, 14, 12, 11, [12, 13]), (0.05, 12, 16, 11, []), (-0.05, 12, 16, 15, []), (-0.05, 14, 12, 11, [])],
    ids=["a run that pushes on", "a run that draws the foot up", "a walk whose knee bends early", "a walk"],
)
def test_a_runner_bears_weight_until_his_leg_is_longest(sag, longest, detected, last_still, pushes):
    rows = np.arange(20.0)
    ball = np.outer(np.maximum(rows - 9, 0) * 0.01, [0, 0, 1])
    height, reach = 0.9 - sag * np.sin(np.pi * rows / detected), 1.1 - 0.005 * np.abs(rows - longest)
    hips = np.column_stack([np.sqrt(reach**2 - (height - ball[:, 2]) ** 2), 0 * rows, height])
    foot = np.stack([ball + np.array([0.03, 0, 0.15]), ball], axis=1)
    planted = np.column_stack([rows < detected, rows < 0])
    still, pushing = push_off(planted, [foot, foot], hips, 120.0, 1.0)
    assert np.flatnonzero(still[:, 0]).tolist() == list(range(last_still + 1))
    assert np.flatnonzero(pushing[:, 0]).tolist() == pushes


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
