"""Penner's easing equations, with Blender's default constants."""

from collections.abc import Callable

import numpy as np

from gaitstudio.curves.curve import Easing, Interpolation
from gaitstudio.maths.arrays import Floats

BACK_OVERSHOOT = 1.70158  # overshoots by a tenth
BACK_BOTH_ENDS = 1.525  # keeps that tenth when each half has only half of the change
BOUNCE_GRAVITY = 7.5625  # 2.75 squared: the first fall takes 1 part in 2.75
BOUNCE_LANDINGS = np.array([1.0, 2.0, 2.5]) / 2.75
BOUNCE_APEXES = np.array([0.0, 1.5, 2.25, 2.625]) / 2.75
BOUNCE_GAPS = np.array([1.0, 1 / 4, 1 / 16, 1 / 64])
EXPO_GAP = 2.0**-10  # what the plain equation leaves between the curve and its key
ELASTIC_AMPLITUDE = 0.8  # in the channel's units
ELASTIC_PERIOD = 4.1  # frames

_OUT_BY_DEFAULT = (Interpolation.BACK, Interpolation.BOUNCE, Interpolation.ELASTIC)


def _back(t: Floats, overshoot: float = BACK_OVERSHOOT) -> Floats:
    return t * t * ((overshoot + 1) * t - overshoot)


def _bounce(t: Floats) -> Floats:
    arc = np.searchsorted(BOUNCE_LANDINGS, 1 - t, side="right")
    return BOUNCE_GAPS[arc] - BOUNCE_GRAVITY * (1 - t - BOUNCE_APEXES[arc]) ** 2


_EASE_IN: dict[Interpolation, Callable[[Floats], Floats]] = {
    Interpolation.BACK: _back,
    Interpolation.BOUNCE: _bounce,
    Interpolation.CIRC: lambda t: 1 - np.sqrt(np.maximum(1 - t * t, 0)),
    Interpolation.CUBIC: lambda t: t**3,
    Interpolation.EXPO: lambda t: (2 ** (10 * (t - 1)) - EXPO_GAP) / (1 - EXPO_GAP),
    Interpolation.QUAD: lambda t: t**2,
    Interpolation.QUART: lambda t: t**4,
    Interpolation.QUINT: lambda t: t**5,
    Interpolation.SINE: lambda t: 1 - np.cos(t * np.pi / 2),
}


def eased_change(mode: Interpolation, easing: Easing, share: Floats, change: Floats, duration: Floats) -> Floats:
    """How much of each segment's `change` has happened at `share` (0 to 1) of its `duration` in frames."""
    if easing == Easing.AUTO:
        easing = Easing.EASE_OUT if mode in _OUT_BY_DEFAULT else Easing.EASE_IN

    def ease_in(t: Floats) -> Floats:
        if mode == Interpolation.ELASTIC:
            return _elastic(t, change, duration)
        if mode == Interpolation.BACK and easing == Easing.EASE_IN_OUT:
            return change * _back(t, BACK_OVERSHOOT * BACK_BOTH_ENDS)
        return change * _EASE_IN[mode](t)

    if easing == Easing.EASE_IN:
        return ease_in(share)
    if easing == Easing.EASE_OUT:
        return change - ease_in(1 - share)
    half = ease_in(1 - np.abs(2 * share - 1)) / 2
    return np.where(share < 0.5, half, change - half)


def _elastic(t: Floats, change: Floats, duration: Floats) -> Floats:
    before = (1 - t) * duration  # frames until the main move ends
    size = np.maximum(np.abs(change), ELASTIC_AMPLITUDE)
    phase = np.arcsin(change / size)
    # Where the change is larger than the amplitude, the ringing grows to meet it over the last quarter period.
    grown = np.maximum(1 - before / (ELASTIC_PERIOD / 4), 0)
    amplitude = ELASTIC_AMPLITUDE + (size - ELASTIC_AMPLITUDE) * grown
    return amplitude * 2 ** (10 * (t - 1)) * np.sin(before * 2 * np.pi / ELASTIC_PERIOD + phase)
