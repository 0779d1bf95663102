"""The actions for undo, redo and the transport."""

from functools import partial
from math import ceil, floor

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller

SPEEDS = {"Full": 1.0, "Half": 0.5, "Quarter": 0.25, "Tenth": 0.1}
_TOLERANCE_FRAMES = 1e-3  # a playhead this near a whole frame is on it


def add_time_actions(controller: Controller) -> None:
    def toggle(action_id: str, title: str, field: str, tip: str, icon: str = "", keys: tuple[str, ...] = ()) -> Action:
        return Action(
            action_id,
            title,
            lambda: controller.set_session(**{field: not getattr(controller.session, field)}),
            menu="View/Playback",
            section="options",
            keys=keys,
            tip=tip,
            icon=icon,
            checked=lambda: getattr(controller.session, field),
        )

    def move(name: str, title: str, to: str, keys: tuple[str, ...], maya_keys: tuple[str, ...]) -> Action:
        run = partial(_move_playhead, controller, to)
        return Action(f"time.{name}", title, run, "View/Playback", "time", keys=keys, maya_keys=maya_keys, icon=name)

    controller.actions.add(
        Action(
            "edit.undo",
            "Undo",
            partial(_step_history, controller, -1),
            menu="Edit",
            section="history",
            keys=("Ctrl+Z",),
            maya_keys=("Ctrl+Z", "Z"),
            icon="undo",
            enabled=lambda: controller.history.can_undo or controller.undo_first is not None,
        ),
        Action(
            "edit.redo",
            "Redo",
            partial(_step_history, controller, 1),
            menu="Edit",
            section="history",
            keys=("Ctrl+Shift+Z", "Ctrl+Y"),
            maya_keys=("Ctrl+Y", "Shift+Z", "Ctrl+Shift+Z"),
            icon="redo",
            enabled=lambda: controller.history.can_redo,
        ),
        Action(
            "time.play",
            "Play",
            controller.toggle_play,
            menu="View/Playback",
            section="time",
            keys=("Space", "Shift+Space"),
            maya_keys=("Alt+V", "Space"),
            tip="Play or pause.",
            icon="play",
            checked=lambda: controller.playing,
        ),
        Action(
            "time.play_backwards",
            "Play Backwards",
            partial(_play_backwards, controller),
            menu="View/Playback",
            section="time",
            keys=("Ctrl+Shift+Space",),
        ),
        move("previous_frame", "Previous Frame", "previous", ("Left",), ("Alt+,", "Left")),
        move("next_frame", "Next Frame", "next", ("Right",), ("Alt+.", "Right")),
        move("start", "Jump to Start", "start", ("Shift+Left",), ("Alt+Shift+V", "Shift+Left")),
        move("end", "Jump to End", "end", ("Shift+Right",), ("Shift+Right",)),
        *(
            Action(
                f"time.speed.{name.lower()}",
                f"{name} Speed",
                partial(controller.set_session, speed=speed),
                menu="View/Playback",
                section="speed",
                checked=partial(_plays_at, controller, speed),
            )
            for name, speed in SPEEDS.items()
        ),
        toggle("time.loop", "Loop", "loop", "Start again at the end.", "loop"),
        toggle("time.auto_key", "Auto Key", "auto_key", "Posing a joint or control sets its keys.", "record"),
        toggle("time.seconds", "Show Seconds", "show_seconds", "Count time in seconds, not frames.", keys=("Ctrl+T",)),
    )


def _plays_at(controller: Controller, speed: float) -> bool:
    return controller.session.speed == speed


def _step_history(controller: Controller, step: int) -> None:
    if step < 0 and controller.undo_first:
        controller.undo()
        return
    history = controller.history
    label = history.commands[history.position + min(step, 0)].label
    controller.go_to_step(history.position + step)
    controller.message.emit(f"{'Redone' if step > 0 else 'Undone'}: {label}")


def _play_backwards(controller: Controller) -> None:
    if controller.playing and controller.playback.backwards:
        controller.pause()
        return
    frame, (start, end) = controller.frame, controller.play_range
    controller.play()
    controller.playback.backwards = True
    controller.set_frame(frame if start < frame <= end else end)


def _move_playhead(controller: Controller, to: str) -> None:
    controller.pause()
    timebase, (start, end) = controller.frame_steps, controller.play_range
    frame = timebase.shown(controller.frame)
    wanted = {
        "start": start,
        "end": end,
        "next": timebase.own(floor(frame + _TOLERANCE_FRAMES) + 1.0),
        "previous": timebase.own(ceil(frame - _TOLERANCE_FRAMES) - 1.0),
    }[to]
    # A clip can be keyed beyond its range; a walk has no frames there.
    first, last = controller.frame_range if controller.walk else (wanted, wanted)
    controller.set_frame(float(min(max(wanted, first), last)))
