"""Posing the selected joints and controls: keyed at once with auto-key, and otherwise pending until it is keyed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.controller.controller import Controller, Gesture
from gaitstudio.controller.events import Event
from gaitstudio.controller.history import State
from gaitstudio.edits import pose_clipboard
from gaitstudio.edits.key_selection import keys_on_frame
from gaitstudio.edits.keys import set_keys
from gaitstudio.edits.pose_keys import key_offsets, key_softly, keying_layer, takes_layers, walk_over
from gaitstudio.edits.posing import (
    Values,
    hand_pose_values,
    joint_of,
    knee_values,
    posed_values,
    present_values,
    resting_values,
)
from gaitstudio.edits.ties import with_steps_followed
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.holds import HandPose
from gaitstudio.model.motion import Motion
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.run import key_walk, root_at
from gaitstudio.rig.controls import with_foot_controls
from gaitstudio.rig.pose import carried_pose, solve_clip

PLANT_SECONDS = 1.5  # longer than a step

Change = Callable[[Clip, float, Floats], Values]
"""The values to key, given a clip, a frame of it, and the rotation from the viewport's axes into the clip's."""


@dataclass(frozen=True, eq=False)
class PendingPose:
    """A pose without keys. It lasts until it is keyed, or the frame or the project changes."""

    moment: tuple[object, ...]  # what it was posed on
    values: Values  # for the clip that is posed
    shown: Clip  # the preview's clip, keyed with it
    motion: Motion  # the one frame
    previous: "PendingPose | None"  # for undo


class Poser:
    """A walk in shot time, or a clip of samples, is posed in an offset layer. Any other clip takes the keys itself."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self.pending: PendingPose | None = None
        self.copied: Clip | None = None
        self.changed: Event[[]] = Event()
        self._gesture: Gesture | None = None
        self._before: PendingPose | None = None
        self._start: _Posed | None = None
        controller.changed.connect(self._drop_if_stale)
        controller.frame_changed.connect(self._drop_if_stale)

    @property
    def rig(self) -> Rig:
        return self._controller.project.rig

    @property
    def refusal(self) -> str | None:
        """Why nothing can be posed now."""
        controller = self._controller
        if controller.preview is None or (controller.clip is None and controller.walk is None):
            return "There is no clip to pose. Add one from the Clip menu."
        if controller.clip and controller.clip.role == ClipRole.STEP_CURVE:
            return "The editors hold the step curve. Go back to the shot to pose it."
        return None

    @property
    def targets(self) -> list[str]:
        """The selected targets that have a place in the viewport."""
        rig, preview = self._controller.project.rig, self._controller.preview
        clip = self._controller.clip or (preview and preview.clip)
        loose = clip.parts if clip and not len(rig.skeleton) else {}
        chosen = self._controller.session.selection.targets
        return sorted(name for name in chosen if joint_of(rig, name) is not None or "location" in loose.get(name, ()))

    def begin(self, label: str) -> Gesture:
        """Start a drag, which `update` continues and `commit` or `cancel` ends."""
        self._start = self._posed()
        self._gesture, self._before = self._controller.begin(label), self.pending
        return self._gesture

    def update(self, shift: Floats | None = None, turn: Floats | None = None) -> None:
        """The whole move since `begin`, in the world as the viewport shows it."""
        controller, rig, targets = self._controller, self._controller.project.rig, self.targets
        shift = shift / controller.project.actor.scale if shift is not None and controller.walk else shift

        def change(clip: Clip, frame: float, into: Floats) -> Values:
            own_turn = None if turn is None else np.append(turn[0], quat.rotate(into, turn[1:]))
            return posed_values(
                rig, clip, frame, targets, None if shift is None else quat.rotate(into, shift), own_turn
            )

        self._apply(change)

    def swivel(self, leg: Leg, angle: float) -> None:
        """`update`, for a knee or an elbow that goes round the line between the ends of its limb."""
        rig = self._controller.project.rig
        self._apply(lambda clip, frame, _: knee_values(rig, clip, frame, leg, angle))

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
        if self._posed().in_layer:  # a control's rest is at the origin, far from the path
            targets = [name for name in targets if name in rig.skeleton.indices]
        self._key(f"Clear {part}", lambda clip, *_: resting_values(rig, clip, targets, part))

    def insert_keys(self) -> None:
        """Key the pending pose, and the selection as it is."""
        rig, targets = self._controller.project.rig, self.targets
        self._key("Insert keys", lambda clip, frame, _: present_values(rig, clip, frame, targets))

    def shape_hands(self, sides: str, pose: HandPose) -> None:
        """Key the fingers of these hands."""
        rig = self._controller.project.rig

        def change(clip: Clip, frame: float, _: Floats) -> Values:
            return {k: v for side in sides for k, v in hand_pose_values(rig, clip, frame, side, pose).items()}

        self._key(f"Hand Pose: {pose.title()}", change)

    def copy(self) -> None:
        """The selection, or without one the whole body above its feet."""
        posed = self._posed()
        clip = _keyed(posed.clip, self.pending.values if self.pending else {}, posed.frame)
        self.copied = pose_clipboard.copy_pose(posed.preview.rig, clip, posed.frame, posed.root, self.targets)
        self._controller.message.emit(f"Copied the pose of {', '.join(self.targets) or 'the whole body'}.")
        self._controller.actions.changed.emit()

    def paste(self, mirrored: bool = False) -> None:
        if (pose := self.copied) is not None:
            rig, root = self._controller.project.rig, self._posed().root
            pose = pose_clipboard.mirrored_pose(rig, pose) if mirrored else pose
            self._key("Paste Pose", lambda clip, frame, _: pose_clipboard.pasted_values(rig, clip, frame, root, pose))

    def mirror(self) -> None:
        kept = self.copied
        self.copy()
        self.paste(mirrored=True)
        self.copied = kept
        self._controller.message.emit("Mirrored the pose.")

    def discard(self) -> None:
        self._set(None)

    def _posed(self) -> "_Posed":
        if self.refusal:
            raise GaitError(self.refusal)
        controller = self._controller
        controller.pause()
        if not self.pending and controller.editor_frame != (frame := float(round(controller.editor_frame))):
            controller.scrub(frame)
        state, clip = State(controller.project, controller.session), controller.clip
        in_layer = controller.in_shot_time or (controller.walk is None and clip is not None and takes_layers(clip))
        preview = controller.current_at_own_size() if in_layer or controller.preview is None else controller.preview
        posed = _on_foot_controls(preview.rig, preview.clip) if in_layer or clip is None else clip
        return _Posed(state, preview, posed, float(round(controller.editor_frame)), in_layer)

    @property
    def _moment(self) -> tuple[object, ...]:
        controller = self._controller
        return controller.project, controller.session.walk, controller.session.clip, controller.frame

    def _key(self, label: str, change: Change) -> None:
        posed, pending = self._posed(), self.pending.values if self.pending else {}
        project, session = posed.keyed(
            pending | change(_keyed(posed.clip, pending, posed.frame), posed.frame, quat.IDENTITY)
        )
        self._controller.edit(label, lambda _: project, **session)
        if posed.in_layer:
            self._controller.message.emit(
                f"Keyed in the layer {session['layer']}. Double-click its lane to edit the keys."
            )

    def _apply(self, change: Change) -> None:
        controller, gesture, before, posed = self._controller, self._gesture, self._before, self._start
        if gesture is None or not gesture.open or posed is None:
            return
        earlier, track = before.values if before else {}, None if posed.in_layer else posed.preview.track
        into = (
            quat.inverse(track.rotation[np.abs(track.frames - controller.frame).argmin()]) if track else quat.IDENTITY
        )
        try:
            values = earlier | change(_keyed(posed.clip, earlier, posed.frame), posed.frame, into)
            shown = _keyed(posed.clip, values, posed.frame)
            if controller.session.auto_key:
                project, session = posed.keyed(values)
                gesture.update(lambda _: project, **session)
                return
        except GaitError as error:
            controller.message.emit(str(error))
            return
        if track:
            shown = before.shown if before else posed.preview.clip
            # A whole frame of the cycle falls between two of the walk, and what is shown is a blend of those.
            either_side = {side: change(shown, side, quat.IDENTITY) for side in _frames_around(shown, controller.frame)}
            for side, own in either_side.items():
                shown = _keyed(shown, own, side)
        motion = _solved_frame(controller.project.rig, shown, controller.frame)
        self._set(PendingPose(self._moment, values, shown, motion, before))

    def _set(self, pending: PendingPose | None) -> None:
        if pending is not self.pending:
            self.pending = pending
            self._controller.undo_first = (lambda: self._set(pending.previous)) if pending else None
            self.changed.emit()
            self._controller.actions.changed.emit()

    def _drop_if_stale(self) -> None:
        if self.pending and self.pending.moment != self._moment:
            self._set(None)


