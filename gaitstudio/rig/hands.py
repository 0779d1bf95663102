"""Where a hand's palm is, and the poses of its fingers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, Ints, cross, length, level_direction, unit
from gaitstudio.model.holds import HandPose
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import FINGERS, Arm, Rig
from gaitstudio.model.skin import Skin
from gaitstudio.rig.arm_ik import jointed_arms
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition.body import body_parts

FURTHER_BEND_SHARE = 0.18  # by which each relaxed finger curls more than the one before
KEPT_SPREAD_SHARE = 0.3  # of the modelled spread, so that thick fingers stay out of each other
PALM_ALONG_LEGS, PALM_OUT_LEGS = 0.07, 0.02  # from the wrist to the middle of a palm that has no skin to show it


class _Shape(NamedTuple):
    forefinger: tuple[float, float, float]  # degrees of bend at each joint, from the knuckle out
    others: tuple[float, float, float]
    thumb: tuple[float, float, float]  # its direction: along the hand, towards the little finger, and out of the palm
    thumb_share: float = 1.0  # of the way there
    thumb_bend: float = 0.0  # degrees at each of its outer joints
    further: float = 0.0


_SHAPES = {
    HandPose.RELAXED: _Shape((14, 24, 14), (14, 24, 14), (1.0, -0.35, 0.4), 0.7, further=FURTHER_BEND_SHARE),
    HandPose.FLAT: _Shape((2, 4, 2), (2, 4, 2), (1.0, -0.8, 0.1)),
    HandPose.GRIP: _Shape((35, 50, 30), (40, 55, 30), (0.8, -0.3, 0.8), thumb_bend=15),
    HandPose.FIST: _Shape((80, 95, 55), (80, 95, 55), (1.0, -0.1, 0.75), thumb_bend=40),
    HandPose.POINT: _Shape((4, 4, 2), (80, 95, 55), (1.0, -0.1, 0.75), thumb_bend=40),
}


class Palm(NamedTuple):
    """In metres along the axes of the wrist joint."""

    along: Floats  # unit, towards the fingers
    normal: Floats  # unit, out of the palm
    centre: Floats  # on its skin

    def rotation(self, along: Floats, normal: Floats) -> Floats:
        """The wrist's world rotation with the palm facing along `normal`, and the fingers as near `along` as can be."""
        own, wanted = _axes(self.along, self.normal), _axes(along, normal)
        return quat.from_matrix(wanted @ own.T)


def _axes(along: Floats, normal: Floats) -> Floats:
    across = unit(cross(normal, along))
    return np.stack(np.broadcast_arrays(cross(across, normal), across, normal), axis=-1)


def main_joints(skin: Skin) -> Ints:
    """For each vertex, the joint that moves it most."""
    return skin.slot_joints[skin.slots[np.arange(len(skin.slots)), skin.weights.argmax(axis=1)]]


@cached_on("rig", 4)
def resting_flesh(rig: Rig, joints: tuple[int, ...], joined_to: int | None = None) -> Floats:
    """The vertices that these joints move most, in the rest pose.

    Only the meshes that go on to the joint `joined_to` count, which leaves a sword or a shield out of a hand.
    """
    if rig.skin is None or not len(rig.skin.vertices):
        return np.zeros((0, 3))
    main = main_joints(rig.skin)
    chosen = np.isin(main, joints)
    for mesh in rig.skin.meshes if joined_to is not None else ():
        chosen[mesh.vertices] &= (main[mesh.vertices] == joined_to).any()
    return rig.skin.posed(rest_matrices(rig.skeleton))[chosen]


@cached_on("rig", 2)
def palm_of(rig: Rig, side: str) -> Palm:
    arm = next(arm for arm in body_parts(rig).arms if arm.side == side)
    posing, hand = rest_posing(rig.skeleton), jointed_arms(rig)[side].chain[-1]
    wrist, rotation = (part[0] for part in posing.world(hand)[:2])
    along, _, normal = _hand_axes(rig, posing, arm)
    fingers = {joint for finger in arm.fingers.values() for joint in finger}
    own = tuple(joint for joint in (hand, *rig.skeleton.descendants(hand)) if joint not in fingers)
    centre = rig.leg_length * (PALM_ALONG_LEGS * along + PALM_OUT_LEGS * normal)
    if arm.hand is None:  # the joint is a knuckle, so the palm is right there
        centre = rig.leg_length * PALM_OUT_LEGS * normal
    elif len(flesh := resting_flesh(rig, own, arm.chain[-2]) - wrist):
        middle = (flesh.min(axis=0) + flesh.max(axis=0)) / 2
        centre = middle + normal * np.quantile((flesh - middle) @ normal, 0.9)
    return Palm(*quat.rotate(quat.inverse(rotation), np.array([along, normal, centre])))


