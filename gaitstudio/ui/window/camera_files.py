"""Puts the commands on cameras into the window, with those that ask for a file."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gaitstudio.controller import cameras
from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.jobs.cameras import PACKAGES, import_cameras, render_cameras
from gaitstudio.jobs.outputs import write_outputs
from gaitstudio.model.project import Project
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.viewport.view import Viewport
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.listening import listen

FILTER = f"glTF and FBX ({' '.join(f'*{suffix}' for suffix in PACKAGES)})"


def install(controller: Controller, window: QWidget, viewport: Viewport) -> None:
    controller.actions.add(
        *cameras.camera_actions(controller),
        Action(
            "camera.import",
            "Import Cameras…",
            partial(_import, controller, window),
            cameras.MENU,
            "files",
            tip="The cameras of a glTF or an FBX, with their moves and zooms.",
            icon="import",
            enabled=lambda: controller.walk is not None,
        ),
        Action(
            "camera.export",
            "Export Cameras…",
            partial(_export, controller, window),
            cameras.MENU,
            "files",
            tip="The cameras alone. Export Scene writes them with the actors.",
            icon="export",
            enabled=lambda: bool(controller.project.cameras and controller.solved),
        ),
        Action(
            "file.export_viewport",
            "Playblast…",
            partial(_playblast, viewport),
            "File",
            "export",
            tip="Export a video or pictures of the cuts, of a camera, or of what the viewport shows.",
            icon="camera",
            enabled=lambda: viewport.canvas is not None and controller.preview is not None,
        ),
    )
    listen(window, partial(cameras.list_cut_actions, controller), controller.changed)
    cameras.list_cut_actions(controller)


def _import(controller: Controller, window: QWidget) -> None:
    if (path := dialogs.ask_open_path(window, "Import Cameras", FILTER)) is None:
        return
    controller.cancel_gesture()
    project, clock, notes = controller.project, cameras.scene_clock(controller), list[str]()

    def add(read: tuple[Project, list[str]]) -> None:
        controller.edit("Import Cameras", lambda _: read[0], clip=None, camera=read[1][0])
        controller.message.emit(" ".join([f"Added {', '.join(read[1])}.", *notes]))

    title, failed = f"Reading {path.name}", controller.failed.emit
    run_task(window, title, lambda *_: import_cameras(project, path, clock, notes), add, failed, abandon=True)


def _export(controller: Controller, window: QWidget) -> None:
    suggestion = f"{safe_file_name(controller.document.name)}_cameras.glb"
    project, solved = controller.project, controller.current_scene()
    if solved and (path := dialogs.ask_save_path(window, "Export Cameras", FILTER, suggestion)):
        run_task(
            window,
            f"Writing {path.name}",
            lambda *_: write_outputs(render_cameras(project, solved, path)),
            lambda notes: controller.message.emit(" ".join([f"Exported {path}.", *notes])),
            controller.failed.emit,
        )


def _playblast(viewport: Viewport) -> None:
    from gaitstudio.ui.viewport.export_dialog import export_playblast  # late, to keep the launch short

    export_playblast(viewport)
