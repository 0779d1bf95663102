"""Asks which frames of a clip are its cycle."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from gaitstudio.model.clip import Clip
from gaitstudio.ui.widgets.dialogs import plain_label


def ask_cycle_range(parent: QWidget | None, clip: Clip, found: tuple[float, float]) -> tuple[float, float] | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Analyse a Range")
    layout = QFormLayout(dialog)
    text = f"The frames of {clip.name} on which one cycle begins and ends. The two poses should be alike."
    layout.addRow(plain_label(text, dim=True, wrap=True))
    fields = [QDoubleSpinBox(), QDoubleSpinBox()]
    for label, field, frame in zip(("Start", "End"), fields, found, strict=True):
        field.setDecimals(1)
        field.setRange(clip.start, clip.end + 1)  # a cycle need not repeat its first pose
        field.setValue(frame)
        layout.addRow(label, field)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    layout.addRow(buttons)
    chosen = (fields[0].value(), fields[1].value()) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
