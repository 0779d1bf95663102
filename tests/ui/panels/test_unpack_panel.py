from dataclasses import fields

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication, QDoubleSpinBox

from gaitstudio.curves.curve import KeyType
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.edits.keys import set_key_type
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.motion import world_positions
from gaitstudio.model.walk import RootMotion, UnpackSettings
from gaitstudio.ui.panels.unpack import UnpackPanel
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.window.palette import matching
from tests.support.real_input import click, drag, let_go, press
from tests.support.small_projects import biped_shot, in_cycle, walking_biped
from tests.support.walk_panels import enter, open_panel, pick, push, settle


@pytest.fixture
def panel(show):
    made = open_panel(show, UnpackPanel)
    in_cycle(made.controller)
    push(made, "Cycle")
    return made


def retype(controller):
    controller.edit_clip(
        "Retype", lambda clip: set_key_type(clip, all_keys(clip, ["foot_ik_l.location.y"]), KeyType.BREAKDOWN)
    )


def test_measured_values_are_shown_as_automatic(panel):
    distance = panel.controller.preview.stride.distance
    assert distance == pytest.approx(1.36, rel=0.03)
    assert panel.field("Distance").text() == f"auto ({distance:.3f} m)"
    assert panel.field("End").text() == "auto (32.0)"
    assert panel.field("Direction").text() == "auto (-90.0°)"
    assert panel.field("Check").text() == "No faults found"


def test_every_setting_can_be_changed_and_undone(panel):
    push(panel, "Part of the path")
    push(panel, "Controls")
    typed = {
        "Start": "1",
        "Distance": "120 cm",
        "Direction": "-85",
        "Stride share": "60",
        "To frame": "90",
    }
    for label, text in typed.items():
        enter(panel, label, text)
    pick(panel, "Place feet", "As keyed")
    for label in ("Prevent slip", "Sync speed", "Ignore vertical", "Whole frames", "Recognise controls"):
        push(panel, label)
    pick(panel, "Root motion", "Root travels")
    controller = panel.controller
    settings = controller.walk.unpack
    assert [f.name for f in fields(settings) if getattr(settings, f.name) == getattr(UnpackSettings(), f.name)] == []
    assert (settings.cycle_range, settings.path_range, settings.distance) == ((1, 32), (0, 90), pytest.approx(1.2))
    assert controller.walk.root_motion == RootMotion.ROOT
    assert controller.preview.motion.frames[-1] == 90
    assert controller.history.position == 12
    controller.go_to_step(0)
    assert controller.project is walking_biped()


def test_foot_placement_is_a_named_mode(panel):
    pick(panel, "Place feet", "As keyed")
    assert panel.controller.walk.unpack.placement == "as keyed" and not panel.field("Stride share").isVisible()
    pick(panel, "Place feet", "On footprints")
    assert panel.field("Stride share").isVisible() and "25" in panel.field("Stride share").text()


def test_a_wrong_distance_warns_until_it_is_cleared(panel):
    assert not panel.warnings.count()
    enter(panel, "Distance", "0.8")
    assert panel.warnings.isVisible() and "0.8 m" in panel.warnings.item(0).text()
    enter(panel, "Distance", "")
    assert panel.controller.walk.unpack.distance is None
    assert not panel.warnings.count()


def test_a_range_that_ends_before_it_starts_is_refused(panel):
    enter(panel, "Start", "40")
    assert panel.controller.project is walking_biped()
    assert "must come after its start" in panel.said[-1]
    assert panel.field("Start").text() == "auto (0.0)"


def test_escape_cancels_a_drag(panel):
    drag(panel.field("Stride share"), None, (40, 0), release=False)
    assert panel.controller.walk.unpack.stride_share > 0
    press(panel, "Esc")
    let_go(panel)
    assert panel.controller.project is walking_biped()


def test_choosing_another_clip_derives_its_cycle(panel):
    enter(panel, "Distance", "1.2")
    pick(panel, "Cycle", "Run")
    controller = panel.controller
    cycle = controller.project.clip(controller.walk.clip)
    assert (cycle.role, cycle.origin) == (ClipRole.CYCLE, "Run")
    assert controller.walk.unpack.distance is None
    assert len(controller.project.walks) == 1


def test_a_clip_without_steps_is_refused(panel):
    pick(panel, "Cycle", "Idle")
    assert "no steps" in panel.said[-1]
    assert panel.field("Cycle").currentText() == "Walk_cycle"


