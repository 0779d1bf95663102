"""Balance, effort, stairs and skin, measured on the finished pose."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.curves.build import make_curve
from gaitstudio.edits.layers import add_offset_layer
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import DESIGNS, open_biped
from gaitstudio.jobs.shots import WalkRequest, start_stepping
from gaitstudio.maths import quat
from gaitstudio.model.follow_through import FollowThrough
from gaitstudio.model.motion import rest_matrices, rest_motion, world_matrices, world_positions
from gaitstudio.model.natural_style import STYLES
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import FootPlacement, Unpacking, UnpackSettings
from gaitstudio.pipeline.run import preview_clip, preview_walk
from gaitstudio.rig.arm_room import keep_arms_out
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts
from tests.support.shots import WALK, places, shot, solved, straight

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
WEIGHT = FollowThrough(weight=1.0)
STAND = {"pause": 1.0}


def flights(tread, rise, count=8, start=3.0, landing=3.0):
    """Rows of distance along -Y and height: up, along and down."""
    up = np.array([(start + tread * at + 1e-4 * top, rise * (at + top)) for at in range(count) for top in (0, 1)])
    return np.vstack([[-99, 0], up, up[::-1] * [-1, 1] + [2 * up[-1, 0] + landing, 0], [999, 0]])


def over(project, walk, profile):
    vertices = np.array([(x, -along, height) for along, height in profile for x in (-99.0, 99.0)])
    quads = 2 * np.arange(len(profile) - 1)[:, None, None] + np.array([[0, 2, 3], [0, 3, 1]])
    project = project.with_terrain(Terrain.of_mesh("Ground", vertices, quads.reshape(-1, 3)))
    return preview_walk(project.with_walk(replace(project.walk(walk), terrain="Ground")), walk)


def stepping(project, metres, style="plain"):
    project = project.with_path(RootPath("Way", (Waypoint((0, 0, 0)), Waypoint((0, -metres, 0)))))
    return start_stepping(project, WalkRequest(path="Way"), {"natural": STYLES[style]})


def pitch(preview):
    """Degrees by which the trunk leans towards -Y."""
    trunk = np.diff(places(preview, "pelvis", "neck_01"), axis=1)[:, 0]
    return np.degrees(np.arctan2(-trunk[:, 1], trunk[:, 2]))


def off_balance(preview):
    """The furthest, in a step, that the floor would have to push from the side of the standing foot."""
    joints = places(preview, "pelvis", "neck_01", "calf_l", "calf_r", "foot_l", "foot_r")[..., 0]
    centre, fps, misses = joints @ [0.43, 0.33, 0.1, 0.1, 0.02, 0.02], float(preview.clip.fps), []
    push = centre - 1.0 / 9.81 * np.gradient(np.gradient(centre)) * fps**2
    for plant in preview.footprints[3:-3]:
        side, rows = preview.feet.index(plant.control), np.arange(int(plant.start), int(plant.end))
        alone = rows[~preview.planted[rows, 1 - side]]
        misses.append(abs(push[alone].mean() - plant.position[0]))
    return max(misses)


def test_a_slow_walk_brings_its_weight_over_each_foot():
    plain, heavy = (solved(straight(0.4, 4.0, follow_through=each)) for each in (FollowThrough(), WEIGHT))
    assert off_balance(heavy) < 0.03 < off_balance(plain)
    assert heavy.worst_slide < 1e-4 and np.array_equal(heavy.planted, plain.planted)


def test_a_walk_at_the_cycles_own_speed_is_not_touched():
    plain, heavy = (solved(shot((0, 0), (0, -8), follow_through=each)) for each in (FollowThrough(), WEIGHT))
    assert places(heavy, "pelvis", "head") == pytest.approx(places(plain, "pelvis", "head"), abs=5e-4)


def test_a_wide_foot_has_the_weight_over_its_skin_in_slow_steps(shared_data):
    project = gs.load(shared_data / "gltf/kaykit_knight.glb")
    project, _ = gs.unpack(project, "Walking_A", [(0, 0), (0, -3)], speed=0.45, idle="Idle")
    rig, preview = project.rig, preview_walk(project, next(iter(project.walks)))
    centre = places(preview, "hips", "chest", "head").mean(axis=1)
    push = centre[:, 0] - centre[:, 2] / 9.81 * np.gradient(np.gradient(centre[:, 0])) * 30**2
    rest, inner = rig.skin.posed(rest_matrices(rig.skeleton)), slice(30, -30)
    instep = np.abs(rest[rest[:, 2] < 0.03, 0]).min()
    for own, other, side in ((0, 1, 1), (1, 0, -1)):
        assert side * push[inner][(preview.planted[:, own] & ~preview.planted[:, other])[inner]].mean() > instep


def test_a_sprint_leans_as_far_as_people_do():
    fast = {"speed": 4.0}
    leaning = pitch(solved(shot((0, 0, STAND | fast), (0, -8, fast), (0, -16, STAND | fast), follow_through=WEIGHT)))
    assert 20 < leaning.max() < 40 and -25 < leaning.min() < -7 and leaning.argmax() < leaning.argmin()


def test_a_sprinter_who_lands_at_full_stretch_does_not_crouch_for_it(shared_data):
    project = gs.load(shared_data / "gltf/m2m_human_base.glb")
    own = places(preview_clip(project, "Sprint_Loop"), "DEF-hips")[:, 0, 2]
    project, _ = gs.unpack(project, "Sprint_Loop", [(0, 0), (0, -12)], all_gaits=False)
    heights = places(preview_walk(project, next(iter(project.walks))), "DEF-hips")[:, 0, 2]
    assert own.min() - heights.min() < 0.08


@pytest.mark.parametrize("metres", [3.0, 3.35])
def test_the_hips_do_not_sag_at_a_stop_in_a_staggered_idle(shared_data, metres):
    project = gs.load(shared_data / "gltf/m2m_human_base.glb")
    path = [{"position": (0, 0)} | STAND, {"position": (0, -metres)} | STAND]
    project, _ = gs.unpack(project, "Walk_Loop", path, idle="Idle_Loop")
    heights = places(preview_walk(project, next(iter(project.walks))), "DEF-hips")[:, 0, 2]
    assert np.median(heights) - heights.min() < 0.06


@pytest.mark.parametrize(("tread", "rise", "start"), [(0.3, 0.16, 3.0), (0.27, 0.18, 3.2), (0.42, 0.13, 3.1)])
def test_stairs_are_taken_a_tread_a_step_and_no_quicker_than_the_level(tread, rise, start):
    preview = over(shot((0, 0), (0, -15), follow_through=WEIGHT), WALK, flights(tread, rise, start=start))
    plants = sorted(preview.footprints, key=lambda plant: plant.start)
    rises = np.round(np.diff([plant.position[2] for plant in plants]) / rise)
    assert "".join(" +-"[int(each)] for each in rises if abs(each) < 2).split() == ["+" * 8, "-" * 8]
    times = np.diff([plant.start for plant in plants])
    assert np.median(times[rises != 0]) > 0.9 * np.median(times[rises == 0]) and preview.worst_slide < 1e-3


def climbed(file, clip, tread, rise):
    """A character's walk over stairs that are sized in legs, and in legs its hips' and its ankles' places."""
    project = gs.load(file)
    rig, leg = project.rig, project.rig.leg_length
    way = RootPath("Way", (Waypoint((0, 0, 0)), Waypoint((0, -(12 + 14 * tread) * leg, 0))))
    preview = over(*add_unpack_walk(project.with_path(way), clip, "Way"), leg * flights(tread, rise))
    joints = zip(*((each.chain[0], each.foot) for each in rig.legs), strict=True)
    hips, ankles = (world_positions(rig.skeleton, preview.motion, each) / leg for each in joints)
    return preview, hips.mean(axis=1), ankles


