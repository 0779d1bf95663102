"""The panels beside the viewport. Each is built when it is first shown, which keeps the launch short."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea, QSizePolicy, QStackedWidget, QToolButton, QVBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.contacts.panel import ContactsPanel
from gaitstudio.ui.panels.key import KeyPanel
from gaitstudio.ui.panels.path import PathPanel
from gaitstudio.ui.panels.rig import RigPanel
from gaitstudio.ui.panels.step import StepPanel
from gaitstudio.ui.panels.terrain import TerrainPanel
from gaitstudio.ui.panels.unpack import UnpackPanel
from gaitstudio.ui.window.history_panel import HistoryPanel

PANELS: dict[str, Callable[[Controller], QWidget]] = {
    "Unpack": UnpackPanel,
    "Step": StepPanel,
    "Contacts": ContactsPanel,
    "Key": KeyPanel,
    "Path": PathPanel,
    "Rig": RigPanel,
    "Terrain": TerrainPanel,
    "History": HistoryPanel,
}
_TABS_PER_ROW = 4  # two rows, so that every title can be read in a narrow panel


class SideTabs(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._panels: dict[str, QWidget] = {}
        self._pages: dict[str, QScrollArea] = {}
        self._stack = QStackedWidget()
        self.buttons: dict[str, QToolButton] = {}
        self.current = ""
        strip = QWidget()
        strip.setObjectName("tab_strip")
        grid = QGridLayout(strip)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for index, title in enumerate(PANELS):
            self.buttons[title] = self._button(title)
            grid.addWidget(self.buttons[title], *divmod(index, _TABS_PER_ROW))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(strip)
        layout.addWidget(self._stack)
        self.setMinimumWidth(270)

    def open(self, title: str) -> QWidget:
        """Bring that panel to the front."""
        if title not in self._panels:
            self._panels[title] = PANELS[title](self._controller)
            page = self._pages[title] = QScrollArea()
            page.setWidgetResizable(True)
            page.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            page.setWidget(self._panels[title])
            self._stack.addWidget(page)
        self.current = title
        self.buttons[title].setChecked(True)
        self._stack.setCurrentWidget(self._pages[title])
        return self._panels[title]

    def _button(self, title: str) -> QToolButton:
        button = QToolButton()
        button.setText(title)
        button.setCheckable(True)
        button.setAutoExclusive(True)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.clicked.connect(lambda: self.open(title))
        return button
