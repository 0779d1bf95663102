"""How the editors show values: angles in degrees, and in the normalised view each curve from -1 to 1."""

from math import degrees
from typing import NamedTuple

from gaitstudio.curves.curve import Curve
from gaitstudio.model.camera import LENS
from gaitstudio.model.channels import is_angle, split_channel

FLAT = 1e-9  # a curve with less range than this is not stretched, or rounding noise would fill the view


class ValueScale(NamedTuple):
    """A key is shown at `(value - centre) * gain`."""

    gain: float = 1.0
    centre: float = 0.0


def unit_gain(channel: str) -> float:
    """The factor from the model's unit to the one that the user reads and types."""
    return degrees(1) if is_angle(channel) else 1.0


def unit_name(channel: str) -> str:
    if channel == LENS:
        return "mm"
    return "°" if is_angle(channel) else "m" if split_channel(channel).part in ("location", "adjust") else ""


def value_text(channel: str, value: float) -> str:
    unit = unit_name(channel)
    return f"{value * unit_gain(channel):z.4g}{' ' if unit.isalpha() else ''}{unit}"


def value_scale(channel: str, curve: Curve, normalised: bool) -> ValueScale:
    if not normalised:
        return ValueScale(unit_gain(channel))
    low, high = float(curve.values.min()), float(curve.values.max())
    return ValueScale(2 / (high - low) if high - low > FLAT else unit_gain(channel), (low + high) / 2)