def test_feet_longer_than_the_treads_neither_lunge_nor_crouch(shared_data):
    preview, hips, ankles = climbed(shared_data / "gltf/kaykit_knight.glb", "Walking_A", 0.3, 0.16)
    plants = sorted(preview.footprints, key=lambda plant: plant.start)
    prints = np.array(
        [ankles[round(0.7 * at.start + 0.3 * at.end), preview.feet.index(at.control)] for at in plants[1:-1]]
    )
    steps = np.diff(prints, axis=0)
    assert -steps[steps[:, 2] > 0.1, 1].min() < 1.7 * 0.3
    along = -hips[:, 1]
    heights = hips[:, 2] - np.interp(along, -prints[:, 1], prints[:, 2])
    assert heights[along < 2].mean() - heights[(along > 3.3) & (along < 4.8)].mean() < 0.1


def test_a_high_ankle_lands_within_reach_going_down(shared_data):
    preview, hips, _ = climbed(shared_data / "gltf/m2m_kaiju.glb", "Walk", 0.5, 0.14)
    heights = hips[:, 2] - preview.track.position[:, 2] / preview.rig.leg_length
    assert np.median(heights) - heights.min() < 0.25


def test_giant_stairs_are_not_taken_in_slow_motion():
    preview = over(shot((0, 0), (0, -12)), WALK, flights(0.52, 0.33, count=5, landing=2.0))
    steps = np.diff(sorted(plant.start for plant in preview.footprints)[2:])
    assert steps.max() < 1.7 * steps.min()


