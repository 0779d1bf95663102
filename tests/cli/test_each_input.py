"""Every input has its own unit and up axis, and an added clip its own name."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.jobs.correcting_units import corrected_units
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.model.motion import world_positions
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.references import Kind
from gaitstudio.model.terrain import placed_triangles
from gaitstudio.pipeline.run import preview_clip
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.ui.retarget.actions import import_clips
from gaitstudio.ui.retarget.dialog import RetargetDialog
from gaitstudio.ui.window.importing import UnitsDialog
from tests.support.real_input import click
from tests.support.small_projects import walking_biped

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
HERO = str(biped_file())


@pytest.fixture(autouse=True)
def take(tmp_path, monkeypatch):
    """The sample's run as a BVH from another program, in centimetres, which it does not say."""
    monkeypatch.chdir(tmp_path)
    gs.export(open_biped(), "Run", file := Path("my take.bvh"))
    file.write_text(re.sub(r"Frame Time:.*", "Frame Time: 0.033333", file.read_text()))
    return file


def head_height(project, clip):
    skeleton = project.rig.skeleton
    return world_positions(skeleton, preview_clip(project, clip).motion)[:, skeleton.index("head"), 2].mean()


def test_the_advice_on_a_guess_works_when_it_is_followed(take, capsys):
    call = ["export", HERO, "--add", str(take), "--clip", take.stem, "-o", "out.gait"]
    assert main(call) == 0
    unit, up = re.search(r"give (.*)=UNIT or (.*)=AXIS", capsys.readouterr().err).groups()
    assert main([*call, *shlex.split(f"{unit}=cm {up}=y")]) == 0
    assert "Guessed" not in capsys.readouterr().err
    assert gs.load("out.gait").rig.leg_length == pytest.approx(open_biped().rig.leg_length)


def test_an_added_file_is_read_in_its_own_unit(take):
    with pytest.warns(gs.GaitWarning, match=r"give unit=\{'my take.bvh': \.\.\.\}"):
        guessed = gs.load(take)
    told = gs.load(take, unit={take: "mm"}, add=[HERO])
    assert told.rig.leg_length == pytest.approx(guessed.rig.leg_length / 10)
    assert head_height(told, "Run") == pytest.approx(head_height(guessed, take.stem) / 10, rel=0.05)


def test_the_character_of_a_retarget_takes_a_unit_too(take):
    assert main(["retarget", str(take), "--onto", HERO, "--unit", "biped.glb=2", "-o", "out.gait"]) == 0
    assert gs.load("out.gait").rig.leg_length == pytest.approx(2 * open_biped().rig.leg_length)


def test_a_path_and_a_terrain_take_their_own():
    Path("path.csv").write_text("x,y,z\n0,0,0\n0,0,300\n")
    Path("floor.obj").write_text("v -9 -9 1\nv 9 -9 1\nv 9 9 1\nv -9 9 1\nf 1 2 3 4\n")
    spaces = "--unit path.csv=cm --up path.csv=y --unit floor.obj=0.5 --up floor.obj=z"
    assert main(["step", HERO, *f"--path path.csv --terrain floor.obj {spaces} -o out.gait".split()]) == 0
    units, ups = {"path.csv": "cm", "floor.obj": 0.5}, {"path.csv": "y", "floor.obj": "z"}
    for project in gs.load("out.gait"), gs.step(open_biped(), "path.csv", terrain="floor.obj", unit=units, up=ups)[0]:
        assert project.path("path").points[-1].position == pytest.approx((0, -3, 0))
        assert placed_triangles(project.terrain("floor")).corners[..., 2] == pytest.approx(0.5)


def test_a_unit_for_a_file_that_is_not_read_is_refused(capsys):
    assert main(["info", HERO, "--unit", "wlak.bvh=cm"]) == 2 and "wlak.bvh" in capsys.readouterr().err
    with pytest.raises(gs.GaitError, match="wlak"):
        gs.load(HERO, up={"wlak.bvh": "y"})


def test_an_added_clip_keeps_its_name_and_its_namesake_is_kept_too(take):
    project = gs.load(HERO, add=[take.rename("Walk.bvh")])
    assert (project.clip("Walk").end, project.clip("Walk_2").end) == (22, 32)
    assert main(["locomotion", HERO, "Walk.bvh", "--only", "Walk", "-o", "set.fbx"]) == 0
    assert gs.load("set.fbx").clip("Walk").end == 22


def test_correcting_the_character_keeps_his_walk_and_added_clips_and_resizes_the_default_path(take):
    giant = gs.unpack(gs.load(HERO, unit=100, add=[take]), "Walk")[0]
    giant = giant.with_path(RootPath("Mine", (Waypoint((0, 0, 0)), Waypoint((0, -3, 0)))))
    project = corrected_units(giant, 1.0, "y").project
    right = gs.unpack(gs.load(HERO), "Walk")[0]
    ours, expected = (solve_scene(each).performances[each.active].preview for each in (project, right))
    assert project.path("Mine") is giant.path("Mine") and not ours.notices
    assert ours.motion.location == pytest.approx(expected.motion.location, abs=0.01)
    assert head_height(project, take.stem) == pytest.approx(head_height(open_biped(), "Run"), abs=0.05)


def choosing(monkeypatch, unit):
    monkeypatch.setattr(UnitsDialog, "exec", lambda dialog: dialog.named.textActivated.emit(unit) or True)


def test_in_the_window_an_added_file_is_corrected_where_it_is_shown(window_for, take, qtbot, monkeypatch):
    window = window_for(open_biped())
    import_clips(window.controller, window, [take])
    qtbot.waitUntil(lambda: window.findChild(RetargetDialog) is not None, timeout=20_000)
    dialog = window.findChild(RetargetDialog)
    assert "Guessed: cm" in dialog.verdict.text()
    choosing(monkeypatch, "in")
    click(dialog.units)
    legs = dialog.source.controller.project.rig.leg_length
    assert legs == pytest.approx(2.54 * open_biped().rig.leg_length, rel=0.1) and "Guessed" not in dialog.verdict.text()
    dialog.accept()
    project = window.controller.project
    assert head_height(project, take.stem) == pytest.approx(head_height(project, "Run"), abs=0.06)


def test_in_the_window_a_path_is_imported_again_in_one_undo_step(window_for, monkeypatch):
    Path("path.csv").write_text("x,y\n0,0\n0,-30\n")
    window = window_for(walking_biped())
    window.importing.bring_in(Kind.PATH, Path("path.csv"))
    choosing(monkeypatch, "dm")
    window.controller.run("file.import_units")
    assert np.array(window.controller.project.path("path").points[-1].position) == pytest.approx([0, -3, 0])
    window.controller.undo()
    assert window.controller.project is walking_biped()
