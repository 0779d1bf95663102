"""On uneven ground each end of a long body finds its own height, so that no pair of legs kneels for the other."""

import numpy as np

from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.kinematics import SMOOTHING_SECONDS, RootKinematics
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, cross, length, unit
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.rig.body import body_on_slope
from gaitstudio.rig.controls import controlled_legs
from gaitstudio.rig.fit import DROP_SECONDS, MAX_DROP_LEGS
from gaitstudio.rig.ground import Ground

MIN_LENGTH_LEGS = 0.4  # between hips and shoulders; a shorter body just sinks
RISE_LEGS = 0.6  # for each unit of slope, by which an end may rise on legs that are folded under it
NECK_RIGHTING = 0.5  # of the ground's slope, that the neck takes out again to look ahead


def follow_slope(body: Body, kinematics: RootKinematics, ground: Ground, amount: float) -> None:
    rig, frames = body.rig, body.track.frames
    if len(rig.legs) <= 2 or len(controlled_legs(rig, body.clip)) < len(rig.legs):
        return
    hips = np.stack([body.position(hip) for hip in body.hips], axis=1)
    along = np.einsum("fla,fa->l", hips - hips.mean(axis=1, keepdims=True), kinematics.ahead) / len(frames)
    if np.ptp(along) < MIN_LENGTH_LEGS * rig.leg_length:
        return
    ends = along > 0, along <= 0
    fore, hind = (hips[:, legs].mean(axis=1) for legs in ends)
    span = np.maximum(length((fore - hind)[:, :2]), MIN_LENGTH_LEGS * rig.leg_length)
    rise = np.nan_to_num(ground.heights(fore) - ground.heights(hind))
    slope = smoothed(rise / span, 2 * SMOOTHING_SECONDS * kinematics.fps)
    drops: list[Floats] = []
    least = -RISE_LEGS * rig.leg_length * np.abs(slope)
    for legs in ends:
        need = np.clip(body.drops[:, legs].max(axis=1), least, MAX_DROP_LEGS * rig.leg_length)
        drops.append(min(amount, 1) * smooth_cover(need, DROP_SECONDS * kinematics.fps))
    middle = hips.mean(axis=1)
    wanted = [(end - middle) * [1, 1, 0] - np.outer(drop, UP) for end, drop in zip((fore, hind), drops, strict=True)]
    stood = body_on_slope(np.stack(wanted, axis=1)[:, ends[1] * 1], np.zeros(3), rig.leg_length, np.inf)
    pitch, offset = quat.to_rotation_vector(stood.tilt), body.position(body.root) - middle
    body.turn(body.root, pitch)
    body.shift += stood.carry(offset) - offset
    nose_up = unit(cross((fore - hind) * [1, 1, 0], UP))
    body.spread(body.neck, -pitch - nose_up * (amount * NECK_RIGHTING * np.arctan(slope))[:, None])
