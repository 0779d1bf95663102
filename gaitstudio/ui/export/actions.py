"""Export, Export Again and Send Back to Blender."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.formats.safe_write import safe_file_name, write_files
from gaitstudio.ui.tasks import Progress, run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.listening import listen

if TYPE_CHECKING:
    from gaitstudio.jobs.delivery import Material, Plan


@dataclass(frozen=True)
class _Done:
    """An export that can be repeated."""

    walk: str | None
    clip: str | None
    plan: Plan
    path: Path


class Exporting:
    def __init__(self, controller: Controller, window: QWidget) -> None:
        self._controller, self._window = controller, window
        self._last: _Done | None = None
        self._chosen: tuple[int, Plan | None] = (0, None)  # the preset, and the choices under it
        listen(window, self._forget, controller.opened)
        controller.actions.add(
            Action(
                "file.export",
                "Export…",
                self._open_dialog,
                "File",
                "export",
                keys=("Ctrl+E",),
                tip="Write the contact curves as CSV, or the motion for Unreal, Unity, Godot or Blender.",
                icon="export",
                enabled=self._shows_something,
            ),
            Action(
                "file.export_again",
                "Export Again",
                self._again,
                "File",
                "export",
                keys=("Ctrl+Shift+E",),
                tip="Repeat the last export: the same clip or walk as it is now, over the same file.",
                enabled=lambda: self._last is not None,
            ),
            Action(
                "file.send_to_blender",
                "Send Back to Blender",
                self._send_back,
                "File",
                "export",
                tip="Write what is shown where the add-on's Fetch finds it. For a character that the add-on sent.",
                enabled=lambda: (
                    self._shows_something() and getattr(controller.project.source, "format", "") == "bridge"
                ),
            ),
        )

    def _shows_something(self) -> bool:
        return self._controller.walk is not None or self._controller.clip is not None

    def _forget(self) -> None:
        self._last = None

    def _shown_material(self) -> Material | None:
        from gaitstudio.jobs.delivery import material_of

        controller = self._controller
        found: list[Material] = []
        controller.cancel_gesture()
        try:
            project, preview = controller.project, controller.current_preview()
        except GaitError as error:
            if not controller.busy:  # else the user has cancelled the wait for it
                controller.failed.emit(f"There is nothing to export yet. {error}")
            return None
        title, failed = f"Preparing {preview.clip.name}", controller.failed.emit
        run_task(
            self._window,
            title,
            lambda cancel, _: material_of(project, preview, cancel),
            found.append,
            failed,
            abandon=True,
        )
        return found[0] if found else None

    def _open_dialog(self) -> None:
        from gaitstudio.ui.export.dialog import ExportDialog

        material = self._shown_material()
        if material is None:
            return

        def export(plan: Plan) -> bool:
            self._chosen = dialog.presets.checkedId(), plan
            path = self._ask_path(dialog, material, plan)
            return path is not None and self._write(dialog, material, plan, path)

        dialog = ExportDialog(material, export, self._window)
        if self._chosen[1]:
            dialog.use_preset(*self._chosen)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _ask_path(self, parent: QWidget, material: Material, plan: Plan) -> Path | None:
        from gaitstudio.jobs.delivery import OUTPUTS

        output = OUTPUTS[plan.output]
        suggestion = Path(safe_file_name(material.clip.name) + output.suffix)
        if plan.output == "bridge":
            suggestion = self._result_path()
        path = dialogs.ask_save_path(parent, "Export", f"{output.title} (*{output.suffix})", suggestion)
        if path is None or path.suffix.lower() == output.suffix:
            return path
        path = path.with_name(path.name + output.suffix)  # "walk.v2" is a name, and the format was chosen already
        return path if not path.exists() or _may_replace(parent, [path]) else None

    def _write(self, parent: QWidget, material: Material, plan: Plan, path: Path) -> bool:
        """Files that the save dialog did not name, one for each curve, are not replaced unasked."""
        from gaitstudio.jobs.delivery import files_of

        files: dict[Path, bytes] = {}
        title = f"Writing {path.name}"
        if not run_task(
            parent, title, lambda cancel, _: files_of(material, plan, path, cancel), files.update, abandon=True
        ):
            return False
        unasked = [file for file in files if file != path and file.exists()]
        if (unasked and not _may_replace(parent, unasked)) or not run_task(
            parent, title, lambda *_: write_files(files)
        ):
            return False
        session = self._controller.session
        self._last = _Done(session.walk, session.clip, plan, path)
        self._controller.actions.changed.emit()
        self._report(list(files))
        return True

    def _report(self, paths: list[Path]) -> None:
        written = str(paths[0]) if len(paths) == 1 else f"{len(paths)} files to {paths[0].parent}"
        fetch = " Press Fetch in Blender." if paths[0].suffix == ".gaitx" else ""
        self._controller.message.emit(f"Exported {written}.{fetch}")

    def _again(self) -> None:
        from gaitstudio.jobs.delivery import deliver, material_of
        from gaitstudio.pipeline.run import preview_clip, preview_walk

        self._controller.cancel_gesture()
        last, project = self._last, self._controller.project
        if last is None:
            return

        def work(cancel: Cancel, _: Progress) -> list[Path]:
            if last.walk is not None:
                preview = preview_walk(project, last.walk, cancel)
            else:
                preview = preview_clip(project, last.clip or "", cancel)
            return deliver(material_of(project, preview, cancel), last.plan, last.path, cancel)

        run_task(self._window, f"Writing {last.path.name}", work, self._report, self._controller.failed.emit)

    def _result_path(self) -> Path:
        from gaitstudio.formats.bridge.writer import link_of, result_path

        link = link_of(self._controller.project)
        return result_path(link) if link else Path("result.gaitx")

    def _send_back(self) -> None:
        from gaitstudio.jobs.delivery import Plan

        material, path = self._shown_material(), self._result_path()
        if material is None:
            return
        plan = Plan("bridge", tuple(material.clip.plain_channels))
        # A project may have moved to another machine since Blender sent it.
        chosen = path if path.parent.is_dir() else self._ask_path(self._window, material, plan)
        if chosen is not None:
            self._write(self._window, material, plan, chosen)


def _may_replace(parent: QWidget, paths: list[Path]) -> bool:
    names = ", ".join(path.name for path in paths[:6]) + (", ..." if len(paths) > 6 else "")
    return dialogs.confirm(parent, "Export", f"Replace {names}?", "Replace")
