"""What the window shows, and what Bake and Export take."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field

from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip, Stride
from gaitstudio.model.motion import Motion
from gaitstudio.model.path import RootTrack
from gaitstudio.model.results import Footprint, GaitMix, Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.step_settings import Stepping
from gaitstudio.pipeline.track import SampledPath


@dataclass(frozen=True, eq=False)
class Preview:
    """A walk or a clip, solved on every frame."""

    rig: Rig
    clip: Clip  # a walk's result, ready to bake, or the clip itself
    motion: Motion
    feet: tuple[str, ...] = ()  # the foot controls that have typed keys, in the order of the legs
    contact_names: tuple[str, ...] = ()  # a curve name for each of them
    planted: Bools | None = None  # (frames, feet): exactly where each is held
    footprints: tuple[Footprint, ...] = ()
    notices: tuple[Notice, ...] = ()
    out_of_reach: Bools | None = None  # (frames, legs)
    walk: str | None = None  # the rest is set for a walk only
    track: RootTrack | None = None
    stride: Stride | None = None  # as measured on the cycle
    cycle_range: tuple[float, float] | None = None
    cycle_frames: Floats | None = None  # for each frame, the time in the cycle, counting on through repeats
    path: SampledPath | None = None  # a clip under layers has one too, which follows its body
    facing: float | None = None  # with layers: how far the walk at heading 0 is turned from the way that the rig faces
    stepping: Stepping | None = None
    mix: GaitMix | None = None
    props: Mapping[str, Floats] = field(default_factory=dict)  # the set's objects that he moves: (frames, 4, 4) each

    @property
    def point_frames(self) -> Floats | None:
        """The frame on which the root reaches each waypoint."""
        return self.path.point_frames if self.path else None

    @property
    def worst_slide(self) -> float:
        return max((footprint.slide for footprint in self.footprints), default=0.0)

    @property
    def verdict(self) -> str:
        return verdict_on(self.notices)


def verdict_on(notices: Sized) -> str:
    count = len(notices)
    return f"{count} finding{'s' * (count > 1)}" if count else "no faults found"
