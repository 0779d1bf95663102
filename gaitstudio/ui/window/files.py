"""Opening and saving, so that unsaved work is never dropped without a question."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.document import Document, stamp_of
from gaitstudio.controller.driving import is_driving
from gaitstudio.controller.events import Event
from gaitstudio.controller.views import return_to, view_of
from gaitstudio.errors import Cancel
from gaitstudio.formats.project_file import project_bytes, save_project
from gaitstudio.formats.safe_write import BACKUP_SUFFIX, safe_file_name
from gaitstudio.formats.table import PROJECT_SUFFIX, readable_formats, readable_suffixes
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import Opened, open_file
from gaitstudio.jobs.outputs import write_outputs
from gaitstudio.jobs.shots import choose_cycle
from gaitstudio.model.project import Project
from gaitstudio.ui.settings import settings
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets import dialogs

_RECENT = "files/recent"
_MAX_RECENT = 10
_PROJECT_FILTER = f"Gait Studio projects (*{PROJECT_SUFFIX})"


def file_filter(title: str, suffixes: Sequence[str]) -> str:
    return f"{title} ({' '.join(f'*{suffix}' for suffix in suffixes)})"


def open_filters() -> list[str]:
    everything = file_filter("Projects and animations", (PROJECT_SUFFIX, *readable_suffixes()))
    formats = [file_filter(each.title, each.suffixes) for each in readable_formats()]
    return [everything, _PROJECT_FILTER, file_filter("Backups of projects", [PROJECT_SUFFIX + BACKUP_SUFFIX]), *formats]


def recent_files() -> list[Path]:
    return [Path(line) for line in str(settings().value(_RECENT, "")).split("\n") if line]


def _open(path: Path, cancel: Cancel) -> tuple[Opened, str | None]:
    """Open a file, with the clip to show where there is no walk or saved view: the one that `unpack` would take."""
    opened = open_file(path, ReadOptions(cancel=cancel))
    project = opened.project
    return opened, choose_cycle(project).name if project.clips and not (opened.view or project.walks) else None


def end_gesture(controller: Controller) -> None:
    """A drag is cancelled, but a drive is kept: it may be minutes of work."""
    if is_driving(controller):
        controller.run("step.drive")
    controller.cancel_gesture()


def may_drop_work(controller: Controller, window: QWidget) -> bool:
    """Asks if the project is in no file as it is now, and saves it if that is the answer."""
    end_gesture(controller)
    document = controller.document
    if controller.dirty:
        question = f"{document.name} has changes that are not saved."
    elif document.path and stamp_of(document.path) is None:
        question = f"{document.path} has been moved or deleted, so this may be the only copy."
    else:
        return True
    answer = dialogs.choose(window, "Unsaved Changes", question, ["Save", "Discard"])
    if answer == "Save":
        controller.run("file.save")
    return answer == "Discard" or controller.document is not document


class Files:
    def __init__(self, controller: Controller, window: QWidget) -> None:
        self._controller, self._window = controller, window
        self._warned_of: object = None
        self.read: Event[[Sequence[str]]] = Event()  # a file has been opened, with these warnings
        self.opened_on_scene: Callable[[Path], object] = self.open  # the window offers to add an actor instead
        controller.actions.add(
            Action("file.new", "New", lambda: self.start_on(Project, "Untitled"), "File", "open", keys=("Ctrl+N",)),
            Action("file.open", "Open…", self._ask_and_open, "File", "open", keys=("Ctrl+O",), icon="open"),
            Action("file.save", "Save", self.save, "File", "save", keys=("Ctrl+S",), icon="save"),
            Action("file.save_as", "Save As…", self.save_as, "File", "save", keys=("Ctrl+Shift+S",)),
            Action(
                "file.reload",
                "Reload from Disk",
                lambda: controller.document.path and self.open(controller.document.path),
                menu="File",
                section="save",
                icon="revert",
                enabled=lambda: controller.document.path is not None,
            ),
        )
        self._list_recent()

    def may_drop_work(self) -> bool:
        return may_drop_work(self._controller, self._window)

    def start_on(self, make: Callable[[], Project], name: str, *, is_work: bool = False) -> bool:
        """A project that has no file yet. A sample can be opened again; the user's own work counts as unsaved."""

        def show(project: Project) -> None:
            self._controller.open(project, Document(None if is_work else project, name=name))
            if project.walks:
                self._controller.play()

        return self.may_drop_work() and run_task(
            self._window,
            f"Opening {name}",
            lambda *_: make(),
            show,
            self._controller.failed.emit,
            abandon=True,
        )

    def open(self, path: Path) -> bool:
        path = path.absolute()

        def show(found: tuple[Opened, str | None]) -> None:
            opened, first = found
            is_project = path.suffix.lower() == PROJECT_SUFFIX
            project = opened.project
            self._controller.open(
                project, Document.at(project, path) if is_project else Document(project, name=path.stem)
            )
            if opened.view:
                return_to(self._controller, opened.view)
            elif opened.project.walks:
                self._controller.play()
            elif first:
                self._controller.show_clip(first)
            self._remember(path)
            self.read.emit(opened.warnings)

        return self.may_drop_work() and run_task(
            self._window,
            f"Opening {path.name}",
            lambda cancel, _progress: _open(path, cancel),
            show,
            self._controller.failed.emit,
            abandon=True,
        )

    def save(self) -> bool:
        document = self._controller.document
        if document.path is None:
            return self.save_as()
        if document.changed_on_disk():
            question = f"{document.path.name} has been changed by another program since it was opened or saved here."
            answer = dialogs.choose(self._window, "Changed on Disk", question, ["Save As…", "Overwrite"])
            if answer != "Overwrite":
                return answer is not None and self.save_as()
        return self._write(document.path)

    def save_as(self) -> bool:
        document = self._controller.document
        suggestion = document.path or safe_file_name(document.name) + PROJECT_SUFFIX
        path = dialogs.ask_save_path(self._window, "Save Project", _PROJECT_FILTER, suggestion)
        if path and path.suffix.lower() != PROJECT_SUFFIX:
            # The dialog has not asked about this longer name.
            path = path.with_name(path.name + PROJECT_SUFFIX)
            exists = os.path.exists(path)
            if exists and not dialogs.confirm(self._window, "Save Project", f"{path.name} exists.", "Replace"):
                return False
        return path is not None and self._write(path)

    def newly_changed_on_disk(self) -> bool:
        """Whether another program has changed the file; true once for each change."""
        document = self._controller.document
        if not document.changed_on_disk() or self._warned_of == stamp_of(document.path):
            return False
        self._warned_of = stamp_of(document.path)
        return True

    def _ask_and_open(self) -> None:
        if path := dialogs.ask_open_path(self._window, "Open", open_filters()):
            (self.opened_on_scene if len(self._controller.project.actors) > 1 else self.open)(path)

    def _write(self, path: Path) -> bool:
        controller = self._controller
        end_gesture(controller)
        project, view = controller.project, view_of(controller)
        is_own_file = path == controller.document.path and not controller.document.changed_on_disk()

        def write(cancel: Cancel, _: object) -> list[str]:
            if is_own_file:
                save_project(project, path, view=view, cancel=cancel)
                return []
            content = project_bytes(project, view)
            cancel()
            return write_outputs({path: content}, by_hand=True)

        def saved(notes: list[str]) -> None:
            controller.set_document(Document.at(project, path))
            controller.message.emit(". ".join((f"Saved {path}", *notes)))
            self._remember(path)

        return run_task(self._window, f"Saving {path.name}", write, saved, controller.failed.emit)

    def _remember(self, path: Path) -> None:
        dialogs.start_beside(path)  # it may have been dropped, or named on the command line
        self._set_recent([path, *(each for each in recent_files() if each != path)][:_MAX_RECENT])

    def _set_recent(self, paths: list[Path]) -> None:
        settings().setValue(_RECENT, "\n".join(map(str, paths)))
        self._list_recent()

    def _list_recent(self) -> None:
        actions, paths, menu = self._controller.actions, recent_files(), "File/Open Recent"
        actions.remove("file.recent.")
        actions.add(
            *(
                Action(f"file.recent.{index}", path.name, partial(self.open, path), menu, "open", tip=str(path))
                for index, path in enumerate(paths)
            ),
            Action(
                "file.recent.clear",
                "Clear the List",
                partial(self._set_recent, []),
                menu,
                "open",
                enabled=lambda: bool(paths),
            ),
        )
