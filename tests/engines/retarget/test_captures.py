"""Faults of real captures, made on our own skeletons."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.curves.build import make_curve
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, smoothstep
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.pipeline.retarget import retarget_clip
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.legs import recognise
from tests.rig.test_any_arms import person
from tests.rig.test_body_parts import ARM, styled
from tests.support.figures import ANKLE, PELVIS, chain, skeleton_of, skin_on
from tests.support.puppet import joint_places
from tests.support.rebuilt import rebuilt

SEEDS = range(5)
ACTOR = skeleton_of(styled("smpl"))
X, Y = np.eye(3)[:2]


def played(project, source, clip):
    """The result, and each joint's track by name."""
    result = retarget_clip(source, clip, project)
    places = joint_places(project.rig, result.clip)
    return result, dict(zip(project.rig.skeleton.names, places.swapaxes(0, 1), strict=True))


def lower_foot(source, clip):
    """The biped's lower ball on each frame, above where it rests."""
    at, skeleton = played(open_biped(), source, clip)[1], open_biped().rig.skeleton
    return np.minimum(at["ball_l"], at["ball_r"])[:, 2] - rest_matrices(skeleton)[skeleton.index("ball_l"), 2, 3]


def raised(source, rise):
    """The walk and run, with `rise(share of the clip)` added to its height."""
    rig, clip = source.rig, source.clip("Take")
    posing = Posing(rig.skeleton, solve_clip(rig, clip))
    posing.place(0, posing.world(0).position + np.outer(rise(np.linspace(0, 1, clip.frame_count)), UP))
    return rig, replace(clip, curves=motion_curves(rig.skeleton, posing.motion()))


def acted(frames, hips=(0, 0, 0), skeleton=ACTOR, **turns):
    """The hips' shift, and rotation vectors by joint."""
    posing = Posing(skeleton, sample_clip(skeleton, Clip(""), np.arange(float(frames))))
    posing.place(0, posing.world(0).position + hips)
    for name, vectors in turns.items():
        joint = skeleton.index(name)
        turn = quat.from_rotation_vector(np.asarray(vectors, float))
        posing.place(joint, rotation=quat.multiply(turn, posing.world(joint).rotation))
    return recognise(skeleton), Clip("Take", motion_curves(skeleton, posing.motion()), 0.0, frames - 1.0)


def bent_knees(angles):
    turns = {"thigh": -1, "calf": 2, "foot": -1}
    return {f"{joint}_{side}": np.outer(share * angles, X) for joint, share in turns.items() for side in "LR"}


def hump(share, middle, width):
    return smoothstep(2 - 2 * np.abs(share - middle) / width)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_floor_at_any_height_that_drifts_and_dips_is_level(seed):
    height, drift, depth, middle = np.random.default_rng(seed).uniform([-1, -0.06, 0.1, 0.3], [1, 0.06, 0.35, 0.6])
    source = rebuilt()
    found = lower_foot(*raised(source, lambda share: height + drift * share - depth * hump(share, middle, 0.12)))
    gaps = np.abs(found - lower_foot(source.rig, source.clip("Take")))
    assert gaps[np.abs(np.linspace(0, 1, len(gaps)) - middle) > 0.15].max() < 0.03 and found.min() > -0.03


@pytest.mark.parametrize("seed", SEEDS)
def test_a_squat_with_pinned_hips_keeps_its_feet_down(seed):
    rng, share = np.random.default_rng(seed), np.linspace(0, 1, 120)
    angles = rng.uniform(0.6, 1.2) * hump(share, rng.uniform(0.4, 1.0), rng.uniform(0.2, 0.35))
    hips = np.outer(rng.uniform(-1, 1) + rng.normal(0, 0.001, 120), UP)
    assert np.abs(lower_foot(*acted(120, hips, **bent_knees(angles)))).max() < 0.02


def test_a_jump_onto_a_box_keeps_its_flight_and_its_box():
    seconds = np.clip(np.arange(90) / 30 - 1, 0, 0.5)
    heights = 3.25 * seconds - 4.9 * seconds**2
    assert lower_foot(*acted(90, np.outer(heights, UP))) == pytest.approx(heights, abs=0.05)
    assert lower_foot(*acted(90, np.outer(heights[::-1], UP))) == pytest.approx(heights[::-1], abs=0.05)


