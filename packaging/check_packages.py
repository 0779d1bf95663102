"""Builds each kind of package, installs it afresh, and runs the main job with it from another folder.

Run it with a Python that has packaging/requirements-build.txt. On Linux the window needs Xvfb and xdotool.
The packages, and a screenshot of each one's window, are left in dist/.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from shipping.command_check import check_commands, check_resources
from shipping.contents import CHECKOUT
from shipping.trial import Failure, Trial, expect, run
from shipping.window_check import check_window

KINDS = ("wheel", "sdist", "git", "editable", "frozen")
DIST = CHECKOUT / "dist"
WINDOWS = os.name == "nt"
USER_FOLDER = "Zoë 歩く"  # a space, and letters that no one Windows code page holds


def installed(kind: str, scratch: Path) -> Trial:
    if kind in ("wheel", "sdist"):
        run(sys.executable, "-m", "build", f"--{kind}", "--outdir", scratch / "built", cwd=CHECKOUT)
        wanted = [shutil.copy(next((scratch / "built").iterdir()), DIST)]
    else:  # git installs the last commit, not the files as they are
        wanted = [f"git+{CHECKOUT.as_uri()}"] if kind == "git" else ["--editable", str(CHECKOUT)]
    run(sys.executable, "-m", "venv", "venv", cwd=scratch)
    scripts = scratch / "venv" / ("Scripts" if WINDOWS else "bin")
    run(scripts / "python", "-m", "pip", "install", "--quiet", *wanted, cwd=scratch)
    ask = "from gaitstudio.resource_files import resource; print(resource())"
    resources = Path(run(scripts / "python", "-X", "utf8", "-I", "-c", ask, cwd=scratch).strip())
    expect(resources.is_relative_to(CHECKOUT if kind == "editable" else scratch), f"its resources are {resources}")
    return Trial(scripts / "gaitstudio", scripts / "gaitstudio-window", resources, scratch / USER_FOLDER)


def frozen(scratch: Path) -> Trial:
    """It is tried in a copy, so that it cannot lean on anything around the place where it was built."""
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "packaging/gaitstudio.spec", cwd=CHECKOUT)
    name = "Gait Studio.app" if sys.platform == "darwin" else "GaitStudio"
    copy = Path(shutil.copytree(DIST / name, scratch / name, symlinks=True))
    size = sum(file.lstat().st_size for file in copy.rglob("*"))
    print(f"{DIST / name}: {size / 1e6:.0f} MB")
    if sys.platform == "darwin":
        program, resources = copy / "Contents/MacOS/gaitstudio", copy / "Contents/Resources/gaitstudio/resources"
    else:
        program, resources = copy / "gaitstudio", copy / "_internal/gaitstudio/resources"
    return Trial(program, copy / "Gait Studio.exe" if WINDOWS else program, resources, scratch / USER_FOLDER)


def check(kind: str, window: bool) -> None:
    with TemporaryDirectory(prefix="gaitstudio-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        trial = frozen(scratch) if kind == "frozen" else installed(kind, scratch)
        trial.folder.mkdir()
        check_resources(trial)
        check_commands(trial)
        if window:
            check_window(trial, DIST / f"{kind}.png")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"{', '.join(KINDS)} (default: all)")
    parser.add_argument("--no-window", action="store_true", help="try only the command line")
    arguments = parser.parse_args()
    if unknown := set(arguments.kinds) - set(KINDS):
        parser.error(f"there is no kind {', '.join(unknown)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    DIST.mkdir(exist_ok=True)
    failures = 0
    for kind in arguments.kinds or KINDS:
        started = time.monotonic()
        try:
            check(kind, not arguments.no_window)
            print(f"{kind}: passed in {time.monotonic() - started:.0f} s", flush=True)
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            print(f"{kind}: FAILED. {failure}", flush=True)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
