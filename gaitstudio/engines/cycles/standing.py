"""A character standing on its controls, for the leg stepper to move."""

from fractions import Fraction

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.engines.cycles.keying import require_free_legs
from gaitstudio.engines.cycles.loops import centred_rest, closed_loop, find_cycle, lowered
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.controls import body_rest
from gaitstudio.rig.footing import flat_foot
from gaitstudio.rig.ik import limb_of
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import measure_soles
from gaitstudio.rig.travel import leave_root_behind

MAX_SPREAD_SHARE = 0.7  # of a leg's reach, sideways from its hip. A leg spread wider has nothing left to step with


def standing_clip(rig: Rig, clip: Clip | None, fps: Fraction, frame: float | None = None) -> Clip:
    """The clip's average pose or that on one frame, or the rest pose, with every foot flat on a floor at height 0."""
    require_free_legs(rig)
    motion = centred_rest(rig)
    if clip is not None:
        span = find_cycle(rig, clip) if clip.frame_count > 2 else (clip.start, clip.end)
        if frame is not None and not clip.start <= frame <= clip.end:
            raise GaitError(
                f"Stance: {clip.name} has no frame {frame:g}. Give one from {clip.start:g} to {clip.end:g}."
            )
        span = span if frame is None else (frame, frame)
        motion = closed_loop(rig, clip, *span).motion
    soles, flats, floor = measure_soles(rig, motion, stated=None)
    motion = lowered(rig, motion, floor)
    moving = Posing(rig.skeleton, motion)

    rotation = quat.mean(motion.rotation)
    for leg, flat in zip(rig.legs, flats, strict=True):
        rotation[list(leg.toes)] = motion.rotation[flat, list(leg.toes)]
    mean = Motion(np.zeros(1), fps, motion.location.mean(axis=0)[None], rotation[None], motion.scale.mean(axis=0)[None])
    posing = Posing(rig.skeleton, mean)

    values: dict[str, Floats] = {}
    for leg in rig.legs:
        ankle = moving.world(leg.foot).position.mean(axis=0)
        if len(leg.chain) > 1:
            limb = limb_of(rig, posing, leg)
            outwards = (ankle - limb.hip[0]) * [1, 1, 0]
            ankle = ankle - outwards * max(1 - MAX_SPREAD_SHARE * limb.full_reach[0] / max(length(outwards), 1e-9), 0)
        standing = flat_foot(posing, leg, soles[leg.control])
        values[leg.control] = np.concatenate([(ankle - standing.ankle[0]) * [1, 1, 0], np.zeros(3)])

    # The body's usual tilt stays on its joint, so that the control's rotation is the root's alone.
    place = posing.world(rig.body or 0).position
    leave_root_behind(rig, posing, body_rest(rig)[0] - place, quat.IDENTITY)
    values[BODY_CONTROL] = np.concatenate([place[0], np.zeros(3)])
    curves = {
        name: make_curve([0.0], value)
        for control, row in values.items()
        for name, value in zip(
            part_channels(control, "location") + part_channels(control, "rotation"), row, strict=True
        )
    }
    return Clip("Stance", curves | motion_curves(rig.skeleton, posing.motion()), fps=fps, soles=soles)
