"""The row of buttons above the editors."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.key_editing import KeyEditing
from gaitstudio.ui.icons import icon
from gaitstudio.ui.widgets.actions import action_button, action_menu
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.listening import listen

TOOLBAR_HEIGHT = 28
GROUP_GAP = 12


def menu_button(controller: Controller, path: str, tip: str, icon_name: str = "") -> QToolButton:
    button = QToolButton()
    button.setObjectName(path)
    button.setText(path.rpartition("/")[2])
    button.setIcon(icon(icon_name))
    button.setIconSize(QSize(16, 16))
    button.setToolTip(tip)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(action_menu(controller, path, button))
    return button


class Toolbar(QWidget):
    def __init__(self, editing: KeyEditing) -> None:
        super().__init__()
        self._editing, controller = editing, editing.controller
        self._graph_buttons = [
            action_button(controller, f"graph.{name}") for name in ("normalise", "ghosts", "handles")
        ]
        self._clip_name = plain_label(dim=True)
        self._clip_name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._clip_name.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        groups: list[list[QWidget]] = [
            [
                action_button(controller, "editors.dope_sheet", True),
                action_button(controller, "editors.graph", "Graph"),
            ],
            [
                *(action_button(controller, f"key.type.{name}", True) for name in ("keyframe", "extreme", "jitter")),
                *(action_button(controller, f"key.type.{name}") for name in ("breakdown", "moving_hold", "generated")),
            ],
            [action_button(controller, "key.insert"), action_button(controller, "key.delete")],
            [
                menu_button(controller, "Key/Select", "Select keys"),
                menu_button(controller, "Key/Interpolation", "How the curve runs from each selected key to the next"),
                menu_button(controller, "Key/Handles", "The type of the selected keys' handles"),
                menu_button(controller, "Key/Tools", "Reduce, smooth, bake, loop and hold, with a live preview"),
            ],
            [self._clip_name],
            [
                *self._graph_buttons,
                *(action_button(controller, f"editors.{name}") for name in ("snap", "frame_selected", "frame_all")),
            ],
        ]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(2)
        for group in groups:
            for widget in group:
                layout.addWidget(widget, int(widget is self._clip_name))
            layout.addSpacing(0 if group is groups[-1] else GROUP_GAP)
        self.setFixedHeight(TOOLBAR_HEIGHT)
        listen(self, self._refresh, editing.channels.changed, controller.changed)
        self._refresh()

    def _refresh(self) -> None:
        self._clip_name.setText(self._editing.clip.name)
        for button in self._graph_buttons:
            button.setVisible(self._editing.channels.in_graph)
