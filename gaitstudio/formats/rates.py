"""Exact frame rates from the rounded times that files hold."""

from fractions import Fraction

import numpy as np

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import DEFAULT_FPS

MIN_FPS, MAX_FPS = Fraction(1, 1000), Fraction(100_000)  # frames per second; beyond these the number is a mistake
NTSC_RATES = tuple(Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60, 120, 240))
USUAL_RATES = (*map(Fraction, (30, 24, 25, 60, 50, 48, 120, 100, 90, 72, 240, 200)), *NTSC_RATES)
FRAME_TOLERANCE = 0.004  # of a frame. Wider, and a short clip at 29.97 passes for 30; narrower, and rounded times miss
MIN_SAMPLED_FPS, MAX_SAMPLED_FPS = 23, 2000  # keys further apart than this are poses, not samples
FLOAT32_ERROR = 2.0**-23


def exact_rate(fps: float, tolerance: float = 2e-4) -> Fraction:
    """30 for 30.0003 and 30000/1001 for 29.97. `tolerance` is relative."""
    whole = Fraction(max(round(fps), 1))
    if abs(fps - whole) <= tolerance * fps:
        return whole
    nearest = min(NTSC_RATES, key=lambda rate: abs(fps - rate))
    if abs(fps - nearest) <= tolerance * fps:
        return nearest
    return max(Fraction(fps).limit_denominator(10_000), MIN_FPS)


def rate_of_times(times: Floats, usual: Fraction = DEFAULT_FPS) -> Fraction:
    """The rate on whose frames these rising key times lie. Sparse keys get `usual`, or the first rate that fits."""
    offsets, gaps = times - times[0], np.diff(times)
    gaps = gaps[gaps > 1 / float(MAX_FPS)]
    if not len(gaps):
        return usual
    typical = float(np.sort(gaps)[len(gaps) // 2])
    own = exact_rate(round(offsets[-1] / typical) / float(offsets[-1]))
    sampled = MIN_SAMPLED_FPS <= own <= MAX_SAMPLED_FPS and len(gaps) > 2
    for rate in ([own] if sampled else []) + [usual, *USUAL_RATES]:
        frames = offsets * float(rate)
        slack = FRAME_TOLERANCE + float(np.abs(times).max()) * FLOAT32_ERROR * float(rate)
        if np.abs(frames - np.round(frames)).max() <= slack:
            return rate
    return exact_rate(float(own), 0.02) if sampled else usual  # times rounded to milliseconds, or with jitter


def frames_through(last: float) -> Floats:
    """Whole frames from 0, and `last` itself where it lies between two, so that a loop still closes."""
    frames = np.arange(int(last + FRAME_TOLERANCE) + 1, dtype=float)
    return frames if last - frames[-1] <= FRAME_TOLERANCE else np.append(frames, last)
