"""Exporting and importing from the real window."""

import csv
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from gaitstudio.jobs.export import export_clip
from gaitstudio.jobs.opening import open_file
from gaitstudio.maths.arrays import length
from gaitstudio.model.walk import RootMotion
from gaitstudio.ui.export.dialog import ExportDialog
from gaitstudio.ui.retarget.dialog import RetargetDialog
from gaitstudio.ui.widgets import dialogs
from tests.support.puppet import joint_places, puppet
from tests.support.small_projects import biped_walk

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def walking():
    project, name = biped_walk()
    return project.with_walk(replace(project.walk(name), root_motion=RootMotion.NONE))


@pytest.fixture(autouse=True)
def _accept_suggested_names(monkeypatch, tmp_path):
    monkeypatch.setattr(dialogs, "ask_save_path", lambda parent, title, filters, suggestion: tmp_path / suggestion)


def open_dialog(qtbot, window, preset=None):
    assert window.controller.run("file.export")
    (dialog,) = [each for each in window.findChildren(ExportDialog) if each.isVisible()]
    if preset:
        qtbot.mouseClick(next(button for button in dialog.presets.buttons() if button.text() == preset), LEFT)
    return dialog


def type_into(qtbot, field, text):
    qtbot.mouseClick(field, LEFT)
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def columns(path):
    with open(path, newline="") as file:
        return {name: [float(cell) for cell in cells] for name, *cells in zip(*csv.reader(file), strict=True)}


@pytest.mark.parametrize("baked", [True, False])
def test_one_press_writes_both_contact_curves_as_the_preview_shows_them(qtbot, window_for, walking, tmp_path, baked):
    window = window_for(walking)
    planted = window.controller.current_preview().planted
    if baked:
        window.controller.run("walk.bake")
    dialog = open_dialog(qtbot, window)
    shown = [float(dialog.table.item(row, 2).text()) for row in range(40)]
    qtbot.mouseClick(dialog.export_button, LEFT)
    found = columns(tmp_path / "Path_wu.csv")
    assert list(found) == ["frame", "time", "contact_l", "contact_r"]
    assert [found["contact_l"], found["contact_r"]] == planted.T.tolist()
    assert shown == found["contact_l"][:40]


def test_curves_range_and_rate_are_obeyed_and_export_again_follows_later_edits(qtbot, window_for, walking, tmp_path):
    window = window_for(walking)
    controller = window.controller
    assert not controller.run("file.export_again")
    dialog = open_dialog(qtbot, window)
    qtbot.mouseClick(dialog.curves.viewport(), LEFT, pos=dialog.curves.visualItemRect(dialog.curves.item(0)).center())
    for field, text in ((dialog.first, "10"), (dialog.last, "70"), (dialog.rate, "60")):
        type_into(qtbot, field, text)
    assert dialog.status.text() == "121 samples over 2.00 s, 1 curve"
    qtbot.mouseClick(dialog.export_button, LEFT)
    before = columns(tmp_path / "Path_wu.csv")
    assert list(before) == ["frame", "time", "contact_r"]
    assert before["frame"] == np.arange(10, 70.5, 0.5).tolist()

    controller.edit("Slow down", lambda project: project.with_path(replace(project.path("Path"), speed=0.8)))
    controller.show_clip("Idle")
    assert controller.run("file.export_again")
    after = columns(tmp_path / "Path_wu.csv")
    assert after["frame"] == before["frame"] and after["contact_r"] != before["contact_r"]
    assert 0.4 < np.mean(after["contact_r"]) < 0.8


def test_a_choice_that_cannot_be_written_says_why(qtbot, window_for, walking):
    dialog = open_dialog(qtbot, window_for(walking))
    dialog.curves.tick_all(False)
    assert not dialog.export_button.isEnabled() and "Tick at least one" in dialog.summary.text()
    dialog.curves.tick_all(True)
    type_into(qtbot, dialog.first, "50")
    type_into(qtbot, dialog.last, "20")
    assert not dialog.export_button.isEnabled() and "Swap them" in dialog.summary.text()
    dialog.reject()


