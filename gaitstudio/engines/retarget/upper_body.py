"""Turns the spine, neck, head, tail, arms and fingers.

The trunk departs from its own neutral pose as the source's does. Arms and fingers point where the source's point.
"""

import numpy as np

from gaitstudio.engines.retarget.chains import Chains
from gaitstudio.engines.retarget.neutral import Neutral, frame_of, mean_rotation
from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, cross, dot, length, smoothstep, unit
from gaitstudio.model.rig import FINGERS, Arm
from gaitstudio.rig.arm_room import arm_clearance
from gaitstudio.rig.hands import relax_fingers

AHEAD, DOWN = np.array([[1.0, 0, 0], [0, 0, -1.0]])
CLEAR_BEND_SINE = 0.35  # a joint that is bent less than this may owe the plane of its bend to the modeller's hand
USUAL_ARM_OUT_RAD = np.radians(12)
MIN_POSED_RAD, MAX_STRAIGHT_FINGER_RAD = np.radians([1, 25])


def turn_trunk(transfer: Transfer) -> None:
    ours, theirs = transfer.ours, transfer.theirs
    transfer.follow(ours["pelvis"][0], theirs["pelvis"][0])
    our_back, their_back = (side["pelvis"] + side["spine"] for side in (ours, theirs))
    transfer.follow_chain(our_back, their_back)
    our_top, their_top = (side["neck"] + side["head"] for side in (ours, theirs))
    if our_top and their_top:
        transfer.follow_back(our_back, their_back, (our_top[0], their_top[0]))
    if len(our_back) == 1 and len(transfer.target.rig.legs) == 2:  # a trunk in one piece leans as the whole back does
        body = transfer.target.rig.body
        above = body is not None and body in transfer.target.rig.skeleton.ancestors(our_back[0])
        whole = mean_rotation(np.array([transfer.source_turn(joint) for joint in their_back]))
        transfer.turns[body if body is not None and above else our_back[0]] = quat.continuous(whole)
    if theirs["head"] or theirs["neck"]:
        transfer.follow_chain(
            our_back[-1:] + ours["neck"] + ours["head"], their_back[-1:] + theirs["neck"] + theirs["head"]
        )
    if theirs["tail"]:
        transfer.follow_chain(ours["pelvis"] + ours["tail"], theirs["pelvis"] + theirs["tail"])
        for joint in ours["tail"]:  # how high a tail is carried belongs to the animal, so only its swing passes over
            own = quat.multiply(quat.inverse(transfer.turns[ours["pelvis"][0]]), transfer.turns[joint])
            transfer.turns[joint] = quat.multiply(transfer.turns[joint], quat.inverse(mean_rotation(own)))


def limb_frames(neutral: Neutral, joints: tuple[int, ...], folds_towards: Floats) -> list[Floats]:
    """For a limb's two long bones, rotations whose X is along the bone and whose Y is the hinge between them."""
    upper = unit(neutral.bone(joints[0], joints[1] if len(joints) > 1 else None))
    lower = unit(neutral.bone(joints[1], joints[2] if len(joints) > 2 else None)) if len(joints) > 1 else upper
    if not upper.any():  # a limb in one piece, which nothing follows: it points to its skin, or away from its parent
        upper = unit(_carried_by(neutral, joints[0]))
        upper = upper if upper.any() else unit(neutral.bone(int(neutral.rig.skeleton.parents[joints[0]]), joints[0]))
    if not lower.any() and len(joints) > 1:
        lower = unit(_carried_by(neutral, joints[1]))
    lower = lower if lower.any() else upper
    bend = cross(upper, lower)
    usual = cross(upper, folds_towards - 0.01 * DOWN)  # an arm that points ahead folds upwards
    hinge = bend + unit(usual) * max(CLEAR_BEND_SINE - float(length(bend)), 0.0)
    return [frame_of(upper, hinge), frame_of(lower, hinge)]


