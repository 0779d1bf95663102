"""The pose of a hand that is doing nothing."""

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, cross, length, level_direction, unit
from gaitstudio.model.motion import rest_motion
from gaitstudio.model.rig import FINGERS, Arm, Rig
from gaitstudio.rig.posing import Posing

BEND_DEGREES = np.array([14.0, 24.0, 14.0])  # of a hanging index finger, at each joint from the knuckle out
FURTHER_BEND_SHARE = 0.18  # by which each finger curls more than the one before
KEPT_SPREAD_SHARE = 0.3  # of the modelled spread, so that thick fingers stay out of each other
THUMB_DIRECTION = np.array([1.0, -0.35, 0.4])  # along the hand, towards the little finger, and out of the palm
THUMB_SHARE = 0.7  # of the way there


def relaxed_fingers(rig: Rig, arm: Arm, curl: float = 1.0) -> dict[int, Floats]:
    """Each finger joint's rotation on its parent: slightly curled and close together, however they were modelled."""
    rows = [joints for name in FINGERS[1:] if (joints := arm.fingers.get(name))]
    if not rows:
        return {}
    skeleton, thumb = rig.skeleton, arm.fingers.get("thumb", ())
    posing = Posing(skeleton, rest_motion(skeleton))

    def at(joint: int) -> Floats:
        return posing.world(joint).position[0]

    def turn(joint: int, rotation: Floats) -> None:
        posing.place(joint, rotation=quat.multiply(rotation, posing.world(joint).rotation))

    knuckles = np.array([at(joints[0]) for joints in rows])
    along = unit(knuckles.mean(axis=0) - at(arm.chain[-1]))
    across = knuckles[-1] - (at(thumb[-1]) if thumb and len(rows) == 1 else knuckles[0])
    if length(cross(across, along)) < TINY:  # a hand is modelled with its thumb's side forwards
        across = -level_direction(rig.forward)
    across = unit(across - along * (across @ along))
    palm = cross(across, along) * (1 if arm.side == "l" else -1)
    for place, joints in enumerate(rows):
        bends = np.radians(np.resize(BEND_DEGREES, len(joints))) * curl * (1 + FURTHER_BEND_SHARE * place)
        spread = KEPT_SPREAD_SHARE * (unit(at(joints[1]) - at(joints[0])) @ across) if joints[1:] else 0.0
        straight, rotation = unit(along + spread * across), quat.from_axis_angle(cross(along, palm), bends[0])
        for joint, end, bend in zip(joints, joints[1:], np.cumsum(bends), strict=False):
            rotation = quat.between(at(end) - at(joint), np.cos(bend) * straight + np.sin(bend) * palm)
            turn(joint, rotation)
        turn(joints[-1], quat.slerp(quat.IDENTITY, rotation, bends[-1] / bends[-2:].max()))  # no bone shows its way
    if len(thumb) > 1:
        whole = quat.between(at(thumb[-1]) - at(thumb[0]), THUMB_DIRECTION @ [along, across, palm])
        turn(thumb[0], quat.slerp(quat.IDENTITY, whole, THUMB_SHARE))
    rotations = posing.motion().rotation[0]
    return {joint: rotations[joint] for joints in (thumb, *rows) for joint in joints}
