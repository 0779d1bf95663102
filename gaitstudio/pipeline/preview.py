"""What the window shows, and what Bake and Export take."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip, Stride
from gaitstudio.model.contact_plan import ContactPlan
from gaitstudio.model.holds import SIDE_NAMES, hand_control, hand_curve
from gaitstudio.model.motion import Motion
from gaitstudio.model.path import RootTrack
from gaitstudio.model.results import Footprint, GaitMix, HandSpan, Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.step_settings import Stepping
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.rig.holds import within_spans

if TYPE_CHECKING:
    from gaitstudio.pipeline.takes import ChosenTakes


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
    unlayered: Clip | None = None  # the walk before its layers and the ground stage, which is what a lock keeps
    takes: "ChosenTakes | None" = None
    props: Mapping[str, Floats] = field(default_factory=dict)  # the set's objects that he moves: (frames, 4, 4) each
    hands: ContactPlan = field(default_factory=ContactPlan)
    hand_spans: tuple[HandSpan, ...] = ()  # the same contacts, in order, each with its layer

    @property
    def hand_contacts(self) -> dict[str, Bools]:
        """By curve name, exactly where each hand that ever holds something does."""
        plans = {hand_curve(side): self.hands.effectors.get(hand_control(side)) for side in SIDE_NAMES}
        return {name: within_spans(plan.spans, self.motion.frames) for name, plan in plans.items() if plan}

    @property
    def contacts(self) -> dict[str, Bools]:
        """The same for the feet, and then the hands."""
        feet = {} if self.planted is None else dict(zip(self.contact_names, self.planted.T, strict=True))
        return feet | self.hand_contacts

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
