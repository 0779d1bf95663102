"""The line at the foot of the window: what the mouse does here, what just happened, and the warnings."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QStatusBar, QToolButton, QWidget

from gaitstudio.controller.controller import Controller, Gesture
from gaitstudio.model.results import Notice
from gaitstudio.ui import theme
from gaitstudio.ui.native_keys import native_words
from gaitstudio.ui.panels.walk_report import notice_line
from gaitstudio.ui.widgets.actions import literal
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.dialogs import plain_tip
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.window.solving import Solving

_MESSAGE_MILLISECONDS = 3000  # and more for a long one, which takes longer to read
_MILLISECONDS_PER_LETTER = 45
_MAX_LISTED = 30
_MENU_WIDTH = 900
_IDLE_HINT = "F1: first steps   F3: find a command"


class _Line(QWidget):
    """One line of plain text that never widens the window."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._colour = "", theme.TEXT_DIM
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(18)

    def say(self, text: str, colour: str) -> None:
        if (text, colour) != (self.text, self._colour):
            self.text, self._colour = text, colour
            self.setToolTip(plain_tip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.rect().adjusted(6, 0, 0, 0)
        text = self.fontMetrics().elidedText(self.text.replace("\n", " "), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.setPen(theme.colour(self._colour))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


class StatusLine(QStatusBar):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._hint = self._message = ""
        self._message_gesture: Gesture | None = None
        self.line = _Line()
        self.solving = Solving(controller)
        self.warnings = tool_button(icon_name="warning", tip="List the warnings. Each jumps to its frame.")
        self.warnings.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.warnings.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.warnings.setFixedHeight(18)
        self._menu = QMenu(self)
        self._menu.setToolTipsVisible(True)
        self._menu.aboutToShow.connect(self._list_warnings)
        self.warnings.setMenu(self._menu)
        self.setSizeGripEnabled(False)
        self.addWidget(self.line, 1)
        self.addPermanentWidget(self.solving)
        self.addPermanentWidget(self.warnings)
        self._forget = QTimer(self, singleShot=True)
        self._forget.timeout.connect(lambda: self._show_message(""))
        listen(self, self._show_hint, controller.hint)
        listen(self, self._show_message, controller.message)
        listen(self, self._show_result, controller.preview_changed, controller.changed)
        self._show_result()

    def _show_hint(self, text: str) -> None:
        self._hint = native_words(text)
        if self._controller.gesture not in (None, self._message_gesture):
            self._message = ""  # it is from before this drag, whose values matter more
        self._show_line()

    def _show_message(self, text: str) -> None:
        self._message, self._message_gesture = text, self._controller.gesture
        if text:
            self._forget.start(_MESSAGE_MILLISECONDS + _MILLISECONDS_PER_LETTER * len(text))
        self._show_line()

    def _show_line(self) -> None:
        if self._message:
            self.line.say(self._message, theme.SELECTED)
        elif self._controller.preview_error:
            self.line.say(self._controller.preview_error, theme.ERROR)
        else:
            self.line.say(self._hint or _IDLE_HINT, theme.TEXT_DIM)

    def _show_result(self) -> None:
        count = len(self._controller.notices)
        self.warnings.setText(f"{count} warning{'' if count == 1 else 's'}")
        self.warnings.setVisible(count > 0)
        self._show_line()

    def _list_warnings(self) -> None:
        self._menu.clear()
        notices = self._controller.notices
        for notice in notices[:_MAX_LISTED]:
            text = notice_line(self._controller, notice)[0]
            short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _MENU_WIDTH)
            self._menu.addAction(literal(short), partial(self._jump, notice)).setToolTip(plain_tip(text))
        if len(notices) > _MAX_LISTED:
            self._menu.addAction(f"{len(notices) - _MAX_LISTED} more are marked on the strip").setEnabled(False)

    def _jump(self, notice: Notice) -> None:
        controller = self._controller
        if notice.frame is not None:
            controller.pause()
            controller.set_frame(float(notice.frame))
        if controller.clip and notice.channel in controller.clip.curves:
            controller.select(channels=frozenset([notice.channel]))
        controller.message.emit(notice.text)
