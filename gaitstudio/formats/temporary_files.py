"""Names the files that are being written, so that those of a killed run can be told from those of a live one."""

import os
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path

ABANDONED_SECONDS = 3600  # where the writer cannot be asked: longer than any write takes
_NAME = re.compile(r"\..*\.gaitstudio-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]{8}\.tmp", re.DOTALL)


def temporary_name(target: Path) -> Path:
    return target.parent / f".{target.name[:40]}.gaitstudio-{_machine()}-{os.getpid()}-{os.urandom(4).hex()}.tmp"


def clear_abandoned(folder: Path) -> None:
    """Delete the temporary files in the folder whose writers have gone."""
    with suppress(OSError):
        for name in os.listdir(folder):
            with suppress(OSError):
                if (found := _NAME.fullmatch(name)) and _is_abandoned(folder / name, found):
                    (folder / name).unlink()


def _is_abandoned(file: Path, name: re.Match[str]) -> bool:
    if os.name != "posix" or name["machine"] != _machine():  # on Windows, signal 0 would interrupt the process
        return time.time() - file.stat().st_mtime > ABANDONED_SECONDS
    try:
        os.kill(int(name["process"]), 0)
    except ProcessLookupError:
        return True
    return False


def _machine() -> str:
    from socket import gethostname  # late, for a quick start. `platform.node` would run a shell on Windows

    return f"{zlib.crc32(os.fsencode(gethostname())):08x}"