def relax_fingers(rig: Rig, posing: Posing, arm: Arm, fingers: Iterable[str] = FINGERS, curl: float = 1.0) -> None:
    """Poses these fingers on their hand slightly curled and close together, however they were modelled."""
    relaxed, hand = _shaped(rig, arm, _SHAPES[HandPose.RELAXED], curl), arm.chain[-1]
    turn = quat.multiply(posing.world(hand).rotation, quat.inverse(relaxed.world(hand).rotation))
    for joint in (joint for name in fingers for joint in arm.fingers.get(name, ())):
        posing.place(joint, rotation=quat.multiply(turn, relaxed.world(joint).rotation))


@cached_on("rig", 2 * len(HandPose))
def finger_rotations(rig: Rig, side: str, pose: HandPose) -> dict[int, Floats]:
    """Each finger joint's rotation on its parent."""
    arm = next(arm for arm in body_parts(rig).arms if arm.side == side)
    rotations = _shaped(rig, arm, _SHAPES[pose]).motion().rotation[0]
    return {joint: rotations[joint] for finger in arm.fingers.values() for joint in finger}


def _hand_axes(rig: Rig, posing: Posing, arm: Arm) -> Floats:
    """Along the hand, towards its little finger, and out of its palm."""

    def at(joint: int) -> Floats:
        return posing.world(joint).position[0]

    knuckles = [at(joints[0]) for name in FINGERS[1:] if (joints := arm.fingers.get(name))]
    thumb, wrist = arm.fingers.get("thumb", ()), at(arm.chain[-1])
    along = unit(np.mean(knuckles, axis=0) - wrist if knuckles else wrist - at(arm.chain[-2:][0]))
    across: Floats = np.zeros(3)
    if knuckles:
        across = knuckles[-1] - (at(thumb[-1]) if thumb and len(knuckles) == 1 else knuckles[0])
    for usual in (-level_direction(rig.forward), -UP):  # a hand is modelled with its thumb's side forwards, or up
        if length(cross(across, along)) < TINY:
            across = usual
    across = unit(across - along * (across @ along))
    return np.array([along, across, cross(across, along) * (1 if arm.side == "l" else -1)])


def _shaped(rig: Rig, arm: Arm, shape: _Shape, curl: float = 1.0) -> Posing:
    rows = [joints for name in FINGERS[1:] if (joints := arm.fingers.get(name))]
    skeleton, thumb = rig.skeleton, arm.fingers.get("thumb", ())
    posing = rest_posing(skeleton)
    if not rows:
        return posing

    def at(joint: int) -> Floats:
        return posing.world(joint).position[0]

    def turn(joint: int, rotation: Floats) -> None:
        posing.place(joint, rotation=quat.multiply(rotation, posing.world(joint).rotation))

    along, across, palm = axes = _hand_axes(rig, posing, arm)
    for place, joints in enumerate(rows):
        degrees = np.resize(shape.others if place else shape.forefinger, len(joints))
        bends = np.radians(degrees) * curl * (1 + shape.further * place)
        spread = KEPT_SPREAD_SHARE * (unit(at(joints[1]) - at(joints[0])) @ across) if joints[1:] else 0.0
        straight, rotation = unit(along + spread * across), quat.from_axis_angle(cross(along, palm), bends[0])
        for joint, end, bend in zip(joints, joints[1:], np.cumsum(bends), strict=False):
            rotation = quat.between(at(end) - at(joint), np.cos(bend) * straight + np.sin(bend) * palm)
            turn(joint, rotation)
        turn(joints[-1], quat.slerp(quat.IDENTITY, rotation, bends[-1] / bends[-2:].max()))  # no bone shows its way
    if len(thumb) > 1:
        direction = np.array(shape.thumb) @ axes
        turn(
            thumb[0],
            quat.slerp(quat.IDENTITY, quat.between(at(thumb[-1]) - at(thumb[0]), direction), shape.thumb_share),
        )
        for joint in thumb[1:] if shape.thumb_bend else ():
            turn(joint, quat.from_axis_angle(unit(cross(direction, across)), np.radians(shape.thumb_bend)))
    return posing
