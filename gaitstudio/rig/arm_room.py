"""How far out an arm must hang to stay out of the body's skin."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import UP, Floats, cross, length, level_direction, unit
from gaitstudio.model.motion import Motion, world_matrices
from gaitstudio.model.rig import Arm, Rig
from gaitstudio.rig.hands import main_joints
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.recognition.legs import hip_joints

ANGLES = np.radians(np.arange(7.0, 61.0))  # from the vertical. Further out, an arm no longer hangs
BARE_HIP_LEGS, BARE_ARM_LEGS = 0.07, 0.045  # the flesh round a hip joint, and round a forearm, where no skin shows it
ALONG_FOREARM = np.linspace(0.25, 1.25, 5)  # the places that must pass. The last is in the hand
SWING_SINE = 0.5  # an arm passes what lies this far ahead and behind, for its length
WIDEST_SHARE = 0.97  # of the vertices at a height count; the rest are straps and hilts
PRESSED_SHARE = 0.4  # of its radius, by which an arm may lie in the body, as flesh and sleeves give


def arm_clearance(rig: Rig, standing: Motion, arm: Arm, forward: float) -> float:
    """The least angle from the vertical at which the forearm and the hand swing past the trunk and the thighs."""
    joints, ahead = world_matrices(rig.skeleton, standing)[0, :, :3, 3], level_direction(forward)
    hips, shoulder = joints[hip_joints(rig.legs)], joints[arm.upper]
    outwards = cross(UP, ahead) * (1 if arm.side == "l" else -1)
    axes = np.column_stack([outwards, -UP, ahead])
    bones = length(np.diff(joints[list(arm.chain)], axis=0))
    upper, lower = np.resize(bones, 2) if len(bones) else np.full(2, rig.leg_length / 4)
    reaches, radius = upper + lower * ALONG_FOREARM, BARE_ARM_LEGS * rig.leg_length
    body = (hips - shoulder) @ axes + [BARE_HIP_LEGS * rig.leg_length, 0, 0]
    if rig.skin is None or not len(rig.skin.vertices):
        needed = np.arctan2(body[:, 0].max() + radius, reaches[-2])
        return float(np.clip(needed, ANGLES[0], ANGLES[-1]))

    flesh, owners = _flesh(rig, standing), main_joints(rig.skin)
    if arm.forearm is not None and len(own := flesh[np.isin(owners, arm.chain[1:])] - joints[arm.forearm]):
        along = unit(np.diff(joints[list(arm.chain[-2:])], axis=0)[0])
        radius = max(radius, float(np.median(length(cross(own, along)))))
    tops = [*(each.upper for each in body_parts(rig).arms), *((*leg.chain, leg.foot)[:2][-1] for leg in rig.legs)]
    limbs = [joint for top in tops for joint in (top, *rig.skeleton.descendants(top))]
    body = np.vstack([body, (flesh[~np.isin(owners, limbs)] - shoulder) @ axes])
    body = body[(np.abs(body[:, 2]) < SWING_SINE * reaches[-1]) & (body[:, 1] > 0)]
    depths = np.linspace(0, reaches[-1], 16)
    bands = (body[np.abs(body[:, 1] - depth) < radius, 0] for depth in depths)
    widths = [np.quantile(band, WIDEST_SHARE) if len(band) else -reaches[-1] for band in bands]
    beside = np.interp(np.outer(np.cos(ANGLES), reaches), depths, widths) + (1 - PRESSED_SHARE) * radius
    clear = (np.outer(np.sin(ANGLES), reaches) >= beside).all(axis=1)
    return float(ANGLES[clear.argmax() if clear.any() else -1])


@cached_on("standing")
def _flesh(rig: Rig, standing: Motion) -> Floats:
    """The standing skin's vertices, which each arm of each gait asks for."""
    assert rig.skin is not None
    return rig.skin.posed(world_matrices(rig.skeleton, standing)[0])
