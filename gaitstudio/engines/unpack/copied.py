"""Repeats the channels that the root does not carry: arms, spine, toes, a foot's roll, plain curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.engines.unpack.inputs import Cycle
from gaitstudio.engines.unpack.keys import around, laid_curve, style_of
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.engines.unpack.timing import UNSTRETCHED, Timing, crossings, is_dense, key_phases, key_timing
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.walk import UnpackSettings


@dataclass(frozen=True, eq=False)
class Playback:
    """How a group of channels is played."""

    timing: Timing = UNSTRETCHED  # a leg keeps its foot's time
    weight: Floats | None = None  # for each frame of the route, how much of their movement they show
    calm_phase: float | None = None  # the pose that they have at weight 0; their mean if None


def lay_copies(
    cycle: Cycle, pacing: Pacing, names: Sequence[str], playback: Playback, settings: UnpackSettings
) -> dict[str, Curve]:
    curves: dict[str, Curve] = {}
    batches: dict[bytes, list[str]] = {}
    for name in names:
        curve = cycle.clip.curves[name]
        if not is_dense(curve):
            curves[name] = _keys(cycle, pacing, curve, playback, settings)
        elif curve.only_interpolation == Interpolation.LINEAR:
            batches.setdefault(curve.frames.tobytes(), []).append(name)
        else:
            phases = pacing.phase_at(playback.timing.exact_at(pacing.frames))
            values = _calmed(cycle, pacing, curve, playback, pacing.frames, phases)
            stepped = curve.only_interpolation == Interpolation.CONSTANT
            mode = Interpolation.CONSTANT if stepped else Interpolation.LINEAR
            curves[name] = dense_curves(pacing.frames, values[:, None], mode)[0]
    for batch in batches.values():
        sources = [cycle.clip.curves[name] for name in batch]
        curves |= zip(batch, _samples(cycle, pacing, sources, playback), strict=True)
    return curves


def _calm_frames(cycle: Cycle, playback: Playback) -> Floats:
    return cycle.frames_of(cycle.even_phases if playback.calm_phase is None else np.array([playback.calm_phase]))


def _calmed(cycle: Cycle, pacing: Pacing, curve: Curve, playback: Playback, frames: Floats, phases: Floats) -> Floats:
    values = evaluate(curve, cycle.frames_of(phases))
    if playback.weight is None:
        return values
    calm = evaluate(curve, _calm_frames(cycle, playback)).mean()
    return calm + (values - calm) * pacing.sample(playback.weight, frames)


def _keys(cycle: Cycle, pacing: Pacing, curve: Curve, playback: Playback, settings: UnpackSettings) -> Curve:
    phases = key_phases(cycle, [curve])
    timing = key_timing(cycle, pacing, phases, settings.whole_frames)
    if playback.timing is not UNSTRETCHED and len(exact := crossings(cycle, pacing, phases)) == len(timing.exact):
        shown = playback.timing.shown_at(exact)
        whole = np.floor(shown + 0.5)
        timing = Timing(whole if settings.whole_frames and (np.diff(whole) > 0).all() else shown, exact)

    def phase_at(frames: Floats) -> Floats:
        return pacing.phase_at(timing.exact_at(frames))

    at = around(timing.frames)
    values = _calmed(cycle, pacing, curve, playback, at, phase_at(at))
    return laid_curve(
        timing.frames, values, style_of(cycle, curve, timing.frames, phase_at), settings.prevent_slip, False
    )


def _samples(cycle: Cycle, pacing: Pacing, curves: list[Curve], playback: Playback) -> list[Curve]:
    """Dense channels are sampled at the exact phase of every frame; keys moved to whole frames would stutter."""
    keys, rows = curves[0].frames, np.array([curve.values for curve in curves])

    def blended(frames: Floats) -> Floats:
        place = np.interp(frames, keys, np.arange(len(keys)))
        before = np.minimum(place.astype(int), len(keys) - 2)
        values = np.diff(rows, axis=1).take(before, axis=1)
        values *= place - before
        values += rows.take(before, axis=1)
        return values

    values = blended(cycle.frames_of(pacing.phase_at(playback.timing.exact_at(pacing.frames))))
    if playback.weight is not None and (weight := pacing.sample(playback.weight, pacing.frames)).min() < 1 - 1e-9:
        calm = blended(_calm_frames(cycle, playback)).mean(axis=1, keepdims=True)
        values = calm + (values - calm) * weight
    return dense_curves(pacing.frames, values.T)
