"""Carries every edit to the project as an undoable command."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gaitstudio.controller.document import Document
from gaitstudio.controller.events import Event
from gaitstudio.controller.history import Command, History, State
from gaitstudio.controller.player import Player
from gaitstudio.controller.session import Selection, Session
from gaitstudio.controller.subject import Subject
from gaitstudio.controller.timebase import OWN_FRAMES
from gaitstudio.controller.validity import edited_clip, valid_session, without_clip_state
from gaitstudio.edits.actors import set_actor
from gaitstudio.edits.contact_sync import with_contacts_followed
from gaitstudio.edits.ties import with_ties_followed
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.view import Viewing
from gaitstudio.pipeline.scene import SceneCache

Edit = Callable[[Project], Project]


class Controller(Player):
    def __init__(self, project: Project | None = None) -> None:
        super().__init__(project or Project())
        self.document = Document(self.project)
        self.history = History()
        self.gesture: Gesture | None = None
        self.undo_first: Callable[[], None] | None = None  # takes back what is not in the history: an unkeyed pose
        self.opened: Event[[]] = Event()  # another document took this one's place; `changed` came first
        self.returned: Event[[Viewing]] = Event()  # to the view that an opened project was saved with
        self.viewing: Callable[[], Viewing | None] = lambda: None  # the viewport's, to be saved
        self.message: Event[[str]] = Event()  # a passing word for the status line
        self.hint: Event[[str]] = Event()  # what the mouse and keys do where the pointer is
        self.failed: Event[[str]] = Event()  # a problem that deserves a dialog
        self._show(State(self.project, self.session))
        self.frame = self.frame_range[0]

    @property
    def dirty(self) -> bool:
        return self.document.saved is None or self.project.scene is not self.document.saved.scene

    def open(self, project: Project, document: Document | None = None) -> None:
        """Start on another project, with no history. The user's preferences stay."""
        self.cancel_gesture()
        self.pause()
        self.document, self.history = document or Document(project), History()
        self.preview, self.preview_error, self.frame = None, None, 0.0
        self.solved, self.scene_timebase = None, OWN_FRAMES
        self._requested = Subject(project, None, None)
        self._drop_requests()
        self._stages = SceneCache()  # or a crowd's results would outlive its project
        now = self.session
        self._show(State(project, Session(loop=now.loop, show_seconds=now.show_seconds, keymap=now.keymap)))
        self.preview_changed.emit()
        self.set_frame(self.frame_range[0])
        self.opened.emit()

    def set_document(self, document: Document) -> None:
        self.document = document
        self.changed.emit()

    def close(self) -> None:
        """Stop playing and working. It returns once the worker's thread has ended."""
        self.pause()
        self._drop_requests()
        self.recompute.wait()

    def run(self, action_id: str) -> bool:
        """Run an action if it is enabled. A refusal goes to the status line."""
        try:
            return self.actions.run(action_id)
        except GaitError as error:
            self.message.emit(str(error))
            return False

    def set_session(self, **changes: Any) -> None:
        self._show(State(self.project, self._session_with(changes)))

    def select(self, **changes: Any) -> None:
        """Replace the named fields of the selection."""
        self.set_session(selection=replace(self.session.selection, **changes))

    def show_walk(self, name: str) -> None:
        self.cancel_gesture()
        if len(self.project.actors) > 1:  # the walk that is shown is the one that the others meet, and is exported
            self.edit(f"Play {name}", lambda project: project, walk=self.project.walk(name).name, clip=None)
        else:
            self.set_session(walk=self.project.walk(name).name, clip=None)

    def activate(self, actor: str) -> None:
        """Turn the panels and the editors to that actor. It is no edit."""
        self.cancel_gesture()
        if actor in self.project.actors and actor != self.project.active:
            project = self.project.as_actor(actor)
            self._show(State(project, self._session_with(_turned_to(project))))

    @property
    def as_shown(self) -> Project:
        """The project in which the walk on show is the one that plays, as it must be once he has company."""
        return _playing(self.project, self.session.walk)

    def show_clip(self, name: str) -> None:
        self.cancel_gesture()
        self.set_session(walk=None, clip=self.project.clip(name).name)

    def edit_curves_of(self, clip: str | None) -> None:
        """Put one of the shown walk's clips in the editors, or with None go back to the shot."""
        self.cancel_gesture()
        self.set_session(clip=clip)

    def edit(self, label: str, change: Edit, **session: Any) -> bool:
        """One undo step, which may set fields of the session too. A refusal goes to the status line."""
        self.cancel_gesture()
        try:
            project = _followed(State(self.project, self.session), change(self.project))
        except GaitError as error:
            self.message.emit(str(error))
            return False
        if project.active != self.project.active and "walk" not in session:
            session = _turned_to(project) | session
        shown = valid_session(project, self._session_with(session))
        after = _in_step(State(project, shown))
        if after.project is not self.project:
            self.history.push(Command(label, State(self.project, self.session), after))
        self._show(after)
        return True

    def edit_clip(self, label: str, change: Callable[[Clip], Clip], **session: Any) -> bool:
        """`edit`, on the clip in the editors."""
        return self.edit(label, self.on_edited_clip(change), **session)

    def on_edited_clip(self, change: Callable[[Clip], Clip]) -> Edit:
        """An edit of the keys in the editors as an edit of the project."""
        session = self.session
        return _on_keys(lambda project: edited_clip(project, session) or project.clip(session.clip or ""), change)

    def merge_last_steps(self) -> None:
        """Make the last two edits one to undo, for input that has no end to wait for, such as the wheel's."""
        self.history.merge_last(State(self.project, self.session))
        self.changed.emit()

    def begin(self, label: str) -> "Gesture":
        """Start a drag. One that is still open is cancelled."""
        self.cancel_gesture()
        self.gesture = Gesture(self, label)
        return self.gesture

    def cancel_gesture(self) -> None:
        if self.gesture:
            self.gesture.cancel()

    def undo(self) -> None:
        if self.undo_first:
            self.cancel_gesture()
            self.undo_first()
        else:
            self.go_to_step(self.history.position - 1)

    def redo(self) -> None:
        self.go_to_step(self.history.position + 1)

    def go_to_step(self, position: int) -> None:
        """Undo or redo until that many commands are done."""
        self.cancel_gesture()
        if position != self.history.position and 0 <= position <= len(self.history.commands):
            self._restore(self.history.go_to(position, State(self.project, self.session)))

    def _session_with(self, changes: dict[str, Any]) -> Session:
        if not changes:
            return self.session  # views tell by identity that they need not draw again
        if "clip" in changes:  # going to a clip, or back to the shot, leaves a camera
            changes = {"camera": None, **changes}
        leaves_clip = any(
            name in changes and changes[name] != getattr(self.session, name) for name in ("clip", "camera")
        )
        return replace(without_clip_state(self.session) if leaves_clip else self.session, **changes)

    def _restore(self, state: State) -> None:
        then = state.session
        session = self._session_with(
            {name: getattr(then, name) for name in ("walk", "clip", "camera", "layer", "selection")}
        )
        self._show(State(state.project, session))

    def _show(self, state: State) -> None:
        self.project = state.project
        # A drag may pass through states in which a selected key is merged away; it is settled on release.
        self.session = state.session if self.gesture else valid_session(state.project, state.session)
        self._follow(dragging=self.gesture is not None)


