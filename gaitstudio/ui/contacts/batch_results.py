"""The table of results that Batch of Files and Bake Many Clips share."""

from collections.abc import Callable, Collection, Iterable

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from gaitstudio.errors import GaitError
from gaitstudio.jobs.batch_file import BatchResult
from gaitstudio.jobs.batch_table import COLUMNS, result_cells, results_csv, tally
from gaitstudio.jobs.outputs import write_outputs
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.tables import result_row, result_table
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.buttons import dialog_button
from gaitstudio.ui.widgets.dialogs import plain_label

MAX_COLUMN_PIXELS = 360
_COLOURS = {"failed": theme.ERROR, "doubtful": theme.WARNING, "ok": theme.GOOD}


class BatchResults(QWidget):
    """A row for each clip, the failed and the doubtful first. Under it are the notes, the tally and the buttons."""

    def __init__(self, hint: str, close: Callable[[], object], hidden: Collection[str] = ()) -> None:
        super().__init__()
        self.outcomes: list[BatchResult] = []
        self.table = result_table(COLUMNS)
        for name in hidden:
            self.table.hideColumn(COLUMNS.index(name))
        self.table.currentItemChanged.connect(self._show_notes)
        self.notes, self.status = plain_label(wrap=True), plain_label(hint, dim=True)
        self.save = dialog_button("Save Table…", self._save)
        self.save.setEnabled(False)
        bottom, layout = QHBoxLayout(), QVBoxLayout(self)
        bottom.addWidget(self.status, 1)
        bottom.addWidget(self.save)
        bottom.addWidget(dialog_button("Close", close))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.notes)
        layout.addLayout(bottom)

    @property
    def current(self) -> BatchResult | None:
        row = self.table.currentIndex().row()
        return self.outcomes[row] if row >= 0 else None

    def fill(self, outcomes: Iterable[BatchResult], status: str = "{}") -> None:
        """The tally takes the place of `{}` in `status`."""
        self.table.clear()
        self.outcomes = sorted(outcomes, key=lambda outcome: outcome.rank)
        for cells in map(result_cells, self.outcomes):
            self.table.addTopLevelItem(result_row(cells, {0: _COLOURS[cells[0]]}))
        for column in range(len(COLUMNS)):
            self.table.resizeColumnToContents(column)
            self.table.setColumnWidth(column, min(self.table.columnWidth(column) + 6, MAX_COLUMN_PIXELS))
        if first := self.table.topLevelItem(0):
            self.table.setCurrentItem(first)
        self._show_notes()
        self.status.setText(status.format(tally(self.outcomes)))
        self.save.setEnabled(bool(self.outcomes))

    def _show_notes(self) -> None:
        """Show the notes in full, as the table has room for only their beginning."""
        row = self.table.currentItem()
        notes, written = (row.text(COLUMNS.index(name)) if row else "" for name in ("Notes", "Written"))
        self.notes.setText(notes or (f"Wrote {written}" if written else ""))

    def _save(self) -> None:
        if path := dialogs.ask_save_path(self, "Save Table", "CSV (*.csv)", "contacts_report.csv"):
            try:
                self.notes.setText(" ".join(write_outputs({path: results_csv(self.outcomes)})))
            except GaitError as error:
                dialogs.show_error(self, str(error))
