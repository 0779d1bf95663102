"""Carries an edit of a clip's contacts to the other places that show them.

The plot paints overrides, the dope sheet retypes keys and the graph moves a contact curve's keys. Whichever she used,
the other two follow, and so do the baked extras and the clip's cycles.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gaitstudio.edits.cycles import with_cycles_followed
from gaitstudio.edits.key_selection import check_unlocked
from gaitstudio.engines.contacts import syncing
from gaitstudio.engines.contacts.analysis import says_down
from gaitstudio.engines.contacts.bake import is_baked
from gaitstudio.engines.contacts.feet import Foot
from gaitstudio.engines.contacts.overrides import overruled, paint_samples
from gaitstudio.errors import GaitError
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.pipeline.contacts import bake_contacts, contact_curves
from gaitstudio.rig.holds import held_spans, is_typed


def with_contacts_followed(before: Project, after: Project, shown: str | None, dragging: bool = False) -> Project:
    """`after`, with each clip that the edit changed brought into step. New settings apply to the `shown` clip's bake.

    While `dragging`, whatever needs detection waits for the release.
    """
    rig, settings = after.rig, after.contact_settings
    retuned = shown if settings != before.contact_settings else None
    if (after.clips is before.clips and retuned is None) or rig is not before.rig:
        return after
    for name, edited in after.clips.items():
        old = before.clips.get(name)
        if old is None or (old is edited and name != retuned) or edited.role.supporting:
            continue
        clip = edited
        if clip.contacts.replaced is old.contacts.replaced:  # else it was baked, reverted or made afresh
            clip = _followed(rig, old, clip, settings, dragging)
        if name == retuned and is_baked(clip) and settings.overwrite and not dragging:
            with suppress(GaitError):  # the panel says what is wrong with the settings
                clip = bake_contacts(rig, clip, settings).clip
        after = after if clip is edited else after.with_clip(clip)
        after = after if dragging else with_cycles_followed(before, after, name)
    return after


def _followed(rig: Rig, old: Clip, edited: Clip, settings: ContactSettings, dragging: bool) -> Clip:
    if not (edited.contacts.overrides or edited.plain_channels):
        return edited
    clip, feet = edited, syncing.feet_of(rig, edited, settings)
    typed = any(is_typed(each, foot.control) for each in (old, clip) for foot in feet)
    moved = _feet_moved(rig, old, clip, feet)
    keyed = [foot for foot in feet if clip.curves.get(foot.curve) not in (None, old.curves.get(foot.curve))]
    if moved and keyed and not typed:  # feet and curves went together, as when all keys are shifted in time
        if clip.contacts.overrides == old.contacts.overrides:  # they were left behind
            clip = replace(clip, contacts=replace(clip.contacts, overrides={}))
        return clip if dragging else with_bake_renewed(rig, clip, settings)
    if not typed and _only_trimmed(old, clip, feet):  # detection on a part of it might differ
        return clip if dragging else with_bake_renewed(rig, clip, settings)
    for foot in feet:
        if typed and _retyped(old, clip, foot):
            clip = syncing.with_curves_from_types(clip, (foot,))
        elif foot in keyed:
            clip = _with_keying_recorded(rig, old, clip, foot, settings)
    clip = syncing.with_overrides_applied(rig, clip, settings)
    check_unlocked(clip, [name for name, curve in clip.curves.items() if curve is not edited.curves.get(name)])
    repainted = clip.contacts.overrides != old.contacts.overrides
    if is_baked(clip) and not dragging and (moved or keyed or repainted or clip is not edited):
        with suppress(GaitError):
            clip = _with_bake_followed(rig, clip, clip.contacts.settings or settings, typed)
    return clip


def with_bake_renewed(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """Renew the baked extras of a clip whose contact curves have gone along with its motion. Those curves stand."""
    clip = syncing.with_types_first(rig, clip, settings)
    if not is_baked(clip):
        return clip
    settings = clip.contacts.settings or settings
    typed = any(is_typed(clip, foot.control) for foot in syncing.feet_of(rig, clip, settings))
    with suppress(GaitError):  # the panel says what is wrong with the settings
        clip = clip if typed else syncing.with_edits_recorded(rig, clip, settings)
        clip = _with_bake_followed(rig, clip, settings, typed)
    return clip


def _only_trimmed(old: Clip, clip: Clip, feet: tuple[Foot, ...]) -> bool:
    """Whether just the range has changed, to frames that the contact curves speak of."""
    ends = [clip.curves[foot.curve].frames[[0, -1]] for foot in feet if foot.curve in clip.curves]
    covered = all(first <= clip.start and clip.end <= last for first, last in ends)
    return covered and clip.curves is old.curves and (old.start, old.end) != (clip.start, clip.end)


def _retyped(old: Clip, clip: Clip, foot: Foot) -> bool:
    same_range = (old.start, old.end) == (clip.start, clip.end)
    return not (same_range and np.array_equal(held_spans(old, foot.control), held_spans(clip, foot.control)))


def _feet_moved(rig: Rig, old: Clip, clip: Clip, feet: tuple[Foot, ...]) -> bool:
    if (old.start, old.end, old.fps, old.muted) != (clip.start, clip.end, clip.fps, clip.muted):
        return True
    skeleton, joints = rig.skeleton, [foot.joint for foot in feet if foot.joint is not None]
    legs = {each for joint in joints for each in (*skeleton.ancestors(joint), joint, *skeleton.descendants(joint))}
    changed = (name for name in {*old.curves, *clip.curves} if old.curves.get(name) is not clip.curves.get(name))
    targets = {channel.target for channel in map(split_channel, changed) if channel.part}
    return any(target not in skeleton.indices or skeleton.indices[target] in legs for target in targets)


def _with_keying_recorded(rig: Rig, old: Clip, clip: Clip, foot: Foot, settings: ContactSettings) -> Clip:
    """The clip with overrides for what she changed in the foot's contact curve."""
    curve, was = clip.curves[foot.curve], old.curves.get(foot.curve)
    if was is None and len(curve) == 1:  # a channel that she has just added starts as the plot
        with suppress(GaitError):
            return clip.with_curves({foot.curve: contact_curves(rig, old, settings)[foot.curve]})
    frames = syncing.curve_samples(clip, curve, was or curve)
    planted = says_down(curve, frames)
    changed = np.ones(len(frames), dtype=bool) if was is None else planted != says_down(was, frames)
    return paint_samples(clip, foot.name, frames, planted, changed)


def _with_bake_followed(rig: Rig, clip: Clip, settings: ContactSettings, typed: bool) -> Clip:
    """The baked curves and markers as a bake would write them now. Contact keys that still agree are left alone."""
    if typed and not settings.extras:
        return clip
    baked = bake_contacts(rig, clip, replace(settings, overwrite=True, detect_again=False))
    ours = [name for name in baked.written if name in clip.contacts.replaced and name in clip.curves]
    contacts = {foot.curve: foot for foot in baked.analysis.feet}
    for name in ours:
        if name in contacts and not typed:
            frames = syncing.curve_samples(clip, clip.curves[name])
            overrides = clip.contacts.overrides.get(contacts[name].name, ())
            planted = overruled(says_down(baked.clip.curves[name], frames), frames, overrides)
            clip = syncing.with_contact(clip, name, frames, planted)
    extras = {name: baked.clip.curves[name] for name in ours if name not in contacts}
    markers = baked.clip.markers if clip.contacts.marker_names else clip.markers
    return replace(clip.with_curves(extras), markers=markers, pristine=clip.pristine)
