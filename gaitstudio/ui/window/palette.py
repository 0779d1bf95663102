"""Finds any action by name and runs it."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.ui import theme
from gaitstudio.ui.widgets.actions import keys_text
from gaitstudio.ui.widgets.dialogs import plain_tip

_KEYS_WIDTH = 124  # pixels, enough for Ctrl+Shift+Space


def matching(actions: list[Action], query: str) -> list[Action]:
    """The actions that hold every word: usable ones first, and among them those whose own title matches best."""
    query = query.casefold().strip()

    def holds(text: str) -> bool:
        return all(word in text.casefold() for word in query.split())

    def rank(action: Action) -> tuple[bool, ...]:
        title = action.title.casefold()
        return action.enabled(), title == query, title.startswith(query), holds(title), holds(action.full_title)

    return sorted((each for each in actions if holds(f"{each.full_title} {each.tip}")), key=rank, reverse=True)


class Palette(QFrame):
    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._controller = controller
        self._found: list[Action] = []
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setObjectName("palette")
        self.query = QLineEdit(placeholderText="Type the name of a command")
        self.results = QTreeWidget()
        self.results.setColumnCount(2)
        self.results.setHeaderHidden(True)
        self.results.setRootIsDecorated(False)
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.header().setStretchLastSection(False)
        self.results.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.results.header().resizeSection(1, _KEYS_WIDTH)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.addWidget(self.query)
        layout.addWidget(self.results)
        self.query.textChanged.connect(self._search)
        self.results.itemClicked.connect(self._run)
        self.resize(520, 360)
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 60)))
        self._search("")
        self.query.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.results.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run(self.results.currentItem())
        elif event.key() == Qt.Key.Key_Escape:
            self.close()
        event.accept()  # or the window would take it for a shortcut

    def _search(self, query: str) -> None:
        self._found = matching(list(self._controller.actions), query)
        self.results.clear()
        for action in self._found:
            row = QTreeWidgetItem(self.results, [action.full_title, keys_text(self._controller, action)])
            row.setToolTip(0, plain_tip(action.tip))
            row.setForeground(1, theme.colour(theme.TEXT_DIM))
            row.setDisabled(not action.enabled())
        if first := self.results.topLevelItem(0):
            self.results.setCurrentItem(first)
        else:
            QTreeWidgetItem(self.results, ["No command has those words."]).setDisabled(True)

    def _run(self, row: QTreeWidgetItem | None) -> None:
        if row is not None and not row.isDisabled():
            controller, action = self._controller, self._found[self.results.indexOfTopLevelItem(row)]
            self.close()
            controller.run(action.id)
