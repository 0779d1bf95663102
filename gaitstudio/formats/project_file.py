"""The `.gait` file: a ZIP of the project as JSON, its arrays, and the files it was made from."""

import io
import json
import os
import zipfile
import zlib
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from gaitstudio import __version__
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.files import read_file
from gaitstudio.formats.names import printable
from gaitstudio.formats.project_check import check_project
from gaitstudio.formats.project_codec import DecodeError, Store, UnknownField, codec_for, unpacked_arrays
from gaitstudio.formats.project_upgrades import UPGRADES, VERSION, upgrade
from gaitstudio.formats.safe_write import backup_path, write_file
from gaitstudio.limits import MAX_FILE_BYTES
from gaitstudio.model.project import Project
from gaitstudio.model.view import View

FORMAT = "gaitstudio-project"
DOCUMENT, ARRAYS, FILES = "project.json", "arrays.bin", "files.bin"
MAX_DOCUMENT_BYTES = 256 * 2**20  # about two million curves
MAX_DEFLATED_ARRAY_BYTES = 8 * 2**20  # larger ones are captured motion, which takes long to shrink by a tenth
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError, ValueError, RuntimeError, OverflowError)


def save_project(
    project: Project, path: Path | str, *, backup: bool = True, view: View | None = None, cancel: Cancel = never_cancel
) -> None:
    """The old file stays whole until the new one is, and is then kept as the one backup."""
    content = project_bytes(project, view)
    cancel()
    write_file(path, content, backup=backup)


def load_project(path: Path | str) -> Project:
    return load_with_view(path)[0]


def load_with_view(path: Path | str) -> tuple[Project, View | None]:
    path = Path(path)
    content = read_file(path)
    try:
        return _decode(content, path.name)
    except DecodeError as fault:
        place = f", at {printable(fault.place)[:200]}" if fault.place else ""
        backup = backup_path(path)
        advice = f"Open its backup, {backup.name}." if os.path.exists(backup) else "Open another copy of it."
        raise GaitError(f"{path.name} is damaged{place}: {fault.problem}. {advice}") from None


def saved_view(path: Path) -> View | None:
    """The view of the project that is about to be replaced, if any. A script has none to put in its place."""
    try:
        document = json.loads(_member(read_file(path), DOCUMENT, MAX_DOCUMENT_BYTES))
        view: View = codec_for(View).decode(document["view"], Store())
    except (GaitError, DecodeError, LookupError, TypeError, ValueError, RecursionError):
        return None
    return view


def project_bytes(project: Project, view: View | None = None) -> bytes:
    """The same project always gives the same bytes."""
    store = Store()
    encoded = codec_for(Project).encode(project, store)
    table, arrays = store.packed_arrays()
    document = {"format": FORMAT, "version": VERSION, "program": __version__}
    document |= {"project": encoded, "arrays": table, "files": [len(content) for content in store.files]}
    document |= {"view": codec_for(View).encode(view, store)} if view else {}
    members = {
        DOCUMENT: json.dumps(document, separators=(",", ":")).encode(),
        ARRAYS: arrays,
        FILES: b"".join(store.files),
    }
    if sum(map(len, members.values())) > MAX_FILE_BYTES or len(members[DOCUMENT]) > MAX_DOCUMENT_BYTES:
        raise GaitError("The project is too large to be opened again, so it was not saved. Delete some clips first.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            stored = name == ARRAYS and len(content) > MAX_DEFLATED_ARRAY_BYTES
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_STORED if stored else zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def _decode(content: bytes, file_name: str) -> tuple[Project, View | None]:
    try:
        document = json.loads(_member(content, DOCUMENT, MAX_DOCUMENT_BYTES))
    except (ValueError, RecursionError):
        raise DecodeError(f"{DOCUMENT} is not JSON") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DecodeError("it does not say that it is a Gait Studio project")
    version, program = document.get("version"), printable(str(document.get("program")))[:40]
    if type(version) is not int or (version < VERSION and version not in UPGRADES):
        raise DecodeError("it has no usable version number")
    if version > VERSION:
        raise GaitError(
            f"{file_name} is in version {version} of the project format (from Gait Studio {program}), and this "
            f"Gait Studio {__version__} reads up to version {VERSION}. Update Gait Studio to open it."
        )
    store = Store(unpacked_arrays(document.get("arrays"), _member(content, ARRAYS, MAX_FILE_BYTES)))
    files, sizes = _member(content, FILES, MAX_FILE_BYTES), document.get("files")
    if (
        not isinstance(sizes, list)
        or any(type(size) is not int or size < 0 for size in sizes)
        or sum(sizes) != len(files)
    ):
        raise DecodeError("the list of its files does not match them")
    store.files = [files[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
    encoded: Any = document.get("project")
    upgrade(encoded, store, version)
    try:
        project: Project = codec_for(Project).decode(encoded, store)
    except UnknownField as fault:  # dropping it would lose it at the next save
        raise GaitError(
            f"{file_name} (from Gait Studio {program}) has {fault.problem} at {printable(fault.place)[:200] or '/'} "
            f"that this Gait Studio {__version__} does not know. Update Gait Studio to open it."
        ) from None
    check_project(project)
    if version == 1:
        from gaitstudio.formats.upgrade_contacts import with_contacts_upgraded  # late: the engines are slow to import

        project = with_contacts_upgraded(project)
    try:
        return project, codec_for(View).decode(document.get("view"), store)
    except DecodeError:  # no work is lost with it
        return project, None


def _member(content: bytes, name: str, largest: int) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            member = archive.getinfo(name)
            if member.file_size > largest or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise DecodeError(f"{name} is larger than the limit, or packed in an unknown way")
            with archive.open(member) as stream:
                return stream.read(member.file_size + 1)  # bounded, whatever the data would inflate to
    except _ZIP_FAULTS:
        raise DecodeError(f"it is cut short, garbled or not a project ({name} cannot be unpacked)") from None
