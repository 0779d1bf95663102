"""Installs the programs that tests/interop runs into .interop/. Nothing on the system changes.

Run it with any Python 3.11+. A tool that is already there, or that its environment variable names, is left alone.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / ".interop"
BLENDER_VARIABLE, VALIDATOR_VARIABLE = "GAITSTUDIO_BLENDER_PYTHON", "GAITSTUDIO_GLTF_VALIDATOR"
BLENDER_PACKAGES = ("bpy==5.0.1", "numpy==1.26.4")
BLENDER_PYTHON = (3, 11)  # the only one that bpy is built for
NODE_PACKAGES = (
    *("gltf-validator@2.0.0-dev.3.10", "three@0.188.0", "fbx2gltf@0.9.7"),
    *("@pixiv/three-vrm@3.5.5", "@pixiv/three-vrm-animation@3.5.5"),
)
DEBIAN_PACKAGES = ("godot", "assimp-utils")  # from the suite sid, the only one that has Godot 4
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def install_blender(folder: Path) -> None:
    python = sys.executable if sys.version_info[:2] == BLENDER_PYTHON else shutil.which("python3.11")
    if python is None:
        print("Blender's tests will be skipped: bpy needs Python 3.11, and there is none on the PATH.")
        return
    subprocess.run([python, "-m", "venv", "--clear", str(folder)], check=True)
    own = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    subprocess.run([str(own), "-m", "pip", "install", "--quiet", *BLENDER_PACKAGES], check=True)
    (folder / "installed").write_text(" ".join(BLENDER_PACKAGES))


def install_validator(folder: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        print("The tests that need Node.js will be skipped: there is no npm on the PATH.")
        return
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run([npm, "install", "--prefix", str(folder), *flags, *NODE_PACKAGES], check=True)
    for program in folder.glob("node_modules/fbx2gltf/bin/*/FBX2glTF"):
        program.chmod(0o755)
    (folder / "installed").write_text(" ".join(NODE_PACKAGES))


def install_debian(folder: Path) -> None:
    """With all their libraries, through a private copy of apt's state. Sid changes daily, so a failure only skips."""
    try:
        listed = subprocess.check_output(
            ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"], text=True
        )
        mirror = next(uri for uri in listed.split() if uri.rstrip("/").endswith("/debian"))
        state = folder / "apt"
        for name in ("lists/partial", "archives/partial", "parts"):
            (state / name).mkdir(parents=True, exist_ok=True)
        (state / "status").touch()
        (state / "sources.list").write_text(f"deb [signed-by={KEYRING}] {mirror} sid main\n")
        places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts", "State::Lists": "lists"}
        places |= {"State::Status": "status", "Cache": ".", "Cache::Archives": "archives"}
        apt = ["apt-get", "-qq", *(f"-oDir::{key}={state / place}" for key, place in places.items())]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", *DEBIAN_PACKAGES], check=True)
        for package in (state / "archives").glob("*.deb"):
            subprocess.run(["dpkg", "-x", str(package), str(folder)], check=True)
        shutil.rmtree(state)
    except (OSError, StopIteration, subprocess.CalledProcessError) as error:
        print(f"The tests with Godot and assimp will be skipped: Debian's packages could not be had ({error!r}).")
        return
    (folder / "installed").write_text(" ".join(DEBIAN_PACKAGES))


def main() -> int:
    tools = (
        ("blender", BLENDER_VARIABLE, " ".join(BLENDER_PACKAGES), install_blender),
        ("validator", VALIDATOR_VARIABLE, " ".join(NODE_PACKAGES), install_validator),
        ("debian", "GAITSTUDIO_NO_DEBIAN_TOOLS", " ".join(DEBIAN_PACKAGES), install_debian),
    )
    for name, variable, pinned, install in tools:
        stamp = FOLDER / name / "installed"
        if os.environ.get(variable) or (stamp.is_file() and stamp.read_text() == pinned):
            continue
        print(f"Installing {pinned} into {stamp.parent}", flush=True)
        try:
            install(stamp.parent)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"{pinned} could not be installed: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
