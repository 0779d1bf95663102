"""Generating, reviewing and driving a locomotion set in the window."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from gaitstudio.jobs.samples import open_biped
from gaitstudio.ui.export.locomotion import LocomotionDialog
from gaitstudio.ui.export.set_drive import SetDriveDialog
from tests.support.real_input import click


@pytest.fixture
def opened(window_for, qtbot):
    window = window_for(open_biped())
    window.controller.run("clip.locomotion_set")
    dialog = window.findChild(LocomotionDialog)
    qtbot.waitExposed(dialog)
    return window, dialog


def test_it_starts_from_the_gait_set_and_a_filter_keeps_the_choice(opened, qtbot):
    dialog = opened[1]
    qtbot.keyClicks(dialog.filter, "ru")
    items = [dialog.clips.item(row) for row in range(dialog.clips.count())]
    assert [item.text() for item in items if not item.isHidden()] == ["Run"] and dialog.idle.currentData() == "Idle"
    click(dialog.review)
    assert [row.clip for row in dialog.made.rows] == ["Walk", "Run", "Idle"]


def test_the_chosen_clips_come_first(window_for):
    project = open_biped()
    wave = replace(project.clip("Run"), name="Action", end=4.0)
    window = window_for(project.with_clips({"Action": wave, **project.clips}))
    window.controller.run("clip.locomotion_set")
    clips = window.findChild(LocomotionDialog).clips
    assert [clips.item(row).isSelected() for row in range(4)] == [True, True, True, False]


def test_a_generated_set_is_driven_and_kept_as_one_undo_step(opened, qtbot):
    window, dialog = opened
    dialog.generate.setChecked(True)
    click(dialog.drive)
    driving = dialog.findChild(SetDriveDialog)
    qtbot.keyPress(driving, Qt.Key.Key_D)
    qtbot.waitUntil(lambda: driving.playing.text().endswith("Walk_R 100%"), timeout=20_000)
    assert driving.drive.place[0] < -0.2  # the biped faces -Y
    qtbot.keyRelease(driving, Qt.Key.Key_D)
    driving.drive.play("Idle_Turn_L90")
    qtbot.waitUntil(lambda: driving.drive.playing is None, timeout=20_000)
    assert driving.drive.heading == pytest.approx(1.5708, abs=1e-3)
    qtbot.keyClick(driving, Qt.Key.Key_Escape)
    click(dialog.keep)
    controller = window.controller
    assert len(controller.project.clips) == 3 + 29 and {"Run_Pivot", "Idle_set"} <= set(controller.project.clips)
    controller.run("clip.locomotion_set")
    again = window.findChildren(LocomotionDialog)[-1]
    assert again is not dialog and again.generate.isChecked()
    again.close()
    controller.undo()
    assert list(controller.project.clips) == ["Walk", "Run", "Idle"]
