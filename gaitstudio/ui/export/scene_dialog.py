"""Export Scene: everyone in one file, or a file for each actor."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from gaitstudio.errors import Cancel
from gaitstudio.formats.table import FORMATS, Format
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.scene_export import SCENE_FORMATS, render_outputs
from gaitstudio.model.clip import Travel
from gaitstudio.model.project import Project
from gaitstudio.pipeline.performance import SolvedScene
from gaitstudio.ui.export.presets import PRESETS, Preset
from gaitstudio.ui.widgets.actions import literal
from gaitstudio.ui.widgets.dialogs import plain_label

_OFFERED = ("glb", "fbx", "gltf", "bvh", "csv")
_PRESETS = [each for each in (PRESETS[-1], *PRESETS[:-1]) if {"glb", "fbx"} & set(each.formats)]


@dataclass(frozen=True)
class SceneExport:
    format: Format = FORMATS["glb"]
    each: bool = False  # a file for each actor
    contacts: bool = False  # their contact curves as a CSV too
    preset: Preset = PRESETS[-1]
    with_set: bool = False

    def render(self, project: Project, solved: SolvedScene, path: Path, cancel: Cancel) -> dict[Path, bytes]:
        contacts = path.with_suffix(".csv") if self.contacts and self.format.poses else None
        settings = ExportSettings(
            travel=self.preset.travel, godot=self.preset.godot, unreal=self.preset.unreal, with_set=self.with_set
        )
        return render_outputs(project, solved, [path], settings, self.each, contacts, cancel)


class SceneExportDialog(QDialog):
    """The scene export's choices. It stays open until `export`, which does the work, says that it did."""

    def __init__(
        self,
        project: Project,
        solved: SolvedScene,
        earlier: SceneExport,
        export: Callable[[SceneExport], bool],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export Scene")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        count, clock, clashes = len(project.actors), solved.clock, len(solved.clashes)
        summary = (
            f"{count} actor{'s' * (count > 1)}, frames {clock.first:g} to {clock.last:g} at {float(clock.fps):.5g} fps."
        )
        self.summary = plain_label(summary + f" {clashes} clash{'es' * (clashes > 1)}." * bool(clashes))
        self.files, self.output, self.contacts = QComboBox(), QComboBox(), QCheckBox("Contact curves as a CSV too")
        self.presets = QComboBox()
        self.presets.addItems([each.title for each in _PRESETS])
        self.presets.setCurrentIndex(_PRESETS.index(earlier.preset))
        self.files.addItems(["One file with everyone", "A file for each actor"])
        self.files.setCurrentIndex(int(earlier.each))
        self.contacts.setChecked(earlier.contacts)
        self.with_set = QCheckBox("The set, with its materials")
        self.with_set.setChecked(earlier.with_set)
        self._has_set = any(actor.walk and actor.walk.terrain for actor in project.actors.values())
        self._about = plain_label(dim=True, wrap=True)
        self._about.setMinimumSize(380, 64)
        buttons = QDialogButtonBox()
        self.alone = buttons.addButton(literal(f"Only {project.active}…"), QDialogButtonBox.ButtonRole.ResetRole)
        self.alone.setToolTip("His walk by itself, at his character's size and rate.")
        self.alone.setAutoDefault(False)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
        self.export_button = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.export_button.setDefault(True)
        form = QFormLayout(self)
        form.addRow(self.summary)
        form.addRow("For", self.presets)
        form.addRow("Files", self.files)
        form.addRow("Format", self.output)
        form.addRow("", self.contacts)
        form.addRow("", self.with_set)
        form.addRow(self._about)
        form.addRow(buttons)
        self.files.currentIndexChanged.connect(lambda: self._list_formats(self.output.currentData()))
        self.presets.currentIndexChanged.connect(self._use_preset)
        self.output.activated.connect(self._describe)
        buttons.accepted.connect(lambda: self.accept() if export(self.chosen) else None)
        buttons.rejected.connect(self.reject)
        self._list_formats(earlier.format.id)

    @property
    def chosen(self) -> SceneExport:
        return SceneExport(
            FORMATS[self.output.currentData()],
            self._each,
            self.contacts.isChecked(),
            self._preset,
            self.with_set.isChecked(),
        )

    @property
    def _preset(self) -> Preset:
        return _PRESETS[self.presets.currentIndex()]

    def _use_preset(self) -> None:
        """An engine that takes root motion takes it from one skeleton to a file."""
        self.files.setCurrentIndex(int(self._preset.travel == Travel.ROOT))
        self._list_formats(self._preset.formats[0])

    @property
    def _each(self) -> bool:
        return self.files.currentIndex() == 1

    def _list_formats(self, wanted: str) -> None:
        self.output.clear()
        for key in _OFFERED:
            if key in self._preset.formats and (self._each or key in SCENE_FORMATS):
                self.output.addItem(FORMATS[key].export_title, key)
        self.output.setCurrentIndex(max(self.output.findData(wanted), 0))
        self._describe()

    def _describe(self) -> None:
        self.contacts.setEnabled(self.chosen.format.poses)
        self.with_set.setEnabled(self._has_set and self.chosen.format.scene_writer is not None)
        self.files.setEnabled(not self._preset.unreal)
        naming = (
            "Each file has the actor's name after the one that you give, and his own contact curves."
            if self._each
            else "Each actor goes by his name, and so do his contact curves: NAME:contact_l and so on."
        )
        self._about.setText(f"{naming} {self._preset.advice}".strip())
