"""What a scene adds to one actor's walk: a detour, waits, standing before and after it, and others to look at."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats, interpolate_columns
from gaitstudio.model.equality import same
from gaitstudio.model.path import RootTrack


@dataclass(frozen=True, eq=False)
class Timed:
    """Rows of values over time, held beyond the ends. It compares by value, so that caches know an unchanged one."""

    seconds: Floats
    values: Floats

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Timed) and same(self, other)

    def __hash__(self) -> int:
        return hash(self.values.tobytes())

    def at(self, seconds: Floats) -> Floats:
        return interpolate_columns(seconds, self.seconds, self.values)


# By actor: where his head is. By a word and a layer's name: what else that layer needs to know of the scene.
Sights = Mapping[str | tuple[str, str], Timed]

# The frame on which he stops for somebody, and for how many. Each frame counts the waits that are listed before it.
Waits = tuple[tuple[float, int], ...]


@dataclass(frozen=True)
class Staging:
    detour: Timed | None = None  # a move along X and Y, and a turn
    before: float = 0.0  # seconds of standing
    after: float = 0.0
    waits: Waits = ()

    def detoured(self, seconds: Floats, position: Floats, heading: Floats) -> tuple[Floats, Floats]:
        if self.detour is None:
            return position, heading
        change = self.detour.at(seconds)
        return position + change * [1, 1, 0], heading + change[:, 2]

    def with_standing(self, track: RootTrack) -> RootTrack:
        if not self.before and not self.after:
            return track
        before, after = (round(seconds * track.fps) for seconds in (self.before, self.after))
        check_frames(before + len(track) + after, "The walk with its layers")
        steps = np.arange(-before, len(track) + after)
        position, heading, tilt = (
            values.take(steps, axis=0, mode="clip") for values in (track.position, track.heading, track.tilt)
        )
        return RootTrack(track.frames[0] + steps, track.fps, position, heading, tilt)


ALONE = Staging()
