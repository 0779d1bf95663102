"""Runs the FBX reader's process, and reports a crash or a timeout as an error."""

import marshal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gaitstudio.errors import GaitError
from gaitstudio.formats.fbx.child.wrappers import Record
from gaitstudio.formats.names import printable
from gaitstudio.formats.types import ReadOptions

CHILD_FLAG = "--fbx-child"  # a frozen app has no Python to call, so it starts itself with this
START_CHILD = (
    "import sys; sys.path.insert(0, sys.argv[1]); import gaitstudio.formats.fbx.child as c; c.main(sys.argv[2:])"
)
TIMEOUT_SECONDS = 30.0  # seconds without a new record, plus the allowance for the file's size
TIMEOUT_SECONDS_PER_BYTE = 1e-6
POLL_SECONDS = 0.05  # seconds between looks at Cancel
ADVICE = "The file looks damaged or cut short; export it again."


def child_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, CHILD_FLAG]
    return [sys.executable, "-P", "-c", START_CHILD, str(Path(__file__).parents[3])]


def load_records(name: str, content: bytes, options: ReadOptions) -> list[Record]:
    """Files, not pipes, carry the data: a windowed app on Windows has no standard streams."""
    try:
        with TemporaryDirectory(prefix="gaitstudio-", ignore_cleanup_errors=True) as folder:
            source, target = Path(folder, "source.fbx"), Path(folder, "records")
            source.write_bytes(content)
            target.touch()
            clip = printable(options.clip or "")
            command = [*child_command(), str(source), str(target), repr(float(options.fps or 0)), clip]
            if not _run(command, target, TIMEOUT_SECONDS + TIMEOUT_SECONDS_PER_BYTE * len(content), options):
                raise GaitError(f"{name}: the FBX reader stopped responding and was ended. {ADVICE}")
            records = _parse(target)
    except OSError as error:
        raise GaitError(
            f"{name}: the FBX reader could not run ({error.strerror}). Check that the temporary folder has room."
        ) from error
    kind, last = records[-1] if records else ("", {})
    if kind == "error":
        raise GaitError(f"{name} cannot be read as FBX ({printable(last['text'])[:200]}). {ADVICE}")
    if kind != "end":
        raise GaitError(f"{name}: the FBX reader crashed on this file. {ADVICE}")
    return records


def _run(command: list[str], target: Path, timeout: float, options: ReadOptions) -> bool:
    """Run the child process. False if it hung."""
    quiet, no_console = subprocess.DEVNULL, getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, creationflags=no_console) as process:
        try:
            size, deadline = 0, time.monotonic() + timeout
            while time.monotonic() < deadline:
                options.cancel()
                try:
                    process.wait(POLL_SECONDS)
                except subprocess.TimeoutExpired:
                    if (grown := target.stat().st_size) > size:
                        size, deadline = grown, time.monotonic() + timeout
                else:
                    return True
            return False
        finally:
            process.kill()


def _parse(target: Path) -> list[Record]:
    records = []
    with open(target, "rb") as file:
        try:
            while True:
                records.append(marshal.load(file))
        except (EOFError, ValueError, TypeError):
            return records