def _carried_by(neutral: Neutral, joint: int) -> Floats:
    """From a joint to the middle of its skin, or else of the joints below it. Zero if it has neither."""
    skin, skeleton = neutral.rig.skin, neutral.rig.skeleton
    if skin is not None and len(slots := np.flatnonzero(skin.slot_joints == joint)):
        mine = (np.isin(skin.slots, slots) * skin.weights).sum(axis=1) > 0.5
        if mine.any():
            middle = (skin.inverse_bind[slots[0]] @ [*skin.vertices[mine].mean(axis=0), 1])[:3]
            return quat.rotate(neutral.rotations[joint], middle)
    return (neutral.points[[joint, *skeleton.descendants(joint)]] - neutral.points[joint]).mean(axis=0)


def limb_alignments(transfer: Transfer, chain: str, folds_towards: Floats) -> list[Floats]:
    """The rotations that lay our limb's two long bones on theirs, hinge on hinge."""
    ours = limb_frames(transfer.target, transfer.ours[chain], folds_towards)
    theirs = limb_frames(transfer.source, transfer.theirs[chain], folds_towards)
    return [quat.multiply(their, quat.inverse(our)) for our, their in zip(ours, theirs, strict=True)]


def turn_arm(transfer: Transfer, side: str, spacing: float) -> None:
    ours, theirs = transfer.ours[f"arm_{side}"], transfer.theirs[f"arm_{side}"]
    if not ours or not theirs:
        return
    for our, their in zip(transfer.ours[f"clavicle_{side}"], transfer.theirs[f"clavicle_{side}"], strict=False):
        transfer.follow(our, their)
    before = set(transfer.turns)
    upper, lower = limb_alignments(transfer, f"arm_{side}", AHEAD)
    hand = _hand_alignment(transfer, side, lower)
    for our, their, alignment in zip(ours, theirs, (upper, lower, hand), strict=False):
        transfer.follow(our, their, alignment)
    for finger, leader in _finger_leaders(transfer, side).items():
        _turn_finger(transfer, transfer.ours[f"{finger}_{side}"], transfer.theirs[f"{leader}_{side}"], hand)
    spacing += max(_room(transfer.target, side) - _room(transfer.source, side), 0)
    if spacing:
        chest = transfer.turns[(transfer.ours["pelvis"] + transfer.ours["spine"])[-1]]
        along = quat.rotate(transfer.turns[ours[0]], quat.rotate(limb_frames(transfer.target, ours, AHEAD)[0], AHEAD))
        hanging = smoothstep(2 * dot(along, quat.rotate(chest, DOWN)))  # a raised arm is clear of the body
        outwards = quat.from_axis_angle(quat.rotate(chest, AHEAD), (spacing if side == "l" else -spacing) * hanging)
        for joint in transfer.turns.keys() - before:
            transfer.turns[joint] = quat.multiply(outwards, transfer.turns[joint])


def _room(neutral: Neutral, side: str) -> float:
    """The angle at which an arm hangs clear of the body. Without a skin that is taken to be a person's."""
    arm = next((arm for arm in neutral.parts.arms if arm.side == side), None)
    if arm is None or neutral.rig.skin is None or len(neutral.rig.legs) != 2:
        return USUAL_ARM_OUT_RAD
    return max(arm_clearance(neutral.rig, neutral.pose, arm, neutral.rig.forward), USUAL_ARM_OUT_RAD)


