"""The undo steps, any of which can be gone back to."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QVBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui import theme
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.listening import listen


class HistoryPanel(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._listed: tuple[list[str], int] | None = None
        self.steps = QListWidget()
        self.steps.setUniformItemSizes(True)
        self.steps.currentRowChanged.connect(controller.go_to_step)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.addWidget(plain_label("Your edits. Click one to go back to it.", dim=True, wrap=True))
        layout.addWidget(self.steps)
        listen(self, self._refresh, controller.changed)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        super().showEvent(event)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        history = self._controller.history
        labels = ["Start", *(command.label for command in history.commands)]
        if (labels, history.position) == self._listed:
            return
        self.steps.blockSignals(True)
        if self._listed is None or labels != self._listed[0]:
            self.steps.clear()
            self.steps.addItems(labels)
        for row in range(len(labels)):
            self.steps.item(row).setForeground(theme.colour(theme.TEXT if row <= history.position else theme.TEXT_OFF))
        self.steps.setCurrentRow(history.position)
        self.steps.blockSignals(False)
        self._listed = labels, history.position
