"""What the engine is asked for, and the goals that it makes of that. All is in the world, at the character's size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Bools, Floats, cross, level_direction, smoothstep, turned, unit
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.equality import same
from gaitstudio.model.holds import Hold
from gaitstudio.model.rig import Rig
from gaitstudio.model.terrain import SetMesh
from gaitstudio.rig.arm_ik import arm_length, jointed_arms
from gaitstudio.rig.hands import palm_of
from gaitstudio.rig.posing import Posing

BODY_FADES = 2.0  # the trunk takes up to this many times as long as the arm to get there, and to come back
SWAY_SECONDS = 0.5  # over which the shoulders' swing is smoothed out of the way that he faces


@dataclass(frozen=True, eq=False)
class Reach:
    """One hold on its frames. The fades lie outside them. It compares by value, for the caches."""

    name: str
    hold: Hold
    first: float
    last: float
    fade_in: float
    fade_out: float
    points: Floats  # a place (1, 3), a place for each frame from `first` to `last`, a rail, or a prop's own box (2, 3)
    normals: Floats | None = None  # of the surface at each place
    lying: Floats | None = None  # (4, 4): a prop's matrix before it is picked up
    put: Floats | None = None  # and after it is put down, if it is
    shape: SetMesh | None = None  # of a prop

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reach) and same(self, other)

    def __hash__(self) -> int:
        return hash((self.name, self.hold, self.first, self.last, self.points.tobytes()))

    @property
    def window(self) -> tuple[float, float]:
        """The frames that it may change."""
        return self.first - BODY_FADES * self.fade_in - 1, self.last + BODY_FADES * self.fade_out + 1

    def within(self, frames: Floats) -> Bools:
        return (frames >= self.first) & (frames <= self.last)

    def faded(self, held: Bools, slower: float = 1.0) -> Floats:
        """1 where it is held, and easing to 0 before and after."""
        rows = np.arange(len(held), dtype=float)
        since = rows - np.maximum.accumulate(np.where(held, rows, -np.inf))
        until = np.minimum.accumulate(np.where(held, rows, np.inf)[::-1])[::-1] - rows
        rise, fall = (gap / max(slower * fade, TINY) for gap, fade in ((until, self.fade_in), (since, self.fade_out)))
        return smoothstep(1 - np.minimum(np.minimum(rise, fall), 1))


class Goal(NamedTuple):
    """Where one wrist belongs on each frame."""

    reach: Reach
    side: str
    held: Bools
    wrist: Floats
    rotation: Floats | None = None  # None leaves the hand's angle to the forearm alone


class Trunk(NamedTuple):
    """The upper body as the walk has it, before anything is reached for."""

    rig: Rig
    frames: Floats
    fps: float
    ahead: Floats  # (frames, 3), level
    shoulders: dict[str, Floats]
    lengths: dict[str, float]  # from the shoulder to the wrist

    @classmethod
    def of(cls, rig: Rig, posing: Posing, frames: Floats, fps: float, heading: Floats) -> "Trunk":
        arms, ahead = jointed_arms(rig), turned(level_direction(rig.forward), heading)
        shoulders = {side: posing.world(arm.upper).position for side, arm in arms.items()}
        if len(arms) == 2:
            ahead = unit(smoothed(cross(shoulders["l"] - shoulders["r"], UP), SWAY_SECONDS * fps))
        return cls(rig, frames, fps, ahead, shoulders, {side: arm_length(posing, arm) for side, arm in arms.items()})

    def outwards(self, side: str) -> Floats:
        return cross(UP, self.ahead) * (1 if side == "l" else -1)

    def palm_on(self, side: str, point: Floats, normal: Floats, fingers: Floats) -> tuple[Floats, Floats]:
        """The position and rotation of the wrist whose palm lies on a surface, with its fingers that way."""
        palm = palm_of(self.rig, side)
        rotation = palm.rotation(fingers, -normal)
        return point - quat.rotate(rotation, palm.centre), rotation
