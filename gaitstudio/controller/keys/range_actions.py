"""The actions of the ruler: markers, the preview range and the clip's own range."""

from dataclasses import replace
from functools import partial

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.edits.clips import add_marker, change_marker, set_range
from gaitstudio.edits.key_selection import all_keys
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Marker

MARKER_REACH_FRAMES = 0.5  # frames from the playhead


def marker_at_playhead(editing: KeyEditing) -> Marker | None:
    frame = editing.controller.editor_frame
    return next((marker for marker in editing.clip.markers if abs(marker.frame - frame) <= MARKER_REACH_FRAMES), None)


def rename_marker(editing: KeyEditing, marker: Marker, name: str) -> None:
    editing.controller.edit_clip("Rename Marker", lambda clip: change_marker(clip, marker, replace(marker, name=name)))


def range_actions(editing: KeyEditing) -> list[Action]:
    controller = editing.controller

    def delete_marker() -> None:
        if marker := marker_at_playhead(editing):
            controller.edit_clip("Delete Marker", lambda clip: change_marker(clip, marker, None))

    def preview_keys() -> None:
        frames = selecting.frames_of(editing.clip, editing.keys)
        if len(frames) < 2:
            raise GaitError("Select keys on two frames or more, and the preview range will span them.")
        controller.set_session(preview_range=(float(frames[0]), float(frames[-1])))

    def set_clip_range(start: float, end: float) -> None:
        controller.edit_clip("Set Range", lambda clip: set_range(clip, start, end))

    def fit_keys() -> None:
        frames = selecting.frames_of(editing.clip, all_keys(editing.clip))
        set_clip_range(float(frames[0]), float(frames[-1]))

    marker = partial(Action, menu="Key/Markers", section="time", scope=Scope.EDITORS)
    action = partial(Action, menu="Key/Range", section="time", scope=Scope.EDITORS, enabled=editing.has_clip)
    return [
        marker(
            "marker.add",
            "Add Marker",
            lambda: controller.edit_clip("Add Marker", lambda clip: add_marker(clip, editing.playhead)),
            keys=("M",),
            enabled=editing.has_clip,
        ),
        marker("marker.delete", "Delete Marker", delete_marker, enabled=lambda: bool(marker_at_playhead(editing))),
        action(
            "range.preview_keys", "Preview Selected Keys", preview_keys, keys=("Ctrl+Alt+P",), enabled=editing.has_keys
        ),
        action(
            "range.clear_preview",
            "Clear Preview Range",
            lambda: controller.set_session(preview_range=None),
            keys=("Alt+P",),
            enabled=lambda: controller.session.preview_range is not None,
        ),
        action(
            "range.start_here",
            "Start Clip at Playhead",
            lambda: set_clip_range(editing.playhead, max(editing.playhead, editing.clip.end)),
            keys=("Ctrl+Home",),
        ),
        action(
            "range.end_here",
            "End Clip at Playhead",
            lambda: set_clip_range(min(editing.playhead, editing.clip.start), editing.playhead),
            keys=("Ctrl+End",),
        ),
        action("range.fit_keys", "Fit Clip to Its Keys", fit_keys, enabled=editing.has_channels),
    ]
