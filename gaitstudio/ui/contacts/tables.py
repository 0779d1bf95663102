"""The read-only tables of the contact dialogs."""

from collections.abc import Sequence

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from gaitstudio.ui.widgets.dialogs import plain_tip

_COLUMN_WIDTH = 88  # pixels; at Qt's 100 an empty batch table already needs a scroll bar


def result_table(columns: Sequence[str]) -> QTreeWidget:
    table = QTreeWidget()
    table.header().setDefaultSectionSize(_COLUMN_WIDTH)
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
