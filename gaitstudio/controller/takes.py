"""Pinning, forbidding and swapping the take at the playhead."""

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import walk_preview
from gaitstudio.edits import takes
from gaitstudio.errors import GaitError
from gaitstudio.model.takes import WHOLE_SECONDS, PlayedTake, TakePart
from gaitstudio.pipeline.track import SampledPath

AROUND_SECONDS = 1.0  # to each side of the playhead, for a take where none plays
NO_TAKE = "No take plays on this frame. Move the playhead onto one in the Gaits lane."


def has_takes(controller: Controller) -> bool:
    return controller.walk is not None and bool(controller.walk.gaits.takes.clips)


def take_title(controller: Controller, part: TakePart) -> str:
    """A part of a long capture is known by its frames."""
    clip = controller.project.clips.get(part.clip)
    frames = f" {part.first:.0f}\N{EN DASH}{part.last:.0f}" if clip and clip.duration >= WHOLE_SECONDS else ""
    return part.clip + frames + " mirrored" * part.mirrored


def take_at(controller: Controller, frame: float) -> PlayedTake | None:
    preview = walk_preview(controller)
    return preview.takes.at(frame) if preview and preview.takes else None


def pin_at(controller: Controller, frame: float) -> int | None:
    """The index of the pin on that frame, or of the one that the take there plays for."""
    preview, walk = walk_preview(controller), controller.walk
    if walk is None or preview is None or (path := preview.path) is None:
        return None
    for index, pin in reversed(list(enumerate(walk.gaits.takes.pinned))):
        if path.frame_of(pin.start) <= frame <= path.frame_of(pin.end):
            return index
    take = take_at(controller, frame)
    return take.pin if take and take.pin is not None and take.pin < len(walk.gaits.takes.pinned) else None


def toggle_pin(controller: Controller) -> None:
    walk, path = _solved(controller)
    if (index := pin_at(controller, controller.frame)) is not None:
        controller.edit("Release Take", lambda project: takes.release_pin(project, walk, index))
    else:
        take = _playing(controller)
        controller.edit(
            "Pin Take", lambda project: takes.pin_take(project, walk, path, take.start, take.end, take.part)
        )


def forbid(controller: Controller) -> None:
    walk, part = _solved(controller)[0], _playing(controller).part
    controller.edit("Forbid Take", lambda project: takes.forbid_take(project, walk, part))


def keep_for_cycles(controller: Controller) -> None:
    (walk, path), take = _solved(controller), _playing(controller)
    controller.edit("Play the Cycles", lambda project: takes.pin_take(project, walk, path, take.start, take.end, None))


def swaps(controller: Controller) -> list[PlayedTake]:
    """What else could play at the playhead, the best first."""
    chosen, frame = controller.current_preview().takes, controller.frame
    if chosen is None:
        return []
    now, reach = chosen.at(frame), AROUND_SECONDS * controller.fps
    found = chosen.choices(now.start, now.end, frame) if now else chosen.choices(frame - reach, frame + reach, frame)
    return [
        take for take in found if not (now and take.part.overlaps(now.part) and take.part.mirrored == now.part.mirrored)
    ]


def swap(controller: Controller, take: PlayedTake) -> None:
    walk, path = _solved(controller)
    controller.edit("Swap Take", lambda project: takes.pin_take(project, walk, path, take.start, take.end, take.part))


def _solved(controller: Controller) -> tuple[str, SampledPath]:
    preview = controller.current_preview()
    if preview.walk is None or preview.path is None:
        raise GaitError(NO_TAKE)
    return preview.walk, preview.path


def _playing(controller: Controller) -> PlayedTake:
    if (take := take_at(controller, controller.frame)) is None:
        raise GaitError(NO_TAKE)
    return take
