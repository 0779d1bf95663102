"""How an arm and a hand hang when they are doing nothing."""

from collections.abc import Iterable

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, level_direction, unit
from gaitstudio.model.motion import Motion, rest_motion, world_matrices
from gaitstudio.model.rig import FINGERS, Arm, Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.recognition.legs import hip_joints

MIN_ARM_OUT_RAD, MAX_ARM_OUT_RAD = np.radians([7, 27])
BEND_DEGREES = np.array([14.0, 24.0, 14.0])  # of a hanging index finger, at each joint from the knuckle out
FURTHER_BEND_SHARE = 0.18  # by which each finger curls more than the one before
KEPT_SPREAD_SHARE = 0.3  # of the modelled spread, so that thick fingers stay out of each other
THUMB_DIRECTION = np.array([1.0, -0.35, 0.4])  # along the hand, towards the little finger, and out of the palm
THUMB_SHARE = 0.7  # of the way there


def arm_clearance(rig: Rig, standing: Motion, arm: Arm, forward: float) -> float:
    """The angle from the vertical at which the hand passes the hips and the belly."""
    points, left = world_matrices(rig.skeleton, standing)[0, :, :3, 3], cross(UP, level_direction(forward))
    thighs, parts = hip_joints(rig.legs), body_parts(rig)
    across, size = (points - points[thighs].mean(axis=0)) @ left, 0.9 * rig.leg_length
    reach = float(length(np.diff(points[list(arm.chain)], axis=0)).sum()) or size / 2
    half_width, thickness = np.abs(across[thighs]).max() + 0.08 * size, 0.05 * size
    if (skin := rig.skin) is not None:
        main = skin.slot_joints[skin.slots[np.arange(len(skin.slots)), skin.weights.argmax(axis=1)]]
        belly = np.isin(main, [parts.pelvis or 0, *parts.spine[:1], *(leg.chain[0] for leg in rig.legs if leg.chain)])
        flesh = _flesh(skin, rig.skeleton, standing)
        if belly.any():
            half_width = np.quantile(np.abs((flesh[belly] - points[thighs].mean(axis=0)) @ left), 0.97)
        if arm.forearm is not None and len(own := flesh[main == arm.forearm] - points[arm.forearm]):
            along = unit(np.diff(points[list(arm.chain[-2:])], axis=0)[0])
            thickness = max(thickness, float(np.median(length(cross(own, along)))))
    short = half_width + thickness - abs(across[arm.upper])
    return float(np.clip(np.arctan2(short, 0.8 * reach), MIN_ARM_OUT_RAD, MAX_ARM_OUT_RAD))


@cached_on("standing")
def _flesh(skin: Skin, skeleton: Skeleton, standing: Motion) -> Floats:
    """The standing skin's vertices, which each arm of each gait asks for."""
    return skin.posed(world_matrices(skeleton, standing)[0])


def relax_fingers(rig: Rig, posing: Posing, arm: Arm, fingers: Iterable[str] = FINGERS, curl: float = 1.0) -> None:
    """Poses these fingers on their hand slightly curled and close together, however they were modelled."""
    relaxed, hand = _relaxed(rig, arm, curl), arm.chain[-1]
    turn = quat.multiply(posing.world(hand).rotation, quat.inverse(relaxed.world(hand).rotation))
    for joint in (joint for name in fingers for joint in arm.fingers.get(name, ())):
        posing.place(joint, rotation=quat.multiply(turn, relaxed.world(joint).rotation))


def _relaxed(rig: Rig, arm: Arm, curl: float) -> Posing:
    rows = [joints for name in FINGERS[1:] if (joints := arm.fingers.get(name))]
    skeleton, thumb = rig.skeleton, arm.fingers.get("thumb", ())
    posing = Posing(skeleton, rest_motion(skeleton))
    if not rows:
        return posing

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
    return posing
