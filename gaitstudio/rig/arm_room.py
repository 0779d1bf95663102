"""Keeps arms out of the body's skin: how far out they must hang, and how far a swing must give way."""

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, dot, interpolate_columns, length, level_direction, unit
from gaitstudio.model.motion import Motion, world_matrices
from gaitstudio.model.rig import Arm, Rig
from gaitstudio.rig.hands import main_joints
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.recognition.legs import hip_joints

ANGLES = np.radians(np.arange(7.0, 61.0))  # from the vertical. Further out, an arm no longer hangs
BARE_HIP_LEGS, BARE_ARM_LEGS = 0.07, 0.045  # the flesh round a hip joint, and round a forearm, where no skin shows it
ALONG_FOREARM = np.linspace(0.25, 1.25, 5)  # the places that must pass. The last is in the hand
SWING_SINE = 0.5  # an arm passes what lies this far ahead and behind, for its length
WIDEST_SHARE = 0.97  # of the vertices at a height count; the rest are straps and hilts
PRESSED_SHARE = 0.4  # of its radius, by which an arm may lie in the body, as flesh and sleeves give
HEIGHTS = np.linspace(-0.4, 0.8, 9)  # at which the body is measured, from 0 at the hips to 1 at the shoulders
MIN_INSIDE_SHARE = 0.4  # of the way from the body's middle to its skin. Deeper in, no side is the way out
BOXINESS = 3  # the power of the oval round a body: 2 is an ellipse, which would cut the corners of hips and belts
PASSES = 3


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

    radius = _forearm_radius(rig, standing, arm)
    body = np.vstack([body, (_trunk_flesh(rig, standing) - shoulder) @ axes])
    body = body[(np.abs(body[:, 2]) < SWING_SINE * reaches[-1]) & (body[:, 1] > 0)]
    depths = np.linspace(0, reaches[-1], 16)
    bands = (body[np.abs(body[:, 1] - depth) < radius, 0] for depth in depths)
    widths = [np.quantile(band, WIDEST_SHARE) if len(band) else -reaches[-1] for band in bands]
    beside = np.interp(np.outer(np.cos(ANGLES), reaches), depths, widths) + (1 - PRESSED_SHARE) * radius
    clear = (np.outer(np.sin(ANGLES), reaches) >= beside).all(axis=1)
    return float(ANGLES[clear.argmax() if clear.any() else -1])


def keep_arms_out(rig: Rig, standing: Motion, posing: Posing) -> None:
    """Turn each arm at its shoulder, on the frames on which its forearm or hand would be in the trunk or the thighs.

    Each frame is taken by itself, so a loop stays closed.
    """
    arms = body_parts(rig).arms
    if rig.skin is None or not len(rig.skin.vertices) or len(arms) != 2 or len(rig.legs) != 2:
        return
    for arm in (arm for arm in arms if len(arm.chain) == 3):
        shoulder, elbow, wrist = (posing.world(joint).position[:, None] for joint in arm.chain)
        levers = elbow - shoulder + ALONG_FOREARM[:, None] * (wrist - elbow)
        room, turn = (1 - PRESSED_SHARE) * _forearm_radius(rig, standing, arm), np.zeros((len(levers), 3))
        for _ in range(PASSES):
            now = quat.rotate(quat.from_rotation_vector(turn)[:, None], levers)
            turns = cross(now, _ways_out(rig, standing, posing, shoulder + now, room)) / (
                dot(now, now)[..., None] + TINY
            )
            weights = dot(turns, turns)[..., None]  # the deepest point decides
            turn += (weights * turns).sum(axis=1) / (weights.sum(axis=1) + TINY)
            if not turn.any():
                break
        else:
            rotation = posing.world(arm.upper).rotation
            posing.place(arm.upper, rotation=quat.multiply(quat.from_rotation_vector(turn), rotation))


