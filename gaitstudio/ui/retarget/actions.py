"""Import Clips, from one file or from many."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.formats.space import without_advice
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.adding_clips import AddedClips, ClipFile, add_files, clip_suffixes, read_clips
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.window.files import end_gesture, file_filter

MAX_REPORT_LINES = 12  # the others are under Show Details


def install(controller: Controller, window: QWidget) -> None:
    def ask_file() -> None:
        if path := dialogs.ask_open_path(window, "Import Clips", file_filter("Animation", clip_suffixes())):
            import_clips(controller, window, [path])

    def ask_folder() -> None:
        if path := dialogs.ask_folder(window, "Import a Folder of Clips"):
            import_clips(controller, window, [path])

    action = partial(Action, menu="File", section="import", icon="clip", enabled=lambda: takes_clips(controller))
    controller.actions.add(
        action("file.import_clips", "Import Clips…", ask_file, tip="Put a file's clips on this character."),
        action("file.import_folder", "Import a Folder of Clips…", ask_folder, tip="From any skeletons, in one step."),
    )


def takes_clips(controller: Controller) -> bool:
    return len(controller.project.rig.skeleton) > 0


def import_clips(controller: Controller, window: QWidget, paths: Sequence[Path]) -> None:
    """One file is shown beside the character first. Several, or a folder, are added as one undo step."""
    end_gesture(controller)
    controller.pause()
    project, failed = controller.project, controller.failed.emit

    def take(added: AddedClips) -> None:
        news = f"Added {added.names[0]}." if len(added.names) == 1 else f"Added {len(added.names) or 'no'} clips."
        if added.names:
            controller.edit("Import Clips", lambda _: added.project, walk=None, clip=added.names[0])
        controller.message.emit(news)

    def report(added: AddedClips) -> None:
        take(added)
        if added.refused or added.notes:
            counts = f"Clips added: {len(added.names)}. Files refused: {len(added.refused)}."
            advice = "Import such a file by itself to see its map and correct it." * bool(added.refused)
            report_added(window, added, "Import Clips", counts, advice)

    def compare(file: ClipFile) -> None:
        from gaitstudio.ui.retarget.dialog import RetargetDialog  # late: it would slow the window's start

        RetargetDialog(project, file, take, window).show()

    if len(paths) == 1 and not paths[0].is_dir():
        title = f"Reading {paths[0].name}"
        run_task(
            window, title, lambda cancel, _: read_clips(paths[0], ReadOptions(cancel=cancel)), compare, failed, True
        )
    else:
        run_task(window, "Adding clips", partial(add_files, project, paths), report, failed, abandon=True)


def report_added(window: QWidget, added: AddedClips, title: str, counts: str, advice: str = "") -> None:
    lines = filter(None, [counts, *added.refused[:MAX_REPORT_LINES], advice])
    kind = QMessageBox.Icon.Warning if added.refused else QMessageBox.Icon.Information
    box = dialogs.message_box(window, title, "\n\n".join(lines), kind)
    by_itself = " If that is wrong, import it by itself and correct it there."
    notes = [text + by_itself * bool(file) for text, file in map(without_advice, added.notes)]
    box.setDetailedText("\n".join((*added.refused, *notes)))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
