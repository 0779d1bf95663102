"""Two different characters cross, one looks at the other; then save, reopen and export."""

import csv
import json
import struct

import numpy as np
import pytest

from gaitstudio.edits import paths
from gaitstudio.model.references import Kind
from gaitstudio.ui.export.scene_dialog import SceneExportDialog
from tests.support.answers import answering
from tests.support.company import alone, click_actor, click_row, find_command, joint_of, nearest_pass, settle
from tests.support.real_input import click, drop, press
from tests.support.shots import headings

KNIGHT = "kaykit_knight"


def test_a_scene(window_for, qtbot, tmp_path, shared_data):
    window = window_for(alone())
    controller, ann_alone = window.controller, window.controller.preview
    with answering("Add Actor"):
        drop(window, shared_data / "gltf" / f"{KNIGHT}.glb")
        qtbot.waitUntil(lambda: controller.project.active == KNIGHT, timeout=60_000)
    seconds = float(ann_alone.track.frames[-1] / ann_alone.track.fps)

    def across(path):
        return paths.set_arrival(paths.redrawn(path, [(-2, 0, 0), (2, 0, 0)]), 1, seconds)

    controller.edit("Cross", paths.on_path(controller.walk.path, across))
    solved = settle(window)
    ann = solved.performances["Ann"].preview
    assert nearest_pass(solved, "Ann", KNIGHT) > 0.5 and not solved.clashes
    assert ann.track.position[-1] == pytest.approx([0, -4, 0]) and ann.worst_slide < 1e-3

    controller.run("view.frame_path")
    click_actor(window, "Ann")
    assert controller.project.active == "Ann"
    find_command(window, "look at actor")
    looking = settle(window).performances["Ann"].preview
    assert (headings(looking, "head") - headings(ann, "head"))[40] < -10  # he comes from her right

    with answering(tmp_path / "meeting.gait"):
        press(window, "Ctrl+S")
    again = window_for()
    with answering(tmp_path / "meeting.gait"):
        press(again, "Ctrl+O")
    qtbot.waitUntil(lambda: len(again.controller.project.actors) == 2, timeout=60_000)
    settle(again)
    click_row(again, Kind.ACTOR, KNIGHT)
    for each in (window, again):
        each.controller.set_frame(70.0)
    for actor in ("Ann", KNIGHT):
        assert joint_of(again, actor, "head") == pytest.approx(joint_of(window, actor, "head"))

    press(again, "Ctrl+E")
    dialog = again.findChild(SceneExportDialog)
    dialog.contacts.setChecked(True)
    with answering(tmp_path / "meeting.glb"):
        click(dialog.export_button)
    content = (tmp_path / "meeting.glb").read_bytes()
    glb = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
    assert [glb["nodes"][top]["name"] for top in glb["scenes"][0]["nodes"]] == ["Ann", KNIGHT]
    with (tmp_path / "meeting.csv").open() as file:
        rows = list(csv.DictReader(file))
    held = np.array([float(row["Ann:contact_l"]) for row in rows])
    assert f"{KNIGHT}:contact_r" in rows[0] and np.array_equal(held, looking.planted[: len(held), 0])
