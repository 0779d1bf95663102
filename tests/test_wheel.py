"""What a wheel holds. packaging/check_packages.py installs and runs one, which takes too long for this suite."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from gaitstudio.formats.safe_write import safe_file_name

CHECKOUT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = "import sys; from hatchling.build import build_wheel; build_wheel(sys.argv[1])"
    subprocess.run([sys.executable, "-c", build, folder], cwd=CHECKOUT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        return wheel.namelist()


def files_under(folder):
    files = (file for file in (CHECKOUT / folder).rglob("*") if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(CHECKOUT).as_posix() for file in files}


def test_it_holds_the_code_and_every_resource_and_nothing_else(names):
    resources = files_under("resources") - files_under("resources/samples/source")
    wanted = files_under("gaitstudio") | {f"gaitstudio/{name}" for name in resources}
    assert "gaitstudio/resources/samples/biped.glb" in wanted
    assert {name for name in names if ".dist-info/" not in name} == wanted
    assert {Path(name).name for name in names if "/licenses/" in name} == {"LICENSE", "THIRD-PARTY-NOTICES.md"}


def test_windows_and_macos_can_unpack_every_name(names):
    assert len({name.casefold() for name in names}) == len(names)
    assert [part for name in names for part in name.split("/") if safe_file_name(part) != part] == []


def test_the_notices_name_every_dependency():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    notices = (CHECKOUT / "THIRD-PARTY-NOTICES.md").read_text(encoding="utf-8").lower().replace("_", "-")
    needed = [re.match(r"[\w-]+", each)[0].lower() for each in project["dependencies"]]
    assert [name for name in needed if f"`{name}`" not in notices] == []
