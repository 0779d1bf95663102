"""Scene > Scatter Along Path."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.edits.crowds import MAX_SPREAD, Scatter, scatter
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_ACTORS
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.number import COUNT, METRES, PERCENT, NumberField

USUAL_COUNT = 8
# By the argument of `scatter`: its label, how it is shown, and a line of help.
_ROWS = {
    "count": ("Actors", COUNT.within(1, MAX_ACTORS - 1), "How many are added."),
    "seed": ("Seed", COUNT.within(0, 2**31), "The same seed gives the same crowd."),
    "width": ("Width", METRES.within(0), "Across the path. Clear it for one that suits their number."),
    "speed_spread": ("Speed spread", PERCENT.within(0, MAX_SPREAD), "How much faster or slower than him they go."),
    "size_spread": ("Size spread", PERCENT.within(0, MAX_SPREAD), "How much larger or smaller than him they are."),
}


class ScatterDialog(QDialog):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller = controller
        self.setWindowTitle("Scatter Along Path")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(320)
        self.fields: dict[str, NumberField] = {}
        self.note = plain_label(f"Copies of {controller.project.active}, each on a path of his own.", True, True)
        form = QFormLayout(self)
        form.addRow(self.note)
        for name, (label, number, tip) in _ROWS.items():
            field = self.fields[name] = NumberField(number, auto=name == "width")
            field.set_value(getattr(Scatter(), name, USUAL_COUNT))
            field.setToolTip(tip)
            field.refused.connect(self.note.setText)
            form.addRow(label, field)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.scatter_button = buttons.addButton("Scatter", QDialogButtonBox.ButtonRole.AcceptRole)
        self.scatter_button.setDefault(True)
        form.addRow(buttons)
        buttons.accepted.connect(self._scatter)
        buttons.rejected.connect(self.reject)

    def _scatter(self) -> None:
        self.scatter_button.setFocus()  # which enters a number that is still being typed
        project = self._controller.as_shown
        chosen: dict = {name: field.value() for name, field in self.fields.items()}
        try:
            crowd, names = run_with_progress(self, "Scattering", lambda _: scatter(project, **chosen))
        except GaitError as error:
            self.note.setText(str(error))
            return
        self._controller.edit(f"Scatter {len(names)} Actors", lambda _: crowd)
        self.accept()