def test_the_trunk_leans_into_a_climb_and_hardly_at_all_going_down():
    preview = over(shot((0, 0), (0, -15), follow_through=WEIGHT), WALK, flights(0.3, 0.16))
    along, leaning = -preview.track.position[:, 1], pitch(preview)
    level, up, down = (leaning[np.abs(along - middle) < 0.5].mean() for middle in (13.5, 4.1, 9.2))
    assert 7 < up - level < 15 and abs(down - level) < 5


def test_a_stated_speed_and_feet_as_keyed_keep_their_pace_on_stairs():
    as_keyed = Unpacking(UnpackSettings(placement=FootPlacement.AS_KEYED))
    for project in (straight(1.0, 15.0), shot((0, 0), (0, -15), movement=as_keyed)):
        assert len(over(project, WALK, flights(0.3, 0.16)).track) == len(solved(project).track)


def test_four_legs_pitch_with_a_ramp_and_fold_no_more_than_on_the_level():
    project, walk = stepping(Project.of(build_creature(DESIGNS["Quadruped"])), 9.0)
    preview, rig = over(project, walk, np.array([(-99, 0), (3, 0), (13, 10 * np.tan(np.radians(20)))])), project.rig
    hips, feet = (
        world_positions(rig.skeleton, preview.motion, joints)
        for joints in zip(*((leg.chain[0], leg.foot) for leg in rig.legs), strict=True)
    )
    spans, along = np.where(preview.planted, np.linalg.norm(hips - feet, axis=2), np.inf), -hips[:, 0, 1]
    assert (spans[along > 5].min(axis=0) > 0.9 * spans[along < 1.5].min(axis=0)).all()
    climbing = hips[along > 5].reshape(-1, 4, 3)
    assert np.degrees(np.arctan(np.ptp(climbing[..., 2], axis=1) / np.ptp(climbing[..., 1], axis=1))).mean() > 15


def test_a_body_rises_on_stairs_before_its_hocks_shut(shared_data):
    project = gs.load(shared_data / "gltf/m2m_dragon.glb")
    rig, way = project.rig, RootPath("Way", (Waypoint((0, 0, 0)), Waypoint((0, -7, 0))))
    preview = over(*add_unpack_walk(project.with_path(way), "Walk", "Way"), flights(0.35, 0.17, count=6))
    for leg in (leg for leg in rig.legs if len(leg.chain) == 3):
        bones = np.diff(world_positions(rig.skeleton, preview.motion, [*leg.chain, leg.foot]), axis=1)
        bones /= np.linalg.norm(bones, axis=2, keepdims=True)
        bends = np.degrees(np.arccos((bones[:, 1:] * bones[:, :-1]).sum(axis=2)))
        assert bends.max() < 163 and np.abs(np.diff(bends, axis=0)).max() < 25