def test_unticking_a_control_names_the_others(panel):
    push(panel, "Controls")
    item = panel.controls.item(0)
    assert item.text() == "body_control"
    click(panel.controls.viewport(), QPoint(10, panel.controls.visualItemRect(item).center().y()))
    assert set(panel.controller.walk.unpack.controls) == {"foot_ik_l", "foot_ik_r"}


def test_each_plant_is_listed_and_locking_off_slides_more(panel):
    push(panel, "Slide per plant")
    plants = sorted(panel.controller.preview.footprints, key=lambda plant: plant.start)
    assert panel.plants.count() == len(plants)
    click(panel.plants.viewport(), panel.plants.visualItemRect(panel.plants.item(3)).center())
    assert panel.controller.frame == plants[3].start > 0
    click(panel.compare_button)
    assert float(panel.field("Locking off").text().split()[0]) > 10
    assert panel.controller.project is walking_biped()
    enter(panel, "Stride share", "10")
    assert not panel.field("Locking off").isVisible()


def test_bake_shows_the_new_clip_and_revert_returns_to_the_walk(panel):
    controller, walk = panel.controller, panel.controller.session.walk
    push(panel, "walk.bake")
    assert (controller.session.walk, controller.clip.name, controller.clip.role) == (None, "Path_wu", ClipRole.BAKED)
    push(panel, "walk.revert")
    assert controller.session.walk == walk
    assert list(controller.project.clips) == list(walking_biped().clips)


def test_revert_keeps_a_bake_that_was_edited(panel):
    push(panel, "walk.bake")
    retype(panel.controller)
    push(panel, "walk.revert")
    assert panel.controller.walk and "Path_wu" in panel.controller.project.clips
    assert "kept" in panel.said[-1]


@pytest.mark.parametrize("answer", [False, True])
def test_analysing_again_asks_before_it_replaces_retyped_keys(panel, monkeypatch, answer):
    asked = []
    monkeypatch.setattr(dialogs, "confirm", lambda *question: asked.append(question) or answer)
    push(panel, "walk.analyse")
    assert not asked
    retype(panel.controller)
    push(panel, "walk.analyse")
    assert len(asked) == 1
    assert (KeyType.EXTREME in panel.controller.clip.curves["foot_ik_l.location.y"].types) == answer


def test_another_range_of_the_original_clip_can_be_analysed(panel):
    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog is not None:
            timer.stop()
            dialog.findChildren(QDoubleSpinBox)[1].setValue(30)
            dialog.accept()

    timer = QTimer(interval=20, timeout=answer)
    timer.start()
    push(panel, "walk.analyse_range")
    assert panel.controller.clip.end == 30


def test_a_plain_clip_offers_to_become_a_cycle(show):
    panel = open_panel(show, UnpackPanel, walking_biped().with_walks({}))
    assert not panel.field("Distance").isVisible()
    push(panel, "walk.capture_to_cycle")
    assert (panel.controller.clip.role, panel.controller.clip.origin) == (ClipRole.CYCLE, "Walk")


def test_the_travel_of_a_bake_moves_to_the_root_and_back(panel):
    def travel():
        settle(panel)
        places = world_positions(panel.controller.project.rig.skeleton, panel.controller.preview.motion, [0, 1])
        return np.linalg.norm(places[-1] - places[0], axis=1)

    push(panel, "walk.bake")
    _, hips = travel()
    push(panel, "walk.travel_to_root")
    assert travel() == pytest.approx([hips, hips], abs=0.1)
    push(panel, "walk.travel_to_hips")
    assert travel() == pytest.approx([0, hips], abs=1e-3)


def test_a_gait_set_keeps_the_stride_switches_and_is_one_click_from_feet_as_keyed(show):
    panel = open_panel(show, UnpackPanel, biped_shot()[0])
    controller = panel.controller
    controller.show_walk(next(iter(controller.project.walks)))
    settle(panel)
    for label in ("Prevent slip", "Sync speed", "Ignore vertical"):
        push(panel, label)
    assert controller.walk.unpack == UnpackSettings(prevent_slip=False, sync_speed=True, ignore_vertical=False)
    for words in ("prevent slip", "sync speed", "ignore vertical"):
        controller.run(matching(list(controller.actions), words)[0].id)
    assert controller.walk.unpack == UnpackSettings() and not panel.field("Place feet").isEnabled()
    push(panel, "walk.one_cycle")
    assert not controller.walk.has_gait_set and panel.field("Place feet").isEnabled()
    controller.undo()
    assert controller.walk.has_gait_set
