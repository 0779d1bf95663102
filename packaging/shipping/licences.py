"""Gathers the licences of what a frozen folder holds, from the very packages that went into it."""

import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path, PurePath

from shipping.contents import CHECKOUT, Entry, is_from_linux_itself

NOTICES = CHECKOUT / "THIRD-PARTY-NOTICES.md"


def write_licences(folder: Path, entries: Iterable[Entry]) -> None:
    """Stops the build if it holds a package that the notices do not name."""
    entries = list(entries)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(CHECKOUT / "packaging" / "licences", folder)
    shutil.copyfile(NOTICES, folder / NOTICES.name)
    shutil.copyfile(CHECKOUT / "LICENSE", folder / "GaitStudio.txt")
    shutil.copyfile(_python_licence(), folder / "Python.txt")
    versions = [f"Python {sys.version.split()[0]}"]
    for name in sorted(_packages_in(entries), key=str.lower):
        if f"`{name.lower()}`" not in NOTICES.read_text(encoding="utf-8").lower():
            sys.exit(f"The build holds {name}. Add it to {NOTICES.name}, or to UNUSED_MODULES.")
        package = metadata.distribution(name)
        versions.append(f"{name} {package.version}")
        for file in package.files or ():
            if file.parts[0].endswith(".dist-info") and file.parts[1] == "licenses":
                _copy(Path(file.locate()), folder.joinpath(name, *file.parts[2:]))
    for _, source, _ in filter(is_from_linux_itself, entries):
        if not Path(source).name.startswith("libpython"):
            owner = _debian_package(source)
            _copy(Path("/usr/share/doc", owner, "copyright"), folder / "system" / f"{owner}.txt")
    (folder / "versions.txt").write_text("\n".join([*versions, ""]), encoding="utf-8")


def _packages_in(entries: list[Entry]) -> set[str]:
    owners, found = metadata.packages_distributions(), {"pyinstaller"}
    for _, source, _ in entries:
        parts = PurePath(source or "").parts
        if "site-packages" in parts:
            found.update(owners.get(parts[parts.index("site-packages") + 1].removesuffix(".py"), ()))
    return found


def _python_licence() -> Path:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    return next((place for place in places if place.exists()), places[0])


def _debian_package(library: str) -> str:
    if not shutil.which("dpkg-query"):
        sys.exit(f"The licence of {library} cannot be found without dpkg. Build on Debian or Ubuntu.")
    query = ["dpkg-query", "--search", f"*/{Path(library).name}"]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.partition(":")[0]


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
