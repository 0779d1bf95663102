"""A folder's hidden list of the files that we wrote there, by which a later run tells them from the user's own."""

from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

import msgspec

from gaitstudio.errors import GaitError
from gaitstudio.formats.safe_write import write_file

LEDGER_NAME = ".gaitstudio-outputs"
MAX_LINES_PER_FILE = 4  # on average, before the outdated ones are dropped


class Entry(msgspec.Struct, frozen=True):
    name: str
    digest: str  # of what was written
    source: str  # the file that it was made from
    source_digest: str = ""
    wanted: str = ""  # its name before any number was added


class Ledger:
    """A line of JSON is appended for each file, so that runs may overlap. A lost line costs only a needless backup."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / LEDGER_NAME
        self.entries: dict[str, Entry] = {}  # the latest for each name, by that name in lower case
        lines = []
        with suppress(OSError):
            lines = self._file.read_bytes().splitlines()
        for line in lines:
            with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
                entry = msgspec.json.decode(line, type=Entry)
                self.entries[entry.name.casefold()] = entry
        self._lines = len(lines)

    def unchanged(self, name: str) -> Entry | None:
        """The file's entry, if it still holds what we wrote."""
        entry = self.entries.get(name.casefold())
        return entry if entry and entry.digest == digest_of_file(self._file.with_name(name)) else None

    def record(self, entry: Entry) -> None:
        if self.entries.get(entry.name.casefold()) == entry:
            return
        with suppress(OSError, GaitError):
            self.entries[entry.name.casefold()] = entry
            self._lines += 1
            if self._lines > MAX_LINES_PER_FILE * len(self.entries):
                write_file(self._file, msgspec.json.Encoder().encode_lines(self.entries.values()))
                self._lines = len(self.entries)
            elif not self._file.is_symlink():
                with self._file.open("ab") as file:
                    file.write(msgspec.json.encode(entry) + b"\n")


def digest_of(content: bytes) -> str:
    return sha256(content).hexdigest()


def digest_of_file(path: Path) -> str:
    """The digest of a file's content; empty for what is not a file that can be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, sha256).hexdigest()
    return ""
