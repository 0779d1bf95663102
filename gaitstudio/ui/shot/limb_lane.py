"""What the lanes of a foot and of a hand share: typed keys over a contact curve, which a click chooses."""

import numpy as np
from PySide6.QtGui import QPainter

from gaitstudio.maths.arrays import Floats
from gaitstudio.ui.contacts.lanes import ContactLane
from gaitstudio.ui.lanes.lane import GRAB_PIXELS

MIN_KEY_PIXELS = 9  # between keys, below which only landings and lift-offs are drawn, and then none


class LimbLane(ContactLane):
    key_menu: tuple[str | None, ...]

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        self.draw_keys(painter)

    def draw_keys(self, painter: QPainter) -> None:
        raise NotImplementedError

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
