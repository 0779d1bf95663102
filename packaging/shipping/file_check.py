"""What systems do differently with files: replacing one, refusing to, and a pipe whose reader has left."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shipping.contents import CHECKOUT
from shipping.system import expect
from shipping.trial import PATIENCE, Trial

SAVED_ON_LINUX = CHECKOUT / "tests" / "formats" / "frozen" / "version_1.gait"


def check_files(trial: Trial) -> None:
    """Needs the walks that `check_commands` leaves."""
    _check_saving(trial)
    for words in (("info", "walk.bvh"), ("export", "walk.bvh", "--layout", "positions", "-o", "-")):
        _check_closed_pipe(trial, *words)
    expect("legs" in trial.call("info", SAVED_ON_LINUX, "--json"), "a project from another system does not open")
    for name in ("feet.csv", "walk.bvh", "walk.anim"):
        expect(b"\r" not in (trial.folder / name).read_bytes(), f"{name} has other line ends than on Linux")


def _check_saving(trial: Trial) -> None:
    (folder := trial.folder / "saves").mkdir()
    project, first = folder / "é.gait", (trial.folder / "walk.gait").read_bytes()
    project.write_bytes(first)
    trial.call("export", "walk.bvh", "-o", "saves/é.gait")
    saved = _contents(folder)
    expect(saved["é.gait"] != first, "the project was not replaced")
    expect(saved["é.gait.bak"] == saved["é.original.gait.bak"] == first, "the replaced project was not kept")

    def expect_refusal(name: str, reason: str) -> None:
        error = trial.call("export", "walk.glb", "-o", "saves/new.csv", "-o", f"saves/{name}", code=1)
        expect(f"{name} could not be written" in error and reason in error, f"the refusal says {error}")
        expect(_contents(folder) == saved, f"a refused save changed its folder: {sorted(_contents(folder))}")

    if trial.system.windows or os.geteuid():  # root may write to anything
        project.chmod(stat.S_IREAD)
        expect_refusal(project.name, "read-only")
        project.chmod(stat.S_IREAD | stat.S_IWRITE)
    if trial.system.windows:
        with _held_open(trial, project):
            expect_refusal(project.name, "open in another program")
        expect_refusal("CON.csv", "Choose another name")


def _contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@contextmanager
def _held_open(trial: Trial, file: Path) -> Iterator[None]:
    hold = "import sys; file = open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with trial.system.start(trial.system.python, "-c", hold, file, cwd=trial.folder) as holder:
        expect(holder.stdout and holder.stdout.readline(), f"{file} could not be held open")
        yield


def _check_closed_pipe(trial: Trial, *words: str) -> None:
    reader, writer = os.pipe()
    os.close(reader)
    with trial.bare_system.start(*trial.program, *words, cwd=trial.folder, stdout=writer) as process:
        os.close(writer)
        errors = [line for line in process.communicate(timeout=PATIENCE)[1].splitlines() if "warning" not in line]
    expect(process.returncode == 0 and not errors, f"{words[0]} into a closed pipe gave {process.returncode}: {errors}")
