"""Where the root goes: as the user draws or keys it, and as the engines take it."""

from dataclasses import dataclass, replace
from fractions import Fraction

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, freeze_arrays
from gaitstudio.model.paced import Pin

MIN_LOOP_POINTS = 3


@dataclass(frozen=True)
class Waypoint:
    position: tuple[float, float, float]
    speed: float | None = None  # metres per second here; None takes the path's
    pause: float = 0.0  # seconds to stand here
    heading: float | None = None  # the root's turn about Z, 0 being the clip as authored; None follows the path
    arrival: float | None = None  # seconds from the start at which it must be reached; the speeds before it adapt
    face: tuple[float, float] | None = None  # stop here, and turn on the spot to face this place before any pause
    tag: int | None = None  # unique within the path; given when something is first tied to this point
    corner: bool = False  # the path changes its direction here at once, not in a curve
    straight: bool = False  # the stretch from here to the next point is a straight line
    name: str = ""
    jump: bool = False  # he jumps here from the point before
    jump_height: float | None = None  # metres that the arc rises above its higher end; None suits the jump


@dataclass(frozen=True)
class RootPath:
    """A curve through `points`, or, if `clip` names one, the ROOT_CONTROL curves of that clip.

    A keyed path without a `rotation.z` curve turns the character to follow it.
    """

    name: str
    points: tuple[Waypoint, ...] = ()
    speed: float | None = None  # metres per second; None takes the cycle's own, or one that suits the rig
    closed: bool = False
    clip: str | None = None


def path_through(name: str, points: tuple[Waypoint, ...]) -> RootPath:
    """A list of points that ends as it starts is a closed loop, unless it stops there or only goes there and back."""
    first, last = points[0], points[-1]
    goes_round = len({point.position for point in points}) >= MIN_LOOP_POINTS and not first.pause and first.face is None
    if goes_round and replace(last, corner=first.corner, straight=first.straight) == first:
        return RootPath(name, (replace(first, corner=first.corner or last.corner), *points[1:-1]), closed=True)
    return RootPath(name, points)


@dataclass(frozen=True, eq=False)
class RootTrack:
    """A path sampled on every frame of the result."""

    frames: Floats
    fps: Fraction
    position: Floats  # (frames, 3); on the terrain, if there is one
    heading: Floats  # (frames,), without jumps of a full turn
    tilt: Floats  # (frames, 4): the path's own pitch and roll, applied before the heading. Terrain does not tilt it
    pins: tuple[Pin, ...] = ()  # moments that a gait must meet, in order
    undetoured: "RootTrack | None" = None  # as it would be with nobody in the way, if somebody is

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def rotation(self) -> Floats:
        return quat.multiply(quat.from_yaw(self.heading), self.tilt)
