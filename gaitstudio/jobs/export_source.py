"""A walk or a clip as the window exports it: with contact curves wherever there are feet to make them from."""

from dataclasses import dataclass, replace
from pathlib import Path

from gaitstudio.edits.baking import baked_clip
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.bake import bake, is_baked, outdated_curves
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import render
from gaitstudio.model.clip import Clip, Travel
from gaitstudio.model.path import RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.pipeline.contacts import bake_contacts, contact_names
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.travel import with_root_track


@dataclass(frozen=True, eq=False)
class ExportSource:
    project: Project
    clip: Clip
    track: RootTrack | None = None  # of a walk, whose root motion follows its path exactly
    detected: tuple[str, ...] = ()  # contact curves that the clip lacks, found for this export
    outdated: tuple[str, ...] = ()  # baked contact curves that no longer match the feet
    refreshed: Clip | None = None  # the clip with those baked again

    def render(self, path: Path, settings: ExportSettings, cancel: Cancel = never_cancel) -> dict[Path, bytes]:
        clip = self.clip
        if settings.refresh_contacts and self.refreshed is not None:
            fresh = self.refreshed.curves
            clip = clip.with_curves({name: fresh[name] for name in clip.plain_channels if name in fresh})
        if settings.travel == Travel.ROOT and self.track is not None and ROOT_CONTROL not in clip.parts:
            clip = with_root_track(clip, self.track)
        return render(self.project, [clip], path, settings, cancel)


def export_source(project: Project, preview: Preview, cancel: Cancel = never_cancel) -> ExportSource:
    if preview.walk is not None:
        return ExportSource(project, baked_clip(project, preview), preview.track)
    clip, rig = preview.clip, project.rig
    try:
        names = contact_names(rig, clip, project.contact_settings)
        if not names or not clip.parts:
            return ExportSource(project, clip)
        if set(names) & set(clip.curves):
            return _checked(project, clip, cancel) if is_baked(clip) else ExportSource(project, clip)
        found = bake_contacts(rig, clip, project.contact_settings, cancel).clip
    except GaitError:  # the motion can still go out, and the Contacts panel explains
        return ExportSource(project, clip)
    return ExportSource(project, found, detected=tuple(name for name in found.curves if name not in clip.curves))


def _checked(project: Project, clip: Clip, cancel: Cancel) -> ExportSource:
    analysis = analyse(project.rig, clip, replace(project.contact_settings, overwrite=True)).prepare(cancel)
    outdated = outdated_curves(analysis)
    return ExportSource(project, clip, outdated=outdated, refreshed=bake(analysis).clip if outdated else None)
