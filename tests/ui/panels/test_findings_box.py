from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QCheckBox

from tests.journeys.test_a_shot import settle
from tests.support.real_input import click
from tests.support.shots import straight


def test_a_finding_leaves_the_setting_that_caused_it_under_the_pointer(window_for):
    window = window_for(straight(1.0, 4.0))
    panel = window.show_panel("Unpack")
    settle(window)
    box = next(each for each in panel.findChildren(QCheckBox) if each.text() == "Prevent slip")
    place, count = box.mapTo(window, QPoint()), panel.warnings.count()
    click(box, QPoint(8, 8))
    settle(window)
    assert panel.warnings.count() > count and box.mapTo(window, QPoint()) == place
