"""The one answer to "is this foot down?", and the signals that say why.

A foot's contact curve gives it, if the clip has one; else its key types; else detection. Overrides lie over all three.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, floor, isfinite

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.engines.contacts.airborne import dangles
from gaitstudio.engines.contacts.auto import SPEED_SECONDS, Detection, detect, is_loop
from gaitstudio.engines.contacts.feet import Foot, FootTracks, resolve_feet, starts_with_a_cut, track_feet
from gaitstudio.engines.contacts.overrides import covered, overruled
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Bools, Floats, Ints, runs
from gaitstudio.model.clip import FRAME_SLACK, Clip, ClipRole
from gaitstudio.model.contact_settings import MAX_SAMPLE_RATE, MIN_SAMPLE_RATE, THRESHOLD_RATE, ContactSettings, Method
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.holds import closes, held_mask, is_typed
from gaitstudio.rig.soles import foot_joints


@dataclass(frozen=True, eq=False)
class Signals:
    """What a method compares, each (samples, feet), and what it compares them with."""

    height: Floats
    speed: Floats
    speed_limit: Floats | None  # `keys` has no limits
    height_setting: float | None
    speed_setting: float | None
    ground: Floats  # (feet,): the world height that each foot's own height is measured from


@dataclass(frozen=True, eq=False)
class Sampling:
    """A clip's feet on the sample times. Their tracks are solved when first needed, and serve any thresholds."""

    rig: Rig
    clip: Clip
    feet: tuple[Foot, ...]
    rate: float
    frames: Floats

    @property
    def oversampling(self) -> int:
        """The tracks have this many rows to a sample, because `auto` would miss a short stance at a low rate."""
        return max(1, ceil(1 / (SPEED_SECONDS * self.rate) - 0.25))

    @cached_property
    def tracks(self) -> FootTracks:
        rows = np.arange((len(self.frames) - 1) * self.oversampling + 1) / self.oversampling
        return track_feet(self.rig, self.clip, self.feet, np.interp(rows, np.arange(len(self.frames)), self.frames))

    @cached_property
    def closes(self) -> bool:
        """Judged on the clip's own frames, as the last sample may fall short of its end."""
        start, end = self.clip.start, self.clip.end
        ends = track_feet(self.rig, self.clip, self.feet, np.array([start, start + 1, end - 1, end]))
        return end - start >= 3 and is_loop(ends.points, self.tracks.leg_length)

    @cached_property
    def starts_with_a_cut(self) -> bool:
        return starts_with_a_cut(self.rig, self.clip)

    def without_cut(self, track: Floats) -> Floats:
        """One of the tracks, with the motion carried back over a first frame that is no part of it."""
        rows = ceil(self.rate * self.oversampling / float(self.clip.fps))
        if not self.starts_with_a_cut or len(track) <= 2 * rows:
            return track
        return np.concatenate([2 * track[rows] - track[2 * rows : rows : -1], track[rows:]])

    def serves(self, rig: Rig, clip: Clip, feet: tuple[Foot, ...], rate: float) -> bool:
        mine = self.clip
        same = rig is self.rig and clip.curves is mine.curves and clip.soles is mine.soles
        fields = ("start", "end", "fps", "muted", "rotation_orders", "role")
        same = same and all(getattr(clip, name) == getattr(mine, name) for name in fields)
        return same and (feet, rate) == (self.feet, self.rate)


