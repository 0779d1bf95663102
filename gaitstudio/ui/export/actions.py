"""Export, Export Scene, Export Again and Send Back to Blender."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.subject import is_staged
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.formats.bridge.writer import link_of, result_path
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.formats.table import FORMATS, Format
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export_source import ExportSource, export_source
from gaitstudio.jobs.outputs import write_outputs
from gaitstudio.jobs.scene_export import sources_of_cast
from gaitstudio.model.project import Project
from gaitstudio.pipeline.run import preview_clip
from gaitstudio.pipeline.scene import solve_scene
from gaitstudio.ui.export.dialog import ExportDialog
from gaitstudio.ui.export.scene_dialog import SceneExport, SceneExportDialog
from gaitstudio.ui.tasks import Progress, run_task, run_with_progress
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.listening import listen

_Written = tuple[list[Path], list[str]]  # the files, and what to say about backups


@dataclass(frozen=True)
class _LastExport:
    """An export that can be repeated."""

    actor: str
    walk: str | None
    clip: str | None
    settings: ExportSettings | SceneExport
    path: Path


class Exporting:
    def __init__(self, controller: Controller, window: QWidget) -> None:
        self._controller, self._window = controller, window
        self._last: _LastExport | None = None
        self._chosen: tuple[int, tuple[Format, ExportSettings] | None] = (
            0,
            None,
        )  # the preset, and its choices
        self._chosen_for_scene = SceneExport()
        self._project = controller.project
        listen(window, self._forget, controller.opened)
        listen(window, self._follow_rename, controller.changed)
        controller.actions.add(
            Action(
                "file.export",
                "Export…",
                lambda: self._open_scene_dialog() if self._shows_scene() else self._open_dialog(),
                "File",
                "export",
                keys=("Ctrl+E",),
                tip="Write the contact curves as CSV, or the motion for Unreal, Unity, Godot or Blender.",
                icon="export",
                enabled=self._shows_something,
            ),
            Action(
                "file.export_scene",
                "Export Scene…",
                self._open_scene_dialog,
                "Scene",
                "export",
                tip="Write every actor to one GLB or FBX, or each to a file of his own, with their contact curves.",
                icon="export",
                enabled=lambda: any(
                    each.walk and (each.walk.terrain or is_staged(controller.project))
                    for each in controller.project.actors.values()
                ),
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
                "clip.locomotion_set",
                "Locomotion Set…",
                self._make_set,
                "Clip",
                "rig",
                tip="Prepare clips for a game, or generate strafes, starts, stops and turns from them.",
                icon="export",
                enabled=lambda: bool(controller.project.rig.legs),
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

    def _shows_scene(self) -> bool:
        return is_staged(self._controller.project) and self._shown_names()[0] is not None

    def _forget(self) -> None:
        self._last = None

    def _follow_rename(self) -> None:
        before, now = self._project, self._controller.project
        self._project = now
        if (last := self._last) and now is not before:
            actor = _renamed(last.actor, before.actors, now.actors) or ""
            if last.actor in before.actors and actor in now.actors:
                old, new = before.as_actor(last.actor), now.as_actor(actor)
                walk, clip = _renamed(last.walk, old.walks, new.walks), _renamed(last.clip, old.clips, new.clips)
                self._last = replace(last, actor=actor, walk=walk, clip=clip)

    def _shown_names(self) -> tuple[str | None, str | None]:
        """The walk or else the clip that the editors and the plots show. A path or a layer stands for its walk."""
        controller = self._controller
        in_walk = controller.walk is not None and (controller.clip is None or controller.clip.role.supporting)
        return (controller.session.walk, None) if in_walk else (None, controller.session.clip)

    def _shown_source(self) -> ExportSource | None:
        controller = self._controller
        found: list[ExportSource] = []
        controller.cancel_gesture()
        project, (_, clip) = controller.project, self._shown_names()
        try:
            preview = None if clip is not None and controller.walk else controller.current_at_own_size()
        except GaitError as error:
            if not controller.busy:  # else the user has cancelled the wait for it
                controller.failed.emit(f"There is nothing to export yet. {error}")
            return None

        def work(cancel: Cancel, _: Progress) -> ExportSource:
            return export_source(project, preview or preview_clip(project, clip or "", cancel), cancel)

        title = f"Preparing {preview.clip.name if preview else clip}"
        run_task(self._window, title, work, found.append, controller.failed.emit, abandon=True)
        return found[0] if found else None

    def _open_dialog(self) -> None:
        source = self._shown_source()
        if source is None:
            return

        def export(row: Format, settings: ExportSettings) -> bool:
            self._chosen = dialog.presets.checkedId(), (row, settings)
            path = self._ask_path(dialog, source.clip.name, row)
            return path is not None and self._write(dialog, source, settings, path)

        def export_walk() -> None:
            dialog.reject()
            self._controller.edit_curves_of(None)
            self._open_dialog()

        dialog = ExportDialog(source, export, self._window)
        if self._controller.walk is not None and source.walk is None:
            dialog.offer_walk(self._controller.walk.name, export_walk)
        if self._chosen[1]:
            dialog.use_preset(*self._chosen)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _open_scene_dialog(self) -> None:
        controller = self._controller
        controller.cancel_gesture()
        if controller.walk is None and (playing := controller.project.actor.walk):
            controller.show_walk(playing.name)
        project = controller.as_shown
        solved = controller.current_scene() or run_with_progress(self._window, "Solving", partial(solve_scene, project))

        def export(chosen: SceneExport) -> bool:
            self._chosen_for_scene = chosen
            path = self._ask_path(dialog, controller.document.name, chosen.format)
            if path is None or not self._write_files(dialog, path, partial(chosen.render, project, solved, path)):
                return False
            self._remember(chosen, path)
            return True

        dialog = SceneExportDialog(project, solved, self._chosen_for_scene, export, self._window)
        dialog.alone.clicked.connect(dialog.reject)
        dialog.alone.clicked.connect(self._open_dialog)
        dialog.open()

    def _ask_path(self, parent: QWidget, name: str, row: Format) -> Path | None:
        suffix = row.suffixes[0]
        suggestion = Path(safe_file_name(name) + suffix)
        if row.id == "bridge":
            suggestion = self._result_path()
        path = dialogs.ask_save_path(parent, "Export", f"{row.export_title} (*{suffix})", suggestion)
        if path is None or path.suffix.lower() == suffix:
            return path
        path = path.with_name(path.name + suffix)  # "walk.v2" is a name, and the format was chosen already
        return path if not os.path.exists(path) or dialogs.may_replace(parent, [path]) else None

    def _write_files(self, parent: QWidget, path: Path, render: Callable[[Cancel], dict[Path, bytes]]) -> bool:
        """Files that the save dialog did not name, one for each curve, are not replaced unasked."""
        files: dict[Path, bytes] = {}
        title = f"Writing {path.name}"
        if not run_task(parent, title, lambda cancel, _: render(cancel), files.update, abandon=True):
            return False
        unasked = [file for file in files if file != path and os.path.exists(file)]
        if unasked and not dialogs.may_replace(parent, unasked):
            return False
        project = self._controller.project
        return run_task(parent, title, lambda *_: _write_out(files, project), self._report)

    def _write(self, parent: QWidget, source: ExportSource, settings: ExportSettings, path: Path) -> bool:
        if not self._write_files(parent, path, partial(source.render, path, settings)):
            return False
        self._remember(settings, path)
        return True

    def _remember(self, settings: ExportSettings | SceneExport, path: Path) -> None:
        self._last = _LastExport(self._controller.project.active, *self._shown_names(), settings, path)
        self._controller.actions.changed.emit()

    def _report(self, result: _Written) -> None:
        paths, notes = result
        written = str(paths[0]) if len(paths) == 1 else f"{len(paths)} files to {paths[0].parent}"
        fetch = " Press Fetch in Blender." if paths[0].suffix == ".gaitx" else ""
        self._controller.message.emit(" ".join((f"Exported {written}.{fetch}", *notes)))

    def _again(self) -> None:
        self._controller.cancel_gesture()
        last, project = self._last, self._controller.as_shown
        if last is None:
            return

        def render(cancel: Cancel) -> dict[Path, bytes]:
            if isinstance(last.settings, SceneExport):
                return last.settings.render(project, solve_scene(project, cancel), last.path, cancel)
            his = project.as_actor(last.actor)
            if last.walk is None:
                preview = preview_clip(his, last.clip or "", cancel)
            else:  # with the detour that he makes for the others
                performance = solve_scene(his, cancel, walk=last.walk).performances[last.actor]
                if performance.error:
                    raise GaitError(performance.error)
                preview = performance.unscaled
            return export_source(his, preview, cancel).render(last.path, last.settings, cancel)

        def work(cancel: Cancel, _: Progress) -> _Written:
            files = render(cancel)
            cancel()
            return _write_out(files, project)

        run_task(self._window, f"Writing {last.path.name}", work, self._report, self._controller.failed.emit)

    def _result_path(self) -> Path:
        link = link_of(self._controller.project)
        return result_path(link) if link else Path("result.gaitx")

    def _make_set(self) -> None:
        from gaitstudio.ui.export.locomotion import LocomotionDialog  # late: it would slow the window's start

        LocomotionDialog(self._controller, self._write_files, self._window).show()

    def _send_back(self) -> None:
        source, path = self._shown_source(), self._result_path()
        if source is None:
            return
        settings = ExportSettings(channels=tuple(source.clip.plain_channels))
        # A project may have moved to another machine since Blender sent it.
        chosen = path if path.parent.is_dir() else self._ask_path(self._window, source.clip.name, FORMATS["bridge"])
        if chosen is not None:
            self._write(self._window, source, settings, chosen)


def _renamed(name: str | None, before: Mapping[str, object], now: Mapping[str, object]) -> str | None:
    """An edit, or its undo, that takes away one name and brings one is a rename."""
    new = now.keys() - before.keys()
    return new.pop() if before.keys() - now.keys() == {name} and len(new) == 1 else name


def _write_out(files: dict[Path, bytes], project: Project) -> _Written:
    return list(files), write_outputs(files, sources_of_cast(files, project))
