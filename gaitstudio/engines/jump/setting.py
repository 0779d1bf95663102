"""A jump in its walk: what the feet and the body both go by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.maths.arrays import Floats, interpolate_columns, level_direction, turned
from gaitstudio.model.clip import Clip
from gaitstudio.model.paced import Jump
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.rig.controls import control_location
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.jumping import jump_ability

FULL_EFFORT_LEGS = 0.4  # the height of a jump that takes the whole swing of the arms

Key = tuple[float, float]
"""A frame and a value."""


def keyed(keys: Sequence[Key], frames: Floats) -> Floats:
    """A smooth curve that overshoots none of the keys. One that comes no later than the key before it is left out."""
    times, values = np.array(keys).T
    later = times > np.maximum.accumulate(np.r_[-np.inf, times[:-1]]) + 1e-6
    return evaluate(make_curve(times[later], values[later]), frames)


@dataclass(frozen=True, eq=False)
class Setting:
    rig: Rig
    walk: Clip  # as the engine keyed it, stepping on through the jump
    track: RootTrack
    ahead: float  # the way that he faces at heading 0, from +X
    ground: Ground | None
    jump: Jump
    range: float = 1.0  # of the usual crouch, lean and tuck: less for legs that cannot fold so far

    @property
    def fps(self) -> float:
        return float(self.track.fps)

    @property
    def on_all_fours(self) -> bool:
        return len(self.rig.legs) > 2

    @property
    def has_stiff_legs(self) -> bool:
        return any(len(leg.chain) < 2 for leg in self.rig.legs)

    def frames_in(self, seconds: float) -> float:
        """Of a time that is given for legs of one metre."""
        return seconds * jump_ability(self.rig).time_scale * self.fps

    def in_flight(self, share: float) -> float:
        return self.jump.lift_off + share * (self.jump.landing - self.jump.lift_off)

    @property
    def touchdown(self) -> float:
        """The first whole frame on the ground."""
        return float(ceil(self.jump.landing - 0.25))

    def root(self, frames: Floats | float) -> Floats:
        """Its height is that of the take-off and then of the landing, whatever lies between."""
        at, jump = np.atleast_1d(frames), self.jump
        places = interpolate_columns(at, self.track.frames, self.track.position)
        floors = np.interp([jump.push, jump.absorbed], self.track.frames, self.track.position[:, 2])
        between = (at > jump.push) & (at < jump.absorbed)
        places[between, 2] = np.interp(at[between], [jump.lift_off, jump.landing], floors)
        return places

    def heading(self, frames: Floats | float) -> Floats:
        """The way that he faces, from +X."""
        return np.interp(np.atleast_1d(frames), self.track.frames, self.track.heading) + self.ahead

    def left(self, frames: Floats | float) -> Floats:
        return turned(level_direction(np.pi / 2), self.heading(frames))

    def speed(self, frame: float) -> float:
        """Metres per frame."""
        return float(np.linalg.norm(np.diff(self.root(frame + np.array([-0.5, 0.5])), axis=0)[0, :2]))

    @cached_property
    def size(self) -> float:
        """The leg's length, or less for a body that hangs low between its legs."""
        frames = np.array([self.track.frames[0]])
        height = control_location(self.walk, BODY_CONTROL, frames)[0, 2] - self.track.position[0, 2]
        return float(np.clip(1.15 * height, 0.4 * self.rig.leg_length, self.rig.leg_length))

    @cached_property
    def vertical_speeds(self) -> tuple[float, float]:
        """Upwards at the lift-off and downwards at the landing, in metres per second."""
        jump, rise = self.jump, self.jump.end[2] - self.jump.start[2]
        up, down = (sqrt(2 * self.rig.gravity * (jump.height + max(part, 0.0))) for part in (rise, -rise))
        return up, down

    @cached_property
    def efforts(self) -> tuple[float, float]:
        """From 0 to about 1: how hard the take-off is, and the landing. A long jump is hard however flat it is."""
        full, level = 2 * self.rig.gravity * FULL_EFFORT_LEGS * self.size, self.speed(self.in_flight(0.5)) * self.fps
        up, down = (min(sqrt((speed**2 + (level / 2.5) ** 2) / full), 1.15) for speed in self.vertical_speeds)
        return up, down
