"""Commands on whole channels: adding, deleting, muting, locking and soloing."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys.editing import NO_CLIP, KeyEditing
from gaitstudio.controller.keys.titles import CYCLES, EXTRAPOLATIONS
from gaitstudio.curves.curve import CycleMode, Extrapolation
from gaitstudio.edits.channels import CONTROL_PARTS, add_channels, channels_for, usual_controls
from gaitstudio.edits.key_selection import all_keys, keys_on_frame
from gaitstudio.edits.keys import delete_keys, set_cycle, set_extrapolation
from gaitstudio.model.clip import Clip, ClipRole


class Switch(StrEnum):
    SOLO = "solo"
    MUTE = "mute"
    LOCK = "lock"


def switched(controller: Controller, switch: Switch) -> frozenset[str]:
    """The channels for which it is on."""
    clip = controller.clip or NO_CLIP
    return {Switch.SOLO: controller.session.solo, Switch.MUTE: clip.muted, Switch.LOCK: clip.locked}[switch]


def toggle(controller: Controller, switch: Switch, names: Sequence[str]) -> None:
    """Turn a switch on for all these channels, or off if it already is. Solo belongs to the view: no undo step."""
    if not names:
        return
    before = switched(controller, switch)
    on = not before.issuperset(names)
    after = before.union(names) if on else before.difference(names)
    if switch is Switch.SOLO:
        controller.set_session(solo=after)
    elif switch is Switch.MUTE:
        controller.edit_clip(
            f"{'Mute' if on else 'Unmute'} Channels", lambda c: replace(c, muted=after, pristine=False)
        )
    else:
        controller.edit_clip(f"{'Lock' if on else 'Unlock'} Channels", lambda c: replace(c, locked=after))


def select_all_keys(editing: KeyEditing, names: Sequence[str]) -> None:
    editing.select(all_keys(editing.clip, names))


def add_to_clip(editing: KeyEditing, targets: Sequence[str], parts: Sequence[str]) -> None:
    """Key these parts of the targets at the playhead, and highlight them. With no parts they are plain channels."""
    controller, frame = editing.controller, editing.playhead
    names = [name for target in targets for name in channels_for(editing.clip, target, parts)]
    if controller.edit_clip("Add Channels", lambda clip: add_channels(controller.project.rig, clip, names, frame)):
        if controller.session.solo:
            controller.set_session(solo=controller.session.solo.union(names))
        editing.channels.set_search("")
        editing.channels.set_only_selected(False)
        editing.highlight(names, keys_on_frame(editing.clip, names, frame))


def missing_controls(editing: KeyEditing) -> list[str]:
    clip = editing.controller.clip
    return (
        [name for name in usual_controls(editing.controller.project.rig, clip) if name not in clip.parts]
        if clip
        else []
    )


def channel_actions(editing: KeyEditing) -> list[Action]:
    controller, channels = editing.controller, editing.channels

    def chosen() -> Sequence[str]:
        return channels.highlighted or list(editing.keys)

    def hide() -> None:
        controller.set_session(solo=frozenset(channels.shown) - set(chosen()))

    def delete(clip: Clip, names: Sequence[str]) -> Clip:
        return replace(delete_keys(clip, all_keys(clip, names)), muted=clip.muted.difference(names))

    action = partial(Action, menu="Key/Channels", section="select", scope=Scope.EDITORS, enabled=lambda: bool(chosen()))
    return [
        action(
            "channel.mute", "Mute", lambda: toggle(controller, Switch.MUTE, chosen()), keys=("Shift+W",), icon="mute"
        ),
        action("channel.lock", "Lock", lambda: toggle(controller, Switch.LOCK, chosen()), keys=("Tab",), icon="lock"),
        action(
            "channel.solo", "Solo", lambda: toggle(controller, Switch.SOLO, chosen()), keys=("Shift+H",), icon="solo"
        ),
        action("channel.hide", "Hide", hide, keys=("H",), tip="Solo all the other channels"),
        action(
            "channel.reveal",
            "Show All",
            lambda: controller.set_session(solo=frozenset()),
            keys=("Alt+H",),
            enabled=lambda: bool(controller.session.solo),
            icon="eye",
        ),
        action(
            "channel.only_selected",
            "Selected Joints Only",
            lambda: channels.set_only_selected(not channels.only_selected),
            tip="List only the joints and controls that are selected in the viewport",
            icon="pointer",
            enabled=editing.has_clip,
            checked=lambda: channels.only_selected,
        ),
        action("channel.expand", "Expand All", lambda: channels.expand_all(True), enabled=editing.has_channels),
        action("channel.collapse", "Collapse All", lambda: channels.expand_all(False), enabled=editing.has_channels),
        action("channel.select_keys", "Select Their Keys", lambda: select_all_keys(editing, chosen())),
        action(
            "channel.delete", "Delete Channels", lambda: editing.change_channels("Delete Channels", delete, chosen())
        ),
    ]


def extrapolation_actions(editing: KeyEditing) -> list[Action]:
    def extrapolate(kind: Extrapolation) -> None:
        editing.change_channels(
            "Set Extrapolation",
            lambda clip, names: set_extrapolation(set_cycle(clip, names, CycleMode.NONE), names, kind),
        )

    def cycle(kind: CycleMode) -> None:
        editing.change_channels("Set Cycle", lambda clip, names: set_cycle(clip, names, kind))

    action = partial(
        Action, menu="Key/Extrapolation", section="kind", scope=Scope.EDITORS, enabled=editing.has_channels
    )
    return [
        *(
            action(f"key.extrapolation.{kind.name.lower()}", f"{title} Extrapolation", partial(extrapolate, kind))
            for kind, title in EXTRAPOLATIONS.items()
        ),
        *(action(f"key.cycle.{kind.name.lower()}", CYCLES[kind], partial(cycle, kind)) for kind in CycleMode if kind),
    ]


def adding_actions(editing: KeyEditing) -> list[Action]:
    def targets() -> list[str]:
        return sorted(editing.controller.session.selection.targets) if editing.has_clip() else []

    def add_controls() -> None:
        add_to_clip(editing, missing_controls(editing), CONTROL_PARTS)

    def add_part(part: str) -> None:
        add_to_clip(editing, targets(), [part])

    action = partial(Action, menu="Key/Add", section="insert", scope=Scope.EDITORS)
    return [
        action(
            "channel.add_controls",
            "Add Foot and Body Controls",
            add_controls,
            tip="Key each control that the clip lacks. On a character they start where it stands",
            icon="foot",
            enabled=lambda: editing.clip.role != ClipRole.PATH and bool(missing_controls(editing)),
        ),
        action(
            "channel.add_root",
            "Add Root Control",
            add_controls,
            tip="The curves of a keyed path",
            icon="path",
            enabled=lambda: editing.clip.role == ClipRole.PATH and bool(missing_controls(editing)),
        ),
        *(
            action(
                f"channel.add_{part}",
                f"Add {part.title()} of Selected Joints",
                partial(add_part, part),
                enabled=lambda: bool(targets()),
            )
            for part in ("location", "rotation", "scale")
        ),
    ]