def _ways_out(rig: Rig, standing: Motion, posing: Posing, points: Floats, room: float) -> Floats:
    """How each of the (frames, points, 3) must move to be that far outside the body."""
    heights, places, axes = _on_trunk(rig, posing, points)
    ovals = interpolate_columns(heights.ravel(), HEIGHTS, _ovals(rig, standing)).reshape(*heights.shape, 4)
    offsets = places - ovals[..., :2]
    inside = np.linalg.norm(offsets / (ovals[..., 2:] + room), BOXINESS, axis=2)
    beside = np.interp(heights, (2 * HEIGHTS[0], HEIGHTS[0], HEIGHTS[-1], 1), (0, 1, 1, 0))
    shares = beside * (1 - inside).clip(0) / np.maximum(inside, MIN_INSIDE_SHARE)
    return np.einsum("fpa,fpab->fpb", shares[..., None] * offsets, axes)


def _on_trunk(rig: Rig, posing: Posing, points: Floats) -> tuple[Floats, Floats, Floats]:
    """The (frames, points, 3) in the trunk's space: their HEIGHTS, their places across and ahead, and those axes."""
    pairs = hip_joints(rig.legs), [arm.upper for arm in body_parts(rig).arms]
    hips, shoulders = (np.stack([posing.world(joint).position for joint in pair], axis=1) for pair in pairs)
    base, top = hips.mean(axis=1, keepdims=True), shoulders.mean(axis=1, keepdims=True)
    spine, low, high = top - base, unit(np.diff(hips, axis=1)), unit(np.diff(shoulders, axis=1))
    heights, high = dot(points - base, spine) / (dot(spine, spine) + TINY), high * np.sign(dot(low, high).mean())
    ahead = unit(cross(low + heights.clip(0, 1)[..., None] * (high - low), spine))
    axes = np.stack([cross(unit(spine), ahead), ahead], axis=2)
    return heights, np.einsum("fpab,fpb->fpa", axes, points - base), axes


@cached_on("standing")
def _ovals(rig: Rig, standing: Motion) -> Floats:
    """(heights, 4): the middle and the half axes of an oval round the standing body."""
    heights, places, _ = _on_trunk(rig, Posing(rig.skeleton, standing), _trunk_flesh(rig, standing)[None])
    bands = np.abs(heights - HEIGHTS[:, None]) < HEIGHTS[1] - HEIGHTS[0]
    if not (known := bands.any(axis=1)).any():
        return np.zeros((len(HEIGHTS), 4))
    low, high = np.stack(
        [np.quantile(places[0, band], [1 - WIDEST_SHARE, WIDEST_SHARE], 0) for band in bands[known]], 1
    )
    return interpolate_columns(HEIGHTS, HEIGHTS[known], np.hstack([high + low, high - low]) / 2)


def _forearm_radius(rig: Rig, standing: Motion, arm: Arm) -> float:
    assert rig.skin is not None
    joints, least = world_matrices(rig.skeleton, standing)[0, :, :3, 3], BARE_ARM_LEGS * rig.leg_length
    own = _flesh(rig, standing)[np.isin(main_joints(rig.skin), arm.chain[1:])]
    if arm.forearm is None or not len(own):
        return least
    along = unit(np.diff(joints[list(arm.chain[-2:])], axis=0)[0])
    return max(least, float(np.median(length(cross(own - joints[arm.forearm], along)))))


@cached_on("standing")
def _trunk_flesh(rig: Rig, standing: Motion) -> Floats:
    """All but the arms and the legs below the knee."""
    assert rig.skin is not None
    tops = [*(each.upper for each in body_parts(rig).arms), *((*leg.chain, leg.foot)[:2][-1] for leg in rig.legs)]
    limbs = [joint for top in tops for joint in (top, *rig.skeleton.descendants(top))]
    return _flesh(rig, standing)[~np.isin(main_joints(rig.skin), limbs)]


@cached_on("standing")
def _flesh(rig: Rig, standing: Motion) -> Floats:
    """The standing skin's vertices, which each arm of each gait asks for."""
    assert rig.skin is not None
    return rig.skin.posed(world_matrices(rig.skeleton, standing)[0])
