from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListWidget

import gaitstudio as gs
from gaitstudio.edits import items
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.references import Kind
from gaitstudio.model.skin import COLOUR_MAP, TextureMapping
from gaitstudio.ui.contacts.clip_chooser import ClipChooser
from gaitstudio.ui.export.dialog import ExportDialog
from gaitstudio.ui.export.locomotion import LocomotionDialog
from tests.journeys.test_main_job import pixels
from tests.support.answers import answering
from tests.support.dressed import dressed
from tests.support.real_input import click
from tests.support.walk_panels import settle

RED, GREEN, BLUE, HOLE = (-0.3, -0.4, 1.55), (0.3, -0.4, 1.55), (-0.3, -0.4, 1.0), (0.33, -0.4, 1.1)


def colour_at(window, place):
    settle(window)
    picture = pixels(window.viewport)
    x, y = np.ravel(window.viewport.moment().camera.project(np.array(place)))[:2] * window.devicePixelRatioF()
    return picture[round(y), round(x)].astype(int)


def hue_at(window, place):
    """The channel that is far the strongest there, or None."""
    colour = colour_at(window, place)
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


def test_the_viewport_shows_tiling_opacity_and_emission(window_for):
    project = dressed()
    window, skin = window_for(project), project.rig.skin
    window.controller.show_clip("Idle")
    settle(window)
    window.controller.run("view.front")

    def dress(**changes):
        materials = (*skin.materials[:-1], replace(skin.materials[-1], **changes))
        rig = replace(project.rig, skin=replace(skin, materials=materials))
        window.controller.edit("Dress", lambda now: now.with_character(rig=rig))

    solid = colour_at(window, RED)
    dress(mappings={COLOUR_MAP: TextureMapping(scale=(2, 1))})
    assert [hue_at(window, (x, -0.4, 1.55)) for x in (-0.3, -0.1, 0.1, 0.3)] == [0, 1, 0, 1]
    dress(colour=(1, 1, 1, 0), blends=True)
    behind = colour_at(window, RED)
    dress(colour=(1, 1, 1, 0.25), blends=True)
    assert colour_at(window, RED) == pytest.approx(0.25 * solid + 0.75 * behind, abs=3) and solid[0] > behind[0] + 50
    dress(emission=(0, 0, 1))
    assert colour_at(window, RED) == pytest.approx([*solid[:2], 255], abs=3)


def test_a_locomotion_set_is_reviewed_exported_and_kept(window_for, qtbot, tmp_path):
    window = window_for(open_biped())
    window.controller.run("clip.locomotion_set")
    dialog = window.findChild(LocomotionDialog)
    qtbot.waitExposed(dialog)
    for row, modifier in ((0, Qt.KeyboardModifier.NoModifier), (1, Qt.KeyboardModifier.ShiftModifier)):
        click(dialog.clips.viewport(), dialog.clips.visualItemRect(dialog.clips.item(row)).center(), modifier)
    click(dialog.review)
    assert [float(dialog.table.topLevelItem(row).text(4)) for row in (0, 1)] == pytest.approx([1.36, 2.35], abs=0.05)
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
    window = window_for(open_biped())
    dialog = ClipChooser(window.controller, window)
    with qtbot.waitExposed(dialog):
        dialog.show()
    assert dialog.clips.visualItemRect(dialog.clips.item(1)).top() >= dialog.clips.sizeHintForRow(0)
    dialog.close()
