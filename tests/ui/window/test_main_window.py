import re
from dataclasses import replace
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QScrollArea

from gaitstudio.controller.actions import Scope
from gaitstudio.edits.keyed_path import key_path
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.references import Kind
from gaitstudio.model.results import Notice
from gaitstudio.resource_files import resource
from gaitstudio.ui.launch import open_window
from gaitstudio.ui.main_window import MENUS
from gaitstudio.ui.shortcuts import same_keys
from gaitstudio.ui.viewport import view
from gaitstudio.ui.widgets.actions import ActionButton
from gaitstudio.ui.window import samples
from gaitstudio.ui.window.item_actions import ClipSettings
from gaitstudio.ui.window.keymaps import KEYMAPS, ShortcutEditor
from tests.support.answers import answering
from tests.support.real_input import click, double_click, drag, point_at, press, type_text
from tests.support.small_projects import curves_project, in_cycle, walking_biped


def place_of(window, kind, name):
    tree, row = window.outliner.tree, window.outliner.row(kind, name)
    tree.scrollToItem(row)
    return tree.viewport(), tree.visualItemRect(row).center()


@pytest.fixture
def window(window_for):
    return window_for(curves_project("Idle", "Walk slow", "Walk fast"))


@pytest.fixture
def walking(window_for):
    return window_for(walking_biped())


def test_the_first_launch_shows_the_sample_walking_with_nothing_to_save(show, qtbot):
    controller = show(open_window(None)).controller
    qtbot.waitUntil(lambda: controller.preview is not None and controller.frame > 1, timeout=20_000)
    assert controller.playing and controller.preview.footprints and not controller.dirty


def test_the_filter_narrows_the_clips_and_a_click_shows_one(window):
    click(window.outliner.filter)
    type_text(window, "walk f")
    assert [
        name for name in window.controller.project.clips if not window.outliner.row(Kind.CLIP, name).isHidden()
    ] == ["Walk fast"]
    click(*place_of(window, Kind.CLIP, "Walk fast"))
    assert window.controller.current_preview().clip.name == "Walk fast"


def test_a_clip_is_renamed_in_place_and_deleted_by_key(window, qtbot):
    click(*place_of(window, Kind.CLIP, "Walk slow"))
    press(window, "F2")
    type_text(window, "stroll n")
    press(window, "Return")
    qtbot.waitUntil(lambda: window.controller.session.clip == "stroll n")
    press(window, "Delete")
    assert list(window.controller.project.clips) == ["Idle", "Walk fast"]


def test_a_double_click_walks_a_clip_along_the_path_that_is_there(walking, qtbot):
    controller, path = walking.controller, walking.controller.walk.path
    double_click(*place_of(walking, Kind.CLIP, "Run"))
    qtbot.waitUntil(lambda: controller.walk is not None and controller.playing, timeout=20_000)
    assert (controller.project.clip(controller.walk.clip).origin, controller.walk.path) == ("Run", path)
    assert walking.outliner.current() == (Kind.WALK, controller.walk.name)


def test_picking_a_keyed_path_edits_its_curves_while_the_walk_stays_in_view(window_for):
    walk = next(iter(walking_biped().walks.values()))
    project, keys = key_path(walking_biped(), walk.name)
    window = window_for(project)
    click(*place_of(window, Kind.PATH, walk.path))
    session = window.controller.session
    assert (session.walk, session.clip, window.side_tabs.current) == (walk.name, keys, "Path")
    click(*place_of(window, Kind.WALK, walk.name))
    assert window.controller.session.clip is None


def test_deleting_a_path_in_use_says_which_walks_go_with_it(walking):
    name = walking.controller.walk.name
    with answering("Delete") as shown:
        walking.controller.run("path.delete")
    assert name in shown[0] and not walking.controller.project.walks and walking.controller.clip


