"""Writing results without destroying what they were made from, or anybody's work."""

import io
import json
import os
import zipfile
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import was_read
from gaitstudio.formats.names import printable
from gaitstudio.formats.project_file import DOCUMENT
from gaitstudio.formats.safe_write import BACKUP_SUFFIX, backup_path, write_files
from gaitstudio.formats.table import PROJECT_SUFFIX
from gaitstudio.jobs.ledger import Entry, Ledger, digest_of, digest_of_file
from gaitstudio.model.project import Project


def write_outputs(files: Mapping[Path, bytes], inputs: Collection[Path] = (), *, by_hand: bool = False) -> list[str]:
    """Writes all or none. Returns a note on each original that was set aside.

    An input is kept, and so is a project, unless an earlier run wrote it over an original, for the same character.
    Any file that this process has read is an input; `inputs` names those that were read by another. A project that is
    saved `by_hand` never counts as an earlier run's.
    """
    backups: dict[Path, list[Path]] = {}
    notes, replaced_projects = [], []
    for path in filter(os.path.isfile, files):
        real = Path(os.path.realpath(path))
        if path.suffix.lower() == PROJECT_SUFFIX:
            backups[path] = [backup_path(real)]
            entry = Entry(printable(real.name), digest_of(files[path]), _character_of(files[path]))
            if entry.digest == digest_of_file(real):
                continue
            earlier = Ledger(real.parent).unchanged(real.name)
            if earlier is None or earlier.source != entry.source:
                backups[path].append(kept := _first_free(real, _names_for_originals(real)))
                notes.append(f"{path.name} was replaced. What it held is kept as {kept.name}.")
            replaced_projects.append((real.parent, entry))
        elif was_read(path) or any(os.path.isfile(each) and each.samefile(path) for each in inputs):
            backups[path] = [kept := lasting_backup(path)]
            notes.append(f"{path.name} was also an input. The original is kept as {kept.name}.")
    write_files(files, backups)
    for folder, entry in () if by_hand else replaced_projects:
        Ledger(folder).record(entry)
    return notes


def check_not_written(contacts: Path, files: Iterable[Path]) -> None:
    """An output may come to the contacts' name by adding that of a clip, a curve or an actor."""
    if os.path.abspath(contacts) in map(os.path.abspath, files):
        raise GaitError(f"{contacts} is given to both -o and --contacts. Give each its own file.")


def sources_among(paths: Iterable[Path], project: Project) -> list[Path]:
    """The paths that are the project's source, known by content: a project does not say where its file came from."""
    if project.source is None:
        return []
    content = project.source.content
    alike = (path for path in paths if os.path.isfile(path) and path.stat().st_size == len(content))
    return [path for path in alike if os.access(path, os.R_OK) and path.read_bytes() == content]


def lasting_backup(path: Path) -> Path:
    """Where to keep the file so that no later call replaces it: NAME.bak, then NAME.2.bak and so on."""
    names = (path.with_name(f"{path.name}.{at}{BACKUP_SUFFIX}") if at > 1 else backup_path(path) for at in count(1))
    return _first_free(path, names)


def _character_of(project: bytes) -> str:
    """The names of the files that a project's characters came from."""
    with zipfile.ZipFile(io.BytesIO(project)) as archive:
        characters = json.loads(archive.read(DOCUMENT))["project"]["scene"]["characters"].values()
    return printable(", ".join(each["source"]["file_name"] for each in characters if each["source"]))


def _names_for_originals(project: Path) -> Iterable[Path]:
    """Names for a replaced project. They end in .gait.bak, and so open as its usual backup does."""
    stems = (f"{project.stem}.original" + (f"-{at}" if at > 1 else "") for at in count(1))
    return (backup_path(project.with_stem(stem)) for stem in stems)


def _first_free(path: Path, names: Iterable[Path]) -> Path:
    """One that holds the same bytes already will do, so that repeating a call adds no copies."""
    digest = digest_of_file(path)
    return next(name for name in names if not os.path.lexists(name) or (digest and digest_of_file(name) == digest))
