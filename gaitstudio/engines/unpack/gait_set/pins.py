"""Lengthens or shortens the steps before a segment, so that the right foot meets it."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.engines.unpack.gait_set.cadence import Cadence
from gaitstudio.maths.arrays import Floats, Ints, smoothstep
from gaitstudio.model.paced import Pin

APPROACH_STRIDES = 3.0  # that share the difference
MAX_CHANGE_SHARE, MAX_HIDDEN_SHARE = 0.3, 0.65  # of those strides, and of the ones that a segment covers


def shortfalls(pin: Pin, near: Ints, phase: Floats, cadence: Cadence) -> Floats:
    """The strides, from -0.5 to 0.5, that each foot lacks for the pin. Its frame is a row of the trajectory."""
    row = round(pin.frame)
    wanted = cadence.middles[row] + pin.moment * cadence.duty[row] / 2
    return (wanted - np.interp(pin.frame, near, phase) + 0.5) % 1 - 0.5


def pinned(pins: Sequence[Pin], near: Ints, phase: Floats, cadence: Cadence, since: float) -> tuple[Floats, float]:
    """The phase with each pin met as nearly as the steps after the row `since` allow, and the strides left over."""
    if not pins:
        return phase, np.inf
    previous = None
    for pin in pins:
        lacks = shortfalls(pin, near, phase, cadence)
        here, earliest = np.interp([pin.frame, since], near, phase).tolist()
        foot = pin.leg if pin.leg is not None and pin.leg < len(lacks) else None
        if foot is None:
            foot = int((np.abs(lacks) + pin.hidden * (np.arange(len(lacks)) == previous)).argmin())
        if pin.hidden and here > earliest:
            change = lacks[foot] + (lacks[foot] < -MAX_HIDDEN_SHARE * (here - earliest))
            phase = phase + change * ((phase - earliest) / (here - earliest)).clip(0, 1)
        elif (room := min(here - earliest, APPROACH_STRIDES)) > 0:
            change = np.clip(lacks[foot], -MAX_CHANGE_SHARE * room, MAX_CHANGE_SHARE * room)
            phase = phase + change * smoothstep((phase - here) / room + 1)
        since, previous = pin.frame, foot if pin.leg is None and not pin.hidden else None
    return phase, float(phase[-1] - np.interp(since, near, phase))
