"""What the source's hands touch, the character's do, though his arms and shoulders are of another build."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.sampling import motion_curves
from gaitstudio.pipeline.retarget import retarget_clip
from gaitstudio.rig.pose import solve_clip
from tests.support.shots import WALK, shot, solved

HELD = slice(70, 130)


def retargeted_wrists(*reaches):
    """Of a biped who holds these places while he stands, on one with short arms and wide shoulders."""
    project = shot((0, 0), (0, -1, {"pause": 5.0}))
    for hand, place in reaches:
        project = with_hold(project, WALK, HoldRequest(hand, (60, 140), place))
    source, target = solved(project), open_biped()
    skeleton = target.rig.skeleton
    factors = {"upperarm": 1.6, "lowerarm": 0.8, "hand": 0.8}
    scales = np.array([factors.get(name.partition("_")[0], 1.0) for name in skeleton.names])
    built = replace(
        skeleton,
        names=tuple(f"{name}2" for name in skeleton.names),
        rest_location=skeleton.rest_location * scales[:, None],
    )
    target = target.with_character(rig=replace(target.rig, skeleton=built, skin=None), clips={})
    clip = Clip("Take", motion_curves(skeleton, source.motion), 0, source.clip.end)
    motion = solve_clip(target.rig, retarget_clip(source.rig, clip, target).clip)
    return world_positions(built, motion, [skeleton.index("hand_l"), skeleton.index("hand_r")])[HELD]


def test_a_hand_on_the_floor_stays_on_it():
    wrist = retargeted_wrists(("right", (-0.25, -1.4, 0.1)))[:, 1]
    assert np.ptp(wrist, axis=0).max() < 2e-3 and wrist[:, 2].mean() == pytest.approx(0.08, abs=0.01)


def test_a_hand_that_he_leans_on_stays_at_the_height_of_the_table():
    wrist = retargeted_wrists(("right", (-0.2, -1.65, 0.78)))[:, 1]
    assert np.ptp(wrist, axis=0).max() < 2e-3 and wrist[:, 2].mean() == pytest.approx(0.78, abs=0.01)


def test_two_hands_on_one_thing_stay_together():
    wrists = retargeted_wrists(("left", (0.03, -1.35, 1.2)), ("right", (-0.03, -1.3, 1.2)))
    assert np.abs(wrists[:, 0] - wrists[:, 1] - 0.8 * np.array([0.06, -0.05, 0])).max() < 3e-3
