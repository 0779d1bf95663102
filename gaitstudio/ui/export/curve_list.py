"""The choice of curves to export."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip

_CHANNELS = Qt.ItemDataRole.UserRole
_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class CurveList(QListWidget):
    """Plain curves come first and start ticked. Then there is a row for each part of each joint or control.

    For a format that holds key types, the typed channels start ticked too.
    """

    chosen_changed = Signal()

    def __init__(self, clip: Clip) -> None:
        super().__init__()
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._plain = len(clip.plain_channels)
        self._typed: list[QListWidgetItem] = []  # that she has not ticked or unticked herself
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
            if 0 < self._plain <= row and any(clip.curves[name].has_holds for name in channels):
                self._typed.append(item)
        self.itemChanged.connect(self._leave_to_her)
        self.itemChanged.connect(self.chosen_changed)
        self.itemPressed.connect(self._remember)
        self.itemClicked.connect(self._toggle)

    def offer(self, kind: str, with_types: bool = False) -> None:
        """Shows only what the format can hold: "all", "plain" or "none"."""
        self.blockSignals(True)
        for item in self._typed:
            item.setCheckState(_STATES[with_types])
        self.blockSignals(False)
        for row in range(self.count()):
            self.setRowHidden(row, kind == "none" or (kind == "plain" and row >= self._plain))

    def chosen(self) -> tuple[str, ...]:
        ticked = [item for item in self._offered() if item.checkState() == Qt.CheckState.Checked]
        return tuple(name for item in ticked for name in item.data(_CHANNELS))

    def tick_all(self, ticked: bool) -> None:
        self._typed.clear()
        self.blockSignals(True)
        for item in self._offered():
            item.setCheckState(_STATES[ticked])
        self.blockSignals(False)
        self.chosen_changed.emit()

    def _offered(self) -> list[QListWidgetItem]:
        return [self.item(row) for row in range(self.count()) if not self.isRowHidden(row)]

    def _leave_to_her(self, item: QListWidgetItem) -> None:
        self._typed = [other for other in self._typed if other is not item]

    def _remember(self, item: QListWidgetItem) -> None:
        self._pressed = item.checkState()

    def _toggle(self, item: QListWidgetItem) -> None:
        """A click on the name counts as one on the box."""
        if item.checkState() == self._pressed:
            item.setCheckState(_STATES[self._pressed != Qt.CheckState.Checked])
