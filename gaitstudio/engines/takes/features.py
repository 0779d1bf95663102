"""The numbers by which a moment of a take is compared with a moment of a walk. Lengths are in legs.

A level vector is a complex number, so the turn that best lays one route on another is the angle of their product.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitstudio.engines.takes.survey import RATE, Survey
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, interpolate_rows, turned
from gaitstudio.model.rig import Rig

Complexes = NDArray[np.complexfloating[Any, Any]]

# The route is its velocity at these seconds from now, and its facing at those.
VELOCITY_SECONDS = np.linspace(-0.75, 0.75, 7)
VELOCITY_WEIGHTS = np.sqrt(np.array([2, 3, 3, 3, 3, 3, 2]) / 19)
FACING_SECONDS = np.array([-0.5, 0.0, 0.5])
FACING_WEIGHTS = 0.75 * np.sqrt(np.array([1, 2, 1]) / 4)  # legs a second that count as much as a radian
STANDING_SCALE, SPEED_SCALE = 0.6, 0.35  # a miss is judged against this speed and this share of the route's
# The pose is where the feet and the hands are from the body, where the feet are going, and which are down.
HAND_WEIGHT, FOOT_SECONDS, PLANT_WEIGHT = 0.5, 0.12, 0.1


@dataclass(frozen=True, eq=False)
class Features:
    routes: Complexes  # (rows, samples)
    poses: Floats  # (rows, columns)

    @property
    def scales(self) -> Floats:
        return STANDING_SCALE + SPEED_SCALE * np.linalg.norm(self.routes[:, : len(VELOCITY_SECONDS)], axis=1)

    @property
    def unsteadiness(self) -> Floats:
        """How far the route is from one straight line at one speed, which is what a cycle shows."""
        misses = np.zeros(len(self.routes))
        parts = np.split(self.routes, [len(VELOCITY_SECONDS)], axis=1)
        for part, weights in zip(parts, (VELOCITY_WEIGHTS, FACING_WEIGHTS), strict=True):
            misses += np.linalg.norm(part - np.outer(part @ weights / (weights @ weights), weights), axis=1) ** 2
        return np.sqrt(misses) / self.scales

    def take(self, rows: Any) -> "Features":
        return Features(self.routes[rows], self.poses[rows])


def features_of(rig: Rig, take: Survey, position: Floats, heading: Floats, direction: float) -> Features:
    """On each row. `position` and `heading` are the root's, and the body faces `direction` at heading 0."""
    slowness, rows = np.sqrt(rig.felt_leg_length), np.arange(len(heading))[:, None]
    pace = RATE * slowness / rig.leg_length
    velocity = np.gradient(position[:, :2], axis=0) * pace
    velocities = interpolate_rows(velocity, rows + VELOCITY_SECONDS * slowness * RATE) @ np.array([1, 1j])
    facings = np.exp(1j * (interpolate_rows(heading, rows + FACING_SECONDS * slowness * RATE) + direction))
    routes = np.hstack([velocities * VELOCITY_WEIGHTS, facings * FACING_WEIGHTS])

    legs, around = len(rig.legs), take.ends - take.body[:, None]
    vectors = around[:, :legs] / rig.leg_length, HAND_WEIGHT * around[:, legs:] / rig.leg_length
    moves = np.gradient(around[:, :legs], axis=0) * pace * FOOT_SECONDS
    local = turned(np.concatenate([*vectors, moves], axis=1), -heading[:, None]).reshape(len(heading), -1)
    poses = np.hstack([local, PLANT_WEIGHT * take.planted]) * np.sqrt(2 / legs)
    return Features(routes.astype(np.complex64), poses.astype(np.float32))


def route_misses(walk: Features, library: Features, sizes: Floats) -> Floats:
    """(walk's rows, library's rows), with each pair turned to fit. `sizes` are the library routes' squared lengths."""
    misses = np.abs(walk.routes @ library.routes.conj().T)
    misses *= -2
    misses += sizes
    misses += (np.abs(walk.routes) ** 2).sum(axis=1, keepdims=True)
    np.sqrt(np.abs(misses, out=misses), out=misses)
    misses /= walk.scales[:, None]
    return misses


def best_turns(walk: Complexes, take: Complexes) -> Floats:
    """For each pair of routes, the turn that lays the take's on the walk's."""
    return quat.unwrapped(np.angle((walk * take.conj()).sum(axis=1))).astype(float)
