"""The height of a foot through a step, as the user keys it and as the swing's keys need it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Curve, HandleType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths.arrays import Floats, smoothstep
from gaitstudio.model.step_settings import STEP_CURVE_END

SAMPLES = 201
HEIGHT_TOLERANCE = 0.01  # step heights
MAX_SWING_KEYS = 17  # in one swing
END_FADE_SHARE = 0.08  # of the step: a curve that does not start or end on the ground is brought there within this
SLOPE_STEP_SHARE = 1e-5  # of the step, to take slopes


@dataclass(frozen=True, eq=False)
class SwingProfile:
    """The fewest cubic pieces that follow a step curve."""

    shares: Floats  # (keys,), from 0 to 1
    heights: Floats  # (keys,), 0 at both ends
    slopes: Floats  # (keys, 2): before and after each key


@cache
def parabola() -> Curve:
    """Exactly 4t(1 - t), with a key at the top to drag."""
    frames, values, slopes = np.array([0, 0.5, 1]), np.array([0.0, 1.0, 0.0]), np.array([4.0, 0.0, -4.0])
    reach = np.array([-1, 1]) / 6
    handles = np.stack([(frames[:, None] + reach) * STEP_CURVE_END, values[:, None] + slopes[:, None] * reach], axis=-1)
    return make_curve(frames * STEP_CURVE_END, values, handle_types=HandleType.ALIGNED, handles=handles)


@cached_on("curve")
def swing_profile(curve: Curve) -> SwingProfile:
    start, end = evaluate(curve, np.array([0.0, STEP_CURVE_END]))

    def height(shares: Floats) -> Floats:
        ends = start * smoothstep(1 - shares / END_FADE_SHARE) + end * smoothstep(1 - (1 - shares) / END_FADE_SHARE)
        return evaluate(curve, shares * STEP_CURVE_END) - ends

    dense = np.linspace(0, 1, SAMPLES)
    own = curve.frames[(curve.frames > 1) & (curve.frames < STEP_CURVE_END - 1)] / STEP_CURVE_END
    shares = np.unique(np.r_[0.0, np.round(own, 2) if 0 < len(own) < MAX_SWING_KEYS // 2 else 0.5, 1.0])
    wanted = height(dense)
    while True:
        near = height(np.add.outer(shares, SLOPE_STEP_SHARE * np.array([-2, -1, 1, 2])).ravel()).reshape(-1, 4)
        profile = SwingProfile(shares, height(shares), (near[:, 1::2] - near[:, ::2]) / SLOPE_STEP_SHARE)
        errors = np.abs(_heights(profile, dense) - wanted)
        if errors.max() <= HEIGHT_TOLERANCE or len(shares) >= MAX_SWING_KEYS:
            return profile
        shares = np.sort(np.r_[shares, dense[errors.argmax()]])


def _heights(profile: SwingProfile, shares: Floats) -> Floats:
    piece = np.clip(np.searchsorted(profile.shares, shares, side="right") - 1, 0, len(profile.shares) - 2)
    span = np.diff(profile.shares)[piece]
    t = (shares - profile.shares[piece]) / span
    bulge = t * (1 - t) * span * ((1 - t) * profile.slopes[piece, 1] - t * profile.slopes[piece + 1, 0])
    return profile.heights[piece] + np.diff(profile.heights)[piece] * smoothstep(t) + bulge
