"""The corner of the status line that shows a slow solve, and stops or resumes it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.widgets.buttons import tool_button
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.listening import listen

_SLOW_MILLISECONDS = 500  # a solve that ends sooner is not mentioned


class Solving(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._label, self._bar = plain_label("Solving…", dim=True), QProgressBar(minimum=0, maximum=0)
        self._bar.setFixedSize(70, 8)
        self.button = tool_button()
        self.button.setFixedHeight(18)
        self.button.clicked.connect(self._stop_or_resume)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self._label, self._bar, self.button):
            row.addWidget(widget)
        self._slow = QTimer(self, singleShot=True, interval=_SLOW_MILLISECONDS)
        self._slow.timeout.connect(self._appear)
        listen(self, self._follow_controller, controller.changed, controller.preview_changed)
        self.hide()
        self._follow_controller()

    def _follow_controller(self) -> None:
        if self._controller.busy:
            if self.isVisible():
                self._appear()
            elif not self._slow.isActive():
                self._slow.start()
            return
        self._slow.stop()
        if self._controller.stopped:
            self._appear()
        else:
            self.hide()

    def _appear(self) -> None:
        busy = self._controller.busy
        self._label.setVisible(busy)
        self._bar.setVisible(busy)
        self.button.setText("Stop" if busy else "Solve")
        self.show()

    def _stop_or_resume(self) -> None:
        if self._controller.busy:
            self._controller.stop_solving()
        else:
            self._controller.restart_solve()
