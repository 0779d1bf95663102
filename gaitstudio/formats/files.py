"""Reads a file's bytes, or says why it cannot."""

import os
import stat
from pathlib import Path

from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_FILE_BYTES

LFS_POINTER = b"version https://git-lfs.github.com/spec/"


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
    return content
