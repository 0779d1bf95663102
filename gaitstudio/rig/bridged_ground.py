"""The ground as the walking engines see it where a flight takes their place: bridged from take-off to landing."""

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.maths.arrays import UP, Bools, Floats, dot, length
from gaitstudio.rig.ground import Ground

REACH_LEGS = 1.2  # to each side of a flight and above it, that its bridge counts


class BridgedGround(Ground):
    """The steps that a flight hides would else go down into the gap, and pull the trunk after them."""

    def __init__(self, ground: Ground, bridges: Floats, leg_length: float) -> None:
        """`bridges` is (bridges, 2, 3): the ends of each."""
        vars(self).update(vars(ground))
        self._bridges, self._reach = bridges, REACH_LEGS * leg_length

    def heights(self, points: ArrayLike) -> Floats:
        on_bridge, heights = self._on_bridges(np.asarray(points, dtype=float))
        return np.where(on_bridge, heights, super().heights(points))

    def surface(self, points: ArrayLike) -> tuple[Floats, Floats]:
        (on_bridge, bridged), (heights, normals) = (
            self._on_bridges(np.asarray(points, dtype=float)),
            super().surface(points),
        )
        return np.where(on_bridge, bridged, heights), np.where(on_bridge[..., None], UP, normals)

    def _on_bridges(self, points: Floats) -> tuple[Bools, Floats]:
        found, heights = np.zeros(points.shape[:-1], dtype=bool), np.zeros(points.shape[:-1])
        for start, end in self._bridges:
            way = (end - start)[:2]
            share = (points - start)[..., :2] @ way / max(float(dot(way, way)), 1e-9)
            deck = start + share[..., None] * (end - start)
            near = (length((points - deck)[..., :2]) < self._reach) & (np.abs(points - deck)[..., 2] < 2 * self._reach)
            on = (share > 0) & (share < 1) & near
            found, heights = found | on, np.where(on, deck[..., 2], heights)
        return found, heights
