"""Edits of a clip's contacts as a whole: importing them, detecting them again, and turning them into key types."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaitstudio.engines.contacts import syncing
from gaitstudio.engines.contacts.analysis import Analysis, on_own_frames
from gaitstudio.engines.contacts.bake import revert
from gaitstudio.engines.contacts.feet import check_curve_names, legs_of, resolve_feet
from gaitstudio.engines.contacts.overrides import paint_samples, with_overrides
from gaitstudio.engines.cycles.keying import with_controls
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings, FootSetting, Method
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.pipeline.contacts import bake_contacts, typed_cycle
from gaitstudio.rig.holds import held_spans, is_typed
from gaitstudio.rig.retyping import with_plants


def with_imported_contacts(rig: Rig, before: Clip, clip: Clip, names: Iterable[str], settings: ContactSettings) -> Clip:
    """Take the clip's newly imported curves of these names as its contacts, in place of all that was said before.

    Where a file has a foot's keys as well as its contact curve, retyped keys win.
    """
    names, feet = set(names), syncing.feet_of(rig, clip, settings)
    replaced = {name: curve for name, curve in clip.contacts.replaced.items() if name not in names}
    clip = replace(clip, contacts=replace(clip.contacts, replaced=replaced))
    typed = any(is_typed(clip, foot.control) for foot in feet)
    for foot in feet:
        retyped = not np.array_equal(held_spans(before, foot.control), held_spans(clip, foot.control))
        if foot.curve in names and not (typed and retyped):
            clip = with_overrides(clip, foot.name, ())
            clip = syncing.with_curve_as_overrides(clip, foot) if typed else clip
        elif typed:
            clip = syncing.with_curves_from_types(clip, (foot,))
    return syncing.with_overrides_applied(rig, clip, settings)


def has_own_contacts(analysis: Analysis) -> bool:
    """Whether anything but detection has a say."""
    own_curves = any(map(analysis.is_her_own, analysis.feet))
    return analysis.method == Method.KEYS or bool(analysis.clip.contacts.overrides) or own_curves


def detect_again(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """The clip with all that was painted, imported or typed set aside. Key types and curves take what is detected."""
    method = Method.AUTO if settings.method in (None, Method.KEYS) else settings.method
    afresh = replace(settings, method=method, detect_again=True, overwrite=True)
    clip = replace(clip, contacts=replace(clip.contacts, overrides={}), pristine=False)
    found = on_own_frames(rig, clip, afresh, baking=True)
    if any(is_typed(clip, foot.control) for foot in found.feet):
        for foot, planted in zip(found.feet, found.planted.T, strict=True):
            clip = paint_samples(clip, foot.name, found.frames, planted, np.ones(len(planted), dtype=bool))
        return syncing.with_overrides_applied(rig, clip, settings)
    if not any(foot.curve in clip.curves for foot in found.feet):
        return clip
    baked = bake_contacts(rig, clip, afresh).clip
    return replace(baked, contacts=replace(baked.contacts, settings=settings))


def revert_contacts(project: Project, names: Iterable[str]) -> Project:
    """A curve that comes back takes what has been painted or retyped since."""
    rig, settings = project.rig, project.contact_settings
    for name in names:
        if (reverted := revert(project.clip(name))) is not project.clips[name]:
            reverted = syncing.with_overrides_applied(rig, syncing.with_types_first(rig, reverted, settings), settings)
            project = project.with_clip(reverted)
    return project


def set_feet(project: Project, clip: Clip, feet: tuple[FootSetting, ...]) -> Project:
    """The feet must be the rig's joints, or controls of this clip."""
    check_curve_names(feet)
    settings = replace(project.contact_settings, feet=feet)
    if any(foot.enabled for foot in feet):
        resolve_feet(project.rig, clip, settings)
    return project.with_character(contact_settings=settings)


def contacts_to_key_types(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """The clip with an EXTREME key and JITTER keys for each contact, which define its contacts from then on.

    A clip on foot controls keeps its curves' shapes. Any other is put onto them, as a cycle if it walks on the spot.
    """
    found = on_own_frames(rig, clip, settings)
    if _has_controls(found):
        for foot, planted in zip(found.feet, found.planted.T, strict=True):
            clip = with_plants(clip, foot.control, planted, found.loops)
    elif all(foot.leg for foot in found.feet) and found.detection.ground_velocity.any():
        return typed_cycle(rig, clip, settings)
    else:
        planted = np.zeros((len(found.frames), len(rig.legs)), bool)
        planted[:, [rig.legs.index(leg) for leg in legs_of(found.feet)]] = found.planted
        clip = with_controls(rig, clip, planted)
    return syncing.with_curves_from_types(replace(clip, contacts=replace(clip.contacts, overrides={})), found.feet)


def _has_controls(analysis: Analysis) -> bool:
    rig, parts = analysis.sampling.rig, analysis.clip.parts
    return all("location" in parts.get(foot.control, ()) and _is_control(rig, foot.control) for foot in analysis.feet)


def _is_control(rig: Rig, target: str) -> bool:
    """Whether a joint is a control, as on a hand-made IK rig. A foot joint that merely has location keys is none."""
    return target not in rig.skeleton.indices or not rig.legs or any(leg.control == target for leg in rig.legs)
