"""Outputs that would replace inputs or each other, and text that could be misread."""

from pathlib import Path

import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.jobs.opening import import_path
from gaitstudio.jobs.samples import open_biped


@pytest.fixture
def hero(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = open_biped()
    gs.export(project, next(iter(project.clips)), "hero.glb")
    return Path("hero.glb")


def path_of(tmp_path, text):
    (file := tmp_path / "path.csv").write_text(text)
    project, name = import_path(open_biped(), file, warnings=(warnings := []))
    return project.path(name), warnings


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
    path, warnings = path_of(tmp_path, f"x,y,{title},mood\n0,0,3.6,1\n0,-3,3.6,2\n")
    assert path.points[0].speed == pytest.approx(speed)
    assert len(warnings) == 1 and "'mood' was not used" in warnings[0]


def test_a_path_in_millimetres_is_asked_about():
    with pytest.raises(gs.GaitError, match="unit"):
        gs.unpack(open_biped(), None, [(0, 0), (0, -30_000), (20_000, -50_000)])
