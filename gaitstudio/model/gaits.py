"""The clips that a walk blends by speed and direction."""

from dataclasses import dataclass, field

from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.takes import TakeSet


@dataclass(frozen=True)
class Gait:
    clip: str  # a typed cycle
    takeover: float | None = None  # metres per second from which it replaces a slower gait; None is automatic
    forced_only: bool = False  # speed and direction never choose it, as for a sneak


@dataclass(frozen=True)
class ForcedGait:
    clip: str
    start: ShotTime
    end: ShotTime


@dataclass(frozen=True)
class GaitSet:
    """The walk's own cycle always belongs to it, and is among `cycles` only if it has settings of its own."""

    idle: str | None = None
    cycles: tuple[Gait, ...] = ()
    forced: tuple[ForcedGait, ...] = ()  # where two overlap, the later one wins
    takes: TakeSet = field(default_factory=TakeSet)

    def with_first(self, clip: str) -> tuple[Gait, ...]:
        """Every cycle, the walk's own first."""
        first = next((gait for gait in self.cycles if gait.clip == clip), Gait(clip))
        return (first, *(gait for gait in self.cycles if gait.clip != clip))
