"""Posing the selected joints and controls: keyed at once with auto-key, and otherwise pending until it is keyed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gaitstudio.controller.controller import Controller, Gesture, on_clip
from gaitstudio.controller.events import Event
from gaitstudio.edits.keys import set_keys
from gaitstudio.edits.posing import Values, joint_of, posed_values, present_values, resting_values
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import Engine
from gaitstudio.rig.pose import solve_clip

PLANT_SECONDS = 1.5  # longer than a step


@dataclass(frozen=True, eq=False)
class PendingPose:
    """It lasts until it is keyed, or the frame or the project changes."""

    moment: tuple[object, ...]  # what it was posed on
    values: Values  # to key in the edited clip
    shown: Clip  # the preview's clip, keyed with it
    motion: Motion  # the one frame
    previous: "PendingPose | None"  # for undo


class Poser:
    """With a walk shown it poses the cycle, on the nearest whole frame."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self.pending: PendingPose | None = None
        self.changed: Event[[]] = Event()
        self._gesture: Gesture | None = None
        self._before: PendingPose | None = None
        controller.changed.connect(self._drop_if_stale)
        controller.frame_changed.connect(self._drop_if_stale)

    @property
    def refusal(self) -> str | None:
        """Why nothing can be posed now."""
        controller, walk = self._controller, self._controller.walk
        if walk and walk.engine == Engine.STEP:
            return "A procedural walk has no keys to pose. Bake it, and pose the baked clip."
        if controller.clip is None or controller.preview is None:
            return "There is no clip to pose. Add one from the Clip menu."
        if walk and walk.clip != controller.session.clip:
            return f"Posing a walk changes its cycle. Put {walk.clip} in the editors first."
        return None

    @property
    def targets(self) -> list[str]:
        """Those of the selection that have a place in the viewport."""
        rig, clip = self._controller.project.rig, self._controller.clip
        loose = clip.parts if clip and not len(rig.skeleton) else {}
        chosen = self._controller.session.selection.targets
        return sorted(name for name in chosen if joint_of(rig, name) is not None or "location" in loose.get(name, ()))

    def begin(self, label: str) -> Gesture:
        """Start a drag, which `update` continues and `commit` or `cancel` ends."""
        if self.refusal:
            raise GaitError(self.refusal)
        controller = self._controller
        controller.pause()
        if not self.pending and controller.editor_frame != self._key_frame:
            controller.scrub(self._key_frame)
        self._gesture, self._before = controller.begin(label), self.pending
        return self._gesture

    def update(self, shift: Floats | None = None, turn: Floats | None = None) -> None:
        """The whole move since `begin`, in the world as the viewport shows it."""
        controller, targets = self._controller, self.targets
        rig, into_cycle = controller.project.rig, quat.inverse(self._root_rotation())
        cycle_shift = None if shift is None else quat.rotate(into_cycle, shift)
        cycle_turn = None if turn is None else np.append(turn[0], quat.rotate(into_cycle, turn[1:]))
        self._apply(
            lambda clip: posed_values(rig, clip, self._key_frame, targets, cycle_shift, cycle_turn),
            lambda shown, frame: posed_values(rig, shown, frame, targets, shift, turn),
        )

    def commit(self) -> None:
        if self._gesture:
            self._gesture.commit()

    def cancel(self) -> None:
        if self._gesture:
            self._gesture.cancel()
        self._set(self._before)

    def reset(self, part: str) -> None:
        """Put the selection's "location" or "rotation" back to the rest pose's, as keys."""
        rig, targets = self._controller.project.rig, self.targets
        self._key(f"Clear {part}", lambda clip: resting_values(rig, clip, targets, part))

    def insert_keys(self) -> None:
        """Key the pending pose, and the selection as it is."""
        rig, targets = self._controller.project.rig, self.targets
        self._key("Insert keys", lambda clip: present_values(rig, clip, self._key_frame, targets))

    def discard(self) -> None:
        self._set(None)

    @property
    def _key_frame(self) -> float:
        return float(round(self._controller.editor_frame))

    @property
    def _moment(self) -> tuple[object, ...]:
        controller = self._controller
        return controller.project, controller.session.walk, controller.session.clip, controller.frame

    def _key(self, label: str, values_for: Callable[[Clip], Values]) -> None:
        if self.refusal:
            raise GaitError(self.refusal)
        self._controller.pause()
        frame, pending = self._key_frame, self.pending.values if self.pending else {}

        def change(clip: Clip) -> Clip:
            posed = _keyed(clip, pending, frame)
            return _keyed(posed, values_for(posed), frame)

        self._controller.edit_clip(label, change)

    def _apply(self, for_edited: Callable[[Clip], Values], for_shown: Callable[[Clip, float], Values]) -> None:
        controller, gesture, before = self._controller, self._gesture, self._before
        if gesture is None or not gesture.open or controller.preview is None:
            return
        clip, frame = gesture.before.project.clip(gesture.before.session.clip or ""), self._key_frame
        earlier = before.values if before else {}
        try:
            values = earlier | for_edited(_keyed(clip, earlier, frame))
            keyed = _keyed(clip, values, frame)
        except GaitError as error:
            controller.message.emit(str(error))
            return
        if controller.session.auto_key:
            gesture.update(on_clip(clip.name, lambda _: keyed))
            return
        shown = keyed
        if controller.walk:
            shown = before.shown if before else controller.preview.clip
            # A whole frame of the cycle falls between two of the walk, and what is shown is a blend of those.
            either_side = {side: for_shown(shown, side) for side in _frames_around(shown, controller.frame)}
            for side, posed in either_side.items():
                shown = _keyed(shown, posed, side)
        motion = _solved_frame(controller.project.rig, shown, controller.frame)
        self._set(PendingPose(self._moment, values, shown, motion, before))

    def _root_rotation(self) -> Floats:
        preview = self._controller.preview
        if preview is None or preview.track is None:
            return quat.IDENTITY
        return preview.track.rotation[np.abs(preview.track.frames - self._controller.frame).argmin()]

    def _set(self, pending: PendingPose | None) -> None:
        if pending is not self.pending:
            self.pending = pending
            self._controller.undo_first = (lambda: self._set(pending.previous)) if pending else None
            self.changed.emit()
            self._controller.actions.changed.emit()

    def _drop_if_stale(self) -> None:
        if self.pending and self.pending.moment != self._moment:
            self._set(None)


def _frames_around(clip: Clip, frame: float) -> list[float]:
    return [clip.start + float(to_whole(frame - clip.start)) for to_whole in (np.floor, np.ceil)]


def _solved_frame(rig: Rig, clip: Clip, frame: float) -> Motion:
    """Where a rolling foot is depends on its whole plant, so the frames around are solved too."""
    reach = round(PLANT_SECONDS * clip.fps)
    frames = _frames_around(clip, frame)[0] + np.arange(-reach, reach + 1.0)
    within = (frames > min(clip.start, frame) - 1) & (frames < max(clip.end, frame) + 1)
    return solve_clip(rig, clip, frames[within]).at(np.array([frame]))


def _keyed(clip: Clip, values: Values, frame: float) -> Clip:
    return set_keys(clip, values, frame) if values else clip
