"""Writing over projects and over a folder of results, again and again."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.formats.project_file import project_bytes, save_project
from gaitstudio.formats.safe_write import write_file
from gaitstudio.formats.temporary_files import temporary_name
from gaitstudio.jobs.batch import files_in, run_batch
from gaitstudio.jobs.batch_file import BatchOptions
from gaitstudio.jobs.batch_table import result_cells
from gaitstudio.jobs.ledger import LEDGER_NAME
from gaitstudio.jobs.outputs import write_outputs
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings, FootSetting
from gaitstudio.model.project import Project
from gaitstudio.model.source import Source
from gaitstudio.ui.export.dialog import ExportDialog
from tests.support.gaits import stride, write_markers

FEET = (FootSetting("LeftFoot", "contact_l"), FootSetting("RightFoot", "contact_r"))
MARKERS = BatchOptions(ContactSettings(feet=FEET, rate=30), unit=1.0, up="z")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def named(clip, character="hero.csv"):
    return Project.of(source=Source(character, "csv", b"")).with_clip(Clip(clip))


def script_writes(clip, character="hero.csv"):
    return write_outputs({Path("work.gait"): project_bytes(named(clip, character))})


def projects():
    return {file.name: next(iter(gs.load(file).clips)) for file in Path().glob("work*")}


def test_a_project_outlives_any_number_of_runs_over_it_and_they_do_not_pile_up():
    save_project(named("by hand"), "work.gait")
    notes = [note for run in range(20) for note in script_writes(f"run {run}")]
    assert projects() == {"work.gait": "run 19", "work.gait.bak": "run 18", "work.original.gait.bak": "by hand"}
    assert len(notes) == 1 and "work.original.gait.bak" in notes[0]
    assert len(Path(LEDGER_NAME).read_bytes().splitlines()) <= 4


def test_work_done_between_two_runs_is_kept_too():
    script_writes("a"), script_writes("b")
    save_project(named("edited"), "work.gait")
    script_writes("c"), script_writes("d")
    assert projects()["work.original-2.gait.bak"] == "edited"


def test_a_run_for_another_character_keeps_what_a_script_made():
    script_writes("a"), script_writes("b")
    script_writes("c", "horse.csv"), script_writes("d", "horse.csv")
    assert "b" in projects().values()


def test_a_run_that_changes_nothing_does_not_make_the_project_its_own():
    save_project(named("by hand"), "work.gait")
    script_writes("by hand"), script_writes("a"), script_writes("b")
    assert "by hand" in projects().values()


def test_save_as_keeps_the_project_that_it_replaces_and_plain_saves_keep_one_backup(window_for, monkeypatch):
    save_project(named("theirs"), "work.gait")
    controller = window_for(named("first")).controller
    monkeypatch.setattr("gaitstudio.ui.widgets.dialogs.ask_save_path", lambda *_: Path("work.gait").absolute())
    controller.run("file.save_as")
    for name in ("second", "third"):
        controller.edit("Replace", lambda _, name=name: named(name))
        controller.run("file.save")
    assert projects() == {"work.gait": "third", "work.gait.bak": "second", "work.original.gait.bak": "theirs"}


def capture(place, cycles):
    Path(place).parent.mkdir(exist_ok=True)
    return write_markers(Path(place), stride(period=1, cycles=cycles))


def batch(*inputs, out="out", options=MARKERS):
    return run_batch(files_in(map(Path, inputs), Path(out)), Path(out), options, workers=1)


def seconds_in(folder):
    return {file.name: len(file.read_text().splitlines()) // 30 for file in Path(folder).glob("[!.]*")}


def test_each_clip_keeps_its_name_when_folders_are_added_dropped_and_moved():
    capture("b/walk.bvh", 2), capture("a/walk.bvh", 3), capture("c/walk.bvh", 4)
    batch("b")
    results = batch("a", "b")
    assert seconds_in("out") == {"walk.csv": 2, "walk_2.csv": 3}
    assert ["Written as walk_2.csv" in result_cells(result)[-2] for result in results] == [True, False]
    os.rename("a", "moved")
    capture("b/walk.bvh", 5)
    batch("c"), batch("moved"), batch("b")
    assert seconds_in("out") == {"walk.csv": 5, "walk_2.csv": 3, "walk_3.csv": 4}


def test_a_name_is_free_again_once_its_clip_and_its_result_have_gone():
    batch(capture("a/walk.bvh", 2))
    os.remove("a/walk.bvh"), os.remove("out/walk.csv")
    batch(capture("b/walk.bvh", 3))
    assert seconds_in("out") == {"walk.csv": 3}


def test_a_strangers_file_and_an_edited_result_are_kept_once_each():
    capture("clips/walk.bvh", 2)
    for text, kept in (("her notes", "walk.csv.bak"), ("her correction", "walk.csv.2.bak")):
        Path("clips/walk.csv").write_text(text)
        assert kept in batch("clips", out="clips")[0].notes[-1]
        batch("clips", out="clips", options=replace(MARKERS, layout="keys")), batch("clips", out="clips")
        assert Path("clips", kept).read_text() == text
    assert len(list(Path("clips").glob("*.bak"))) == 2


def test_a_damaged_ledger_loses_nothing():
    batch(capture("a/walk.bvh", 2))
    Path("out", LEDGER_NAME).write_bytes(b'\xff{"name": 3}\n[')
    batch(capture("b/walk.bvh", 3))
    assert seconds_in("out") == {"walk.csv": 3, "walk.csv.bak": 2}


def test_results_beside_their_inputs_are_not_taken_for_inputs():
    shutil.copy(biped_file(), "hero.glb")
    for _ in range(2):
        batch(".", out=".", options=BatchOptions(suffix=".glb", all_clips=False))
    assert sorted(os.listdir()) == [LEDGER_NAME, "hero.glb", "hero_2.glb"]


def test_a_batch_shows_what_the_reader_warns_of(capsys):
    gs.export(open_biped(), "Walk", file := Path("walk.bvh"))
    file.write_bytes(file.read_bytes().replace(b"head", b"t\xeate"))
    assert main(["contacts", "walk.bvh", "-o", "out", "--report", "report.csv"]) == 0
    assert "Windows-1252" in capsys.readouterr().out and "Windows-1252" in Path("report.csv").read_text()


@pytest.mark.skipif(os.name != "posix", reason="elsewhere they go by their age")
def test_the_next_write_clears_what_a_killed_run_left_and_nothing_else():
    killed = (
        "import os, gaitstudio.formats.safe_write as w; os.replace = lambda *_: os._exit(9); w.write_file('a', b'')"
    )
    search = f"import sys; sys.path.insert(0, {str(Path(gs.__file__).parents[1])!r}); "
    assert subprocess.run([sys.executable, "-c", search + killed]).returncode == 9 and len(os.listdir()) == 1
    old, recent = (Path(f".b.gaitstudio-00000000-{process}-00000000.tmp") for process in (1, 2))  # another machine's
    kept = [recent, temporary_name(Path("in-hand.csv")), Path(".theirs.12345678.tmp")]
    for file in (old, *kept):
        file.touch()
    for file in (old, *kept[1:]):
        os.utime(file, (time.time() - 86400,) * 2)
    write_file("c", b"")
    assert set(os.listdir()) == {"c", *(file.name for file in kept)}


@pytest.mark.parametrize("line", ["export --all-clips -o {}.csv", "contacts -o {}nnnnnn", "export --godot -o {}.glb"])
def test_a_name_that_is_too_long_gets_one_message(line, capsys):
    assert main([*line.format("n" * 250).split(), str(biped_file())]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "too long" in message and not os.listdir()


def test_a_script_is_told_of_a_name_that_is_too_long():
    with pytest.raises(gs.GaitError, match="too long"):
        gs.export(open_biped(), "Walk", "n" * 300 + ".csv")


def test_the_window_is_told_of_a_name_that_is_too_long(window_for, monkeypatch):
    window, shown = window_for(open_biped()), []
    monkeypatch.setattr("gaitstudio.ui.widgets.dialogs.ask_save_path", lambda *_: Path("n" * 253).absolute())
    monkeypatch.setattr("gaitstudio.ui.widgets.dialogs.show_error", lambda _, text, *__: shown.append(text))
    window.controller.run("file.export")
    dialog = window.findChild(ExportDialog)
    dialog.export_button.click()
    assert len(shown) == 1 and "too long" in shown[0] and not os.listdir()
    dialog.close()
