"""Repeats the channels that the root does not carry: arms, spine, toes, a foot's roll, plain curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.engines.unpack.inputs import WalkCycle
from gaitstudio.engines.unpack.keys import style_of, styled_curve, with_neighbours
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.engines.unpack.timing import NO_WARP, TimeWarp, crossings, key_phases, key_timing
from gaitstudio.maths.arrays import Floats, interpolate_rows
from gaitstudio.model.walk import UnpackSettings


@dataclass(frozen=True, eq=False)
class ChannelPlayback:
    """How a group of channels is played."""

    timing: TimeWarp = NO_WARP  # a leg keeps its foot's time
    weight: Floats | None = None  # for each frame of the route, how much of their movement they show
    neutral_phase: float | None = None  # the pose that they have at weight 0; their mean if None


def copy_channels(
    cycle: WalkCycle, pacing: Pacing, names: Sequence[str], playback: ChannelPlayback, settings: UnpackSettings
) -> dict[str, Curve]:
    curves: dict[str, Curve] = {}
    batches: dict[bytes, list[str]] = {}
    for name in names:
        curve = cycle.clip.curves[name]
        if not curve.is_dense:
            curves[name] = _keys(cycle, pacing, curve, playback, settings)
        elif curve.only_interpolation == Interpolation.LINEAR:
            batches.setdefault(curve.frames.tobytes(), []).append(name)
        else:
            phases = pacing.phase_at(playback.timing.exact_at(pacing.frames))
            values = _scaled(cycle, pacing, curve, playback, pacing.frames, phases)
            stepped = curve.only_interpolation == Interpolation.CONSTANT
            mode = Interpolation.CONSTANT if stepped else Interpolation.LINEAR
            curves[name] = dense_curves(pacing.frames, values[:, None], mode)[0]
    for batch in batches.values():
        sources = [cycle.clip.curves[name] for name in batch]
        curves |= zip(batch, _samples(cycle, pacing, sources, playback), strict=True)
    return curves


def _neutral_frames(cycle: WalkCycle, playback: ChannelPlayback) -> Floats:
    return cycle.frames_of(cycle.even_phases if playback.neutral_phase is None else np.array([playback.neutral_phase]))


def _scaled(
    cycle: WalkCycle, pacing: Pacing, curve: Curve, playback: ChannelPlayback, frames: Floats, phases: Floats
) -> Floats:
    values = evaluate(curve, cycle.frames_of(phases))
    if playback.weight is None:
        return values
    neutral = evaluate(curve, _neutral_frames(cycle, playback)).mean()
    return neutral + (values - neutral) * pacing.sample(playback.weight, frames)


def _keys(cycle: WalkCycle, pacing: Pacing, curve: Curve, playback: ChannelPlayback, settings: UnpackSettings) -> Curve:
    phases = key_phases(cycle, [curve])
    timing = key_timing(cycle, pacing, phases, settings.whole_frames)
    if playback.timing is not NO_WARP and len(exact := crossings(cycle, pacing, phases)) == len(timing.exact):
        shown = playback.timing.shown_at(exact)
        whole = np.floor(shown + 0.5)
        timing = TimeWarp(whole if settings.whole_frames and (np.diff(whole) > 0).all() else shown, exact)

    def phase_at(frames: Floats) -> Floats:
        return pacing.phase_at(timing.exact_at(frames))

    at = with_neighbours(timing.frames)
    values = _scaled(cycle, pacing, curve, playback, at, phase_at(at))
    style = style_of(cycle, curve, timing.frames, phase_at)
    return styled_curve(timing.frames, values, style, settings.prevent_slip, follow=False)


def _samples(cycle: WalkCycle, pacing: Pacing, curves: list[Curve], playback: ChannelPlayback) -> list[Curve]:
    """Dense channels are sampled at the exact phase of every frame; keys moved to whole frames would stutter."""
    keys, rows = curves[0].frames, np.column_stack([curve.values for curve in curves])

    def blended(frames: Floats) -> Floats:
        return interpolate_rows(rows, np.interp(frames, keys, np.arange(len(keys))))

    values = blended(cycle.frames_of(pacing.phase_at(playback.timing.exact_at(pacing.frames))))
    if playback.weight is not None and (weight := pacing.sample(playback.weight, pacing.frames)).min() < 1 - 1e-9:
        neutral = blended(_neutral_frames(cycle, playback)).mean(axis=0)
        values = neutral + (values - neutral) * weight[:, None]
    return dense_curves(pacing.frames, values)
