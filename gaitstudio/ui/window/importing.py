"""Importing a path or a terrain, exporting a path, and correcting the units that a file was read in."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.document import Document
from gaitstudio.controller.events import Event
from gaitstudio.edits.terrains import use_terrain
from gaitstudio.edits.walks import set_path
from gaitstudio.errors import Cancel, Cancelled, WrongUnit
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.formats.space import UNITS, unit_label, without_advice
from gaitstudio.formats.table import PROJECT_SUFFIX, TERRAIN_SUFFIXES, readable_suffixes
from gaitstudio.jobs.correcting_units import corrected_units
from gaitstudio.jobs.export import render_path
from gaitstudio.jobs.importing import import_path, import_terrain
from gaitstudio.jobs.opening import Opened
from gaitstudio.jobs.outputs import write_outputs
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.buttons import OK_CANCEL, closing_buttons
from gaitstudio.ui.widgets.number import Number, NumberField
from gaitstudio.ui.window.files import end_gesture, file_filter

_UNIT_SIZE = Number("m", decimals=5, step=1e-4, minimum=1e-6, maximum=1e3)
_UP_AXES = ("y", "z")


def guess_line(project: Project) -> list[str]:
    """A line on the guessed unit and axis, if they were guessed."""
    source = project.source
    if source is None or not source.guessed:
        return []
    legs = f", which makes the legs {project.rig.leg_length:.2f} m long" if project.rig.legs else ""
    return [f"{source.file_name} states no unit. Guessed: {unit_label(source.unit)}, {source.up.upper()} up{legs}."]


class UnitsDialog(QDialog):
    def __init__(self, note: str, unit: float, up: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Units and Up Axis")
        self.named = QComboBox()
        self.named.addItems([*UNITS, "other"])
        self.unit = NumberField(_UNIT_SIZE)
        self.unit.set_value(unit)
        self.up = QComboBox()
        self.up.addItems([axis.upper() for axis in _UP_AXES])
        self.up.setCurrentIndex(_UP_AXES.index(up))
        buttons = closing_buttons(self, OK_CANCEL)
        form = QFormLayout(self)
        form.addRow(dialogs.plain_label(note, dim=True, wrap=True))
        form.addRow("The file's unit", self.named)
        form.addRow("Its size", self.unit)
        form.addRow("Up axis", self.up)
        form.addRow(buttons)
        self.named.textActivated.connect(lambda name: self.unit.set_value(UNITS.get(name, self.unit.value())))
        self.unit.entered.connect(self._name_unit)
        self.unit.dragged.connect(self._name_unit)
        self._name_unit(unit)

    def ask(self) -> tuple[float, str] | None:
        """The unit and the axis, unless the user cancels."""
        chosen = (self.unit.value() or 1.0, _UP_AXES[self.up.currentIndex()]) if self.exec() else None
        self.deleteLater()
        return chosen

    def _name_unit(self, unit: float) -> None:
        self.named.setCurrentText(unit_label(unit) if unit_label(unit) in UNITS else "other")


class Importing:
    def __init__(self, controller: Controller, window: QWidget, read: Event[[Sequence[str]]]) -> None:
        self._controller, self._window, self._read = controller, window, read
        self._last: tuple[Kind, Path, Project] | None = None  # the latest import, and the project that it gave
        paths = file_filter("Paths", (".obj", *readable_suffixes(), PROJECT_SUFFIX))
        terrains = file_filter("Sets", TERRAIN_SUFFIXES)
        controller.actions.add(
            Action(
                "file.import_path",
                "Import Path…",
                lambda: self._ask(Kind.PATH, paths),
                menu="File",
                section="import",
                tip="Read a path from a CSV, a line in an OBJ, or an animation. The walk that is shown takes it.",
                icon="path",
            ),
            Action(
                "file.export_path",
                "Export Path…",
                self._export_path,
                menu="Walk/Path",
                section="new",
                tip="Write the shown walk's path as a CSV, which Import Path and --path read.",
                enabled=lambda: controller.walk is not None and controller.walk.path in controller.project.paths,
            ),
            Action(
                "file.import_terrain",
                "Import Terrain…",
                lambda: self._ask(Kind.TERRAIN, terrains),
                menu="File",
                section="import",
                tip="Read a set from a glTF, an FBX or an OBJ. The walk that is shown takes it.",
                icon="terrain",
            ),
            Action(
                "file.units",
                "Units and Up Axis…",
                self._correct_units,
                menu="File",
                section="units",
                tip="Read the character's file again, at another size or way up.",
                enabled=lambda: controller.project.source is not None,
            ),
            Action(
                "file.import_units",
                "Units of the Last Import…",
                self._import_again,
                menu="File",
                section="units",
                tip="Read the path or the terrain that was just imported again, at another size or way up.",
                enabled=lambda: self._last is not None and self._last[2] is controller.project,
            ),
        )

    def how_it_was_read(self, warnings: Sequence[str], just_opened: bool) -> tuple[list[str], list[str]]:
        """The lines to show, and the actions that stand in for their advice to a user of the command line."""
        controller, told = self._controller, list(map(without_advice, warnings))
        doubts = any(file for _, file in told)
        if controller.actions["file.import_units"].enabled():
            return [text for text, _ in told], ["file.import_units"] * doubts
        guess = guess_line(controller.project) if just_opened else []
        return [text for text, file in told if not (file and guess)] + guess, ["file.units"] * bool(doubts or guess)

    def bring_in(self, kind: Kind, path: Path, unit: float | None = None, up: str | None = None) -> bool:
        """A path or a terrain, which the shown walk then uses."""
        controller = self._controller
        end_gesture(controller)
        timed = controller.clip or (controller.preview.clip if controller.preview else None)
        fps = timed.fps if timed else None  # what a path's `frame` column counts in
        before, warnings, refusals = controller.project, list[str](), list[str]()
        walk = controller.walk or (before.actor.walk if kind == Kind.TERRAIN else None)

        def read(cancel: Cancel, _: object) -> tuple[Project, str]:
            if kind == Kind.PATH:
                project, name = import_path(before, path, fps=fps, warnings=warnings, unit=unit, up=up)
                return set_path(project, walk.name, name) if walk else project, name
            try:
                under = walk.path if walk else None
                project, name = import_terrain(before, path, warnings, unit=unit, up=up, under=under, cancel=cancel)
            except WrongUnit as error:
                refusals.append(without_advice(str(error))[0])
                raise Cancelled from None
            return use_terrain(project, walk.name, name) if walk else project, name

        def add(imported: tuple[Project, str]) -> None:
            project, name = imported
            shown = {"walk": walk.name, "clip": None} if walk and not controller.walk else {}
            controller.edit(f"Import {kind.title()} {name}", lambda _: project, **shown)
            self._last = kind, path, controller.project
            controller.actions.changed.emit()
            if warnings or unit:  # the second takes away the doubt that has been answered
                self._read.emit(warnings)

        done = run_task(self._window, f"Reading {path.name}", read, add, controller.failed.emit, abandon=True)
        space = UnitsDialog(refusals[0], UNITS["mm"], up or "y", self._window).ask() if refusals else None
        return self.bring_in(kind, path, *space) if space else done

    def _import_again(self) -> None:
        if self._last is None:
            return
        kind, path, _ = self._last
        usual = "z" if path.suffix.lower() == ".csv" else "y"
        if space := UnitsDialog(f"{path.name} is imported again.", 1.0, usual, self._window).ask():
            self._controller.undo()
            if not self.bring_in(kind, path, *space):
                self._controller.redo()

    def _ask(self, kind: Kind, filters: str) -> None:
        if path := dialogs.ask_open_path(self._window, f"Import {kind.title()}", filters):
            self.bring_in(kind, path)

    def _export_path(self) -> None:
        controller, name = self._controller, self._controller.walk.path if self._controller.walk else ""
        filters, suggestion = file_filter("Paths", (".csv",)), f"{safe_file_name(name)}.csv"
        if file := dialogs.ask_save_path(self._window, "Export Path", filters, suggestion):
            notes = write_outputs(render_path(controller.project, name, file))
            controller.message.emit(" ".join([f"Wrote {file.name}.", *notes]))

    def _correct_units(self) -> None:
        controller, project = self._controller, self._controller.project
        if project.source is None:
            return
        untouched = not controller.dirty and controller.document.path is None and not project.walks
        note = f"{project.source.file_name} is read again, from the copy in the project."
        if not untouched:
            note += " Your walks stay. Bakes and the edits to its own clips are left behind; Undo brings them back."
        space = UnitsDialog(note, project.source.unit, project.source.up, self._window).ask()

        def show(opened: Opened) -> None:
            if untouched:
                controller.open(opened.project, Document(opened.project, name=controller.document.name))
            else:
                controller.edit("Set Units and Up Axis", lambda _: opened.project)
            self._read.emit(opened.warnings)

        if space:
            title, failed = f"Reading {project.source.file_name}", controller.failed.emit
            run_task(
                self._window,
                title,
                lambda cancel, _: corrected_units(project, *space, cancel),
                show,
                failed,
                abandon=True,
            )
