"""The stepper in the real window, by mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolButton

from gaitstudio.edits.keys import set_keys
from gaitstudio.jobs.samples import creature_project, open_biped
from gaitstudio.model.step_settings import GaitPreset
from gaitstudio.rig.creatures.design import Design
from gaitstudio.ui.stepping.builder_dialog import BuilderDialog
from gaitstudio.ui.stepping.chart import GUTTER, FootfallChart

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture
def window(window_for):
    window = window_for(creature_project(Design()))
    window.controller.pause()
    return window


def drag(qtbot, window, start, end, modifier=PLAIN):
    view = window.viewport
    first, last = (
        QPoint(*np.rint(view.moment().camera.project(np.array(p))).astype(int).tolist()) for p in (start, end)
    )
    qtbot.mouseMove(view, first)
    qtbot.mousePress(view, LEFT, modifier, first)
    qtbot.mouseMove(view, (first + last) / 2)
    qtbot.mouseMove(view, last)
    qtbot.mouseRelease(view, LEFT, modifier, last)


def nearest_home(window):
    """A leg whose circles the body does not hide, its home, and the level direction to the screen's right."""
    homes, camera = window.controller.current_preview().stepping.homes[0], window.viewport.moment().camera
    leg = int(camera.project(homes)[:, 1].argmax())
    ways = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.arange(0, 6.28, 0.1)])
    return (
        window.controller.project.rig.legs[leg].name,
        homes[leg],
        ways[camera.project(homes[leg] + 0.1 * ways)[:, 0].argmax()],
    )


def type_into(qtbot, field, text):
    qtbot.mouseClick(field, LEFT)
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_dragging_the_yellow_circle_sets_the_step_radius_in_one_undo_step(qtbot, window):
    _, home, right = nearest_home(window)
    drag(qtbot, window, home + right * 0.18, home + right * 0.25)
    assert window.controller.walk.step.step_radius == pytest.approx(0.25, abs=0.015)
    window.controller.undo()
    assert window.controller.walk.step.step_radius is None


def test_shift_drags_one_legs_circle(qtbot, window):
    name, home, right = nearest_home(window)
    drag(qtbot, window, home + right * 0.18, home + right * 0.12, Qt.KeyboardModifier.ShiftModifier)
    step = window.controller.walk.step
    assert (step.step_radius, list(step.legs)) == (None, [name])
    assert step.legs[name].step_radius == pytest.approx(0.12, abs=0.015)


def test_a_dragged_home_ends_under_the_pointer(qtbot, window):
    name, home, right = nearest_home(window)
    drag(qtbot, window, home, home + right * 0.1)
    leg = [leg.name for leg in window.controller.project.rig.legs].index(name)
    assert window.controller.current_preview().stepping.homes[0, leg] == pytest.approx(home + right * 0.1, abs=0.015)


def test_a_bad_value_is_named_and_the_last_good_result_stays(qtbot, window):
    panel, messages, before = window.show_panel("Step"), [], window.controller.current_preview()
    window.controller.message.connect(messages.append)
    type_into(qtbot, panel.field("Stand radius"), "0.1")
    good = window.controller.current_preview()
    type_into(qtbot, panel.field("Step radius"), "0.05")
    type_into(qtbot, panel.field("Step time"), "0")
    assert [text.split(" (")[0].split(" is")[0] for text in messages] == ["Step radius", "Step time"]
    assert window.controller.current_preview() is good is not before


def test_the_table_moves_a_leg_to_a_new_group_and_a_gait_takes_it_back(qtbot, window):
    panel = window.show_panel("Step")
    table = panel.groups
    qtbot.mouseClick(table.viewport(), LEFT, PLAIN, table.visualItemRect(table.item(0, 2)).center())
    assert window.controller.current_preview().stepping.groups.tolist() == [2, 1, 1, 0, 0, 1]
    gaits = panel.field("Gait")
    assert gaits.currentText() == "Custom"
    gaits.activated.emit(gaits.findText("Wave"))
    assert (window.controller.walk.step.gait, table.columnCount()) == (GaitPreset.WAVE, 6)


def test_the_chart_scrubs(qtbot, window):
    chart = window.show_panel("Step").findChild(FootfallChart)
    qtbot.mouseClick(chart, LEFT, PLAIN, QPoint(GUTTER + round(20 * chart.view()[1]), 8))
    assert window.controller.frame == 20


