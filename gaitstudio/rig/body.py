"""How the body answers its feet: it tilts with the ground under them, and drops so that they reach."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, dot, length
from gaitstudio.maths.signals import smooth_cover, smoothed_trend
from gaitstudio.model.rig import Rig
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.posing import Posing

NARROW_STANCE_LEGS = 0.15  # feet closer together than about this, as a biped's are, hardly tilt the body


class BodyOnSlope(NamedTuple):
    """How a body leaves the level: it tilts about a pivot, which rises."""

    pivot: Floats  # (3,)
    rise: Floats  # (frames,)
    tilt: Floats  # (frames, 4)

    def carry(self, point: Floats) -> Floats:
        return self.pivot + np.outer(self.rise, UP) + quat.rotate(self.tilt, point - self.pivot)


def body_on_slope(feet: Floats, pivot: Floats, leg_length: float, max_slope: float, radius: float = 0) -> BodyOnSlope:
    """Stand a body square on the plane through (frames, feet, 3), with the tilt smoothed over `radius` frames.

    A body on two feet stays upright.
    """
    middle = feet.mean(axis=1)
    centred = feet - middle[:, None]
    moments = centred[..., :2].swapaxes(1, 2) @ centred / feet.shape[1]
    spreads, axes = np.linalg.eigh(moments[..., :2])
    # Full weight along a long body, and fading to none across a narrow one.
    weights = spreads / (spreads**2 + (NARROW_STANCE_LEGS * leg_length) ** 4)
    slopes = np.einsum("fab,fb,fcb,fc->fa", axes, weights, axes, moments[..., 2])
    slopes /= np.maximum(length(slopes) / max_slope, 1.0)[:, None]
    rise = middle[:, 2] + dot(slopes, pivot[:2] - middle[:, :2])
    slopes = smoothed_trend(slopes, radius) * (feet.shape[1] > 2)
    return BodyOnSlope(pivot, rise, quat.between(UP, np.column_stack([-slopes, np.ones(len(slopes))])))


def pelvis_drop(needs: Iterable[Floats], max_drop: float, radius: float) -> Floats:
    """How far to lower the hips on each frame, from each leg's `hip_drop`. It starts two radii ahead of need."""
    return smooth_cover(np.clip(np.max(list(needs), axis=0), 0, max_drop), radius)


def shift_body(rig: Rig, posing: Posing, shift: Floats) -> None:
    """Move everything that the body control carries by (frames, 3), or (3,), in world space."""
    for joint in carried_joints(rig) if shift.any() else ():
        posing.place(joint, posing.world(joint).position + shift)
