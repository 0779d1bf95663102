import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QMessageBox

import gaitstudio as gs
from gaitstudio.formats.project_file import load_project, save_project
from gaitstudio.jobs.samples import DESIGNS, open_biped
from gaitstudio.ui.retarget.dialog import RetargetDialog
from tests.engines.retarget.test_retarget import stepping
from tests.support.answers import answering
from tests.support.real_input import click, drop
from tests.support.rebuilt import rebuilt

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    gs.export(rebuilt(seed=1), "Take", folder / "stroll.glb")
    gs.export(stepping(DESIGNS["Quadruped"]), "Take", folder / "trot.glb")
    return folder


@pytest.fixture
def window(window_for):
    return window_for(open_biped())


def dialog_for(window, qtbot, file):
    with answering("Add Clips"):
        drop(window, file)
        qtbot.waitUntil(lambda: window.findChild(RetargetDialog) is not None, timeout=30_000)
    dialog = window.findChild(RetargetDialog)
    qtbot.waitExposed(dialog)
    return dialog


def click_joint(side, name):
    side.controller.wait()
    QApplication.processEvents()
    side.viewport.picture()
    moment = side.viewport.moment()
    x, y = np.ravel(moment.camera.project(moment.world[moment.rig.skeleton.index(name), :3, 3]))[:2]
    click(side.viewport, QPoint(round(x), round(y)))


def test_a_dropped_file_plays_beside_the_character_and_its_map_is_corrected_by_clicks(window, qtbot, folder, tmp_path):
    controller, before = window.controller, window.controller.project
    dialog = dialog_for(window, qtbot, folder / "stroll.glb")
    qtbot.waitUntil(lambda: dialog.target.controller.frame > 1, timeout=10_000)
    assert dialog.target.controller.frame == dialog.source.controller.frame and controller.project is before

    click(dialog.table.viewport(), dialog.table.visualItemRect(dialog.table.rows["head"]).center())
    dialog.source.controller.set_frame(0)
    click_joint(dialog.target, "head")
    assert dialog.map.target["head"] == () and "head" in dialog.verdict.text()
    click(dialog.add_button)
    assert controller.session.clip == "stroll" and controller.history.position == 1
    save_project(controller.project, tmp_path / "hero.gait")
    assert load_project(tmp_path / "hero.gait").retarget_maps[0].target["head"] == ()
    controller.undo()
    assert controller.project is before


def test_a_file_that_moves_no_legs_opens_the_map_and_cannot_be_added(window, qtbot, folder):
    dialog = dialog_for(window, qtbot, folder / "trot.glb")
    assert "4 legs" in dialog.verdict.text() and not dialog.add_button.isEnabled() and dialog.table.rows
    dialog.reject()
    assert window.controller.history.position == 0


def test_a_folder_goes_in_as_one_step_and_names_what_it_refused(window, folder):
    with answering(folder):
        window.controller.run("file.import_folder")
    assert "stroll" in window.controller.project.clips and window.controller.history.position == 1
    box = next(box for box in window.findChildren(QMessageBox) if box.isVisible())
    assert "trot.glb" in box.text()
    box.close()
