from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QInputDialog

from gaitstudio.model.clip import Marker
from tests.support.editor_hands import LEFT_Y, RIGHT_Y, Hands, small_cycle


@pytest.fixture
def hands(show):
    return Hands.on(show, replace(small_cycle(), loops=True, markers=(Marker(12, "pass"),)))


def test_scaling_all_of_a_cycle_takes_its_range_and_markers_along(hands):
    hands.scrub(7)
    hands.type("as1.5")
    hands.press("Return")
    clip = hands.controller.clip
    assert (clip.start, clip.end, clip.markers) == (0, 36, (Marker(18, "pass"),))
    assert hands.frames(LEFT_Y) == [0, 9, 18, 27, 36] and hands.steps() == ["Retime"]


def test_retime_asks_for_the_length(hands, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (20, True))
    hands.controller.run("clip.retime")
    assert hands.controller.clip.end == 20 and hands.frames(RIGHT_Y) == pytest.approx(np.arange(4) * 20 / 3)
    hands.press("Ctrl+Z")
    assert hands.controller.project is hands.start


def test_scaling_a_cycle_by_minus_one_reverses_it_within_its_range(hands):
    hands.type("as-1")
    hands.press("Return")
    assert (hands.controller.clip.end, hands.frames(RIGHT_Y)) == (24, [0, 8, 16, 24])
    assert hands.curve(RIGHT_Y).values.tolist() == [0.3, -0.1, -0.3, 0.3]
