"""Writing one of a project's paths to a file, for every front."""

from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.path_writer import path_bytes
from gaitstudio.formats.table import FORMATS
from gaitstudio.jobs.export import STANDARD_OUTPUT
from gaitstudio.model.project import Project


def render_path(project: Project, name: str, file: Path) -> dict[Path, bytes]:
    if file != STANDARD_OUTPUT and file.suffix.lower() not in FORMATS["csv"].suffixes:
        raise GaitError(f"{file.name}: a path is written as a CSV. End its name in .csv.")
    if name not in project.paths:
        known = f"Choose one of {', '.join(project.paths)}" if project.paths else "Draw or import one first"
        raise GaitError(f"The project has no path {name}. {known}.")
    path = project.paths[name]
    return {file: path_bytes(path, None if path.clip is None else project.clip(path.clip))}
