"""Finds the real programs that these tests run. `python3 tests/interop/install_tools.py` installs them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

INSTALLED = Path(__file__).resolve().parents[2] / ".interop"
SCRIPTS = Path(__file__).parent / "in_blender"
HOW = "run `python3 tests/interop/install_tools.py`"
PATIENCE = 600  # seconds
VALIDATE = """
const validator = require(process.argv[1]), fs = require("fs");
validator.validateBytes(new Uint8Array(fs.readFileSync(process.argv[2])))
    .then(report => console.log(JSON.stringify(report.issues.messages.filter(issue => issue.severity === 0))));
"""


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """Runs a script of in_blender/ on a JSON request, and returns its JSON answer."""
    default = INSTALLED / "blender" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    python = Path(os.environ.get("GAITSTUDIO_BLENDER_PYTHON") or default)
    if not python.is_file():
        pytest.skip(f"Blender is not installed: {HOW}, or set GAITSTUDIO_BLENDER_PYTHON")
    folder = tmp_path_factory.mktemp("blender")
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(script, request):
        answer = folder / "answer.json"
        answer.unlink(missing_ok=True)
        command = [python, SCRIPTS / script, json.dumps(request, default=str), answer]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, env=environment, check=False)
        assert answer.is_file(), done.stdout[-3000:] + done.stderr[-3000:]
        return json.loads(answer.read_text())

    return run


@pytest.fixture(scope="session")
def validator_errors():
    """The errors that the Khronos validator finds in a GLB."""
    folder = Path(os.environ.get("GAITSTUDIO_GLTF_VALIDATOR") or INSTALLED / "validator")
    package, node = folder.resolve() / "node_modules" / "gltf-validator", shutil.which("node")
    if not package.is_dir() or node is None:
        pytest.skip(f"the glTF validator is not installed: {HOW}, or set GAITSTUDIO_GLTF_VALIDATOR")

    def errors(path):
        done = subprocess.run([node, "-e", VALIDATE, package, path], capture_output=True, timeout=PATIENCE, check=True)
        return json.loads(done.stdout)

    return errors


@pytest.fixture(scope="session")
def node_modules():
    folder = Path(os.environ.get("GAITSTUDIO_GLTF_VALIDATOR") or INSTALLED / "validator").resolve() / "node_modules"
    if not (folder / "three").is_dir() or shutil.which("node") is None:
        pytest.skip(f"three.js and Autodesk's reader are not installed: {HOW}")
    return folder


@pytest.fixture(scope="session")
def debian(tmp_path_factory):
    """Runs Godot or assimp on the libraries that came with it, and returns what it printed."""
    root, home = INSTALLED / "debian", tmp_path_factory.mktemp("home")
    if not (root / "installed").is_file():
        pytest.skip(f"Godot and assimp are not installed: {HOW}")
    loader = next(root.glob("usr/lib/*/ld-linux*"))
    libraries = f"{loader.parent}:{loader.parent / 'pulseaudio'}"

    def run(program, *words):
        command = [loader, "--library-path", libraries, root / "usr/bin" / program, *words]
        environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, env=environment, check=False)
        return done.stdout + done.stderr

    return run