def _hand_alignment(transfer: Transfer, side: str, forearm: Floats) -> Floats:
    """By the knuckles that both hands have. Without them, each hand's neutral pose on its forearm is the same."""
    sides: list[tuple[Neutral, Chains]] = [(transfer.target, transfer.ours), (transfer.source, transfer.theirs)]
    shared = [chain for finger in FINGERS[1:] if _fingers_pair(transfer, chain := f"{finger}_{side}")]
    if not shared or any(len(chains[f"arm_{side}"]) < 3 for _, chains in sides):
        return forearm
    (our_along, our_across), (their_along, their_across) = (
        (knuckles.mean(axis=0) - neutral.points[chains[f"arm_{side}"][2]], knuckles[0] - knuckles[-1])
        for neutral, chains in sides
        for knuckles in [neutral.points[[chains[chain][0] for chain in shared]]]
    )
    if min(length(cross(our_along, our_across)), length(cross(their_along, their_across))) < TINY:
        return _aimed(forearm, our_along, their_along)
    return quat.multiply(frame_of(their_along, their_across), quat.inverse(frame_of(our_along, our_across)))


def _fingers_pair(transfer: Transfer, chain: str) -> bool:
    """A capture's finger of one joint only marks where the hand points."""
    return min(len(transfer.ours[chain]), len(transfer.theirs[chain])) > 1


def _finger_leaders(transfer: Transfer, side: str) -> dict[str, str]:
    """For each of our fingers, the source's that it follows: its namesake or, as from a mitten, the nearest."""
    theirs = {finger: joints for finger in FINGERS if len(joints := transfer.theirs[f"{finger}_{side}"]) > 1}
    if not any(_is_posed(transfer, joints) for joints in theirs.values()):
        return {}
    leaders = {"thumb": "thumb"} if "thumb" in theirs else {}
    if row := [finger for finger in FINGERS[1:] if finger in theirs]:
        for place, finger in enumerate(FINGERS[1:], 1):
            leaders[finger] = row[np.argmin([abs(FINGERS.index(other) - place) for other in row])]
    return leaders


def _is_posed(transfer: Transfer, finger: tuple[int, ...]) -> bool:
    """Captures without gloves often have fingers that stay as straight as they were built."""
    skeleton, world = transfer.source.rig.skeleton, transfer.moving.world
    for joint in finger:
        local = quat.multiply(quat.inverse(world(int(skeleton.parents[joint])).rotation), world(joint).rotation)
        if np.abs(local @ skeleton.rest_rotation[joint]).min() < np.cos(MIN_POSED_RAD / 2):
            return True
    first = unit(transfer.source.bone(finger[0], finger[1]))
    second = unit(transfer.source.bone(finger[1], next(iter(finger[2:]), None)))
    return bool(second.any() and first @ second < np.cos(MAX_STRAIGHT_FINGER_RAD))


def finish_arms(transfer: Transfer) -> None:
    """Once the turns are applied: arms that hang beside the spine join the chest, and idle fingers relax."""
    for side in "lr":
        fingers = {finger: joints for finger in FINGERS if (joints := transfer.ours[f"{finger}_{side}"])}
        if chain := transfer.ours[f"arm_{side}"]:
            top = (transfer.ours[f"clavicle_{side}"] + chain)[0]
            if (spine := transfer.ours["spine"]) and spine[0] not in transfer.target.rig.skeleton.ancestors(top):
                transfer.attach(top, spine[-1])
            idle = [finger for finger, joints in fingers.items() if joints[0] not in transfer.turns]
            arm = Arm(side, None, chain[0], None, chain[-1], fingers)
            relax_fingers(transfer.target.rig, transfer.posing, arm, idle)


def _turn_finger(transfer: Transfer, ours: tuple[int, ...], theirs: tuple[int, ...], alignment: Floats) -> None:
    for our, their, our_next, their_next in zip(ours, theirs, (*ours[1:], None), (*theirs[1:], None), strict=False):
        alignment = _aimed(alignment, transfer.target.bone(our, our_next), transfer.source.bone(their, their_next))
        transfer.follow(our, their, alignment)


def _aimed(alignment: Floats, ours: Floats, theirs: Floats) -> Floats:
    """The alignment, with the least further turn that lays our bone on theirs."""
    return quat.multiply(quat.between(quat.rotate(alignment, ours), theirs), alignment)
