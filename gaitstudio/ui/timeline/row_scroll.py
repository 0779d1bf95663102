"""Where the rows are. The channel tree and the dope sheet scroll as one."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollBar

from gaitstudio.controller.keys.rows import ChannelList, Row

ROW_HEIGHT = 19


class RowScroll(QScrollBar):
    def __init__(self, channels: ChannelList) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._channels = channels
        self.setSingleStep(ROW_HEIGHT)

    def fit(self, height: int) -> None:
        self.setRange(0, max(len(self._channels.rows) * ROW_HEIGHT - height, 0))
        self.setPageStep(height)
        self.setVisible(self.maximum() > 0)

    def row_at(self, y: float) -> Row | None:
        rows, index = self._channels.rows, int((y + self.value()) // ROW_HEIGHT)
        return rows[index] if 0 <= index < len(rows) else None

    def top_of(self, index: int) -> int:
        return index * ROW_HEIGHT - self.value()

    def rows_between(self, top: float, bottom: float) -> Iterator[tuple[Row, int]]:
        """Each row that shows there, with the y of its upper edge."""
        rows = self._channels.rows
        first, last = (int((y + self.value()) // ROW_HEIGHT) for y in (top, bottom))
        for index in range(max(first, 0), min(last + 1, len(rows))):
            yield rows[index], self.top_of(index)

    def pan(self, pixels: float) -> None:
        self.setValue(self.value() - round(pixels))

    def reveal(self, index: int) -> None:
        top = index * ROW_HEIGHT
        self.setValue(min(max(self.value(), top + ROW_HEIGHT - self.pageStep()), top))
