"""Carries every edit to the project as an undoable command, and keeps the preview current."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from gaitstudio.controller.actions import Actions
from gaitstudio.controller.document import Document
from gaitstudio.controller.events import Event
from gaitstudio.controller.history import Command, History, State
from gaitstudio.controller.playback import CycleClock, Playback, cycle_clock, cycle_frame, walk_frame
from gaitstudio.controller.recompute import Outcome, Recompute
from gaitstudio.controller.session import Selection, Session
from gaitstudio.controller.subject import Shown, Subject
from gaitstudio.controller.timebase import OWN_FRAMES, Timebase
from gaitstudio.controller.validity import edited_clip, valid_session, without_clip_state
from gaitstudio.edits.actors import set_actor
from gaitstudio.edits.contact_sync import with_contacts_followed
from gaitstudio.edits.ties import with_ties_followed
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import DEFAULT_FPS, Clip, ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.results import Notice
from gaitstudio.model.view import Viewing
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.performance import Performance, SolvedScene
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.scene import SceneCache

Edit = Callable[[Project], Project]
_IN_SHOT_TIME = ClipRole.PATH, ClipRole.LAYER, ClipRole.CAMERA
STOPPED = "Solving was stopped, so the view is out of date. Press Solve, or change something."


class Controller:
    def __init__(self, project: Project | None = None) -> None:
        self.project = project or Project()
        self.document = Document(self.project)
        self.session = Session()
        self.history = History()
        self.actions = Actions()
        self.frame = 0.0  # of the active actor's walk, or of the clip that the viewport shows
        self.playing = False
        self.preview: Preview | None = None  # the last good one; it may lag behind the project
        self.preview_error: str | None = None  # why the newest attempt gave none
        self.solved: SolvedScene | None = None  # while the viewport shows more than one walk or clip as it is
        self.scene_timebase = OWN_FRAMES
        self.busy = False  # a newer preview is on its way
        self.gesture: Gesture | None = None
        self.undo_first: Callable[[], None] | None = None  # takes back what is not in the history: an unkeyed pose
        self.changed: Event[[]] = Event()  # the project, the session, the history or the document
        self.opened: Event[[]] = Event()  # another document took this one's place; `changed` came first
        self.returned: Event[[Viewing]] = Event()  # to the view that an opened project was saved with
        self.viewing: Callable[[], Viewing | None] = lambda: None  # the viewport's, to be saved
        self.frame_changed: Event[[]] = Event()
        self.playing_changed: Event[[]] = Event()
        self.preview_changed: Event[[]] = Event()  # or its error
        self.message: Event[[str]] = Event()  # a passing word for the status line
        self.hint: Event[[str]] = Event()  # what the mouse and keys do where the pointer is
        self.failed: Event[[str]] = Event()  # a problem that deserves a dialog
        self.recompute: Recompute[Shown] = Recompute()
        self.wait_with_progress: Callable[[Callable[[], None]], None] = lambda wait: (
            wait()
        )  # the window adds progress and Cancel
        self.playback = Playback()
        self._stages = SceneCache()  # the worker's alone
        self._requested = Subject(self.project, None, None)
        self._previewed = self._requested.name
        self._step_curve_frame = 0.0
        self._show(State(self.project, self.session))
        self.frame = self.frame_range[0]

    @property
    def clip(self) -> Clip | None:
        """The clip in the editors."""
        return edited_clip(self.project, self.session)

    @property
    def walk(self) -> Walk | None:
        return self.project.walks.get(self.session.walk or "")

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

    @property
    def in_shot_time(self) -> bool:
        """Whether the time axis counts the frames of a walk, rather than those of a cycle or a clip."""
        return self.walk is not None and (self.clip is None or self.clip.role in _IN_SHOT_TIME)

    @property
    def shows_keys(self) -> bool:
        """Whether the editors need room. A camera without keys leaves it to the viewport, for framing."""
        return self.clip is not None and (self.session.camera is None or bool(self.clip.curves))

    @property
    def editor_range(self) -> tuple[float, float]:
        """The frames that the time axis is about."""
        if self.clip and not self.in_shot_time:
            return self.clip.start, self.clip.end
        start, end = map(self._keys_timebase.shown, self.frame_range)
        return start, end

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

    def collect(self) -> None:
        """Take what the worker has finished. A bug in an engine is raised here, on the caller's thread."""
        if outcome := self.recompute.take():
            self._take(outcome)

    def stop_solving(self) -> None:
        if self.busy:
            self.recompute.drop()
            self._take(Outcome(self.recompute.generation, error=GaitError(STOPPED)))

    @property
    def stopped(self) -> bool:
        return self.preview_error == STOPPED and not self.busy

    def restart_solve(self) -> None:
        """Restart a cancelled solve."""
        if self.stopped:
            self.busy, self.preview_error = True, None
            self.recompute.request(partial(self._requested.preview, self._stages), interrupt=True)
            self.preview_changed.emit()

    def _take(self, outcome: Outcome[Shown]) -> None:
        self.busy = outcome.generation != self.recompute.generation
        shown = outcome.result or Shown(None, str(outcome.error) or type(outcome.error).__name__)
        another = self._previewed != self._requested.name
        self.preview_error = shown.error
        if shown.error is None or another:  # the last good preview of something else would only mislead
            self.preview, self._previewed = shown.preview, self._requested.name
        if outcome.result or another:
            self._set_solved(shown.scene, same_moment=another and None not in (self.solved, shown.scene))
        start, end = self.frame_range
        if (another or self.walk) and not start <= self.frame <= end:
            self.set_frame(start if another else min(max(self.frame, start), end))
        self.preview_changed.emit()
        if outcome.error and not isinstance(outcome.error, GaitError):
            raise outcome.error

    def _set_solved(self, solved: SolvedScene | None, same_moment: bool) -> None:
        """With `same_moment` the playhead keeps its place in the scene, for an actor who counts frames otherwise."""
        before, self.solved = self.scene_timebase, solved
        if self.walk is None or self.preview_error is None or same_moment:  # else the last good preview's holds
            self.scene_timebase = Timebase.of(solved, self.project.active)
        if same_moment and self.scene_timebase != before:
            self.frame = self.scene_timebase.own(before.shown(self.frame))
            self.frame_changed.emit()

    def _turn_to_active(self) -> None:
        """Another actor's result is already there, so the window never shows the one with the other's panels."""
        his = self.performance
        if his and his.preview.walk == self.session.walk is not None:
            self.preview, self.preview_error, self._previewed = his.preview, his.error, self._requested.name
            self._set_solved(self.solved, same_moment=True)
        elif self.preview and (self.preview.rig is not self.project.rig or self.preview.walk != self.session.walk):
            self.preview = None

    @property
    def performance(self) -> Performance | None:
        """The active actor's part in the scene that is shown."""
        return self.solved.performances.get(self.project.active) if self.solved else None

    @property
    def timebase(self) -> Timebase:
        """How the time axis is numbered: as the scene is, unless it holds a clip's keys."""
        return self.scene_timebase if self.clip is None else OWN_FRAMES

    @property
    def frame_steps(self) -> Timebase:
        """The frames that the playhead steps and stops on."""
        return self._keys_timebase if self.session.camera else self.timebase

    @property
    def _keys_timebase(self) -> Timebase:
        """From the playhead to the keys in the editors, which for a camera count the scene's frames."""
        return self.scene_timebase if self.session.camera else OWN_FRAMES

    @property
    def scene_frame(self) -> float:
        return round(self.scene_timebase.shown(self.frame), 4)

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Everyone's findings, in the frames of the playhead."""
        if self.solved and self.walk:
            return tuple(map(self.scene_timebase.own_notice, self.solved.notices))
        return self.preview.notices if self.preview and not self.preview_error else ()

    def wait(self) -> None:
        """Block until the preview, or its error, is that of the project as it is now."""
        while self.busy:
            self.recompute.wait()
            self.collect()

    def current_preview(self) -> Preview:
        """For Bake and Export, which must never take a stale result."""
        self._finish_solving()
        if self.preview_error or self.preview is None:
            raise GaitError(self.preview_error or "There is no clip or walk yet. Open a file, or add a clip.")
        return self.preview

    def current_at_own_size(self) -> Preview:
        """`current_preview` without the actor's scale, for what works on his character."""
        preview = self.current_preview()
        return self.performance.unscaled if self.performance and self.walk else preview

    def current_scene(self) -> SolvedScene | None:
        """Like `current_preview`, for the whole scene. None if the viewport does not show one."""
        self._finish_solving()
        if self.preview_error:
            raise GaitError(self.preview_error)
        return self.solved

    def _finish_solving(self) -> None:
        self.restart_solve()
        if self.busy:
            self.wait_with_progress(self.recompute.wait)
        self.wait()

    @property
    def frame_range(self) -> tuple[float, float]:
        """Of what the viewport shows."""
        if self.solved and (self.walk or not self.clip):
            return self.scene_timebase.own(self.solved.clock.first), self.scene_timebase.own(self.solved.clock.last)
        if self.walk and self.preview:
            return float(self.preview.motion.frames[0]), float(self.preview.motion.frames[-1])
        return (self.clip.start, self.clip.end) if self.clip else (0.0, 0.0)

    @property
    def play_range(self) -> tuple[float, float]:
        """The frames that playing goes through: the preview range, if one is set."""
        if self.session.preview_range is None or self._edits_step_curve():
            return self.frame_range
        start, end = map(self._frame_of_key, self.session.preview_range)
        return (start, end) if start < end else self.frame_range

    @property
    def fps(self) -> float:
        if self.solved and not (self.preview or self.clip):
            return float(self.solved.clock.fps) / self.scene_timebase.ratio
        shown = self.preview.clip if self.walk and self.preview else self.clip
        return float(shown.fps if shown else DEFAULT_FPS)

    def set_frame(self, frame: float) -> None:
        self.frame = frame
        self.frame_changed.emit()

    @property
    def editor_frame(self) -> float:
        """The playhead in the edited clip's time. While a walk plays, it goes round and round the cycle."""
        if self._edits_step_curve():
            return self._step_curve_frame
        return round(self._keys_timebase.shown(cycle_frame(self._cycle_clock(), self.frame)), 4)

    def scrub(self, editor_frame: float) -> None:
        """Move the playhead from an editor. In a walk it stays within the current repeat of the cycle."""
        if self._edits_step_curve():
            self._step_curve_frame = editor_frame
            self.frame_changed.emit()
        else:
            self.set_frame(self._frame_of_key(editor_frame))

    def _frame_of_key(self, editor_frame: float) -> float:
        return walk_frame(self._cycle_clock(), self._keys_timebase.own(editor_frame), self.frame)

    def play(self) -> None:
        start, end = self.play_range
        if not start <= self.frame < end:
            self.set_frame(start)
        self.playback.start()
        self._set_playing(True)

    def pause(self) -> None:
        """Stops on a whole frame, where a key can be set."""
        if self.playing:
            self._set_playing(False)
            self.set_frame(self.frame_steps.snapped(self.frame))

    def toggle_play(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def tick(self) -> None:
        """Bring the playhead up to the clock."""
        if self.playing:
            frame, goes_on = self.playback.advance(
                self.frame, self.fps * self.session.speed, self.play_range, self.session.loop
            )
            self.set_frame(frame)
            self._set_playing(goes_on)

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self.playing_changed.emit()
            self.actions.changed.emit()

    def _edits_step_curve(self) -> bool:
        """Its frames are per cent of a step, and have no place in the walk's time."""
        return self.walk is not None and self.clip is not None and self.clip.role == ClipRole.STEP_CURVE

    def _cycle_clock(self) -> CycleClock | None:
        if self.walk is None or self.clip is None or self.in_shot_time:
            return None
        return cycle_clock(self.preview, self.clip, self.walk.clip == self.clip.name)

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
        subject, before = Subject.of(self.project, self.session, self.gesture is not None), self._requested
        self._requested = subject
        emptied, turned = subject.empty and not before.empty, subject.name[0] != before.name[0]
        if turned:
            self._turn_to_active()
        if emptied:
            self._drop_requests()
            self.preview = self.preview_error = None
            self._set_solved(None, same_moment=False)
        elif not subject.empty and not subject.same_as(before):
            self.busy, self.preview_error = True, None if self.stopped else self.preview_error
            interrupt = self.gesture is None or (subject.name, subject.hurried) != (before.name, before.hurried)
            self.recompute.request(partial(subject.preview, self._stages), interrupt)
        self.changed.emit()
        if emptied or turned:
            self.preview_changed.emit()

    def _drop_requests(self) -> None:
        self.recompute.drop()
        self.busy = False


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