@pytest.mark.parametrize("rest_height", [0.0, 0.96])
def test_a_fall_without_a_plant_ends_as_high_as_its_own_feet(rest_height):
    location = ACTOR.rest_location.copy()
    location[0, 2] = rest_height
    heights = 1.5 - 4.9 * (np.arange(16) / 30) ** 2
    fall = acted(16, np.outer(heights + 0.96 - rest_height, UP), replace(ACTOR, rest_location=location))
    assert lower_foot(*fall) == pytest.approx(heights, abs=0.12)


def shuffled_turn(degrees, seconds):
    angles = np.radians(degrees) * smoothstep((np.arange(30 * (seconds + 2)) / 30 - 1) / seconds)
    return acted(len(angles), pelvis=np.outer(angles, UP))


@pytest.mark.parametrize(("degrees", "seconds"), [(60, 2), (-120, 4), (170, 12)])
def test_a_slow_shuffle_glides_between_two_held_stances(degrees, seconds):
    result, at = played(open_biped(), *shuffled_turn(degrees, seconds))
    across = (at["foot_l"] - at["foot_r"]) @ [1, 1j, 0]
    assert np.angle(across[-1] / across[0], deg=True) == pytest.approx(degrees, abs=8)
    assert result.planted[[0, 20, -20, -1]].all() and result.slide < 1e-3


def test_a_shuffle_that_the_animator_marks_as_a_plant_is_held():
    rig, clip = shuffled_turn(60, 2)
    marked = clip.with_curves({"contact_l": make_curve([0.0, clip.end], [1.0, 1.0])})
    assert played(open_biped(), rig, marked)[0].planted.all(axis=0).tolist() == [True, False]


def test_a_slump_that_lasts_the_whole_clip_is_kept():
    """The legs rest splayed, so the neutral pose comes from the clip."""
    rotation, splay = ACTOR.rest_rotation.copy(), quat.from_rotation_vector(np.outer([-0.4, 0.4], Y))
    rotation[[ACTOR.index("thigh_L"), ACTOR.index("thigh_R")]] = splay
    stands = {"skeleton": replace(ACTOR, rest_rotation=rotation), "thigh_L": 0.4 * Y, "thigh_R": -0.4 * Y}

    def neck_tilt(**turns):
        at = played(open_biped(), *acted(30, **stands, **turns))[1]
        neck = next(track for name, track in at.items() if "neck" in name)
        return np.arctan2(*((at["head"] - neck)[10, 1:] * [-1, 1]))

    assert 0.6 < neck_tilt(spine3=0.5 * X, neck=0.8 * X) - neck_tilt() < 1.4


def finger_bend(at, finger):
    first, second = np.diff([at[f"{finger}_0{bone}_L"][0] for bone in (1, 2, 3)], axis=0)
    return np.degrees(np.arccos(first @ second / np.linalg.norm(first) / np.linalg.norm(second)))


@pytest.mark.parametrize("skeleton", [ACTOR, person(1)], ids=["no fingers", "fingers that never move"])
def test_hands_that_the_source_lacks_hang_relaxed(skeleton):
    at = played(Project.of(recognise(person(2))), *acted(5, skeleton=skeleton))[1]
    assert 15 < finger_bend(at, "index") < finger_bend(at, "little") < 45


def test_a_mitten_leads_all_four_fingers():
    mitten = chain("{}_wrist", *((f"Fingers{n}_{{}}", 0.82 + 0.04 * n, 0.02, 1.43) for n in range(3)))
    source = acted(5, skeleton=skeleton_of(styled("smpl") + mitten), Fingers1_L=np.radians(70) * Y)
    at = played(Project.of(recognise(person(2))), *source)[1]
    assert [finger_bend(at, finger) for finger in ("index", "ring", "little")] == pytest.approx([70] * 3, abs=3)


