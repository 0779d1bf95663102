"""Picks the clips to bake or revert together."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from gaitstudio.ui.native_keys import native_words
from gaitstudio.ui.widgets.dialogs import list_of, plain_label

OnClips = Callable[[Sequence[str]], object]


class ClipChooser(QDialog):
    def __init__(self, parent: QWidget, names: Sequence[str], bake: OnClips, revert: OnClips) -> None:
        super().__init__(parent)
        self.setWindowTitle("Contacts of Many Clips")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.clips = list_of(names)
        self.clips.selectAll()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.rejected.connect(self.reject)
        self.bake = buttons.addButton("Bake", QDialogButtonBox.ButtonRole.AcceptRole)
        self.revert = buttons.addButton("Revert", QDialogButtonBox.ButtonRole.ActionRole)
        self.bake.setProperty("primary", True)
        self.bake.clicked.connect(partial(self._finish, bake))
        self.revert.clicked.connect(partial(self._finish, revert))
        self.clips.itemSelectionChanged.connect(self._follow_selection)
        self._follow_selection()
        text = native_words("Ctrl and Shift change the selection. The Contacts panel's settings apply.")
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(text if names else "No clip of this project moves.", dim=True, wrap=True))
        layout.addWidget(self.clips)
        layout.addWidget(buttons)
        self.resize(340, 380)

    def _follow_selection(self) -> None:
        for button in (self.bake, self.revert):
            button.setEnabled(bool(self.clips.selectedItems()))

    def _finish(self, apply: OnClips, _checked: bool = False) -> None:
        names = [item.text() for item in self.clips.selectedItems()]
        self.accept()
        apply(names)
