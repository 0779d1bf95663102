"""Clip > Locomotion Set: several clips made ready for an engine, reviewed in one table, and exported alone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QPushButton,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.controller.controller import Controller
from gaitstudio.formats.table import FORMATS
from gaitstudio.jobs.locomotion import COLUMNS, LocomotionSet, SetOptions, make_set
from gaitstudio.model.clip import Travel
from gaitstudio.model.project import Project, free_name
from gaitstudio.pipeline.contacts import moving_clips
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.tables import result_row, result_table
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.buttons import CLOSE, closing_buttons

SET_SUFFIX = "_set"
_TRAVEL = {Travel.ROOT: "Travel on the root", Travel.HIPS: "Travel on the hips", Travel.AS_IS: "Travel as it is"}
_TARGETS = {  # the format, and whether it is for Godot and for Unreal
    "FBX, for Unreal": ("fbx", False, True),
    "FBX, for Unity": ("fbx", False, False),
    "GLB, for Godot": ("glb", True, False),
    "GLB": ("glb", False, False),
}
_LOOPS = {None: "Loop the gaits and idles", True: "Loop every clip", False: "Keep every clip whole"}
_STEPS = {
    "contacts": "Contact curves",
    "markers": "Sync markers",
    "distance": "Distance curve",
}

Writer = Callable[[QWidget, Path, Callable[..., dict[Path, bytes]]], bool]


class LocomotionDialog(QDialog):
    def __init__(self, controller: Controller, write: Writer, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._write = controller, write
        self.made: LocomotionSet | None = None
        self.setWindowTitle("Locomotion Set")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000, 520)
        self.clips, self.table = dialogs.list_of(moving_clips(controller.project)), result_table(COLUMNS)
        self.clips.setAccessibleName("Clips")
        self.findings = dialogs.plain_label(wrap=True)  # a cell shows only their first words
        self.table.currentItemChanged.connect(self._spell_out)
        self.steps = {name: QCheckBox(title) for name, title in _STEPS.items()}
        self.travel, self.target, self.each = QComboBox(), QComboBox(), QCheckBox("One file for each clip")
        self.loop = QComboBox()
        self.loop.addItems(list(_LOOPS.values()))
        self.travel.addItems(list(_TRAVEL.values()))
        self.target.addItems(list(_TARGETS))
        buttons = closing_buttons(self, CLOSE)
        buttons.button(CLOSE).setAutoDefault(False)
        self.review = QPushButton("Review")
        self.keep, self.export = QPushButton("Add to Project"), QPushButton("Export…")
        self.export.setProperty("primary", True)
        for button, run in ((self.review, self._made), (self.keep, self._keep), (self.export, self._export)):
            buttons.addButton(button, QDialogButtonBox.ButtonRole.ActionRole)
            button.setAutoDefault(False)
            button.clicked.connect(lambda _=False, run=run: run())
        left = QVBoxLayout()
        left.addWidget(dialogs.plain_label("Choose clips with Ctrl or Shift.", dim=True))
        for widget in (self.clips, self.loop, *self.steps.values(), self.travel, self.target, self.each):
            left.addWidget(widget)
        layout = QGridLayout(self)
        layout.addLayout(left, 0, 0, 2, 1)
        layout.addWidget(self.table, 0, 1)
        layout.addWidget(self.findings, 1, 1)
        layout.addWidget(buttons, 2, 0, 1, 2)
        layout.setRowStretch(0, 1)
        layout.setColumnStretch(1, 1)
        for box in self.steps.values():
            box.setChecked(True)
            box.toggled.connect(self._forget)
        self.loop.activated.connect(self._forget)
        self.travel.activated.connect(self._forget)
        self.clips.itemSelectionChanged.connect(self._forget)
        for item in self.clips.findItems(controller.session.clip or "", Qt.MatchFlag.MatchExactly):
            self.clips.setCurrentItem(item)
        self._forget()

    def _forget(self) -> None:
        self.made = None
        self.table.clear()
        self.findings.clear()
        for button in (self.review, self.keep, self.export):
            button.setEnabled(bool(self.clips.selectedItems()))
        for name in ("markers", "distance"):
            self.steps[name].setEnabled(self.steps["contacts"].isChecked())

    def _made(self) -> LocomotionSet | None:
        if self.made is None:
            names = [item.text() for item in sorted(self.clips.selectedItems(), key=self.clips.row)]
            steps = {name: box.isChecked() for name, box in self.steps.items()}
            options = SetOptions(
                list(_LOOPS)[self.loop.currentIndex()], list(_TRAVEL)[self.travel.currentIndex()], **steps
            )
            run_task(
                self,
                "Making the set",
                partial(make_set, self._controller.project, names, options),
                self._show,
                abandon=True,
            )
        return self.made

    def _show(self, made: LocomotionSet) -> None:
        self.made = made
        for row in made.rows:
            colour = theme.WARNING if row.findings else theme.GOOD
            self.table.addTopLevelItem(item := result_row(row.cells, {len(COLUMNS) - 1: colour}))
            if row.findings and not self.table.selectedItems():
                self.table.setCurrentItem(item)
        for column in range(len(COLUMNS) - 1):
            self.table.resizeColumnToContents(column)

    def _spell_out(self, row: QTreeWidgetItem | None) -> None:
        self.findings.setText(f"Findings of {row.text(0)}: {row.text(len(COLUMNS) - 1)}" if row else "")

    def _keep(self) -> None:
        def add(_: Project) -> Project:
            assert made is not None
            project = made.project
            for clip in made.clips:
                project = project.with_clip(replace(clip, name=free_name(clip.name, project.clips, SET_SUFFIX)))
            return project

        if (made := self._made()) and made.clips and self._controller.edit("Make Locomotion Set", add):
            self._controller.message.emit(f"Added {len(made.clips)} clips, whose names end in {SET_SUFFIX}.")
            self.accept()

    def _export(self) -> None:
        kind, godot, unreal = _TARGETS[self.target.currentText()]
        row, suffix = FORMATS[kind], FORMATS[kind].suffixes[0]
        if (made := self._made()) and (
            path := dialogs.ask_save_path(self, "Export", f"{row.export_title} (*{suffix})", f"locomotion{suffix}")
        ):
            self._write(self, path, partial(made.render, path, self.each.isChecked(), godot, unreal))
