import shutil
import threading
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from pyqtgraph import PlotCurveItem
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QInputDialog

import gaitstudio as gs
from gaitstudio.controller import contact_watch
from gaitstudio.controller.controller import Controller
from gaitstudio.curves.curve import KeyType, dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.keys import set_key_type
from gaitstudio.engines.contacts.overrides import paint_contact
from gaitstudio.formats.project_file import save_project
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file, open_biped
from gaitstudio.maths.arrays import runs
from gaitstudio.model.contact_settings import ContactSettings, Method
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.batch_dialog import BatchDialog
from gaitstudio.ui.contacts.clip_chooser import ClipChooser
from gaitstudio.ui.contacts.panel import ContactsPanel
from gaitstudio.ui.contacts.plots import ContactPlots
from gaitstudio.ui.contacts.slide_report import SlideReport
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.widgets import dialogs
from tests.support.gaits import sliding_walk
from tests.support.real_input import click, drag, let_go, press, type_text
from tests.support.small_projects import in_cycle, walking_biped

PIXELS = 20  # to a frame


@pytest.fixture
def plots_for(show):
    def make(project, height=100):
        controller, axis = in_cycle(Controller(project)), TimeAxis()
        axis.set_geometry(200, 40 * PIXELS)
        axis.set_range(0, 40)
        return show(ContactPlots(controller, axis), controller, (200 + 40 * PIXELS, height))

    return make


@pytest.fixture
def panel_for(show):
    def make(project):
        controller = in_cycle(Controller(project))
        return show(ContactsPanel(controller), controller, (300, 900))

    return make


def button(widget, name):
    return next(each for each in widget.findChildren(QAbstractButton, name) if each.isVisible())


def on_lane(plots, lane, frame):
    return QPoint(round(200 + frame * PIXELS), round(plots.feet[lane].geometry().center().y()))


def planted(plots, lane):
    return plots.watch.wait().analysis.planted[:, lane]


def is_filled(plots, lane, frame):
    colour = plots.grab().toImage().pixelColor(on_lane(plots, lane, frame + 0.2))
    return colour.name() != theme.BASE


def test_the_curves_follow_the_key_types_and_undo(plots_for):
    plots = plots_for(walking_biped())
    controller, frame = plots.controller, runs(planted(plots, 1))[-1, 0] + 3
    assert is_filled(plots, 1, frame)
    channels = [name for name in controller.clip.curves if name.startswith("foot_ik_r.location")]
    controller.edit_clip("Type", lambda clip: set_key_type(clip, all_keys(clip, channels), KeyType.KEYFRAME))
    assert not is_filled(plots, 1, frame)
    controller.undo()
    assert is_filled(plots, 1, frame)


def test_a_dragged_edge_is_one_step_that_survives_baking_and_saving(plots_for, tmp_path):
    plots = plots_for(open_biped())
    controller, stop = plots.controller, runs(planted(plots, 0))[0, 1]
    drag(plots, on_lane(plots, 0, stop - 0.5), (3 * PIXELS, 0))
    assert runs(planted(plots, 0))[0, 1] == stop + 3
    assert controller.history.position == 1
    controller.run("contacts.bake")
    assert runs(controller.clip.curves["contact_l"].values == 1)[0, 1] == stop + 3
    save_project(controller.project, tmp_path / "p.gait")
    assert open_file(tmp_path / "p.gait").project.clips["Walk"].contacts.overrides == controller.clip.contacts.overrides
    controller.undo()
    controller.undo()
    assert runs(planted(plots, 0))[0, 1] == stop


def test_a_hand_curve_is_plotted_and_painted_and_leaves_the_feet_alone(plots_for):
    project = open_biped()
    frames = (clip := project.clip("Walk")).frames
    held = dense_curve(frames, ((frames >= 10) & (frames <= 20)).astype(float))
    plots = plots_for(project.with_clip(clip.with_curves({"contact_hand_r": held})), 140)
    controller, feet = plots.controller, planted(plots, 0)
    [lane] = plots.hands.values()
    assert lane.title == "contact_hand_r" and lane.isVisible()
    drag(plots, QPoint(round(200 + 20.5 * PIXELS), round(lane.geometry().center().y())), (3 * PIXELS, 0))
    assert frames[controller.clip.curves["contact_hand_r"].values == 1].tolist() == list(range(10, 24))
    assert (planted(plots, 0) == feet).all() and not controller.clip.pristine
    controller.undo()
    assert lane.spans.tolist() == [[9.5, 20.5]]


