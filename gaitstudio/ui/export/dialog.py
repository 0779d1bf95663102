"""The one export dialog. It opens on the contact curves as CSV, so that the commonest export is one press."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gaitstudio.edits.root_bone import lacks_root_bone
from gaitstudio.errors import GaitError
from gaitstudio.formats.rates import exact_rate
from gaitstudio.formats.selection import output_frames
from gaitstudio.formats.table import FORMATS, Format
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export_source import ExportSource
from gaitstudio.model.clip import Travel
from gaitstudio.ui.export.csv_table import MAX_COLUMNS, MAX_ROWS, CsvTable
from gaitstudio.ui.export.curve_list import CurveList
from gaitstudio.ui.export.presets import PRESETS
from gaitstudio.ui.widgets.dialogs import plain_label, plain_tip
from gaitstudio.ui.widgets.number import Number, NumberField

_RATE = Number("fps", decimals=2, step=0.25, minimum=1, maximum=1000)
_TRAVEL = {
    Travel.AS_IS: "As in the clip",
    Travel.ROOT: "On the root (root motion)",
    Travel.HIPS: "On the hips",
}
_SETTINGS_WIDTH = 320
_NO_ROOT = "This rig has no root bone, so its hips carry the travel. Add one, unless the engine's skeleton has none."


class ExportDialog(QDialog):
    """The export's choices. It stays open until `export`, which does the work, says that it did."""

    def __init__(
        self, source: ExportSource, export: Callable[[Format, ExportSettings], bool], parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self._source, self._export = source, export
        clip = source.clip
        self.setWindowTitle(f"Export {clip.name}")
        self.subject, self.whole_walk = plain_label(source.title), _tool_button("Export the Whole Walk Instead")
        self.whole_walk.hide()
        self.presets = QButtonGroup(self)
        self.output = QComboBox()
        self.curves = CurveList(clip)
        frames = Number(decimals=0 if clip.start % 1 == clip.end % 1 == 0 else 2, step=0.25).within(
            clip.start, clip.end
        )
        self.first, self.last, self.rate = NumberField(frames), NumberField(frames), NumberField(_RATE, auto=True)
        self.first.set_value(clip.start)
        self.last.set_value(clip.end)
        self.rate.set_value(None, float(clip.fps))
        self.travel, self.root_bone = QComboBox(), QCheckBox("Add a root bone")
        self.travel.addItems(list(_TRAVEL.values()))
        self.root_bone.setChecked(ExportSettings().root_bone)
        self.root_bone.setToolTip("Only the exported file gets it. Clip > Add Root Bone puts one in the project.")
        self.table, self.summary = CsvTable(), plain_label(wrap=True)
        self.about, self.status = plain_label(dim=True, wrap=True), plain_label(dim=True)
        buttons = QDialogButtonBox()
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
        self.export_button = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export_button.setDefault(True)
        self._arrange(buttons)

        self.presets.idClicked.connect(self.use_preset)
        for signal in (
            self.output.activated,
            self.curves.chosen_changed,
            self.travel.activated,
            self.root_bone.clicked,
        ):
            signal.connect(self._refresh)
        for field in (self.first, self.last, self.rate):
            for signal in (field.entered, field.drag_finished, field.drag_cancelled):
                signal.connect(self._refresh)
            field.refused.connect(self.status.setText)
        buttons.accepted.connect(self._try_export)
        buttons.rejected.connect(self.reject)
        self.use_preset(0)
        self.export_button.setFocus()

    @property
    def format(self) -> Format:
        return FORMATS[self.output.currentData()]

    def offer_walk(self, name: str, export_walk: Callable[[], None]) -> None:
        """Offer to export the walk within which this cycle is open."""
        self.whole_walk.setToolTip(plain_tip(f"Write {name}, from its first frame to its last."))
        self.whole_walk.clicked.connect(export_walk)
        self.whole_walk.show()

    def use_preset(self, index: int, earlier: tuple[Format, ExportSettings] | None = None) -> None:
        """Apply a preset, with the format and the root settings of an earlier export if one is given."""
        self.presets.button(index).setChecked(True)
        self.output.clear()
        for row in PRESETS[index].formats_for(self._source.project):
            self.output.addItem(row.export_title, row.id)
        self.travel.setCurrentText(_TRAVEL[earlier[1].travel if earlier else PRESETS[index].travel])
        if earlier:
            self.output.setCurrentIndex(max(self.output.findData(earlier[0].id), 0))
            self.root_bone.setChecked(earlier[1].root_bone)
        self._refresh()

    def settings(self) -> ExportSettings:
        row, clip, rate = self.format, self._source.clip, self.rate.value()
        span = self.first.value() or 0.0, self.last.value() or 0.0
        if clip.start % 1 == clip.end % 1 == 0:
            span = round(span[0]), round(span[1])
        return ExportSettings(
            row.layout or "samples",
            exact_rate(rate) if rate and row.sampled else None,
            span if span != (clip.start, clip.end) and row.sampled else None,
            self.curves.chosen(),
            list(_TRAVEL)[self.travel.currentIndex()] if row.poses and row.sampled else Travel.AS_IS,
            self.root_bone.isChecked(),
            godot=PRESETS[self.presets.checkedId()].godot,
            unreal=PRESETS[self.presets.checkedId()].unreal,
        )

    def _arrange(self, buttons: QDialogButtonBox) -> None:
        presets = _row()
        for index, preset in enumerate(PRESETS):
            button = _tool_button(preset.title)
            button.setCheckable(True)
            self.presets.addButton(button, index)
            presets.addWidget(button)
        presets.addStretch()
        settings = QWidget()
        settings.setFixedWidth(_SETTINGS_WIDTH)
        left = QVBoxLayout(settings)
        left.setContentsMargins(0, 0, 0, 0)
        self._form = QFormLayout()
        self._form.addRow("Format", self.output)
        self._form.addRow("Frames", _row(self.first, plain_label("to", dim=True), self.last))
        self._form.addRow("Rate", self.rate)
        self._form.addRow("Travel", self.travel)
        self._form.addRow("", self.root_bone)
        heading = _row(plain_label("Curves"))
        heading.addStretch()
        for title, ticked in (("All", True), ("None", False)):
            button = _tool_button(title)
            button.clicked.connect(lambda _=False, ticked=ticked: self.curves.tick_all(ticked))
            heading.addWidget(button)
        self._no_curves = plain_label(dim=True, wrap=True)
        left.addLayout(self._form)
        left.addLayout(heading)
        left.addWidget(self._no_curves)
        left.addWidget(self.curves, 1)

        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(self.summary)
        right = QVBoxLayout()
        right.addWidget(self.about)
        right.addWidget(self._pages, 1)
        middle = _row(settings)
        middle.setSpacing(16)
        middle.addLayout(right, 1)
        foot = _row(self.status, buttons)
        page = QVBoxLayout(self)
        page.setSpacing(10)
        head = _row(self.subject, self.whole_walk)
        head.setSpacing(12)
        head.addStretch()
        for part in (head, presets, middle, foot):
            page.addLayout(part, int(part is middle))
        self.resize(800, 530)

    def _refresh(self) -> None:
        output, rig, clip = self.format, self._source.project.rig, self._source.clip
        self.curves.offer(output.curves, with_types=output.layout == "keys")
        empty = output.curves == "none" or not (clip.curves if output.curves == "all" else clip.plain_channels)
        self._no_curves.setText("This format holds no curves." if output.curves == "none" else "This clip has none.")
        self._no_curves.setVisible(empty)
        for field in (self.first, self.last, self.rate):
            field.setEnabled(output.sampled)
        settings, is_csv = self.settings(), output.layout is not None
        self._form.setRowVisible(self.travel, output.poses and output.sampled)
        self._form.setRowVisible(self.root_bone, settings.travel == Travel.ROOT and lacks_root_bone(rig))
        self.about.setText(output.about)
        try:
            if output.curves != "none" and not output.poses and not settings.channels:
                fix = "Tick at least one." if clip.curves else "Choose another clip."
                raise GaitError(f"No curve of {clip.name} is chosen. {fix}")
            self.status.setText(self._size(settings))
            if is_csv:
                self.table.show_csv(self._csv_start(settings), output.file_per != "curve")
            self.summary.setText(self._summary(settings))
            usable = True
        except GaitError as error:
            self.summary.setText(str(error))
            self.status.clear()
            usable = False
        self._pages.setCurrentWidget(self.table if is_csv and usable else self.summary)
        self.export_button.setEnabled(usable)

    def _csv_start(self, settings: ExportSettings) -> str:
        """The start of the CSV, as far as the table shows it, so that it is quick however long the clip is."""
        clip = self._source.clip
        first, last = settings.frame_range or (clip.start, clip.end)
        end = min(last, first + (MAX_ROWS - 1) * float(clip.fps / (settings.rate or clip.fps)))
        span = (first, end) if self.format.sampled else None
        short = replace(settings, frame_range=span, channels=self.curves.chosen()[:MAX_COLUMNS])
        return next(iter(self._source.render(Path("preview.csv"), short).values())).decode()

    def _size(self, settings: ExportSettings) -> str:
        clip, count = self._source.clip, len(self.curves.chosen())
        curves = f"{count:,} curve{'s' * (count != 1)}"
        if found := [name for name in self._source.detected if name in self.curves.chosen()]:
            curves += f" ({len(found)} detected just now, with the Contacts panel's settings)"
        if not self.format.sampled:
            return curves
        frames = output_frames(clip, settings)
        return f"{len(frames):,} samples over {(frames[-1] - frames[0]) / float(clip.fps):.2f} s, {curves}"

    def _summary(self, settings: ExportSettings) -> str:
        rig, lines = self._source.project.rig, []
        if self.format.poses and self.format.sampled:
            added = settings.travel == Travel.ROOT and settings.root_bone and lacks_root_bone(rig)
            lines.append(f"{self._source.clip.name}, on {len(rig.skeleton) + added:,} joints.")
            if settings.travel == Travel.ROOT and rig.root is not None:
                lines.append(f"Root motion is on the joint “{rig.skeleton.names[rig.root]}”.")
            elif settings.travel == Travel.ROOT and lacks_root_bone(rig):
                lines.append("A new root bone carries the travel." if added else _NO_ROOT)
        return "\n\n".join([*lines, PRESETS[self.presets.checkedId()].advice]).strip()

    def _try_export(self) -> None:
        self.export_button.setFocus()  # which enters a number that is still being typed
        if self.export_button.isEnabled() and self._export(self.format, self.settings()):
            self.accept()


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(4)
    for widget in widgets:
        row.addWidget(widget)
    return row


def _tool_button(text: str) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setProperty("framed", True)
    return button
