"""What the engines hand back. None of it is saved or undone."""

from dataclasses import dataclass, field

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip, Stride
from gaitstudio.model.contact_plan import ContactPlan
from gaitstudio.model.step_settings import Stepping


@dataclass(frozen=True)
class Notice:
    """A warning, tied to a frame of the result and a channel where it has them."""

    text: str
    frame: float | None = None
    channel: str | None = None
    last_frame: float | None = None  # if it concerns a span


@dataclass(frozen=True)
class Footprint:
    """One plant of one foot."""

    control: str
    start: float  # the first and last frame on which it is held
    end: float
    position: tuple[float, float, float]
    rotation: tuple[float, float, float, float]  # the identity for a foot that points as it does in the clip
    anchor: tuple[float, float, float]  # where it would be without the user's edit
    slide: float = 0.0  # metres, measured on the solved skeleton
    stance: tuple[float, float] | None = None  # in a walk, the step's landing and lift-off; retyped keys divide it


@dataclass(frozen=True)
class HandSpan:
    """One contact of one hand."""

    layer: str
    side: str
    first: float
    last: float
    wrist: tuple[float, float, float]  # on the first frame


@dataclass(frozen=True)
class PlacedGait:
    """Where a clip of a gait set lies among the speeds and directions."""

    clip: str | None  # None for the average pose that stands in for a missing idle
    speed: float = 0.0  # metres per second; 0 for the idle
    direction: float = 0.0  # to the left of the way that the first cycle travels
    takeover: float = 0.0  # the speed from which it is used
    reversed: bool = False  # a forward cycle that is played backwards, because the set has none for that


@dataclass(frozen=True, eq=False)
class GaitMix:
    """What a gait set plays on each frame."""

    gaits: tuple[PlacedGait, ...]  # the idle comes last
    weights: Floats  # (frames, gaits), summing to 1
    phases: Floats  # (frames, gaits - 1): how far through its cycle each is, counting on through the repeats
    velocity: Floats  # (frames, 2): metres per second, ahead and to the left


@dataclass(frozen=True, eq=False)
class KeyedWalk:
    """What unpack and leg step both end in: a clip whose foot controls have typed keys."""

    clip: Clip
    notices: tuple[Notice, ...] = ()
    cycle_frames: Floats | None = None  # unpack: for each frame, the time in the cycle, counting on through repeats
    contacts: ContactPlan = field(default_factory=ContactPlan)
    stepping: Stepping | None = None  # leg step: what its overlay draws
    stride: Stride | None = None  # unpack: as measured on the cycle
    cycle_range: tuple[float, float] | None = None
    mix: GaitMix | None = None
    pace: Floats | None = None  # for each frame, the speed as a multiple of that of the cycles that play
    captured: Floats | None = None  # for each frame from 0 to 1: how much of it is a segment that has its own weight
