"""What the lanes of a foot and of a hand share: typed keys over a contact curve, which a click chooses."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPainter

from gaitstudio.maths.arrays import Floats
from gaitstudio.ui.contacts.lanes import ContactLane
from gaitstudio.ui.lanes.lane import GRAB_PIXELS, Lane

MIN_KEY_PIXELS = 9  # between keys, below which only landings and lift-offs are drawn, and then none


class LimbLane(ContactLane):
    key_menu: tuple[str | None, ...]

    def _choose(self, frame: float) -> float | None:
        """Select what is at that frame. Returns the frame of the key there, if there is one."""
        raise NotImplementedError

    def _key_near(self, keys: Floats, frame: float) -> float | None:
        gaps = np.abs(keys - frame) * self.axis.pixels_per_frame
        return float(keys[gaps.argmin()]) if gaps.min() <= GRAB_PIXELS + 2 else None

    def click(self, frame: float, double: bool) -> None:
        key = self._choose(frame)
        self.scrub(frame if key is None else key)

    def menu_at(self, frame: float) -> tuple[str | None, ...]:
        self._choose(frame)
        return self.key_menu


class KeysOnTop(pg.GraphicsWidget):
    """In pixels, and over the lane's curve."""

    def __init__(self, lane: Lane, draw: Callable[[QPainter], None]) -> None:
        super().__init__(lane)
        self._lane, self._draw = lane, draw
        self.setZValue(1000)
        lane.sigResized.connect(self._fit)

    def _fit(self) -> None:
        self.setGeometry(self._lane.rect())

    def paint(self, painter: QPainter, *_: object) -> None:
        self._draw(painter)
