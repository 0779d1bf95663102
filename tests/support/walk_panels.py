"""Working the side panels with real events, on the sample biped."""

from PySide6.QtWidgets import QAbstractButton, QApplication

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.panels import walk_actions
from tests.support.real_input import click, press, type_text
from tests.support.small_projects import walking_biped


def open_panel(show, kind, project=None):
    """The panel, with the status line's messages in `panel.said`."""
    controller = Controller(project or walking_biped())
    panel = kind(controller)
    walk_actions.install(controller, panel)
    panel.said = []
    controller.message.connect(panel.said.append)
    return show(panel, controller, size=(300, 1000))


def push(panel, name):
    """Click the visible button with that action id or title."""
    (button,) = [button for button in panel.findChildren(QAbstractButton, name) if button.isVisible()]
    click(
        button,
        button.rect().center()
        if button.width() < 40
        else button.rect().adjusted(0, 0, 16 - button.width(), 0).center(),
    )
    settle(panel)


def enter(panel, field, text):
    field = panel.field(field) if isinstance(field, str) else field
    click(field)
    press(field, "Backspace")
    type_text(field, text)
    press(field, "Return")
    settle(panel)


def pick(panel, label, title):
    box = panel.field(label)
    box.showPopup()
    row = box.model().index(box.findText(title), 0)
    assert row.isValid(), f"{label} does not offer {title}"
    box.view().setCurrentIndex(row)
    press(box, "Return")
    settle(panel)


def settle(panel):
    panel.controller.wait()
    for _ in range(3):  # a row that changes size moves the nested layouts one level at a time
        QApplication.processEvents()
