"""Arms are read right whatever the clavicles, twist chains and finger names."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.model.motion import rest_matrices
from gaitstudio.rig.recognition.legs import recognise
from tests.rig.test_body_parts import STYLES, styled
from tests.support.figures import DOG, PELVIS, PLAIN_LEG, chain, halfway, nameless, skeleton_of

SEEDS = range(24)
TRUNK = [
    *PELVIS,
    *chain("pelvis", ("spine", 0, 0, 1.1), ("chest", 0, 0, 1.3), ("neck", 0, 0, 1.5), ("head", 0, 0, 1.6)),
]
FIVE = ("thumb", "index", "middle", "ring", "little")
FINGER_NAMES = [
    lambda finger, bone: f"{FIVE[finger]}_0{bone + 1}_{{}}",
    lambda finger, bone: f"CC_Base_{{}}_{('Thumb', 'Index', 'Mid', 'Ring', 'Pinky')[finger]}{bone + 1}",
    lambda finger, bone: f"{{}}_hand{('Thumb', 'Pointer', 'Middle', 'Ring', 'Pinky')[finger]}000{bone + 2}",
    lambda finger, bone: f"{{}}_{('Thumb', 'Fore', 'Middle', 'Ring', 'Small')[finger]}{bone}",
    lambda finger, bone: f"Bip01 {{}} Finger{finger}{bone or ''}",
    lambda finger, bone: f"Finger_{finger}_{bone}.{{}}" if finger else f"Thumb_{bone}.{{}}",
    lambda finger, bone: f"Bone.{10 * finger + bone:03}.{{}}",
]


def person(seed, clavicle=0.15, twists=False, finger_name=FINGER_NAMES[0]):
    """The arm hangs at any angle, and its bones vary by a fifth."""
    rng = np.random.default_rng(seed)
    drop = rng.uniform(0, 0.8)
    along, back = np.array([np.cos(drop), 0, -np.sin(drop)]), np.array([0, 1.0, 0])
    start = np.array([rng.uniform(0.01, 0.04), -0.01, 1.41])
    shoulder = start + np.array([clavicle, 0.02, 0.02])
    elbow = shoulder + rng.uniform(0.25, 0.31) * along + 0.02 * back
    wrist = elbow + rng.uniform(0.23, 0.28) * along - 0.02 * back
    joints = [("{}Shoulder", *start), ("{}Arm", *shoulder), ("{}ForeArm", *elbow), ("{}Hand", *wrist)]
    beside = []
    if twists:
        kind = seed % 3
        if kind == 0:  # in the chain
            joints.insert(3, ("{}ForeArmTwist", *halfway(elbow, wrist)))
            joints.insert(2, ("{}ArmTwist", *halfway(shoulder, elbow)))
        for number in range(rng.integers(1, 5) if kind else 0):  # beside it, and a sleeve may outreach the hand
            word, off, last = ("Twist", 0, 0.9) if kind == 1 else ("Sleeve", 0.06, rng.uniform(1.0, 2.0))
            side = off * np.array([0, np.cos(number), np.sin(number)])
            places = (halfway(elbow, wrist, share) + side for share in np.linspace(0.3, last, 3))
            beside += chain("{}ForeArm", *((f"{{}}{word}{number}{n}", *place) for n, place in enumerate(places)))
    rows = [*TRUNK, *PLAIN_LEG, *chain("chest", *joints), *beside]
    for finger in rng.permutation(5):
        knuckle = wrist + (0.09 * along + 0.02 * (finger - 2.5) * back if finger else 0.025 * (along - back))
        step = rng.uniform(0.025, 0.04) * (along if finger else (along - back) / 1.4)
        rows += chain("{}Hand", *((finger_name(finger, bone), *(knuckle + bone * step)) for bone in range(3)))
    return skeleton_of(rows, turn=rng.integers(4) * np.pi / 2, scale=rng.uniform(0.5, 2))


def assert_arms(skeleton, named=True):
    rig = recognise(skeleton if named else nameless(skeleton))
    found = [[skeleton.names[joint] for joint in (arm.clavicle, *arm.chain)] for arm in rig.arms]
    assert found == [[side + part for part in ("Shoulder", "Arm", "ForeArm", "Hand")] for side in "LR"]
    return rig


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_clavicle_of_any_length_is_not_the_upper_arm(seed, named):
    assert_arms(person(seed, clavicle=0.06 + 0.3 * seed / len(SEEDS)), named)


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", SEEDS)
def test_twist_and_sleeve_chains_do_not_hide_the_hand(seed, named):
    assert all(len(arm.fingers) == 5 for arm in assert_arms(person(seed, twists=True), named).arms)


@pytest.mark.parametrize("seed", range(3 * len(FINGER_NAMES)))
def test_fingers_keep_all_their_bones_however_they_are_named(seed):
    name = FINGER_NAMES[seed % len(FINGER_NAMES)]
    skeleton = person(seed, finger_name=name)
    for arm, side in zip(assert_arms(skeleton).arms, "LR", strict=True):
        found = {finger: [skeleton.names[joint] for joint in joints] for finger, joints in arm.fingers.items()}
        assert found == {FIVE[finger]: [name(finger, bone).format(side) for bone in range(3)] for finger in range(5)}


def stating(skeleton, **bones):
    sides = (("left", "L"), ("right", "R"))
    stated = {word + bone: skeleton.index(name.format(side)) for bone, name in bones.items() for word, side in sides}
    return recognise(replace(skeleton, human_bones=stated))


def test_what_a_file_states_comes_before_any_guess():
    skeleton = person(0)
    rig = stating(skeleton, UpperArm="{}Shoulder", LowerArm="{}Arm", Hand="{}ForeArm")
    assert [skeleton.names[joint] for joint in rig.arms[1].chain] == ["RShoulder", "RArm", "RForeArm"]
    rig = stating(skeleton, UpperLeg="thigh_{}", LowerLeg="calf_{}", Foot="ball_{}")
    assert [skeleton.names[leg.foot] for leg in rig.legs] == ["ball_L", "ball_R"]


def test_a_statement_that_is_no_chain_is_left_aside():
    skeleton = person(0)
    assert stating(skeleton, UpperArm="{}Hand", LowerArm="{}Arm", Hand="{}ForeArm").arms == recognise(skeleton).arms


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("hand_height", [0.14, 0.2, 0.3])
def test_a_dinosaur_with_long_arms_has_two_legs(hand_height, named):
    """A dog whose forelegs, still named as such, end in the air."""
    front = ("arm_{}", "forearm_{}", "front_paw_{}", "front_toe_{}")
    rows = [(*row[:4], 0.6 - (0.6 - row[4]) * (0.6 - hand_height) / 0.59) if row[0] in front else row for row in DOG]
    skeleton = skeleton_of(rows)
    rig = recognise(skeleton if named else nameless(skeleton))
    assert [leg.name for leg in rig.legs] == ["l", "r"]
    assert rest_matrices(skeleton)[[leg.foot for leg in rig.legs], 1, 3].min() > 0.3
    assert [skeleton.names[arm.hand] for arm in rig.arms] == ["front_paw_L", "front_paw_R"]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("clavicle", [0.05, 0.22, 0.28, 0.36])
def test_a_long_clavicle_is_told_without_fingers_and_in_any_style(clavicle, style, named):
    rows = [(*row[:2], row[2] + (clavicle - 0.15) * (row[2] > 0.15), *row[3:]) for row in styled(style)]
    skeleton = skeleton_of(rows)
    arm = recognise(skeleton if named else nameless(skeleton)).arms[0]
    assert [skeleton.names[joint] for joint in arm.joints] == [word.format("L") for word in STYLES[style].split()[5:]]
