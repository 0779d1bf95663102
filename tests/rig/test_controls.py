from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.engines.cycles.standing import standing_clip
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL
from gaitstudio.rig.controls import control_values
from gaitstudio.rig.holds import held_mask, held_spans, typed_feet
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.soles import sole_of
from tests.support.soles import sole_track
from tests.support.walking import E, J, K, hand_keyed_cycle

BIPED = open_biped()
RIG, LEFT = BIPED.rig, BIPED.rig.legs[0]


def positions(clip):
    return world_positions(RIG.skeleton, solve_clip(RIG, clip))


def keyed(clip, control, frame):
    values = control_values(RIG, clip, control, frame)
    return clip.with_curves({name: make_curve([frame], value) for name, value in values.items()})


@pytest.mark.parametrize("control", [LEFT.control, BODY_CONTROL])
def test_a_controls_first_keys_move_nothing(control):
    walk = BIPED.clip("Walk")
    assert np.allclose(positions(keyed(walk, control, 24))[24], positions(walk)[24], atol=1e-6)


def test_lowering_the_body_bends_the_leg_over_its_foot():
    still = keyed(Clip("Squat"), LEFT.control, 0)
    height = control_values(RIG, still, BODY_CONTROL, 0)[f"{BODY_CONTROL}.location.z"]
    moved = positions(still.with_curves({f"{BODY_CONTROL}.location.z": make_curve([0], height - 0.2)})) - positions(
        still
    )
    assert np.allclose(moved[0, RIG.body], [0, 0, -0.2])
    assert np.allclose(moved[0, LEFT.foot], 0, atol=1e-6)


def test_the_root_control_moves_the_root_joint_alone():
    walk = BIPED.clip("Walk")
    moved = positions(walk.with_curves({f"{ROOT_CONTROL}.location.x": make_curve([0], 3.0)})) - positions(walk)
    assert np.allclose(moved[:, RIG.root], [3, 0, 0])
    assert np.allclose(np.delete(moved, RIG.root, axis=1), 0)


def test_a_held_foot_rocks_on_its_heel_and_then_on_its_tip():
    clip = replace(standing_clip(RIG, None, BIPED.clip("Walk").fps), end=20)
    held = {
        name: make_curve([0, 20], curve.values[0], types=[E, J])
        for name, curve in clip.curves.items()
        if name.startswith(f"{LEFT.control}.location")
    }
    clip = clip.with_curves(held | {f"{LEFT.control}.roll.x": make_curve([0, 10, 20], [-0.3, 0, 0.5])})
    clip = clip.with_curves({f"{BODY_CONTROL}.adjust.z": make_curve([0], -0.1)})
    sole = sole_track(RIG.skeleton, solve_clip(RIG, clip), sole_of(RIG, clip, LEFT))
    heel, tip = sole[10, :, 1].argmax(), sole[10, :, 1].argmin()
    assert np.ptp(sole[:11, heel], axis=0).max() < 1e-6 < sole[0, tip, 2]
    assert np.ptp(sole[10:, tip], axis=0).max() < 1e-6 < sole[20, heel, 2]
    assert np.allclose(sole[:, :, 2].min(axis=1), 0, atol=1e-6)


def test_a_hold_crosses_the_seam_of_a_cycle():
    assert held_spans(hand_keyed_cycle(), "foot_r").tolist() == [[0, 0], [8, 20]]


def test_a_foot_is_held_only_where_all_of_its_location_channels_are():
    curves = {
        "paw.location.x": make_curve([0, 4, 8, 12], 0, types=[E, J, J, K]),
        "paw.location.y": make_curve([0, 4, 8, 12], 0, types=[K, E, J, J]),
    }
    assert np.flatnonzero(held_mask(Clip("", curves), "paw", np.arange(13.0))).tolist() == [4, 5, 6, 7, 8]


def test_bare_controls_get_contact_curves_by_their_sides():
    assert typed_feet(replace(RIG, legs=()), hand_keyed_cycle()) == {"foot_l": "contact_l", "foot_r": "contact_r"}
