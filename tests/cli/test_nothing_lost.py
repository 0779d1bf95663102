"""Outputs that would replace inputs or each other, and text that could be misread."""

import warnings
from pathlib import Path

import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.formats.project_file import load_with_view, save_project
from gaitstudio.jobs.importing import import_path
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.view import View


@pytest.fixture
def hero(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = open_biped()
    gs.export(project, next(iter(project.clips)), "hero.glb")
    return Path("hero.glb")


def path_of(tmp_path, text):
    (file := tmp_path / "path.csv").write_text(text)
    project, name = import_path(open_biped(), file, warnings=(notes := []))
    return project.path(name), notes


def test_an_input_that_is_replaced_twice_survives(hero, capsys):
    original = hero.read_bytes()
    for _ in range(2):
        assert main(["contacts", "hero.glb", "-o", "./hero.glb"]) == 0
    assert Path("hero.glb.bak").read_bytes() == original != hero.read_bytes()
    assert "kept as hero.glb.2.bak" in capsys.readouterr().err


def test_exporting_over_the_imported_file_keeps_it(hero):
    original, project = hero.read_bytes(), gs.load(hero)
    with pytest.warns(gs.GaitWarning, match="hero.glb.bak"):
        gs.export(*gs.bake_contacts(project), hero)
    assert Path("hero.glb.bak").read_bytes() == original


def test_only_a_project_keeps_a_backup_of_an_earlier_output(hero):
    for _ in range(2):
        assert main(["export", "hero.glb", "-o", "work.gait", "-o", "out.bvh"]) == 0
    assert [file.name for file in Path().glob("*.bak")] == ["work.gait.bak"]


def test_two_outputs_of_one_name_are_refused_before_writing(hero, capsys):
    assert main(["contacts", "hero.glb", "-o", "feet.csv", "--events", "./feet.csv"]) == 1
    assert "both -o and --events" in capsys.readouterr().err and not Path("feet.csv").exists()


def test_a_git_lfs_placeholder_is_named(tmp_path):
    (file := tmp_path / "walk.fbx").write_text("version https://git-lfs.github.com/spec/v1\nsize 1\n")
    with pytest.raises(gs.GaitError, match="Git LFS"):
        gs.load(file)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n0,0\n#REF!,-1\n0,-3\n", "line 3"),
        ("x,y\n0,0\n#N/A,#N/A\n0,-3\n", "line 3"),
        ('x,y,note\n0,0,start\n0,-1,"door\n0,-5,hall\n0,-9,end\n', "line 3: a quote"),
    ],
)
def test_rows_are_not_dropped(tmp_path, text, cause):
    with pytest.raises(gs.GaitError, match=cause):
        path_of(tmp_path, text)


@pytest.mark.parametrize(("title", "speed"), [("speed_mps", 3.6), ("Speed m/s", 3.6), ("speed (km/h)", 1.0)])
def test_a_unit_in_a_title_is_read_and_an_unused_column_is_named(tmp_path, title, speed):
    path, notes = path_of(tmp_path, f"x,y,{title},mood\n0,0,3.6,1\n0,-3,3.6,2\n")
    assert path.points[0].speed == pytest.approx(speed)
    assert len(notes) == 1 and "'mood' was not used" in notes[0]


def test_a_path_in_millimetres_is_asked_about():
    with pytest.raises(gs.GaitError, match="unit"):
        gs.unpack(open_biped(), None, [(0, 0), (0, -30_000), (20_000, -50_000)])


def test_a_clip_of_a_locomotion_set_is_an_input_too(hero):
    gs.export(open_biped(), "Run", "run.glb", alone=True)
    original = Path("run.glb").read_bytes()
    assert main(["locomotion", "hero.glb", "run.glb", "-o", "run.glb"]) == 0
    assert Path("run.glb.bak").read_bytes() == original


def test_a_script_that_exports_over_its_path_keeps_it(hero):
    Path("path.csv").write_text(text := "x,y\n0,0\n0,-3\n")
    with pytest.warns(gs.GaitWarning, match="path.csv.bak"):
        gs.export(*gs.unpack(gs.load(hero), "Walk", "path.csv"), "path.csv")
    assert Path("path.csv.bak").read_text() == text


def test_a_replaced_project_keeps_its_view(hero):
    save_project(gs.load(hero), "work.gait", view=(view := View(clip="Run", frame=7.0)))
    assert main(["contacts", "work.gait", "--clip", "Walk", "-o", "work.gait"]) == 0
    project, kept = load_with_view("work.gait")
    assert kept == view and "contact_l" in project.clip("Walk").curves
    gs.save(project, "work.gait")
    assert load_with_view("work.gait")[1] == view


@pytest.mark.parametrize(
    "call",
    [
        "contacts --rate 5",
        "clean --rate 500",
        "clean --blend 0",
        "export --rate 0",
        "step --path p.csv --step-time 0",
        "step --path p.csv --idle-time 1e9",
        "step --path p.csv --step-height -1",
        "step --path p.csv --stand-radius -1",
        "step --path p.csv --stand-radius 2 --step-radius 1",
        "unpack --path p.csv --weight 3",
        "unpack --path p.csv --follow lean=9",
    ],
)
def test_an_option_out_of_range_is_a_wrong_call_before_any_file_is_read(call, capsys):
    assert main([*call.split(), "absent.glb", "-o", "out.glb"]) == 2
    assert call.split()[-2] in capsys.readouterr().err


@pytest.mark.parametrize(("scale", "hint"), [(50, r"is 78 m tall"), (0.01, r"has legs of \d+\.\d mm")])
def test_a_character_of_an_unlikely_size_gets_a_hint_unless_its_unit_was_given(hero, scale, hint):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        gs.export(gs.load(hero, unit=scale), "Walk", "resized.fbx")
    with pytest.warns(gs.GaitWarning, match=f"{hint}.*unit=.'resized.fbx'"):
        gs.load("resized.fbx")
