"""The table of groups: a row for each leg and a column for each group, in the order of their turns."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from gaitstudio.controller.controller import Controller
from gaitstudio.edits.stepping import set_group
from gaitstudio.engines.stepper.rules import group_numbers
from gaitstudio.ui import theme
from gaitstudio.ui.stepping.shown import stepped_walk

ROW_PIXELS = 18
MARK = "\N{BLACK CIRCLE}"


class GroupTable(QTableWidget):
    """A click, or Space, puts a leg in a group. The last column is empty, to start a new one."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._groups: dict[str, int] = {}
        self.setAccessibleName("Leg groups")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QHeaderView::section { padding: 0 4px; } QTableView::item { padding: 0; }")
        for header, mode in (
            (self.horizontalHeader(), QHeaderView.ResizeMode.Stretch),
            (self.verticalHeader(), QHeaderView.ResizeMode.Fixed),
        ):
            header.setMinimumSectionSize(8)
            header.setSectionResizeMode(mode)
            header.setSectionsClickable(False)
        self.horizontalHeader().setFixedHeight(ROW_PIXELS)
        self.verticalHeader().setDefaultSectionSize(ROW_PIXELS)
        self.cellClicked.connect(self._choose)

    def refresh(self) -> None:
        walk = stepped_walk(self._controller)
        groups = group_numbers(self._controller.project.rig, walk.step) if walk else {}
        if list(groups.items()) == list(self._groups.items()):
            return
        self._groups, used = groups, max(groups.values(), default=0)
        columns = used + (len(set(groups.values()) - {0}) < len(groups))
        self.setRowCount(len(groups))
        self.setColumnCount(columns)
        self.setVerticalHeaderLabels(list(groups))
        self.setHorizontalHeaderLabels([str(group) if group <= used else "+" for group in range(1, columns + 1)])
        for row, group in enumerate(groups.values()):
            for column in range(columns):
                item = QTableWidgetItem(MARK if column + 1 == group else "")
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                item.setForeground(theme.colour(theme.leg_colour(column)))
                self.setItem(row, column, item)
        self.setFixedHeight(ROW_PIXELS * (len(groups) + 1) + 2 * self.frameWidth())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.currentRow() >= 0:
            self._choose(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int, column: int) -> None:
        if walk := stepped_walk(self._controller):
            leg = list(self._groups)[row]
            self._controller.edit("Set leg group", lambda project: set_group(project, walk.name, leg, column + 1))
