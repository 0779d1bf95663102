"""Every name in the project is markup, and every part of the window is searched for one that Qt would interpret."""

import re
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLabel, QMenu, QWidget

from gaitstudio.edits.clips import add_marker
from gaitstudio.edits.items import rename
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.references import Kind, items_of
from gaitstudio.rig.recognition.legs import recognise
from gaitstudio.ui.window.side_tabs import PANELS

MARKUP = "<b>a&z</b>"
DIALOGS = ("file.export", "clip.settings", "contacts.bake_many", "contacts.clean", "channel.add")


def marked_project():
    project = open_file(biped_file()).project
    skeleton = replace(project.rig.skeleton, names=tuple(MARKUP + name for name in project.rig.skeleton.names))
    walk = project.clip("Walk")
    walk = add_marker(replace(walk, curves={MARKUP + name: curve for name, curve in walk.curves.items()}), 3)
    rig = recognise(skeleton, project.rig.skin, [walk])
    rig = replace(rig, legs=tuple(replace(leg, curve=MARKUP + leg.curve) for leg in rig.legs))
    project, _ = add_unpack_walk(project.with_character(rig=rig, clips={"Walk": walk}), "Walk")
    for kind in Kind:
        for name in list(items_of(project, kind)):
            project = rename(project, kind, name, MARKUP + name)
    return project


def tips_of(view):
    model = view.model()
    parents = [view.rootIndex()] if model else []
    while parents:
        parent = parents.pop()
        for row in range(model.rowCount(parent)):
            parents += [model.index(row, 0, parent)] if view.inherits("QTreeView") else []
            for column in range(10):
                if (index := model.index(row, column, parent)).isValid():
                    yield index.data(Qt.ItemDataRole.ToolTipRole) or ""


def interpreted(window):
    """The texts that would not be shown as they are."""
    rich, underlined = [], []
    for menu in window.menus.values():
        menu.aboutToShow.emit()
    for widget in window.findChildren(QWidget):
        rich.append(widget.toolTip())
        if isinstance(widget, QLabel) and widget.textFormat() != Qt.TextFormat.PlainText:
            rich.append(widget.text())
        elif isinstance(widget, QAbstractButton):
            underlined.append(widget.text())
        elif isinstance(widget, QMenu):
            underlined += [action.text() for action in widget.actions()]
        elif isinstance(widget, QAbstractItemView | QComboBox):
            rich += tips_of(widget.view() if isinstance(widget, QComboBox) else widget)
    rich += [action.toolTip() for action in window.findChildren(QAction)]
    return {text for text in rich if "<b>a" in text} | {text for text in underlined if re.search("a&z", text)}


def test_no_label_tooltip_button_or_menu_takes_a_name_for_markup(window_for):
    window = window_for(marked_project())
    controller, found = window.controller, set()
    for show in (lambda: None, lambda: controller.run("walk.bake"), lambda: controller.show_clip(MARKUP + "Walk")):
        show()
        controller.wait()
        controller.run("key.select.all")
        controller.select(targets=frozenset([MARKUP + "foot_l"]))
        for title in PANELS:
            window.show_panel(title)
            QApplication.processEvents()
            found |= interpreted(window)
    for action in DIALOGS:
        assert controller.run(action)
        QApplication.processEvents()
        found |= interpreted(window)
        for dialog in QApplication.topLevelWidgets():
            if dialog is not window and dialog.isVisible():
                dialog.close()
    assert MARKUP in "".join(label.text() for label in window.findChildren(QLabel))
    assert not found
