from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton

import gaitstudio as gs
from gaitstudio.edits.keys import set_keys
from gaitstudio.model.project import Project
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.ui.panels.rig import RigPanel
from gaitstudio.ui.widgets import dialogs
from tests.support.real_input import click
from tests.support.small_projects import in_cycle, walking_biped
from tests.support.walk_panels import enter, open_panel, pick, push, settle


@pytest.fixture
def panel(show):
    return open_panel(show, RigPanel)


def listed(panel):
    rows = (panel.legs.topLevelItem(row) for row in range(panel.legs.topLevelItemCount()))
    return [[row.text(column) for column in range(3)] for row in rows]


def choose_leg(panel, row):
    click(panel.legs.viewport(), panel.legs.visualItemRect(panel.legs.topLevelItem(row)).center())


def pick_joint(panel, name):
    panel.controller.select(targets=frozenset([name]))


def test_it_shows_what_was_found(panel):
    assert listed(panel) == [["l", "thigh_l", "foot_l"], ["r", "thigh_r", "foot_r"]]
    assert [panel.field(label).currentText() for label in ("Body", "Root", "Unit", "Up axis")] == [
        "pelvis",
        "root",
        "m",
        "Y",
    ]
    choose_leg(panel, 1)
    assert panel.field("Foot").currentText() == "foot_r"


def test_without_a_character_it_says_what_to_do(show):
    assert not open_panel(show, RigPanel, Project()).legs.isVisible()


def test_a_removed_leg_can_be_added_again_from_the_picked_joint(panel):
    controller = in_cycle(panel.controller)
    push(panel, "Remove Leg")
    assert listed(panel) == [["r", "thigh_r", "foot_r"]]
    assert "foot_ik_l" not in controller.clip.parts
    push(panel, "Add Leg")
    assert controller.history.position == 1
    pick_joint(panel, "foot_l")
    push(panel, "Add Leg")
    assert controller.project.rig.legs == walking_biped().rig.legs
    assert controller.preview.feet == ("foot_ik_l", "foot_ik_r")


def test_a_leg_can_be_added_from_the_list(panel):
    pick(panel, "Add a leg at", "hand_l")
    assert listed(panel)[-1][2] == panel.field("Foot").currentText() == "hand_l"


def test_a_legs_foot_and_segments_can_be_corrected(panel):
    choose_leg(panel, 1)
    pick(panel, "Foot", "ball_r")
    pick(panel, "Segments", "3")
    rig = panel.controller.project.rig
    assert [rig.skeleton.names[joint] for joint in (*rig.legs[1].chain, rig.legs[1].foot)] == [
        "thigh_r",
        "calf_r",
        "foot_r",
        "ball_r",
    ]
    assert rig.legs[1].control == "foot_ik_r"
    assert panel.controller.preview.worst_slide < 0.001


@pytest.mark.parametrize(
    ("button", "joint", "word"),
    [
        ("Add Leg", "ball_l", "part of the leg l"),
        ("Add Leg", "body_control", "carries the body"),
        ("Set Foot", "foot_ik_r", "part of the leg r"),
        ("Set Body", "calf_l", "part of the leg l"),
        ("Set Root", "head", "not above the body"),
    ],
)
def test_a_joint_that_cannot_serve_is_refused(panel, button, joint, word):
    pick_joint(panel, joint)
    push(panel, button)
    assert word in panel.said[-1]
    assert panel.controller.project is walking_biped()


def test_root_and_facing_can_be_corrected(panel):
    pick(panel, "Root", "None: a virtual root")
    enter(panel, "Forward", "270")
    assert panel.controller.project.rig.root is None
    assert panel.controller.project.rig.forward == pytest.approx(-np.pi / 2)


def test_a_correction_keeps_a_cycle_that_was_edited(panel):
    in_cycle(panel.controller).edit_clip("Key", lambda clip: set_keys(clip, {"body_control.location.z": 0.9}, 5))
    edited = panel.controller.clip
    pick(panel, "Root", "None: a virtual root")
    assert panel.controller.clip is edited
    assert "Analyse Again" in panel.said[-1]


@pytest.mark.parametrize("answer", [False, True])
def test_a_guessed_unit_is_marked_and_can_be_corrected(show, monkeypatch, answer):
    project = walking_biped()
    panel = open_panel(show, RigPanel, project.with_character(source=replace(project.source, guessed=True)))
    monkeypatch.setattr(dialogs, "confirm", lambda *_: answer)
    assert panel.field("Unit").currentText() == "m (guessed)"
    pick(panel, "Unit", "dm")
    assert panel.field("Unit").currentText() == ("dm" if answer else "m (guessed)")
    assert panel.controller.project.rig.leg_length == pytest.approx(project.rig.leg_length * (0.1 if answer else 1))


def arm_rows(panel, side):
    for heading in panel.findChildren(QAbstractButton):
        if heading.text().strip() == f"{side} arm" and not panel.field(f"{side} shoulder").isVisible():
            click(heading)
            settle(panel)
    return [panel.field(f"{side} {part}").currentText() for part in ("clavicle", "shoulder", "elbow", "wrist")]


def test_an_arm_can_be_corrected_undone_and_saved(panel, tmp_path):
    found = ["clavicle_l", "upperarm_l", "lowerarm_l", "hand_l"]
    assert arm_rows(panel, "Left") == found
    pick(panel, "Left wrist", "None")
    pick(panel, "Left clavicle", "None")
    assert arm_rows(panel, "Left") == ["None", "upperarm_l", "lowerarm_l", "None"]
    gs.save(panel.controller.project, tmp_path / "arm.gait")
    assert len(body_parts(gs.load(tmp_path / "arm.gait").rig).arms[0].joints) == 2
    pick(panel, "Left shoulder", "None")
    pick(panel, "Left shoulder", "upperarm_l")
    assert arm_rows(panel, "Left") == found
    for _ in range(4):
        panel.controller.undo()
    assert panel.controller.project.rig.arms == walking_biped().rig.arms


@pytest.mark.parametrize(("joint", "words"), [("calf_l", "part of the leg l"), ("pelvis", "part of the")])
def test_a_joint_outside_the_arms_is_no_shoulder(panel, joint, words):
    arm_rows(panel, "Left")
    pick(panel, "Left shoulder", joint)
    assert words in panel.said[-1] and panel.controller.history.position == 0


def test_the_arms_can_change_sides(panel):
    assert [arm_rows(panel, side)[-1] for side in ("Left", "Right")] == ["hand_l", "hand_r"]
    pick(panel, "Left shoulder", "upperarm_r")
    pick(panel, "Right shoulder", "upperarm_l")
    assert [arm_rows(panel, side)[-1] for side in ("Left", "Right")] == ["hand_r", "hand_l"]
