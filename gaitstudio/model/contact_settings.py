"""What the contact engine is asked to do, and what a clip remembers of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from gaitstudio.curves.curve import Curve

MIN_SAMPLE_RATE, MAX_SAMPLE_RATE = 10.0, 240.0
THRESHOLD_RATE = 30.0  # its speed limit was chosen for differences over this long
# A command or a script that gives one of these asks for detection, whatever contacts the clip has.
DETECTION_SETTINGS = "method", "ground_height", "vertical_speed", "still_speed", "lift_height"


class Method(StrEnum):
    AUTO = "auto"
    THRESHOLD = "threshold"
    KEYS = "keys"


class Edges(StrEnum):
    """How a contact curve goes from 0 to 1."""

    LINEAR = "linear"
    CONSTANT = "constant"
    CUBIC = "cubic"


class Extra(StrEnum):
    """What a bake can add to the contact curves."""

    HEEL_TOE = "heel-toe"
    FOOT_SPEED = "foot-speed"
    PHASE = "phase"
    DISTANCE = "distance"
    ROOT_SPEED = "root-speed"
    EVENTS = "events"


@dataclass(frozen=True)
class FootSetting:
    joint: str  # or a control
    curve: str
    enabled: bool = True


@dataclass(frozen=True)
class ContactSettings:
    method: Method | None = None  # for feet without typed keys; None is `auto`
    feet: tuple[FootSetting, ...] | None = None  # None: the rig's legs
    rate: float | None = None  # samples per second; None is the clip's own frame rate, or 30 for `threshold`
    ground_height: float = 0.06  # `threshold`, in metres
    vertical_speed: float = 0.3  # `threshold`, in metres per second
    still_speed: float | None = None  # `auto`, in metres per second; None scales it to the leg
    lift_height: float | None = None  # `auto`, in metres; likewise
    loop: bool | None = None  # None: if the last pose leads into the first
    edges: Edges = Edges.LINEAR
    edges_only: bool = False  # keys only where a contact changes, not on every sample
    overwrite: bool = True
    extras: frozenset[Extra] = frozenset()
    detect_again: bool = False  # for one bake: `method` wins over the clip's own contact curves and key types


@dataclass(frozen=True)
class Override:
    """The user's word on a stretch of frames, from `start` up to but not including `stop`."""

    start: float
    stop: float
    planted: bool


@dataclass(frozen=True)
class ClipContacts:
    """What one clip remembers about its contacts."""

    replaced: Mapping[str, Curve | None] = field(default_factory=dict)  # each baked curve's predecessor, for Revert
    marker_names: frozenset[str] = frozenset()  # of the footstep markers that a bake added
    overrides: Mapping[str, tuple[Override, ...]] = field(default_factory=dict)  # by foot joint; in order, disjoint
    settings: ContactSettings | None = None  # of the bake, by which its curves follow later edits
