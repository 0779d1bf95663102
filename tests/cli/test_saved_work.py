"""A project that was made in the window gives the commands what it showed."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio
from gaitstudio.cli.main import main
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.jobs.shots import WalkRequest, start_stepping
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.view import View
from gaitstudio.pipeline.run import preview_walk


@pytest.fixture(scope="module")
def on_stairs():
    project = open_biped().with_path(RootPath("Way", (Waypoint((0.0, 0.0, 0.0)), Waypoint((5.0, 0.0, 0.0)))))
    project, walk = start_stepping(project, WalkRequest(path="Way"))
    project = lay_terrain(project, walk, BuiltIn.STAIRS)
    return project, walk, preview_walk(project, walk)


def run(folder, command, file, *options, contacts="-o"):
    assert main([command, str(file), *map(str, options), contacts, str(folder / "c.csv")]) == 0
    table = np.genfromtxt(folder / "c.csv", delimiter=",", names=True)
    return np.column_stack([table["contact_l"], table["contact_r"]]) > 0.5


@pytest.mark.parametrize(("command", "from_window"), [("export", True), ("contacts", True), ("contacts", False)])
def test_a_project_gives_its_walk_and_not_its_first_clip(on_stairs, tmp_path, command, from_window):
    project, walk, shown = on_stairs
    save_project(project, tmp_path / "a.gait", view=View(walk) if from_window else None)
    assert np.array_equal(run(tmp_path, command, tmp_path / "a.gait"), shown.planted)


def test_a_batch_gives_the_walk_too(on_stairs, tmp_path):
    save_project(on_stairs[0], tmp_path / "a.gait")
    assert main(["contacts", str(tmp_path / "a.gait"), "-o", str(tmp_path / "out"), "--jobs", "1"]) == 0
    assert len((tmp_path / "out" / "a.csv").read_text().splitlines()) == len(on_stairs[2].planted) + 1


@pytest.mark.parametrize(("options", "clip"), [((), "Run"), (("--clip", "Idle"), "Idle")])
def test_a_clip_that_was_shown_or_is_named_comes_before_the_walk(on_stairs, tmp_path, capsys, options, clip):
    save_project(on_stairs[0], tmp_path / "a.gait", view=View(clip="Run"))
    run(tmp_path, "contacts", tmp_path / "a.gait", *options)
    assert capsys.readouterr().out.startswith(f"{clip}:")


def test_a_walk_that_fails_is_named_and_nothing_else_is_written_in_its_place(on_stairs, tmp_path, capsys):
    project = on_stairs[0]
    short = replace(project.path("Way"), points=project.path("Way").points[:1])
    save_project(project.with_path(short), tmp_path / "a.gait")
    assert main(["export", str(tmp_path / "a.gait"), "-o", str(tmp_path / "c.csv")]) == 1
    assert "The walk Steps" in capsys.readouterr().err
    assert not (tmp_path / "c.csv").exists()


def test_stepping_a_project_keeps_its_path_and_its_stairs(on_stairs, tmp_path):
    save_project(on_stairs[0], tmp_path / "a.gait")
    planted = run(tmp_path, "step", tmp_path / "a.gait", "-o", tmp_path / "b.gait", contacts="--contacts")
    walk = gaitstudio.load(tmp_path / "b.gait").actor.walk
    assert (walk.path, walk.terrain) == ("Way", "Stairs")
    assert np.array_equal(planted, on_stairs[2].planted)


def test_the_word_stairs_lays_the_stairs_of_the_window(on_stairs, tmp_path):
    (tmp_path / "way.csv").write_text("x,y\n0,0\n5,0\n")
    options = "--path", tmp_path / "way.csv", "--terrain", "stairs", "-o", tmp_path / "b.gait"
    assert np.array_equal(run(tmp_path, "step", biped_file(), *options, contacts="--contacts"), on_stairs[2].planted)
    flat = gaitstudio.step(open_biped(), [(0, 0), (5, 0)])[0]
    for project in (
        gaitstudio.load(tmp_path / "b.gait"),
        gaitstudio.step(open_biped(), [(0, 0), (5, 0)], terrain="stairs")[0],
        gaitstudio.scene([flat], terrain="stairs"),
    ):
        assert project.terrain(project.actor.walk.terrain).location == on_stairs[0].terrain("Stairs").location


def test_the_word_sample_is_the_biped_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    by_word = run(tmp_path, "contacts", "sample", "--clip", "Run")
    assert np.array_equal(by_word, run(tmp_path, "contacts", biped_file(), "--clip", "Run"))
