"""The command that gives the clip in the editors another length."""

from PySide6.QtWidgets import QInputDialog, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import clip_at_playhead
from gaitstudio.edits.retime import MIN_FRAMES, retime_clip
from gaitstudio.limits import MAX_FRAMES
from gaitstudio.model.clip import Clip


def retime_action(controller: Controller, parent: QWidget) -> Action:
    def subject() -> Clip | None:
        """The clip to retime: in a shot, the cycle that is playing."""
        clip = controller.clip or controller.project.clips.get(clip_at_playhead(controller) or "")
        return clip if clip and not clip.role.supporting and clip.end > clip.start else None

    def ask() -> None:
        if (clip := subject()) is None:
            return
        now = clip.end - clip.start
        label = f"Length in frames, now {now:g} ({clip.duration:.2f} s):"
        frames, accepted = QInputDialog.getInt(parent, f"Retime {clip.name}", label, round(now), MIN_FRAMES, MAX_FRAMES)
        if accepted and controller.edit(
            "Retime", lambda project: retime_clip(project, clip.name, frames), preview_range=None
        ):
            controller.message.emit(f"{clip.name} now takes {frames} frames.")

    return Action(
        "clip.retime",
        "Retime…",
        ask,
        "Clip",
        "clip",
        tip="Make the clip or cycle longer or shorter, with its keys, range, markers and contacts.",
        icon="scale",
        enabled=lambda: subject() is not None,
    )
