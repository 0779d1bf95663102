"""Repeats the channels that the root does not carry: arms, spine, toes, a foot's roll, plain curves."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.curves.curve import Curve, Interpolation, dense_curves
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.engines.unpack.inputs import WalkCycle
from gaitstudio.engines.unpack.keys import style_of, styled_curve, with_neighbours
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.engines.unpack.timing import NO_WARP, TimeWarp, crossings, key_phases, key_timing
from gaitstudio.maths.arrays import Floats, interpolate_columns
from gaitstudio.model.walk import UnpackSettings


def copy_channels(
    cycle: WalkCycle, pacing: Pacing, names: Sequence[str], warp: TimeWarp, settings: UnpackSettings
) -> dict[str, Curve]:
    """Repeat the named channels along the walk. `warp` is the time that they keep: a leg's is its foot's."""
    curves: dict[str, Curve] = {}
    batches: dict[bytes, list[str]] = {}
    for name in names:
        curve = cycle.clip.curves[name]
        if not curve.is_dense:
            curves[name] = _keys(cycle, pacing, curve, warp, settings)
        elif curve.only_interpolation == Interpolation.LINEAR:
            batches.setdefault(curve.frames.tobytes(), []).append(name)
        else:
            phases = pacing.phase_at(warp.exact_at(pacing.frames))
            values = _scaled(cycle, pacing, curve, pacing.frames, phases)
            stepped = curve.only_interpolation == Interpolation.CONSTANT
            mode = Interpolation.CONSTANT if stepped else Interpolation.LINEAR
            curves[name] = dense_curves(pacing.frames, values[:, None], mode)[0]
    for batch in batches.values():
        sources = [cycle.clip.curves[name] for name in batch]
        curves |= zip(batch, _samples(cycle, pacing, sources, warp), strict=True)
    return curves


def _scaled(cycle: WalkCycle, pacing: Pacing, curve: Curve, frames: Floats, phases: Floats) -> Floats:
    values = evaluate(curve, cycle.frames_of(phases))
    if pacing.amplitude is None:
        return values
    neutral = evaluate(curve, cycle.frames_of(cycle.even_phases)).mean()
    return neutral + (values - neutral) * pacing.sample(pacing.amplitude, frames)


def _keys(cycle: WalkCycle, pacing: Pacing, curve: Curve, warp: TimeWarp, settings: UnpackSettings) -> Curve:
    phases = key_phases(cycle, [curve])
    timing = key_timing(cycle, pacing, phases, settings.whole_frames)
    if warp is not NO_WARP and len(exact := crossings(cycle, pacing, phases)) == len(timing.exact):
        shown = warp.shown_at(exact)
        whole = np.floor(shown + 0.5)
        timing = TimeWarp(whole if settings.whole_frames and (np.diff(whole) > 0).all() else shown, exact)

    def phase_at(frames: Floats) -> Floats:
        return pacing.phase_at(timing.exact_at(frames))

    at = with_neighbours(timing.frames)
    values = _scaled(cycle, pacing, curve, at, phase_at(at))
    style = style_of(cycle, curve, timing.frames, phase_at)
    return styled_curve(timing.frames, values, style, settings.prevent_slip, follow=False)


def _samples(cycle: WalkCycle, pacing: Pacing, curves: list[Curve], warp: TimeWarp) -> list[Curve]:
    """Dense channels are sampled at the exact phase of every frame; keys moved to whole frames would stutter."""
    keys, rows = curves[0].frames, np.column_stack([curve.values for curve in curves])
    values = interpolate_columns(cycle.frames_of(pacing.phase_at(warp.exact_at(pacing.frames))), keys, rows)
    if pacing.amplitude is not None and (weight := pacing.sample(pacing.amplitude, pacing.frames)).min() < 1 - 1e-9:
        neutral = interpolate_columns(cycle.frames_of(cycle.even_phases), keys, rows).mean(axis=0)
        values = neutral + (values - neutral) * weight[:, None]
    return dense_curves(pacing.frames, values)
