from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from gaitstudio.controller.keys.channels import Switch
from gaitstudio.curves.build import make_curve
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.posing import Posing
from gaitstudio.ui.timeline.add_channel import AddChannelDialog
from tests.support import real_input
from tests.support.editor_hands import (
    CTRL,
    FRAMES,
    LEFT_ROW,
    LEFT_Y,
    LEFT_Z,
    RIGHT,
    RIGHT_ROW,
    RIGHT_Y,
    SHIFT,
    TURN,
    TURN_ROW,
    Hands,
    small_cycle,
)


@pytest.fixture(scope="module")
def rig():
    from gaitstudio.jobs.samples import open_biped

    return open_biped().rig


def labels(hands):
    return [row.label for row in hands.editors.editing.channels.rows]


def click_switch(hands, label, switch):
    hands.click_row(label, x=hands.editors.tree.switch_rect(switch, 0).center().x())


def test_feet_come_first_then_the_body_then_collapsed_joints(show, rig):
    joint, key = rig.skeleton.names[2], make_curve([0], [0])
    names = [f"{joint}.rotation.x", f"{joint}.location.x", "contact_l", TURN]
    names += [f"{leg.control}.{part}.z" for leg in rig.legs[::-1] for part in ("rotation", "location")]
    hands = Hands.on(show, Clip("Clip", dict.fromkeys(names, key), 0, 10), rig=rig)
    feet = [f"{leg.control} > {part}" for part in ("location", "rotation") for leg in rig.legs]
    assert labels(hands) == ["Summary", *feet, TURN_ROW, "contact_l", joint]
    hands.click_row(joint, SHIFT, x=8)
    assert labels(hands)[-4:] == ["location", "X location", "rotation", "X rotation"]


def test_an_expanded_row_lets_one_axis_be_edited_alone(hands):
    hands.click_row(LEFT_ROW, x=8)
    hands.drag(hands.cell("Z location", 18), hands.cell("Z location", 20))
    assert (hands.frames(LEFT_Y), hands.frames(LEFT_Z)[3]) == (FRAMES, 20)
    hands.click_row(LEFT_ROW, x=8)
    assert "Z location" not in labels(hands)


def test_rows_are_highlighted_singly_with_ctrl_and_in_ranges_with_shift(hands):
    def highlighted():
        return hands.controller.session.selection.channels

    hands.click_row(LEFT_ROW)
    hands.click_row(TURN_ROW, CTRL)
    assert highlighted() == {LEFT_Y, LEFT_Z, TURN}
    hands.click_row(RIGHT_ROW, SHIFT)
    assert highlighted() == {RIGHT_Y, TURN}


def test_commands_leave_alone_what_the_search_hides(hands):
    hands.press("A", "Ctrl+F")
    hands.type("ik_r loc")
    assert labels(hands) == ["Summary", RIGHT_ROW]
    hands.press("Return", "2")
    assert hands.curve(RIGHT_Y).types.tolist() == [1] * 4
    assert not hands.curve(TURN).types.any()
    hands.press("Ctrl+F", "Esc")
    assert len(labels(hands)) == 4


def test_selected_joints_only_follows_the_viewports_selection(hands):
    hands.click_button("channel.only_selected")
    assert labels(hands) == []
    hands.controller.select(targets=frozenset({"body_control", "foot_ik_r"}))
    hands.click_row(TURN_ROW)
    assert labels(hands) == ["Summary", RIGHT_ROW, TURN_ROW]


def test_mute_is_an_undo_step(hands):
    click_switch(hands, LEFT_ROW, Switch.MUTE)
    assert hands.controller.clip.muted == {LEFT_Y, LEFT_Z}
    hands.press("Ctrl+Z")
    assert not hands.controller.clip.muted


