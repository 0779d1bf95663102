"""Contacts for several clips of the open project, with a row of the table of results for each."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gaitstudio.errors import Cancel, GaitError
from gaitstudio.jobs.batch_file import BatchResult, result_of
from gaitstudio.model.project import Project
from gaitstudio.pipeline.contacts import bake_contacts


def bake_clips(
    project: Project, names: Sequence[str], cancel: Cancel, progress: Callable[[float, str], object]
) -> tuple[Project, list[BatchResult]]:
    """Bake contacts with the project's settings. A clip that is refused does not stop the others."""
    file, results = Path(project.source.file_name if project.source else ""), []
    for done, name in enumerate(names):
        progress(done / len(names), name)
        try:
            baked = bake_contacts(project.rig, project.clip(name), project.contact_settings, cancel)
            results.append(result_of(file, baked))
            project = project.with_clip(baked.clip) if baked.written else project
        except GaitError as error:
            results.append(BatchResult(file, name, error=str(error)))
    return project, results
