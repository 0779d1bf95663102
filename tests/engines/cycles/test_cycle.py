"""The sample's Walk was built to cover 1.36 m in 32 frames with each foot down for 20, and its Run 2.35 m in 22."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.items import choose_clip
from gaitstudio.edits.travel import capture_to_cycle, travel_to_hips, travel_to_root
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.engines.cycles.extract import derive_cycle, measure_gait
from gaitstudio.errors import GaitError
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from tests.support.walking import along, walked

BIPED = open_biped()
RIG, WALK = BIPED.rig, BIPED.clip("Walk")


def replayed(frames, shift=(0, 0, 0), yaw=0.0):
    """The Walk on those of its frames, turned and moved by its hips."""
    frames = np.asarray(frames, dtype=float)
    posing = Posing(
        RIG.skeleton, replace(solve_clip(RIG, WALK, frames % 32), frames=np.arange(len(frames), dtype=float))
    )
    posing.carry(RIG.body, np.array(shift, dtype=float), quat.from_yaw(yaw))
    return Clip("Take", motion_curves(RIG.skeleton, posing.motion()), 0, len(frames) - 1)


def capture():
    return replayed(np.arange(5, 125), np.outer(np.arange(120), [0, -1.36 / 32, 0]) + np.array([4, 2, 0]))


def positions(project, clip):
    return world_positions(project.rig.skeleton, solve_clip(project.rig, clip))


@pytest.mark.parametrize(("name", "distance", "frames"), [("Walk", 1.36, 32), ("Run", 2.35, 22)])
def test_a_cycles_range_distance_and_direction_are_measured(name, distance, frames):
    gait = measure_gait(RIG, BIPED.clip(name))
    assert gait.in_place
    assert (gait.start, gait.end, gait.distance, gait.direction) == pytest.approx(
        (0, frames, distance, -np.pi / 2), rel=1e-3
    )


@pytest.mark.parametrize(
    ("clip", "degrees"),
    [
        (replayed(np.arange(32)), -90),
        (replayed(np.arange(97)), -90),
        (replayed([0, 0, *range(33)]), -90),
        (replayed(np.arange(32, -1, -1)), 90),
        (replayed(np.arange(33), yaw=np.radians(60)), -30),
        (replayed(np.arange(33), shift=(0, 0, -0.8)), -90),
    ],
    ids=["first pose not repeated", "three cycles", "held first key", "backwards", "at an angle", "sunken floor"],
)
def test_odd_clips_give_the_same_cycle(clip, degrees):
    cycle = derive_cycle(RIG, clip)
    assert cycle.end == 32
    assert (cycle.stride.distance, np.degrees(cycle.stride.direction)) == pytest.approx((1.36, degrees), rel=0.01)
    assert positions(BIPED, cycle)[:, RIG.body, 2].mean() == pytest.approx(
        positions(BIPED, WALK)[:, RIG.body, 2].mean(), abs=0.03
    )


def test_the_typed_cycle_plants_the_feet_when_they_are_down_and_looks_like_its_source():
    cycle = derive_cycle(RIG, WALK)
    held = held_mask(cycle, "foot_ik_l", np.arange(32.0))
    assert (held != (np.arange(32) < 20)).sum() <= 1
    assert np.linalg.norm(positions(BIPED, cycle) - positions(BIPED, WALK), axis=2).max() < 0.04


def test_a_capture_becomes_a_closed_cycle_on_the_spot():
    assert not measure_gait(RIG, capture()).in_place
    project, name = capture_to_cycle(BIPED.with_clip(capture()), "Take")
    cycle = project.clip(name)
    joints = positions(project, cycle)
    assert (cycle.end, cycle.stride.distance) == pytest.approx((32, 1.36), rel=1e-3)
    assert np.allclose(joints[0], joints[-1], atol=1e-6)
    assert np.abs(joints[:, RIG.body, :2]).max() < 0.1


def test_travel_moves_to_the_root_without_the_sway_and_back():
    project = BIPED.with_clip(capture())
    original = positions(project, capture())
    project, name = travel_to_root(project, "Take")
    rooted = positions(project, project.clip(name))
    assert np.allclose(rooted[:, RIG.body :], original[:, RIG.body :])
    assert np.ptp(rooted[32:-32, RIG.root, 0]) < 0.05 * np.ptp(original[:, RIG.body, 0])
    assert np.abs(rooted[:, RIG.root] - original[:, RIG.body] * [1, 1, 0]).max() < 0.08
    project, name = travel_to_hips(project, name)
    assert np.allclose(positions(project, project.clip(name)), original)


def test_a_clip_without_steps_is_refused():
    assert measure_gait(RIG, BIPED.clip("Idle")).distance == 0
    with pytest.raises(GaitError, match="Idle has no steps"):
        derive_cycle(RIG, BIPED.clip("Idle"))
    with pytest.raises(GaitError, match="no steps"):
        derive_cycle(RIG, Clip("Empty"))


def test_a_rig_without_legs_is_refused():
    with pytest.raises(GaitError, match="No legs were found"):
        add_unpack_walk(BIPED.with_character(rig=replace(RIG, legs=())), "Walk")


def test_a_range_outside_the_clip_is_refused():
    with pytest.raises(GaitError, match="from 0 to 32"):
        derive_cycle(RIG, WALK, (10, 90))


def test_a_real_capture_walks_a_circle_with_no_set_up(shared_data):
    project = open_file(shared_data / "bvh" / "cmu_07_01_walk.bvh").project
    preview = walked(*add_unpack_walk(project, choose_clip(project).name), along(np.full(600, 1.3 / 4), 0.2))
    assert not preview.notices
    assert len(preview.footprints) >= 8
    assert preview.worst_slide < 1e-4


@pytest.mark.parametrize("shift", [(0, 0, 0.2), (0.8, 0.5, 0)], ids=["raised floor", "off centre"])
def test_a_character_that_stands_elsewhere_is_brought_to_the_origin(shift):
    found = positions(BIPED, derive_cycle(RIG, replayed(np.arange(33), shift)))[:, RIG.body]
    assert np.abs(found - positions(BIPED, WALK)[:, RIG.body]).max(axis=0) == pytest.approx([0, 0, 0], abs=0.06)


def test_half_a_cycle_is_no_walk():
    with pytest.raises(GaitError, match="no steps"):
        derive_cycle(RIG, replayed(np.arange(17)))


def scaled(joint, scale):
    scales = RIG.skeleton.rest_scale.copy()
    scales[joint] = scale
    return BIPED.with_character(rig=replace(RIG, skeleton=replace(RIG.skeleton, rest_scale=scales)))


@pytest.mark.parametrize(("joint", "scale"), [(RIG.root, (-1, 1, 1)), (RIG.body, (1.03, 0.98, 1.03))])
def test_mirrored_and_squashed_rigs_do_not_slide(joint, scale):
    preview = walked(*add_unpack_walk(scaled(joint, scale), "Walk"), along(np.full(120, 1.3), 1.0))
    assert len(preview.footprints) >= 6
    assert preview.worst_slide < 1e-3
