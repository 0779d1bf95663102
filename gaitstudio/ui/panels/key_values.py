"""A number for each of a changing list of channels, each in its own unit."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys.editing import update_keys
from gaitstudio.controller.keys.units import unit_name
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.ui.widgets.dialogs import plain_label, plain_tip
from gaitstudio.ui.widgets.number import DEGREES, METRES, Number, NumberField

MAX_CHANNELS = 13  # a joint with every part
LABEL_WIDTH = 112
_NUMBERS = {
    "mm": Number("mm", decimals=1, step=0.25),
    "m": METRES,
    "°": replace(DEGREES, decimals=2),
    "": Number(decimals=3, step=0.005),
}


def number_for(channel: str) -> Number:
    return _NUMBERS[unit_name(channel)]


class ChannelValues(QWidget):
    """Fields for channels. `edit` takes the clip, a channel and its new value; an entry or drag is one undo step."""

    def __init__(self, controller: Controller, step: str, edit: Callable[[Clip, str, float], Clip]) -> None:
        super().__init__()
        self._controller, self._step, self._edit = controller, step, edit
        self._rows: list[tuple[QLabel, NumberField]] = []
        self._names: list[str] = []
        self._values: Mapping[str, float | None] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(8)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnStretch(1, 1)
        for _ in range(MAX_CHANNELS):
            self._add_row()

    def field(self, channel: str) -> NumberField:
        return self._rows[self._names.index(channel)][1]

    def show_values(self, values: Mapping[str, float | None]) -> None:
        """Show each channel's value. None stands for several different ones."""
        self._values = values
        if list(values) != self._names:
            self._name_rows(list(values))
        for (_, field), value in zip(self._rows, values.values(), strict=False):
            field.set_value(value)

    def _name_rows(self, names: list[str]) -> None:
        for _, field in self._rows:
            field.clearFocus()  # a number still being typed belongs to the old channel
        self._names = names
        one_target = len({split_channel(name).target for name in names}) == 1
        for index, (label, field) in enumerate(self._rows):
            for widget in (label, field):
                widget.setVisible(index < len(names))
            if index < len(names):
                target, part, axis = split_channel(names[index])
                text = (
                    target
                    if not part
                    else f"{axis.upper()} {part}"
                    if one_target
                    else f"{target} {part[:3]} {axis.upper()}"
                )
                label.setText(label.fontMetrics().elidedText(text, Qt.TextElideMode.ElideLeft, LABEL_WIDTH))
                label.setToolTip(plain_tip(names[index]))
                field.setAccessibleName(names[index])
                field.number = number_for(names[index])

    def _add_row(self) -> None:
        controller, index = self._controller, len(self._rows)
        label, field = plain_label(dim=True), NumberField()

        def change(value: float) -> Callable[[Clip], Clip]:
            return lambda clip: self._edit(clip, self._names[index], value)

        def enter(value: float) -> None:
            if not controller.edit_clip(self._step, change(value)):
                self.show_values(self._values)

        def finish() -> None:
            if controller.gesture:
                controller.gesture.commit()
            self.show_values(self._values)

        field.entered.connect(enter)
        field.drag_started.connect(lambda: controller.begin(self._step))
        field.dragged.connect(
            lambda value: controller.gesture and update_keys(controller, controller.gesture, change(value))
        )
        field.drag_finished.connect(finish)
        field.drag_cancelled.connect(lambda: controller.cancel_gesture())
        field.refused.connect(lambda text: controller.message.emit(text))
        label.setFixedWidth(LABEL_WIDTH)
        label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for column, widget in enumerate((label, field)):
            self._grid.addWidget(widget, index, column)
            widget.hide()
        self._rows.append((label, field))