@dataclass(frozen=True, eq=False)
class Analysis:
    sampling: Sampling
    clip: Clip
    settings: ContactSettings
    method: Method
    baking: bool = False  # the curves that a bake will replace have no say, unless the animator brought them
    sampled: "Analysis | None" = None  # the same at the settings' rate, if this one is on other frames
    ground_shift: Floats | None = None  # as in a Detection, where it is known without one

    @property
    def feet(self) -> tuple[Foot, ...]:
        return self.sampling.feet

    @property
    def frames(self) -> Floats:
        return self.sampling.frames

    @property
    def rate(self) -> float:
        return self.sampling.rate

    @cached_property
    def loops(self) -> bool:
        if self.settings.loop is not None:
            return self.settings.loop
        if self.clip.role in (ClipRole.CYCLE, ClipRole.BAKED):
            return self.clip.role == ClipRole.CYCLE
        if self.method == Method.KEYS:
            prefix = f"{self.feet[0].control}.location."
            return all(closes(curve) for name, curve in self.clip.curves.items() if name.startswith(prefix))
        return self.sampling.closes

    @cached_property
    def detection(self) -> Detection:
        """What `auto` finds. The other methods borrow the ground's motion and the heels and toes from it."""
        tracks, step = self.sampling.tracks, self.sampling.oversampling
        found = detect(
            [self.sampling.without_cut(points) for points in tracks.points],
            self.rate * step,
            tracks.leg_length,
            loop=self.loops,
            body=None if tracks.body is None else self.sampling.without_cut(tracks.body),
            still_speed=self.settings.still_speed,
            lift_height=self.settings.lift_height,
        )
        if self._dangles(found.planted):
            nothing = np.zeros_like(found.planted)
            found = replace(found, planted=nothing, pushing=nothing, heel=nothing, toe=nothing)
        found = replace(found, toe=found.toe | found.pushing)
        sampled = ("planted", "pushing", "heel", "toe", "speed", "speed_limit", "height", "ground", "ground_shift")
        return replace(found, **{name: getattr(found, name)[::step] for name in sampled})

    def _dangles(self, planted: Bools) -> bool:
        rig, legs = self.sampling.rig, [foot.leg for foot in self.feet if foot.leg and foot.joint == foot.leg.foot]
        if not self.loops or len(legs) < len(self.feet) or rig.skin is None:  # only a skin vouches for the rest pose
            return False
        rest = rest_matrices(rig.skeleton)[:, :3, 3]
        tracks, rests = self.sampling.tracks, [rest[foot_joints(leg)] for leg in legs]
        return tracks.body is not None and dangles(planted, tracks.points, rests, tracks.body, rig.leg_length)

    @cached_property
    def found(self) -> Bools:
        """(samples, feet), by the method alone."""
        if self.method == Method.KEYS:
            return np.stack([held_mask(self.clip, foot.control, self.frames) for foot in self.feet], axis=1)
        if self.sampled is not None:
            columns = [np.interp(self.frames, self.sampled.frames, mask) for mask in self.sampled.found.T]
            return np.stack(columns, axis=1) > 0.5
        if self.method == Method.AUTO:
            return self.detection.planted | self.detection.pushing
        return threshold(self._joint_heights, self.rate, self.settings.ground_height, self.settings.vertical_speed)[0]

    def curve_of(self, foot: Foot) -> Curve | None:
        """The clip's curve that answers for this foot, if one does."""
        clip, settings = self.clip, self.settings
        replaceable = self.baking and settings.overwrite and foot.curve not in clip.locked
        if replaceable and (settings.detect_again or self.method == Method.KEYS or not self.is_her_own(foot)):
            return None
        return clip.curves.get(foot.curve)

    def is_her_own(self, foot: Foot) -> bool:
        """Whether the foot has a curve that was imported or keyed, rather than baked."""
        return foot.curve in self.clip.curves and foot.curve not in self.clip.contacts.replaced

    @cached_property
    def planted(self) -> Bools:
        """(samples, feet): the answer."""
        columns = []
        for index, foot in enumerate(self.feet):
            curve = self.curve_of(foot)
            mask = self.found[:, index] if curve is None else says_down(curve, self.frames)
            columns.append(overruled(mask, self.frames, self.clip.contacts.overrides.get(foot.name, ())))
        return np.stack(columns, axis=1)

    @cached_property
    def still(self) -> Bools:
        """The samples on which a foot can be locked. In a run, a detected contact bears weight a little longer."""
        if self.method != Method.AUTO:
            return self.planted
        return self.planted & (~self.detection.pushing | self.said)

    @cached_property
    def said(self) -> Bools:
        """(samples, feet): where the answer is the animator's own word."""
        overrides = self.clip.contacts.overrides
        said = [covered(self.frames, overrides.get(foot.name, ())) | self.is_her_own(foot) for foot in self.feet]
        return np.stack(said, axis=1)

    @cached_property
    def signals(self) -> Signals:
        if self.method == Method.THRESHOLD:
            height, speed = self.settings.ground_height, self.settings.vertical_speed
            _, heights, speeds = threshold(self._joint_heights, self.rate, height, speed)
            return Signals(heights, speeds, np.full_like(speeds, speed), height, speed, self._joint_heights.min(axis=0))
        auto, ground = self.detection, self.detection.ground.min(axis=0)
        if self.method == Method.KEYS:
            return Signals(auto.height, auto.speed, None, None, None, ground)
        return Signals(auto.height, auto.speed, auto.speed_limit, auto.lift_height, auto.still_speed, ground)

    @property
    def _joint_heights(self) -> Floats:
        return self.sampling.tracks.joints[:: self.sampling.oversampling, :, 2]

    def touchdowns(self, foot: int) -> Ints:
        """The samples on which a contact begins. One under way at the start counts only if a loop begins with it."""
        mask = self.planted[:, foot]
        starts = runs(mask)[:, 0]
        if not self.loops:
            return starts[starts > 0]
        # A closed loop's last sample is its first again.
        starts = starts[starts < len(mask) - 1] if mask[0] else starts
        return starts[starts > 0] if mask[-2:].all() else starts

    def prepare(self, cancel: Cancel = never_cancel, signals: bool = False) -> "Analysis":
        """Do the slow work now, on this thread."""
        for part in ("loops", "planted", "signals")[: 3 if signals else 2]:
            cancel()
            getattr(self, part)
        return self


