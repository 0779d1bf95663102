# A folder that runs without Python, for the system that it is built on: `pyinstaller packaging/gaitstudio.spec`.
# It is a folder and not one file, so that it starts at once and Qt can be replaced, as the LGPL requires.

import shutil
import subprocess
import sys
from pathlib import Path

sys.path[:0] = [SPECPATH, str(Path(SPECPATH).parent)]

from gaitstudio import __version__
from shipping import contents, icons, licences, mac

WINDOWS, MAC = sys.platform == "win32", sys.platform == "darwin"
CHECKOUT, WORK = contents.CHECKOUT, Path(workpath)

found = Analysis(
    [str(CHECKOUT / "main.py")],
    pathex=[str(CHECKOUT)],
    datas=list(contents.resource_files()),
    hiddenimports=list(contents.own_modules()),
    excludes=list(contents.UNUSED_MODULES),
)
files = list(filter(contents.is_needed, [*found.binaries, *found.datas]))
ico, icns = icons.write_icons(WORK)
licences.write_licences(WORK / "licences", [*files, *found.pure])
modules = PYZ(found.pure)
scripts = [*found.scripts, ("X utf8", None, "OPTION")]  # file names in any script, whatever the locale


def program(name, console):
    icon = str(ico) if WINDOWS else None
    return EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


# A Windows program either has a console or has none. The two names must differ by more than their case.
programs = [program("gaitstudio", console=not MAC), *([program("Gait Studio", console=False)] if WINDOWS else [])]

if MAC:  # the bundle is signed as it is made, so nothing can be added afterwards
    collected = COLLECT(*programs, files, Tree(str(WORK / "licences"), "licences"), name="GaitStudio", upx=False)
    BUNDLE(
        collected,
        name="Gait Studio.app",
        icon=str(icns),
        bundle_identifier=mac.BUNDLE_ID,
        version=__version__,
        info_plist=mac.info_plist(),
    )
else:
    folder = Path(COLLECT(*programs, files, name="GaitStudio", upx=False).name)
    shutil.copytree(WORK / "licences", folder / "licences")

if sys.platform == "linux":
    shutil.copytree(CHECKOUT / "packaging" / "linux", folder / "desktop")
    shutil.copy(icons.SOURCE, folder / "desktop")
    # Only Python's own debugging symbols: stripping breaks the libraries that come in numpy's wheel.
    pythons = [*folder.glob("_internal/libpython*"), *folder.glob("_internal/python*/lib-dynload/*.so")]
    subprocess.run(["strip", "--strip-unneeded", *pythons], check=True)