def test_the_step_curve_is_the_editors_clip_and_changes_the_walk(window):
    controller = window.controller

    def highest():
        return controller.current_preview().clip.curves["foot_ik_l1.location.z"].values.max()

    before = highest()
    controller.run("step.curve.edit")
    controller.edit_clip("Key", lambda clip: set_keys(clip, {"height": 2.0}, 50.0))
    assert highest() == pytest.approx(2 * before)
    controller.run("step.curve.reset")
    assert highest() == pytest.approx(before)


@pytest.mark.parametrize(
    ("last_key", "walks"), [(Qt.Key.Key_Return, ["Steps", "Drive"]), (Qt.Key.Key_Escape, ["Steps"])]
)
def test_driving_by_keyboard_records_a_path_unless_cancelled(qtbot, window, last_key, walks):
    controller = window.controller
    window.viewport.setFocus()
    qtbot.waitUntil(window.viewport.hasFocus)
    qtbot.keyClick(window.viewport, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyPress(window.viewport, Qt.Key.Key_W)
    qtbot.waitUntil(lambda: controller.frame > 20, timeout=20_000)
    assert np.ptp(controller.current_preview().track.position[:, 1]) > 0.05
    qtbot.keyClick(window.viewport, last_key)
    assert (list(controller.project.walks), controller.gesture) == (walks, None)


def test_the_terrain_panel_lays_moves_and_removes_ground(qtbot, window):
    panel, controller = window.show_panel("Terrain"), window.controller
    qtbot.mouseClick(next(button for button in panel.findChildren(QToolButton) if button.text() == "Ramp"), LEFT)
    top = controller.current_preview().track.position[:, 2].max()
    type_into(qtbot, panel.field("Move").children()[-1], "2")
    assert controller.current_preview().track.position[:, 2].max() == pytest.approx(top + 2)
    panel.field("Terrain").activated.emit(0)
    assert controller.current_preview().track.position[:, 2].max() == 0 < top


def test_any_rig_steps_along_a_new_path(window_for):
    controller = window_for(open_biped()).controller
    controller.run("walk.step")
    assert controller.current_preview().clip.name == "Path_step"


def test_the_builder_opens_its_creature_as_the_project(qtbot, window):
    window.controller.run("step.build")
    dialog = window.findChild(BuilderDialog)
    qtbot.waitUntil(dialog.isVisible)
    type_into(qtbot, dialog.fields["legs"], "9")
    assert dialog.isVisible()
    qtbot.mouseClick(dialog.build_button, LEFT)
    assert len(window.controller.current_preview().rig.legs) == 9
    assert window.controller.document.saved is None


def test_the_step_curve_gets_the_graph_and_the_plots_room_until_a_bake(window, qapp):
    editors, plots = window.editors, window.plots
    window.controller.run("shot.cycle")
    qapp.processEvents()
    folded = plots.height()
    assert editors.canvas is editors.graph and folded < 30
    window.controller.run("walk.bake")
    window.controller.wait()
    qapp.processEvents()
    assert editors.canvas is editors.dope_sheet and plots.height() > 3 * folded
    shown = [each.text() for each in window.show_panel("Step").findChildren(QToolButton) if each.isVisible()]
    assert "Revert" in shown and "Step Along a Path" not in shown


def test_a_new_stepped_walk_is_natural_and_its_cycles_are_one_undo_step(window):
    controller, before = window.controller, set(window.controller.project.clips)
    controller.actions.run("walk.step")
    assert controller.walk.step.natural is not None
    controller.actions.run("step.make_cycles")
    assert {"Walk", "Run", "Idle"} <= set(controller.project.clips) - before
    controller.undo()
    assert "Run" not in controller.project.clips


def test_a_natural_walk_is_driven_and_kept(qtbot, window):
    controller = window.controller
    controller.run("walk.step")
    controller.pause()
    before = len(controller.project.walks)
    window.viewport.setFocus()
    qtbot.waitUntil(window.viewport.hasFocus)
    controller.run("step.drive")
    qtbot.keyPress(window.viewport, Qt.Key.Key_W)
    qtbot.waitUntil(lambda: controller.frame > 30, timeout=20_000)
    qtbot.keyClick(window.viewport, Qt.Key.Key_Return)
    assert len(controller.project.walks) == before + 1 and controller.walk.step.natural
    assert np.ptp(controller.current_preview().track.position, axis=0).max() > 0.05
