"""The limbs that a file states, as a VRM does. A statement that the skeleton does not bear out is left aside."""

from itertools import pairwise

from gaitstudio.model.rig import FINGERS, Arm
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.recognition.limbs import FoundLeg

SIDES = {"l": "left", "r": "right"}
THUMB_BONES, FINGER_BONES = ("Metacarpal", "Proximal", "Distal"), ("Proximal", "Intermediate", "Distal")


def stated_chain(skeleton: Skeleton, *bones: str) -> tuple[int, ...]:
    """The joints of those bones that are stated, if each hangs from the one before."""
    joints = tuple(skeleton.human_bones[bone] for bone in bones if bone in skeleton.human_bones)
    return joints if all(above in skeleton.ancestors(joint) for above, joint in pairwise(joints)) else ()


def _pair(skeleton: Skeleton, *bones: str) -> list[tuple[int, ...]]:
    """The left chain and the right, if both are whole and they share no joint."""
    left, right = (stated_chain(skeleton, *(side + bone for bone in bones)) for side in SIDES.values())
    return [left, right] if len({*left, *right}) == 2 * len(bones) else []


def stated_legs(skeleton: Skeleton) -> list[FoundLeg]:
    """The left and the right, or none."""
    legs = []
    for side, (hip, knee, foot) in zip(SIDES.values(), _pair(skeleton, "UpperLeg", "LowerLeg", "Foot"), strict=False):
        toes = stated_chain(skeleton, side + "Foot", side + "Toes")[1:]
        legs.append(FoundLeg((hip, knee, foot, *toes), (hip, knee), foot))
    return legs


def stated_arms(skeleton: Skeleton) -> tuple[Arm, ...]:
    """The left and the right, or none."""
    arms = []
    for (letter, side), chain in zip(SIDES.items(), _pair(skeleton, "UpperArm", "LowerArm", "Hand"), strict=False):
        clavicle = stated_chain(skeleton, side + "Shoulder", side + "UpperArm")[:-1]
        fingers = {}
        for finger in FINGERS:
            bones = (side + finger.title() + bone for bone in (THUMB_BONES if finger == "thumb" else FINGER_BONES))
            if joints := stated_chain(skeleton, side + "Hand", *bones)[1:]:
                fingers[finger] = joints
        arms.append(Arm(letter, next(iter(clavicle), None), chain[0], chain[1], chain[2], fingers))
    return tuple(arms)
