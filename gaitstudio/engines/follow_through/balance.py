"""Brings the weight over the standing feet in slow steps, starts, stops and turns."""

import numpy as np

from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.kinematics import RootKinematics, past
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, level_direction, turned, unit
from gaitstudio.model.rig import Leg
from gaitstudio.model.sampling import sample_rotation
from gaitstudio.rig.balance import balancing_shift, toppling_frames
from gaitstudio.rig.controls import control_location, has_control
from gaitstudio.rig.footing import flat_foot
from gaitstudio.rig.footprints import BEARING_SHARE, sole_outline
from gaitstudio.rig.holds import held_mask, is_typed
from gaitstudio.rig.mass import centre_of_mass, mass_shares
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.soles import foot_joints, sole_of

BALANCED_FROUDES = 0.25, 0.5  # up to which each step is balanced; from which a body bounces from foot to foot
STEADY_GRAVITIES, UNDER_WAY_LEGS_PER_SECOND = (0.01, 0.04), 0.3
SOLE_HALF_WIDTH_LEGS = 0.012  # of the part that can bear all the weight
FACING_COSINES = 0.8, 0.95
MAX_SHIFT_LEGS = 0.3  # a path that asks for more cannot be walked in balance


def balance(body: Body, kinematics: RootKinematics, unsteady: Floats, amount: float) -> None:
    """Shift the body, which has had all its turns, as far as each frame is `unsteady` and no run."""
    rig, clip, frames = body.rig, body.clip, body.track.frames
    share = unsteady * body.upright * (1 - past(kinematics.speed**2 / (rig.gravity * rig.leg_length), BALANCED_FROUDES))
    if len(rig.legs) < 2 or not share.any() or not all(is_typed(clip, leg.control) for leg in rig.legs):
        return
    soles = np.stack([_bearing_points(body, leg) for leg in rig.legs], axis=1)
    down = np.column_stack([held_mask(clip, leg.control, frames) for leg in rig.legs])
    feet = soles.mean(axis=2)
    centre, moved, carried = _centre(body, feet)
    offset = turned(centre - feet.mean(axis=1), -kinematics.heading).mean(axis=0)
    if offset[2] < TINY:
        return
    # A pose is taken to be balanced on the whole. Where our masses say otherwise, as with a heavy tail, they are wrong.
    reach = length(soles[0, :, 0] - soles[0, :, 1]).mean() / 2
    lopsided = unit(offset * [1, 1, 0]) * max(float(length(offset[:2])) - reach, 0)
    soles = np.concatenate([soles, soles + _swagger(body, kinematics)[:, :, None]], axis=2)
    toppling = toppling_frames(float(offset[2]), rig.gravity, kinematics.fps)
    centre = centre + moved - turned(lopsided, kinematics.heading)
    shift = balancing_shift(centre, soles, down, toppling, SOLE_HALF_WIDTH_LEGS * rig.leg_length, share) / carried
    # Eased up to the limit, but later than by `limited`: a body that goes only most of the way still falls.
    body.shift += amount * shift / (1 + (length(shift)[:, None] / (MAX_SHIFT_LEGS * rig.leg_length)) ** 4) ** 0.25


def _swagger(body: Body, kinematics: RootKinematics) -> Floats:
    """(frames, legs, 3): how far outside each foot the weight may swing.

    Slower steps only ever fall inwards. A body that swings outwards on a steady path does so by its own style.
    """
    left, hips = cross(UP, kinematics.ahead), np.array([body.home(hip) for hip in body.hips])
    outwards = unit(hips - hips.mean(axis=0)) @ turned(left, -kinematics.heading).T
    sides = np.sign(outwards) * past(np.abs(outwards), FACING_COSINES)  # going sideways, no foot has an outside
    steady = 1 - past(length(kinematics.acceleration) / body.rig.gravity, STEADY_GRAVITIES)
    steady *= np.minimum(kinematics.speed / (UNDER_WAY_LEGS_PER_SECOND * body.rig.leg_length), 1)
    return (MAX_SHIFT_LEGS * body.rig.leg_length * steady[:, None] * left)[:, None] * sides.T[..., None]


def _bearing_points(body: Body, leg: Leg) -> Floats:
    """(frames, 2, 3): the ends of the line along a sole on which it can take weight."""
    rig, clip, frames = body.rig, body.clip, body.track.frames
    if not has_control(rig, clip, leg.control):  # the rig's own control says nothing of the sole
        joint = leg.foot if leg.target is None else leg.target
        return np.repeat(carried_pose(rig, clip, frames, [joint]).world(joint).position[:, None], 2, axis=1)
    flat = flat_foot(carried_pose(rig, clip, frames[:1], foot_joints(leg)), leg, sole_of(rig, clip, leg))
    outline = sole_outline(flat.points[0], rig.forward, rig.leg_length)
    ends = outline.centre + np.outer([-1, 1], BEARING_SHARE * outline.half_length * level_direction(outline.yaw))
    turn = quat.to_matrix(sample_rotation(clip, leg.control, frames))
    return control_location(clip, leg.control, frames)[:, None] + ends @ turn.swapaxes(1, 2)


def _centre(body: Body, feet: Floats) -> tuple[Floats, Floats, float]:
    """The centre of mass over the (frames, legs, 3) feet; how far we have moved it; the share that the body carries."""
    shares, places, carried = mass_shares(body.rig), dict[int, Floats](), 1.0
    for leg, foot in zip(body.rig.legs, feet.swapaxes(0, 1), strict=True):
        # The legs are not solved yet. Each keeps its own bend, and its joints share the ankle's way to the foot.
        joints = (*leg.chain, leg.foot)
        miss = (foot - body.position(leg.foot)) * [1, 1, 0]
        for joint, down in zip(joints[1:], np.linspace(0, 1, len(joints))[1:].tolist(), strict=True):
            places[joint] = body.position(joint) + down * miss
            carried -= down * shares[joint]
    centre = centre_of_mass(body.rig, lambda joint: places[joint] if joint in places else body.position(joint))
    above = {joint: share for joint, share in shares.items() if joint not in places}
    return centre, carried * body.shift + body.moved(above), carried
