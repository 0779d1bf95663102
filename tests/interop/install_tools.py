"""Installs what tests/interop needs into .interop/: Blender as a Python module, and the Khronos glTF validator.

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
VALIDATOR_PACKAGE = "gltf-validator@2.0.0-dev.3.10"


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
        print("The validator's tests will be skipped: there is no npm on the PATH. Install Node.js.")
        return
    folder.mkdir(parents=True, exist_ok=True)
    flags = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run([npm, "install", "--prefix", str(folder), *flags, VALIDATOR_PACKAGE], check=True)
    (folder / "installed").write_text(VALIDATOR_PACKAGE)


def main() -> int:
    tools = (
        ("blender", BLENDER_VARIABLE, " ".join(BLENDER_PACKAGES), install_blender),
        ("validator", VALIDATOR_VARIABLE, VALIDATOR_PACKAGE, install_validator),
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
