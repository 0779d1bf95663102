"""The read-only tables of the contact dialogs."""

from collections.abc import Sequence

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from gaitstudio.ui.widgets.dialogs import plain_tip


def result_table(columns: Sequence[str]) -> QTreeWidget:
    table = QTreeWidget()
    table.setHeaderLabels(list(columns))
    table.setRootIsDecorated(False)
    table.setUniformRowHeights(True)
    return table


def result_row(cells: Sequence[str], colours: dict[int, str]) -> QTreeWidgetItem:
    row = QTreeWidgetItem(list(cells))
    for column, text in enumerate(cells):
        row.setToolTip(column, plain_tip(text))
    for column, colour in colours.items():
        row.setForeground(column, QColor(colour))
    return row
