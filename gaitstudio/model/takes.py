"""Captures of starts, stops, turns and changes of gait, which a search places on a walk."""

from dataclasses import dataclass

from gaitstudio.model.shot_time import ShotTime

WHOLE_SECONDS = 15.0  # a shorter take is one move, and a longer one a session of many


@dataclass(frozen=True)
class TakePart:
    """Some frames of a take."""

    clip: str
    first: float
    last: float
    mirrored: bool = False

    def overlaps(self, other: "TakePart") -> bool:
        return self.clip == other.clip and self.first <= other.last and other.first <= self.last


@dataclass(frozen=True)
class PinnedTake:
    start: ShotTime
    end: ShotTime
    part: TakePart | None = None  # None keeps the stretch for the cycles


@dataclass(frozen=True)
class TakeSet:
    clips: tuple[str, ...] = ()
    mirror: bool = True  # a take may also play with left and right exchanged
    pinned: tuple[PinnedTake, ...] = ()  # where two overlap, the later one wins
    forbidden: tuple[TakePart, ...] = ()  # anywhere on the walk, mirrored or not


@dataclass(frozen=True)
class PlayedTake:
    """A result: what plays between two frames of the shot, each in the middle of its fade."""

    part: TakePart
    start: float
    end: float
    pin: int | None = None  # its index in `TakeSet.pinned`
