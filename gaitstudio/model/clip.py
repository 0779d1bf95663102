"""An animation as curves, for editing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from math import floor

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.maths.arrays import Floats, Ints, freeze_arrays
from gaitstudio.model.channels import split_channel
from gaitstudio.model.contact_settings import ClipContacts

DEFAULT_FPS = Fraction(30)
FRAME_SLACK = 1e-3  # a range this short of a whole frame still includes it: file times are rounded


class ClipRole(StrEnum):
    ANIMATION = "animation"  # imported, or keyed here
    CYCLE = "cycle"  # derived from an animation, with controls and typed keys
    BAKED = "baked"  # a snapshot of a walk
    PATH = "path"  # the root's curves, on the target ROOT_CONTROL
    STEP_CURVE = "step_curve"  # the height of a procedural step
    LAYER = "layer"  # the keys of an offset layer, in the shot's time
    CAMERA = "camera"  # a camera's keys, in the scene's time. The camera holds them, and no character does

    @property
    def supporting(self) -> bool:
        """Whether such a clip only serves a walk or a camera, and is no animation of the character."""
        return self in (ClipRole.PATH, ClipRole.STEP_CURVE, ClipRole.LAYER, ClipRole.CAMERA)


class Travel(StrEnum):
    """What is to carry a clip's movement over the ground."""

    AS_IS = "none"
    ROOT = "root"
    HIPS = "hips"


@dataclass(frozen=True)
class Marker:
    frame: float
    name: str


@dataclass(frozen=True)
class Stride:
    """How far, and which way, one cycle travels."""

    distance: float
    direction: float  # from +X


@dataclass(frozen=True, eq=False)
class Sole:
    """The underside of a foot, as it lies when the foot stands flat."""

    flat_rotation: Floats  # the foot joint's world rotation under a control that is not turned or rolled
    joints: Ints  # (points,): the foot joint or toe that carries each point. First comes a pad under each of them
    points: Floats  # (points, 3): metres along that joint's own axes
    on_shin: Floats | None = None  # (2, 3), for a foot that hangs from the root: its range along the shin's axes

    def __post_init__(self) -> None:
        freeze_arrays(self)


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    curves: Mapping[str, Curve] = field(default_factory=dict)
    start: float = 0.0
    end: float = 0.0  # inclusive
    fps: Fraction = DEFAULT_FPS
    role: ClipRole = ClipRole.ANIMATION
    rotation_orders: Mapping[str, str] = field(default_factory=dict)  # by target; XYZ where absent
    markers: tuple[Marker, ...] = ()
    muted: frozenset[str] = frozenset()  # channels that evaluation leaves out
    locked: frozenset[str] = frozenset()  # channels that refuse edits
    origin: str | None = None  # the clip that a cycle was derived from, or the walk that was baked
    origin_range: tuple[float, float] | None = None  # the frames that a cycle was taken from, if the user chose them
    pristine: bool = False  # made by an engine and not edited since, so that making it again may replace it
    loops: bool = False  # closed so that it ends as it starts; game engines are told to repeat it
    retargeted: bool = False  # made on another skeleton, so neither its facing nor its arms were meant for this one
    stride: Stride | None = None  # of a derived cycle
    soles: Mapping[str, Sole] = field(default_factory=dict)  # by foot control; from the rest pose where absent
    contacts: ClipContacts = field(default_factory=ClipContacts)

    @property
    def duration(self) -> float:
        return (self.end - self.start) / float(self.fps)

    @property
    def frame_count(self) -> int:
        return floor(self.end - self.start + FRAME_SLACK) + 1

    @property
    def frames(self) -> Floats:
        """One sample per frame, from the start through the end."""
        return self.start + np.arange(self.frame_count, dtype=float)

    @cached_property
    def parts(self) -> dict[str, set[str]]:
        """The parts that have curves, by target, in order of first appearance. Plain channels are left out."""
        found: dict[str, set[str]] = {}
        for target, part, _ in map(split_channel, self.curves):
            if part:
                found.setdefault(target, set()).add(part)
        return found

    @property
    def plain_channels(self) -> list[str]:
        """The curves that move nothing, such as contacts."""
        return [name for name in self.curves if not split_channel(name).part]

    def with_curves(self, changes: Mapping[str, Curve | None]) -> "Clip":
        """An edited copy. None, or a curve without keys, removes the channel."""
        curves = dict(self.curves)
        for name, curve in changes.items():
            if curve is not None and len(curve):
                curves[name] = curve
            else:
                curves.pop(name, None)
        return replace(self, curves=curves, pristine=False)
