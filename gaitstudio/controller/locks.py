"""The actions that lock a stretch of the shown walk, and unlock it."""

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.shot import walk_preview
from gaitstudio.edits import locks
from gaitstudio.pipeline.locks import PlacedLock
from gaitstudio.pipeline.preview import Preview


def own_preview(controller: Controller) -> Preview | None:
    """Of the shown walk, at its character's size, if it can be locked."""
    if controller.preview_error or not locks.can_lock(preview := walk_preview(controller), controller.walk):
        return None
    return controller.performance.unscaled if controller.performance else preview


def _chosen_frames(controller: Controller) -> tuple[float, float] | None:
    """From the first selected waypoint to the last; with fewer than two, the piece that the playhead is on."""
    if (preview := own_preview(controller)) is None or preview.point_frames is None:
        return None
    frames = preview.point_frames
    chosen = sorted(at for at in controller.session.selection.path_points if at < len(frames))
    if len(chosen) < 2:
        first = min(chosen[0] if chosen else max(int((frames <= controller.frame).sum()) - 1, 0), len(frames) - 2)
        chosen = [first, first + 1]
    return float(frames[chosen[0]]), float(frames[chosen[-1]])


def _chosen_locks(controller: Controller) -> list[PlacedLock]:
    frames, preview = _chosen_frames(controller), own_preview(controller)
    if frames is None or preview is None:
        return []
    first, last = frames[0] + 1, frames[1] - 1
    return [
        each for each in locks.locks_between(preview, first, last) if each.span[0] <= first and last <= each.span[1]
    ]


def add_lock_actions(controller: Controller) -> None:
    def toggle() -> None:
        controller.current_preview()  # what she locks is what the project gives now
        frames, preview, locked = _chosen_frames(controller), own_preview(controller), _chosen_locks(controller)
        if frames and preview and locked:
            controller.edit("Unlock Stretch", lambda project: locks.unlock(project, preview.walk or "", locked))
        elif frames and preview:
            controller.edit("Lock Stretch", lambda project: locks.lock_stretch(project, preview, *frames))

    def unlock_all() -> None:
        if walk := controller.walk:
            controller.edit("Unlock All", lambda project: locks.unlock(project, walk.name))

    controller.actions.add(
        Action(
            "path.lock",
            "Lock Stretch",
            toggle,
            "Walk/Path",
            "locks",
            tip="Keep the steps between the selected waypoints as they are, whatever changes before or after them",
            enabled=lambda: own_preview(controller) is not None,
            checked=lambda: bool(_chosen_locks(controller)),
        ),
        Action(
            "path.unlock_all",
            "Unlock All",
            unlock_all,
            "Walk/Path",
            "locks",
            enabled=lambda: bool(controller.walk and controller.walk.locks),
        ),
    )
