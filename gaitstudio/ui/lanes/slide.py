"""How far each plant slides."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.ui import theme
from gaitstudio.ui.lanes.lane import Lane
from gaitstudio.ui.time_axis import TimeAxis

MIN_TOP_MM = 5.0  # so that rounding errors do not fill the plot


class SlideLane(Lane):
    min_height, max_height = 22, 120

    def __init__(self, controller: Controller, axis: TimeAxis, title: str = "Slide") -> None:
        super().__init__(controller, axis, title, "mm")
        self.bars = self.add_bars(theme.colour(theme.WARNING, 0.6), 0, 0)

    def set_plants(self, plants: Sequence[tuple[float, float, float]], top_m: float = 0.0) -> None:
        """Each is its first frame, its last frame and its slide in metres."""
        table = np.array(plants, float).reshape(-1, 3)
        self.bars.set_spans(table, height=table[:, 2] * 1000)
        top = max(table[:, 2].max(initial=top_m) * 1000, MIN_TOP_MM)
        self.setYRange(-0.08 * top, 1.15 * top)
