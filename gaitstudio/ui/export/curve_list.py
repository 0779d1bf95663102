"""The choice of curves to export."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip

_CHANNELS = Qt.ItemDataRole.UserRole
_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class CurveList(QListWidget):
    """Plain curves come first and start ticked. Then there is a row for each part of each joint or control."""

    chosen_changed = Signal()

    def __init__(self, clip: Clip) -> None:
        super().__init__()
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._plain = len(clip.plain_channels)
        self._pressed: Qt.CheckState | None = None
        rows: dict[str, list[str]] = {name: [name] for name in clip.plain_channels}
        for name in clip.curves:
            target, part, _ = split_channel(name)
            if part:
                rows.setdefault(f"{target}.{part}", []).append(name)
        for row, (title, channels) in enumerate(rows.items()):
            item = QListWidgetItem(title, self)
            item.setData(_CHANNELS, channels)
            item.setCheckState(_STATES[row < self._plain or not self._plain])
        self.itemChanged.connect(self.chosen_changed)
        self.itemPressed.connect(self._remember)
        self.itemClicked.connect(self._toggle)

    def offer(self, kind: str) -> None:
        """Shows only what the format can hold: "all", "plain" or "none"."""
        for row in range(self.count()):
            self.setRowHidden(row, kind == "none" or (kind == "plain" and row >= self._plain))

    def chosen(self) -> tuple[str, ...]:
        ticked = [item for item in self._offered() if item.checkState() == Qt.CheckState.Checked]
        return tuple(name for item in ticked for name in item.data(_CHANNELS))

    def tick_all(self, ticked: bool) -> None:
        self.blockSignals(True)
        for item in self._offered():
            item.setCheckState(_STATES[ticked])
        self.blockSignals(False)
        self.chosen_changed.emit()

    def _offered(self) -> list[QListWidgetItem]:
        return [self.item(row) for row in range(self.count()) if not self.isRowHidden(row)]

    def _remember(self, item: QListWidgetItem) -> None:
        self._pressed = item.checkState()

    def _toggle(self, item: QListWidgetItem) -> None:
        """A click on the name counts as one on the box."""
        if item.checkState() == self._pressed:
            item.setCheckState(_STATES[self._pressed != Qt.CheckState.Checked])