def test_the_range_and_rate_are_set_from_the_transport(window, qtbot):
    click(window.transport.length)
    dialog = window.findChild(ClipSettings)
    qtbot.waitExposed(dialog)
    for label, text in (("Last frame", "48"), ("Frame rate", "29.97")):
        click(dialog.form.field(label))
        type_text(dialog, text)
        press(dialog, "Return")
    dialog.close()
    assert (window.controller.clip.end, window.controller.clip.fps.as_integer_ratio()) == (48, (30000, 1001))


def test_the_strip_scrubs_the_walk_and_a_warning_jumps_to_its_frame(walking):
    controller, strip = in_cycle(walking.controller), walking.transport.strip
    drag(strip, QPoint(20, 10), (round(strip.x_of(40)) - 20, 0))
    assert controller.frame == 40 and walking.transport.frame.text() == "8", "the cycle has 32 frames"
    controller.preview = replace(controller.preview, notices=(Notice("The <b>left</b> foot drags.", 17.0),))
    controller.preview_changed.emit()
    menu = walking.status.warnings.menu()
    menu.popup(walking.mapToGlobal(QPoint(50, 50)))
    press(walking, "Down", "Return")
    assert controller.frame == 17 and walking.status.line.text == "The <b>left</b> foot drags."


def test_the_history_panel_goes_back_to_a_step(window):
    for _ in range(3):
        window.controller.run("clip.new")
    click(window.side_tabs.buttons["History"])
    QApplication.processEvents()
    steps = window.side_tabs.open("History").steps
    click(steps.viewport(), steps.visualItemRect(steps.item(1)).center())
    assert len(window.controller.project.clips) == 4 and steps.count() == 4


def test_the_palette_runs_a_command_by_its_words(window):
    press(window, "F3")
    type_text(window, "clip dupl")
    press(window, "Return")
    assert window.controller.session.clip == "Idle_copy" and QApplication.activePopupWidget() is None


def test_a_menu_item_runs_once(window):
    bar, menu = window.menuBar(), window.menus["Clip"]
    click(bar, bar.actionGeometry(menu.menuAction()).center())
    click(menu, menu.actionGeometry(next(item for item in menu.actions() if item.data() == "clip.new")).center())
    assert len(window.controller.history.commands) == 1


def test_a_changed_shortcut_the_keymap_and_the_layout_are_there_next_time(window, window_for, qtbot):
    window.controller.run("edit.keymap.maya")
    window.controller.run("edit.shortcuts")
    editor = window.findChild(ShortcutEditor)
    rows = (editor.table.topLevelItem(index) for index in range(editor.table.topLevelItemCount()))
    editor.table.setCurrentItem(next(row for row in rows if row.text(0) == "Clip > New Clip"))
    click(editor.recorder)
    press(editor, "Ctrl+T")
    qtbot.waitUntil(lambda: "Show Seconds" in editor.note.text())
    editor.close()
    window.controller.run("view.part.plots")
    window.close()
    again = window_for()
    point_at(again.outliner)
    press(again, "Ctrl+T")
    assert list(again.controller.project.clips) == ["Clip"] and again.controller.session.keymap == "maya"
    assert not again.plots.isVisible() and again.controller.run("view.reset_layout") and again.plots.isVisible()


def test_without_opengl_a_message_takes_the_viewports_place_and_the_rest_works(window_for, monkeypatch):
    monkeypatch.setattr(view, "has_opengl", lambda: False)
    window = window_for(walking_biped())
    assert window.viewport.notice.isVisible() and "OpenGL" in window.viewport.notice.text()
    assert window.controller.run("walk.bake") and "contact_l" in window.controller.clip.curves


