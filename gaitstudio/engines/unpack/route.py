"""The root's pose at any time."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, interpolate_columns, turned


@dataclass(frozen=True, eq=False)
class Route:
    frames: Floats  # rising, not always evenly
    position: Floats
    heading: Floats
    tilt: Floats  # applied before the heading

    def at(self, frames: Floats) -> "Route":
        def sampled(rows: Floats) -> Floats:
            return interpolate_columns(frames, self.frames, rows)

        tilt = quat.normalised(sampled(self.tilt)) if self.tilted else np.broadcast_to(quat.IDENTITY, (len(frames), 4))
        return Route(frames, sampled(self.position), np.interp(frames, self.frames, self.heading), tilt)

    @property
    def tilted(self) -> bool:
        return bool(self.tilt[:, 1:].any())

    @property
    def rotation(self) -> Floats:
        return quat.multiply(quat.from_yaw(self.heading), self.tilt)

    def turn(self, vectors: Floats) -> Floats:
        return turned(quat.rotate(self.tilt, vectors) if self.tilted else vectors, self.heading)

    def carry(self, points: Floats) -> Floats:
        return self.position + self.turn(points)

    def at_height(self, heights: Floats) -> "Route":
        return replace(self, position=np.column_stack([self.position[:, :2], heights]))
