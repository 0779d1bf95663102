"""What goes over a live walk, in the shot's own time."""

from dataclasses import dataclass, replace
from enum import StrEnum

from gaitstudio.model.holds import Hold
from gaitstudio.model.shot_time import ShotTime

FADE_SECONDS = 0.3


class LayerKind(StrEnum):
    OFFSET = "offset"  # sparse keys that are added to the walk
    OVERLAY = "overlay"  # a clip that replaces the pose below a joint
    INSERT = "insert"  # a clip that the whole body plays once, where it is
    LOOK_AT = "look at"
    HAND = "hand"  # a hold: see model/holds.py


@dataclass(frozen=True)
class FootTiming:
    """A foot's steps as they were when its offsets were keyed, by which the keys find their steps after a retime."""

    control: str
    edges: tuple[float, ...]  # the frames of its landings and lift-offs, in turn
    places: tuple[tuple[float, float], ...]  # of the root on each of them

    def delayed(self, frames: float) -> "FootTiming":
        return replace(self, edges=tuple(edge + frames for edge in self.edges))


@dataclass(frozen=True)
class Layer:
    """An offset layer lasts as long as its keys, which move with `start`, and an insert as long as its clip."""

    name: str
    kind: LayerKind
    start: ShotTime
    end: ShotTime | None = None
    clip: str | None = None  # the keys of an offset layer, or what an overlay or an insert plays
    joint: str | None = None  # overlay: the topmost joint that it poses
    in_root_axes: bool = False  # overlay: that joint keeps steady while the hips sway under it
    target: tuple[float, float, float] = (0.0, 0.0, 0.0)  # look at: in the world
    actor: str | None = None  # look at: this actor's head, in place of `target`
    weight: float = 1.0
    fade_in: float = FADE_SECONDS  # seconds, within its range
    fade_out: float = FADE_SECONDS
    muted: bool = False
    solo: bool = False
    feet: tuple[FootTiming, ...] = ()  # offset: for each foot that has keys
    trim: tuple[float, float] | None = None  # insert: the frames of its clip that it plays
    speed: float = 1.0  # insert: times as fast as its clip
    hold: float = 0.0  # insert: seconds for which its last pose is kept
    landing: tuple[float, float, float] | None = None  # insert: the place in the world that it is warped onto
    hand: Hold | None = None
    object: str | None = None  # hand, look at: the object of the walk's set in whose space `target` is
    camera: str | None = None  # look at: this camera, in place of `target`


def audible(layers: tuple[Layer, ...]) -> list[Layer]:
    """The layers that have an effect: the solo ones if there are any, and never a muted one."""
    solo = any(layer.solo for layer in layers)
    return [layer for layer in layers if not layer.muted and layer.weight > 0 and (layer.solo or not solo)]
