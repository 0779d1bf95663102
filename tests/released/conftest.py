import csv
import shutil
from pathlib import Path

import pytest

from gaitstudio.app import main  # the `gaitstudio` console script


@pytest.fixture(autouse=True)
def _in_a_copy_of_the_files(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("files"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("path.csv").write_text("x,y\n0,0\n0,-1.5\n1,-3\n")
    Path("timed.csv").write_text("time,x,y,z\n0,0,0,0\n1,0,-0.8,0.1\n2,0.6,-2.3,0.5\n3,1.5,-3,0.5\n")


@pytest.fixture
def run(capsys):
    """Runs a command line, checks its exit code and returns what it printed."""

    def run_command(line, code=0):
        result = main(line.split())
        printed = capsys.readouterr()
        assert result == code, printed.err
        return printed.out

    return run_command


@pytest.fixture
def rows():
    return lambda file: list(csv.reader(Path(file).read_text(encoding="utf-8").splitlines()))
