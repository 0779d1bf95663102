"""Sets Gait Studio up on a machine that has only Python 3.11 or newer, and runs or tests it.

    python3 packaging/bootstrap.py run [ARGUMENTS]     the window, or a command such as `info walk.bvh`
    python3 packaging/bootstrap.py test [ARGUMENTS]    the tests; the arguments go to pytest

The environment is made in .venv, or in $GAITSTUDIO_VENV, and again whenever the pinned versions change.
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
WHEEL_PYTHONS = ("3.13", "3.12", "3.11")  # every pinned library has a wheel for these, on every system
OWN_PYTHON = f"{sys.version_info[0]}.{sys.version_info[1]}"
PACKAGING = Path(__file__).resolve().parent
CHECKOUT = PACKAGING.parent
VENV = Path(os.environ.get("GAITSTUDIO_VENV") or CHECKOUT / ".venv").absolute()
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt and software OpenGL need on a slim Debian or Ubuntu.
WINDOW_PACKAGES = (
    "fontconfig",
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl1",
    "libgl1",
    "libgl1-mesa-dri",
    "libglib2.0-0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
)
TEST_PACKAGES = ("xauth", "xvfb")


def say(text: str) -> None:
    """On standard error, because a command's own output may be piped."""
    print(f"bootstrap: {text}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.call(command, stdout=sys.stderr) == 0


def missing_packages(wanted: list[str]) -> list[str]:
    """Those that are neither installed nor provided by an installed package, as after a renaming."""
    query = ["dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    present = {word for line in lines if line.startswith("installed ") for word in line.replace(",", " ").split()}
    return [name for name in wanted if name not in present]


def install_system_packages(testing: bool) -> None:
    """Where that is not allowed it prints the command and goes on: the command line needs none of them."""
    if sys.platform != "linux" or not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    wanted = [*WINDOW_PACKAGES, *(TEST_PACKAGES if testing else ())]
    if importlib.util.find_spec("ensurepip") is None:
        wanted.append(f"python{sys.version_info[0]}.{sys.version_info[1]}-venv")
    missing = missing_packages(wanted)
    if not missing:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "--non-interactive"]
    if not sudo or shutil.which("sudo"):
        say(f"installing {' '.join(missing)}")
        succeeds(*sudo, "apt-get", "update", "-qq")  # one broken source need not stop the install
        if succeeds(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install, "-qq"):
            return
    say(f"the window needs these. Install them with:\n\n    sudo apt-get update && sudo {shlex.join(install)}\n")


def python_for_environment() -> list[str] | None:
    """The command of a Python that needs no compiler, or else of this one. None if this one is too old."""
    if OWN_PYTHON not in WHEEL_PYTHONS:
        for version in WHEEL_PYTHONS:
            command = ["py", f"-{version}"] if os.name == "nt" else [f"python{version}"]
            asked = [*command, "-c", "import ensurepip"]
            if shutil.which(command[0]) and subprocess.run(asked, capture_output=True, check=False).returncode == 0:
                return command
    return [sys.executable] if sys.version_info >= OLDEST_PYTHON else None


def make_environment(testing: bool) -> None:
    requirements = PACKAGING / ("requirements-dev.txt" if testing else "requirements.txt")
    pins = b"".join(path.read_bytes() for path in sorted(PACKAGING.glob("requirements*.txt")))
    stamp, digest = VENV / f"{requirements.stem}.installed", hashlib.sha256(pins + bytes(CHECKOUT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="ascii") == digest:
        return
    say(f"installing the pinned libraries into {VENV}")
    use_another = f"Install Python {WHEEL_PYTHONS[0]}, and run this again."
    if (python := python_for_environment()) is None:
        sys.exit(f"bootstrap: Python {OWN_PYTHON} is too old for Gait Studio. {use_another}")
    is_new = not VENV.exists()
    has_pip = PYTHON.exists() and subprocess.call([PYTHON, "-m", "pip", "--version"], stdout=subprocess.DEVNULL) == 0
    if not has_pip and not succeeds(*python, "-m", "venv", VENV):
        sys.exit(f"bootstrap: {VENV} could not be made. Set GAITSTUDIO_VENV to a folder that you may write to.")
    if not succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements):
        if python == [sys.executable] and OWN_PYTHON not in WHEEL_PYTHONS:
            if is_new:
                shutil.rmtree(VENV)  # or the next run would keep to this Python
            sys.exit(f"bootstrap: pip failed. Some libraries are not built for Python {OWN_PYTHON}. {use_another}")
        sys.exit("bootstrap: pip could not install the libraries. Check the network, and run this again.")
    link_checkout()
    # As pip does for what it installs. Python may be set never to keep compiled code, which slows every start.
    succeeds(PYTHON, "-m", "compileall", "-qq", CHECKOUT / "gaitstudio")
    stamp.write_text(digest, encoding="ascii")


def link_checkout() -> None:
    """Make the checkout importable from any folder. The line is ASCII, so that every locale reads it alike."""
    line = f"import sys; sys.path.append({str(CHECKOUT)!a})\n"
    for folder in [VENV / "Lib/site-packages"] if os.name == "nt" else VENV.glob("lib/python*/site-packages"):
        (folder / "gaitstudio.pth").write_text(line, encoding="ascii")


def main(arguments: list[str]) -> int:
    if arguments[:1] not in (["run"], ["test"]):
        print(__doc__, file=sys.stderr)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    testing = arguments[0] == "test"
    install_system_packages(testing)
    make_environment(testing)
    program = ["-m", "pytest"] if testing else [str(CHECKOUT / "main.py")]
    command = [str(PYTHON), *program, *arguments[1:]]
    if testing:
        os.chdir(CHECKOUT)
    if os.name == "nt":  # where exec would return to the prompt at once
        return subprocess.call(command)
    os.execv(command[0], command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
