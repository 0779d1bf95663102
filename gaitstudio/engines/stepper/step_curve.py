"""The height of a foot through a step, as the user keys it and as the swing's keys need it."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Curve, HandleType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths.arrays import Floats, smoothstep
from gaitstudio.model.step_settings import STEP_CURVE_END

SAMPLES = 201
TOLERANCE = 0.01  # step heights
MOST_KEYS = 17  # in one swing
END_FADE = 0.08  # of the step: a curve that does not start or end on the ground is brought there within this
NUDGE = 1e-5  # of the step, to take slopes


@dataclass(frozen=True, eq=False)
class Arch:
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


@lru_cache(maxsize=8)
def arch_of(curve: Curve) -> Arch:
    start, end = evaluate(curve, np.array([0.0, STEP_CURVE_END]))

    def height(shares: Floats) -> Floats:
        ends = start * smoothstep(1 - shares / END_FADE) + end * smoothstep(1 - (1 - shares) / END_FADE)
        return evaluate(curve, shares * STEP_CURVE_END) - ends

    dense = np.linspace(0, 1, SAMPLES)
    own = curve.frames[(curve.frames > 1) & (curve.frames < STEP_CURVE_END - 1)] / STEP_CURVE_END
    shares = np.unique(np.r_[0.0, np.round(own, 2) if 0 < len(own) < MOST_KEYS // 2 else 0.5, 1.0])
    wanted = height(dense)
    while True:
        near = height(np.add.outer(shares, NUDGE * np.array([-2, -1, 1, 2])).ravel()).reshape(-1, 4)
        arch = Arch(shares, height(shares), (near[:, 1::2] - near[:, ::2]) / NUDGE)
        errors = np.abs(_heights(arch, dense) - wanted)
        if errors.max() <= TOLERANCE or len(shares) >= MOST_KEYS:
            return arch
        shares = np.sort(np.r_[shares, dense[errors.argmax()]])


def _heights(arch: Arch, shares: Floats) -> Floats:
    piece = np.clip(np.searchsorted(arch.shares, shares, side="right") - 1, 0, len(arch.shares) - 2)
    span = np.diff(arch.shares)[piece]
    t = (shares - arch.shares[piece]) / span
    bulge = t * (1 - t) * span * ((1 - t) * arch.slopes[piece, 1] - t * arch.slopes[piece + 1, 0])
    return arch.heights[piece] + np.diff(arch.heights)[piece] * smoothstep(t) + bulge
