"""The row of buttons above the editors."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.session import EditorView
from gaitstudio.ui.widgets.actions import ActionButton, menu_button
from gaitstudio.ui.widgets.listening import listen

TOOLBAR_HEIGHT = 28
GROUP_GAP = 8


def _titled_menu(controller: Controller, path: str, tip: str) -> QToolButton:
    button = menu_button(controller, path, tip)
    button.setObjectName(path)
    button.setText(path.rpartition("/")[2])
    button.setIconSize(QSize(16, 16))
    return button


class Toolbar(QWidget):
    """The editors' buttons. A narrow window drops those whose commands are also in the context menu."""

    def __init__(self, editing: KeyEditing) -> None:
        super().__init__()
        self._editing, controller = editing, editing.controller
        button, menu = partial(ActionButton, controller), partial(_titled_menu, controller)
        views = [button("editors.dope_sheet", True), button("editors.graph", "Graph"), button("editors.both", "Both")]
        main_types = [button(f"key.type.{name}", True) for name in ("keyframe", "extreme", "jitter")]
        other_types = [button(f"key.type.{name}") for name in ("breakdown", "moving_hold", "generated")]
        menus = [
            menu("Key/Select", "Select keys"),
            menu("Key/Interpolation", "How the curve runs from each selected key to the next"),
            menu("Key/Handles", "The type of the selected keys' handles"),
            menu("Key/Tools", "Reduce, smooth, bake, loop and hold, with a live preview"),
        ]
        self._graph_buttons = [button(f"graph.{name}") for name in ("normalise", "ghosts", "handles", "labels")]
        framing = [button(f"editors.{name}") for name in ("proportional", "snap", "frame_selected", "frame_all")]
        self._spare = [*other_types[:0:-1], *menus[:3], other_types[0], menus[3]]  # in the order in which they go
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(2)
        layout.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        for group in (views, main_types + other_types, [button("key.insert"), button("key.delete")], menus):
            for widget in group:
                layout.addWidget(widget)
            layout.addSpacing(GROUP_GAP)
        layout.addStretch()
        for widget in self._graph_buttons + framing:
            layout.addWidget(widget)
        self.setFixedHeight(TOOLBAR_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        listen(self, self._fit, editing.channels.changed)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        for button in self._graph_buttons:
            button.setVisible(self._editing.channels.view is not EditorView.DOPE_SHEET)
        hidden = sum(widget.sizeHint().width() + 2 for widget in self._spare if widget.isHidden())
        excess = self.sizeHint().width() + hidden - self.width()
        for widget in self._spare:
            widget.setVisible(excess <= 0)
            excess -= widget.sizeHint().width() + 2
