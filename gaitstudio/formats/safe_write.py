"""Writing files so that a full disk, a kill or a power cut leaves the old ones whole."""

import errno
import os
import re
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.formats.temporary_files import clear_abandoned, temporary_name

BACKUP_SUFFIX = ".bak"
MAX_STEM_BYTES = 120  # bytes; leaves room for suffixes within the 255 that file systems allow
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]')
# Windows opens these instead of a file.
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_WINDOWS = os.name == "nt"
_WINDOWS_NAME, _WINDOWS_PATH = 255, 259  # letters; the second unless long paths are turned on
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4)
_ADVICE = {
    errno.ENOSPC: "The disk is full. Free some space, or choose another disk.",
    errno.EDQUOT: "The disk is full. Free some space, or choose another disk.",
    errno.EACCES: "It or its folder is read-only, or it is open in another program. Choose another place.",
    errno.EPERM: "It or its folder is read-only. Choose another place.",
    errno.EROFS: "The disk is read-only. Choose another place.",
    errno.ENOENT: "Its folder does not exist. Create it, or choose another.",
    errno.ENAMETOOLONG: "Its name, or its backup's, is too long for this disk. Choose a shorter one.",
    errno.EISDIR: "That is a folder. Give a file name.",
}

Content = bytes | Callable[[], bytes]


def write_file(path: Path | str, content: bytes, *, backup: bool = False) -> None:
    """Replace the file in one step. With `backup`, what it held is kept beside it."""
    check_file_name(Path(path))
    kept = [backup_path(Path(os.path.realpath(path)))] if backup else []
    write_files({Path(path): content}, {Path(path): kept})


def write_files(
    contents: Mapping[Path, Content], backups: Mapping[Path, Sequence[Path]] | None = None, *, clear: bool = True
) -> None:
    """Write all files or none: none is replaced until all are safely on disk under temporary names.

    `backups` names the files whose old content is kept, and where. `clear` first deletes what killed runs left there.
    A function is called for its content when the file's turn comes, so that a long series is never all in memory.
    """
    for path in contents:
        check_file_name(path)
    _check_distinct(contents)
    staged: list[tuple[Path, Path, Path]] = []
    path = Path()  # the one in hand, which a message names
    try:
        for folder in {Path(os.path.realpath(path)).parent for path in contents} if clear else ():
            clear_abandoned(folder)
        for path, content in contents.items():
            target = Path(os.path.realpath(path))  # write through a link, not over it
            staged.append((path, temporary_name(target), target))
            _stage(staged[-1][1], target, content() if callable(content) else content)
        for original, _, target in staged:
            for path in (backups or {}).get(original, ()) if target.exists() else ():
                _back_up(target, path)
        for path, temporary, target in staged:  # noqa: B007
            _with_retries(os.replace, temporary, target)
            _sync_folder(target.parent)
    except OSError as error:
        raise GaitError(f"{path} could not be written. {_advice(error, path)}") from error
    except UnicodeEncodeError as error:
        problem = "This system's locale cannot spell its name. Use a UTF-8 locale, or a name in plain letters."
        raise GaitError(f"{path} could not be written. {problem}") from error
    finally:
        for _, temporary, _ in staged:
            _discard(temporary)


def check_file_name(path: Path) -> None:
    """Windows would write to a device, or after a colon into a hidden stream of another file."""
    if _WINDOWS and (found := _FORBIDDEN.search(path.name) or _DEVICE.match(path.name)):
        word = found[0].rstrip(". ")
        raise GaitError(f"{path} could not be written. Windows keeps {word!r} for itself. Choose another name.")
    if _WINDOWS and len(path.name) > _WINDOWS_NAME:  # it would only call the name invalid
        raise GaitError(f"{path} could not be written. {_ADVICE[errno.ENAMETOOLONG]}")


def _advice(error: OSError, path: Path) -> str:
    longest = max(len(str(name)) for name in (error.filename, error.filename2))
    if _WINDOWS and longest > _WINDOWS_PATH and error.errno in (errno.ENOENT, errno.EINVAL) and path.parent.is_dir():
        return "Its path is too long for Windows. Choose a shorter name, or a folder nearer the top of the drive."
    return _ADVICE.get(error.errno or 0, f"{error.strerror or error}. Choose another place or name.")


def path_key(path: Path) -> str:
    """Equal for names that Windows or macOS takes for the same."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _check_distinct(contents: Mapping[Path, Content]) -> None:
    """On every system, because a disk that ignores case may be plugged into any of them."""
    firsts: dict[str, Path] = {}
    for path, content in contents.items():
        if contents[first := firsts.setdefault(path_key(path.absolute()), path)] != content:
            raise GaitError(f"{first} and {path} are one file on Windows and macOS. Give each its own name.")


def backup_path(path: Path) -> Path:
    return path.with_name(path.name + BACKUP_SUFFIX)


def safe_file_name(name: str) -> str:
    """A name from a file (a clip's, a curve's) as one part of a path that is legal on every system."""
    name = unicodedata.normalize("NFC", name)  # macOS takes both spellings of an accent for one name
    safe = _FORBIDDEN.sub("_", name).encode()[:MAX_STEM_BYTES].decode(errors="ignore").strip(" .")
    return f"_{safe}" if not safe or _DEVICE.match(safe) or safe.startswith("-") else safe


def _stage(temporary: Path, target: Path, content: bytes) -> None:
    if target.is_dir():
        raise OSError(errno.EISDIR, "Is a folder")
    exists = target.exists()
    if exists and not target.is_file():
        raise OSError(errno.EINVAL, "It is not an ordinary file")
    if exists and not os.access(target, os.W_OK):  # a rename would ignore the protection
        raise OSError(errno.EACCES, "Read-only")
    if exists:
        _with_retries(_check_not_held, target)
    with open(temporary, "xb") as file:
        file.write(content)
        file.flush()
        _sync_file(file.fileno())
    if exists:
        with suppress(OSError):
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))


def _check_not_held(target: Path) -> None:
    """Windows replaces no file that is open, and that must be known before any other file or a backup is replaced."""
    os.close(os.open(target, os.O_WRONLY))
    os.replace(target, target)  # most programs let others write to a file that they have open, but not rename it


def _back_up(target: Path, backup: Path) -> None:
    """The target keeps its name throughout, so that there is no moment without it."""
    temporary = temporary_name(target)
    try:
        try:
            os.link(target, temporary)
        except OSError:  # FAT and some network drives have no hard links
            _stage(temporary, target, target.read_bytes())
        _with_retries(os.replace, temporary, backup)
    finally:
        _discard(temporary)


def _discard(temporary: Path) -> None:
    with suppress(OSError):
        _with_retries(os.unlink, temporary)


def _with_retries(step: Callable[..., object], *paths: Path) -> None:
    """Retry a file operation: on Windows a virus scanner, indexer or sync client holds each new file for a moment."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            step(*paths)
            return
        time.sleep(pause)
    step(*paths)


def _sync_file(handle: int) -> None:
    os.fsync(handle)
    if sys.platform == "darwin":  # where that stops at the drive's own cache
        import fcntl

        with suppress(OSError):  # a network drive may not offer it
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and has no need to
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
