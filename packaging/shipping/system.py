"""The system that the packages are built and tried on, and how a program is started there."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path


class Failure(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


@dataclass(frozen=True)
class System:
    """By default this one."""

    platform: str = sys.platform
    python: Path = Path(sys.executable)  # it has the build tools
    launcher: tuple[str, ...] = ()
    drive: str = ""  # what its programs put before a path of this machine
    display: str | None = None  # a screen of our own, which can be worked by keyboard
    environment: Mapping[str, str] = field(default_factory=os.environ.copy)

    @property
    def windows(self) -> bool:
        return self.platform == "win32"

    def program(self, folder: Path, name: str) -> Path:
        return folder / (f"{name}.exe" if self.windows else name)

    def start(self, *command: str | Path, cwd: Path, stdout: int = subprocess.PIPE) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*self.launcher, *command],
            cwd=cwd,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="backslashreplace",
        )

    def run(self, *command: str | Path, cwd: Path, timeout: float | None = None, code: int = 0) -> str:
        """What it printed, or if it is meant to fail, its error."""
        with self.start(*command, cwd=cwd) as process:
            try:
                printed, error = process.communicate(timeout=timeout)
            finally:
                process.kill()
        said = f"{' '.join(map(str, command))} ended with {process.returncode}:\n{(printed + error)[-4000:]}"
        expect(process.returncode == code, said)
        return error if code else printed


@contextmanager
def this_system(with_display: bool) -> Iterator[System]:
    if sys.platform != "linux" or not with_display:
        yield System()
        return
    if not all(map(shutil.which, ("Xvfb", "xdotool"))):
        sys.exit("The window needs Xvfb and xdotool. On Debian or Ubuntu: sudo apt-get install xvfb xdotool.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            display = f":{server.stdout.readline().strip()}"
            others = {
                name: value for name, value in os.environ.items() if not name.startswith(("WAYLAND", "XDG_SESSION"))
            }
            yield System(display=display, environment=others | {"DISPLAY": display})
        finally:
            server.terminate()
