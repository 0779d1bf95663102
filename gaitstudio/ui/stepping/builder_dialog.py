"""The creature builder: a few settings beside the creature that they make, walking."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.jobs.samples import DESIGNS, creature_project
from gaitstudio.model.project import Project
from gaitstudio.rig.creatures.design import LIMITS, Design, Trunk
from gaitstudio.ui.driver import Driver
from gaitstudio.ui.viewport.view import Viewport
from gaitstudio.ui.widgets.buttons import CANCEL, closing_buttons
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.number import COUNT, METRES, PERCENT, NumberField

_NUMBERS = (
    ("Legs", "legs", COUNT, "An even number stands in two rows, and an odd one in a ring."),
    ("Segments", "segments", COUNT, "Bones from hip to foot."),
    ("Leg length", "leg_length", METRES, "Everything else is sized to it, times and speeds too."),
    ("Sprawl", "sprawl", PERCENT, "0 puts the feet under the hips; 100 puts them out to the sides."),
    ("Thickness", "thickness", PERCENT, "Of the legs."),
)


class BuilderDialog(QDialog):
    """Designs a creature. It has its own controller, so the open project is untouched until that is accepted."""

    def __init__(self, open_project: Callable[[Project], bool], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._open_project = open_project
        self.setWindowTitle("Build a Creature")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.resize(860, 480)
        self.design, self.controller = Design(), Controller()
        self._before_drag: Design = self.design
        Driver(self.controller, self)
        self.finished.connect(lambda: self.controller.close())

        form = QFormLayout()
        form.setLabelAlignment(Qt.AlignmentFlag.AlignRight)
        self.presets, self.trunks = QComboBox(), QComboBox()
        self.presets.addItems(list(DESIGNS))
        self.presets.setPlaceholderText("Custom")
        self.presets.textActivated.connect(lambda title: self._show(DESIGNS[title]))
        self.trunks.addItems([trunk.title() for trunk in Trunk])
        self.trunks.textActivated.connect(lambda title: self._change("trunk", Trunk(title.lower())))
        form.addRow(plain_label("Start from", dim=True), self.presets)
        form.addRow(plain_label("Body", dim=True), self.trunks)
        self.fields: dict[str, NumberField] = {}
        for label, name, number, tip in _NUMBERS:
            field = self.fields[name] = NumberField(number.within(*LIMITS[name]))
            field.setToolTip(tip)
            field.setAccessibleName(label)
            field.entered.connect(partial(self._change, name))
            field.dragged.connect(partial(self._change, name))
            field.drag_started.connect(self._remember)
            field.drag_cancelled.connect(lambda: self._show(self._before_drag))
            form.addRow(plain_label(label, dim=True), field)

        buttons = closing_buttons(self, CANCEL)
        self.build_button = buttons.addButton("Build", QDialogButtonBox.ButtonRole.AcceptRole)
        self.build_button.setProperty("primary", True)
        side = QWidget()
        side.setFixedWidth(250)
        column = QVBoxLayout(side)
        column.addLayout(form)
        column.addStretch()
        column.addWidget(plain_label("The creature opens as a new project.", dim=True, wrap=True))
        column.addWidget(buttons)
        self.viewport = Viewport(self.controller)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.viewport, 1)
        layout.addWidget(side)
        self._show(self.design)

    def accept(self) -> None:
        """Open the creature. If the question about unsaved work is cancelled, the dialog stays with its design."""
        if self._open_project(self.controller.project):
            super().accept()

    def _remember(self) -> None:
        self._before_drag = self.design

    def _change(self, name: str, value: Any) -> None:
        if value != getattr(self.design, name):
            self._show(replace(self.design, **{name: value}))

    def _show(self, design: Design) -> None:
        resized, self.design = design.leg_length != self.design.leg_length, design
        for name, field in self.fields.items():
            field.set_value(getattr(design, name))
        self.trunks.setCurrentText(design.trunk.title())
        self.presets.setCurrentIndex(next((row for row, each in enumerate(DESIGNS.values()) if each == design), -1))
        project = creature_project(design)
        if resized or self.controller.walk is None:  # a new document has the camera frame it afresh
            self.controller.open(project)
        else:
            self.controller.edit("Change creature", lambda _: project)
        self.controller.play()
