"""What is on show: its preview, which a worker keeps current, and the playhead."""

from collections.abc import Callable
from functools import partial

from gaitstudio.controller.actions import Actions
from gaitstudio.controller.events import Event
from gaitstudio.controller.playback import CycleClock, Playback, cycle_clock, cycle_frame, walk_frame
from gaitstudio.controller.recompute import Outcome, Recompute
from gaitstudio.controller.session import Session
from gaitstudio.controller.subject import Shown, Subject
from gaitstudio.controller.timebase import OWN_FRAMES, Timebase
from gaitstudio.controller.validity import edited_clip
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import DEFAULT_FPS, Clip, ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.results import Notice
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.performance import Performance, SolvedScene
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.scene import SceneCache

_IN_SHOT_TIME = ClipRole.PATH, ClipRole.LAYER, ClipRole.CAMERA
STOPPED = "Solving was stopped, so the view is out of date. Press Solve, or change something."


class Player:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.session = Session()
        self.actions = Actions()
        self.frame = 0.0  # of the active actor's walk, or of the clip that the viewport shows
        self.playing = False
        self.preview: Preview | None = None  # the last good one; it may lag behind the project
        self.preview_error: str | None = None  # why the newest attempt gave none
        self.solved: SolvedScene | None = None  # while the viewport shows more than one walk or clip as it is
        self.scene_timebase = OWN_FRAMES
        self.busy = False  # a newer preview is on its way
        self.changed: Event[[]] = Event()  # the project, the session, the history or the document
        self.frame_changed: Event[[]] = Event()
        self.playing_changed: Event[[]] = Event()
        self.preview_changed: Event[[]] = Event()  # or its error
        self.recompute: Recompute[Shown] = Recompute()
        self.wait_with_progress: Callable[[Callable[[], None]], None] = lambda wait: (
            wait()
        )  # the window adds progress and Cancel
        self.playback = Playback()
        self._stages = SceneCache()  # the worker's alone
        self._requested = Subject(self.project, None, None)
        self._previewed = self._requested.name
        self._step_curve_frame = 0.0

    @property
    def clip(self) -> Clip | None:
        """The clip in the editors."""
        return edited_clip(self.project, self.session)

    @property
    def walk(self) -> Walk | None:
        return self.project.walks.get(self.session.walk or "")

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

    def _drop_requests(self) -> None:
        self.recompute.drop()
        self.busy = False

    def _follow(self, dragging: bool) -> None:
        """Ask for the preview of the project and the session as they now are, and tell the views."""
        subject, before = Subject.of(self.project, self.session, dragging), self._requested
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
            interrupt = not dragging or (subject.name, subject.hurried) != (before.name, before.hurried)
            self.recompute.request(partial(subject.preview, self._stages), interrupt)
        self.changed.emit()
        if emptied or turned:
            self.preview_changed.emit()
