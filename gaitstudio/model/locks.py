"""A stretch of a walk that the animator has approved, with its steps as they were then."""

from dataclasses import dataclass

from gaitstudio.maths.arrays import Floats, freeze_arrays
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import Waypoint


@dataclass(frozen=True, eq=False)
class LockedStretch:
    """At the character's own size. Its frames are those of the walk as it was locked, and move when it is retimed."""

    points: tuple[Waypoint, ...]  # from end to end. The first and the last have tags, by which they are found again
    arrivals: tuple[float, ...]  # the frame on which each was reached
    end: float  # the frame on which he left the last
    clip: Clip  # the walk before its layers, from a little before the stretch to a little after it
    root: Floats  # (frames of the clip, 8): the root's position, heading and tilt
    footprints: Floats  # (plants, 3): those that are locked

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def start(self) -> float:
        return float(round(self.arrivals[0]))
