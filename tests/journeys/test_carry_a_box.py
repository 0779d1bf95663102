"""Walk to a table, pick up a box, carry it upstairs with a hand on the rail and put it down; then move the table."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QToolButton

from gaitstudio.model.motion import world_positions
from tests.support.answers import answering
from tests.support.company import settle
from tests.support.house import ON_SHELF, TABLE_TOP, off_the_box, rail_top, through_the_house
from tests.support.real_input import click, drag, point_at, press
from tests.support.shots import places, shot
from tests.support.viewing import pixel_of


def look_at(view, point, distance=5.0, **angles):
    view.navigator.following = False
    view.navigator.untouched = False
    view.navigator.camera = replace(view.moment().camera, target=np.array(point, float), distance=distance, **angles)


def use(window, action, point):
    """A button of the Layers panel, and then a place in the viewport."""
    panel, view = window.show_panel("Layers"), window.viewport
    settle(window)
    click(panel.findChild(QToolButton, action))
    look_at(view, point, pitch=0.9)
    click(view, pixel_of(view, point))
    settle(window)
    return window.controller.preview


def box_as_drawn(window, frame):
    window.controller.set_frame(frame)
    moment = window.viewport.moment()
    return moment.object_matrices(moment.stage.terrain)[moment.stage.terrain.index("Box"), :3, 3]


def assert_intact(window):
    preview, box = window.controller.preview, window.controller.project.terrain("House").object("Box")
    first, last = preview.hands.effectors["hand_ik_l"].spans[0]
    assert [span.layer for span in preview.hand_spans if span.side == "r"] == ["Carry Box", "Rail", "Carry Box"]
    assert not [each for each in preview.notices if each.text.startswith(("Carry", "Rail"))]
    assert off_the_box(preview, "hand_l", slice(int(first), int(last) + 1)) < 1e-3
    assert box_as_drawn(window, first) == pytest.approx(box.location) and box.location[2] == pytest.approx(TABLE_TOP)
    assert box_as_drawn(window, first + 40)[2] > TABLE_TOP + 0.05
    assert box_as_drawn(window, last) == pytest.approx(ON_SHELF, abs=0.02)


def test_carry_a_box_upstairs(window_for, qtbot, tmp_path):
    window = window_for(through_the_house())
    controller, view = window.controller, window.viewport
    assert use(window, "hand.pick_up", (1.12, -1.3, TABLE_TOP + 0.2)).props.keys() == {"Box"}
    use(window, "hand.put_down", ON_SHELF)
    use(window, "hand.rail", rail_top(-4.4))
    assert_intact(window)
    assert [lane.title for lane in window.shot.hands.values()] == ["contact_hand_l", "contact_hand_r"]

    controller.set_frame(0.0)
    corner = np.array([1.5, -0.9, TABLE_TOP])
    look_at(view, corner, pitch=0.9)
    click(view, pixel_of(view, corner))
    press(window, "G", "Y")
    point_at(view, pixel_of(view, corner + np.array([0, 0.8, 0])))
    click(view, pixel_of(view, corner + np.array([0, 0.8, 0])))
    settle(window)
    assert controller.project.terrain("House").object("Box").location[1] == pytest.approx(-0.5, abs=0.1)
    assert_intact(window)

    with answering(tmp_path / "box.gait"):
        press(window, "Ctrl+S")
    again = window_for()
    with answering(tmp_path / "box.gait"):
        press(again, "Ctrl+O")
    qtbot.waitUntil(lambda: bool(again.controller.project.terrains), timeout=60_000)
    settle(again)
    assert_intact(again)

    for _ in range(4):
        controller.undo()
    assert not controller.walk.layers and len(controller.project.path("Path").points) == 4


def test_reach_for_a_point_and_edit_the_hold_in_its_lane(window_for):
    window = window_for(shot((0, 0), (0, -1, {"pause": 6.0})))
    controller, view, panel = window.controller, window.viewport, window.show_panel("Layers")
    controller.set_frame(80.0)
    settle(window)
    click(panel.findChild(QToolButton, "hand.reach"))
    settle(window)
    place = np.array(controller.walk.layers[0].target)
    look_at(view, place)
    drag(view, pixel_of(view, place), (10, -25))
    settle(window)
    moved = controller.walk.layers[0].target
    assert np.linalg.norm(moved - place) > 0.05
    assert places(controller.preview, "hand_r")[100, 0] == pytest.approx(moved, abs=1e-3)

    elbow = places(controller.preview, "lowerarm_r")[80, 0]
    view.state.select(targets=["hand_r"])
    [(_, diamond)] = next(each for each in view._overlays if hasattr(each, "_knees"))._knees(view.moment()).values()
    drag(view, pixel_of(view, diamond), (0, -40))
    settle(window)
    turned = places(controller.preview, "lowerarm_r", "hand_r")[80]
    assert controller.walk.layers[0].hand.elbow > 0.05 and turned[0, 2] > elbow[2]
    assert turned[1] == pytest.approx(moved, abs=1e-3)

    lane = window.shot.hands["r"]

    def at(frame):
        return window.shot.mapFromScene(lane.mapViewToScene(QPointF(frame, 0.5)))

    point_at(window.shot.viewport(), at(124))
    drag(window.shot.viewport(), at(125), ((at(155) - at(125)).x(), 0))
    settle(window)
    assert controller.preview.hands.effectors["hand_ik_r"].spans.tolist() == [[80, pytest.approx(155, abs=1)]]
    click(window.shot.viewport(), at(110))
    press(window, "1")
    settle(window)
    assert len(controller.preview.hands.effectors["hand_ik_r"].spans) == 2


def test_a_click_on_a_finger_picks_the_hand_and_the_arm_follows_it(window_for, shared_data):
    from gaitstudio import load, step

    window = window_for(step(load(shared_data / "gltf" / "m2m_sintel.glb"), [(0, 0), (0, -2)])[0])
    controller, view = window.controller, window.viewport
    rig, arm = controller.project.rig, controller.project.rig.arms[1]
    controller.set_frame(20.0)
    before = view.moment().world[:, :3, 3].copy()
    finger = before[list(arm.fingers["middle"][:2])].mean(axis=0)
    look_at(view, finger, 1.5)
    click(view, pixel_of(view, finger))
    assert controller.session.selection.targets == {rig.skeleton.names[arm.hand]}

    press(window, "G", "Z")
    click(view, pixel_of(view, finger + np.array([0, 0, 0.2])))
    press(window, "I")
    settle(window)
    after = world_positions(rig.skeleton, controller.preview.motion)[20]
    assert after[arm.hand] - before[arm.hand] == pytest.approx([0, 0, 0.2], abs=0.02)
    lengths = [np.linalg.norm(np.diff(each[list(arm.chain)], axis=0), axis=1) for each in (before, after)]
    assert lengths[0] == pytest.approx(lengths[1]) and len(controller.walk.layers) == 1
