import errno
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from gaitstudio.errors import GaitError
from gaitstudio.formats.safe_write import safe_file_name, write_file, write_files
from tests.support.sample_files import put

needs_posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits, modes and links")


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    file = put(tmp_path, "a.gait", b"old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(GaitError, match=r"a\.gait.*disk is full"):
        write_file(file, b"new", backup=True)
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == b"old"


def in_a_child(folder, preparation):
    script = f"""
import os, resource, socket  # before the account changes to one that may not read Python
from gaitstudio.formats.safe_write import write_file
os.chdir({str(folder)!r})
{preparation}
write_file("a.gait", bytes(100_000))
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr


@needs_posix
def test_a_write_that_the_system_stops_halfway_leaves_the_old_file(tmp_path):
    file = put(tmp_path, "a.gait", b"old")
    assert "a.gait could not be written" in in_a_child(
        tmp_path, "resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    )
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == b"old"


@needs_posix
@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "kept"), [(0o555, 0o666, True), (0o777, 0o444, True), (0o777, 0o666, False)]
)
def test_a_read_only_folder_or_file_is_refused(folder_mode, file_mode, kept):
    with tempfile.TemporaryDirectory() as name:  # unlike `tmp_path`, another account can reach it
        file = put(Path(name), "a.gait", b"old")
        file.chmod(file_mode), file.parent.chmod(folder_mode)
        message = in_a_child(name, "if os.getuid() == 0: os.setuid(65534)  # root ignores permissions")
        file.parent.chmod(0o700)
        assert ("read-only" in message, file.read_bytes() == b"old") == (kept, kept)


def test_no_file_is_touched_unless_all_can_be_written(tmp_path):
    file = put(tmp_path, "a.csv", b"old")
    with pytest.raises(GaitError, match=r"b\.csv.*folder does not exist"):
        write_files({file: b"new", tmp_path / "nowhere" / "b.csv": b"new"})
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == b"old"


def held(real, path, times):
    """As on Windows, where a file that another program has open can be neither written nor replaced."""
    refusals = iter(range(times))

    def call(*arguments):
        if os.path.realpath(path) in map(str, arguments) and next(refusals, None) is not None:
            raise OSError(errno.EACCES, "In use")
        return real(*arguments)

    return call


def test_a_file_that_a_virus_scanner_holds_for_a_moment_is_still_saved(tmp_path, monkeypatch):
    file = put(tmp_path, "a.gait", b"old")
    monkeypatch.setattr(os, "replace", held(os.replace, file, 2))
    write_file(file, b"new", backup=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.gait": b"new", "a.gait.bak": b"old"}


def test_a_table_left_open_in_a_spreadsheet_stops_the_export_before_any_file_changes(tmp_path, monkeypatch):
    walk, table = put(tmp_path, "a.glb", b"old"), put(tmp_path, "a.csv", b"old")
    for name in ("open", "replace"):
        monkeypatch.setattr(os, name, held(getattr(os, name), table, 99))
    with pytest.raises(GaitError, match=r"a\.csv.*open in another program"):
        write_files({walk: b"new", table: b"new"})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


def test_a_file_that_is_open_for_reading_is_refused_before_any_file_or_backup_changes(tmp_path, monkeypatch):
    before = {"a.csv": b"old", "a.gait": b"old", "a.gait.bak": b"older"}
    table, project, backup = (put(tmp_path, *each) for each in before.items())
    if os.name != "nt":
        monkeypatch.setattr(os, "replace", held(os.replace, project, 99))
    with project.open("rb"), pytest.raises(GaitError, match=r"a\.gait could.*open in another program"):
        write_files({table: b"new", project: b"new"}, {project: [backup]})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_backup_that_cannot_be_replaced_is_the_file_that_is_named(tmp_path, monkeypatch):
    file, backup = put(tmp_path, "a.gait", b"old"), put(tmp_path, "a.gait.bak", b"older")
    monkeypatch.setattr(os, "replace", held(os.replace, backup, 99))
    with pytest.raises(GaitError, match=r"a\.gait\.bak could not be written"):
        write_file(file, b"new", backup=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.gait": b"old", "a.gait.bak": b"older"}


@pytest.mark.parametrize(("name", "word"), [("CON.gait", "CON"), ("nul .a.gait", "nul"), ("take 12:30.gait", ":")])
def test_on_windows_a_name_of_a_device_or_a_stream_is_refused(tmp_path, monkeypatch, name, word):
    monkeypatch.setattr("gaitstudio.formats.safe_write._WINDOWS", True)
    with pytest.raises(GaitError, match=f"Windows keeps '{word}' for itself"):
        write_file(tmp_path / name, b"new", backup=True)
    write_file(tmp_path / "contacts.gait", b"new")
    assert os.listdir(tmp_path) == ["contacts.gait"]


def test_on_windows_a_path_over_its_limit_is_not_blamed_on_the_folder(tmp_path, monkeypatch):
    def replace(*paths):
        raise OSError(errno.ENOENT, "Path not found", str(paths[0]), None, str(paths[1]))

    monkeypatch.setattr("gaitstudio.formats.safe_write._WINDOWS", True)
    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(GaitError, match="too long for Windows"):
        write_file(tmp_path / ("n" * 250), b"new")
    with pytest.raises(GaitError, match="folder does not exist"):
        write_file(tmp_path / "nowhere" / "a.csv", b"new")


def test_a_backup_is_made_where_there_are_no_hard_links(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "link", failing(errno.EPERM))
    write_file(put(tmp_path, "a.gait", b"old"), b"new", backup=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.gait": b"new", "a.gait.bak": b"old"}


@needs_posix
def test_a_link_and_the_files_permissions_survive(tmp_path):
    file, link = put(tmp_path, "a.csv", b"old"), tmp_path / "link.csv"
    file.chmod(0o640)
    link.symlink_to(file)
    write_file(link, b"new")
    assert link.is_symlink() and file.read_bytes() == b"new" and file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        *[("../../etc/x", "_.._etc_x"), ("Armature|Walk: 1?", "Armature_Walk_ 1_"), ("CON", "_CON"), ("..", "_")],
        *[("nul.txt", "_nul.txt"), ("-rf", "_-rf"), ("歩く", "歩く"), ("é" * 200, "é" * 60), ("a\nb. ", "a_b")],
        *[("CONOUT$", "_CONOUT$"), ("com².csv", "_com².csv"), ("cafe\u0301", "caf\u00e9")],
    ],
)
def test_a_name_from_a_file_becomes_one_legal_file_name(name, safe):
    assert safe_file_name(name) == safe


@pytest.mark.parametrize("names", [("a.csv", "A.csv"), ("caf\u00e9.csv", "cafe\u0301.csv")])
def test_two_names_that_are_one_file_on_a_mac_are_refused(tmp_path, names):
    if Path(names[0]) == Path(names[1]):
        pytest.skip("here they are one path already")
    with pytest.raises(GaitError, match="one file on Windows and macOS"):
        write_files({tmp_path / name: name.encode() for name in names})
    assert not list(tmp_path.iterdir())