def test_painting_flips_what_it_starts_on_and_escape_cancels(plots_for):
    plots = plots_for(open_biped())
    before = planted(plots, 0)
    assert before[4:12].all()
    drag(plots, on_lane(plots, 0, 6), (2 * PIXELS, 0), release=False)
    assert np.flatnonzero(planted(plots, 0) != before).tolist() == [6, 7, 8]
    press(plots, "Esc")
    let_go(plots)
    assert np.array_equal(planted(plots, 0), before)
    assert not plots.controller.history.can_undo


def test_a_click_only_moves_the_playhead(plots_for):
    plots = plots_for(open_biped())
    click(plots, on_lane(plots, 0, 7))
    assert plots.controller.frame == 7
    assert not plots.controller.history.can_undo
    assert plots.grab().toImage().pixelColor(on_lane(plots, 1, 7)).name() == theme.PLAYHEAD


def test_dragging_a_threshold_line_changes_the_setting_and_the_curve(plots_for):
    plots = plots_for(open_biped().with_character(contact_settings=ContactSettings(Method.THRESHOLD)), 300)
    click(button(plots, "contacts.why"))
    before, speed = planted(plots, 0).sum(), plots.signals[1]
    per_pixel = speed.viewPixelSize()[1] / 100
    drag(plots, speed.mapViewToScene(QPointF(10, 30)), (0, -40))
    assert plots.controller.project.contact_settings.vertical_speed == pytest.approx(0.3 + 40 * per_pixel)
    assert planted(plots, 0).sum() > before
    assert plots.controller.history.position == 1


def test_the_speed_plot_gives_the_panels_number(plots_for):
    plots = plots_for(
        open_biped().with_character(contact_settings=ContactSettings(Method.AUTO, still_speed=0.397)), 300
    )
    click(button(plots, "contacts.why"))
    speed = plots.signals[1]
    assert speed.subtitle.startswith("Still speed 39.7") and speed.line.value() == pytest.approx(39.7)


def test_the_plots_stay_on_the_time_axis(plots_for):
    plots = plots_for(open_biped(), 300)
    click(button(plots, "contacts.why"))
    plots.axis.set_geometry(150, 850)
    plots.axis.set_range(5, 22)
    assert [lane.mapViewToScene(QPointF(9, 0)).x() for lane in plots.lanes] == pytest.approx([350] * 5, abs=0.6)


def test_a_long_capture_is_drawn_with_few_points(plots_for):
    plots = plots_for(sliding_walk(cycles=200), 300)
    click(button(plots, "contacts.why"))
    frames = plots.watch.wait().analysis.frames
    plots.refresh()
    plots.axis.set_range(0, frames[-1])
    plots.grab()
    drawn = max(len(curve.curve.xData) for curve in plots.signals[0]._curves)
    assert 100 < drawn < 3 * plots.axis.width < len(frames)


def test_an_error_while_painting_is_a_warning_that_fails_a_test(plots_for, monkeypatch, pytestconfig):
    plots = plots_for(open_biped())
    monkeypatch.setattr(PlotCurveItem, "getPath", lambda _: 1 / 0)
    monkeypatch.setattr(PlotCurveItem, "_shouldUseDrawLineSegments", lambda *_: False)
    with pytest.warns(RuntimeWarning, match="(?s)Ignored exception.*ZeroDivisionError"):
        plots.grab()
    monkeypatch.undo()
    assert any(rule.startswith("error:(Ignored exception") for rule in pytestconfig.getini("filterwarnings"))


def test_a_long_clip_is_analysed_off_the_windows_thread(plots_for, qtbot, monkeypatch):
    threads, analyse = set(), contact_watch.analyse

    def watched(*arguments):
        threads.add(threading.current_thread())
        return analyse(*arguments)

    monkeypatch.setattr(contact_watch, "analyse", watched)
    plots = plots_for(sliding_walk(cycles=20))
    qtbot.waitUntil(lambda: bool(plots.feet), timeout=20_000)
    assert threads and threading.main_thread() not in threads
    assert is_filled(plots, 0, 6)


