"""What locks and the ground do to a cycle makes no knee pop, no ankle jolt and no foot hover, on any rig."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.engines.contacts.auto import detect
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import quat
from gaitstudio.model.follow_through import FollowThrough
from gaitstudio.model.motion import rest_matrices, rest_motion, world_matrices, world_positions
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.terrain import Terrain
from gaitstudio.rig.footprints import SoleOutline, place_on_ground
from gaitstudio.rig.ground import ground_of
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.travel import hips_and_head, own_facing
from tests.support.soles import sole_track
from tests.support.walking import along, walked

RAMP = [(-5, 0), (1, 0), (6, 1.35), (7, 1.35), (12, 0), (20, 0)]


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
    jolt = np.linalg.norm(np.diff(places[:, [leg.foot for leg in rig.legs]], 2, axis=0), axis=2).max() / rig.leg_length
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
    assert abruptness(project.rig, walk_over(project, "Running_A", RAMP).motion)[0] < 1.5 * own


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


def flight():
    up = [(1 + 0.5 * step + 1e-4 * edge, 0.14 * (step + edge)) for step in range(7) for edge in (0, 1)]
    return [(-5, 0), *up, *((11 - distance, height) for distance, height in up[::-1]), (20, 0)]


@pytest.mark.parametrize(
    ("name", "clip", "corners", "pace"),
    [
        pytest.param("m2m_horse", "Trot", RAMP, 1.0, id="a hoof that flicks"),
        pytest.param("quaternius_walker", "CharacterArmature|Walk", RAMP, 1.0, id="a foot that is eased by eye"),
        pytest.param("m2m_bird", "Walk", flight(), 0.6, id="a plant too brief to lower a heel"),
        pytest.param("m2m_dragon", "Walk", flight(), 0.6, id="a riser just ahead of the toes"),
        pytest.param("m2m_kaiju", "Walk", flight(), 0.6, id="a heel that lands in a riser"),
    ],
)
def test_an_ankle_jolts_little_more_than_in_its_cycle(opened, name, clip, corners, pace):
    project = opened(name)
    own = abruptness(project.rig, solve_clip(project.rig, project.clip(clip)))[1]
    assert abruptness(project.rig, walk_over(project, clip, corners, pace).motion)[1] < 1.3 * own + 0.028


def test_a_foot_that_lingers_on_the_floor_is_not_held_out_of_reach():
    """On the spot it slides back at the belt's speed, and then at a tenth of that for six frames before it lifts."""
    back = np.r_[np.linspace(0.4, -0.4, 21), np.linspace(-0.404, -0.424, 6), np.linspace(-0.424, 0.4, 15)[1:-1]]
    height = np.r_[np.zeros(27), 0.15 * np.sin(np.linspace(0, np.pi, 15)[1:-1])]
    foot = np.column_stack([back, 0 * back, height])[:, None]
    hips = np.tile([0.0, 0.0, 0.9], (len(foot), 1))
    down = detect([foot, np.roll(foot, 20, axis=0)], 30.0, 1.0, loop=True, body=hips).planted[:, 0]
    assert down[1:21].all() and not down[24:].any()  # by then it has skated 14 cm


def test_a_target_that_leaves_its_shin_does_not_leave_the_leg_in_the_air(opened):
    """The robot with his feet weighted to his shins, and foot joints that overshoot, as baked IK targets do."""
    project = opened("RobotExpressive")
    rig, clip = project.rig, project.clip("Walking")
    shins = np.arange(len(rig.skeleton))
    posing = Posing(rig.skeleton, solve_clip(rig, clip))
    for leg in rig.legs:
        shins[[leg.foot, *leg.toes]] = leg.chain[-1]
        place = posing.world(leg.foot).position
        behind = np.maximum(place[:, 1] - place[:, 1].mean(), 0)
        posing.place(leg.foot, place + np.outer(behind, [0, 0.5, 0]))
    rest, skin = rest_matrices(rig.skeleton), rig.skin
    binds = np.linalg.inv(rest[shins[skin.slot_joints]]) @ rest[skin.slot_joints] @ skin.inverse_bind
    rig = replace(rig, skin=replace(skin, slot_joints=shins[skin.slot_joints], inverse_bind=binds))
    clip = replace(clip, curves=motion_curves(rig.skeleton, posing.motion()))
    world = world_positions(rig.skeleton, walk_over(project.with_character(rig=rig).with_clip(clip), "Walking").motion)
    for leg in rig.legs:
        assert np.ptp(np.linalg.norm(world[:, leg.foot] - world[:, leg.chain[-1]], axis=1)) < 1e-3 * rig.leg_length
