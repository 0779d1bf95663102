"""Bakes or reverts several clips together, with a table of the results."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QVBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.edits.contacts import revert_contacts
from gaitstudio.engines.contacts.bake import is_baked
from gaitstudio.jobs.batch_file import BatchResult, bake_clips
from gaitstudio.model.project import Project
from gaitstudio.pipeline.contacts import moving_clips
from gaitstudio.ui.contacts.batch_results import BatchResults
from gaitstudio.ui.native_keys import native_words
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets.buttons import dialog_button
from gaitstudio.ui.widgets.dialogs import list_of


class ClipChooser(QDialog):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller = controller
        self.setWindowTitle("Contacts of Many Clips")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        names = moving_clips(controller.project)
        self.clips = list_of(names)
        self.clips.setFixedWidth(220)
        self.clips.selectAll()
        self.clips.itemSelectionChanged.connect(self._follow_selection)
        self.bake, self.revert = dialog_button("Bake", self._bake), dialog_button("Revert", self._revert)
        self.bake.setProperty("primary", True)
        self.bake.setDefault(True)
        hint = native_words("Ctrl and Shift change the selection. The Contacts panel's settings apply.")
        self.results = BatchResults(
            hint if names else "No clip of this project moves.", self.reject, ("File", "Written")
        )
        self.results.table.itemDoubleClicked.connect(self._show_clip)
        buttons, left, layout = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        buttons.addWidget(self.bake)
        buttons.addWidget(self.revert)
        left.addWidget(self.clips)
        left.addLayout(buttons)
        layout.addLayout(left)
        layout.addWidget(self.results, 1)
        self._follow_selection()
        self.resize(1000, 480)

    @property
    def _names(self) -> list[str]:
        items = map(self.clips.item, range(self.clips.count()))
        return [item.text() for item in items if item.isSelected()]

    def _follow_selection(self) -> None:
        self.bake.setEnabled(bool(self._names))
        self.revert.setEnabled(any(is_baked(self._controller.project.clip(name)) for name in self._names))

    def _bake(self) -> None:
        project, names = self._controller.project, self._names

        def done(result: tuple[Project, list[BatchResult]]) -> None:
            baked, outcomes = result
            self._controller.edit("Bake Contacts", lambda _: baked)
            self.results.fill(outcomes, "{}. Double-click a row to go to its clip.")
            self._follow_selection()

        run_task(self, "Baking contacts", lambda *task: bake_clips(project, names, *task), done, abandon=True)

    def _revert(self) -> None:
        names = self._names
        if self._controller.edit("Revert Contacts", lambda project: revert_contacts(project, names)):
            self.results.fill([row for row in self.results.outcomes if row.clip not in names], "Reverted.")
            self._follow_selection()

    def _show_clip(self) -> None:
        if row := self.results.current:
            self._controller.show_clip(row.clip)
            self.accept()
