"""Statistics of an analysis, and what looks wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from gaitstudio.engines.contacts.analysis import Analysis, analyse
from gaitstudio.engines.contacts.auto import MIN_GAP_SECONDS
from gaitstudio.engines.contacts.feet import Foot
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Bools
from gaitstudio.model.contact_settings import THRESHOLD_RATE, ContactSettings, Method

FLICKER_SHARE = 0.25  # of a curve's runs and gaps: a few short ones are a scuff or a quick shuffle
MIN_FLICKERS = 2
MAX_SHUFFLE_LEGS, MAX_PIVOT_RISE_LEGS = 0.3, 0.1


class Fault(StrEnum):
    NEVER_RISES = "never rises"
    NEVER_FALLS = "never falls"
    FLICKERS = "flickers"


_CAUSES = {
    (Fault.NEVER_RISES, Method.THRESHOLD): "The joint may be no foot, or the thresholds too strict.",
    (Fault.NEVER_RISES, Method.AUTO): "The joint may be no foot, or this foot never rests on the ground.",
    (Fault.NEVER_RISES, Method.KEYS): "None of this foot's holds covers a sample. Give it EXTREME and JITTER keys.",
    (Fault.NEVER_FALLS, Method.THRESHOLD): "The foot moves, so the thresholds are too loose for this rig.",
    (Fault.NEVER_FALLS, Method.AUTO): "The foot moves, but never fast or high enough to count as lifted.",
    (Fault.NEVER_FALLS, Method.KEYS): "Every key of this foot holds it.",
    (Fault.FLICKERS, Method.THRESHOLD): "Noise crosses the thresholds at this sample rate.",
    (Fault.FLICKERS, Method.AUTO): "The foot hovers about the limits, or the capture is noisy.",
}


@dataclass(frozen=True)
class ContactWarning:
    foot: Foot
    fault: Fault
    text: str


@dataclass(frozen=True)
class SuggestedFix:
    title: str
    settings: ContactSettings


@dataclass(frozen=True)
class Statistics:
    """Tuples have an item for each foot."""

    method: Method
    samples: int
    rate: float
    curves: tuple[str, ...]
    shares: tuple[float, ...]
    steps: tuple[int, ...]
    cadence: float  # steps of all feet per minute
    grounds: tuple[float, ...]  # empty for `keys`, which measures nothing
    height_limit: float | None
    speed_limit: float | None

    @property
    def limits_text(self) -> str:
        if self.height_limit is None or self.speed_limit is None:
            return ""
        return f"{self.height_limit * 100:.1f} cm, {self.speed_limit * 100:.0f} cm/s"

    @property
    def steps_text(self) -> str:
        count = sum(self.steps)
        return f"{count:,} step{'s' * (count != 1)}, {self.cadence:.0f} a minute"

    def __str__(self) -> str:
        feet = [f"{curve} {share:.0%} planted" for curve, share in zip(self.curves, self.shares, strict=True)]
        if self.grounds:
            feet = [f"{text}, ground {level * 100:z.1f} cm" for text, level in zip(feet, self.grounds, strict=True)]
        method = f"{self.method} ({self.limits_text})" if self.limits_text else str(self.method)
        return "; ".join([f"{method}, {self.samples:,} samples at {self.rate:g} Hz", self.steps_text, *feet])


def statistics(analysis: Analysis) -> Statistics:
    downs = [analysis.touchdowns(index) for index in range(len(analysis.feet))]
    strides = np.concatenate([np.diff(rows) for rows in downs])
    if analysis.loops or not len(strides):
        cadence = 60 * sum(map(len, downs)) / analysis.clip.duration
    else:  # the median leaves out pauses, and the part steps at both ends
        cadence = 60 * len(downs) * analysis.rate / float(np.median(strides))
    signals = None if analysis.method == Method.KEYS else analysis.signals
    return Statistics(
        analysis.method,
        len(analysis.frames),
        analysis.rate,
        tuple(foot.curve for foot in analysis.feet),
        tuple(analysis.planted.mean(axis=0).tolist()),
        tuple(map(len, downs)),
        cadence,
        tuple(signals.ground.tolist()) if signals else (),
        signals.height_setting if signals else None,
        signals.speed_setting if signals else None,
    )


def contact_warnings(analysis: Analysis) -> list[ContactWarning]:
    found = []
    for index, foot in enumerate(analysis.feet):
        mask = analysis.planted[:, index]
        if not mask.any():
            fault = Fault.NEVER_RISES
        elif mask.all() and not _stands(analysis, index):
            fault = Fault.NEVER_FALLS
        elif analysis.method != Method.KEYS and _flickers(mask, analysis.rate):
            fault = Fault.FLICKERS
        else:
            continue
        if analysis.method != Method.KEYS and analysis.is_her_own(foot) and analysis.curve_of(foot):
            cause = "That is what the clip's own curve says. Paint it, or use Detect Again."
        else:
            cause = _CAUSES[fault, analysis.method]
        found.append(ContactWarning(foot, fault, f"{foot.curve} {fault}. {cause}"))
    return found


def _stands(analysis: Analysis, foot: int) -> bool:
    """A flat 1 is right for a foot that stays down and takes no step, though it may pivot or shuffle, as in a fight."""
    tracks = analysis.sampling.tracks
    spans = np.ptp(tracks.points[foot], axis=0) / tracks.leg_length
    return bool(spans[:, :2].max(axis=1).min() < MAX_SHUFFLE_LEGS and spans[:, 2].min() < MAX_PIVOT_RISE_LEGS)


def _flickers(mask: Bools, rate: float) -> bool:
    lengths = np.diff(np.flatnonzero(mask[1:] != mask[:-1]))
    short = int((lengths < MIN_GAP_SECONDS * rate * 0.9).sum())
    return short >= max(MIN_FLICKERS, FLICKER_SHARE * len(lengths))


def suggest_fix(analysis: Analysis) -> SuggestedFix | None:
    """Tries changes of the settings, and returns the first that leaves the fewest warnings."""
    faults = {warning.fault for warning in contact_warnings(analysis)}
    best, fewest = None, len(contact_warnings(analysis))
    for fix in _fixes(analysis, faults) if faults else ():
        try:
            tried = analyse(analysis.sampling.rig, analysis.clip, fix.settings, analysis, baking=True)
            left = len(contact_warnings(tried))
        except GaitError:
            continue
        if left < fewest:
            best, fewest = fix, left
        if not fewest:
            break
    return best


def _fixes(analysis: Analysis, faults: set[Fault]) -> Iterator[SuggestedFix]:
    settings, method = analysis.settings, analysis.method
    if any(foot.leg is None for foot in analysis.feet) and settings.feet is not None:
        yield SuggestedFix("Use the recognised feet", replace(settings, feet=None))
    if method == Method.THRESHOLD:
        usual, size = ContactSettings(), analysis.sampling.tracks.leg_length
        height, speed = usual.ground_height, usual.vertical_speed
        yield SuggestedFix("Reset the thresholds", replace(settings, ground_height=height, vertical_speed=speed))
        scaled = replace(settings, ground_height=height * size, vertical_speed=speed * size)
        yield SuggestedFix("Scale the thresholds to this rig", scaled)
        if Fault.FLICKERS in faults:
            yield SuggestedFix(f"Sample at {THRESHOLD_RATE:g} Hz", replace(settings, rate=usual.rate))
    untuned = replace(settings, method=Method.AUTO, still_speed=None, lift_height=None)
    yield SuggestedFix("Reset the limits" if method == Method.AUTO else "Use the auto method", untuned)
    if method == Method.AUTO:
        auto = analysis.detection
        factor, title = (0.25, "Tighten the limits") if Fault.NEVER_FALLS in faults else (2.0, "Loosen the limits")
        yield SuggestedFix(
            title, replace(settings, still_speed=auto.still_speed * factor, lift_height=auto.lift_height * factor)
        )
        yield SuggestedFix("Use the threshold method", replace(settings, method=Method.THRESHOLD))
