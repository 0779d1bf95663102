"""Which Python the bootstrap takes, and what it says when none will do."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in Pythons are shell scripts")


@pytest.fixture
def bootstrap(tmp_path, monkeypatch):
    """As run by a Python that is newer than the libraries, with nothing else on the PATH."""
    monkeypatch.setenv("GAITSTUDIO_VENV", str(tmp_path / "venv"))
    monkeypatch.setenv("PATH", str(tmp_path))
    spec = importlib.util.spec_from_file_location("bootstrap", Path(__file__).parents[1] / "packaging/bootstrap.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.OWN_PYTHON = "3.19"
    return module


def test_an_installed_python_with_wheels_is_preferred_to_a_newer_one(bootstrap, tmp_path):
    assert bootstrap.python_for_environment() == [sys.executable]
    for name, status in (("python3.13", 1), ("python3.12", 0)):  # the first has no venv module
        (tmp_path / name).write_text(f"#!/bin/sh\nexit {status}\n")
        (tmp_path / name).chmod(0o755)
    assert bootstrap.python_for_environment() == ["python3.12"]


def test_a_missing_wheel_is_blamed_on_the_python_and_leaves_no_environment_of_it(bootstrap):
    def succeeds(*command):
        if "venv" in command:
            bootstrap.PYTHON.parent.mkdir(parents=True)
            bootstrap.PYTHON.touch()
        return "install" not in command

    bootstrap.succeeds = succeeds
    with pytest.raises(SystemExit, match=r"not built for Python 3\.19\. Install Python 3\.13"):
        bootstrap.make_environment(testing=False)
    assert not bootstrap.PYTHON.exists()