def says_down(curve: Curve, frames: Floats) -> Bools:
    return evaluate(curve, frames) > 0.5


def threshold(heights: Floats, rate: float, max_height: float, max_speed: float) -> tuple[Bools, Floats, Floats]:
    """The `threshold` method on (samples, feet) world heights: planted, height and speed.

    A foot is down while it is near its own lowest height and slow along Z. The first sample borrows the second's speed.
    """
    above, steps = heights - heights.min(axis=0), np.abs(np.diff(heights, axis=0)) * rate
    speed = np.concatenate([steps[:1], steps]) if len(steps) else np.zeros_like(heights)
    return (above < max_height) & (speed < max_speed), above, speed


def check_settings(settings: ContactSettings) -> None:
    if settings.rate is not None and not MIN_SAMPLE_RATE <= settings.rate <= MAX_SAMPLE_RATE:
        raise GaitError(
            f"A sample rate of {settings.rate:g} cannot be used. "
            f"Give a rate from {MIN_SAMPLE_RATE:g} to {MAX_SAMPLE_RATE:g} per second."
        )
    limits = settings.ground_height, settings.vertical_speed, settings.still_speed, settings.lift_height
    if any(limit is not None and not (isfinite(limit) and limit >= 0) for limit in limits):
        raise GaitError("A contact threshold is negative or not a number. Give a height or a speed of 0 or more.")


def analyse(
    rig: Rig, clip: Clip, settings: ContactSettings, earlier: Analysis | None = None, baking: bool = False
) -> Analysis:
    """Checks the input and returns at once: each result is worked out when it is first read.

    An `earlier` analysis of the same motion lends its tracks.
    """
    check_settings(settings)
    if clip.end <= clip.start:
        raise GaitError(f"The clip {clip.name} has no length, so it has no contacts. Choose a clip that moves.")
    feet = resolve_feet(rig, clip, settings)
    typed = any(is_typed(clip, foot.control) for foot in feet)
    if settings.method == Method.KEYS and not typed:
        raise GaitError(
            f"The feet of {clip.name} have no EXTREME or JITTER keys for the keys method to read. "
            "Use the auto method, or turn its contacts into key types."
        )
    method = Method.KEYS if typed and not settings.detect_again else settings.method
    method = method or (Method.KEYS if typed else Method.AUTO)
    rate = settings.rate or (THRESHOLD_RATE if method == Method.THRESHOLD else float(clip.fps))
    reusable = earlier is not None and earlier.sampling.serves(rig, clip, feet, rate)
    sampling = earlier.sampling if earlier and reusable else _sampling(rig, clip, feet, rate)
    return Analysis(sampling, clip, settings, method, baking)


def on_own_frames(rig: Rig, clip: Clip, settings: ContactSettings, baking: bool = False) -> Analysis:
    """The answer that `analyse` gives, read on each frame of the clip whatever the sample rate."""
    found = analyse(rig, clip, settings, baking=baking)
    if found.rate == float(clip.fps):
        return found
    return replace(found, sampling=_sampling(rig, clip, found.feet, float(clip.fps)), sampled=found)


def _sampling(rig: Rig, clip: Clip, feet: tuple[Foot, ...], rate: float) -> Sampling:
    step = float(clip.fps) / rate
    check_frames((clip.end - clip.start) / step, clip.name, len(rig.skeleton))
    count = floor((clip.end - clip.start + FRAME_SLACK) / step) + 1
    return Sampling(rig, clip, feet, rate, clip.start + np.arange(count) * float(clip.fps) / rate)
