"""Puts an analysis's curves on its clip, and takes them off again."""

from dataclasses import dataclass, replace

from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.engines.contacts.outputs import footsteps, output_curves
from gaitstudio.engines.contacts.syncing import with_curve_as_overrides
from gaitstudio.model.clip import Clip, Marker
from gaitstudio.model.contact_settings import Extra, Method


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
    for foot in analysis.feet:  # her own curve is replaced, but what it said is kept
        spoke = analysis.is_her_own(foot) and analysis.curve_of(foot) is not None
        if spoke and foot.curve not in kept and analysis.method != Method.KEYS:
            clip = with_curve_as_overrides(clip, foot)
    base = revert(clip, spare=frozenset(kept if overwrite else clip.curves))
    written = {name: curve for name, curve in curves.items() if name not in kept}
    markers = []
    if Extra.EVENTS in analysis.settings.extras:
        markers = [Marker(step.frame, f"step_{step.foot.side}") for step in footsteps(analysis) if step.down]
    memory = replace(
        base.contacts,
        replaced={**base.contacts.replaced, **{name: base.curves.get(name) for name in written}},
        marker_names=frozenset(marker.name for marker in markers),
        settings=analysis.settings,
    )
    ordered = tuple(sorted({*base.markers, *markers}, key=lambda marker: (marker.frame, marker.name)))
    ordered = ordered if markers else base.markers
    result = replace(base.with_curves(written), markers=ordered, contacts=memory, pristine=clip.pristine)
    return Baked(result, analysis, tuple(written), kept)


def is_baked(clip: Clip) -> bool:
    return bool(clip.contacts.replaced or clip.contacts.marker_names)


def revert(clip: Clip, spare: frozenset[str] = frozenset()) -> Clip:
    """Remove the baked curves and restore those that they replaced. Locked curves, and those to `spare`, stay."""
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
            settings=None,
        ),
        pristine=clip.pristine,
    )
