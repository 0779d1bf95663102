"""What locks and the ground do to a cycle makes no knee pop, no ankle jolt and no foot hover, on any rig."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import quat
from gaitstudio.model.follow_through import FollowThrough
from gaitstudio.model.motion import rest_motion, world_matrices, world_positions
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.footprints import SoleOutline, place_on_ground
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.travel import hips_and_head, own_facing
from tests.support.soles import sole_track
from tests.support.walking import along, walked


def profile(corners):
    """Ground with these (distance along -Y, height) corners."""
    vertices = np.array([(x, -distance, height) for distance, height in corners for x in (-20, 20)], dtype=float)
    rows = [row for i in range(0, len(vertices) - 2, 2) for row in ((i, i + 2, i + 1), (i + 1, i + 2, i + 3))]
    return Terrain.of_mesh("Ground", vertices, np.array(rows))


@cache
def read(path):
    return open_file(path, ReadOptions(fps=Fraction(30))).project


@pytest.fixture
def opened(shared_data):
    return lambda name: read(shared_data / "gltf" / f"{name}.glb")


def walk_over(project, clip, corners=None, pace=1.0):
    """Twelve legs of walking, over `corners` that are given in legs."""
    project, name = add_unpack_walk(project, clip)
    cycle, size = project.clip(project.walk(name).clip), project.rig.leg_length
    speed = pace * cycle.stride.distance / (cycle.end - cycle.start) * 30
    walk = replace(project.walk(name), follow_through=FollowThrough.all_at(0))
    if corners is not None:
        project, walk = project.with_terrain(profile(size * np.array(corners))), replace(walk, terrain="Ground")
    return walked(project.with_walk(walk), name, along(np.full(round(12 * size / speed * 30), speed)))


def abruptness(rig, motion):
    """The most degrees that a knee turns in a frame, and the largest second difference of an ankle, in legs."""
    places = world_positions(rig.skeleton, motion)
    hips, knees, ankles = (places[:, [(*leg.chain, leg.foot)[at] for leg in rig.legs]] for at in range(3))
    thighs, shins = knees - hips, ankles - knees
    bends = np.degrees(np.arctan2(np.linalg.norm(np.cross(thighs, shins), axis=2), (thighs * shins).sum(axis=2)))
    jolt = np.linalg.norm(np.diff(ankles, 2, axis=0), axis=2).max() / rig.leg_length
    return np.abs(np.diff(bends, axis=0)).max(), jolt


def stairs(start):
    down = [(start + 0.5 * step + 1e-4 * edge, -0.14 * (step + edge)) for step in range(18) for edge in (0, 1)]
    return [(-5, 0), *down, (20, down[-1][1])]


@pytest.mark.parametrize("start", [1.0, 1.2])
@pytest.mark.parametrize(("name", "clip"), [("kaykit_knight", "Walking_C"), ("RobotExpressive", "Walking")])
def test_a_foot_that_is_longer_than_a_tread_comes_down_stairs_little_harder_than_its_cycle(opened, name, clip, start):
    project = opened(name)
    own_knee, own_ankle = abruptness(project.rig, solve_clip(project.rig, project.clip(clip)))
    knee, ankle = abruptness(project.rig, walk_over(project, clip, stairs(start), 0.6).motion)
    assert knee < 1.3 * own_knee + 5 and ankle < 1.3 * own_ankle + 0.015


def test_a_knee_does_not_snap_straight_on_a_ramp(opened):
    project = opened("kaykit_knight")
    own = abruptness(project.rig, solve_clip(project.rig, project.clip("Running_A")))[0]
    ramp = [(-5, 0), (1, 0), (6, 1.35), (7, 1.35), (12, 0), (20, 0)]
    assert abruptness(project.rig, walk_over(project, "Running_A", ramp).motion)[0] < 1.5 * own


@pytest.mark.parametrize("start", [1.0, 1.3, 1.6])
def test_toes_do_not_prop_up_a_foot_that_may_not_roll(opened, start):
    project = opened("kaykit_knight")
    rig, corners = project.rig, np.array([(-5, 0), *((start + 2 * i, 0.4 * (i % 2)) for i in range(7)), (20, 0)])
    preview = walk_over(project, "Walking_A", corners)
    for leg, held in zip(rig.legs, preview.planted.T, strict=True):
        sole = sole_track(rig.skeleton, preview.motion, preview.clip.soles[leg.control])[held] / rig.leg_length
        assert (sole[..., 2] - np.interp(-sole[..., 1], *corners.T)).min(axis=1).max() < 0.008


def test_a_long_sole_is_pressed_into_a_crest_until_its_ends_touch():
    way = np.linspace(-1, 1, 101)
    ground = ground_of(profile(np.column_stack([way, -0.15 * way**2])))
    sole = SoleOutline(yaw=np.pi / 2, half_length=0.3, half_width=0.1)
    assert place_on_ground(ground, np.zeros((1, 3)), np.zeros(1), sole, 1.0)[0][0, 2] == pytest.approx(
        -0.15 * 0.3**2, abs=1e-3
    )


def test_a_head_that_rests_back_to_front_does_not_turn_the_character():
    project = open_biped()
    rig = project.rig
    rest = Posing(rig.skeleton, rest_motion(rig.skeleton))
    rest.carry(hips_and_head(rig)[1], np.zeros(3), quat.from_yaw(np.array(3.05)))
    assert own_facing(rig, Posing(rig.skeleton, solve_clip(rig, project.clip("Walk"))), usual=rest) == 0


def test_a_leg_that_the_animator_stretched_is_no_fault(opened):
    assert not walk_over(opened("quaternius_triceratops"), "Armature|Triceratops_Run").notices


def test_closing_a_loop_does_not_part_a_loose_foot_from_its_shin(opened):
    project = opened("RobotExpressive")  # 23 frames at 24 a second are no whole number at 30

    def gaps(motion):
        world = world_matrices(project.rig.skeleton, motion)[..., :3, 3]
        return np.linalg.norm([world[:, leg.foot] - world[:, leg.chain[-1]] for leg in project.rig.legs], axis=2)

    own, found = gaps(solve_clip(project.rig, project.clip("Walking"))), gaps(walk_over(project, "Walking").motion)
    assert own.min() - 0.002 < found.min() and found.max() < own.max() + 0.002
