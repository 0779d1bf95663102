import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QAbstractButton, QApplication, QMessageBox

import gaitstudio as gs
from gaitstudio.ui.panels.gaits import GaitsPanel
from gaitstudio.ui.shot.view import ShotView
from gaitstudio.ui.widgets import dialogs
from tests.support.real_input import click
from tests.support.shots import shot
from tests.support.takes import ERRAND, errand, take


def listed(panel):
    panel.controller.wait()
    panel.refresh()
    return [panel.takes.names.item(row).text().split() for row in range(panel.takes.names.count())]


def panel_of(window):
    window.side_tabs.open("Gaits")
    return window.findChild(GaitsPanel)


def press_button(panel, title):
    next(button for button in panel.findChildren(QAbstractButton) if button.text() == title).click()


def choose(title):
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text().startswith(title))
    click(menu, QPoint(menu.actionGeometry(action).center()))


def test_a_folder_of_takes_is_one_undo_step_and_names_what_is_left_out(window_for, tmp_path, monkeypatch):
    for clip in (take("Start"), errand().clip("Idle")):
        gs.export(errand(), clip, tmp_path / f"{clip.name}.bvh")
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: tmp_path)
    window = window_for(shot(*ERRAND))
    press_button(panel := panel_of(window), "Folder…")
    box = window.findChild(QMessageBox)
    assert "Idle.bvh" in box.text()
    box.close()
    assert [line[:2] for line in listed(panel)] == [["Start", "plays"]]
    press_button(panel, "Forbid or Allow")
    assert listed(panel) == [["Start", "forbidden"]]
    window.controller.undo()
    window.controller.undo()
    assert "Start" not in window.controller.project.clips


@pytest.mark.parametrize(("titles", "plays"), [(["Forbid"], False), (["Pin"], True), (["Swap", "St"], False)])
def test_a_right_click_in_the_gaits_lane_directs_the_take_under_it(window_for, titles, plays):
    window = window_for(errand())
    controller, view = window.controller, window.findChild(ShotView)
    corner = float(round(controller.preview.point_frames[1]))
    assert view.gaits.tip_at(corner).startswith("Take Left")
    view.open_menu(QPointF(view.axis.gutter + view.axis.x(corner), view.gaits.sceneBoundingRect().center().y()))
    for title in titles:
        choose(title)
    assert controller.history.position == 1
    now = controller.current_preview().takes.at(corner)
    assert (now is not None and now.part.clip == "Left") == plays
