"""The panels beside the viewport. Each is built when it is first shown, which keeps the launch short."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QSizePolicy, QStackedWidget, QToolButton, QVBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.subject import is_staged
from gaitstudio.model.walk import Engine
from gaitstudio.ui.contacts.panel import ContactsPanel
from gaitstudio.ui.panels.gaits import GaitsPanel
from gaitstudio.ui.panels.key import KeyPanel
from gaitstudio.ui.panels.layers import LayersPanel
from gaitstudio.ui.panels.path import PathPanel
from gaitstudio.ui.panels.rig import RigPanel
from gaitstudio.ui.panels.step import StepPanel
from gaitstudio.ui.panels.terrain import TerrainPanel
from gaitstudio.ui.panels.unpack import UnpackPanel
from gaitstudio.ui.scene.camera_panel import CameraPanel
from gaitstudio.ui.scene.panel import ScenePanel
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.window.history_panel import HistoryPanel

PANELS: dict[str, Callable[[Controller], QWidget]] = {
    "Unpack": UnpackPanel,
    "Step": StepPanel,
    "Gaits": GaitsPanel,
    "Path": PathPanel,
    "Layers": LayersPanel,
    "Contacts": ContactsPanel,
    "Key": KeyPanel,
    "Terrain": TerrainPanel,
    "Rig": RigPanel,
    "Scene": ScenePanel,
    "Camera": CameraPanel,
    "History": HistoryPanel,
}
_TIPS = {
    "Unpack": "Unpacking repeats a cycle along a path, with its feet planted",
    "Step": "Stepping works out the steps of a character that has no animation",
    "Gaits": "The idle and the cycles that are blended by speed and direction",
    "Path": "Where the character goes, and when it gets there",
    "Layers": "Poses, clips and looks over the walk, and its follow-through",
    "Contacts": "Curves that say when each foot is down",
    "Key": "The selected keys' frames, values and types",
    "Terrain": "The ground that the walk goes over",
    "Rig": "Which joints are legs, and which way the character faces",
    "Scene": "The active actor among the others, and the scene's frame rate and range",
    "Camera": "The selected camera's lens and gate, and whom it follows or aims at",
    "History": "Every edit, to go back to",
}


def fitting_panels(controller: Controller) -> tuple[str, ...]:
    """The panels that have something to say about what is shown. The View menu has them all."""
    if controller.session.camera:
        return "Camera", "Key", "Scene"
    panels = _panels_of_actor(controller)
    return (*panels, "Scene") if is_staged(controller.project) else panels


def _panels_of_actor(controller: Controller) -> tuple[str, ...]:
    walk = controller.walk
    if walk is None:
        return "Unpack", "Layers", "Contacts", "Key", "Rig"
    if walk.engine == Engine.PLAY:
        return "Layers", "Key", "Rig"
    own = ("Unpack", "Gaits") if walk.engine == Engine.UNPACK else ("Step",)
    if controller.clip is None:
        return (*own, "Path", "Layers", "Terrain", *["Rig"][: 2 - len(own)])
    return (*own, "Path", "Layers", "Key") if controller.clip.role.supporting else (*own, "Contacts", "Key", "Rig")


class SideTabs(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._panels: dict[str, QWidget] = {}
        self._pages: dict[str, QScrollArea] = {}
        self._stack = QStackedWidget()
        self.buttons: dict[str, QToolButton] = {}
        self.current = ""
        self._fitting: tuple[str, ...] = ()
        strip = QWidget()
        strip.setObjectName("tab_strip")
        grid = QHBoxLayout(strip)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for title in PANELS:
            self.buttons[title] = self._button(title)
            grid.addWidget(self.buttons[title])
            self.buttons[title].hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(strip)
        layout.addWidget(self._stack)
        self.setMinimumWidth(270)
        listen(self, self._show_fitting, controller.changed)

    def _show_fitting(self) -> None:
        """A panel that no longer fits gives way, unless the user asked for it as things stand."""
        fitting = fitting_panels(self._controller)
        if fitting != self._fitting and self.current in self._fitting and self.current not in fitting:
            self._fitting = fitting
            self.open(fitting[0])
        self._fitting = fitting
        for title, button in self.buttons.items():
            if button.isHidden() == (title in fitting or title == self.current):
                button.setVisible(button.isHidden())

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
        self._show_fitting()
        return self._panels[title]

    def _button(self, title: str) -> QToolButton:
        button = tool_button(title, tip=_TIPS[title])
        button.setCheckable(True)
        button.setAutoExclusive(True)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.clicked.connect(lambda: self.open(title))
        return button
