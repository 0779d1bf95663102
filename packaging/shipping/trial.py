"""One installed copy of the program, run as a user would: from a folder of their own, with nothing of ours near."""

from dataclasses import dataclass, replace
from pathlib import Path

from shipping.system import System

PATIENCE = 180  # seconds for any one step, on a busy machine
Command = tuple[str | Path, ...]


@dataclass(frozen=True)
class Trial:
    system: System
    program: Command
    window_program: Command  # on Windows, the one without a console
    resources: Path
    folder: Path

    @property
    def bare_system(self) -> System:
        """With no Python on the PATH, and settings of its own."""
        given, home = self.system.environment, str(self.folder / "home")
        kept = {name: value for name, value in given.items() if not name.startswith(("PYTHON", "QT_", "VIRTUAL_"))}
        own = {"PATH": str(self.folder), "GAITSTUDIO_HOME": home, "XDG_CACHE_HOME": home, "XDG_CONFIG_HOME": home}
        return replace(self.system, environment=kept | own)

    def call(self, *arguments: str | Path, windowed: bool = False, code: int = 0) -> str:
        program = self.window_program if windowed else self.program
        return self.bare_system.run(*program, *arguments, cwd=self.folder, timeout=PATIENCE, code=code)
