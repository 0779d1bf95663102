"""Turns laid-out frames and values into curves that have the cycle's types, interpolation and handles."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.build import make_curve, take_keys
from gaitstudio.curves.curve import SAME_FRAME, Curve, HandleType, Interpolation, KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.handles import is_automatic
from gaitstudio.curves.typed import apply_holds, hold_sources
from gaitstudio.engines.unpack.inputs import WalkCycle
from gaitstudio.maths.arrays import Floats, Ints

SLOPE_STEP_FRAMES = 0.02  # frames to each side of a key, over which its slopes are measured

PhaseAt = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class KeyStyle:
    """What the cycle says about each laid key of one channel."""

    types: Ints
    interpolation: Ints
    easing: Ints
    handle_types: Ints  # (keys, 2)
    reach: Floats  # (keys, 2): each handle's length in time, as a share of the gap to the next key


def style_of(cycle: WalkCycle, curve: Curve | None, frames: Floats, phase_at: PhaseAt) -> KeyStyle:
    """Read by phase, so that it is right in reverse, in a pause, and for keys that only a sister channel has."""
    count = len(frames)
    rows = np.zeros(0, int) if curve is None else _one_repeat(cycle, curve)
    if curve is None or not len(rows):
        zeros = np.zeros(count, np.uint8)
        automatic = np.full((count, 2), HandleType.AUTO_CLAMPED)
        return KeyStyle(zeros, zeros + np.uint8(Interpolation.BEZIER), zeros, automatic, np.full((count, 2), 1 / 3))
    own, times = curve.types[rows], curve.frames[rows]
    twice = np.tile(own, 2)  # the memory crosses the seam
    held = (twice[hold_sources(twice)] == KeyType.EXTREME)[len(rows) :]
    joins_next = np.roll(held & (own == KeyType.JITTER), -1)

    phases, middles = phase_at(frames), phase_at((frames[1:] + frames[:-1]) / 2)
    at = cycle.frames_of(phases + SAME_FRAME / 2)
    key = np.searchsorted(times, at, side="right") - 1
    on_key = (at - times[key]) % cycle.period < SAME_FRAME
    gap = np.searchsorted(times, cycle.frames_of(middles) + 1e-6, side="right") - 1
    types = np.where(on_key, np.where(held[key], KeyType.EXTREME, own[key]), KeyType.KEYFRAME)
    following = rows[np.append(gap, key[-1])]

    kinds, reach = np.full((count, 2), HandleType.AUTO_CLAMPED), np.full((count, 2), 1 / 3)
    if curve.handles is not None and curve.handle_types is not None:
        kinds[on_key] = curve.handle_types[rows[key[on_key]]]
        if (manual := on_key & ~is_automatic(kinds).all(axis=1)).any():
            gaps = np.diff(times, prepend=times[-1] - cycle.period, append=times[0] + cycle.period)
            shares = np.abs(curve.handles[rows, :, 0] - times[:, None]) / np.stack([gaps[:-1], gaps[1:]], axis=1)
            reach[manual] = np.minimum(shares, 1)[key[manual]]
            backwards = np.append(middles < phases[:-1], False)
            kinds[backwards], reach[backwards] = kinds[backwards, ::-1], reach[backwards, ::-1]
    joined = joins_next[gap]
    types[:-1][joined & (types[:-1] != KeyType.JITTER)] = KeyType.EXTREME
    types[1:][joined] = KeyType.JITTER
    return KeyStyle(types, curve.interpolation[following], curve.easing[following], kinds, reach)


def _one_repeat(cycle: WalkCycle, curve: Curve) -> Ints:
    """The keys from the cycle's start up to its end, which is the next repeat's start."""
    return np.flatnonzero((curve.frames > cycle.start - SAME_FRAME) & (curve.frames < cycle.end - SAME_FRAME))


def with_neighbours(frames: Floats) -> Floats:
    """The frames, then a little before each, then a little after: what `styled_curve` needs values for."""
    return np.concatenate([frames, frames - SLOPE_STEP_FRAMES, frames + SLOPE_STEP_FRAMES])


def styled_curve(frames: Floats, values: Floats, style: KeyStyle, hold: bool, follow: bool) -> Curve:
    """A curve with unplaced handles. `values` are at `with_neighbours(frames)`, or at the frames if no slope is needed.

    Manual handles take the slope of the movement itself, which scales and turns them. With `follow` all handles do.
    """
    count, kinds, handles = len(frames), style.handle_types, None
    now = values[:count]
    final = apply_holds(now, style.types) if hold else now
    if len(values) > count:
        slopes = np.stack([now - values[count : 2 * count], values[2 * count :] - now], axis=1) / SLOPE_STEP_FRAMES
        curved = style.interpolation == Interpolation.BEZIER
        smooth = (is_automatic(kinds) | (kinds == HandleType.ALIGNED)).all(axis=1) & curved & np.roll(curved, 1)
        slopes[smooth] = slopes[smooth].mean(axis=1, keepdims=True)
        if follow:
            kinds = np.repeat(np.where(smooth, HandleType.ALIGNED, HandleType.FREE)[:, None], 2, axis=1)
        if hold:
            joined = hold_sources(style.types) != np.arange(count)
            flat = np.stack([joined, np.roll(joined, -1)], axis=1)
            slopes[flat | (flat.any(axis=1) & smooth)[:, None]] = 0.0
        gaps = np.diff(frames, prepend=frames[0] - 1, append=frames[-1] + 1)
        reach = style.reach * np.stack([-gaps[:-1], gaps[1:]], axis=1)
        handles = np.stack([frames[:, None] + reach, final[:, None] + slopes * reach], axis=2)
    return make_curve(
        frames,
        final,
        types=style.types,
        interpolation=style.interpolation,
        easing=style.easing,
        handle_types=kinds,
        handles=handles,
        place=False,
    )


def cropped(curve: Curve, start: float, end: float) -> Curve:
    """The part from `start` to `end`, with a key on both and the same shape. A plant under way gets its own EXTREME."""
    assert curve.handles is not None and curve.handle_types is not None
    first = max(int(np.searchsorted(curve.frames, start + SAME_FRAME, side="right")) - 1, 0)
    last = min(int(np.searchsorted(curve.frames, end - SAME_FRAME)), len(curve) - 1)
    part = take_keys(curve, np.arange(first, last + 1))
    assert part.handles is not None and part.handle_types is not None
    frames, values, types = part.frames.copy(), part.values.copy(), part.types.copy()
    handles, kinds = part.handles.copy(), part.handle_types.copy()
    holds = hold_sources(curve.types)[first : last + 1] != np.arange(first, last + 1)
    beside_ends = [start, start + SLOPE_STEP_FRAMES, end, end - SLOPE_STEP_FRAMES]
    samples = (np.full(4, values[0]) if part.is_level else evaluate(part, beside_ends)).reshape(2, 2)
    for key, inner, side, frame in ((0, 1, 1, start), (-1, -2, 0, end)):
        value, beside = samples[-key]
        within_hold = holds[key if key else inner]
        if abs(frames[key] - frame) >= SAME_FRAME:
            share = (frames[inner] - frame) / (frames[inner] - frames[key])
            handles[inner, 1 - side] += (1 - share) * ([frames[inner], values[inner]] - handles[inner, 1 - side])
            reach = (frames[inner] - frame) / 3
            step = np.array([reach, (beside - value) / SLOPE_STEP_FRAMES * abs(reach)])
            frames[key], values[key] = frame, value
            handles[key, [side, 1 - side]] = np.array([step, -step]) + np.array([frame, value])
            types[key] = KeyType.JITTER if within_hold else KeyType.KEYFRAME
        if not within_hold:
            rows = [key, inner]
            kinds[rows] = np.where(is_automatic(kinds[rows]), HandleType.ALIGNED, kinds[rows])
    if holds[1] or (holds[0] and types[0] == KeyType.JITTER):
        types[0] = KeyType.EXTREME
    return replace(part, frames=frames, values=values, types=types, handles=handles, handle_types=kinds)
