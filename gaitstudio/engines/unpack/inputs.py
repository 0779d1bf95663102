"""What the unpack engine is given."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, level_direction
from gaitstudio.model.clip import Clip, Stride
from gaitstudio.model.path import RootTrack
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.footprints import SoleOutline
from gaitstudio.rig.ground import Ground


@dataclass(frozen=True, eq=False)
class FootControl:
    """A foot control's sole, and the joints that keep its time."""

    sole: SoleOutline = field(default_factory=SoleOutline)
    chain: tuple[str, ...] = ()
    toes: tuple[str, ...] = ()
    leg_share: float = 1.0  # its leg's length over the average, at most 1


@dataclass(frozen=True, eq=False)
class Control:
    """A target that hangs from the root. Its channels are offsets from this rest pose, which is in world space."""

    name: str
    rest_location: Floats = field(default_factory=lambda: np.zeros(3))
    rest_rotation: Floats = field(default_factory=lambda: quat.IDENTITY)
    foot: FootControl | None = None


@dataclass(frozen=True, eq=False)
class WalkCycle:
    """A phase is time in the cycle: frames from `start`, counting on through the repeats."""

    clip: Clip
    start: float
    end: float
    stride: Stride
    controls: tuple[Control, ...]
    leg_length: float

    @property
    def period(self) -> float:
        return self.end - self.start

    @property
    def heading(self) -> Floats:
        """The unit vector along which the cycle travels."""
        return level_direction(self.stride.direction)

    @property
    def metres_per_phase(self) -> float:
        return self.stride.distance / self.period

    @property
    def even_phases(self) -> Floats:
        """About one for each frame of one repeat."""
        return np.linspace(0, self.period, max(round(self.period), 4), endpoint=False)

    def frames_of(self, phases: Floats) -> Floats:
        """A phase a hair short of a repeat is that repeat's start, not the end of the one before."""
        return self.start + np.maximum((phases + 1e-7) % self.period - 1e-7, 0)

    def location(self, control: Control, phases: Floats) -> Floats:
        """Where the control is, with the root at the origin."""
        offsets = sample_part(self.clip, control.name, "location", self.frames_of(phases))
        return control.rest_location + offsets @ quat.to_matrix(control.rest_rotation).T

    @cached_property
    def homes(self) -> dict[str, Floats]:
        """Where each control is on average, by name."""
        return {control.name: self.location(control, self.even_phases).mean(axis=0) for control in self.controls}

    def rotation(self, control: Control, phases: Floats) -> Floats:
        return quat.multiply(control.rest_rotation, sample_rotation(self.clip, control.name, self.frames_of(phases)))


@dataclass(frozen=True, eq=False)
class UnpackInputs:
    name: str  # of the result
    cycle: WalkCycle
    track: RootTrack
    ground: Ground | None = None
    footprint_edits: tuple[FootprintEdit, ...] = ()
    phase: float = 0.0  # the share of a cycle by which the gait starts later
