from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths.arrays import length, runs, unit
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.sampling import motion_curves
from gaitstudio.pipeline.contacts import remove_sliding
from gaitstudio.rig.pose import solve_clip
from tests.support.gaits import sliding_walk
from tests.support.puppet import joint_places
from tests.support.shots import one_cycle, solved
from tests.support.soles import sole_track


def worst_slide(rig, clip, cleaned):
    """By brute force: on each frame of a plant, the least that any spot of the sole moves."""
    slides = []
    for leg in rig.legs:
        moves = np.diff(sole_track(rig.skeleton, solve_clip(rig, clip), cleaned.soles[leg.control]), axis=0)
        least = np.full(len(moves), np.inf)
        for a, b in combinations(moves.swapaxes(0, 1), 2):
            share = np.clip(np.sum(a * (a - b), axis=1) / (length(a - b) ** 2 + 1e-30), 0, 1)
            least = np.minimum(least, length(a + share[:, None] * (b - a)))
        slides += [least[max(start, 1) : stop - 1].sum() for start, stop in runs(cleaned.curves[leg.curve].values == 1)]
    return max(slides)


def knee_bends(rig, places):
    bones = [unit(np.diff(places[:, [*leg.chain, leg.foot]], axis=1)) for leg in rig.legs]
    return np.degrees([np.arccos(np.clip(np.sum(pair[:, 0] * pair[:, 1], axis=1), -1, 1)) for pair in bones])


def check_cleaning(project, least_before):
    rig, (clip,) = project.rig, project.clips.values()
    cleaned = remove_sliding(rig, clip, ContactSettings())
    before, after = joint_places(rig, clip), joint_places(rig, cleaned.clip)
    assert worst_slide(rig, clip, cleaned.clip) > least_before
    assert worst_slide(rig, cleaned.clip, cleaned.clip) < 0.001
    assert max(plant.after for plant in cleaned.plants) < 0.001
    assert length(after - before).max() == pytest.approx(cleaned.largest_move, abs=1e-6)
    assert cleaned.largest_move < 0.05
    assert np.abs(np.diff(knee_bends(rig, after) - knee_bends(rig, before))).max() < 5
    for leg in rig.legs:
        bones = [length(np.diff(places[:, [*leg.chain, leg.foot]], axis=1)) for places in (before, after)]
        assert bones[1] == pytest.approx(bones[0], abs=1e-6)
    return before, after


def test_a_walk_that_outruns_its_feet_is_locked_and_blended():
    before, after = check_cleaning(sliding_walk(), 0.04)
    assert length(np.diff(after - before, axis=0)).max() < 0.025


def test_a_capture_is_locked_and_its_t_pose_left_alone(shared_data):
    before, after = check_cleaning(open_file(shared_data / "bvh" / "cmu_07_01_walk.bvh").project, 0.03)
    assert after[0] == pytest.approx(before[0], abs=1e-6)


def test_a_loop_in_place_still_closes():
    project = open_biped()
    cleaned = remove_sliding(project.rig, project.clips["Run"], ContactSettings())
    places = joint_places(project.rig, cleaned.clip)
    assert places[-1] == pytest.approx(places[0], abs=1e-4)
    assert max(plant.after for plant in cleaned.plants) < 0.001


def test_stray_weights_on_a_root_that_stays_behind_do_not_move_a_good_walk():
    project = open_biped()
    rig, skin = project.rig, project.rig.skin
    slots, weights = skin.slots.copy(), 0.9 * skin.weights
    slots[:, -1], weights[:, -1] = len(skin.slot_joints), weights[:, -1] + 0.1
    bind = np.linalg.inv(rest_matrices(rig.skeleton)[[rig.root]])
    joints, binds = np.append(skin.slot_joints, rig.root), np.vstack([skin.inverse_bind, bind])
    stray = replace(rig, skin=replace(skin, slots=slots, weights=weights, slot_joints=joints, inverse_bind=binds))
    motion = solved(one_cycle((0, 0), (0, -20))).motion
    walk = Clip("Walk", motion_curves(rig.skeleton, motion), 0.0, len(motion) - 1.0)
    assert remove_sliding(stray, walk, ContactSettings()).largest_move < 0.02
