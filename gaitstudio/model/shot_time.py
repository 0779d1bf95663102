"""A moment of a shot: a frame, or a time from the arrival at a waypoint."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ShotTime:
    """One that is tied to a waypoint stays in its place when the path is retimed."""

    frame: float  # in force while there is no such waypoint
    waypoint: int | None = None  # its `tag`, which unlike its index survives adding and deleting others
    offset: float = 0.0  # frames after the arrival there
