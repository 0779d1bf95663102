"""Brings the contacts of a version 1 project to one answer. There, curves, key types and overrides could disagree."""

from contextlib import suppress
from dataclasses import replace

from gaitstudio.engines.contacts import syncing
from gaitstudio.engines.contacts.bake import is_baked
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.rig.holds import is_typed


def with_contacts_upgraded(project: Project) -> Project:
    clips = dict(project.clips)
    for name, clip in project.clips.items():
        if clip.plain_channels or clip.contacts.overrides:
            with suppress(GaitError):  # settings that no longer suit a clip must not stop the project from opening
                clips[name] = _upgraded(project.rig, clip, project.contact_settings)
    return project.with_clips(clips)


def _upgraded(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """Key types win over an older bake, and what was painted wins over all."""
    feet, pristine = syncing.feet_of(rig, clip, settings), clip.pristine
    baked = tuple(foot for foot in feet if foot.curve in clip.contacts.replaced)
    if any(is_typed(clip, foot.control) for foot in feet):
        clip = syncing.with_curves_from_types(clip, baked)
        for foot in feet:
            if foot.curve in clip.curves and foot not in baked:
                clip = syncing.with_curve_as_overrides(clip, foot)
    elif baked and is_baked(clip):
        clip = syncing.with_edits_recorded(rig, syncing.with_overrides_applied(rig, clip, settings), settings)
    return replace(syncing.with_overrides_applied(rig, clip, settings), pristine=pristine)
