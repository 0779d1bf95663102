"""The stretches of a walk on which an inserted clip or a jump sets the pace. None of it is saved."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from gaitstudio.maths.arrays import Floats


class Moment(IntEnum):
    """Of a stance, in halves of it from its middle."""

    LANDING = -1
    MIDDLE = 0
    LIFT_OFF = 1


class Pin(NamedTuple):
    """A moment of the gait that must fall on a frame, so that the right foot meets a segment."""

    frame: float
    leg: int | None  # None is whichever foot comes nearest, and after another such pin the foot that was not that one
    moment: Moment
    hidden: bool = False  # a segment covers the steps since the pin before, so they may be timed anyhow


@dataclass(frozen=True, eq=False)
class PacedInsert:
    """An insert that carries the character along the path, or that he stops for."""

    layer: str
    first: float
    last: float
    flights: Floats  # (flights, 2): the last frame on the ground, and the first on it again
    landing: tuple[float, float, float] | None  # where its foot comes down after the longest of them, if it travels


@dataclass(frozen=True)
class Jump:
    """A jump from one waypoint to the next. The times are frames of the shot."""

    point: int | None  # the index of the waypoint that he jumps to; None for a jump that a route has found
    start: tuple[float, float, float]
    end: tuple[float, float, float]
    height: float  # of the arc, above the higher of the two
    push: float  # he is lowest, and over `start`
    lift_off: float
    landing: float
    absorbed: float  # he is lowest again, and over `end`
    crouch: float  # frames that he takes to go down, if he jumps from a stand; else 0
    recovery: float  # frames that he takes to come up, if he stops there; else 0

    @property
    def first(self) -> float:
        return self.push - self.crouch

    @property
    def last(self) -> float:
        return self.absorbed + self.recovery
