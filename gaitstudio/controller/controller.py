"""Carries every edit to the project as an undoable command, and keeps the preview current."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.controller.actions import Actions
from gaitstudio.controller.events import Event
from gaitstudio.controller.history import Command, History, State
from gaitstudio.controller.session import Session
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.preview import Preview

Edit = Callable[[Project], Project]


class Controller:
    def __init__(self, project: Project | None = None) -> None:
        self.project = project or Project()
        self.session = Session()
        self.history = History()
        self.actions = Actions()
        self.frame = 0.0  # of what the viewport shows
        self.playing = False
        self.preview: Preview | None = None  # the last good one; it may lag behind the project
        self.gesture: Gesture | None = None
        self.changed: Event[[]] = Event()  # the project, the session or the history
        self.frame_changed: Event[[]] = Event()
        self.preview_changed: Event[[]] = Event()
        self.message: Event[[str]] = Event()  # a passing word for the status line
        self.hint: Event[[str]] = Event()  # what the mouse and keys do where the pointer is
        self.failed: Event[[str]] = Event()  # a problem that deserves a dialog

    @property
    def clip(self) -> Clip | None:
        """The clip in the editors."""
        return self.project.clips.get(self.session.clip or "")

    @property
    def walk(self) -> Walk | None:
        return self.project.walks.get(self.session.walk or "")

    def set_session(self, **changes: Any) -> None:
        self._show(State(self.project, replace(self.session, **changes)))

    def select(self, **changes: Any) -> None:
        """Replace the named fields of the selection."""
        self.set_session(selection=replace(self.session.selection, **changes))

    def edit(self, label: str, change: Edit, **session: Any) -> bool:
        """One undo step, which may set fields of the session too. A refusal goes to the status line."""
        gesture = self.begin(label)
        done = gesture.update(change, **session)
        gesture.commit()
        return done

    def edit_clip(self, label: str, change: Callable[[Clip], Clip], **session: Any) -> bool:
        """`edit`, on the clip in the editors."""
        return self.edit(label, on_clip(self.session.clip or "", change), **session)

    def begin(self, label: str) -> "Gesture":
        """Start a drag. One that is still open is cancelled."""
        self.cancel_gesture()
        self.gesture = Gesture(self, label)
        return self.gesture

    def cancel_gesture(self) -> None:
        if self.gesture:
            self.gesture.cancel()

    def undo(self) -> None:
        self.cancel_gesture()
        if self.history.can_undo:
            self._restore(self.history.undo())

    def redo(self) -> None:
        self.cancel_gesture()
        if self.history.can_redo:
            self._restore(self.history.redo())

    def set_frame(self, frame: float) -> None:
        self.frame = frame
        self.frame_changed.emit()

    @property
    def editor_frame(self) -> float:
        """The playhead in the edited clip's time. While a walk plays, it goes round and round the cycle."""
        preview = self._preview_of_edited_cycle()
        if preview is None or preview.cycle_frames is None or preview.cycle_range is None:
            return self.frame
        start, end = preview.cycle_range
        return start + (float(np.interp(self.frame, preview.motion.frames, preview.cycle_frames)) - start) % (
            end - start
        )

    def scrub(self, editor_frame: float) -> None:
        """Move the playhead from an editor. In a walk it stays within the current repeat of the cycle."""
        preview = self._preview_of_edited_cycle()
        if preview is None or preview.cycle_frames is None or preview.cycle_range is None:
            self.set_frame(editor_frame)
            return
        start, end = preview.cycle_range
        frames, times = preview.motion.frames, preview.cycle_frames
        wanted = np.interp(self.frame, frames, times) - self.editor_frame + min(max(editor_frame, start), end - 1e-6)
        order = np.argsort(times, kind="stable")
        self.set_frame(float(np.interp(wanted, times[order], frames[order])))

    def _preview_of_edited_cycle(self) -> Preview | None:
        return self.preview if self.walk and self.walk.clip == self.session.clip else None

    def _restore(self, state: State) -> None:
        then = state.session
        self._show(
            State(state.project, replace(self.session, walk=then.walk, clip=then.clip, selection=then.selection))
        )

    def _show(self, state: State) -> None:
        self.project, self.session = state.project, state.session
        self.changed.emit()


class Gesture:
    """A drag: each update starts again from the project as it was, and the whole becomes one command."""

    def __init__(self, controller: Controller, label: str) -> None:
        self._controller, self.label = controller, label
        self.before = State(controller.project, controller.session)

    @property
    def open(self) -> bool:
        return self._controller.gesture is self

    def update(self, change: Edit, **session: Any) -> bool:
        """A refused change leaves the last good one showing."""
        if not self.open:
            return False
        try:
            project = change(self.before.project)
        except GaitError as error:
            self._controller.message.emit(str(error))
            return False
        self._controller._show(State(project, replace(self._controller.session, **session)))
        return True

    def commit(self) -> None:
        controller = self._controller
        if not self.open:
            return
        controller.gesture = None
        if controller.project is not self.before.project:
            controller.history.push(Command(self.label, self.before, State(controller.project, controller.session)))
            controller.changed.emit()

    def cancel(self) -> None:
        if self.open:
            self._controller.gesture = None
            self._controller._restore(self.before)


def on_clip(name: str, change: Callable[[Clip], Clip]) -> Edit:
    """An edit of one clip as an edit of the project."""

    def edit(project: Project) -> Project:
        clip = project.clip(name)
        edited = change(clip)
        return project if edited is clip else project.with_clip(edited)

    return edit