class Gesture:
    """A drag: each update starts again from the project as it was, and the whole becomes one command."""

    def __init__(self, controller: Controller, label: str) -> None:
        self._controller, self.label = controller, label
        self.before = State(controller.project, controller.session)
        self._edited = controller.project

    @property
    def open(self) -> bool:
        return self._controller.gesture is self

    def update(self, change: Edit, **session: Any) -> bool:
        """A refused change leaves the last good one showing."""
        if not self.open:
            return False
        try:
            edited = change(self.before.project)
            project = with_contacts_followed(self.before.project, edited, self.before.session.clip, dragging=True)
        except GaitError as error:
            self._controller.message.emit(str(error))
            return False
        self._edited = edited
        self._controller._show(State(project, self._controller._session_with(session)))
        return True

    def commit(self) -> None:
        controller = self._controller
        if not self.open:
            return
        controller.gesture = None
        project = _followed(self.before, self._edited)
        after = _in_step(State(project, valid_session(project, controller.session)))
        if after.project is not self.before.project:
            controller.history.push(Command(self.label, self.before, after))
        controller._show(after)

    def cancel(self) -> None:
        if self.open:
            self._controller.gesture = None
            self._controller._restore(self.before)


def _turned_to(project: Project) -> dict[str, Any]:
    """The session's fields for an actor who has just become active."""
    walk = project.actor.walk
    return {"walk": walk and walk.name, "clip": None, "layer": None, "selection": Selection()}


def _playing(project: Project, walk: str | None) -> Project:
    plays = project.actor.walk
    return (
        project if walk is None or (plays and plays.name == walk) else set_actor(project, project.active, playing=walk)
    )


def _in_step(state: State) -> State:
    """Among others, an actor plays the walk that is shown."""
    return State(_playing(state.project, state.session.walk), state.session) if len(state.project.actors) > 1 else state


def _followed(before: State, edited: Project) -> Project:
    """The edited project, with all that must keep in step with the edit."""
    return with_contacts_followed(before.project, with_ties_followed(before.project, edited), before.session.clip)


def on_clip(name: str, change: Callable[[Clip], Clip]) -> Edit:
    """An edit of one clip as an edit of the project."""
    return _on_keys(lambda project: project.clip(name), change)


def _on_keys(find: Callable[[Project], Clip], change: Callable[[Clip], Clip]) -> Edit:
    def edit(project: Project) -> Project:
        clip = find(project)
        edited = change(clip)
        return project if edited is clip else project.with_clip(edited)

    return edit