@pytest.mark.parametrize(("preset", "name"), [("Unreal", "Path_wu.fbx"), ("Godot", "Path_wu.glb")])
def test_an_engines_preset_puts_the_travel_on_the_root(qtbot, window_for, walking, tmp_path, preset, name):
    window = window_for(walking)
    qtbot.mouseClick(open_dialog(qtbot, window, preset).export_button, LEFT)
    written = open_file(tmp_path / name).project
    clip, preview = next(iter(written.clips.values())), window.controller.current_preview()
    root = joint_places(written.rig, clip)[:, written.rig.skeleton.index("root")]
    assert root == pytest.approx(preview.track.position, abs=1e-4)
    assert clip.plain_channels == ["contact_l", "contact_r"]
    assert window.controller.project is walking


def test_a_rig_without_a_root_gets_one_for_the_file_alone(qtbot, window_for, tmp_path):
    figure = puppet()
    window = window_for(figure)
    dialog = open_dialog(qtbot, window, "Unity")
    assert dialog.root_bone.isVisible() and "A new root bone" in dialog.summary.text()
    dialog.root_bone.click()
    assert "no root bone" in dialog.summary.text()
    dialog.root_bone.click()
    qtbot.mouseClick(dialog.export_button, LEFT)
    written = open_file(tmp_path / "Spin.fbx").project
    places = joint_places(written.rig, written.clip("Spin"))
    assert places[:, 1:] == pytest.approx(joint_places(figure.rig, figure.clip("Spin")), abs=1e-4)
    assert length(places[:, 0, :2] - places[:, 1, :2]).max() < 0.1 < length(places[-1, 0] - places[0, 0])
    assert window.controller.project is figure


def test_a_clip_without_contacts_has_them_detected(qtbot, window_for, walking, tmp_path):
    window = window_for(walking)
    window.controller.show_clip("Walk")
    dialog = open_dialog(qtbot, window)
    assert "detected" in dialog.status.text()
    qtbot.mouseClick(dialog.export_button, LEFT)
    assert 0.45 < np.mean(columns(tmp_path / "Walk.csv")["contact_l"]) < 0.75


def test_clips_curves_and_a_root_bone_each_come_in_as_one_undo_step(window_for, tmp_path, monkeypatch):
    figure, other = puppet(), puppet(3, 2.0, "mixamorig:")
    skeleton = replace(other.rig.skeleton, names=(*other.rig.skeleton.names[:-1], "Flipper"))
    export_clip(
        other.with_character(rig=replace(other.rig, skeleton=skeleton)), other.clip("Spin"), [tmp_path / "other.glb"]
    )
    (tmp_path / "effort.csv").write_text("frame,effort\n0,1\n24,3\n")
    answers = iter([tmp_path / "other.glb", tmp_path / "effort.csv"])
    monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: next(answers))
    window = window_for(figure)
    controller = window.controller

    controller.run("file.import_clips")
    dialog = window.findChild(RetargetDialog)
    assert "Flipper" in dialog.verdict.text() and "RightFoot" in dialog.verdict.text()
    dialog.accept()
    assert controller.clip.name == "other"
    controller.run("file.import_curves")
    assert controller.clip.curves["effort"].values.tolist() == [1, 3]
    assert controller.run("clip.add_root_bone") and not controller.run("clip.add_root_bone")
    assert len(controller.current_preview().rig.skeleton) == len(figure.rig.skeleton) + 1
    for _ in range(3):
        controller.undo()
    assert controller.project is figure


def test_the_help_menu_saves_the_addon_and_the_script(window_for, tmp_path):
    controller = window_for().controller
    assert controller.run("help.blender_addon") and controller.run("help.unreal_script")
    assert {"blender_manifest.toml", "__init__.py"} <= set(
        zipfile.ZipFile(tmp_path / "gait_studio_bridge.zip").namelist()
    )
    assert "import unreal" in (tmp_path / "gait_studio_curves.py").read_text()


def test_the_travel_can_go_back_on_the_hips(qtbot, window_for, walking, tmp_path):
    window = window_for(walking.with_walk(replace(*walking.walks.values(), root_motion=RootMotion.ROOT)))
    dialog = open_dialog(qtbot, window, "Unreal")
    qtbot.keyClick(dialog.travel, Qt.Key.Key_Down)
    qtbot.mouseClick(dialog.export_button, LEFT)
    written = open_file(tmp_path / "Path_wu.fbx").project
    root, hips = joint_places(written.rig, written.clip("Path_wu"))[-1, :2]
    assert length(root) < 1e-6 and length(hips) > 5
