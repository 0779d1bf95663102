"""Clip > Locomotion Set: several clips made ready for an engine, reviewed in one table, and exported alone."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.set_driving import SetDrive
from gaitstudio.edits.gait_proposal import is_gait
from gaitstudio.edits.game_set import SET_SUFFIX, Sources, earlier_sources, found_sources, is_generated, with_set
from gaitstudio.errors import Cancel
from gaitstudio.formats.table import FORMATS
from gaitstudio.jobs.locomotion import COLUMNS, LocomotionSet, SetOptions, make_set
from gaitstudio.model.clip import Travel
from gaitstudio.pipeline.contacts import moving_clips
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.tables import result_row, result_table
from gaitstudio.ui.export.set_drive import SetDriveDialog
from gaitstudio.ui.tasks import Progress, run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.buttons import CLOSE, closing_buttons, dialog_button

NO_BLEND_SPACE = (
    "Driving needs an idle and a gait that faces the front, looped and with the travel on the root. "
    "Choose those, or tick Generate."
)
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
    "line_up": "Line up the gaits' phases",
}

Writer = Callable[[QWidget, Path, Callable[..., dict[Path, bytes]]], bool]


class LocomotionDialog(QDialog):
    def __init__(self, controller: Controller, write: Writer, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._write, self._found = controller, write, Sources()
        self.made: LocomotionSet | None = None
        self.setWindowTitle("Locomotion Set")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1120, 660)
        names = moving_clips(controller.project)
        self.clips, self.table = dialogs.list_of(names), result_table(COLUMNS)
        self.clips.setAccessibleName("Clips")
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.filter.textChanged.connect(self._apply_filter)
        self.chosen, self.notes = dialogs.plain_label(dim=True, wrap=True), dialogs.plain_label(dim=True, wrap=True)
        self.findings = dialogs.plain_label(wrap=True)  # a cell shows only their first words
        self.table.currentItemChanged.connect(self._spell_out)
        self.table.itemActivated.connect(lambda row: self._drive(row.text(0)))
        self.generate, self.idle = QCheckBox("Generate strafes, starts, stops and turns"), QComboBox()
        self.idle.setAccessibleName("Idle")
        self.idle.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.idle.addItem("Idle: make one up", None)
        for name in names:
            self.idle.addItem(f"Idle: {name}", name)
        self.steps = {name: QCheckBox(title) for name, title in _STEPS.items()}
        self.travel, self.target, self.each = QComboBox(), QComboBox(), QCheckBox("One file for each clip")
        self.loop = QComboBox()
        self.loop.addItems(list(_LOOPS.values()))
        self.travel.addItems(list(_TRAVEL.values()))
        self.target.addItems(list(_TARGETS))
        self.review, self.drive = dialog_button("Review", self._made), dialog_button("Drive…", lambda: self._drive())
        self.keep, self.export = dialog_button("Add to Project", self._keep), dialog_button("Export…", self._export)
        self.export.setProperty("primary", True)
        self._lay_out()
        for box in self.steps.values():
            box.setChecked(True)
        run_task(
            parent,
            "Finding the gaits",
            lambda cancel, _: found_sources(controller.project, (), cancel),
            self._start_from,
            abandon=True,
        )
        for box in (self.generate, *self.steps.values()):
            box.toggled.connect(self._forget)
        for combo in (self.idle, self.loop, self.travel):
            combo.activated.connect(self._forget)
        self.clips.itemSelectionChanged.connect(self._forget)
        self._forget()

    def _lay_out(self) -> None:
        buttons = closing_buttons(self, CLOSE)
        buttons.button(CLOSE).setAutoDefault(False)
        for button in (self.review, self.drive, self.keep, self.export):
            buttons.addButton(button, QDialogButtonBox.ButtonRole.ActionRole)
        left, choices = QVBoxLayout(), (self.filter, self.clips, self.chosen, self.generate, self.idle)
        for widget in (*choices, self.loop, *self.steps.values(), self.travel, self.target, self.each):
            left.addWidget(widget)
        layout = QGridLayout(self)
        layout.addLayout(left, 0, 0, 3, 1)
        for row, widget in enumerate((self.table, self.findings, self.notes)):
            layout.addWidget(widget, row, 1)
        layout.addWidget(buttons, 3, 0, 1, 2)
        layout.setRowStretch(0, 1)
        layout.setColumnStretch(1, 1)

    def _start_from(self, found: Sources) -> None:
        self._found, earlier = found, earlier_sources(self._controller.project)
        wanted = {found.idle, *found.cycles} - {None} or {self._controller.session.clip}
        # The chosen come first, where she can see them in a long list.
        rows = [row for row in range(self.clips.count()) if self.clips.item(row).text() in wanted]
        for place, row in enumerate(rows):
            self.clips.insertItem(place, self.clips.takeItem(row))
            self.clips.item(place).setSelected(True)
        self.idle.setCurrentIndex(max(self.idle.findData(found.idle), 0))
        # Without it, exporting a set that she has generated and edited would leave all of that out.
        self.generate.setChecked(earlier is not None or not self.clips.count())

    def _apply_filter(self, text: str) -> None:
        """A clip that is hidden stays chosen."""
        for item in map(self.clips.item, range(self.clips.count())):
            item.setHidden(not all(word in item.text().casefold() for word in text.casefold().split()))

    def _names(self) -> list[str]:
        return [item.text() for item in map(self.clips.item, range(self.clips.count())) if item.isSelected()]

    def _forget(self) -> None:
        self.made, generates, count = None, self.generate.isChecked(), len(self._names())
        self.table.clear()
        self.findings.clear()
        self.notes.setText("Review makes the set, and lists its clips here.")
        self.chosen.setText(f"{count} chosen. Choose more with Ctrl or Shift.")
        self.idle.setEnabled(generates)
        for button in (self.review, self.drive, self.keep, self.export):
            button.setEnabled(generates or bool(count))
        for name in ("markers", "distance"):
            self.steps[name].setEnabled(self.steps["contacts"].isChecked())

    def _made(self) -> LocomotionSet | None:
        def make(cancel: Cancel, progress: Progress) -> LocomotionSet:
            if not generates:
                return make_set(project, names, options, cancel, progress)
            gaits = [name for name in names if name != idle and not is_generated(project.clip(name))]
            found = [name for name in self._found.cycles if name in gaits]
            cycles = (
                *found,
                *(name for name in gaits if name not in found and is_gait(project.rig, project.clip(name))),
            )
            others = [name for name in names if name not in cycles]
            return make_set(project, others, options, cancel, progress, Sources(idle, cycles))

        if self.made is None:
            project = self._controller.project
            names = self._names()
            generates = self.generate.isChecked()
            idle = self.idle.currentData()
            steps = {name: box.isChecked() for name, box in self.steps.items()}
            options = SetOptions(
                list(_LOOPS)[self.loop.currentIndex()], list(_TRAVEL)[self.travel.currentIndex()], **steps
            )
            run_task(self, "Making the set", make, self._show, abandon=True)
        return self.made

    def _show(self, made: LocomotionSet) -> None:
        self.made = made
        self.notes.setText(" ".join((*made.notes, "Double-click a clip to watch it.")))
        for row in made.rows:
            colour = theme.WARNING if row.findings else theme.GOOD
            self.table.addTopLevelItem(item := result_row(row.cells, {len(COLUMNS) - 1: colour}))
            if row.findings and not self.table.selectedItems():
                self.table.setCurrentItem(item)
        for column in range(len(COLUMNS) - 1):
            self.table.resizeColumnToContents(column)

    def _drive(self, first: str | None = None) -> None:
        """Open the drive, playing the clip `first` if there is one."""
        if (made := self._made()) is None:
            return
        if made.blend_space is None:
            dialogs.show_error(self, NO_BLEND_SPACE, "Drive the Set")
            return
        drive = SetDrive(made.project.rig, {clip.name: clip for clip in made.clips}, made.blend_space, made.forward)
        if first in drive.clips:
            drive.play(first)
        SetDriveDialog(drive, made.forward, made.project.hidden_meshes, self).show()

    def _spell_out(self, row: QTreeWidgetItem | None) -> None:
        self.findings.setText(f"Findings of {row.text(0)}: {row.text(len(COLUMNS) - 1)}" if row else "")

    def _keep(self) -> None:
        made = self._made()
        if (
            made
            and made.clips
            and self._controller.edit("Make Locomotion Set", lambda _: with_set(made.project, made.clips))
        ):
            self._controller.message.emit(f"The set is among the clips. Copies of your own end in {SET_SUFFIX}.")
            self.accept()

    def _export(self) -> None:
        kind, godot, unreal = _TARGETS[self.target.currentText()]
        row, suffix = FORMATS[kind], FORMATS[kind].suffixes[0]
        if (made := self._made()) and (
            path := dialogs.ask_save_path(self, "Export", f"{row.export_title} (*{suffix})", f"locomotion{suffix}")
        ):
            self._write(self, path, partial(made.render, path, self.each.isChecked(), godot, unreal))
