"""A walk or a clip as the window exports it: with contact curves wherever there are feet to make them from."""

from dataclasses import dataclass, replace
from pathlib import Path

from gaitstudio.edits.baking import baked_clip
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import render
from gaitstudio.model.clip import Clip, ClipRole, Travel
from gaitstudio.model.contact_settings import Method
from gaitstudio.model.path import RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.walk import Engine
from gaitstudio.pipeline.contacts import bake_contacts, contact_names
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.travel import with_root_track


@dataclass(frozen=True, eq=False)
class ExportSource:
    project: Project
    clip: Clip
    track: RootTrack | None = None  # of a walk, whose root motion follows its path exactly
    detected: tuple[str, ...] = ()  # contact curves that the clip lacks, found for this export
    walk: str | None = None

    @property
    def title(self) -> str:
        """Says which of a walk and its cycle is being written."""
        clip = self.clip
        kind = "cycle" if clip.role == ClipRole.CYCLE else "clip"
        what = f"The whole walk “{self.walk}”, as a clip named {clip.name}" if self.walk else f"The {kind} {clip.name}"
        return f"{what}: frames {clip.start:g} to {clip.end:g}"

    def render(self, path: Path, settings: ExportSettings, cancel: Cancel = never_cancel) -> dict[Path, bytes]:
        clip = self.clip
        if settings.travel == Travel.ROOT and self.track is not None and ROOT_CONTROL not in clip.parts:
            clip = with_root_track(clip, self.track)
        return render(self.project, [clip], path, settings, cancel)


def export_source(project: Project, preview: Preview, cancel: Cancel = never_cancel) -> ExportSource:
    clip = preview.clip if preview.walk is None else baked_clip(project, preview)
    source = ExportSource(project, clip, preview.track, walk=preview.walk)
    if preview.walk is not None and project.walk(preview.walk).engine != Engine.PLAY:
        return source
    rig, settings = project.rig, replace(project.contact_settings, overwrite=False)
    try:
        if not clip.parts or set(contact_names(rig, clip, settings)) <= set(clip.curves):
            return source
        found = bake_contacts(rig, clip, settings, cancel)
    except GaitError:  # the motion can still go out, and the Contacts panel explains
        return source
    return replace(source, clip=found.clip, detected=found.written if found.analysis.method != Method.KEYS else ())