def test_the_plots_are_saved_as_png_and_svg(plots_for, tmp_path, monkeypatch):
    plots = plots_for(open_biped())
    click(button(plots, "contacts.footfalls"))
    for name in ("plots.png", "plots.svg"):
        monkeypatch.setattr(dialogs, "ask_save_path", lambda *_, name=name: tmp_path / name)
        click(button(plots, "contacts.export_plots"))
    point = on_lane(plots, 0, 6.2) * 2
    red, _, blue = Image.open(tmp_path / "plots.png").getpixel((point.x(), point.y()))[:3]
    assert blue > 180 > red
    assert "contact_r" in "".join(ElementTree.parse(tmp_path / "plots.svg").getroot().itertext())


def test_the_panel_bakes_under_a_typed_name_and_reverts(panel_for):
    panel = panel_for(open_biped())
    click(panel.feet.rows[0][2])
    press(panel, "Ctrl+A")
    type_text(panel, "left")
    press(panel, "Return")
    click(panel.feet.rows[1][0], QPoint(6, 8))
    click(button(panel, "contacts.bake"))
    assert panel.controller.clip.plain_channels == ["left"]
    click(button(panel, "contacts.revert"))
    assert panel.controller.clip.plain_channels == []


def test_an_unknown_joint_is_refused_with_the_nearest_names(panel_for):
    panel, messages = panel_for(open_biped()), []
    panel.controller.message.connect(messages.append)
    click(panel.feet.rows[0][1])
    press(panel, "Ctrl+A")
    type_text(panel, "zfot_l")
    press(panel, "Return")
    assert "nearest names are foot_l" in messages[0]
    assert panel.feet.rows[0][1].text() == "foot_l"


def test_one_click_cures_a_flat_curve(panel_for):
    panel = panel_for(open_biped().with_character(contact_settings=ContactSettings(Method.THRESHOLD, ground_height=0)))
    assert "contact_l never rises" in panel.diagnosis.text()
    click(panel.fix)
    assert panel.controller.project.contact_settings.ground_height == 0.06
    assert not panel.diagnosis.isVisible()


