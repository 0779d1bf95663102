"""Keeps arrays that are slow to work out from one run of the program to the next. Losing any costs only time."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from gaitstudio import __version__
from gaitstudio.folders import home_folder

MAX_BYTES = 100_000_000  # about five hours of takes
CHECKSUM_BYTES = 32


def kept(key: bytes, make: Callable[[], list[np.ndarray]]) -> list[np.ndarray]:
    """What `make` gave for this key before, or else gives now. The key must stand for all that it reads."""
    path = _trimmed(home_folder() / "cache") / f"{hashlib.sha256(_program() + key).hexdigest()}.arrays"
    with suppress(OSError):
        content = path.read_bytes()
        checksum, stream = content[:CHECKSUM_BYTES], io.BytesIO(content[CHECKSUM_BYTES:])
        if checksum == hashlib.sha256(stream.getvalue()).digest():  # else it is damaged, or half written
            path.touch()
            return [np.load(stream) for _ in range(int(np.load(stream)))]
    arrays, stream = make(), io.BytesIO()
    for array in (np.array(len(arrays)), *arrays):
        np.save(stream, array)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(stream.getvalue()).digest() + stream.getvalue())
    return arrays


@cache
def _program() -> bytes:
    """Another version, or a checkout that was edited, may work them out differently."""
    edited = max((path.stat().st_mtime for path in Path(__file__).parent.rglob("*.py")), default=0)
    return f"{__version__} {edited}".encode()


@cache
def _trimmed(folder: Path) -> Path:
    """Once a run, deletes the files that were used longest ago."""
    with suppress(OSError):
        room = MAX_BYTES
        for path in sorted(folder.glob("*.arrays"), key=lambda path: -path.stat().st_mtime):
            if (room := room - path.stat().st_size) < 0:
                path.unlink()
    return folder