def test_a_toy_without_feet_bends_its_knees_and_its_arms_stay_on_its_chest():
    rows = [
        *PELVIS,
        *chain("pelvis", ("spine", 0, 0, 1.0), ("chest", 0, 0, 1.25), ("head", 0, 0, 1.6)),
        *chain("pelvis", ("arm_{}", 0.25, 0, 1.45), ("forearm_{}", 0.5, 0, 1.45)),
        *chain("pelvis", ("leg_upper_{}", 0.1, 0, 0.9), ("leg_lower_{}", 0.1, 0, 0.45)),
    ]
    skeleton = skeleton_of(rows)
    skin = skin_on(skeleton, [*range(1, len(skeleton)), *(skeleton.index(f"leg_lower_{side}") for side in "LR")])
    vertices = skin.vertices.copy()
    vertices[-2:, 2] = 0
    angles = np.full(10, 0.6)
    source = acted(10, -0.14 * UP, spine1=0.7 * X, **bent_knees(angles))
    at = played(Project.of(recognise(skeleton, replace(skin, vertices=vertices))), *source)[1]
    assert at["leg_lower_L"][5, 2] == pytest.approx(0.45 * np.cos(0.6), abs=0.04)
    assert np.linalg.norm(at["arm_L"][5] - at["chest"][5]) == pytest.approx(np.hypot(0.25, 0.2), abs=1e-3)


@pytest.mark.parametrize("style", ["unreal", "smpl"], ids=["copied by name", "by chains"])
def test_ik_bones_that_the_source_lacks_follow_the_feet_and_hands(style):
    helpers = [("ik_root", None, 0, 0, 0), ("ik_foot_{}", "ik_root", *ANKLE), ("ik_hand_{}", "ik_root", *ARM[-1])]
    project = Project.of(recognise(skeleton_of(styled("unreal") + helpers)))
    source = acted(10, np.outer(np.arange(10) / 10, Y), skeleton_of(styled(style)), pelvis=0.5 * UP, thigh_L=-0.5 * X)
    at = played(project, *source)[1]
    for joint in ("foot_L", "foot_R", "hand_L", "hand_R"):
        assert at[f"ik_{joint}"] == pytest.approx(at[joint], abs=1e-4) and np.ptp(at[joint], axis=0).max() > 0.5


def test_a_character_that_was_saved_in_mid_action_moves_as_it_was_bound():
    bound = skeleton_of(styled("unreal"))
    skin, rotation = skin_on(bound, range(len(bound))), bound.rest_rotation.copy()
    for name, angle in (("thigh_L", -1.1), ("calf_L", 1.6), ("spine_01", 0.5)):
        rotation[bound.index(name)] = quat.from_rotation_vector(angle * X)
    source = rebuilt()
    wanted, found = (
        played(Project.of(recognise(skeleton, skin)), source.rig, source.clip("Take"))[1]
        for skeleton in (bound, replace(bound, rest_rotation=rotation))
    )
    assert max(np.abs(found[name] - wanted[name]).max() for name in wanted) < 0.03


def test_a_knees_pole_under_the_foot_is_no_part_of_the_sole():
    skeleton = skeleton_of([*styled("unreal"), ("knee_{}", "foot_{}", 0.1, -0.6, 0.5)])
    fleshy = [joint for joint, name in enumerate(skeleton.names) if "knee" not in name]
    toes = recognise(skeleton, skin_on(skeleton, fleshy)).legs[0].toes
    assert [skeleton.names[joint] for joint in toes] == ["ball_L"]


def test_a_head_that_rests_backwards_looks_the_way_its_own_clips_have_it():
    skeleton = skeleton_of([*styled("unreal"), ("nose", "head", 0, 0.1, 1.62)])
    rig, own = acted(5, skeleton=skeleton, head=3.1 * UP)
    project = Project.of(replace(rig, skin=skin_on(skeleton, range(len(skeleton))))).with_clip(own)
    at = played(project, *acted(5))[1]
    assert (at["nose"] - at["head"])[0, 1] == pytest.approx(-0.1, abs=0.01)


def test_a_bent_forearm_without_a_hand_points_as_the_sources_does():
    rows = [row for row in styled("unreal") if row[0] != "hand_{}"]
    for name, y in (("thumb", 0.0), ("index", 0.03), ("ring", 0.06)):
        rows += chain("lowerarm_{}", *((f"{name}{n}_{{}}", 0.47, y, 1.13 - 0.03 * n) for n in range(2)))
    at = played(Project.of(recognise(skeleton_of(rows))), *acted(5))[1]
    assert (at["index0_L"] - at["lowerarm_L"])[0] == pytest.approx([0.3, 0, 0], abs=0.03)
