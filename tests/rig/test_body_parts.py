from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.model.rig import Rig
from gaitstudio.rig.recognition.body import BodyParts, body_parts
from gaitstudio.rig.recognition.legs import recognise
from tests.support import figures
from tests.support.figures import chain, leg, nameless, skeleton_of

ARM = (0.04, 0, 1.42), (0.19, 0.02, 1.43), (0.47, 0.03, 1.43), (0.73, 0.02, 1.43)
TRUNK = (0, 0, 0.96), (0, 0, 1.1), (0, 0, 1.3), (0, 0, 1.5), (0, 0, 1.59)
# Pelvis, spine, chest, neck and head; then clavicle, upper arm, forearm and hand.
STYLES = {
    "mixamo": "Hips Spine Spine2 Neck Head {}Shoulder {}Arm {}ForeArm {}Hand",
    "unreal": "pelvis spine_01 spine_02 neck_01 head clavicle_{} upperarm_{} lowerarm_{} hand_{}",
    "rigify": "spine spine.001 spine.003 spine.004 spine.006 shoulder.{} upper_arm.{} forearm.{} hand.{}",
    "vrm": "J_C_Hips J_C_Spine J_C_Chest J_C_Neck J_C_Head J_{}_Shoulder J_{}_UpperArm J_{}_LowerArm J_{}_Hand",
    "daz": "hip abdomenLower chestUpper neckLower head {}Collar {}ShldrBend {}ForearmBend {}Hand",
    "creator": "CC_Hip Waist Spine02 CC_NeckTwist01 CC_Head CC_{}_Clavicle CC_{}_Upperarm CC_{}_Forearm CC_{}_Hand",
    "xsens": "Hips Chest Chest4 Neck Head {}Collar {}Shoulder {}Elbow {}Wrist",
    "smpl": "pelvis spine1 spine3 neck head {}_collar {}_shoulder {}_elbow {}_wrist",
}


def styled(style):
    words = STYLES[style].split()
    return [
        *chain(None, *((name, *place) for name, place in zip(words, TRUNK, strict=False))),
        *chain(words[2], *((name, *place) for name, place in zip(words[5:], ARM, strict=True))),
        *leg(words[0], "thigh_{}", "calf_{}", "foot_{}", "ball_{}"),
    ]


def parts_of(rows, named=True, **placing):
    skeleton = skeleton_of(rows, **placing)
    parts = body_parts(recognise(skeleton if named else nameless(skeleton)))
    return parts, lambda *joints: [skeleton.names[joint] for joint in joints]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("style", STYLES)
def test_the_usual_skeletons_are_read_with_or_without_their_names(style, named):
    parts, names = parts_of(styled(style), named, turn=np.pi / 2, scale=40.0)
    words = STYLES[style].split()
    assert names(parts.pelvis, *parts.spine, *parts.neck, parts.head) == words[:5]
    assert len(parts.neck) == 1 and not parts.tail
    for arm, side in zip(parts.arms, "LR", strict=True):
        assert names(arm.clavicle, *arm.chain) == [word.format(side) for word in words[5:]]


@pytest.mark.parametrize("named", [True, False])
def test_twist_joints_within_the_arm_are_passed_over(named):
    clavicle, shoulder, elbow, wrist = ARM
    places = clavicle, shoulder, figures.halfway(shoulder, elbow), elbow, figures.halfway(elbow, wrist), wrist
    words = ["{}Collar", "{}ShldrBend", "{}ShldrTwist", "{}ForearmBend", "{}ForearmTwist", "{}Hand"]
    rows = [row for row in styled("daz") if row[0] not in words]
    parts, names = parts_of(rows + chain("chestUpper", *((w, *p) for w, p in zip(words, places, strict=True))), named)
    assert names(*parts.arms[0].chain) == ["LShldrBend", "LForearmBend", "LHand"]


def test_nameless_fingers_are_counted_from_the_thumb():
    rows = styled("unreal")
    for finger, y in (("c", 0.03), ("a", -0.01), ("d", 0.05), ("b", 0.01)):
        rows += chain("hand_{}", *((f"{finger}{n}_{{}}", 0.82 + 0.03 * n, y, 1.43) for n in range(4)))
    rows += chain("hand_{}", *((f"t{n}_{{}}", 0.75 + 0.02 * n, -0.01 - 0.02 * n, 1.42) for n in range(3)))
    parts, names = parts_of(rows, named=False)
    fingers = {finger: names(*joints) for finger, joints in parts.arms[1].fingers.items()}
    assert [joints[0] for joints in fingers.values()] == ["t0_R", "a0_R", "b0_R", "c0_R", "d0_R"]
    assert fingers["little"] == ["d0_R", "d1_R", "d2_R"]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("rows", [figures.DEMON, figures.LONG_HAIR], ids=["wings", "hair"])
def test_wings_and_hair_are_not_arms(rows, named):
    parts, names = parts_of(rows, named)
    assert names(*parts.arms[0].chain, parts.head) == ["arm_L", "elbow_L", "hand_L", "head"]


@pytest.mark.parametrize("named", [True, False])
def test_a_dog_has_a_tail_and_no_arms(named):
    parts, names = parts_of(figures.DOG, named)
    assert names(parts.pelvis, *parts.spine, parts.head) == ["hips", "spine", "chest", "head"]
    assert names(*parts.tail) == ["tail1", "tail2", "tail3"] and not parts.arms


def test_a_rig_without_a_body_has_no_parts():
    assert body_parts(Rig()) == body_parts(replace(Rig(), skeleton=skeleton_of(figures.PELVIS))) == BodyParts()
