"""What the leg step engine is asked to do, and what it reports for drawing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from fractions import Fraction

from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.natural_style import NaturalStyle

STEP_CURVE_CHANNEL = "height"  # of a STEP_CURVE clip, in step heights
STEP_CURVE_END = 100.0  # its frames are per cent of the step


class GaitPreset(StrEnum):
    ALTERNATE = "alternate"
    TRIPOD = "tripod"
    TETRAPOD = "tetrapod"
    WAVE = "wave"
    TROT = "trot"
    PACE = "pace"


@dataclass(frozen=True)
class LegSettings:
    """One leg's own values. None takes the walk's."""

    home_offset: tuple[float, float] = (0.0, 0.0)  # from where the foot stands, along the stance's X and Y
    stand_radius: float | None = None
    step_radius: float | None = None


@dataclass(frozen=True)
class StepSettings:
    """How a walk steps, in metres and seconds. None means a default that is scaled to the rig."""

    stand_radius: float | None = None
    step_radius: float | None = None
    idle_time: float | None = None
    step_time: float | None = None
    step_height: float | None = None
    curve: str | None = None  # a STEP_CURVE clip; None is a parabola
    gait: GaitPreset | None = None
    groups: Mapping[str, int] | None = None  # by leg name, from 1, in the order of their turns. Overrules `gait`
    legs: Mapping[str, LegSettings] = field(default_factory=dict)  # by leg name
    keep_rhythm: bool = True  # groups step together, evenly spaced, and each stance is centred on its home
    quicken: bool = True  # steps get shorter in time rather than leave a foot out of reach
    look_ahead: bool = True  # aim along the path to come. Off, only its past is used, as in a live drive
    body_height: bool = True  # the body's height follows the feet
    body_tilt: bool = True
    body_smoothing: float | None = None  # seconds to each side
    stance_frame: float | None = None  # of the walk's clip; None is its average pose
    natural: NaturalStyle | None = None  # with it, only the stance matters of all the above
    fps: Fraction | None = None  # of the result; None is the rate of the stance clip, or else of a keyed path


class LegState(IntEnum):
    STANDING = 0
    STRETCHED = 1
    OUT_OF_BOUNDS = 2
    STEPPING = 3


@dataclass(frozen=True, eq=False)
class Stepping:
    """The state machine on each frame of a result. It is not saved."""

    states: Ints  # (frames, legs): LegState
    homes: Floats  # (frames, legs, 3): in the root's plane, not dropped onto the terrain
    stand_radii: Floats  # (legs,)
    step_radii: Floats
    groups: Ints  # (legs,): from 0, in the order of their turns
