"""The plain buttons that panels and dialogs share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QToolButton

from gaitstudio.ui.icons import icon

CANCEL, CLOSE = QDialogButtonBox.StandardButton.Cancel, QDialogButtonBox.StandardButton.Close
OK_CANCEL = QDialogButtonBox.StandardButton.Ok | CANCEL


def tool_button(text: str = "", icon_name: str = "", tip: str = "") -> QToolButton:
    """A button that leaves the keyboard with the editor that has it."""
    button = QToolButton()
    button.setText(text)
    button.setIcon(icon(icon_name))
    button.setToolTip(tip)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button


def dialog_button(title: str, run: Callable[[], object]) -> QPushButton:
    button = QPushButton(title, autoDefault=False)
    button.setObjectName(title)
    button.clicked.connect(run)
    return button


def closing_buttons(dialog: QDialog, standard: QDialogButtonBox.StandardButton) -> QDialogButtonBox:
    """A row of buttons that accept or reject the dialog."""
    buttons = QDialogButtonBox(standard)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons
