"""Windows on a Linux machine: Wine, conda-forge's Windows Python, and the pinned libraries' Windows wheels.

All that makes up for what Wine 8 lacks is here. The program and its libraries run unchanged.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from shipping.contents import CHECKOUT
from shipping.system import System, expect

FOLDER = CHECKOUT / "build" / "windows"
PREFIX, PYTHON, VENV, READY = (FOLDER / name for name in ("prefix", "python", "venv", "ready"))
PYTHON_VERSION = "3.11"  # later ones ask WMI for the machine's name and copy by CopyFile2, and Wine has neither
DRIVE = "Z:"  # where Wine shows this machine's files
TOOLS = {
    "wine": "On Debian or Ubuntu: sudo apt-get install wine wine64",
    "micromamba": "It fetches a Windows Python. Install it from the Mamba project, and put it on the PATH",
}


@contextmanager
def under_wine(host: System) -> Iterator[System]:
    """The first call sets it up. Nothing that was started in it outlives the context."""
    wine = _found("wine")
    environment = {name: value for name, value in host.environment.items() if not name.startswith(("PYTHON", "WINE"))}
    environment |= {
        "LC_ALL": "C.UTF-8",  # in which Wine reads the names of files. Its programs get the code page 1252
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        # Microsoft's C library, which numpy needs. No .NET or browser to download, no debugger and no menu entries.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
        "GAITSTUDIO_VENV": f"{DRIVE}{VENV}",
    }
    system = replace(host, platform="win32", launcher=(wine,), drive=DRIVE, environment=environment)

    def quietly(*command: str) -> None:  # Wine's services would inherit a pipe, and keep it open
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)

    try:
        if not READY.exists():
            _fetch_python(host)
            quietly(wine, "winecfg", "-v", "win10")
            quietly("wineserver", "--wait")
            _fill_gaps()
            READY.touch()
        quietly("wineserver", "--persistent")
        quietly(wine, "wineboot")
        python = VENV / "Scripts" / "python.exe"
        system.run(PYTHON / "python.exe", r"packaging\bootstrap.py", "run", "--version", cwd=CHECKOUT)
        system.run(python, "-m", "pip", "install", "-r", "packaging/requirements-build.txt", cwd=CHECKOUT)
        yield replace(system, python=python)
    finally:
        quietly("wineserver", "--kill")  # only that of our prefix


def _found(tool: str) -> str:
    if (path := shutil.which(tool)) is None:
        raise SystemExit(f"--wine needs {tool}. {TOOLS[tool]}.")
    return path


def _fetch_python(host: System) -> None:
    create = (_found("micromamba"), "create", "--yes", "--root-prefix", FOLDER / "downloads", "--prefix", PYTHON)
    wanted = ("--platform", "win-64", "--override-channels", "--channel", "conda-forge", f"python={PYTHON_VERSION}")
    print(f"Setting up Wine in {os.path.relpath(FOLDER)}, which takes some minutes and 2 GB.", flush=True)
    shutil.rmtree(FOLDER, ignore_errors=True)
    host.run(*create, *wanted, cwd=CHECKOUT)
    for extra in (FOLDER / "downloads", PYTHON / "lib"):  # the second is laid out for Linux, and would hide Lib
        shutil.rmtree(extra, ignore_errors=True)
    # Where python.org's installer has them, and so where the frozen build looks.
    shutil.copy(PYTHON / "LICENSE_PYTHON.txt", PYTHON / "LICENSE.txt")
    for library in (PYTHON / "Library" / "bin").glob("*.dll"):
        shutil.copy(library, PYTHON / "DLLs")


def _fill_gaps() -> None:
    libraries = PREFIX / "drive_c" / "windows" / "system32"
    expect(libraries.is_dir(), f"Wine could not make {PREFIX}. Run `wine winecfg` to see why.")
    shutil.copy(PYTHON / "ucrtbase.dll", libraries)
    # Qt links to Windows' ICU for text encodings that we never use. Wine minds no missing function until it is called.
    shutil.copy(PYTHON / "vcruntime140_1.dll", libraries / "icuuc.dll")
    # Qt would convert the screen's colour profile, by a function that Wine lacks.
    shutil.rmtree(libraries / "spool" / "drivers" / "color")
