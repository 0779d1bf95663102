"""A walk is edited in its own frames, which count at its clips' rate. The user reads and types the scene's."""

from dataclasses import dataclass, replace
from typing import TypeVar

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.results import Notice
from gaitstudio.pipeline.performance import SolvedScene

_Frames = TypeVar("_Frames", float, Floats)


@dataclass(frozen=True)
class Timebase:
    offset: float = 0.0  # the scene's frame at the walk's frame 0
    ratio: float = 1.0  # scene frames to one of the walk's

    @classmethod
    def of(cls, solved: SolvedScene | None, actor: str) -> "Timebase":
        if solved is None or actor not in solved.performances:
            return cls()
        ratio = solved.clock.fps / solved.performances[actor].preview.motion.fps
        return cls(float(solved.scene_frame(actor, 0.0)), float(ratio))

    def shown(self, own: _Frames) -> _Frames:
        return own * self.ratio + self.offset

    def own(self, shown: _Frames) -> _Frames:
        return (shown - self.offset) / self.ratio

    def snapped(self, own: float) -> float:
        """The nearest moment that is a whole frame of the scene."""
        return self.own(float(round(self.shown(own))))

    def own_notice(self, notice: Notice) -> Notice:
        first, last = (None if frame is None else self.own(frame) for frame in (notice.frame, notice.last_frame))
        return replace(notice, frame=first, last_frame=last)


OWN_FRAMES = Timebase()
