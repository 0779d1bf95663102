"""A live result: which cycle or stepper, which path, and how."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from gaitstudio.curves.curve import KeyType
from gaitstudio.model.follow_through import FollowThrough
from gaitstudio.model.gaits import GaitSet
from gaitstudio.model.layers import Layer
from gaitstudio.model.locks import LockedStretch
from gaitstudio.model.step_settings import StepSettings


class Engine(StrEnum):
    """The tag of a `Movement`."""

    UNPACK = "unpack"
    STEP = "step"
    PLAY = "play"


class RootMotion(StrEnum):
    """What carries the travel in a result."""

    NONE = "none"  # the root stays still, so the hips and the controls do
    ROOT = "root"


ROOT_MOTION_WORDS = {"none": RootMotion.NONE, "root": RootMotion.ROOT, "hips": RootMotion.NONE}


class FootPlacement(StrEnum):
    """The two ways in which a lone cycle's feet are placed. A gait set's go on footprints."""

    AS_KEYED = "as keyed"  # each key rides on the root, and the cycle advances with the distance covered
    FOOTPRINTS = "footprints"  # feet step from footprint to footprint, and stride and cadence adapt


@dataclass(frozen=True)
class UnpackSettings:
    """How a cycle is laid along a path. None means measured or recognised."""

    cycle_range: tuple[float, float] | None = None  # frames of the cycle clip; the two poses are the same
    distance: float | None = None  # metres that one cycle covers
    direction: float | None = None  # the way the cycle travels, from +X
    controls: tuple[str, ...] | None = None  # the targets that hang from the root
    path_range: tuple[float, float] | None = None  # the frames of the path to use
    sync_speed: bool = False
    ignore_vertical: bool = True
    prevent_slip: bool = True
    whole_frames: bool = True
    stride_share: float | None = None  # on footprints: how much of a change of speed goes into stride length
    placement: FootPlacement | None = None  # None is as keyed for a cycle that was keyed on its own controls


@dataclass(frozen=True)
class Unpacking:
    """Cycles laid along the path: the walk's own, and those of its gait set."""

    settings: UnpackSettings = field(default_factory=UnpackSettings)
    gaits: GaitSet = field(default_factory=GaitSet)


@dataclass(frozen=True)
class Playing:
    """A clip as it is, under layers. It has no path."""


Movement = Unpacking | StepSettings | Playing
_ENGINES = {Unpacking: Engine.UNPACK, StepSettings: Engine.STEP, Playing: Engine.PLAY}


@dataclass(frozen=True)
class RetypedKey:
    """A key within one plant of the shot, where the engine gives every key after the landing the type JITTER."""

    share: float  # of the way from the landing to the lift-off, so that it keeps its place when the walk is retimed
    type: KeyType


@dataclass(frozen=True)
class FootprintEdit:
    """The user's change to one footprint. It applies to that leg's plant nearest to `anchor`, if one is near."""

    control: str
    anchor: tuple[float, float, float]  # where the engine had put the footprint
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    turn: float = 0.0
    landing: float = 0.0  # frames by which the foot comes down later
    lift_off: float = 0.0  # and leaves later
    retyped: tuple[RetypedKey, ...] = ()  # in order


class Formation(StrEnum):
    BEHIND = "behind"
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Leader:
    """Another actor, whom a walk follows or keeps beside."""

    actor: str
    place: Formation = Formation.BEHIND
    gap: float | None = None  # metres; None suits their sizes


@dataclass(frozen=True)
class Walk:
    name: str
    movement: Movement
    path: str
    clip: str | None = None  # unpack: the cycle. Step: the clip that gives the stance, or None for the rest pose
    terrain: str | None = None
    root_motion: RootMotion = RootMotion.NONE
    footprint_edits: tuple[FootprintEdit, ...] = ()
    follow_through: FollowThrough = field(default_factory=FollowThrough)
    layers: tuple[Layer, ...] = ()
    phase: float = 0.0  # the share of a cycle by which the gait starts later
    leader: Leader | None = None
    locks: tuple[LockedStretch, ...] = ()

    @property
    def engine(self) -> Engine:
        return _ENGINES[type(self.movement)]

    # A walk that moves in another way reads as having the defaults of these three, and ignores changes to them.

    @property
    def unpack(self) -> UnpackSettings:
        return self.movement.settings if isinstance(self.movement, Unpacking) else UnpackSettings()

    @property
    def gaits(self) -> GaitSet:
        return self.movement.gaits if isinstance(self.movement, Unpacking) else GaitSet()

    @property
    def step(self) -> StepSettings:
        return self.movement if isinstance(self.movement, StepSettings) else StepSettings()

    def with_unpack(self, **fields: Any) -> "Walk":
        return self._moving(Unpacking(replace(self.unpack, **fields), self.gaits))

    def with_gaits(self, **fields: Any) -> "Walk":
        return self._moving(Unpacking(self.unpack, replace(self.gaits, **fields)))

    def with_step(self, **fields: Any) -> "Walk":
        return self._moving(replace(self.step, **fields))

    def _moving(self, movement: Movement) -> "Walk":
        changes = type(movement) is type(self.movement) and movement != self.movement
        return replace(self, movement=movement) if changes else self

    @property
    def has_gait_set(self) -> bool:
        """Whether it unpacks more than its one cycle."""
        return bool(self.gaits.idle) or any(gait.clip != self.clip for gait in self.gaits.cycles)
