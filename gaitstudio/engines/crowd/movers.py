"""An actor as avoidance sees him: where he is on each tick, and how much room the set leaves beside him."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gaitstudio.maths.arrays import (
    UP,
    Bools,
    Floats,
    cross,
    distance_along,
    interpolate_columns,
    interpolate_rows,
    unit,
)
from gaitstudio.maths.signals import smoothed

TICK_RATE = 30  # per second, whatever the scene's rate, so that changing that moves nobody
MAX_DETOUR_RADII = 8.0
PROBE_RADII = 0.5  # along the route, between two looks to the side
CLOSING_GRADE = 0.45  # metres to the side for each metre along: he is back in line well before a door

Room = Callable[[Floats, Floats], Floats]
"""The share of each level (points, 3) move, from each point on the floor, that walls and drops allow."""


@dataclass(frozen=True, eq=False)
class Mover:
    position: Floats  # (ticks, 3)
    pinned: Bools  # (ticks,): where he must not be moved. The first and the last tick always count
    radius: float  # of his body, with half of the room that people leave between them
    height: float
    room: Room | None = None

    @cached_property
    def sides(self) -> tuple[Floats, Floats]:
        """(ticks, 2): the way to his left; and how far he may go to the left and to the right."""
        return room_beside(self.position, self.radius, MAX_DETOUR_RADII * self.radius, self.room)

    def delayed(self, ticks: Floats, pinned: Bools | None = None) -> "Mover":
        """On the same route, but later by these ticks."""
        if not ticks.any():
            return self
        shown = np.arange(len(ticks)) - ticks
        pinned = self.pinned if pinned is None else pinned
        later = replace(self, position=interpolate_rows(self.position, shown), pinned=pinned)
        if np.isfinite(self.sides[1]).all():  # in the open his room is endless, which cannot be blended
            vars(later)["sides"] = tuple(interpolate_rows(each, shown) for each in self.sides)
        return later


def room_beside(route: Floats, radius: float, reach: float, room: Room | None) -> tuple[Floats, Floats]:
    """As `Mover.sides`, up to `reach`. The room changes only as quickly as one can follow it."""
    along = distance_along(route[:, :2])
    if room is None or along[-1] < PROBE_RADII * radius:
        return np.zeros((len(route), 2)), np.full((len(route), 2), np.inf)
    even = np.linspace(0, along[-1], int(along[-1] / (PROBE_RADII * radius)) + 2)
    points = interpolate_columns(even, along, route)
    left = unit(cross(UP, np.gradient(points, axis=0)))
    widths = reach * room(np.vstack([points, points]), reach * np.vstack([left, -left])).reshape(2, -1).T
    slope = CLOSING_GRADE * even[:, None]
    widths = np.minimum(
        np.minimum.accumulate(widths - slope) + slope, np.minimum.accumulate((widths + slope)[::-1])[::-1] - slope
    )
    # Rounding the corners of that outline would widen it at a door, so it is narrowed by as much first.
    widths = smoothed(np.maximum(widths - CLOSING_GRADE * PROBE_RADII * radius, 0), 1 / PROBE_RADII)
    return interpolate_columns(along, even, left[:, :2]), interpolate_columns(along, even, widths)
