"""The strip that holds a tool's numbers while its result is on show."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QWidget

from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.keys.tools import KeyTool, Parameter, ToolRun
from gaitstudio.errors import GaitError
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.widgets.number import DEGREES, MILLIMETRES, PERCENT, Number, NumberField

_NUMBERS = {"mm": replace(MILLIMETRES, decimals=2), "°": replace(DEGREES, decimals=2), "%": PERCENT}


def _number(parameter: Parameter) -> Number:
    whole = parameter.step == 1
    number = _NUMBERS.get(parameter.unit, Number(parameter.unit, whole=whole))
    return replace(number, step=None if whole else parameter.step).within(parameter.minimum, parameter.maximum)


class ToolStrip(QWidget):
    def __init__(self, editing: KeyEditing) -> None:
        super().__init__()
        self._editing, self._controller = editing, editing.controller
        self.run: ToolRun | None = None
        self.fields: list[NumberField] = []
        self._last_values: dict[str, list[float]] = {}
        self._title, self.summary, self._parameters = plain_label(), plain_label(dim=True), QHBoxLayout()
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.ok, self.cancel = QPushButton("OK"), QPushButton("Cancel")
        self.ok.setProperty("primary", True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 1, 4, 1)
        layout.setSpacing(8)
        layout.addWidget(self._title)
        layout.addLayout(self._parameters)
        for button, keep in ((self.ok, True), (self.cancel, False)):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(lambda _=False, keep=keep: self.finish(keep))
            layout.addWidget(button)
        layout.addWidget(self.summary, 1)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()
        listen(self, self._close_if_ended, self._controller.changed)

    def start(self, tool: KeyTool) -> None:
        self.finish(keep=False)
        run = ToolRun(self._editing, tool)
        self._title.setText(tool.title)
        self._make_fields(tool, run.slow)
        self.run = run
        if tool.parameters:
            self.show()
            self.setFocus()
            self._controller.hint.emit("Drag or type the numbers   Enter: keep the result   Esc: drop it")
        if problem := self._preview():
            self.finish(keep=False)
            raise GaitError(problem)
        if not tool.parameters and self.run:
            self._controller.message.emit(f"{tool.title}, {run.summary}.")
            self.finish(keep=True)

    def finish(self, keep: bool) -> None:
        if keep and self.isVisible():
            self.setFocus()  # a number that is still being typed counts
        run, self.run = self.run, None
        if run:
            self.hide()
            self._controller.hint.emit("")
            (run.gesture.commit if keep else run.gesture.cancel)()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape) and self.run:
            self.finish(keep=event.key() != Qt.Key.Key_Escape)
        elif event.key() == Qt.Key.Key_Space and self.run:
            self._controller.toggle_play()
        else:
            event.ignore()

    def _make_fields(self, tool: KeyTool, slow: bool) -> None:
        while (item := self._parameters.takeAt(0)) and (widget := item.widget()):
            widget.hide()
            widget.deleteLater()
        self.fields = []
        values = self._last_values.get(tool.id, [parameter.default for parameter in tool.parameters])
        for parameter, value in zip(tool.parameters, values, strict=True):
            field = NumberField(_number(parameter))
            field.setAccessibleName(parameter.label)
            field.setFixedWidth(88)
            field.set_value(value)
            # A slow tool waits for the end of the drag.
            (field.drag_finished if slow else field.dragged).connect(lambda *_: self._retune())
            field.entered.connect(self._retune)
            field.drag_cancelled.connect(self._retune)
            field.refused.connect(lambda text: self._controller.message.emit(text))
            self._parameters.addWidget(plain_label(parameter.label, dim=True))
            self._parameters.addWidget(field)
            self.fields.append(field)

    def _retune(self) -> None:
        if problem := self._preview():
            self._controller.message.emit(problem)

    def _preview(self) -> str:
        """Show the result for the numbers as they are, or return why there is none."""
        run, problems = self.run, list[str]()
        if run is None:
            return ""
        values = self._last_values[run.tool.id] = [field.value() or 0.0 for field in self.fields]
        if run.slow:
            done = run_task(self, run.tool.title, lambda *steer: run.compute(values, *steer), run.show, problems.append)
            if not done and not problems:
                self.finish(keep=False)
        else:
            try:
                run.show(run.compute(values))
            except GaitError as error:
                problems.append(str(error))
        self.summary.setText(problems[0] if problems else run.summary)
        return "".join(problems)

    def _close_if_ended(self) -> None:
        if self.run and not self.run.gesture.open:
            self.finish(keep=False)
