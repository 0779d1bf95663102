"""The swings of a stepped foot: eased from each footprint to the next, and raised by the step curve."""

import numpy as np

from gaitstudio.curves.build import curves_through
from gaitstudio.curves.curve import SAME_FRAME, Curve
from gaitstudio.engines.stepper.step_curve import SwingProfile
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, dot, length, smoothstep
from gaitstudio.model.channels import part_channels
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.rig.foot_keys import plant_types

STAIR_SLOPE = 0.25  # rise over length: a step this steep is taken as a stair
MAX_EASE_BIAS = 0.45  # with more, the keys between would overshoot


def foot_curves(
    control: str, footprints: Contacts, profile: SwingProfile, step_height: float, on_terrain: bool
) -> dict[str, Curve]:
    """Key one foot. On a terrain a step rises straight up, and else square to the surface that it leaves."""
    rotations = footprints.rotations
    ups = np.tile(UP, (len(rotations) - 1, 1)) if on_terrain else quat.rotate(rotations[:-1], UP)
    angles = quat.to_euler_near(rotations, footprints.headings[:, None] * UP)
    flat = SwingProfile(np.array([0.0, 1.0]), np.zeros(2), np.zeros((2, 2)))
    rises, moves = ups * step_height, np.diff(footprints.positions, axis=0)
    # Up a stair the foot rises before it travels; down one, it travels before it sinks.
    climbs = dot(moves, ups) / np.maximum(length(moves), TINY)
    ease_bias = np.clip(climbs / STAIR_SLOPE, -1, 1)[:, None] * MAX_EASE_BIAS * (2 * ups**2 - 1)
    none = np.zeros_like(rises)
    return {
        **_keyed(part_channels(control, "location"), footprints, footprints.positions, profile, rises, ease_bias),
        **_keyed(part_channels(control, "rotation"), footprints, angles, flat, none, none),
    }


def _keyed(
    names: list[str], footprints: Contacts, held: Floats, profile: SwingProfile, rises: Floats, ease_bias: Floats
) -> dict[str, Curve]:
    """Ease each swing from one held value to the next, early by `ease_bias`, and add the profile times its rise."""
    lifts, shares = footprints.swings[:, 0], profile.shares[:, None]
    spans, moves = footprints.swings[:, 1] - lifts, np.diff(held, axis=0)[:, None]
    frames = lifts[:, None] + spans[:, None] * profile.shares
    progress = shares + ease_bias[:, None] * shares * (1 - shares)
    values = held[:-1, None] + smoothstep(progress) * moves + profile.heights[:, None] * rises[:, None]
    values[:, 0], values[:, -1] = held[:-1], held[1:]
    rising = profile.slopes.copy()
    rising[0, 0] = rising[-1, 1] = 0.0
    eased = 6 * progress * (1 - progress) * (1 + ease_bias[:, None] * (1 - 2 * shares)) * moves
    slopes = (eased[:, :, None] + rising[..., None] * rises[:, None, None]) / spans[:, None, None, None]

    frames = np.r_[footprints.spans[0, 0], frames.ravel(), footprints.spans[-1, 1]]
    values = np.concatenate([held[:1], values.reshape(-1, 3), held[-1:]])
    slopes = np.pad(slopes.reshape(-1, 2, 3), [(1, 1), (0, 0), (0, 0)])
    # A plant that lifts as it lands has one key.
    lands = np.arange(len(held)) * len(shares)
    instant = lands[np.diff(frames)[lands] < SAME_FRAME]
    slopes[instant, 1] = slopes[instant + 1, 1]
    kept = np.delete(np.arange(len(frames)), instant + 1)
    types = plant_types(frames[kept], footprints.spans)
    return curves_through(names, frames[kept], values[kept], slopes[kept], types)
