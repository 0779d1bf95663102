"""The ground as the walking engines see it where a flight takes their place: bridged from take-off to landing."""

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.maths.arrays import UP, Bools, Floats, dot, length
from gaitstudio.rig.ground import Ground

REACH_LEGS = 1.2  # to each side of a flight and above it, that its bridge counts
LEVEL_LEGS = 0.2


class BridgedGround(Ground):
    """The steps that a flight hides would else go down into the gap, and pull the trunk after them."""

    def __init__(self, ground: Ground, bridges: Floats, leg_length: float) -> None:
        """`bridges` is (bridges, 2, 3): the ends of each."""
        vars(self).update(vars(ground))
        self._bridges, self._reach, self._level = bridges, REACH_LEGS * leg_length, LEVEL_LEGS * leg_length

    def heights(self, points: ArrayLike) -> Floats:
        return self._bridged(np.asarray(points, dtype=float), super().heights(points))[1]

    def surface(self, points: ArrayLike) -> tuple[Floats, Floats]:
        heights, normals = super().surface(points)
        on_bridge, heights = self._bridged(np.asarray(points, dtype=float), heights)
        return heights, np.where(on_bridge[..., None], UP, normals)

    def _bridged(self, points: Floats, heights: Floats) -> tuple[Bools, Floats]:
        """Each half of a bridge is level with its end, and is left out where the ground itself is about as high."""
        found = np.zeros(points.shape[:-1], dtype=bool)
        for start, end in self._bridges:
            way = (end - start)[:2]
            share = (points - start)[..., :2] @ way / max(float(dot(way, way)), 1e-9)
            away, deck = points - start - share[..., None] * (end - start), np.where(share < 0.5, start[2], end[2])
            near = (length(away[..., :2]) < self._reach) & (np.abs(away[..., 2]) < 2 * self._reach)
            on = (share > 0) & (share < 1) & near & ~(np.abs(heights - deck) < self._level)
            found, heights = found | on, np.where(on, deck, heights)
        return found, heights
