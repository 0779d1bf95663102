"""Reads a file's bytes, or says why it cannot."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_FILE_BYTES

LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_read: set[tuple[int, ...]] = set()  # every input passes here, textures and buffers too, so no caller need list them


def read_file(path: Path) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise GaitError(f"{path} is a folder or a device. Choose a file.")
        if status.st_size > MAX_FILE_BYTES:
            raise GaitError(
                f"{path} holds {status.st_size / 2**30:.1f} GB, more than the limit of {MAX_FILE_BYTES / 2**30:g} GB. "
                "Split it into parts."
            )
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise GaitError(f"{path} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise GaitError(f"{path} cannot be read ({error.strerror}). Check that you may open it.") from None
    if not content:
        raise GaitError(f"{path} is empty. Export or copy it again.")
    if content.startswith(LFS_POINTER):
        raise GaitError(f"{path} is a Git LFS placeholder, not the file itself. Run `git lfs pull` in its repository.")
    _read.add(_stamp(status))
    return content


def in_any_case(folder: Path, relative: str) -> Path:
    """A file from Windows or macOS may name its neighbours in another letter case than they have."""
    for part in relative.split("/"):
        if not os.path.lexists(folder / part):
            with suppress(OSError):
                part = min((name for name in os.listdir(folder) if name.casefold() == part.casefold()), default=part)
        folder /= part
    return folder


def was_read(path: Path) -> bool:
    """Whether this process has read the file as it now is, under any of its names."""
    return _stamp(os.stat(path)) in _read


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
