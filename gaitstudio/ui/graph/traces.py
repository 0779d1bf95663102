"""Curves as the graph sees them: cut to the view, and placed in pixels."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from gaitstudio.controller.keys.units import ValueScale
from gaitstudio.curves.curve import Curve
from gaitstudio.edits.key_selection import key_mask
from gaitstudio.maths.arrays import Bools, Floats, Ints
from gaitstudio.ui.graph.value_axis import ValueAxis
from gaitstudio.ui.time_axis import TimeAxis

DENSE_KEY_PIXELS = 4.0  # pixels from key to key, below which their dots would only thicken the line


class Trace:
    """A curve as the graph draws it. `part` takes the keys in view, and one beyond each edge."""

    def __init__(
        self,
        name: str,
        curve: Curve,
        scale: ValueScale,
        axis: TimeAxis,
        values: ValueAxis,
        selected: Ints | None = None,
    ) -> None:
        self.name, self.curve, self._selected = name, curve, selected
        frames = curve.frames
        first, stop = frames.searchsorted((axis.start, axis.end)).tolist()
        first, stop = max(first - 1, 0), min(stop + 1, len(frames))
        self.part, self.count = slice(first, stop), stop - first
        self.spacing = float(frames[stop - 1] - frames[first]) * axis.pixels_per_frame / max(self.count - 1, 1)
        self.dense = self.count > 8 and self.spacing < DENSE_KEY_PIXELS
        self.slope = -scale.gain * values.pixels_per_unit
        self.offset = values.y(-scale.centre * scale.gain)

    def y(self, values: Floats) -> Floats:
        return values * self.slope + self.offset

    @property
    def has_selection(self) -> bool:
        return self._selected is not None

    @cached_property
    def selected(self) -> Bools:
        """Whether each key of `part` is selected."""
        return key_mask(self.curve, self._selected, self.part)


class JoinedTraces:
    """The keys in view of many traces, end to end, so that numpy is called once for them all."""

    def __init__(self, traces: Sequence[Trace], axis: TimeAxis) -> None:
        self.traces, self._axis = traces, axis
        counts = [trace.count for trace in traces]
        self.stops = np.cumsum(counts)
        self._slopes, self._offsets = np.repeat([(trace.slope, trace.offset) for trace in traces], counts, axis=0).T
        self.x = axis.x(self.column(lambda trace: trace.curve.frames))
        self.y = self.column(lambda trace: trace.curve.values) * self._slopes + self._offsets

    def column(self, of: Callable[[Trace], np.ndarray]) -> np.ndarray:
        return np.concatenate([of(trace)[trace.part] for trace in self.traces])

    @cached_property
    def interpolation(self) -> Ints:
        return self.column(lambda trace: trace.curve.interpolation)

    @cached_property
    def selected(self) -> Bools:
        return np.concatenate([trace.selected for trace in self.traces])

    @cached_property
    def handles(self) -> Floats:
        """(keys, 2, 2) in pixels. Those of a curve that has none mean nothing."""
        handles = np.concatenate(
            [np.zeros((t.count, 2, 2)) if t.curve.handles is None else t.curve.handles[t.part] for t in self.traces]
        )
        for side in range(2):
            handles[:, side, 0] = self._axis.x(handles[:, side, 0])
            handles[:, side, 1] = handles[:, side, 1] * self._slopes + self._offsets
        return handles


@lru_cache(maxsize=1)
def joined(traces: tuple[Trace, ...], axis: TimeAxis) -> JoinedTraces:
    """The lines, the handles and the keys of one picture mostly ask for the same traces."""
    return JoinedTraces(traces, axis)
