"""The root's pose at any time, and how the trunk rides on it."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, turned
from gaitstudio.maths.signals import smoothed, smoothed_trend
from gaitstudio.rig.ground import Ground

GRAVITY = 9.81
STEEPEST_LEAN = np.radians(25)
STEEPEST_PITCH = np.radians(15)  # on steeper ground the legs make up the rest
LEAN_SECONDS = 0.4
TREAD = 0.6  # legs to each side over which the trunk averages the ground, so that it glides up stairs
SAMPLES_PER_TREAD = 8


@dataclass(frozen=True, eq=False)
class Route:
    frames: Floats  # rising, not always evenly
    position: Floats
    heading: Floats
    tilt: Floats  # applied before the heading

    def at(self, frames: Floats) -> "Route":
        def sampled(rows: Floats) -> Floats:
            return np.array([np.interp(frames, self.frames, column) for column in rows.T]).T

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

    def levelled(self) -> "Route":
        return replace(self, position=self.position * [1, 1, 0])


def riding(route: Route, ground: Ground, homes: Floats, pivot: Floats, leg_length: float) -> Route:
    """The trunk over uneven ground: at the mean height under the feet's (feet, 3) homes, and pitched about `pivot`."""
    spots = np.stack([route.carry(home * [1, 1, 0]) for home in homes], axis=1)
    heights = ground.heights(spots)
    heights = np.where(np.isfinite(heights), heights, route.position[:, 2:])
    covered = np.concatenate([[0], np.cumsum(length(np.diff(spots[..., :2], axis=0)).mean(axis=1) + TINY)])
    even = np.linspace(0, covered[-1], min(round(covered[-1] / (TREAD * leg_length) * SAMPLES_PER_TREAD), 10**6) + 2)
    for column in heights.T:
        column[:] = np.interp(covered, even, smoothed(np.interp(even, covered, column), SAMPLES_PER_TREAD))
    position = np.column_stack([route.position[:, :2], heights.mean(axis=1)])
    if len(homes) < 3:
        return replace(route, position=position)

    # The ridge keeps a narrow stance from rolling the body with every bump.
    spread = homes[:, :2] - homes[:, :2].mean(axis=0)
    fit = np.linalg.solve(spread.T @ spread + len(homes) * (0.15 * leg_length) ** 2 * np.eye(2), spread.T)
    slope = heights @ fit.T
    slope *= np.minimum(1, np.tan(STEEPEST_PITCH) / (length(slope) + TINY))[:, None]
    position[:, 2] += slope @ (pivot - homes.mean(axis=0))[:2]
    pitched = replace(
        route, tilt=quat.multiply(quat.between(UP, np.column_stack([-slope, np.ones(len(slope))])), route.tilt)
    )
    return replace(pitched, position=position + route.turn(pivot) - pitched.turn(pivot))


def leaning(route: Route, share: float, fps: float) -> Route:
    """Tipped about the ground into each turn, by a share of what would balance it."""
    velocity = np.gradient(route.position, route.frames, axis=0) * fps
    inwards = cross(UP, velocity) * (np.gradient(route.heading, route.frames) * fps)[:, None]
    pull = turned(smoothed_trend(inwards, LEAN_SECONDS * fps), -route.heading) / GRAVITY
    angle = share * np.minimum(np.arctan(length(pull)), STEEPEST_LEAN)
    lean = quat.from_rotation_vector(cross(UP, pull) * (angle / (length(pull) + TINY))[:, None])
    return replace(route, tilt=quat.multiply(lean, route.tilt))
