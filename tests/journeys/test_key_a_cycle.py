"""Keying a two-foot cycle from nothing, with only the window's mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QToolButton

from gaitstudio.curves.evaluate import evaluate
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.project import Project
from tests.support import real_input
from tests.support.editor_hands import LEFT_ROW, LEFT_Y, LEFT_Z, RIGHT_Y, Hands

STEP = 0.6  # metres that the planted foot moves back in half the cycle


def open_menu(window, title):
    bar = window.menuBar()
    real_input.click(bar, bar.actionGeometry(window.menus[title].menuAction()).center())


@pytest.mark.parametrize("character", [False, True], ids=["no character", "biped"])
def test_keying_a_cycle_from_an_empty_clip_and_unpacking_it(window_for, character):
    window = window_for(Project.of(rig=open_biped().rig) if character else Project())
    controller, hands = window.controller, Hands(window.editors)

    open_menu(window, "Clip")
    hands.choose("New Clip")
    assert (controller.clip.start, controller.clip.end, controller.clip.curves) == (0, 30, {})
    real_input.click(window.side_tabs.buttons["Key"])
    panel = window.side_tabs.open("Key")
    QApplication.processEvents()
    real_input.click(panel.findChild(QToolButton, "channel.add_controls"))

    # The left foot: down at the front, back along the ground, and forward through the air.
    hands.click_row(LEFT_ROW)
    for frame, y, z in ((0, -STEP / 2, 0), (15, STEP / 2, 0), (22, 0, 0.12)):
        hands.scrub(frame)
        hands.press("I")
        hands.enter(panel.playhead_values.field(LEFT_Y), str(y))
        hands.enter(panel.playhead_values.field(LEFT_Z), str(z))
    for frame, kind in ((0, "extreme"), (15, "jitter")):
        hands.click(hands.cell(LEFT_ROW, frame))
        hands.click_button(f"key.type.{kind}")
    hands.click(hands.cell(LEFT_ROW, 0))
    hands.press("T")
    hands.choose("Linear")

    # Close the loop, and let the right foot do the same half a cycle later.
    hands.double_click(QPointF(90, hands.row_y(LEFT_ROW)), window.editors.tree)
    hands.press("Alt+S")
    hands.choose("Make Loop")
    hands.press("L", "Ctrl+C", "Ctrl+Alt+V")
    assert (hands.frames(LEFT_Y), hands.curve(LEFT_Y).types.tolist()) == ([0, 15, 22, 30], [1, 3, 0, 1])
    assert (hands.frames(RIGHT_Y), hands.curve(RIGHT_Y).types.tolist()) == ([0, 7, 15, 30], [3, 0, 1, 3])

    real_input.click(window.outliner.findChild(QToolButton, "walk.along_path"))
    preview = controller.current_preview()
    assert controller.walk.clip == "Clip"
    assert preview.stride.distance == pytest.approx(2 * STEP, abs=0.01)
    for foot in ("foot_ik_l", "foot_ik_r"):
        prints = [each for each in preview.footprints if each.control == foot]
        assert len(prints) >= 5
        strides = np.linalg.norm(np.diff([each.position for each in prints[1:-1]], axis=0), axis=1)
        assert np.median(strides) == pytest.approx(2 * STEP, rel=0.1)
        for each in prints:
            held = evaluate(preview.clip.curves[f"{foot}.location.y"], np.linspace(each.start, each.end, 9))
            assert np.ptp(held) < 1e-6
