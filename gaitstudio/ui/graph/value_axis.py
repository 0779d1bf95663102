"""The graph's vertical axis, in the units that are shown."""

from dataclasses import dataclass, replace
from typing import TypeVar

from gaitstudio.maths.arrays import Floats
from gaitstudio.ui.time_axis import multiples, round_step

_Values = TypeVar("_Values", float, Floats)

MIN_SPAN, MAX_SPAN = 1e-6, 1e15
RESOLUTION = 1e-9  # of the values' size; a shorter span would show the steps between floats
MARGIN = 14  # pixels above and below framed curves
FLAT_SPAN = 1.0  # shown around a curve that never changes


@dataclass(frozen=True)
class ValueAxis:
    low: float = -1.0
    high: float = 1.0
    height: int = 100

    @property
    def pixels_per_unit(self) -> float:
        return self.height / (self.high - self.low)

    def y(self, values: _Values) -> _Values:
        return (self.high - values) * self.pixels_per_unit

    def value(self, y: _Values) -> _Values:
        return self.high - y / self.pixels_per_unit

    def panned(self, pixels: float) -> "ValueAxis":
        shift = pixels / self.pixels_per_unit
        return replace(self, low=self.low + shift, high=self.high + shift)

    def zoomed(self, factor: float, y: float) -> "ValueAxis":
        pivot = self.value(y)
        if not _min_span(pivot) <= (self.high - self.low) / factor <= MAX_SPAN:
            return self
        return replace(self, low=pivot + (self.low - pivot) / factor, high=pivot + (self.high - pivot) / factor)

    def fitted(self, low: float, high: float, flat_span: float = FLAT_SPAN) -> "ValueAxis":
        if high - low < _min_span(high):
            half = max(flat_span, _min_span(high)) / 2
            return replace(self, low=low - half, high=high + half)
        margin = (high - low) * MARGIN / max(self.height - 2 * MARGIN, MARGIN)
        return replace(self, low=low - margin, high=high + margin)

    def ticks(self, spacing: float = 28.0) -> Floats:
        return multiples(round_step(spacing / self.pixels_per_unit), self.low, self.high)


def _min_span(value: float) -> float:
    return max(MIN_SPAN, abs(value) * RESOLUTION)
