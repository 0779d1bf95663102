"""The commands that bake, revert and analyse a walk, and that convert paths and clips."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.edits import gaits, paths, travel, walks
from gaitstudio.edits.baking import bake_walk, revert_walk
from gaitstudio.edits.cycles import analyse_again, derived_cycle
from gaitstudio.edits.keyed_path import back_to_waypoints, key_path
from gaitstudio.engines.cycles.extract import measure_gait
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Engine
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.buttons import OK_CANCEL, closing_buttons
from gaitstudio.ui.widgets.dialogs import plain_label

_ClipJob = Callable[[Project, str], tuple[Project, str]]
_CLIP_JOBS: dict[str, tuple[str, _ClipJob, str]] = {
    "walk.capture_to_cycle": (
        "Capture to Cycle",
        travel.capture_to_cycle,
        "Find the best loop in this travelling clip, close its seam and put it on the spot, as a new clip.",
    ),
    "walk.travel_to_root": (
        "Move Travel to Root",
        travel.travel_to_root,
        "Let the root carry this clip's travel, without the sway of the hips.",
    ),
    "walk.travel_to_hips": (
        "Move Travel to Hips",
        travel.travel_to_hips,
        "Leave the root still, and let the hips carry this clip's travel.",
    ),
}
STRIDE_SWITCHES = {
    "prevent_slip": ("Prevent slip", "Hold each foot from an EXTREME key through its JITTER keys."),
    "sync_speed": ("Sync speed", "Keep the cycle's own timing, whatever the speed of the root."),
    "ignore_vertical": ("Ignore vertical", "Rising and falling add no distance. Turn off for a ladder or wall."),
    "whole_frames": ("Whole frames", "Put keys on whole frames, except where two would collide."),
}


def install(controller: Controller, window: QWidget | None = None) -> None:
    _add_walk_actions(controller, window)
    _add_stride_actions(controller)
    _add_path_actions(controller, window)
    for action_id, (title, job, tip) in _CLIP_JOBS.items():
        run = partial(_convert_clip, controller, window, title, job)
        controller.actions.add(
            Action(action_id, title, run, "Clip", "rig", tip=tip, enabled=lambda: shows_animation(controller))
        )


def shown_path(controller: Controller) -> RootPath | None:
    return controller.project.paths.get(controller.walk.path) if controller.walk else None


def shows_animation(controller: Controller) -> bool:
    """Whether a clip of the skeleton is shown by itself."""
    clip, kinds = controller.clip, (ClipRole.ANIMATION, ClipRole.BAKED)
    return (
        controller.walk is None and clip is not None and clip.role in kinds and len(controller.project.rig.skeleton) > 0
    )


def baked_walk(controller: Controller) -> str | None:
    """The walk that is shown, if it has been baked, or the one that the shown clip was baked from."""
    project = controller.project
    candidates = project.clips.values() if controller.walk else [controller.clip] if controller.clip else []
    origins = [clip.origin for clip in candidates if clip.role == ClipRole.BAKED and clip.origin in project.walks]
    return next((origin for origin in origins if controller.session.walk in (None, origin)), None)


def _add_walk_actions(controller: Controller, window: QWidget | None) -> None:
    controller.actions.add(
        Action(
            "walk.bake",
            "Bake",
            partial(_bake, controller),
            "Walk",
            "bake",
            keys=("Ctrl+B",),
            tip="Make a clip of the walk as it is now, to edit or export. The walk stays live.",
            icon="bake",
            enabled=lambda: controller.walk is not None,
        ),
        Action(
            "walk.revert",
            "Revert",
            partial(_revert, controller),
            "Walk",
            "bake",
            tip="Go back from the baked clip to the walk that it was made from.",
            icon="revert",
            enabled=lambda: baked_walk(controller) is not None,
        ),
        Action(
            "walk.analyse",
            "Analyse Again",
            partial(_analyse, controller, window),
            "Walk",
            "bake",
            tip="Find the cycle and its footfalls afresh in the clip that it came from.",
            enabled=lambda: derived_cycle(controller.project, controller.walk) is not None,
        ),
        Action(
            "walk.analyse_range",
            "Analyse a Range…",
            partial(_analyse_range, controller, window),
            "Walk",
            "bake",
            tip="Choose which frames of the original clip are the cycle.",
            enabled=lambda: derived_cycle(controller.project, controller.walk) is not None,
        ),
    )


def _add_stride_actions(controller: Controller) -> None:
    def unpacks() -> bool:
        return controller.walk is not None and controller.walk.engine == Engine.UNPACK

    def is_on(setting: str) -> bool:
        return controller.walk is not None and unpacks() and getattr(controller.walk.unpack, setting)

    def toggle(setting: str, title: str) -> None:
        name, change = controller.session.walk or "", {setting: not is_on(setting)}
        controller.edit(title, lambda project: walks.set_unpack(project, name, **change))

    def keep_one_cycle() -> None:
        controller.edit("This Cycle Only", lambda project: gaits.one_cycle_only(project, controller.session.walk or ""))

    add = partial(Action, menu="Walk/Stride", section="stride")
    for setting, (label, tip) in STRIDE_SWITCHES.items():
        run, checked = partial(toggle, setting, label.title()), partial(is_on, setting)
        controller.actions.add(add(f"walk.{setting}", label.title(), run, tip=tip, enabled=unpacks, checked=checked))
    controller.actions.add(
        add(
            "walk.one_cycle",
            "This Cycle Only",
            keep_one_cycle,
            tip="Take the idle and the other gaits out of the walk, so that its feet can be placed as keyed.",
            enabled=lambda: controller.walk is not None and controller.walk.has_gait_set,
        )
    )


def _add_path_actions(controller: Controller, window: QWidget | None) -> None:
    def keyed() -> str | None:
        return path.clip if (path := shown_path(controller)) else None

    def has_waypoints() -> bool:
        return (path := shown_path(controller)) is not None and len(path.points) > 1

    def chosen() -> list[int]:
        path = shown_path(controller)
        drawn = len(path.points) if path and path.clip is None else 0
        return [point for point in controller.session.selection.path_points if point < drawn]

    def jumps() -> bool:
        return (path := shown_path(controller)) is not None and any(path.points[point].jump for point in chosen())

    def toggle_jumps() -> None:
        if path := shown_path(controller):
            change = partial(paths.with_jumps, indices=chosen(), jumps=not jumps())
            controller.edit("Jump to Here", paths.on_path(path.name, change))

    controller.actions.add(
        Action(
            "path.jump",
            "Jump to Here",
            toggle_jumps,
            "Walk/Path",
            "jump",
            tip="Jump to this point from the one before. Drag the ring on the arc for its height.",
            enabled=lambda: bool(chosen()),
            checked=jumps,
        ),
        Action(
            "path.to_keys",
            "Convert to Root Curves",
            partial(_key_path, controller, window),
            "Walk/Path",
            "keys",
            tip="Turn the waypoints into keys on the root, to edit in the dope sheet and the graph.",
            icon="curve",
            enabled=lambda: has_waypoints() and keyed() is None,
        ),
        Action(
            "path.edit_curves",
            "Edit Root Curves",
            partial(_toggle_root_curves, controller),
            "Walk/Path",
            "keys",
            tip="Show the path's curves in the editors.",
            enabled=lambda: keyed() is not None,
            checked=lambda: keyed() is not None and controller.session.clip == keyed(),
        ),
        Action(
            "path.to_waypoints",
            "Back to Waypoints",
            partial(_back_to_waypoints, controller),
            "Walk/Path",
            "keys",
            tip="Drop the root curves, and return to the path as it was drawn.",
            enabled=lambda: has_waypoints() and keyed() is not None,
        ),
    )


def _bake(controller: Controller) -> None:
    preview = controller.current_preview()
    project, name = bake_walk(controller.project, preview)
    controller.edit("Bake", lambda _: project, walk=None, clip=name)
    controller.message.emit(f"Baked {name}. Revert goes back to the live walk.")


def _revert(controller: Controller) -> None:
    name = baked_walk(controller) or ""
    if not controller.edit("Revert", lambda project: revert_walk(project, name), walk=name, clip=None):
        controller.show_walk(name)  # an edited bake is kept, and the status line says so


def _analyse_range(controller: Controller, window: QWidget | None) -> None:
    project = controller.project
    cycle = derived_cycle(project, controller.walk)
    clip = project.clip(cycle.origin or "" if cycle else "")
    found = run_with_progress(window, f"Analysing {clip.name}", lambda _: measure_gait(project.rig, clip))
    if frames := ask_cycle_range(window, clip, (found.start, found.end)):
        _analyse(controller, window, frames)


def _analyse(controller: Controller, window: QWidget | None, frames: tuple[float, float] | None = None) -> None:
    project, name = controller.project, controller.session.walk or ""
    cycle = project.clip(project.walk(name).clip or "")
    question = f"The keys of {cycle.name} have been edited. Replace them with a fresh analysis of {cycle.origin}?"
    if cycle.pristine or dialogs.confirm(window, "Analyse Again", question, "Replace Keys"):
        analysed = run_with_progress(
            window, f"Analysing {cycle.origin}", lambda _: analyse_again(project, name, frames)
        )
        controller.edit("Analyse Again", lambda _: analysed)


def _convert_clip(controller: Controller, window: QWidget | None, title: str, job: _ClipJob) -> None:
    project, clip = controller.project, controller.session.clip or ""
    converted, name = run_with_progress(window, title, lambda _: job(project, clip))
    controller.edit(title, lambda _: converted, walk=None, clip=name)


def _key_path(controller: Controller, window: QWidget | None) -> None:
    project, walk = controller.project, controller.session.walk or ""
    keyed, name = run_with_progress(window, "Converting the path", lambda cancel: key_path(project, walk, cancel))
    controller.edit("Convert to Root Curves", lambda _: keyed, clip=name)


def _toggle_root_curves(controller: Controller) -> None:
    walk = controller.project.walk(controller.session.walk or "")
    curves = controller.project.path(walk.path).clip or ""
    controller.edit_curves_of(None if controller.session.clip == curves else curves)


def _back_to_waypoints(controller: Controller) -> None:
    path = controller.project.walk(controller.session.walk or "").path
    controller.edit("Back to Waypoints", lambda project: back_to_waypoints(project, path))


def ask_cycle_range(parent: QWidget | None, clip: Clip, found: tuple[float, float]) -> tuple[float, float] | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Analyse a Range")
    layout = QFormLayout(dialog)
    text = f"The frames of {clip.name} on which one cycle begins and ends. The two poses should be alike."
    layout.addRow(plain_label(text, dim=True, wrap=True))
    fields = [QDoubleSpinBox(), QDoubleSpinBox()]
    for label, field, frame in zip(("Start", "End"), fields, found, strict=True):
        field.setDecimals(1)
        field.setRange(clip.start, clip.end + 1)  # a cycle need not repeat its first pose
        field.setValue(frame)
        layout.addRow(label, field)
    buttons = closing_buttons(dialog, OK_CANCEL)
    layout.addRow(buttons)
    chosen = (fields[0].value(), fields[1].value()) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
