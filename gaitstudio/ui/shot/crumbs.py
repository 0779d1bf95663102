"""Says whether the time axis holds the shot or one of its clips, and goes from one to the other."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import clip_at_playhead
from gaitstudio.formats.names import short_name
from gaitstudio.ui.widgets.actions import literal
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.listening import listen

NAME_PIXELS = 130


class Crumbs(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._shown: tuple[object, ...] = ()
        self.shot = self._button("Shot", "walk", "The whole walk, in its own time. Edits there change single steps.")
        self.clip = self._button(
            "", "cycle", "The cycle under the playhead, in its own time. Its keys shape every step."
        )
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(1)
        row.addWidget(self.shot)
        row.addWidget(self.clip)
        self.clip.setFixedWidth(NAME_PIXELS + 34)  # its name changes as the shot plays
        self.shot.clicked.connect(lambda: self._go(None))
        self.clip.clicked.connect(lambda: self._go(self._clip_name))
        listen(self, self._refresh, controller.changed, controller.preview_changed, controller.frame_changed)
        self._refresh()

    @property
    def _clip_name(self) -> str | None:
        controller = self._controller
        return clip_at_playhead(controller) if controller.in_shot_time else controller.session.clip

    def _button(self, text: str, icon_name: str, tip: str) -> QToolButton:
        button = tool_button(text, icon_name, tip)
        button.setCheckable(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setProperty("framed", True)
        return button

    def _go(self, clip: str | None) -> None:
        self._controller.edit_curves_of(clip)
        self._shown = ()
        self._refresh()

    def _refresh(self) -> None:
        shown = self._controller.walk is not None, self._controller.in_shot_time, self._clip_name
        if shown != self._shown:
            self._shown = has_walk, in_shot, name = shown
            self.setVisible(has_walk)
            self.shot.setChecked(in_shot)
            self.clip.setChecked(not in_shot)
            self.clip.setVisible(name is not None)
            self.clip.setText(
                literal(self.fontMetrics().elidedText(short_name(name or ""), Qt.TextElideMode.ElideRight, NAME_PIXELS))
            )
