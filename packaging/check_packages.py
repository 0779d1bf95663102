"""Builds each kind of package, installs it afresh, and runs the main job with it from another folder.

Run it with a Python that has packaging/requirements-build.txt. On Linux the window needs Xvfb and xdotool,
and --wine needs wine and micromamba.
The packages, and a screenshot of each one's window, are left in dist/.
"""

import argparse
import io
import shutil
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from shipping.command_check import check_commands, check_resources
from shipping.contents import CHECKOUT
from shipping.file_check import check_files
from shipping.system import Failure, System, expect, this_system
from shipping.trial import Trial
from shipping.window_check import check_window
from shipping.wine import under_wine

KINDS = ("clone", "wheel", "sdist", "git", "editable", "frozen")
WINE_KINDS = ("clone", "wheel", "frozen")
SYSTEM_TESTS = ("tests/formats/test_safe_write.py", "tests/cli/test_main.py")
USER_FOLDER = "Zoë 歩く"  # a space, and letters that no one Windows code page holds


def cloned(system: System, scratch: Path, tests: list[str]) -> Trial:
    """The README's two commands."""
    bootstrap = (system.python, CHECKOUT / "packaging" / "bootstrap.py")
    print(system.run(*bootstrap, "test", "-q", *tests, cwd=CHECKOUT).splitlines()[-1])
    return Trial(system, (*bootstrap, "run"), (*bootstrap, "run"), CHECKOUT / "resources", scratch / USER_FOLDER)


def installed(system: System, scratch: Path, dist: Path, kind: str) -> Trial:
    if kind in ("wheel", "sdist"):
        system.run(system.python, "-m", "build", f"--{kind}", "--outdir", scratch / "built", cwd=CHECKOUT)
        wanted = [shutil.copy(next((scratch / "built").iterdir()), dist)]
    else:  # git installs the last commit, not the files as they are
        wanted = [f"git+{CHECKOUT.as_uri()}"] if kind == "git" else ["--editable", str(CHECKOUT)]
    system.run(system.python, "-m", "venv", "venv", cwd=scratch)
    scripts = scratch / "venv" / ("Scripts" if system.windows else "bin")
    python, program, window = (system.program(scripts, name) for name in ("python", "gaitstudio", "gaitstudio-window"))
    system.run(python, "-m", "pip", "install", "--quiet", *wanted, cwd=scratch)
    ask = "from gaitstudio.resource_files import resource; print(resource().as_posix())"
    resources = Path(system.run(python, "-X", "utf8", "-I", "-c", ask, cwd=scratch).strip().removeprefix(system.drive))
    expect(resources.is_relative_to(CHECKOUT if kind == "editable" else scratch), f"its resources are {resources}")
    return Trial(system, (program,), (window,), resources, scratch / USER_FOLDER)


def frozen(system: System, scratch: Path, dist: Path) -> Trial:
    """It is tried in a copy, so that it cannot lean on anything around the place where it was built."""
    options = ("--noconfirm", "--clean", "--distpath", dist)
    system.run(system.python, "-m", "PyInstaller", *options, "packaging/gaitstudio.spec", cwd=CHECKOUT)
    name = "Gait Studio.app" if system.platform == "darwin" else "GaitStudio"
    copy = Path(shutil.copytree(dist / name, scratch / f"{USER_FOLDER} programs" / name, symlinks=True))
    size = sum(file.lstat().st_size for file in copy.rglob("*"))
    print(f"{dist / name}: {size / 1e6:.0f} MB")
    if system.platform == "darwin":
        program, resources = copy / "Contents/MacOS/gaitstudio", copy / "Contents/Resources/gaitstudio/resources"
    else:
        program, resources = system.program(copy, "gaitstudio"), copy / "_internal/gaitstudio/resources"
    window = copy / "Gait Studio.exe" if system.windows else program
    return Trial(system, (program,), (window,), resources, scratch / USER_FOLDER)


def check(kind: str, arguments: argparse.Namespace) -> None:
    dist = CHECKOUT / ("dist/wine" if arguments.wine else "dist")
    dist.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(prefix="gaitstudio-", ignore_cleanup_errors=True) as name,
        this_system(with_display=arguments.wine or not arguments.no_window) as host,
        under_wine(host) if arguments.wine else nullcontext(host) as system,
    ):
        scratch = Path(name).resolve()
        if kind == "clone":
            trial = cloned(system, scratch, arguments.tests)
        else:
            trial = frozen(system, scratch, dist) if kind == "frozen" else installed(system, scratch, dist, kind)
        trial.folder.mkdir()
        check_resources(trial)
        check_commands(trial)
        check_files(trial)
        if not arguments.no_window:
            check_window(trial, dist / f"{kind}.png")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"{', '.join(KINDS)} (default: all)")
    parser.add_argument("--no-window", action="store_true", help="try only the command line")
    parser.add_argument("--wine", action="store_true", help=f"on Linux, try Windows' {', '.join(WINE_KINDS)}")
    parser.add_argument("--tests", nargs="+", default=SYSTEM_TESTS, metavar="PATH", help="those that the clone runs")
    arguments = parser.parse_args()
    kinds = WINE_KINDS if arguments.wine else KINDS
    if unknown := set(arguments.kinds) - set(kinds):
        parser.error(f"there is no kind {', '.join(unknown)}. Choose from {', '.join(kinds)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    failures = 0
    for kind in arguments.kinds or kinds:
        started = time.monotonic()
        try:
            check(kind, arguments)
            print(f"{kind}: passed in {time.monotonic() - started:.0f} s", flush=True)
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            print(f"{kind}: FAILED. {failure}", flush=True)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
