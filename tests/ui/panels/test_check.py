"""The verdict and the findings, in the real window."""

from dataclasses import replace

from PySide6.QtWidgets import QLabel, QListWidget

from gaitstudio.edits.walks import set_unpack
from tests.support.shots import WALK, one_cycle


def shown(window):
    window.controller.wait()
    verdicts = {"No faults found", "Not solved", "1 finding"}
    labels = {label.text() for label in window.findChildren(QLabel) if label.isVisible()}
    (findings,) = (each for each in window.findChildren(QListWidget, "Warnings") if each.isVisible())
    return labels & verdicts, [findings.item(row).text() for row in range(findings.count())]


def test_the_verdict_is_never_that_of_an_earlier_walk(window_for, qtbot):
    window = window_for(one_cycle((0, 0), (0, -3), (3, -3)))
    controller = window.controller
    qtbot.waitUntil(lambda: shown(window) == ({"No faults found"}, []))

    path = controller.project.path(controller.project.walk(WALK).path)
    controller.edit("Break", lambda project: project.with_path(replace(path, points=path.points[:1])))
    qtbot.waitUntil(lambda: shown(window) == ({"Not solved"}, [controller.preview_error]))

    controller.edit("Slip", lambda project: set_unpack(project.with_path(path), WALK, prevent_slip=False))
    qtbot.waitUntil(lambda: shown(window)[0] == {"1 finding"})
    assert "Prevent slip is off" in shown(window)[1][0]
