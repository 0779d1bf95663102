"""The actions that change keys. Their shortcuts are Blender's, and Maya's where it has one."""

from collections.abc import Callable
from functools import partial

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.keys.titles import (
    EASINGS,
    HANDLE_TYPES,
    INTERPOLATIONS,
    KEY_TYPE_TIPS,
    KEY_TYPES,
    count_keys,
)
from gaitstudio.curves.curve import HandleType
from gaitstudio.edits.clipboard import Clipboard, copy_keys, paste_flipped, paste_keys
from gaitstudio.edits.handles import flatten_handles, set_handle_type, set_type_of_handles
from gaitstudio.edits.key_moves import mirror_keys, set_exact, snap_keys
from gaitstudio.edits.key_selection import Keys
from gaitstudio.edits.keys import delete_keys, insert_keys, set_easing, set_interpolation, set_key_type
from gaitstudio.model.clip import Clip

_Change = Callable[[Clip, Keys], Clip | tuple[Clip, Keys]]


def _on_keys(editing: KeyEditing, name: str, title: str, change: _Change, label: str = "") -> partial[Action]:
    """An action that changes the selected keys, waiting for its menu and shortcuts."""
    run = partial(editing.change_keys, label or title, change)
    return partial(Action, f"key.{name}", title, run, scope=Scope.EDITORS, enabled=editing.has_keys)


def insert_actions(editing: KeyEditing) -> list[Action]:
    def insert(everywhere: bool) -> None:
        if editing.controller.undo_first:  # a pose is waiting for its keys, and any other edit would drop it
            editing.controller.run("pose.key")
            if not everywhere:
                return
        channels, frame = editing.channels, editing.playhead
        names = channels.shown if everywhere else channels.highlighted or channels.editable
        editing.change_channels("Insert Keys", lambda clip, free: insert_keys(clip, free, frame), names)

    def enabled() -> bool:
        return editing.has_channels() or editing.controller.undo_first is not None

    action = partial(Action, menu="Key", section="insert", scope=Scope.EDITORS, enabled=enabled)
    return [
        action(
            "key.insert",
            "Insert Keys",
            partial(insert, False),
            keys=("I",),
            maya_keys=("S", "I"),
            tip="Key the highlighted channels at the playhead, without changing their shape",
            icon="key_insert",
        ),
        action("key.insert_all", "Insert Keys on All Channels", partial(insert, True), keys=("Shift+I",)),
        _on_keys(editing, "delete", "Delete Keys", delete_keys)(
            menu="Key", section="insert", keys=("X", "Del", "Backspace"), maya_keys=("Del", "Backspace"), icon="remove"
        ),
    ]


def kind_actions(editing: KeyEditing) -> list[Action]:
    actions = [
        _on_keys(
            editing, f"type.{kind.name.lower()}", title, partial(set_key_type, key_type=kind), f"Make Keys {title}"
        )(
            menu="Key/Type",
            section="kind",
            keys=(str(digit),),
            tip=KEY_TYPE_TIPS.get(kind, "A label only: the foot is free here"),
            icon=f"key_{kind.name.lower()}",
        )
        for digit, (kind, title) in enumerate(KEY_TYPES.items(), 1)
    ]
    for menu, titles, change in (
        ("Interpolation", INTERPOLATIONS, set_interpolation),
        ("Easing", EASINGS, set_easing),
        ("Handles", HANDLE_TYPES, partial(_set_handle_type, editing)),
    ):
        for kind, title in titles.items():
            name = f"{menu}.{kind.name}".lower()
            setter = partial(_with_setting, change, kind)
            actions.append(_on_keys(editing, name, title, setter, f"Set {menu}")(menu=f"Key/{menu}", section="kind"))
    return actions


def _set_handle_type(editing: KeyEditing, clip: Clip, keys: Keys, kind: HandleType) -> Clip:
    handles = editing.handles
    return set_type_of_handles(clip, handles, kind) if handles else set_handle_type(clip, keys, kind)


def _with_setting(change: Callable[..., Clip], setting: object, clip: Clip, keys: Keys) -> Clip:
    return change(clip, keys, setting)


def placing_actions(editing: KeyEditing) -> list[Action]:
    def mirror_in_place(clip: Clip, keys: Keys) -> tuple[Clip, Keys]:
        frames = selecting.frames_of(clip, keys)
        return mirror_keys(clip, keys, frame=float(frames[0] + frames[-1]) / 2)

    snaps: dict[str, tuple[str, _Change]] = {
        "playhead": ("Snap to Playhead", lambda clip, keys: set_exact(clip, keys, frame=editing.playhead)),
        "frame": ("Snap to Nearest Frame", snap_keys),
        "second": ("Snap to Nearest Second", lambda clip, keys: snap_keys(clip, keys, float(clip.fps))),
        "flat": ("Flatten Handles", flatten_handles),
    }
    mirrors: dict[str, tuple[str, _Change]] = {
        "playhead": ("Mirror Time over Playhead", lambda clip, keys: mirror_keys(clip, keys, frame=editing.playhead)),
        "in_place": ("Reverse in Place", mirror_in_place),
        "value": ("Mirror Values over Zero", lambda clip, keys: mirror_keys(clip, keys, value=0.0)),
    }
    return [
        _on_keys(editing, f"{menu.lower()}.{name}", title, change)(menu=f"Key/{menu}", section="transform")
        for menu, changes in (("Snap", snaps), ("Mirror", mirrors))
        for name, (title, change) in changes.items()
    ]


def clipboard_actions(editing: KeyEditing) -> list[Action]:
    controller = editing.controller
    copied: list[Clipboard] = []

    def copy() -> None:
        copied[:] = [copy_keys(editing.clip, editing.keys)]
        controller.message.emit(f"Copied {count_keys(editing.keys)}.")
        controller.actions.changed.emit()

    def cut() -> None:
        copy()
        editing.change_keys("Cut Keys", delete_keys)

    def paste() -> None:
        # One curve goes to another channel only if that is the one channel highlighted.
        highlighted = editing.channels.highlighted
        into = highlighted if len(highlighted) == 1 else ()
        editing.change_clip("Paste Keys", lambda clip: paste_keys(clip, copied[0], editing.playhead, into))

    def flip(half_cycle: bool) -> None:
        rig, frame = controller.project.rig, None if half_cycle else editing.playhead
        if editing.change_clip("Paste Flipped", lambda clip: paste_flipped(rig, clip, copied[0], frame, half_cycle)):
            editing.bring_keys_into_sight()

    action = partial(
        Action,
        menu="Key",
        section="clipboard",
        scope=Scope.EDITORS,
        enabled=lambda: bool(copied) and editing.has_clip(),
    )
    return [
        action("key.copy", "Copy Keys", copy, keys=("Ctrl+C",), enabled=editing.has_keys),
        action("key.cut", "Cut Keys", cut, keys=("Ctrl+X",), enabled=editing.has_keys),
        action("key.paste", "Paste Keys", paste, keys=("Ctrl+V",), tip="The first key lands on the playhead"),
        action(
            "key.paste_flipped",
            "Paste Flipped",
            partial(flip, False),
            keys=("Ctrl+Shift+V",),
            tip="Left for right, at the playhead",
        ),
        action(
            "key.paste_opposite",
            "Paste Flipped, Half a Cycle Later",
            partial(flip, True),
            keys=("Ctrl+Alt+V",),
            tip="Makes the other foot's step from this one's",
        ),
    ]
