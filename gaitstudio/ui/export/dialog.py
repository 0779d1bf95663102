"""The one export dialog. It opens on the contact curves as CSV, so that the commonest export is one press."""

from collections.abc import Callable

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
from gaitstudio.formats.types import WriteOptions
from gaitstudio.jobs.delivery import OUTPUTS, PRESETS, Material, Plan, csv_sample, outputs_for
from gaitstudio.model.walk import RootMotion
from gaitstudio.ui.export.csv_table import MOST_COLUMNS, CsvTable
from gaitstudio.ui.export.curve_list import CurveList
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.number import Number, NumberField

_RATE = Number("fps", decimals=2, step=0.25, minimum=1, maximum=1000)
_TRAVEL = {
    RootMotion.NONE: "As in the clip",
    RootMotion.ROOT: "On the root (root motion)",
    RootMotion.HIPS: "On the hips",
}
_SETTINGS_WIDTH = 320
_NO_ROOT = "This rig has no root bone, so its hips carry the travel. Add one, unless the engine's skeleton has none."


class ExportDialog(QDialog):
    """`export` does the work, and says whether it did. Until then the dialog stays open with its choices."""

    def __init__(self, material: Material, export: Callable[[Plan], bool], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._material, self._export = material, export
        clip = material.clip
        self.setWindowTitle(f"Export {clip.name}")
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
        self.root_bone.setToolTip("Only the exported file gets it. Clip > Add Root Bone puts one in the project.")
        self.refresh = QCheckBox("Write them as the feet are now")
        self.refresh.setToolTip("Only the exported file gets them. Bake Contacts refreshes those in the project.")
        self.outdated = plain_label(f"These no longer match the feet: {', '.join(material.outdated)}.", wrap=True)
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
            self.refresh.clicked,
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

    def use_preset(self, index: int, plan: Plan | None = None) -> None:
        """With the format and the root settings of an earlier plan, if one is given."""
        self.presets.button(index).setChecked(True)
        self.output.clear()
        for key in outputs_for(self._material.project, PRESETS[index]):
            self.output.addItem(OUTPUTS[key].title, key)
        self.travel.setCurrentText(_TRAVEL[(plan or PRESETS[index]).travel])
        if plan:
            self.output.setCurrentIndex(max(self.output.findData(plan.output), 0))
            self.root_bone.setChecked(plan.root_bone)
        self._refresh()

    def plan(self) -> Plan:
        clip, rate = self._material.clip, self.rate.value()
        span = self.first.value() or 0.0, self.last.value() or 0.0
        if clip.start % 1 == clip.end % 1 == 0:
            span = round(span[0]), round(span[1])
        return Plan(
            self.output.currentData(),
            self.curves.chosen(),
            None if span == (clip.start, clip.end) else span,
            exact_rate(rate) if rate else None,
            list(_TRAVEL)[self.travel.currentIndex()],
            self.root_bone.isChecked(),
            self.refresh.isChecked(),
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
        left.addWidget(self.outdated)
        left.addWidget(self.refresh)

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
        for part in (presets, middle, foot):
            page.addLayout(part, int(part is middle))
        self.resize(800, 500)

    def _refresh(self) -> None:
        output, rig, clip = OUTPUTS[self.output.currentData()], self._material.project.rig, self._material.clip
        self.curves.offer(output.curves)
        empty = output.curves == "none" or not (clip.curves if output.curves == "all" else clip.plain_channels)
        self._no_curves.setText("This format holds no curves." if output.curves == "none" else "This clip has none.")
        self._no_curves.setVisible(empty)
        for widget in (self.outdated, self.refresh):
            widget.setVisible(bool(self._material.outdated) and not empty)
        for field in (self.first, self.last, self.rate):
            field.setEnabled(output.sampled)
        self._form.setRowVisible(self.travel, output.poses)
        self._form.setRowVisible(self.root_bone, output.poses and lacks_root_bone(rig))
        self.about.setText(output.about)
        plan, is_csv = self.plan(), output.suffix == ".csv"
        try:
            self.status.setText(self._size(plan))
            if is_csv:
                self.table.show_csv(csv_sample(self._material, plan, MOST_COLUMNS), plan.output != "unreal-curve")
            self.summary.setText(self._summary(plan))
            usable = True
        except GaitError as error:
            self.summary.setText(str(error))
            self.status.clear()
            usable = False
        self._pages.setCurrentWidget(self.table if is_csv and usable else self.summary)
        self.export_button.setEnabled(usable)

    def _size(self, plan: Plan) -> str:
        clip, count = self._material.clip, len(plan.channels)
        curves = f"{count:,} curve{'s' * (count != 1)}"
        if found := [name for name in self._material.detected if name in plan.channels]:
            curves += f" ({len(found)} detected just now, with the Contacts panel's settings)"
        if not OUTPUTS[plan.output].sampled:
            return curves
        frames = output_frames(clip, WriteOptions(plan.rate, plan.frame_range))
        return f"{len(frames):,} samples over {(frames[-1] - frames[0]) / float(clip.fps):.2f} s, {curves}"

    def _summary(self, plan: Plan) -> str:
        rig, lines = self._material.project.rig, []
        if OUTPUTS[plan.output].poses:
            added = plan.root_bone and lacks_root_bone(rig)
            lines.append(f"{self._material.clip.name}, on {len(rig.skeleton) + added:,} joints.")
            if plan.travel == RootMotion.ROOT and rig.root is not None:
                lines.append(f"Root motion is on the joint “{rig.skeleton.names[rig.root]}”.")
            elif plan.travel == RootMotion.ROOT and lacks_root_bone(rig):
                lines.append("A new root bone carries the travel." if added else _NO_ROOT)
        return "\n\n".join([*lines, PRESETS[self.presets.checkedId()].advice]).strip()

    def _try_export(self) -> None:
        self.export_button.setFocus()  # which enters a number that is still being typed
        if self.export_button.isEnabled() and self._export(self.plan()):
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
