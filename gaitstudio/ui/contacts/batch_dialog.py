"""Contacts for a library of files, with a table of the results."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.controller.controller import Controller
from gaitstudio.errors import Cancel
from gaitstudio.folders import presets_folder
from gaitstudio.formats.table import FORMATS
from gaitstudio.jobs import batch
from gaitstudio.jobs.batch_file import BatchOptions, BatchResult
from gaitstudio.jobs.contact_presets import load_preset, preset_names
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.ui.contacts.batch_results import BatchResults
from gaitstudio.ui.tasks import Progress, run_task
from gaitstudio.ui.widgets.buttons import dialog_button
from gaitstudio.ui.widgets.dialogs import plain_label

OUTPUTS = [row for row in FORMATS.values() if row.curves != "none" and row.id != "bridge"]
OWN_SETTINGS = ("The Contacts panel's", "Defaults, with each rig's own legs")


class BatchDialog(QDialog):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller = controller
        self.setWindowTitle("Batch Contacts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.inputs = QListWidget()
        self.inputs.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.inputs.setMaximumHeight(110)
        self.folder = QLineEdit(placeholderText="The folder for the results")
        self.folder.textChanged.connect(self._follow)
        self.output, self.preset = QComboBox(), QComboBox()
        self.output.addItems([row.export_title for row in OUTPUTS])
        self.output.setCurrentText(FORMATS["csv"].export_title)
        self.preset.addItems([*OWN_SETTINGS, *preset_names(presets_folder())])
        self.all_clips = QCheckBox("All clips of each file")
        self.all_clips.setChecked(True)
        self.detect_again = QCheckBox("Detect again")
        self.detect_again.setToolTip("Set aside the contact curves and key types that a clip already has.")
        hint = "Add files or a folder, or drop them here. Then choose where the results go."
        self.results = BatchResults(hint, self.reject)
        self.start = dialog_button("Run", self._run)
        self.start.setProperty("primary", True)
        self._lay_out()
        self._follow()
        self.resize(960, 580)

    def _lay_out(self) -> None:
        adding, choices, top = QVBoxLayout(), QHBoxLayout(), QGridLayout()
        for title, run in (
            ("Add Files…", self._add_files),
            ("Add Folder…", self._add_folder),
            ("Remove", self._remove),
        ):
            adding.addWidget(dialog_button(title, run))
        adding.addStretch()
        for widget in (self.output, plain_label("Settings", dim=True), self.preset, self.all_clips, self.detect_again):
            choices.addWidget(widget)
        choices.addStretch()
        top.addWidget(plain_label("Read", dim=True), 0, 0, Qt.AlignmentFlag.AlignTop)
        top.addWidget(self.inputs, 0, 1)
        top.addLayout(adding, 0, 2)
        top.addWidget(plain_label("Write to", dim=True), 1, 0)
        top.addWidget(self.folder, 1, 1)
        top.addWidget(dialog_button("Choose…", self._choose_folder), 1, 2)
        top.addWidget(plain_label("As", dim=True), 2, 0)
        top.addLayout(choices, 2, 1)
        top.addWidget(self.start, 2, 2)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.results, 1)

    @property
    def paths(self) -> list[Path]:
        return [Path(self.inputs.item(row).text()) for row in range(self.inputs.count())]

    def add(self, paths: Iterable[Path | str]) -> None:
        known = set(self.paths)
        self.inputs.addItems([str(path) for path in paths if path and Path(path) not in known])
        if self.paths and not self.folder.text():
            first = self.paths[0]
            self.folder.setText(str((first if os.path.isdir(first) else first.parent) / "contacts"))
        self._follow()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.add(url.toLocalFile() for url in event.mimeData().urls())

    def _add_files(self) -> None:
        kinds = " ".join(f"*{suffix}" for suffix in sorted(batch.animation_suffixes()))
        self.add(QFileDialog.getOpenFileNames(self, "Add Files", "", f"Animation ({kinds});;All files (*)")[0])

    def _add_folder(self) -> None:
        self.add([QFileDialog.getExistingDirectory(self, "Add Folder")])

    def _choose_folder(self) -> None:
        self.folder.setText(QFileDialog.getExistingDirectory(self, "Write To") or self.folder.text())

    def _remove(self) -> None:
        for item in self.inputs.selectedItems():
            self.inputs.takeItem(self.inputs.row(item))
        self._follow()

    def _follow(self) -> None:
        self.start.setEnabled(bool(self.inputs.count() and self.folder.text().strip()))

    def _run(self) -> None:
        paths, folder = self.paths, Path(self.folder.text().strip()).expanduser()
        own, choice, name = (
            self._controller.project.contact_settings,
            self.preset.currentIndex(),
            self.preset.currentText(),
        )
        row, all_clips = OUTPUTS[self.output.currentIndex()], self.all_clips.isChecked()
        suffix, layout = row.suffixes[0], row.layout or "samples"
        detect_again = self.detect_again.isChecked()
        finished: list[BatchResult] = []

        def work(cancel: Cancel, progress: Progress) -> None:
            settings = (
                (own, ContactSettings())[choice] if choice < len(OWN_SETTINGS) else load_preset(name, presets_folder())
            )
            settings = replace(settings, detect_again=detect_again)
            files = batch.files_in(paths, folder)

            def advance(done: int, outcomes: list[BatchResult]) -> None:
                finished.extend(outcomes)
                progress(done / len(files), f"{done} of {len(files)} files")

            batch.run_batch(files, folder, BatchOptions(settings, suffix, layout, all_clips), None, cancel, advance)

        whole = run_task(self, "Baking contacts", work)
        self.results.fill(finished, "{}" if whole else "Stopped early: {}")
