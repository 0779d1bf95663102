"""The commands that add takes, and pin, swap or forbid the one at the playhead."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from gaitstudio.controller import takes as commands
from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.errors import GaitError
from gaitstudio.jobs.adding_clips import AddedClips, clip_suffixes
from gaitstudio.jobs.takes import import_takes
from gaitstudio.model.walk import Engine
from gaitstudio.ui.retarget.actions import report_added
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import literal
from gaitstudio.ui.window.files import end_gesture, file_filter


def install(controller: Controller, window: QWidget) -> None:
    def ask_files() -> None:
        if paths := dialogs.ask_open_paths(window, "Add Takes", file_filter("Animation", clip_suffixes())):
            add_take_files(controller, window, paths)

    def ask_folder() -> None:
        if path := dialogs.ask_folder(window, "Add a Folder of Takes"):
            add_take_files(controller, window, [path])

    def unpacks() -> bool:
        return controller.walk is not None and controller.walk.engine == Engine.UNPACK

    adding = partial(Action, menu="Walk/Takes", section="new", enabled=unpacks)
    directing = partial(Action, menu="Walk/Takes", section="direct", enabled=partial(commands.has_takes, controller))
    controller.actions.add(
        adding("take.add_files", "Add Takes…", ask_files, tip="Captures of starts, stops and turns, on any skeleton."),
        adding("take.add_folder", "Add a Folder of Takes…", ask_folder, tip="Every animation file in it."),
        directing(
            "take.pin",
            "Pin or Release Take",
            partial(commands.toggle_pin, controller),
            tip="Keep the take at the playhead when the path changes, or let the search choose there again.",
        ),
        directing(
            "take.swap",
            "Swap Take…",
            partial(_offer_swaps, controller, window),
            tip="Pin another take at the playhead. Those that fit best come first.",
        ),
        directing(
            "take.forbid",
            "Forbid Take",
            partial(commands.forbid, controller),
            tip="The take at the playhead never plays in this walk. Of a long capture, only that part.",
        ),
        directing(
            "take.cycles",
            "Play the Cycles Here",
            partial(commands.keep_for_cycles, controller),
            tip="In place of the take at the playhead, and of any other.",
        ),
    )


def add_take_files(controller: Controller, window: QWidget, paths: Sequence[Path]) -> None:
    end_gesture(controller)
    controller.pause()

    def done(added: AddedClips) -> None:
        if added.names:
            controller.edit("Add Takes", lambda _: added.project)
        controller.message.emit(f"Takes added: {len(added.names)}.")
        if added.refused or added.notes:
            report_added(
                window, added, "Add Takes", f"Takes added: {len(added.names)}. Left out: {len(added.refused)}."
            )

    work = partial(import_takes, controller.project, controller.session.walk or "", paths)
    run_task(window, "Adding takes", work, done, controller.failed.emit, abandon=True)


def _offer_swaps(controller: Controller, window: QWidget) -> None:
    if not (found := commands.swaps(controller)):
        raise GaitError("No other take can play here. Add more takes.")
    menu = QMenu(window)
    menu.setObjectName("Swap Take")
    menu.aboutToHide.connect(menu.deleteLater)
    for take in found:
        menu.addAction(literal(commands.take_title(controller, take.part)), partial(commands.swap, controller, take))
    menu.popup(QCursor.pos())