def test_many_clips_are_baked_in_one_step_with_a_row_for_each(panel_for):
    biped = open_biped()
    walk = biped.clips["Walk"]
    held = {"contact_l": dense_curve(np.array([walk.start, walk.end]), np.ones(2))}
    endless = replace(walk, name="Endless", end=1e9)
    panel = panel_for(biped.with_clip(replace(walk.with_curves(held), locked=frozenset(held))).with_clip(endless))
    controller = panel.controller
    click(button(panel, "contacts.bake_many"))
    dialog = panel.findChild(ClipChooser)
    assert not dialog.revert.isEnabled()
    click(dialog.bake)
    table = dialog.results.table
    rows = [(table.topLevelItem(row).text(0), table.topLevelItem(row).text(2)) for row in range(4)]
    assert rows == [("failed", "Endless"), ("doubtful", "Walk"), ("ok", "Run"), ("ok", "Idle")]
    assert dialog.results.notes.text().startswith("Endless") and "left alone" in table.topLevelItem(1).text(8)
    assert [name for name, clip in controller.project.clips.items() if "contact_r" not in clip.curves] == ["Endless"]
    assert controller.history.position == 1

    dialog.clips.clearSelection()
    dialog.clips.findItems("Idle", Qt.MatchFlag.MatchExactly)[0].setSelected(True)
    click(dialog.revert)
    assert "contact_r" not in controller.project.clips["Idle"].curves and table.topLevelItemCount() == 3
    place = table.visualItemRect(table.topLevelItem(2)).center()
    for send in (QTest.mouseClick, QTest.mouseDClick):
        send(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert controller.clip.name == "Run" and not panel.findChild(ClipChooser).isVisible()


@pytest.mark.parametrize("again", [False, True])
def test_a_batch_keeps_a_files_own_contacts_unless_told_to_detect_again(panel_for, tmp_path, again):
    biped = open_biped()
    walk = biped.clips["Walk"]
    held = walk.with_curves({"contact_l": dense_curve(np.array([walk.start, walk.end]), np.ones(2))})
    gs.export(biped, held, tmp_path / "held.glb", alone=True)
    panel = panel_for(biped)
    click(button(panel, "contacts.batch"))
    dialog = panel.findChild(BatchDialog)
    dialog.add([tmp_path])
    dialog.detect_again.setChecked(again)
    click(dialog.start)
    share = np.genfromtxt(tmp_path / "contacts/held.csv", delimiter=",", names=True)["contact_l"].mean()
    assert 0.5 < share < 0.7 if again else share == 1
    dialog.close()


def test_cleaning_adds_a_clip_and_shows_the_slide_before_and_after(panel_for):
    panel = panel_for(sliding_walk())
    click(button(panel, "contacts.clean"))
    report = panel.findChild(SlideReport)
    before, after = (float(report.table.topLevelItem(3).text(column).split()[0]) for column in (2, 3))
    assert before > 30 and after < 1
    assert panel.controller.clip.name == "Slide_clean"
    click(button(report, "Show Before"))
    assert panel.controller.clip.name == "Slide"
    report.close()


def test_contacts_become_key_types_on_a_copy(panel_for):
    panel = panel_for(sliding_walk())
    click(button(panel, "contacts.to_key_types"))
    assert list(panel.controller.project.clips) == ["Slide", "Slide_typed"]
    assert panel.controller.clip.curves["foot_ik_l.location.x"].has_holds


def test_a_batch_lists_the_failure_first(panel_for, tmp_path):
    shutil.copy(biped_file(), tmp_path)
    (tmp_path / "torn.bvh").write_text("HIERARCHY")
    panel = panel_for(open_biped())
    click(button(panel, "contacts.batch"))
    dialog = panel.findChild(BatchDialog)
    dialog.add([tmp_path])
    click(dialog.start)
    assert [dialog.results.table.topLevelItem(row).text(0) for row in range(4)] == ["failed", "ok", "ok", "ok"]
    assert dialog.results.notes.text().startswith("torn.bvh")
    assert len(list((tmp_path / "contacts").glob("*.csv"))) == 3
    dialog.close()


def test_a_drag_with_ctrl_gives_frames_back_to_the_method(plots_for):
    plots = plots_for(open_biped())
    before = planted(plots, 0)
    drag(plots, on_lane(plots, 0, 5), (5 * PIXELS, 0))
    left, control = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
    QTest.mousePress(plots.windowHandle(), left, control, on_lane(plots, 0, 7))
    QTest.mouseMove(plots.windowHandle(), on_lane(plots, 0, 8))
    QTest.mouseRelease(plots.windowHandle(), left, control, on_lane(plots, 0, 8))
    assert np.flatnonzero(planted(plots, 0) != before).tolist() == [5, 6, 9, 10]


def test_the_panel_saves_a_preset_and_brings_it_back(panel_for, monkeypatch):
    settings = ContactSettings(Method.THRESHOLD, rate=60)
    panel = panel_for(open_biped().with_character(contact_settings=settings))
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("studio/rig", True))
    for title, expected in (("Save As…", settings), ("Defaults", ContactSettings()), ("studio_rig", settings)):
        panel.presets.aboutToShow.emit()
        next(item for item in panel.presets.actions() if item.text() == title).trigger()
        assert panel.controller.project.contact_settings == expected


@pytest.mark.parametrize("project", [open_biped, walking_biped])
def test_a_baked_curve_follows_what_is_painted(panel_for, project):
    panel = panel_for(project())
    click(button(panel, "contacts.bake"))
    assert evaluate(panel.controller.clip.curves["contact_l"], np.arange(4.0, 10)).all()
    panel.controller.edit_clip("Paint", lambda clip: paint_contact(clip, "foot_l", 4.5, 8.5, False))
    assert evaluate(panel.controller.clip.curves["contact_l"], np.arange(4.0, 10)).tolist() == [1, 0, 0, 0, 0, 1]
