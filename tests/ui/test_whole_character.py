import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListWidget

import gaitstudio as gs
from gaitstudio.edits import items
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.references import Kind
from gaitstudio.ui.contacts.clip_chooser import ClipChooser
from gaitstudio.ui.export.dialog import ExportDialog
from gaitstudio.ui.export.locomotion import LocomotionDialog
from tests.journeys.test_main_job import pixels
from tests.support.answers import answering
from tests.support.dressed import dressed
from tests.support.real_input import click
from tests.support.walk_panels import settle

RED, GREEN, BLUE, HOLE = (-0.3, -0.4, 1.55), (0.3, -0.4, 1.55), (-0.3, -0.4, 1.0), (0.33, -0.4, 1.1)


def hue_at(window, place):
    """The channel that is far the strongest there, or None."""
    settle(window)
    picture = pixels(window.viewport)
    x, y = np.ravel(window.viewport.scene().camera.project(np.array(place)))[:2] * window.devicePixelRatioF()
    colour = picture[round(y), round(x)]
    return int(colour.argmax()) if colour.max() > 2 * np.median(colour) else None


def test_the_viewport_shows_textures_cut_outs_and_morphs_and_hides_a_mesh(window_for):
    window = window_for(dressed())
    controller = window.controller
    controller.show_clip("Idle")
    settle(window)
    controller.run("view.front")
    assert [hue_at(window, place) for place in (RED, GREEN, BLUE, HOLE)] == [0, 1, 2, None]
    controller.set_frame(60)
    assert hue_at(window, GREEN) is None
    controller.set_frame(0)
    meshes = window.show_panel("Rig").findChild(QListWidget, "Meshes")
    settle(window)
    meshes.scrollToBottom()
    click(meshes.viewport(), QPoint(10, meshes.visualItemRect(meshes.item(meshes.count() - 1)).center().y()))
    assert controller.project.hidden_meshes == {"Banner"} and hue_at(window, RED) is None
    controller.undo()
    assert hue_at(window, RED) == 0


def test_a_locomotion_set_is_reviewed_exported_and_kept(window_for, qtbot, tmp_path):
    window = window_for(open_biped())
    window.controller.run("clip.locomotion_set")
    dialog = window.findChild(LocomotionDialog)
    qtbot.waitExposed(dialog)
    for row, modifier in ((0, Qt.KeyboardModifier.NoModifier), (1, Qt.KeyboardModifier.ShiftModifier)):
        click(dialog.clips.viewport(), dialog.clips.visualItemRect(dialog.clips.item(row)).center(), modifier)
    click(dialog.review)
    assert [float(dialog.table.topLevelItem(row).text(3)) for row in (0, 1)] == pytest.approx([1.36, 2.35], abs=0.05)
    dialog.table.setCurrentItem(dialog.table.topLevelItem(1))
    assert dialog.findings.text() == "Findings of Run: none"
    assert dialog.clips.visualItemRect(dialog.clips.item(1)).top() >= dialog.clips.sizeHintForRow(0)
    with answering(tmp_path / "set.fbx"):
        click(dialog.export)
    assert list(gs.load(tmp_path / "set.fbx").clips) == ["Walk", "Run"]
    click(dialog.keep)
    assert {"Walk_set", "Run_set"} <= set(window.controller.project.clips) and window.controller.history.position == 1


def test_export_again_follows_a_rename(window_for, tmp_path):
    window = window_for(open_biped())
    controller, file = window.controller, tmp_path / "feet.csv"
    controller.run("file.export")
    with answering(file):
        click(window.findChild(ExportDialog).export_button)
    content = file.read_bytes()
    file.unlink()
    controller.edit("Rename", lambda project: items.rename(project, Kind.CLIP, "Walk", "Stroll"))
    controller.run("file.export_again")
    assert file.read_bytes() == content


def test_the_rows_of_bake_many_clips_do_not_overlap(window_for, qtbot):
    dialog = ClipChooser(window_for(open_biped()), ["Jump_up", "Jump_long"], print, print)
    with qtbot.waitExposed(dialog):
        dialog.show()
    assert dialog.clips.visualItemRect(dialog.clips.item(1)).top() >= dialog.clips.sizeHintForRow(0)
    dialog.close()
