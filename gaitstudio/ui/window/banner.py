"""A line above the viewport for what should be read once: how a file was taken, and what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.model.project import Project
from gaitstudio.pipeline.contacts import moving_clips
from gaitstudio.ui.widgets.actions import ActionButton
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.dialogs import plain_label, plain_tip
from gaitstudio.ui.widgets.listening import listen

_MAX_LINES = 4


class Banner(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._buttons: list[QWidget] = []
        self._lines: list[str] = []
        self._with_next_step = False
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.label = plain_label(wrap=True)
        close = tool_button(icon_name="close", tip="Dismiss")
        close.clicked.connect(self.hide)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 3, 3, 3)
        self._row.addWidget(self.label, 1)
        self._row.addWidget(close)
        self.hide()
        listen(self, self._follow_project, controller.changed)

    def say(self, lines: list[str], *action_ids: str, with_next_step: bool = False) -> None:
        """Show these lines, or hide if there are none. The next step follows the project, as when clips are added."""
        for button in self._buttons:
            button.hide()
            button.deleteLater()
        self._buttons = [ActionButton(self._controller, each, text=True) for each in action_ids]
        for button in self._buttons:
            self._row.insertWidget(self._row.count() - 1, button)
        self._lines, self._with_next_step = lines, with_next_step
        self._write()
        self.setVisible(bool(self.label.text()))

    def _follow_project(self) -> None:
        if not self.isHidden():
            self._write()

    def _write(self) -> None:
        lines = self._lines + (_next_step(self._controller.project) if self._with_next_step else [])
        more = [f"Point here for {len(lines) - _MAX_LINES} more."] if len(lines) > _MAX_LINES else []
        self.label.setText("\n".join(lines[:_MAX_LINES] + more))
        self.label.setToolTip(plain_tip("\n".join(lines) if more else ""))


def _next_step(project: Project) -> list[str]:
    if moving_clips(project) and len(project.rig.skeleton):
        pick = "Pick a walk cycle in the list, then press" if len(project.clips) > 1 else "Next, press"
        return [f"{pick} Walk Along a Path."]
    if project.rig.legs:
        return ["This character has no animation. Import clips for it, or press Step Along a Path to make it walk."]
    return []
