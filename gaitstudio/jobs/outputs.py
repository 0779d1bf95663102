"""Writing results without destroying what they were made from."""

import os
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from pathlib import Path

from gaitstudio.formats.files import was_read
from gaitstudio.formats.safe_write import BACKUP_SUFFIX, backup_path, write_files
from gaitstudio.formats.table import PROJECT_SUFFIX
from gaitstudio.model.project import Project


def write_outputs(files: Mapping[Path, bytes], inputs: Collection[Path] = ()) -> list[str]:
    """Writes all or none. A project keeps its one backup. Returns a note on each input that was set aside.

    Any file that this process has read is an input. `inputs` names those that were read by another.
    """
    backups: dict[Path, Path | None] = {}
    for path in filter(Path.is_file, files):
        if path.suffix.lower() == PROJECT_SUFFIX:
            backups[path] = None
        elif was_read(path) or any(each.is_file() and each.samefile(path) for each in inputs):
            backups[path] = _unused_backup(path)
    write_files(files, backups)
    return [f"{path.name} was also an input. The original is kept as {to.name}." for path, to in backups.items() if to]


def sources_among(paths: Iterable[Path], project: Project) -> list[Path]:
    """Known by content, because a project holds its character's file but not where that came from."""
    if project.source is None:
        return []
    content = project.source.content
    alike = (path for path in paths if path.is_file() and path.stat().st_size == len(content))
    return [path for path in alike if os.access(path, os.R_OK) and path.read_bytes() == content]


def _unused_backup(path: Path) -> Path:
    """The same call made twice must not replace the original with the first result."""
    names = (path.with_name(f"{path.name}.{at}{BACKUP_SUFFIX}") if at > 1 else backup_path(path) for at in count(1))
    return next(name for name in names if not name.exists())
