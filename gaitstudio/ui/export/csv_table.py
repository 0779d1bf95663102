"""The start of a CSV, as a table."""

import csv
import io
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

MAX_ROWS, MAX_COLUMNS = 200, 24
_ROW_HEIGHT, _MIN_COLUMN_WIDTH = 20, 64


class CsvTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setMinimumSectionSize(_MIN_COLUMN_WIDTH)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setResizeContentsPrecision(20)

    def show_csv(self, text: str, has_header: bool) -> None:
        rows = [row[:MAX_COLUMNS] for row in islice(csv.reader(io.StringIO(text)), MAX_ROWS + has_header)]
        self.clear()
        self.setColumnCount(len(rows[0]))
        self.horizontalHeader().setVisible(has_header)
        if has_header:
            self.setHorizontalHeaderLabels(rows.pop(0))
        self.setRowCount(len(rows))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                item = QTableWidgetItem(cell)
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.setItem(row, column, item)
        self.resizeColumnsToContents()
