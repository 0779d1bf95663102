"""Exact frame rates from the rounded times that files hold."""

from fractions import Fraction

import numpy as np

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import DEFAULT_FPS

SLOWEST, FASTEST = Fraction(1, 1000), Fraction(100_000)  # frames per second; beyond these the number is a mistake
NTSC_RATES = tuple(Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60, 120, 240))
USUAL_RATES = (*map(Fraction, (30, 24, 25, 60, 50, 48, 120, 100, 90, 72, 240, 200)), *NTSC_RATES)
ON_A_FRAME = 0.004  # of a frame. Wider, and a short clip at 29.97 passes for 30; narrower, and rounded times miss
FLOAT32_ERROR = 2.0**-23


def exact_rate(fps: float, tolerance: float = 2e-4) -> Fraction:
    """30 for 30.0003 and 30000/1001 for 29.97. `tolerance` is relative."""
    whole = Fraction(max(round(fps), 1))
    if abs(fps - whole) <= tolerance * fps:
        return whole
    nearest = min(NTSC_RATES, key=lambda rate: abs(fps - rate))
    if abs(fps - nearest) <= tolerance * fps:
        return nearest
    return max(Fraction(fps).limit_denominator(10_000), SLOWEST)


def rate_of_times(times: Floats) -> Fraction:
    """The rate on whose frames these rising key times lie. Sparse keys get the first usual rate that fits."""
    offsets, gaps = times - times[0], np.diff(times)
    gaps = gaps[gaps > 1 / float(FASTEST)]
    if not len(gaps):
        return DEFAULT_FPS
    candidates = list(USUAL_RATES)
    typical = float(np.sort(gaps)[len(gaps) // 2])
    own = exact_rate(round(offsets[-1] / typical) / float(offsets[-1]))
    if own >= 10:  # slower than this, the keys are poses and not samples
        candidates.insert(0 if len(gaps) > 2 else len(candidates), own)
    for rate in candidates:
        frames = offsets * float(rate)
        slack = ON_A_FRAME + float(np.abs(times).max()) * FLOAT32_ERROR * float(rate)
        if np.abs(frames - np.round(frames)).max() <= slack:
            return rate
    # Times rounded to milliseconds, or recorded with jitter.
    return exact_rate(float(own), 0.02) if 10 <= own <= 1000 else DEFAULT_FPS
