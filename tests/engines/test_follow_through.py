from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.terrains import BuiltIn
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import DESIGNS, creature_project
from gaitstudio.model.follow_through import FULL_FOLLOW_THROUGH, FollowThrough
from gaitstudio.model.motion import world_positions
from gaitstudio.pipeline.run import preview_walk
from tests.support.shots import headings, places, shot, solved, straight

FAST = {"speed": 3.2}
LEFT_TURN = [(0, 0, FAST), (0, -5, FAST), (1.2, -7.8, FAST), (4, -9, FAST), (10, -9, FAST)]


def lean_added(points, amount=1.0):
    """Degrees to the left, and forwards, on each frame."""
    plain, leaning = (solved(shot(*points, follow_through=FollowThrough(weight=each))) for each in (0.0, amount))
    before, after = (np.diff(places(each, "pelvis", "head"), axis=1)[:, 0] for each in (plain, leaning))
    moved, heading = (after - before) / np.linalg.norm(before, axis=1, keepdims=True), plain.track.heading
    cos, sin = np.cos(heading), np.sin(heading)
    assert leaning.worst_slide < 1e-4
    return np.degrees([moved[:, 0] * cos + moved[:, 1] * sin, moved[:, 0] * sin - moved[:, 1] * cos])


def test_a_runner_leans_into_a_turn_by_the_amount():
    left, half = lean_added(LEFT_TURN)[0], lean_added(LEFT_TURN, 0.5)[0]
    assert 5 < left.max() < 20 and left.min() > -3
    assert half.max() == pytest.approx(left.max() / 2, rel=0.2)


def test_the_body_leans_into_a_start_and_back_from_a_stop():
    forwards = lean_added([(0, 0, {"pause": 1.0}), (0, -6, FAST), (0, -12, {"pause": 1.0})])[1]
    assert forwards.max() > 2 and forwards.min() < -2 and forwards.argmax() < forwards.argmin()


def test_the_head_turns_first_and_then_the_chest():
    plain, led = (solved(shot(*LEFT_TURN, follow_through=FollowThrough(head_lead=each))) for each in (0.0, 1.0))
    head, chest, hips = (
        (headings(led, joint) - headings(plain, joint)).max() for joint in ("head", "spine_03", "pelvis")
    )
    assert head > 2 * chest > 6 and hips < 0.5


def test_a_steady_straight_walk_is_left_as_it_is():
    plain, full = (solved(straight(1.3, follow_through=each)) for each in (FollowThrough(), FULL_FOLLOW_THROUGH))
    assert places(full, "head", "pelvis") == pytest.approx(places(plain, "head", "pelvis"), abs=1e-3)


def test_an_amount_out_of_range_is_refused():
    with pytest.raises(GaitError, match="from 0 to 2"):
        solved(straight(1.3, follow_through=FollowThrough(weight=3.0)))


def test_four_legs_keep_their_height_on_stairs():
    project = creature_project(DESIGNS["Quadruped"], BuiltIn.STAIRS)
    flat = preview_walk(project.with_walk(replace(project.walk("Steps"), terrain=None)), "Steps")
    stairs, rig = preview_walk(project, "Steps"), project.rig

    def hip_heights(preview):
        hips, feet = (
            world_positions(rig.skeleton, preview.motion, joints)[..., 2]
            for joints in zip(*((leg.chain[0], leg.foot) for leg in rig.legs), strict=True)
        )
        return (hips - feet)[preview.planted]

    assert stairs.worst_slide < 1e-3 and hip_heights(stairs).min() > 0.6 * hip_heights(flat).min()
