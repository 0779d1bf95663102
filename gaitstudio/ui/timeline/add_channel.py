"""The dialog that adds a control, a joint's channels or a plain channel."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QWidget

from gaitstudio.controller.keys.channels import add_to_clip, missing_controls
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.edits.channels import CONTROL_PARTS, channels_for, usual_controls
from gaitstudio.errors import GaitError
from gaitstudio.ui.widgets.buttons import OK_CANCEL, closing_buttons
from gaitstudio.ui.widgets.dialogs import plain_label

_PARTS = ("location", "rotation", "scale", "roll")


class AddChannelDialog(QDialog):
    def __init__(self, editing: KeyEditing, parent: QWidget) -> None:
        super().__init__(parent)
        self._editing, self._rig = editing, editing.controller.project.rig
        self.setWindowTitle("Add Control or Channel")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.name = QComboBox(editable=True)
        offered = [*missing_controls(editing), *usual_controls(self._rig, editing.clip), *self._rig.skeleton.names]
        self.name.addItems(list(dict.fromkeys(offered)))
        self.name.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.name.setMinimumWidth(260)
        self.name.setFocus()
        self.parts = {part: QCheckBox(part.title()) for part in _PARTS}
        boxes = QHBoxLayout()
        for part, box in self.parts.items():
            box.setChecked(part in CONTROL_PARTS)
            box.toggled.connect(self._explain)
            boxes.addWidget(box)
        self.note = plain_label(dim=True, wrap=True)
        self.note.setMinimumHeight(2 * self.note.fontMetrics().lineSpacing())
        self._buttons = closing_buttons(self, OK_CANCEL)
        form = QFormLayout(self)
        form.addRow("Name", self.name)
        form.addRow("Channels", boxes)
        form.addRow("", self.note)
        form.addRow(self._buttons)
        self.name.currentTextChanged.connect(self._explain)
        self.accepted.connect(lambda: add_to_clip(editing, [self._target()], self._parts()))
        self._explain()

    def _target(self) -> str:
        text = self.name.currentText()
        return text if text in self._rig.skeleton.indices else text.strip()

    def _parts(self) -> list[str]:
        return [part for part, box in self.parts.items() if box.isChecked()]

    def _explain(self) -> None:
        problem = ""
        try:
            if self._editing.clip.curves.keys() >= set(channels_for(self._editing.clip, self._target(), self._parts())):
                problem = "The clip has these channels already."
        except GaitError as error:
            problem = str(error)
        if not self._parts():
            meaning = "With nothing ticked this is one plain curve, which moves nothing."
        elif self._target() in self._rig.skeleton.indices:
            meaning = "A joint. Its channels are offsets from its rest pose."
        else:
            meaning = "A control, since no joint has this name. It hangs from the root, in world space."
        self.note.setText(problem or meaning)
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not problem)
