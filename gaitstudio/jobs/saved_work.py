"""What a command takes from a saved project when it is told no clip: the work, rather than the first of its sources."""

from dataclasses import replace

from gaitstudio.edits.baking import bake_walk
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.jobs.opening import Opened
from gaitstudio.jobs.scene_export import check_errors
from gaitstudio.model.project import Project
from gaitstudio.model.view import View
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.scene import solve_scene


def as_performed(project: Project, walk: str, cancel: Cancel = never_cancel) -> Preview:
    """The active actor's walk as the window shows it: he gives way to the others, and has his own size."""
    if len(project.actors) == 1 and project.actor.scale == 1:
        return preview_walk(project, walk, cancel)
    check_errors(solved := solve_scene(project, cancel, walk=walk))
    return solved.performances[project.active].unscaled


def with_shown_clip(opened: Opened, cancel: Cancel = never_cancel) -> tuple[Opened, str | None]:
    """The clip that the window showed when the project was saved, or else its walk, baked. None if it has neither."""
    project, view = opened.project, opened.view or View()
    if view.walk is None and view.clip in project.clips:
        return opened, view.clip
    if (walk := project.walks.get(view.walk or "", project.actor.walk)) is None:
        return opened, None
    try:
        preview = as_performed(project, walk.name, cancel)
    except GaitError as error:
        raise GaitError(f"The walk {walk.name}: {error} For a clip instead, give --clip.") from None
    project, name = bake_walk(project, preview)
    return replace(opened, project=project, warnings=(*opened.warnings, *(each.text for each in preview.notices))), name