@pytest.mark.parametrize(("file", "part"), [("m2m_spider", "spine"), ("quaternius_trex", "Tail")])
def test_a_belly_and_a_tail_stay_out_of_the_stairs(shared_data, file, part):
    project = gs.load(shared_data / f"gltf/{file}.glb")
    rig, leg = project.rig, project.rig.leg_length
    profile = leg * flights(0.5, 0.14, count=6)
    preview = over(*stepping(project, 17 * leg), profile)
    owners = rig.skin.slot_joints[rig.skin.slots[np.arange(len(rig.skin.slots)), rig.skin.weights.argmax(axis=1)]]
    own = np.array([part in name for name in rig.skeleton.names])[owners]
    poses = world_matrices(rig.skeleton, preview.motion.take(slice(None, None, len(preview.motion) // 60)))
    points = np.array([rig.skin.posed(pose)[own] for pose in poses])
    ground = np.min([np.interp(nudge * leg - points[..., 1], *profile.T) for nudge in (-0.02, 0.02)], axis=0)
    assert (ground - points[..., 2]).max() < 0.03 * leg


def test_a_tail_is_lifted_from_its_base_and_does_not_curl_up(shared_data):
    project = gs.load(shared_data / "gltf/m2m_kaiju.glb")
    leg, profile = project.rig.leg_length, project.rig.leg_length * flights(0.5, 0.14, count=6)
    way = RootPath("Way", (Waypoint((0, 0, 0)), Waypoint((0, -15 * leg, 0))))
    preview = over(*add_unpack_walk(project.with_path(way), "Walk", "Way"), profile)
    tail = world_positions(project.rig.skeleton, preview.motion, body_parts(project.rig).tail)
    assert (tail[..., 2] - np.interp(-tail[..., 1], *profile.T)).min() > 0.03 * leg
    tip = tail[:, -1] - tail[:, -2]
    assert np.degrees(np.arctan2(tip[:, 2], np.linalg.norm(tip[:, :2], axis=1))).max() < 50


def lowest_gear(project):
    """On each frame of the knight's walk, the least height of his swords and shields."""
    rig, preview = project.rig, preview_walk(project, next(iter(project.walks)))
    gear = np.concatenate([np.r_[mesh.vertices] for mesh in rig.skin.meshes if "Knight" not in mesh.name])
    return np.array([rig.skin.posed(pose)[gear, 2].min() for pose in world_matrices(rig.skeleton, preview.motion)])


def test_a_sword_stays_out_of_the_floor_in_a_jumps_crouch(shared_data):
    path = [{"position": (0, 0), "pause": 0.7, "jump": True}, {"position": (0, -1.2), "pause": 0.7}]
    path = [{"position": (0, 0.5)}, *path]
    project, _ = gs.unpack(gs.load(shared_data / "gltf/kaykit_knight.glb"), "Walking_A", path, idle="Idle")
    assert -0.01 < lowest_gear(project).min() < 0.05


def test_a_sword_that_its_animator_carries_low_is_left_there(shared_data):
    project, _ = gs.unpack(gs.load(shared_data / "gltf/kaykit_knight.glb"), "Walking_Backwards", [(0, 0), (0, -3)])
    preview = preview_walk(project, next(iter(project.walks)))
    arms = [name for name in preview.clip.curves if name.startswith("upperarm")]
    assert arms and all(preview.clip.curves[name] is preview.unlayered.curves[name] for name in arms)


def test_a_diagonal_capture_faces_a_stated_heading_and_clears_the_floor_with_its_sword(shared_data):
    project = gs.load(shared_data / "gltf/kaykit_knight.glb", add=[shared_data / "captures/Male1_B3_Walk.bvh"])
    project, _ = gs.unpack(project, "Male1_B3_Walk", [{"position": (0, y), "heading": 0} for y in (0, -2)])
    preview = preview_walk(project, next(iter(project.walks)))
    x, y, _ = np.diff(places(preview, "upperleg.r", "upperleg.l"), axis=1).mean(axis=(0, 1))
    assert abs(np.degrees(np.arctan2(y, x))) < 10 and preview.worst_slide < 1e-3
    assert lowest_gear(project).min() > -0.01


def test_the_stifles_of_a_sneaking_horse_point_forward(shared_data):
    preview = preview_walk(*stepping(gs.load(shared_data / "gltf/m2m_horse.glb"), 3.0, "sneak"))
    thigh, shin = np.diff(
        places(preview, *(f"back_leg_{part}_l" for part in ("upper", "lower", "ankle"))), axis=1
    ).swapaxes(0, 1)
    assert np.cross(thigh, shin)[:, 0].min() > 0


def test_arms_hang_further_out_from_a_wider_body():
    def hands_apart(widening):
        rig = open_biped().rig
        vertices, rest = rig.skin.vertices.copy(), rig.skin.posed(rest_matrices(rig.skeleton))
        belly = (np.abs(rest[:, 0]) < 0.2) & (np.abs(rest[:, 2] - 1.05) < 0.12)
        vertices[belly, 0] *= widening
        project = Project.of(replace(rig, skin=replace(rig.skin, vertices=vertices)))
        hands = places(preview_walk(*stepping(project, 2.0)), "hand_l", "hand_r")
        return np.ptp(hands[..., 0], axis=1).min() / 2, widening * rest[belly, 0].max()

    (slim, _), (wide, belly) = hands_apart(1.0), hands_apart(2.4)
    assert slim < belly < wide


def test_an_arm_that_crosses_the_body_stays_in_front_of_a_deep_belly():
    rig = open_biped().rig
    vertices, rest = rig.skin.vertices.copy(), rig.skin.posed(rest_matrices(rig.skeleton))
    belly = (np.abs(rest[:, 0]) < 0.2) & (np.abs(rest[:, 2] - 1.1) < 0.2)
    vertices[belly, 2] *= 2.2  # the skin is bound with Y up
    rig, standing = replace(rig, skin=replace(rig.skin, vertices=vertices)), rest_motion(rig.skeleton)
    posing, arms = Posing(rig.skeleton, standing), {arm.side: arm for arm in body_parts(rig).arms}
    for joint, end, way in zip(arms["l"].chain, arms["l"].chain[1:], ([0.1, -0.2, -1], [-1, -0.5, 0]), strict=False):
        bone = posing.world(end).position - posing.world(joint).position
        posing.place(joint, rotation=quat.multiply(quat.between(bone, np.array(way)), posing.world(joint).rotation))
    front, (left, right) = 2.2 * rest[belly, 1].min(), (posing.world(arms[side].hand).position[0] for side in "lr")
    keep_arms_out(rig, standing, posing)
    assert front - 0.08 < posing.world(arms["l"].hand).position[0, 1] < front + 0.05 < left[1] - 0.05
    assert posing.world(arms["r"].hand).position[0] == pytest.approx(right)


@pytest.mark.parametrize("in_the_cycle", [False, True])
def test_a_short_leg_raises_its_foot_as_far_as_she_asks(shared_data, in_the_cycle):
    project = gs.load(shared_data / "gltf/kaykit_knight.glb")
    project = project.with_path(RootPath("Way", (Waypoint((0, 0, 0)), Waypoint((0, -4, 0)))))
    project, walk = add_unpack_walk(project, "Walking_A", "Way")
    before, leg = preview_walk(project, walk), project.rig.legs[0]
    name, plants = f"{leg.control}.location.z", [each for each in before.footprints if each.control == leg.control]
    frame = round((plants[1].end + plants[2].start) / 2)
    if in_the_cycle:
        clip = project.clip(project.walk(walk).clip)
        curve = clip.curves[name]
        curve = replace(curve, values=curve.values + 0.1 * (curve.types == 0) * (curve.values > 1e-3))
    else:
        project, layer = add_offset_layer(project, walk, before.clip)
        clip, curve = project.clip(layer), make_curve([frame - 6, frame, frame + 6], [0, 0.1, 0])
    after = preview_walk(project.with_clip(clip.with_curves({name: curve})), walk)
    heights = [world_positions(project.rig.skeleton, each.motion, [leg.foot])[frame, 0, 2] for each in (before, after)]
    assert heights[1] - heights[0] == pytest.approx(0.1, abs=0.005)
