import subprocess
import sys

import bs4.dammit
import pytest

import gaitstudio as gs
from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.cells import csv_bytes
from gaitstudio.formats.text import decode_text
from gaitstudio.jobs.curve_import import import_curves
from gaitstudio.model.project import Project

NAMES = ["\u0413\u043e\u043b\u043e\u0432\u0430", "\u5de6\u8db3", "pied_\u00e9", "a\u00a0b", "\u2212", "\U0001f9b6"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_unicode_is_never_taken_for_a_code_page(name, encoding):
    text = f"frame,{name}\n" + "".join(f"{frame},0.{frame}\n" for frame in range(30))
    assert decode_text(text.encode(encoding), "a.csv", "CSV", notes := []) == text and not notes


def test_windows_1252_is_read_and_named():
    assert decode_text(b"pied_\xe9 \x80\r\n", "a.csv", "CSV", notes := []) == "pied_\u00e9 \u20ac\n"
    assert "Windows-1252" in notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("frame,\u5de6\u3000\u8db3\n".encode("shift-jis"), "UTF-8"),
        ("frame,a\n".encode("utf-16-le"), "UTF-8"),
        ("frame,a\n".encode("utf-16")[:-1], "UTF-8"),
        (b"\xef\xbb\xbf", "empty"),
    ],
)
def test_other_bytes_get_one_message_and_no_guess(monkeypatch, caplog, content, cause):
    monkeypatch.setattr(bs4.dammit, "_chardet_dammit", lambda _: pytest.fail("the encoding was guessed"))
    with pytest.raises(GaitError, match=rf"a\.csv.*{cause}"):
        decode_text(content, "a.csv", "CSV")
    assert not caplog.records


def test_a_project_opens_without_the_library(tmp_path):
    gs.save(Project(), file := tmp_path / "a.gait")
    script = "import sys, gaitstudio; gaitstudio.load(sys.argv[1]); sys.exit('bs4' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, file]).returncode == 0


def keys(tmp_path, *rows):
    (file := tmp_path / "keys.csv").write_text("\n".join(["channel,frame,value", *rows]), encoding="utf-8")
    return file


@pytest.mark.parametrize(
    "odd", ["pied\u00a0\u00e9", "pied\u202f\u00e9", "pied \u00e9\u200b", "pied e\u0301"], ids=ascii
)
def test_names_that_look_the_same_are_one_curve(tmp_path, odd):
    name = "pied \u00e9.location.x"
    project = gs.load(keys(tmp_path, f"{odd}.location.x,1,1", f"{name},2,4", f"{odd}.location.x,3,9"))
    assert {key: curve.values.tolist() for key, curve in project.clips["keys"].curves.items()} == {name: [1, 4, 9]}
    assert list(import_curves(project, "keys", keys(tmp_path, f"{odd}.location.x,1,5")).alone.curves) == [name]


def test_a_name_that_is_spelled_one_way_is_kept(tmp_path):
    project = gs.load(keys(tmp_path, "a\u00a0b,1,1", "a\u00a0b,2,2", "c d,1,1", "c\u00a0d,1,2"))
    assert list(project.clips["keys"].curves) == ["a\u00a0b", "c d", "c\u00a0d"]


def test_a_file_name_that_is_not_unicode_stays_recognisable():
    assert csv_bytes([["caf\udce9.bvh"]]) == b"caf\\udce9.bvh\n"
