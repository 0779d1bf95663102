"""A damped spring, solved over a whole shot at once."""

from math import ceil, log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitstudio.maths.arrays import Floats

SETTLED_HALF_LIVES = 9  # after which a swing is a five-hundredth of what it was


def sprung(goal: Floats, half_life: float, damping: float) -> Floats:
    """What follows `goal` on a spring, from rest. `half_life` is in samples; a `damping` under 1 overshoots."""
    decay, ages = log(2) / half_life, np.arange(ceil(SETTLED_HALF_LIVES * half_life) + 2)
    frequency = decay * np.sqrt(1 - damping**2) / damping
    response = np.exp(-decay * ages) * ages * np.sinc(frequency * ages / np.pi)
    history = goal.take(np.arange(1 - len(ages), len(goal)), axis=0, mode="clip")
    return sliding_window_view(history, len(ages), axis=0) @ (response[::-1] / response.sum())
