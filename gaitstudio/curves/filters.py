"""Smoothing without delay."""

from collections.abc import Callable

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths.arrays import Floats

MAX_SAMPLES = 2**21  # keeps a curve with one far-off key from taking all memory
MIN_STEP_FRAMES = 0.1  # frames


def gaussian(curve: Curve, sigma: float) -> Floats:
    """The keys' values after a Gaussian blur whose standard deviation is `sigma` frames."""
    return _filtered(curve, lambda frequency: np.exp(-2 * (np.pi * sigma * frequency) ** 2))


def butterworth(curve: Curve, cutoff: float, order: int = 2) -> Floats:
    """The keys' values after a low-pass filter run forwards and back. `cutoff`, in cycles per frame, is halved."""
    return _filtered(curve, lambda frequency: 1 / (1 + np.minimum(frequency / cutoff, 1e6) ** (2 * order)))


def _filtered(curve: Curve, gain: Callable[[Floats], Floats]) -> Floats:
    """A loop is filtered round its seam. Any other curve is turned about its ends, which therefore stay."""
    first, last = curve.frames[0], curve.frames[-1]
    if len(curve) < 3 or last <= first:
        return curve.values
    step = np.clip(np.median(np.diff(curve.frames)), MIN_STEP_FRAMES, 1.0)
    count = int(np.clip(round((last - first) / step), 2, MAX_SAMPLES))
    grid = np.linspace(first, last, count + 1)
    samples = evaluate(curve, grid)
    wave = samples - np.linspace(samples[0], samples[-1], count + 1)
    period = wave[:-1] if curve.loops else np.concatenate([wave[:-1], -wave[:0:-1]])
    removed = np.fft.rfft(period) * (1 - gain(np.fft.rfftfreq(len(period), grid[1] - grid[0])))
    return curve.values - np.interp(curve.frames, grid, np.resize(np.fft.irfft(removed, len(period)), count + 1))