@pytest.mark.parametrize("sample", ["Biped", "Hexapod"])
def test_every_panel_fits_a_small_laptop_and_every_button_has_its_action(window_for, sample):
    window = window_for(walking_biped() if sample == "Biped" else samples.sample_project(sample), size=(1366, 700))
    for title, button in window.side_tabs.buttons.items():
        click(button)
        QApplication.processEvents()
        page = next(page for page in window.side_tabs.findChildren(QScrollArea) if page.isVisible())
        assert page.horizontalScrollBar().maximum() == 0, title
    assert window.size().toTuple() == (1366, 700)
    assert not [each.objectName() for each in window.findChildren(ActionButton) if not each.text()]


def test_every_action_is_in_a_real_menu_with_a_real_icon_and_keys_of_its_own(window):
    actions = list(window.controller.actions)
    assert not [each.id for each in actions if each.menu and each.menu.split("/")[0] not in MENUS]
    assert not [each.id for each in actions if each.icon and not resource("icons", f"{each.icon}.svg").exists()]
    for keymap in KEYMAPS:
        bound = [(keys, each) for each in actions for keys in each.default_keys(keymap)]
        assert not [keys for keys, _ in bound if not QKeySequence(keys).toString()]
        shared = [{Scope.EDITORS, Scope.GRAPH}, {Scope.EDITORS, Scope.DOPE_SHEET}]
        clashes = [
            (keymap, keys, first.id, second.id)
            for (keys, first), (others, second) in combinations(bound, 2)
            if same_keys(keys, others)
            and (first.scope == second.scope or {first.scope, second.scope} in shared)
            and (first.enabled() or second.enabled())  # two that each need their own selection may share a key
        ]
        assert not clashes


def test_every_icon_that_the_code_names_exists():
    code = "".join(path.read_text(encoding="utf-8") for path in resource().parent.glob("gaitstudio/ui/**/*.py"))
    named = set(re.findall(r'\bicon\("(\w+)"\)', code))
    assert named and not [name for name in named if not resource("icons", f"{name}.svg").exists()]


@pytest.mark.parametrize("keymap", KEYMAPS)
def test_no_editor_takes_a_key_from_the_file_or_edit_menu(window, keymap):
    actions = list(window.controller.actions)
    kept = {keys for each in actions if each.menu in ("File", "Edit") for keys in each.default_keys(keymap)}
    assert not [each.id for each in actions if each.scope != Scope.WINDOW and kept & set(each.default_keys(keymap))]


def test_a_disabled_button_looks_it(window):
    def brightest(action_id):
        button = window.findChild(ActionButton, action_id)
        image = window.grab(QRect(button.mapTo(window, QPoint()), button.size())).toImage()
        return max(image.pixelColor(x, y).value() for x in range(image.width()) for y in range(image.height()))

    disabled = brightest("edit.undo")
    window.controller.run("clip.new")
    assert disabled < 0.6 * brightest("edit.undo")


def test_a_cleaned_bake_stays_on_its_terrain_and_keeps_its_contacts(walking, qtbot):
    controller = walking.controller
    yaw = walking.viewport.moment().camera.yaw
    for action in ("terrain.ramp", "walk.bake", "contacts.clean"):
        assert controller.run(action)
        controller.wait()
    qtbot.waitUntil(lambda: controller.session.clip == "Path_wu_clean", timeout=20_000)
    assert walking.viewport.moment().stage.terrain is controller.project.terrain("Ramp")
    controller.wait()
    assert walking.viewport.moment().camera.yaw == yaw
    assert "contact_l" in controller.clip.curves


@pytest.mark.parametrize(("prefix", "shown"), [("Armature|", "Run"), ("Hero_", "Hero_Run")])
def test_the_list_hides_a_namespace_that_the_clips_share(window_for, prefix, shown):
    project = open_biped()
    clips = {prefix + name: replace(clip, name=prefix + name) for name, clip in project.clips.items()}
    outliner = window_for(project.with_clips(clips)).outliner
    name = outliner.row(Kind.CLIP, f"{prefix}Run").text(0)
    assert name == f"{prefix}Run" and outliner.tree.itemDelegate().displayText(name, outliner.locale()) == shown
