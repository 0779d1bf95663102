"""When a foot is held, read from the types of its keys."""

from functools import reduce

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves import typed
from gaitstudio.curves.curve import Curve
from gaitstudio.maths.arrays import Bools, Floats, owners_and_ranks, read_only, runs
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.rig.recognition.names import LEFT, RIGHT, words

ON_KEY_FRAMES = 1e-3  # frames; a sample this near the edge of a hold is within it


def closes(curve: Curve) -> bool:
    """Whether the last key is the first again, so that a hold may cross the seam."""
    return curve.loops or (len(curve) > 1 and bool(np.isclose(curve.values[0], curve.values[-1])))


def location_curves(clip: Clip, control: str) -> list[Curve]:
    """A channel with a single key never moves, so it has no say beside those that do."""
    curves = [clip.curves[name] for name in part_channels(control, "location") if name in clip.curves]
    return [curve for curve in curves if len(curve) > 1] or curves


def spans_one_cycle(clip: Clip, control: str, frames: Floats) -> bool:
    """Whether the control repeats, and the last of the frames is the first again."""
    curves = location_curves(clip, control)
    period = curves[0].frames[-1] - curves[0].frames[0] if curves and curves[0].loops else np.inf
    return bool(abs(frames[-1] - frames[0] - period) < ON_KEY_FRAMES)


def common_spans(first: Floats, second: Floats) -> Floats:
    """Where two ordered sets of (start, end) spans overlap."""
    if np.array_equal(first, second):
        return first
    low = np.searchsorted(second[:, 1], first[:, 0] - ON_KEY_FRAMES)
    counts = np.maximum(np.searchsorted(second[:, 0], first[:, 1] + ON_KEY_FRAMES, side="right") - low, 0)
    mine, ranks = owners_and_ranks(counts)
    theirs = low[mine] + ranks
    starts = np.maximum(first[mine, 0], second[theirs, 0])
    return np.stack([starts, np.maximum(starts, np.minimum(first[mine, 1], second[theirs, 1]))], axis=1)


def held_spans(clip: Clip, control: str) -> Floats:
    """(spans, 2): the first and last frame of each stretch in which all of the control's location channels are held."""
    spans = [_holds(curve) for curve in location_curves(clip, control)]
    return reduce(common_spans, spans) if spans else np.zeros((0, 2))


@cached_on("curve")  # every stage from the engine to the plots asks about the same curves
def _holds(curve: Curve) -> Floats:
    return read_only(curve.frames[typed.held_spans(curve, closes(curve))])


def spans_of(mask: Bools, frames: Floats) -> Floats:
    """(spans, 2): the first and last frame of each stretch of True."""
    return frames[runs(mask) - np.array([0, 1])]


def within_spans(spans: Floats, frames: Floats) -> Bools:
    if not len(spans):
        return np.zeros(len(frames), dtype=bool)
    latest = np.searchsorted(spans[:, 0], frames + ON_KEY_FRAMES, side="right") - 1
    return (latest >= 0) & (frames <= spans[latest, 1] + ON_KEY_FRAMES)


def held_mask(clip: Clip, control: str, frames: Floats) -> Bools:
    curves = location_curves(clip, control)
    if curves and curves[0].loops and (period := curves[0].frames[-1] - curves[0].frames[0]) > 0:
        first = curves[0].frames[0]
        frames = np.where((frames < first) | (frames > first + period), first + (frames - first) % period, frames)
    return within_spans(held_spans(clip, control), frames)


def is_typed(clip: Clip, control: str) -> bool:
    """Whether any of the control's location keys plants or holds it."""
    return any(curve.has_holds for curve in location_curves(clip, control))


def typed_feet(rig: Rig, clip: Clip) -> dict[str, str]:
    """The clip's foot controls, each with the name of its contact curve. Empty if none has typed keys.

    Without legs to go by, every target with typed location keys is a foot.
    """
    if any(is_typed(clip, leg.control) for leg in rig.legs):
        return {leg.control: leg.curve for leg in rig.legs if "location" in clip.parts.get(leg.control, ())}
    controls = [target for target, parts in clip.parts.items() if "location" in parts and is_typed(clip, target)]
    sides = [_side(control) for control in controls]
    if all(sides) and len(set(sides)) == len(sides):
        return {control: f"contact_{side}" for side, control in sorted(zip(sides, controls, strict=True))}
    return {control: f"contact_{control}" for control in controls}


def _side(name: str) -> str:
    found = words(name)
    return "l" if found & LEFT else "r" if found & RIGHT else ""
