import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from gaitstudio.controller.keys import editing
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import dense_curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.edits.key_moves import mirror_keys
from gaitstudio.model.clip import Clip
from tests.support import real_input
from tests.support.editor_hands import LEFT_ROW, LEFT_Y, RIGHT_ROW, RIGHT_Y, Hands

HEIGHT = "foot.location.z"


def start(hands, title):
    hands.press("Alt+S")
    hands.choose(title)
    return hands.editors.tool_strip


def shaky(show, count=120):
    frames = np.arange(float(count))
    calm = 0.2 * np.sin(frames / 10)
    curve = dense_curve(frames, calm + 0.01 * (-1) ** frames)
    return Hands.on(show, Clip("Shaky", {HEIGHT: curve}, 0, count - 1), graph=True), calm


def test_a_tool_shows_each_number_at_once_and_ends_as_one_step(show):
    hands = Hands.on(show)
    hands.click(hands.cell(RIGHT_ROW, 8))
    strip = start(hands, "Blend to Neighbour")
    assert hands.curve(RIGHT_Y).values[1] == pytest.approx(-0.2)
    hands.enter(strip.fields[0], "-50")
    assert hands.curve(RIGHT_Y).values[1] == pytest.approx(0.0)
    real_input.drag(strip.fields[0], None, (-100, 0))
    assert hands.curve(RIGHT_Y).values[1] == pytest.approx(0.3)
    assert hands.steps() == []
    real_input.click(strip.ok)
    assert hands.steps() == ["Blend to Neighbour"]
    assert strip.isHidden()
    hands.press("Ctrl+Z")
    assert hands.controller.project is hands.start


def test_escape_drops_the_result_even_after_a_click_in_the_editor(show):
    hands, _ = shaky(show)
    strip = start(hands, "Smooth (Gaussian)")
    assert hands.controller.project is not hands.start
    hands.click(QPointF(200, 30))
    hands.press("Esc")
    assert hands.untouched()
    assert strip.isHidden()


@pytest.mark.parametrize("title", ["Smooth (Gaussian)", "Smooth (Butterworth)"])
def test_smoothing_takes_out_the_shake(show, title):
    hands, calm = shaky(show)
    start(hands, title)
    hands.press("Return")
    assert hands.curve(HEIGHT).values[10:-10] == pytest.approx(calm[10:-10], abs=0.002)
    assert hands.steps() == [title]


@pytest.mark.parametrize("count", [120, 6000])  # the longer one is worked on another thread
def test_reduce_keeps_within_the_typed_tolerance_and_says_how_many_keys_went(show, count):
    hands, _ = shaky(show, count)
    before = hands.curve(HEIGHT)
    strip = start(hands, "Reduce Keys")
    hands.enter(strip.fields[0], "30")
    after = hands.curve(HEIGHT)
    assert len(after) < count / 4
    assert evaluate(after, before.frames) == pytest.approx(before.values, abs=0.0301)
    assert f"{count - len(after):,} fewer" in strip.summary.text()


def test_bake_keys_every_frame_of_the_highlighted_row(show):
    hands = Hands.on(show)
    hands.click_row(RIGHT_ROW)
    hands.press("Shift+Alt+O", "Return")
    assert (hands.frames(RIGHT_Y), len(hands.curve(LEFT_Y))) == (list(range(25)), 5)


def test_the_euler_filter_takes_out_a_whole_turn(show):
    turn = make_curve([0, 1, 2], np.radians([170, -175, -160]))
    hands = Hands.on(show, Clip("Turn", {"hips.rotation.z": turn}, 0, 2))
    start(hands, "Euler Filter")
    assert np.degrees(hands.curve("hips.rotation.z").values) == pytest.approx([170, 185, 200])
    assert hands.steps() == ["Euler Filter"] and hands.editors.tool_strip.isHidden()


def test_after_make_loop_the_two_ends_are_one_key(show):
    hands = Hands.on(show)
    start(hands, "Make Loop")
    hands.click(hands.cell(RIGHT_ROW, 0))
    hands.press("2")
    assert hands.curve(RIGHT_Y).types.tolist() == [1, 0, 0, 1]


def test_hold_says_when_there_are_no_jitters(show):
    hands = Hands.on(show)
    hands.click_row(RIGHT_ROW)
    assert start(hands, "Hold").isHidden()
    assert "nothing to hold" in hands.messages[-1]
    assert hands.untouched()


def test_hold_refuses_a_cycle_on_the_spot(show):
    hands = Hands.on(show)
    hands.click_row(LEFT_ROW)
    assert start(hands, "Hold").isHidden()
    assert "walks on the spot" in hands.messages[-1]
    assert hands.untouched()


def test_hold_pins_a_foot_that_travels(show):
    slipping = make_curve([0, 6, 12, 24], [-0.4, -0.37, -0.45, 0.9], types=[1, 3, 3, 1])
    hands = Hands.on(show, Clip("Baked", {LEFT_Y: slipping}, 0, 24))
    start(hands, "Hold")
    assert evaluate(hands.curve(LEFT_Y), np.arange(13)) == pytest.approx(-0.4)


def test_an_edit_of_very_many_keys_leaves_the_window_painting(show, monkeypatch):
    monkeypatch.setattr(editing, "LONG_EDIT_KEYS", 100)
    hands, _ = shaky(show)
    threads = []

    def mirror(clip, keys):
        threads.append(threading.current_thread())
        return mirror_keys(clip, keys, value=0.0)

    before = hands.curve(HEIGHT).values
    hands.press("A")
    hands.editors.editing.change_keys("Mirror", mirror)
    assert threads != [threading.main_thread()]
    assert hands.curve(HEIGHT).values.tolist() == (-before).tolist()
    assert hands.steps() == ["Mirror"]
