from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.maths import quat
from gaitstudio.model.motion import rest_motion, world_positions
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.ik import solve_leg
from gaitstudio.rig.posing import Posing

HIP = (0, 0, 1)
BENT = [(0, -0.1, -0.45), (0, 0.1, -0.45)]
LEGS = {
    "bent": BENT,
    "straight": [(0, 0, -0.45), (0, 0, -0.45)],
    "zigzag": [(0, -0.15, -0.3), (0, 0.2, -0.3), (0, -0.1, -0.3)],
    "curled": [(0.25, 0, 0.1), (0.3, 0, -0.25), (0, 0, -0.45)],
    "four segments": [(0, -0.1, -0.2), (0, 0.1, -0.25), (0.02, -0.1, -0.25), (0, 0.1, -0.2)],
}


def leg_rig(bones):
    count = len(bones) + 1
    skeleton = Skeleton(
        tuple(map(str, range(count))),
        np.arange(count) - 1,
        np.array([HIP, *bones], dtype=float),
        np.tile(quat.IDENTITY, (count, 1)),
        np.ones((count, 3)),
    )
    return Rig(skeleton, legs=(Leg("l", tuple(range(count - 1)), count - 1, (), "foot_ik_l", "contact_l"),))


def solved(rig, goals, strained=1.0):
    goals = np.array(goals, dtype=float).reshape(-1, 3)
    posing = Posing(rig.skeleton, rest_motion(rig.skeleton).at(np.zeros(len(goals))))
    solve_leg(rig, posing, rig.legs[0], goals, quat.IDENTITY, strained)
    return world_positions(rig.skeleton, posing.motion())


@pytest.mark.parametrize("name", LEGS)
def test_the_foot_reaches_its_goal_and_no_bone_stretches(name):
    goals = np.random.default_rng(0).uniform([-0.3, -0.3, 0.25], [0.3, 0.3, 0.6], (100, 3))
    joints = solved(leg_rig(LEGS[name]), goals)
    assert np.abs(joints[:, -1] - goals).max() < 1e-5
    assert np.allclose(np.linalg.norm(np.diff(joints, axis=1), axis=2), np.linalg.norm(LEGS[name], axis=1))


def test_a_leg_that_rests_with_one_joint_nearly_shut_folds_at_the_other():
    """A sitting frog's. With both joints at 166 degrees its bones of 0.9, 1.1 and 1.1 m span 0.97 m."""
    angles = np.radians([0, 130, 130 - 164])
    bones = np.array([0.9, 1.1, 1.1])[:, None] * np.column_stack([0 * angles, -np.cos(angles), -np.sin(angles)])
    goal = HIP + bones.sum(axis=0) / np.linalg.norm(bones.sum(axis=0))
    assert np.linalg.norm(bones.sum(axis=0)) > 1.1
    assert np.allclose(solved(leg_rig(bones), goal)[0, -1], goal, atol=1e-5)


def test_a_straight_leg_bends_its_knee_the_way_the_rig_faces():
    assert solved(leg_rig(LEGS["straight"]), [0, 0, 0.4])[0, 1, 1] < -0.3
    assert solved(replace(leg_rig(LEGS["straight"]), forward=0.0), [0, 0, 0.4])[0, 1, 0] > 0.3


def test_a_goal_out_of_reach_is_pointed_at():
    assert np.allclose(solved(leg_rig(BENT), [0, 0, -5])[0, -1], [0, 0, 1 - 2 * np.hypot(0.1, 0.45)])


def test_a_swinging_leg_stops_short_of_straight():
    foot = solved(leg_rig([(0, -0.3, -0.4), (0, 0.3, -0.4)]), [0, 0, -5], strained=0.0)[0, -1]
    assert foot[2] == pytest.approx(1 - 0.975)


@pytest.mark.parametrize("bones", [*LEGS.values(), [(0, 0, 0), (0, 0, -0.9)], [(0, 0, 0), (0, 0, 0)], [(0, 0, -0.9)]])
def test_a_goal_on_the_hip_and_bones_of_no_length_give_numbers(bones):
    assert np.isfinite(solved(leg_rig(bones), [HIP, (0, 0.2, 0.5)])).all()


def test_a_leg_of_one_segment_slides_in_its_socket():
    joints = solved(leg_rig([(0, 0, -0.9)]), [0, 0, 0.3])[0]
    assert np.allclose(joints, [[0, 0, 1.2], [0, 0, 0.3]])


def test_a_foot_that_is_no_child_of_its_leg_stays_on_the_end_of_it():
    rig = leg_rig(BENT)
    skeleton = replace(rig.skeleton, parents=np.array([-1, 0, -1]), rest_location=np.array([HIP, BENT[0], (0, 0, 0.1)]))
    _, knee, foot = solved(replace(rig, skeleton=skeleton), [0.1, -0.2, 0.4])[0]
    assert np.allclose(foot, [0.1, -0.2, 0.4])
    assert np.linalg.norm(foot - knee) == pytest.approx(np.hypot(0.1, 0.45))


def test_uneven_scale_does_not_throw_the_foot_off():
    rig = leg_rig(BENT)
    squashed = replace(rig.skeleton, rest_scale=np.array([[1.04, 1.04, 0.93], [1, 1, 1], [1, 1, 1]]))
    assert np.allclose(solved(replace(rig, skeleton=squashed), [0.1, -0.2, 0.4])[0, -1], [0.1, -0.2, 0.4], atol=1e-4)
