"""The project's file, and whether the project differs from it."""

from dataclasses import dataclass
from pathlib import Path

from gaitstudio.model.project import Project

Stamp = tuple[int, int]


def stamp_of(path: Path | None) -> Stamp | None:
    """Changes when the file is written. None if there is no file."""
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if status else None


@dataclass(frozen=True, eq=False)
class Document:
    saved: (
        Project | None
    )  # as last opened or saved; None for built or recovered work, which is in no file of the user's
    path: Path | None = None  # of a project file, never of an import
    name: str = "Untitled"
    stamp: Stamp | None = None

    @classmethod
    def at(cls, project: Project | None, path: Path) -> "Document":
        """The document of a project file that has just been read or written."""
        return cls(project, path, path.stem, stamp_of(path))

    def changed_on_disk(self) -> bool:
        """Whether another program has written the file since. One that has gone can simply be saved again."""
        return stamp_of(self.path) not in (None, self.stamp)
