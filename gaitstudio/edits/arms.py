"""Corrections to the arms that were recognised in a character. A side is `l` or `r`."""

from dataclasses import replace
from itertools import pairwise

from gaitstudio.errors import GaitError
from gaitstudio.model.rig import FINGERS, Arm, Rig
from gaitstudio.rig.recognition.body import body_parts, finger_from, fingers_of, make_arm


def arm_of(rig: Rig, side: str) -> Arm | None:
    return next((arm for arm in body_parts(rig).arms if arm.side == side), None)


def set_shoulder(rig: Rig, side: str, joint: int | None) -> Rig:
    """The rest of the arm is found afresh from this joint. None removes the arm."""
    return _with_arm(rig, side, None if joint is None else make_arm(rig, side, joint))


def set_clavicle(rig: Rig, side: str, joint: int | None) -> Rig:
    return _with_arm(rig, side, replace(_required(rig, side), clavicle=joint))


def set_elbow(rig: Rig, side: str, joint: int | None) -> Rig:
    """A wrist that is not below the new elbow is dropped, with its fingers."""
    arm = replace(_required(rig, side), forearm=joint)
    if joint is None or arm.hand not in rig.skeleton.descendants(joint):
        arm = replace(arm, hand=None, fingers={})
    return _with_arm(rig, side, arm)


def set_wrist(rig: Rig, side: str, joint: int | None) -> Rig:
    """The fingers are found afresh."""
    arm = _required(rig, side)
    if arm.forearm is None:
        raise GaitError("This arm has no elbow yet. Choose that before the wrist.")
    return _with_arm(rig, side, replace(arm, hand=joint, fingers={} if joint is None else fingers_of(rig, joint)))


def set_finger(rig: Rig, side: str, knuckle: int | None, finger: str) -> Rig:
    """A finger that had these joints gives them up."""
    arm, joints = _required(rig, side), () if knuckle is None else finger_from(rig, knuckle)
    fingers = {name: own for name, own in arm.fingers.items() if set(own).isdisjoint(joints)} | {finger: joints}
    return _with_arm(rig, side, replace(arm, fingers={name: fingers[name] for name in FINGERS if fingers.get(name)}))


def _required(rig: Rig, side: str) -> Arm:
    if (arm := arm_of(rig, side)) is None:
        raise GaitError("There is no arm on this side yet. Choose its shoulder first.")
    return arm


def _with_arm(rig: Rig, side: str, arm: Arm | None) -> Rig:
    """The other side's arm is dropped if this one takes its shoulder, so that two sides can change places."""
    if arm == arm_of(rig, side):
        return rig
    others = [other for other in body_parts(rig).arms if other.side != side]
    if arm is None:
        return replace(rig, arms=tuple(others))
    others = [other for other in others if other.upper != arm.upper]
    _check(rig, arm, others)
    return replace(rig, arms=tuple(sorted([*others, arm], key=lambda each: each.side)))


def _check(rig: Rig, arm: Arm, others: list[Arm]) -> None:
    skeleton, names = rig.skeleton, rig.skeleton.names
    if rig.body is None:
        raise GaitError("The character has no body yet. Add its legs, or set its body, before the arms.")
    links = [*pairwise(joint for joint in (arm.clavicle, *arm.chain) if joint is not None)]
    for above, joint in links + [(arm.chain[-1], finger[0]) for finger in arm.fingers.values()]:
        if above not in skeleton.ancestors(joint):
            raise GaitError(f"{names[joint]} does not hang from {names[above]}. Pick another joint of this arm.")
    taken = {joint: f"the leg {leg.name}" for leg in rig.legs for joint in (*leg.chain, leg.foot, *leg.toes)}
    taken |= {joint: "the other arm" for other in others for joint in other.joints}
    taken |= {above: "the trunk" for joint in taken for above in skeleton.ancestors(joint) if above not in taken}
    if (joint := next((joint for joint in arm.joints if joint in taken), -1)) >= 0:
        raise GaitError(f"{names[joint]} is part of {taken[joint]}. Pick a joint of this arm.")
