"""Corrects the unit or the up axis of a character that has been worked on."""

from dataclasses import replace

from gaitstudio.edits.items import delete
from gaitstudio.edits.walks import is_default_path
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.jobs.adding_clips import ClipFile, add_clips
from gaitstudio.jobs.opening import Opened, reimport
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind


def corrected_units(project: Project, unit: float, up: str, cancel: Cancel = never_cancel) -> Opened:
    """The source read again. Clips from other files are put on it, and a path made for the old size is left out."""
    opened = reimport(project, unit, up)
    fresh, warnings = opened.project, list(opened.warnings)
    in_use = {walk.path for actor in fresh.actors.values() for walk in actor.walks.values()}
    his = {walk.path for name in project.cast for walk in project.actors[name].walks.values()}
    for path in project.paths.values():
        is_his = path.name in his or len(project.scene.characters) == 1
        if is_his and is_default_path(path) and path.name not in in_use:
            fresh = delete(fresh, Kind.PATH, path.name)
    for clip in project.clips.values():
        if clip.role == ClipRole.ANIMATION and clip.parts and clip.name not in fresh.clips:
            try:
                fresh = add_clips(fresh, ClipFile(clip.name, project, (clip,)), cancel=cancel).project
            except GaitError as error:
                warnings.append(f"{error} That clip was left out; Undo brings it back.")
    return replace(opened, project=fresh, warnings=tuple(warnings))
