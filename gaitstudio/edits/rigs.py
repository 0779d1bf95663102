"""Corrections to what was recognised in a character. Legs are given by their place in `Rig.legs`."""

from dataclasses import replace

import numpy as np

from gaitstudio.edits.key_selection import check_number
from gaitstudio.errors import GaitError
from gaitstudio.maths.quat import wrapped
from gaitstudio.model.project import free_name
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL, Leg, Rig
from gaitstudio.rig.recognition.legs import make_leg, with_legs


def add_leg(rig: Rig, foot: int) -> Rig:
    leg = make_leg(rig, foot)
    if any(leg.name == other.name for other in rig.legs):
        raise GaitError(
            f"{rig.skeleton.names[foot]} is part of the leg {leg.name} already. Pick the foot of another limb."
        )
    return with_legs(rig, [*rig.legs, leg])


def remove_leg(rig: Rig, index: int) -> Rig:
    return with_legs(rig, _others(rig, index))


def set_foot(rig: Rig, index: int, foot: int) -> Rig:
    """The leg keeps its names, and gets the bones above its new foot."""
    rest = replace(rig, legs=_others(rig, index))
    found = make_leg(rest, foot)
    if any(found.foot == other.foot or foot in (*other.chain, *other.toes) for other in rest.legs):
        raise GaitError(
            f"{rig.skeleton.names[foot]} is part of the leg {found.name}. Pick another joint, or remove that leg."
        )
    return _with_leg(rig, index, replace(rig.legs[index], chain=found.chain, foot=foot, toes=found.toes))


def set_segments(rig: Rig, index: int, segments: int) -> Rig:
    return _with_leg(rig, index, make_leg(rig, rig.legs[index].foot, segments))


def set_control(rig: Rig, index: int, joint: int | None) -> Rig:
    """The joint of a hand-made IK rig whose typed keys plant the foot, or None for a control of our own."""
    leg = rig.legs[index]
    if joint is None:
        own = free_name(f"foot_ik_{leg.name}", rig.skeleton.indices)
        return _with_leg(rig, index, replace(leg, control=own, target=None))
    _check_outside_leg(rig, leg, joint)
    return _with_leg(rig, index, replace(leg, control=rig.skeleton.names[joint], target=joint))


def set_target(rig: Rig, index: int, joint: int | None) -> Rig:
    """The joint that the foot follows by IK: the control, or a joint of a foot-roll rig below it."""
    if joint is not None:
        _check_outside_leg(rig, rig.legs[index], joint)
    return _with_leg(rig, index, replace(rig.legs[index], target=joint))


def set_body(rig: Rig, joint: int) -> Rig:
    """A root that is not above the new body becomes a virtual one."""
    if leg := next((leg for leg in rig.legs if joint in (*leg.chain, leg.foot, *leg.toes)), None):
        raise GaitError(
            f"{rig.skeleton.names[joint]} is part of the leg {leg.name}. Pick the joint that carries the trunk."
        )
    return replace(rig, body=joint, root=rig.root if rig.root in rig.skeleton.ancestors(joint) else None)


def set_root(rig: Rig, joint: int | None) -> Rig:
    names = rig.skeleton.names
    if joint is not None and rig.body is not None and joint not in rig.skeleton.ancestors(rig.body):
        raise GaitError(f"{names[joint]} is not above the body, {names[rig.body]}. Pick one of its parents, or none.")
    return replace(rig, root=joint)


def set_forward(rig: Rig, angle: float) -> Rig:
    check_number(angle, "The facing")
    return with_legs(replace(rig, forward=float(wrapped(np.array(angle)))), rig.legs)


def joint_of(rig: Rig, target: str) -> int | None:
    """The joint that a picked target is, or that it drives."""
    driven = {BODY_CONTROL: rig.body, ROOT_CONTROL: rig.root} | {leg.control: leg.foot for leg in rig.legs}
    return rig.skeleton.indices.get(target, driven.get(target))


def _others(rig: Rig, index: int) -> tuple[Leg, ...]:
    return rig.legs[:index] + rig.legs[index + 1 :]


def _with_leg(rig: Rig, index: int, leg: Leg) -> Rig:
    return rig if leg == rig.legs[index] else with_legs(rig, [*rig.legs[:index], leg, *rig.legs[index + 1 :]])


def _check_outside_leg(rig: Rig, leg: Leg, joint: int) -> None:
    if leg.chain and joint in (leg.chain[0], *rig.skeleton.descendants(leg.chain[0])):
        raise GaitError(
            f"{rig.skeleton.names[joint]} moves with the leg, so it cannot lead it. Pick a joint outside the leg."
        )
