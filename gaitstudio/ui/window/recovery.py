"""Background copies of unsaved work, and the offer to take one up after a crash.

Each running program has a recovery file of its own, and holds a lock beside it. A file whose lock is free was left
by a program that did not end in order.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.document import Document
from gaitstudio.controller.recompute import Recompute
from gaitstudio.controller.views import return_to, view_of
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.folders import home_folder
from gaitstudio.formats.project_file import save_project
from gaitstudio.formats.safe_write import write_file
from gaitstudio.formats.table import PROJECT_SUFFIX
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import Opened, open_file
from gaitstudio.model.project import Project
from gaitstudio.model.view import View
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.window.files import may_drop_work

AUTOSAVE_SECONDS = 10  # which leaves 20 for a large project's write, within the 30 that a crash may cost


@dataclass(frozen=True)
class Slot:
    """One program's recovery file, the note of which document it holds, and its lock."""

    file: Path

    def lock(self) -> QLockFile | None:
        """Take the lock; None if a running program holds it."""
        lock = QLockFile(str(self.file.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # only the end of its process frees a lock, never its age
        return lock if lock.tryLock(0) else None

    def write(self, project: Project, document: Document, view: View, _cancel: Cancel) -> None:
        note = {"name": document.name, "path": document.path and str(document.path), "stamp": document.stamp}
        save_project(project, self.file, backup=False, view=view)
        write_file(self.file.with_suffix(".json"), json.dumps(note).encode())

    def document(self) -> Document:
        try:
            note = json.loads(self.file.with_suffix(".json").read_bytes())
            stamp = (int(note["stamp"][0]), int(note["stamp"][1])) if note["stamp"] else None
            return Document(None, Path(note["path"]) if note["path"] else None, str(note["name"]), stamp)
        except (OSError, ValueError, LookupError, TypeError):
            return Document(None, name="Recovered")

    def clear(self, _cancel: Cancel | None = None) -> None:
        for path in (self.file, self.file.with_suffix(".json")):
            with suppress(OSError):
                path.unlink()


class Recovery(QObject):
    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__(window)
        self._controller, self._window = controller, window
        self.slot = Slot(home_folder() / "recovery" / f"{os.getpid()}-{os.urandom(4).hex()}{PROJECT_SUFFIX}")
        self._lock: QLockFile | None = None
        self._copied: Project | None = None
        self._writer: Recompute[None] = Recompute()
        self._timer = QTimer(self, interval=AUTOSAVE_SECONDS * 1000)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()
        listen(self, self._clear_if_saved, controller.changed)

    def action(self) -> Action:
        return Action(
            "file.recover",
            "Recover Unsaved Work…",
            self.offer,
            menu="File",
            section="save",
            tip="Take up work that was not saved when Gait Studio last stopped.",
            enabled=lambda: bool(self.abandoned()),
        )

    def autosave(self) -> None:
        """Start a copy in the background if there is anything new."""
        controller = self._controller
        if (outcome := self._writer.take()) and outcome.error:
            self._copied = None
            controller.message.emit(f"Autosave failed, so save your work. {outcome.error}")
        project = controller.gesture.before.project if controller.gesture else controller.project
        if not controller.dirty or project is self._copied:
            return
        with suppress(OSError):  # the write then fails too, and says why
            self.slot.file.parent.mkdir(parents=True, exist_ok=True)
        self._lock, self._copied = self._lock or self.slot.lock(), project
        write = partial(self.slot.write, project, controller.document, view_of(controller))
        self._writer.request(write, interrupt=False)

    def save_now(self) -> Path | None:
        """The recovery file, once it holds the unsaved work. None if there is none, or it could not be written."""
        self.autosave()
        self._writer.wait()
        if (outcome := self._writer.take()) and outcome.error:
            self._copied = None
        return self.slot.file if self._copied is not None else None

    def close(self) -> None:
        """The program ends in order: the user has saved the work or let it go."""
        self._timer.stop()
        self._writer.drop()
        self._writer.wait()
        self.slot.clear()
        if self._lock:
            self._lock.unlock()
        self._lock = self._copied = None

    def abandoned(self) -> list[Slot]:
        """Newest first."""
        found = []
        for file in self.slot.file.parent.glob(f"*{PROJECT_SUFFIX}"):
            if file != self.slot.file and (lock := Slot(file).lock()):
                with suppress(OSError):
                    found.append((file.stat().st_mtime, file))
                lock.unlock()
        return [Slot(file) for _, file in sorted(found, reverse=True)]

    def offer(self) -> bool:
        """Ask about each abandoned file until one is recovered. Says whether one was."""
        for slot in self.abandoned():
            if (lock := slot.lock()) is None:
                continue
            try:
                when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(slot.file.stat().st_mtime))
                text = (
                    f"Gait Studio stopped with unsaved changes to {slot.document().name}. A copy from {when} is safe."
                )
                answer = dialogs.choose(self._window, "Recover Unsaved Work", text, ["Recover", "Delete"], "Later")
                if answer == "Delete":
                    slot.clear()
                elif answer == "Recover" and self._recover(slot):
                    return True
            except (OSError, GaitError) as error:
                self._controller.failed.emit(str(error))
            finally:
                lock.unlock()
        return False

    def _recover(self, slot: Slot) -> bool:
        def show(opened: Opened) -> None:
            self._controller.open(opened.project, slot.document())
            return_to(self._controller, opened.view or View())

        recovered = may_drop_work(self._controller, self._window) and run_task(
            self._window,
            "Recovering",
            lambda cancel, _progress: open_file(slot.file, ReadOptions(cancel=cancel)),
            show,
            self._controller.failed.emit,
        )
        if recovered and self.save_now():  # the old copy goes only once there is a new one
            slot.clear()
        return recovered

    def _clear_if_saved(self) -> None:
        if self._copied is not None and not self._controller.dirty:
            self._copied = None
            self._writer.request(self.slot.clear, interrupt=False)
