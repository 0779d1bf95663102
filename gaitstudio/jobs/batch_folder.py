"""The folder that a batch writes to, where each clip keeps its file name from run to run."""

import os
from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.formats.names import printable
from gaitstudio.formats.safe_write import path_key, write_files
from gaitstudio.formats.temporary_files import clear_abandoned
from gaitstudio.jobs.ledger import Entry, Ledger, digest_of, digest_of_file
from gaitstudio.jobs.outputs import lasting_backup


class BatchFolder:
    def __init__(self, folder: Path, inputs: Sequence[Path]) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise GaitError(f"{folder} cannot be used as a folder ({error.strerror}). Choose another.") from None
        self._folder = Path(os.path.realpath(folder))
        self._ledger = Ledger(self._folder)
        self._taken = {path_key(Path(os.path.realpath(file))) for file in inputs}
        clear_abandoned(self._folder)

    def write(self, source: Path, contents: Mapping[str, bytes]) -> tuple[list[Path], list[str]]:
        """Writes what was made from one file, given by the names wanted. Returns the paths, and notes for the user."""
        place, source_digest = self._place_of(source), digest_of_file(source) if contents else ""
        files, backups, entries, notes = {}, {}, [], []
        for wanted, content in contents.items():
            path = self._path_for(wanted, place, source_digest)
            self._taken.add(path_key(path))
            files[path] = content
            entries.append(entry := Entry(path.name, digest_of(content), place, source_digest, wanted))
            if path.name != wanted:
                notes.append(f"Written as {path.name}, because {wanted} belongs to another file.")
            replaceable = self._ledger.unchanged(path.name) or digest_of_file(path) == entry.digest
            if os.path.isfile(path) and not replaceable:
                backups[path] = [kept := lasting_backup(path)]
                notes.append(f"The {path.name} that was there is kept as {kept.name}.")
        write_files(files, backups, clear=False)
        for entry in entries:
            self._ledger.record(entry)
        return list(files), notes

    def _path_for(self, wanted: str, place: str, source_digest: str) -> Path:
        """The name that this output had before, or else the first that no other has had."""
        plain = self._folder / wanted
        free = []
        for path in chain([plain], (plain.with_stem(f"{plain.stem}_{number}") for number in count(2))):
            entry, taken = self._ledger.entries.get(path.name.casefold()), path_key(path) in self._taken
            if taken:
                continue
            if entry is None:
                free.append(path)
                break
            if entry.wanted.casefold() == wanted.casefold() and self._is_from(entry, place, source_digest):
                return path
            if not os.path.lexists(path) and not os.path.lexists(self._folder / entry.source):
                free.append(path)  # its owner has gone, and so has what was made from it
        return free[0]

    def _is_from(self, entry: Entry, place: str, source_digest: str) -> bool:
        """A source is known by its place, or, if either folder has moved, by its content."""
        moved = entry.source_digest == source_digest and not os.path.lexists(self._folder / entry.source)
        return entry.source == place or moved

    def _place_of(self, source: Path) -> str:
        real = os.path.realpath(source)
        try:
            return printable(Path(os.path.relpath(real, self._folder)).as_posix())
        except ValueError:  # on another drive
            return printable(real)