@dataclass(frozen=True, eq=False)
class _Posed:
    """What a pose is worked out on, and where its keys go."""

    state: State
    preview: Preview
    clip: Clip  # the edited clip, or for a layer the result that is shown
    frame: float
    in_layer: bool

    @property
    def _walk(self) -> tuple[Project, str]:
        project, session = self.state.project, self.state.session
        return (project, session.walk) if session.walk else walk_over(project, project.clip(session.clip or ""))

    @property
    def root(self) -> tuple[Floats, float]:
        return root_at(*self._walk, self.preview, self.frame) if self.in_layer else (np.zeros(3), 0.0)

    def _heading_at(self, frame: float) -> float:
        return root_at(*self._walk, self.preview, frame)[1]

    def keyed(self, values: Values) -> tuple[Project, dict[str, Any]]:
        """The project with the keys, and the session in which they are selected."""
        project, session, changes = self.state.project, self.state.session, dict[str, Any]()
        if self.in_layer:
            project, walk = self._walk
            path, is_open = self.preview.path or key_walk(project, project.walk(walk))[1], session.clip is not None
            project, layer = keying_layer(project, walk, session.layer, self.clip, path, self.frame, is_open)
            old = project.clip(layer.clip or "")
            clip = key_offsets(project.rig, old, layer.weight, self.clip, values, self.frame, self._heading_at)
            project = with_steps_followed(project.with_clip(clip), walk, layer, self.clip, path) if values else project
            clip = project.clip(clip.name)
            changes = {"walk": walk, "layer": layer.name, "clip": session.clip if session.walk else None}
        else:
            old, clip = self.clip, key_softly(self.clip, values, self.frame) if values else self.clip
        if clip.name == changes.get("clip", session.clip):
            names = [name for name in clip.curves if name in values or clip.curves[name] is not old.curves.get(name)]
            changes["selection"] = replace(session.selection, keys=keys_on_frame(clip, names, self.frame))
        return project if clip is old or self.in_layer else project.with_clip(clip), changes


@cached_on("clip")
def _on_foot_controls(rig: Rig, clip: Clip) -> Clip:
    lacking = any(leg.control not in clip.parts for leg in rig.legs)
    return with_foot_controls(rig, clip, carried_pose(rig, clip, clip.frames)) if lacking else clip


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
