"""An arm is solved as a leg is: the elbow bends until the distance is right, then the arm is aimed."""

from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, cross, dot, length, level_direction, unit
from gaitstudio.model.holds import SIDE_NAMES, hand_control, hand_curve
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Arm, Leg, Rig
from gaitstudio.rig.ik import STRAIGHTEST, STRETCH_PASSES, Limb, limb_of, turns_for
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition.body import body_parts

EASY_FOLD_RADIANS = np.radians(125)
MIN_REST_BEND_SINE = 0.2  # a straighter arm may owe the plane of its bend to the modeller's hand


@cached_on("rig")
def jointed_arms(rig: Rig) -> dict[str, Arm]:
    """The arms that have an elbow and a hand, by side.

    Where fingers grow from the forearm, the middle one's knuckle stands in for the wrist: no pose of theirs moves it.
    """
    arms = (arm if arm.hand is not None else replace(arm, hand=_middle_knuckle(arm)) for arm in body_parts(rig).arms)
    return {arm.side: arm for arm in arms if len(arm.chain) == 3}


def _middle_knuckle(arm: Arm) -> int | None:
    return next((arm.fingers[name][0] for name in ("middle", "index", "ring") if arm.fingers.get(name)), None)


def has_wrist(rig: Rig, side: str) -> bool:
    return any(arm.side == side and arm.hand is not None for arm in body_parts(rig).arms)


def fingered_sides(rig: Rig) -> str:
    """Fingers can be posed even on an arm that lacks an elbow."""
    return "".join(arm.side for arm in body_parts(rig).arms if arm.fingers)


def arm_on(rig: Rig, side: str) -> Arm:
    if side not in jointed_arms(rig):
        raise GaitError(
            f"The character has no {SIDE_NAMES[side]} arm with an elbow and a hand. Choose them in the Rig panel."
        )
    return jointed_arms(rig)[side]


def arm_ending_at(rig: Rig, joint: int) -> Arm | None:
    return next((arm for arm in jointed_arms(rig).values() if arm.hand == joint), None)


def hand_of(rig: Rig, joint: int) -> int:
    """The hand that a joint is a part of, or else the joint itself."""
    above = rig.skeleton.ancestors(joint)
    for side, arm in jointed_arms(rig).items():
        if (arm.hand if has_wrist(rig, side) else arm.forearm) in above:
            return arm.chain[-1]
    return joint


def as_limb(arm: Arm) -> Leg:
    return Leg(f"arm_{arm.side}", arm.chain[:2], arm.chain[2], (), hand_control(arm.side), hand_curve(arm.side))


def arm_length(posing: Posing, arm: Arm) -> float:
    return float(length(np.diff([posing.world(joint).position[0] for joint in arm.chain], axis=0)).sum())


@cached_on("rig")
def back_length(rig: Rig) -> float:
    """From between the hips to between the shoulders."""
    points = rest_matrices(rig.skeleton)[:, :3, 3]
    hips = points[[(*leg.chain, leg.foot)[0] for leg in rig.legs] or [rig.body or 0]].mean(axis=0)
    return float(length(points[[arm.upper for arm in body_parts(rig).arms]].mean(axis=0) - hips))


@cached_on("rig", 2)
def folded_reach(rig: Rig, side: str) -> float:
    """How near to its shoulder a hand comes with ease."""
    upper, lower = length(np.diff(rest_matrices(rig.skeleton)[list(jointed_arms(rig)[side].chain), :3, 3], axis=0))
    return float(np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(EASY_FOLD_RADIANS)))


def solve_arm(
    rig: Rig, posing: Posing, arm: Arm, wrist: Floats, pole: Floats | None = None, extra_bend: Floats | float = 0.0
) -> None:
    """Bring the wrist to a world position, or as near as the arm reaches. The hand keeps its angle to the forearm.

    The elbow points along `pole`, or without one as nearly as it can the way that it did.
    """
    for _ in range(STRETCH_PASSES if any(map(posing.is_uneven, arm.chain[:2])) else 1):
        limb = limb_of(rig, posing, as_limb(arm), wrist, _resting_hinge(rig, arm.chain))
        wanted, hinge = limb.to(wrist), limb.hinges[0]
        [bend] = turns_for(limb, np.minimum(length(wanted), np.maximum(STRAIGHTEST * limb.full_reach, limb.own_reach)))
        aim = _aim(limb, bend + extra_bend, wanted, pole)
        upper, forearm = (posing.world(joint).rotation for joint in arm.chain[:2])
        posing.place(arm.chain[0], rotation=quat.multiply(aim, upper))
        bent = quat.multiply(quat.from_axis_angle(hinge, bend + extra_bend), forearm)
        posing.place(arm.chain[1], rotation=quat.multiply(aim, bent))


def _aim(limb: Limb, bend: Floats, wanted: Floats, pole: Floats | None) -> Floats:
    aim, axis = quat.between(limb.span([bend]), wanted), unit(wanted)
    if pole is None:
        return aim
    outwards = cross(axis, quat.rotate(aim, limb.hinges[0]))  # by the hinge, which even a straight arm has
    swivel = np.arctan2(dot(cross(outwards, pole), axis), dot(outwards, pole))
    return quat.multiply(quat.from_axis_angle(axis, swivel), aim)


@cached_on("rig", 2)
def _resting_hinge(rig: Rig, chain: tuple[int, ...]) -> Floats:
    """In the upper arm's own space. A forearm that is modelled straight folds forwards, or else up."""
    posing = rest_posing(rig.skeleton)
    upper, lower = unit(np.diff([posing.world(joint).position[0] for joint in chain], axis=0))
    hinges = (cross(upper, fold) for fold in (lower, level_direction(rig.forward), UP))
    hinge = next((each for each in hinges if length(each) > MIN_REST_BEND_SINE), UP)
    return quat.rotate(quat.inverse(posing.world(chain[0]).rotation[0]), unit(hinge))
