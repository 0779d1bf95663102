"""Choosing the Blender or the Maya keymap, and changing single shortcuts."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QKeySequenceEdit,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.ui.native_keys import native_text
from gaitstudio.ui.settings import settings
from gaitstudio.ui.shortcuts import same_keys
from gaitstudio.ui.widgets.buttons import dialog_button
from gaitstudio.ui.widgets.dialogs import plain_label

KEYMAPS = ("blender", "maya")
SCOPE_TITLES = {
    Scope.WINDOW: "Anywhere",
    Scope.EDITORS: "Dope sheet and graph",
    Scope.DOPE_SHEET: "Dope sheet",
    Scope.GRAPH: "Graph",
    Scope.SHOT: "Shot lanes",
    Scope.VIEWPORT: "Viewport",
}
_SEPARATOR = "\t"  # no key is spelled with one


def install_keymaps(controller: Controller, window: QWidget) -> None:
    """Restore the user's keys, and add the actions that change them."""
    store = settings()
    store.beginGroup("shortcuts")
    for entry in store.allKeys():
        keymap, _, action_id = entry.partition("/")
        controller.actions.custom_keys[keymap, action_id] = tuple(
            filter(None, str(store.value(entry)).split(_SEPARATOR))
        )
    if (chosen := settings().value("keymap")) in KEYMAPS:
        controller.set_session(keymap=chosen)
    for keymap in KEYMAPS:
        controller.actions.add(
            Action(
                f"edit.keymap.{keymap}",
                f"{keymap.title()} Keys and Navigation",
                partial(_choose_keymap, controller, keymap),
                menu="Edit",
                section="keys",
                checked=partial(lambda name: controller.session.keymap == name, keymap),
            )
        )
    open_editor = lambda: ShortcutEditor(controller, window).open()  # noqa: E731
    controller.actions.add(Action("edit.shortcuts", "Shortcuts…", open_editor, "Edit", "keys"))


def _choose_keymap(controller: Controller, keymap: str) -> None:
    settings().setValue("keymap", keymap)
    controller.set_session(keymap=keymap)


def _set_keys(controller: Controller, action: Action, keys: tuple[str, ...]) -> None:
    keymap = controller.session.keymap
    entry = f"shortcuts/{keymap}/{action.id}"
    if keys == action.default_keys(keymap):
        controller.actions.custom_keys.pop((keymap, action.id), None)
        settings().remove(entry)
    else:
        controller.actions.custom_keys[keymap, action.id] = keys
        settings().setValue(entry, _SEPARATOR.join(keys))


def bind(controller: Controller, action: Action, keys: tuple[str, ...]) -> list[Action]:
    """Give the action these keys, taking them from any other in its scope. Returns those that lost one."""
    losers = []
    for other in controller.actions:
        held = controller.actions.keys_of(other, controller.session.keymap)
        kept = tuple(each for each in held if not any(same_keys(each, wanted) for wanted in keys))
        if other is not action and other.scope == action.scope and kept != held:
            _set_keys(controller, other, kept)
            losers.append(other)
    _set_keys(controller, action, keys)
    controller.actions.changed.emit()
    return losers


class ShortcutEditor(QDialog):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller = controller
        self._actions = sorted(controller.actions, key=lambda action: (not action.menu, action.menu))
        self.setWindowTitle("Shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 520)
        self.filter = QLineEdit(placeholderText="Filter by name or key", clearButtonEnabled=True)
        self.keymap = QComboBox()
        self.keymap.addItems([f"{name.title()} keymap" for name in KEYMAPS])
        self.keymap.setCurrentIndex(KEYMAPS.index(controller.session.keymap))
        self.table = QTreeWidget()
        self.table.setHeaderLabels(["Command", "Where", "Keys"])
        self.table.setRootIsDecorated(False)
        self.table.setColumnWidth(0, 360)
        self.table.setColumnWidth(1, 150)
        self._rows = [
            QTreeWidgetItem(self.table, [each.full_title, SCOPE_TITLES[each.scope]]) for each in self._actions
        ]
        self.recorder = QKeySequenceEdit()
        self.recorder.setMaximumSequenceLength(1)
        self.note = plain_label("Pick a command, click the field and press its new keys.", dim=True, wrap=True)
        self._lay_out()
        self.filter.textChanged.connect(self._refresh)
        self.keymap.activated.connect(self._choose_keymap)
        self.table.itemDoubleClicked.connect(lambda: self.recorder.setFocus())
        self.recorder.editingFinished.connect(self._record)
        self._refresh()

    def _lay_out(self) -> None:
        top, bottom, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.filter, 1)
        top.addWidget(self.keymap)
        bottom.addWidget(self.recorder, 1)
        for title, run in (
            ("Clear", lambda: self._bind(())),
            ("Reset", lambda: self._bind(None)),
            ("Reset All", self._reset_all),
            ("Close", self.accept),
        ):
            bottom.addWidget(dialog_button(title, run))
        layout.addLayout(top)
        layout.addWidget(self.table)
        layout.addWidget(self.note)
        layout.addLayout(bottom)

    def _choose_keymap(self, index: int) -> None:
        _choose_keymap(self._controller, KEYMAPS[index])
        self._refresh()

    def _record(self) -> None:
        if keys := self.recorder.keySequence().toString():
            self.recorder.clear()
            self._bind((keys,))
            self.table.setFocus()

    def _bind(self, keys: tuple[str, ...] | None) -> None:
        if (row := self.table.currentItem()) is None:
            return
        action, keymap = self._actions[self.table.indexOfTopLevelItem(row)], self._controller.session.keymap
        losers = bind(self._controller, action, action.default_keys(keymap) if keys is None else keys)
        self.note.setText(f"Taken from {', '.join(each.full_title for each in losers)}." if losers else "Changed.")
        self._refresh()

    def _reset_all(self) -> None:
        for action in self._actions:
            _set_keys(self._controller, action, action.default_keys(self._controller.session.keymap))
        self._controller.actions.changed.emit()
        self._refresh()

    def _refresh(self) -> None:
        actions, keymap = self._controller.actions, self._controller.session.keymap
        words = self.filter.text().casefold().split()
        for action, row in zip(self._actions, self._rows, strict=True):
            row.setText(2, ",  ".join(dict.fromkeys(map(native_text, actions.keys_of(action, keymap)))))
            font = row.font(2)
            font.setBold((keymap, action.id) in actions.custom_keys)
            row.setFont(2, font)
            row.setHidden(not all(word in f"{row.text(0)} {row.text(2)}".casefold() for word in words))
