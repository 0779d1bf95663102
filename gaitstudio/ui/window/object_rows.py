"""The outliner's rows for the objects of each set. They are made when a set's row is first opened."""

from collections.abc import Callable, Sequence
from functools import cache

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from gaitstudio.controller import set_objects
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.set_objects import OBJECT_ACTIONS, ROLE_ACTIONS, ROLE_LOOKS
from gaitstudio.model.terrain import Role, Terrain
from gaitstudio.ui import theme
from gaitstudio.ui.icons import icon
from gaitstudio.ui.viewport import colours
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import action_menu

DOT_PIXELS = 20  # from a row's left, within which a click is on its dot
_OBJECT = Qt.ItemDataRole.UserRole


@cache
def _dot(role: Role) -> QIcon:
    picture = QPixmap(56, 56)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.ROLES[role]))
        painter.drawEllipse(10, 10, 36, 36)
    return QIcon(picture)


class ObjectRows:
    """`picked` is called when one of them has been clicked."""

    def __init__(
        self, controller: Controller, tree: QTreeWidget, picked: Callable[[], None], pressed_at: Callable[[], QPoint]
    ) -> None:
        self._controller, self._tree, self._picked = controller, tree, picked
        self._pressed_at = pressed_at
        self._parents: dict[str, QTreeWidgetItem] = {}
        self._filled: dict[str, list[tuple[str, Role, bool]]] = {}
        self._opened: set[str] = set()
        self._words: Sequence[str] = ()
        self._chosen = controller.session.selection.objects
        self._busy = False
        tree.itemExpanded.connect(self.refresh)
        tree.itemClicked.connect(self._click)
        tree.itemChanged.connect(self._renamed)
        tree.itemDoubleClicked.connect(lambda row: tree.editItem(row) if self.object_of(row) else None)
        tree.currentItemChanged.connect(self._choose)

    @staticmethod
    def object_of(row: QTreeWidgetItem | None) -> tuple[str, str] | None:
        """The names of a row's terrain and object."""
        names = row.data(0, _OBJECT) if row is not None else None
        return (names[0], names[1]) if names else None

    def row(self, terrain: str, name: str) -> QTreeWidgetItem | None:
        return self._parents[terrain].child(self._controller.project.terrain(terrain).index(name))

    def detach(self) -> None:
        """Before the terrains' rows are made anew."""
        self._opened = {name for name, parent in self._parents.items() if parent.isExpanded()}
        self._parents, self._filled = {}, {}

    def attach(self, parents: dict[str, QTreeWidgetItem]) -> None:
        self._parents = parents
        for name, parent in parents.items():
            parent.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            parent.setExpanded(name in self._opened)

    def filter(self, words: Sequence[str]) -> None:
        self._words = words
        self.refresh()
        for parent in self._parents.values():
            rows = filter(None, map(parent.child, range(parent.childCount())))
            if any([self._show_if_it_matches(row) for row in rows]) and words:  # noqa: C419 (each row is to be set)
                parent.setHidden(False)
                parent.setExpanded(True)

    def refresh(self, *_: object) -> None:
        if self._busy:
            return
        self._busy, project, chosen = True, self._controller.project, self._controller.session.selection.objects
        for name, parent in self._parents.items():
            if name in project.terrains and (parent.isExpanded() or self._words or name in self._filled):
                self._fill(parent, project.terrains[name])
        current = self.object_of(self._tree.currentItem())
        if chosen and current not in chosen and (chosen != self._chosen or current is None):
            terrain, name = min(chosen)
            if terrain in self._filled and self._parents[terrain].isExpanded() and (row := self.row(terrain, name)):
                self._tree.setCurrentItem(row)
        self._busy, self._chosen = False, chosen

    def open_menu(self, row: QTreeWidgetItem, place: QPoint, entries: Sequence[str | None] = OBJECT_ACTIONS) -> None:
        if self.object_of(row) not in self._controller.session.selection.objects:
            self._choose(row)
        menu = action_menu(self._controller, tuple(entries), self._tree)
        menu.aboutToShow.disconnect()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if entries is OBJECT_ACTIONS:
            menu.addAction(icon("rename"), "Rename", lambda: self._tree.editItem(self._tree.currentItem() or row))
        menu.popup(place)

    def _fill(self, parent: QTreeWidgetItem, terrain: Terrain) -> None:
        listed, before = (
            [(each.name, each.role, each.hidden) for each in terrain.objects],
            self._filled.get(terrain.name, []),
        )
        self._filled[terrain.name] = listed
        if len(listed) != len(before):
            before = []
            parent.takeChildren()
            parent.addChildren([QTreeWidgetItem() for _ in listed])
        for index, (name, role, hidden) in enumerate(listed):
            if (before and before[index] == listed[index]) or (row := parent.child(index)) is None:
                continue
            row.setFlags(row.flags() | Qt.ItemFlag.ItemIsEditable)
            row.setData(0, _OBJECT, (terrain.name, name))
            row.setText(0, name)
            row.setIcon(0, _dot(role))
            row.setForeground(0, theme.colour(theme.TEXT_DIM if hidden else theme.TEXT))
            tip = f"{name}\n{ROLE_LOOKS[role][0]}{', hidden' * hidden}. Click the dot to change its role."
            row.setToolTip(0, dialogs.plain_tip(tip))
            self._show_if_it_matches(row)

    def _show_if_it_matches(self, row: QTreeWidgetItem) -> bool:
        row.setHidden(not all(word in row.text(0).casefold() for word in self._words))
        return not row.isHidden()

    def _choose(self, row: QTreeWidgetItem | None) -> None:
        if not self._busy and (names := self.object_of(row)):
            set_objects.choose(self._controller, names[0], names[1:])

    def _click(self, row: QTreeWidgetItem) -> None:
        if self.object_of(row):
            self._choose(row)
            self._picked()
            pointer = self._pressed_at()
            if 0 <= pointer.x() - self._tree.visualItemRect(row).left() < DOT_PIXELS:
                self.open_menu(row, self._tree.viewport().mapToGlobal(pointer), ROLE_ACTIONS)

    def _renamed(self, row: QTreeWidgetItem) -> None:
        if not self._busy and (names := self.object_of(row)) and (typed := row.text(0)) != names[1]:
            row.setText(0, names[1])
            QTimer.singleShot(0, self._tree, lambda: set_objects.rename(self._controller, *names, typed))
