"""Puts an analysis's curves on its clip, and takes them off again."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.evaluate import evaluate
from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.engines.contacts.masks import overruled
from gaitstudio.engines.contacts.outputs import footsteps, output_curves
from gaitstudio.model.clip import Clip, Marker
from gaitstudio.model.contact_settings import Extra, Method
from gaitstudio.rig.holds import held_mask


@dataclass(frozen=True, eq=False)
class Baked:
    clip: Clip
    analysis: Analysis
    written: tuple[str, ...]
    kept: tuple[str, ...]  # curves that were left alone: locked, or there already while Overwrite is off


def bake(analysis: Analysis) -> Baked:
    """Baking again replaces the earlier bake, so that Revert always leads back to before the first."""
    clip, curves, overwrite = analysis.clip, output_curves(analysis), analysis.settings.overwrite
    kept = tuple(name for name in curves if name in clip.curves and (name in clip.locked or not overwrite))
    base = revert(clip, spare=frozenset(kept if overwrite else clip.curves))
    written = {name: curve for name, curve in curves.items() if name not in kept}
    markers = []
    if Extra.EVENTS in analysis.settings.extras:
        markers = [Marker(step.frame, f"step_{step.foot.side}") for step in footsteps(analysis) if step.down]
    memory = replace(
        base.contacts,
        replaced={**base.contacts.replaced, **{name: base.curves.get(name) for name in written}},
        marker_names=frozenset(marker.name for marker in markers),
    )
    ordered = tuple(sorted({*base.markers, *markers}, key=lambda marker: (marker.frame, marker.name)))
    ordered = ordered if markers else base.markers
    result = replace(base.with_curves(written), markers=ordered, contacts=memory, pristine=clip.pristine)
    return Baked(result, analysis, tuple(written), kept)


def is_baked(clip: Clip) -> bool:
    return bool(clip.contacts.replaced or clip.contacts.marker_names)


def outdated_curves(analysis: Analysis) -> tuple[str, ...]:
    """The baked contact curves that no longer say what the analysis finds."""
    clip, names = analysis.clip, []
    for foot, mask in zip(analysis.feet, analysis.planted.T, strict=True):
        if foot.curve not in clip.contacts.replaced or (curve := clip.curves.get(foot.curve)) is None:
            continue
        frames = analysis.frames
        if analysis.method == Method.KEYS:  # a walk is baked on its own frames, whatever the sample rate
            frames = curve.frames
            mask = overruled(held_mask(clip, foot.control, frames), frames, clip.contacts.overrides.get(foot.name, ()))
        if not np.array_equal(evaluate(curve, frames) > 0.5, mask):
            names.append(foot.curve)
    return tuple(names)


def revert(clip: Clip, spare: frozenset[str] = frozenset()) -> Clip:
    """Without the baked curves, and with those that they replaced. Locked curves, and those to `spare`, stay."""
    if not is_baked(clip):
        return clip
    memory, staying = clip.contacts, spare | clip.locked
    return replace(
        clip.with_curves({name: curve for name, curve in memory.replaced.items() if name not in staying}),
        markers=tuple(marker for marker in clip.markers if marker.name not in memory.marker_names),
        contacts=replace(
            memory,
            replaced={name: curve for name, curve in memory.replaced.items() if name in staying},
            marker_names=frozenset(),
        ),
        pristine=clip.pristine,
    )
