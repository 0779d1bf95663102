"""The buttons and the notice that float over the viewport."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui import theme
from gaitstudio.ui.icons import icon
from gaitstudio.ui.widgets.actions import ActionButton, action_menu

TOOLS = ("tool.move", "tool.rotate", "tool.scale", "path.draw", "pose.key")
VIEWS = ("view.frame_character", "view.frame_path", "view.follow", "show.skeleton", "show.onion_skins", "show.trails")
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
        button = QToolButton(self)
        button.setIcon(icon(icon_name))
        button.setToolTip(path.rpartition("/")[2])
        button.setAccessibleName(button.toolTip())
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(action_menu(self._controller, path, button))
        self._row.addWidget(button)
