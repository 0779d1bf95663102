"""A command's standard output and error: UTF-8 in any locale, and no harm done when their reader leaves."""

import errno
import io
import os
import sys
from typing import Any

from gaitstudio.errors import GaitError

_READER_LEFT = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


class _Redirected(io.FileIO):
    """A pipe or a file. When a reader such as `head` has all it wants, the command still writes its files."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if error.errno not in _READER_LEFT:
                raise GaitError(f"The output could not be printed ({error.strerror}). Check where it goes.") from None
            return super().write(data)


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream.flush()
            redirected = io.BufferedWriter(_Redirected(stream.fileno(), "w", closefd=False))
            setattr(sys, name, stream := io.TextIOWrapper(redirected, "utf-8", line_buffering=True))
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
