"""One installed copy of the program, run as a user would: from a folder of their own, with nothing of ours near."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 180  # seconds for any one step, on a busy machine


class Failure(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def run(*command: str | Path, cwd: Path, env: dict[str, str] | None = None, timeout: float | None = None) -> str:
    """What it printed."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=env,
        timeout=timeout,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        check=False,
    )
    said = (done.stdout + done.stderr)[-4000:]
    expect(done.returncode == 0, f"{' '.join(map(str, command))} ended with {done.returncode}:\n{said}")
    return done.stdout


@dataclass(frozen=True)
class Trial:
    program: Path
    window_program: Path  # on Windows, the one without a console
    resources: Path
    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        """With no Python on the PATH, and settings of its own."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "QT_", "VIRTUAL_"))}
        home = str(self.folder / "home")
        return kept | {
            "PATH": str(self.folder),
            "GAITSTUDIO_HOME": home,
            "XDG_CACHE_HOME": home,
            "XDG_CONFIG_HOME": home,
        }

    def call(self, *arguments: str | Path, windowed: bool = False) -> str:
        program = self.window_program if windowed else self.program
        return run(program, *arguments, cwd=self.folder, env=self.environment, timeout=PATIENCE)
