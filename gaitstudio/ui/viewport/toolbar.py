"""The buttons and the notice that float over the viewport."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui import theme
from gaitstudio.ui.widgets.actions import ActionButton, menu_button

TOOLS = ("tool.move", "tool.rotate", "tool.scale", "path.draw", "pose.key")
VIEWS = ("view.frame_character", "view.frame_path", "view.follow", "show.skeleton", "show.onion_skins", "show.trails")
CAMERAS = ("camera.look_through", "camera.look_through_cuts")
MENUS = {"View/Look from": "cube", "View/Show": "eye"}


class ButtonStrip(QFrame):
    def __init__(self, controller: Controller, action_ids: tuple[str, ...], parent: QWidget) -> None:
        super().__init__(parent)
        self._controller = controller
        self.setObjectName("viewport_strip")
        self.setStyleSheet(f"#viewport_strip {{ background: {theme.WINDOW}; border-radius: 5px; }}")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(2, 2, 2, 2)
        self._row.setSpacing(1)
        for action_id in action_ids:
            self.add_action(action_id)

    def add_action(self, action_id: str) -> QToolButton:
        button = ActionButton(self._controller, action_id)
        self._row.addWidget(button)
        return button

    def add_menu(self, path: str, icon_name: str) -> None:
        button = menu_button(self._controller, path, path.rpartition("/")[2], icon_name)
        button.setAccessibleName(button.toolTip())
        self._row.addWidget(button)
