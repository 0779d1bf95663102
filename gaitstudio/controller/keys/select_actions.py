"""The actions that select keys, or move the playhead to them."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.keys.titles import KEY_TYPES
from gaitstudio.edits.key_selection import Keys, all_keys
from gaitstudio.model.clip import Clip

_Pick = Callable[[Clip, Sequence[str]], Keys]


def select_actions(editing: KeyEditing) -> list[Action]:
    def select(pick: _Pick) -> None:
        editing.select(pick(editing.clip, editing.channels.editable))

    def action(name: str, title: str, pick: _Pick, *keys: str, maya: tuple[str, ...] | None = None) -> Action:
        run = partial(select, pick)
        return Action(
            f"key.select.{name}",
            title,
            run,
            "Key/Select",
            "select",
            Scope.EDITORS,
            keys,
            maya,
            enabled=editing.has_channels,
        )

    def columns(clip: Clip, names: Sequence[str]) -> Keys:
        return selecting.on_frames(clip, names, selecting.frames_of(clip, editing.keys))

    def from_playhead(before: float, after: float) -> _Pick:
        return lambda clip, names: selecting.between(clip, names, editing.playhead - before, editing.playhead + after)

    return [
        action("all", "Select All Keys", all_keys, "A", "Ctrl+A", maya=("Ctrl+A", "Ctrl+Shift+A")),
        action("none", "Select No Keys", lambda *_: {}, "Alt+A", maya=("Alt+D",)),
        action(
            "invert", "Invert Selection", lambda clip, names: selecting.inverted(clip, names, editing.keys), "Ctrl+I"
        ),
        action("columns", "Select Columns of Selected Keys", columns, "K"),
        action("playhead", "Select Column at Playhead", from_playhead(0, 0), "Ctrl+K"),
        action("before", "Select Before Playhead", from_playhead(inf, 0), "["),
        action("after", "Select After Playhead", from_playhead(0, inf), "]"),
        action("linked", "Select Whole Curves", lambda clip, _: all_keys(clip, editing.keys), "L"),
        action("more", "Select More", lambda clip, _: selecting.grown(clip, editing.keys), "Ctrl++", "Ctrl+="),
        action("less", "Select Less", lambda clip, _: selecting.shrunk(clip, editing.keys), "Ctrl+-"),
        *(
            Action(
                f"key.select.{kind.name.lower()}",
                f"Select {title} Keys",
                partial(select, partial(selecting.of_type, key_type=kind)),
                "Key/Select/By Type",
                "select",
                Scope.EDITORS,
                (f"Alt+{digit}",),
                icon=f"key_{kind.name.lower()}",
                enabled=editing.has_channels,
            )
            for digit, (kind, title) in enumerate(KEY_TYPES.items(), 1)
        ),
    ]


def jump_actions(editing: KeyEditing) -> list[Action]:
    controller = editing.controller

    def jump(direction: int) -> None:
        names = editing.channels.highlighted or editing.channels.editable
        frame = selecting.next_frame(editing.clip, names, controller.editor_frame, direction)
        if frame is None:
            controller.message.emit(f"There is no {'later' if direction > 0 else 'earlier'} key.")
        else:
            controller.scrub(frame)

    def jump_to_selection() -> None:
        frames = selecting.frames_of(editing.clip, editing.keys)
        if len(frames):
            controller.scrub(editing.snapped(float(frames.mean())))

    action = partial(Action, menu="Key/Go To", section="select", enabled=editing.has_channels)
    return [
        action(
            "time.previous_key",
            "Previous Key",
            partial(jump, -1),
            keys=("Down",),
            maya_keys=(",",),
            icon="previous_key",
        ),
        action("time.next_key", "Next Key", partial(jump, 1), keys=("Up",), maya_keys=(".",), icon="next_key"),
        action(
            "time.selected_keys",
            "Go to Selected Keys",
            jump_to_selection,
            scope=Scope.EDITORS,
            keys=("Ctrl+G",),
            enabled=editing.has_keys,
        ),
    ]
