"""Loops laid out by their velocities, as a game engine blends them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, dot, length

WAYS = {"F": 0, "FL": 45, "L": 90, "BL": 135, "B": 180, "BR": -135, "R": -90, "FR": -45}  # degrees to the left
SAME_SPEED_RATIO = 1.1  # loops that go one way and are this alike cannot both have a place
CADENCE_POWER = 4  # the nearest loop sets the cadence. resources/godot/locomotion.gd does the same


def way_of(bearing: float) -> str:
    """The nearest of the eight ways, for radians to the left of straight ahead."""
    return list(WAYS)[round(bearing / (np.pi / 4)) % len(WAYS)]


class BlendPoint(NamedTuple):
    clip: str
    right: float  # metres a second
    ahead: float
    seconds: float

    @property
    def speed(self) -> float:
        return float(np.hypot(self.right, self.ahead))

    @property
    def way(self) -> str:
        return way_of(float(np.arctan2(-self.right, self.ahead)))


@dataclass(frozen=True, eq=False)
class BlendSpace:
    points: tuple[BlendPoint, ...]  # the idle comes first

    @classmethod
    def of(cls, loops: Iterable[BlendPoint]) -> "BlendSpace | None":
        """Of loops that want one place, the first gets it. None without an idle and a gait."""
        idles, gaits = [], list[BlendPoint]()
        for loop in loops:
            rivals = (other.speed for other in gaits if other.way == loop.way)
            if not loop.speed:
                idles.append(loop)
            elif all(max(speed, loop.speed) > SAME_SPEED_RATIO * min(speed, loop.speed) for speed in rivals):
                gaits.append(loop)
        return cls((idles[0], *gaits)) if idles and gaits else None

    @cached_property
    def places(self) -> Floats:
        return np.array([(point.right, point.ahead) for point in self.points])

    @cached_property
    def spokes(self) -> dict[str, list[int]]:
        """The points of each way that has any, from the slowest."""
        moving = sorted(range(1, len(self.points)), key=lambda index: self.points[index].speed)
        return {way: own for way in WAYS if (own := [index for index in moving if self.points[index].way == way])}

    @cached_property
    def triangles(self) -> list[tuple[int, int, int]]:
        """A strip between each two neighbouring spokes. There are none where all points lie on a line."""
        found, ways = [], list(self.spokes)
        for one, other in pairwise([*ways, ways[0]]):
            if 0 < (WAYS[other] - WAYS[one]) % 360 < 180:
                left, right = list(self.spokes[one]), list(self.spokes[other])
                found.append((0, left[0], right[0]))
                while len(left) + len(right) > 2:
                    left, right = (left, right) if len(left) >= len(right) else (right, left)
                    found.append((left.pop(0), left[0], right[0]))
        return found

    @property
    def crossings(self) -> list[tuple[int, int]]:
        """Neighbours that a biped cannot blend: sideways and backwards, its legs pass each other on opposite sides."""
        pairs = ("L", "BL"), ("BR", "R")  # each turning to the left
        return [
            (self.spokes[one][0], self.spokes[other][0]) for one, other in pairs if {one, other} <= set(self.spokes)
        ]

    def weights(self, velocity: Floats) -> Floats:
        """(points,): by the triangle that holds the velocity, or else by the nearest place on an edge."""
        weights, places = np.zeros(len(self.points)), self.places
        for corners in map(list, self.triangles):
            shares = np.linalg.lstsq(np.vstack([places[corners].T, np.ones(3)]), [*velocity, 1.0], rcond=None)[0]
            if (shares >= 0).all():
                weights[corners] = shares
                return weights
        lines = [[*corners, corners[0]] for corners in self.triangles] or [[0, *own] for own in self.spokes.values()]
        edges = np.array([edge for line in lines for edge in pairwise(line)])
        starts, spans = places[edges[:, 0]], places[edges[:, 1]] - places[edges[:, 0]]
        shares = np.clip(dot(velocity - starts, spans) / dot(spans, spans), 0, 1)
        nearest = length(starts + shares[:, None] * spans - velocity).argmin()
        weights[edges[nearest]] = 1 - shares[nearest], shares[nearest]
        return weights

    def cadence(self, velocity: Floats) -> float:
        """Loops a second. All gaits play at this one rate, which keeps them in phase."""
        nearness = 1 / (length(self.places[1:] - velocity) ** CADENCE_POWER + TINY)
        return float(nearness @ [1 / point.seconds for point in self.points[1:]] / nearness.sum())

    def velocity_for(self, direction: Floats, gait: int) -> Floats:
        """That of the loop which goes most nearly that way, counting gaits from the slowest. Zero if none does."""
        own = max(
            self.spokes.values(), key=lambda spoke: self.places[spoke[0]] @ direction / self.points[spoke[0]].speed
        )
        place = self.places[own[min(gait, len(own) - 1)]]
        return place if place @ direction > 0.5 * length(place) * length(direction) > 0 else np.zeros(2)
