"""Opening, saving and recovering: no path through them drops work without a question."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QFileDialog, QLabel, QMessageBox

import gaitstudio as gs
from gaitstudio.edits.keys import set_keys
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.equality import same
from gaitstudio.model.view import View
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.window.crashes import log_file
from gaitstudio.ui.window.importing import UnitsDialog
from tests.support.answers import answering
from tests.support.every_field import full_scene, full_shot
from tests.support.real_input import drop, press
from tests.support.small_projects import curves_project, walking_biped

BVH = """HIERARCHY
ROOT Hips { OFFSET 0 90 0 CHANNELS 3 Xposition Yposition Zposition
  JOINT Foot { OFFSET 0 -90 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 0 10 } } }
MOTION
Frames: 2
Frame Time: 0.04
0 90 0 0 0 0
0 90 5 0 0 0
"""
CRASHING = """
import os
from PySide6.QtWidgets import QApplication, QWidget
from gaitstudio.controller.controller import Controller
from gaitstudio.edits.clips import new_clip
from gaitstudio.ui.window.recovery import Recovery
app, controller = QApplication([]), Controller()
window = QWidget()
recovery = Recovery(controller, window)
controller.edit("New", lambda project: new_clip(project, "Precious")[0])
recovery.save_now()
os._exit(9)
"""


def edit(window, value=5.0):
    window.controller.edit_clip("Lift", lambda clip: set_keys(clip, {"lift": value}, 10.0))


def lift_in(path):
    return open_file(path).project.clips["A"].curves["lift"].values[1]


@pytest.fixture
def window(window_for):
    return window_for(curves_project())


@pytest.fixture
def saved(window, tmp_path):
    path = tmp_path / "my work \N{GREEK SMALL LETTER ALPHA}.gait"
    save_project(curves_project(), path)
    assert window.files.open(path)
    return path


def test_file_dialogs_open_beside_the_project_however_it_was_opened(window, saved, monkeypatch):
    folders = []
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: folders.append(Path(dialog.directory().path())))
    dialogs.ask_save_path(window, "Playblast", "MP4 (*.mp4)", "shot.mp4")
    assert folders == [saved.parent]


def test_saving_asks_for_a_name_once_and_the_file_is_listed_as_recent(window, tmp_path):
    edit(window)
    assert window.isWindowModified()
    with answering(tmp_path / "walk"):
        press(window, "Ctrl+S")
    edit(window, 6.0)
    with answering():
        press(window, "Ctrl+S")
    assert lift_in(tmp_path / "walk.gait") == 6 and not window.isWindowModified()
    assert window.controller.actions["file.recent.0"].title == "walk.gait"


@pytest.mark.parametrize(("answer", "closes", "lift"), [("Cancel", False, 1), ("Discard", True, 1), ("Save", True, 5)])
def test_closing_with_unsaved_work_asks_first(window, saved, answer, closes, lift):
    edit(window)
    with answering(answer):
        window.close()
    assert (window.isHidden(), lift_in(saved)) == (closes, lift)


def test_a_save_that_fails_keeps_the_window_and_the_work(window, saved, qtbot):
    edit(window)
    saved.parent.rename(saved.parent.with_name("moved away"))
    with answering("Save", "OK") as shown:
        window.close()
        qtbot.waitUntil(lambda: len(shown) == 2)
    assert window.isVisible() and window.controller.dirty and "could not be written" in shown[1]


def test_a_bad_file_gets_one_message_and_the_project_stays(window, tmp_path, qtbot):
    before, path = window.controller.project, tmp_path / "cut short.bvh"
    path.write_text(BVH[:120])
    with answering("OK") as shown:
        window.files.open(path)
        qtbot.waitUntil(lambda: bool(shown))
    assert path.name in shown[0] and window.controller.project is before


def test_a_file_changed_by_another_program_is_warned_of_and_not_overwritten_unasked(window, saved):
    save_project(curves_project("A", "Theirs"), saved)
    window.warn_if_changed_on_disk()
    assert window.banner.isVisible() and saved.name in window.banner.label.text()
    edit(window)
    with answering("Cancel"):
        window.files.save()
    assert "Theirs" in open_file(saved).project.clips
    with answering("Overwrite"):
        window.files.save()
    assert lift_in(saved) == 5


def test_a_dropped_file_opens_and_its_guessed_unit_can_be_corrected(window, tmp_path, qtbot, monkeypatch):
    (tmp_path / "take.bvh").write_text(BVH)
    drop(window, tmp_path / "take.bvh")
    qtbot.waitUntil(window.banner.isVisible, timeout=20_000)
    assert "Guessed: cm, Y up" in window.banner.label.text()
    monkeypatch.setattr(UnitsDialog, "exec", lambda dialog: dialog.named.textActivated.emit("mm") or True)
    window.controller.run("file.units")
    assert window.controller.project.rig.skeleton.rest_location[0, 2] == pytest.approx(0.09)


def test_an_imported_path_goes_to_the_walk_that_is_shown(window_for, tmp_path):
    window, path = window_for(walking_biped()), tmp_path / "straight on.csv"
    path.write_text("x,y,z\n0,0,0\n0,-3,0\n")
    with answering(path):
        window.controller.run("file.import_path")
    assert window.controller.walk.path == "straight on"
    assert window.controller.current_preview().track.position[-1] == pytest.approx([0, -3, 0], abs=0.05)


def test_autosave_copies_unsaved_work_and_clears_the_copy_once_it_is_saved(window, saved, qtbot):
    copy = window.recovery.slot.file
    edit(window)
    window.recovery.autosave()
    qtbot.waitUntil(copy.exists, timeout=20_000)
    assert same(open_file(copy).project, window.controller.project)
    window.files.save()
    qtbot.waitUntil(lambda: not copy.exists(), timeout=20_000)


def test_work_is_recovered_after_a_crash_but_never_from_a_running_copy(window, window_for):
    edit(window)
    running = window.recovery.save_now()
    assert subprocess.run([sys.executable, "-c", CRASHING], check=False).returncode == 9
    second = window_for()
    with answering("Later"):
        assert not second.recovery.offer()
    with answering("Recover"):
        assert second.recovery.offer()
    assert list(second.controller.project.clips) == ["Precious"] and second.controller.dirty
    assert not second.recovery.abandoned()
    second.shut_down()
    assert list(running.parent.glob("*.gait")) == [running]


@pytest.mark.parametrize("make", [full_shot, full_scene])
def test_a_whole_shot_and_a_whole_scene_are_recovered(window, make):
    crashing = CRASHING.replace('new_clip(project, "Precious")[0]', f"{make.__name__}()")
    script = f"from tests.support.every_field import {make.__name__}{crashing}"
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=False).returncode == 9
    with answering("Recover"):
        assert window.recovery.offer()
    assert same(window.controller.project, make())
    assert window.controller.current_preview().footprints


def test_an_unexpected_exception_is_shown_logged_and_survived(window, qtbot, monkeypatch):
    edit(window)
    monkeypatch.setattr(sys, "excepthook", window.crash_guard.handle)
    monkeypatch.setattr(window.controller.history, "go_to", lambda *_: 1 / 0)
    for _ in range(2):
        QTimer.singleShot(0, window.controller.undo)
    qtbot.waitUntil(lambda: window.crash_guard.dialog is not None, timeout=20_000)
    (box,) = window.findChildren(QMessageBox)
    assert "ZeroDivisionError" in box.detailedText() and log_file().read_text().count("Traceback") == 1
    assert lift_in(window.recovery.slot.file) == 5
    with answering("Continue") as shown:
        qtbot.waitUntil(lambda: bool(shown))
    edit(window, 7.0)
    assert window.controller.current_preview().clip.curves["lift"].values[1] == 7


def test_a_project_opens_where_it_was_left(window, saved):
    controller = window.controller
    controller.show_clip("B")
    controller.set_session(preview_range=(4.0, 20.0), solo=frozenset({"sway"}))
    controller.set_frame(12.0)
    window.files.save()
    controller.run("file.new")
    window.files.open(saved)
    controller.wait()
    session = controller.session
    assert (session.clip, session.preview_range, session.solo, controller.frame) == ("B", (4, 20), {"sway"}, 12)


def test_a_walk_opens_on_the_frame_where_it_was_left(window, tmp_path):
    gs.save(walking_biped(), file := tmp_path / "walk.gait")
    controller = window.controller
    window.files.open(file)
    controller.wait()
    controller.set_frame(50.0)
    window.files.save()
    controller.run("file.new")
    window.files.open(file)
    controller.wait()
    assert controller.walk is not None and controller.frame == 50


def test_a_view_that_does_not_fit_its_project_is_left_out(window, saved):
    save_project(curves_project(), saved, view=View(None, "B", float("nan"), (9.0, 2.0), frozenset({"gone"})))
    window.files.open(saved)
    session = window.controller.session
    assert (session.clip, session.preview_range, session.solo, window.controller.frame) == ("B", None, set(), 0)


def test_closing_offers_to_save_a_project_whose_file_has_gone(window, saved):
    saved.unlink()
    with answering("Save") as shown:
        window.close()
    assert "moved or deleted" in shown[0] and window.isHidden() and lift_in(saved) == 1


def test_recovering_offers_to_save_the_work_that_it_replaces(window, saved):
    assert subprocess.run([sys.executable, "-c", CRASHING], check=False).returncode == 9
    edit(window)
    with answering("Recover", "Save"):
        assert window.recovery.offer()
    assert lift_in(saved) == 5 and list(window.controller.project.clips) == ["Precious"]


def test_the_next_step_follows_a_character_that_gains_clips(window, tmp_path, qtbot):
    biped = open_biped()
    gs.export(biped.with_clips({"Rest": Clip("Rest")}), "Rest", tmp_path / "still.glb", alone=True)
    drop(window, tmp_path / "still.glb")
    qtbot.waitUntil(window.banner.isVisible, timeout=20_000)
    shown = " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())
    assert "has no animation" in shown and "Give this character clips" in shown and "Open a character" not in shown
    window.controller.edit("Add", lambda project: project.with_clip(biped.clip("Walk")))
    assert window.banner.label.text() == "Pick a walk cycle in the list, then press Walk Along a Path."


def test_a_choice_that_outlives_its_walk_changes_nothing(window):
    window.controller.open(walking_biped())
    window.show_panel("Unpack")
    boxes = [box for box in window.side_tabs.findChildren(QComboBox) if box.isVisible()]
    window.controller.run("file.new")
    for box in boxes:
        box.activated.emit(0)
    assert boxes and not window.controller.project.walks and window.controller.history.position == 0