def test_a_locked_channel_refuses_with_a_word_and_the_others_still_move(hands):
    click_switch(hands, RIGHT_ROW, Switch.LOCK)
    hands.drag(hands.cell(RIGHT_ROW, 8), hands.cell(RIGHT_ROW, 11))
    hands.press("X")
    assert hands.steps() == ["Lock Channels"]
    assert len(hands.messages) == 2
    assert all(f"{RIGHT_Y} is locked" in message for message in hands.messages)
    hands.drag(hands.cell("Summary", 24), hands.cell("Summary", 22))
    assert (hands.frames(RIGHT_Y)[-1], hands.frames(TURN)[-1]) == (24, 22)
    hands.press("Tab")
    assert not hands.controller.clip.locked


def test_solo_puts_the_other_channels_keys_out_of_reach(hands):
    click_switch(hands, RIGHT_ROW, Switch.SOLO)
    hands.press("A")
    assert hands.selected() == {RIGHT_Y: [0, 8, 16, 24]}
    hands.press("Alt+H")
    hands.click_row(LEFT_ROW)
    hands.press("H", "A")
    assert set(hands.selected()) == {RIGHT_Y, TURN}
    assert hands.untouched()


def test_the_context_menu_deletes_a_rows_channels(hands):
    hands.click_row(RIGHT_ROW, button=RIGHT)
    hands.choose("Delete Channels")
    assert set(hands.controller.clip.curves) == {LEFT_Y, LEFT_Z, TURN}


def test_the_dope_sheet_scrolls_with_the_tree_and_shows_a_joint_picked_in_the_viewport(show):
    clip = Clip("Long", {f"c{index}.location.x": make_curve([index % 20], [0]) for index in range(80)}, 0, 20)
    hands = Hands.on(show, clip)
    hands.wheel(QPointF(50, 50), -3, widget=hands.editors.tree)
    assert hands.row_y("Summary") < 0
    hands.click(hands.cell("c15 > location", 15))
    assert hands.selected() == {"c15.location.x": [15]}
    hands.controller.select(targets=frozenset({"c70"}))
    assert 0 < hands.row_y("c70 > location") < hands.editors.tree.height()


def add_by_dialog(hands, name, parts):
    hands.press("Shift+A")
    hands.choose("Add Control or Channel…")
    dialog = hands.editors.findChild(AddChannelDialog)
    real_input.click(dialog.name.lineEdit())  # focus that arrives late would select the first letter
    dialog.name.lineEdit().selectAll()
    real_input.type_text(dialog, name)
    for part, box in dialog.parts.items():
        if box.isChecked() != (part in parts):
            real_input.click(box, QPointF(6, box.height() / 2))
    real_input.press(dialog, "Return")
    QApplication.processEvents()
    return dialog


@pytest.mark.parametrize(
    ("parts", "added"), [(["location"], [f"tail.location.{axis}" for axis in "xyz"]), ([], ["tail"])]
)
def test_adding_a_control_or_a_plain_channel_keys_it_at_the_playhead(hands, parts, added):
    hands.scrub(5)
    add_by_dialog(hands, "tail", parts)
    assert hands.selected() == {name: [5] for name in added}
    assert hands.steps() == ["Add Channels"]


def test_a_channel_needs_a_name(hands):
    dialog = add_by_dialog(hands, " ", ["location"])
    assert "needs a name" in dialog.note.text()
    real_input.press(dialog, "Esc")
    assert hands.untouched()


def test_a_characters_new_controls_leave_it_standing(show, rig):
    hands = Hands.on(show, Clip("Empty", end=24), rig=rig)
    rest = Posing(rig.skeleton, solve_clip(rig, hands.controller.clip, np.zeros(1)))
    hands.press("Shift+A")
    hands.choose("Add Foot and Body Controls")
    assert list(hands.controller.clip.parts) == [*(leg.control for leg in rig.legs), "body_control"]
    posed = Posing(rig.skeleton, solve_clip(rig, hands.controller.clip, np.zeros(1)))
    for joint in (rig.body, *(leg.foot for leg in rig.legs)):
        assert posed.world(joint).position == pytest.approx(rest.world(joint).position, abs=0.03)


def test_a_path_clip_is_offered_the_root_control(show):
    hands = Hands.on(show, replace(small_cycle(), curves={}, role=ClipRole.PATH))
    hands.press("Shift+A")
    hands.choose("Add Root Control")
    assert list(hands.controller.clip.parts) == ["root_control"]
