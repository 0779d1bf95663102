"""Another file's clips beside the character that plays them, with the map between the two."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import radians
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.errors import GaitError
from gaitstudio.formats.retarget_map import map_bytes, read_map
from gaitstudio.formats.safe_write import write_file
from gaitstudio.jobs.adding_clips import (
    AddedClips,
    ClipFile,
    add_clips,
    notes_on,
    read_again,
    remembered_map,
    remembering,
    retargeted,
)
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.retarget_map import MAX_ARM_SPACING_DEG, MIN_ARM_SPACING_DEG, RetargetMap
from gaitstudio.pipeline.retarget import AUTOMATIC, recognised_map
from gaitstudio.ui import theme
from gaitstudio.ui.retarget.map_table import MapTable
from gaitstudio.ui.retarget.side import Side, Which
from gaitstudio.ui.tasks import run_task, run_with_progress
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.buttons import CANCEL, closing_buttons, dialog_button
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.widgets.number import DEGREES, NumberField
from gaitstudio.ui.window.files import file_filter
from gaitstudio.ui.window.importing import UnitsDialog, guess_line

HOW_TO_CORRECT = "To correct a chain, choose it and click joints in either view. A click adds one, or takes it out."
_MAPS = file_filter("Retargeting maps", [".json"])
_ARM_SPACING = DEGREES.within(radians(MIN_ARM_SPACING_DEG), radians(MAX_ARM_SPACING_DEG))


class RetargetDialog(QDialog):
    def __init__(self, project: Project, file: ClipFile, take: Callable[[AddedClips], object], parent: QWidget) -> None:
        super().__init__(parent)
        self._project, self._file, self._take = project, file, take
        self._given = remembered_map(project, file.project.rig)
        self.map = self._recognised = recognised_map(file.project.rig, file.clips[0], project)
        self.setWindowTitle("Import Clips")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1200, 620)
        self.source = Side(file.name, partial(self._toggle_joint, "source"))
        self.target = Side("On your character", partial(self._toggle_joint, "target"))
        self.table, self.verdict = MapTable(), dialogs.plain_label(wrap=True)
        self.table.itemSelectionChanged.connect(self._choose_chain)
        layout = QGridLayout(self)
        layout.addWidget(self.source, 0, 0)
        layout.addWidget(self.target, 0, 1)
        layout.addLayout(self._transport(), 1, 0, 1, 2)
        layout.addWidget(self._settings(), 0, 2, 2, 1)
        for side in (self.source, self.target):
            self.finished.connect(side.controller.close)
        self._show_clip()

    @property
    def _clip(self) -> Clip:
        return self._file.clips[self.clips.currentIndex()]

    def _transport(self) -> QHBoxLayout:
        player, row = self.source.controller, QHBoxLayout()
        self.play = dialog_button("Pause", lambda: player.pause() if player.playing else player.play())
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Frame")
        self.slider.sliderPressed.connect(player.pause)
        self.slider.actionTriggered.connect(lambda: player.set_frame(self.slider.sliderPosition()))
        listen(self, self._follow_player, player.frame_changed, player.playing_changed)
        row.addWidget(self.play)
        row.addWidget(self.slider)
        return row

    def _settings(self) -> QWidget:
        self.clips, self.all_clips = QComboBox(), QCheckBox(f"Add all {len(self._file.clips)} clips")
        self.clips.addItems([clip.name for clip in self._file.clips])
        self.clips.activated.connect(self._show_clip)
        self.all_clips.setChecked(True)
        self.spacing = NumberField(_ARM_SPACING)
        self.spacing.setToolTip("Holds hanging arms further out, to keep them out of a wide body.")
        for signal in (self.spacing.entered, self.spacing.drag_finished):
            signal.connect(lambda *_: self._use(replace(self._given, arm_spacing=self.spacing.value() or 0.0)))
        form, maps, side = QFormLayout(), QHBoxLayout(), QWidget()
        form.addRow(dialogs.plain_label("Clip", dim=True), self.clips)
        form.addRow("", self.all_clips)
        form.setRowVisible(self.all_clips, len(self._file.clips) > 1)
        form.addRow(dialogs.plain_label("Arm spacing", dim=True), self.spacing)
        self.units = dialog_button("Units and Up Axis…", self._correct_units)
        self.units.setToolTip("Read the added file again, at another size or way up. Your character stays as it is.")
        self.units.setEnabled(self._file.project.source is not None)
        form.addRow(dialogs.plain_label("Its file", dim=True), self.units)
        maps.addWidget(dialog_button("Recognise Again", lambda: self._use(AUTOMATIC)))
        maps.addWidget(dialog_button("Load Map…", self._load))
        maps.addWidget(dialog_button("Save Map…", self._save))
        buttons = closing_buttons(self, CANCEL)
        self.add_button = buttons.addButton("Add", QDialogButtonBox.ButtonRole.AcceptRole)
        self.add_button.setProperty("primary", True)
        side.setFixedWidth(390)
        column = QVBoxLayout(side)
        column.setContentsMargins(4, 0, 0, 0)
        column.addLayout(form)
        column.addWidget(self.table, 1)
        column.addWidget(dialogs.plain_label(HOW_TO_CORRECT, dim=True, wrap=True))
        column.addLayout(maps)
        column.addWidget(self.verdict)
        column.addWidget(buttons)
        return side

    def _follow_player(self) -> None:
        player = self.source.controller
        self.target.controller.set_frame(player.frame)
        self.slider.setValue(round(player.frame))
        self.play.setText("Pause" if player.playing else "Play")

    def _show_clip(self) -> None:
        self.source.show_clip(self._file.project.rig, self._clip)
        self.slider.setRange(round(self._clip.start), round(self._clip.end))
        self._use(self._given)
        self.source.controller.wait()
        self.source.controller.play()

    def _use(self, given: RetargetMap) -> None:
        """A map that does not work stays on show with the reason, since a chain is corrected one joint at a time."""
        self._given, base, rig = given, self._recognised, self._project.rig
        self.map = replace(given, source={**base.source, **given.source}, target={**base.target, **given.target})
        try:
            work = partial(retargeted, self._project, self._file, self._clip, given)
            result = run_with_progress(self, "Retargeting", work)
        except GaitError as error:
            self._say([str(error)], works=False)
            self.target.show_clip(rig, None)
        else:
            news = f"Planted feet slide at most {1000 * result.slide:.2f} mm."
            notes = notes_on(result, self._file.project.rig, rig)
            self._say([news if result.map else "The skeletons match, so it is copied as it is.", *notes], works=True)
            self.target.show_clip(rig, result.clip)
        self.spacing.set_value(given.arm_spacing)
        self.table.show_map(self.map)
        self._mark_chain()

    def _say(self, lines: list[str], works: bool) -> None:
        self.verdict.setText("\n".join([*lines, *guess_line(self._file.project)]))
        self.verdict.setStyleSheet("" if works else f"color: {theme.WARNING};")
        self.add_button.setEnabled(works)

    def _choose_chain(self) -> None:
        self.source.controller.pause()  # a moving joint cannot be clicked
        self._mark_chain()

    def _mark_chain(self) -> None:
        for side, chains in ((self.source, self.map.source), (self.target, self.map.target)):
            side.mark(chains.get(self.table.chosen or ""))

    def _toggle_joint(self, which: Which, joint: str) -> None:
        if chain := self.table.chosen:
            skeleton = (self._file.project if which == "source" else self._project).rig.skeleton
            joints = set(getattr(self.map, which)[chain]) & skeleton.indices.keys() ^ {joint}
            change: dict[str, Any] = {
                which: {**getattr(self._given, which), chain: tuple(sorted(joints, key=skeleton.index))}
            }
            self._use(replace(self._given, **change))

    def _correct_units(self) -> None:
        def show(file: ClipFile) -> None:
            self._file, self._recognised = file, recognised_map(file.project.rig, file.clips[0], self._project)
            self._show_clip()

        file, source = self._file, self._file.project.source
        if source and (space := UnitsDialog(f"{file.name} is read again.", source.unit, source.up, self).ask()):
            run_task(self, f"Reading {file.name}", lambda *_: read_again(file, *space), show)

    def _load(self) -> None:
        def read(path: Path) -> RetargetMap:
            return recognised_map(self._file.project.rig, self._clip, self._project, read_map(path))

        if path := dialogs.ask_open_path(self, "Load Map", _MAPS):
            run_task(self, f"Reading {path.name}", lambda *_: read(path), self._use)

    def _save(self) -> None:
        if path := dialogs.ask_save_path(self, "Save Map", _MAPS, Path(self._file.name).with_suffix(".json")):
            run_task(self, f"Writing {path.name}", lambda *_: write_file(path, map_bytes(self.map)))

    def accept(self) -> None:
        file = self._file if self.all_clips.isChecked() else replace(self._file, clips=(self._clip,))
        project = remembering(self._project, file.project.rig, None if self.map == self._recognised else self.map)
        if run_task(self, "Adding clips", partial(add_clips, project, file, self._given), self._take, abandon=True):
            super().accept()
