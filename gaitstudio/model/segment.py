"""A stretch of a clip at its place in a walk. Inserts, takes and jumps are all played as segments."""

from dataclasses import dataclass

from gaitstudio.maths.arrays import Floats, turned
from gaitstudio.model.clip import Clip


@dataclass(frozen=True, eq=False)
class Segment:
    """The arrays have a row for each frame of the shot from `first` on."""

    source: Clip  # on the walk's controls and soles, with its floor at height 0
    first: float
    times: Floats  # the time warp: frames of the source, which never fall
    shifts: Floats  # the root warp: the source is turned about its origin by `turns`, and then moved by these
    turns: Floats
    fade_in: float  # frames, within the rows
    fade_out: float
    weight: float = 1.0
    grounded: bool = False  # the warp leaves its plants on the ground already, wherever the source has its floor

    @classmethod
    def along(
        cls,
        source: Clip,
        first: float,
        times: Floats,
        own_position: Floats,
        own_heading: Floats,
        position: Floats,
        heading: Floats,
        fade_in: float,
        fade_out: float,
    ) -> "Segment":
        """The segment whose warp carries the clip's own root onto another on every row."""
        turns = heading - own_heading
        return cls(source, first, times, position - turned(own_position, turns), turns, fade_in, fade_out)

    @property
    def last(self) -> float:
        return self.first + len(self.times) - 1
