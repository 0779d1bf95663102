"""What the dope sheet, the graph editor and the key inspector share when they select and change keys."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.controller.controller import Controller, Gesture
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.rows import ChannelList
from gaitstudio.controller.keys.selecting import Mode
from gaitstudio.controller.validity import edited_clip
from gaitstudio.curves.curve import SAME_FRAME
from gaitstudio.edits.handles import key_ids
from gaitstudio.edits.key_selection import Keys
from gaitstudio.errors import GaitError
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip

KeyChange = Callable[[Clip], Clip | tuple[Clip, Keys]]
"""An edit of a clip, which may also give the keys to select afterwards."""

Worker = Callable[[str, Callable[[], Clip | tuple[Clip, Keys]]], Clip | tuple[Clip, Keys]]
"""Runs a long edit under a title, and gives its result."""

NO_CLIP = Clip("")
LONG_EDIT_KEYS = 200_000  # placing the handles of this many takes about a quarter of a second


def update_keys(controller: Controller, gesture: Gesture, change: KeyChange) -> bool:
    """Apply `change` to the clip as it was when the gesture began. A refusal goes to the status line."""
    before = gesture.before
    try:
        clip = edited_clip(before.project, before.session) or before.project.clip(before.session.clip or "")
        result = change(clip)
    except GaitError as error:
        controller.message.emit(str(error))
        return False
    edited, keys = result if isinstance(result, tuple) else (result, before.session.selection.keys)
    return gesture.update(
        lambda project: project if edited is clip else project.with_clip(edited),
        selection=replace(controller.session.selection, keys=keys),
    )


def unlocked(clip: Clip, keys: Keys) -> Keys:
    """The keys of unlocked channels. If there are none, all the keys, so that the edit refuses and names one."""
    return {name: ids for name, ids in keys.items() if name not in clip.locked} or keys


def keying_frame(controller: Controller, channels: Iterable[str], snap: bool) -> float:
    """The playhead: on the key that it stands on, else with `snap` on the nearest whole frame."""
    frame = controller.editor_frame
    keyed = selecting.nearest_frame(controller.clip or NO_CLIP, channels, frame) if frame % 1 else None
    return keyed if keyed is not None and abs(keyed - frame) < SAME_FRAME else _snapped(frame, snap)


def _snapped(frame: float, whole: bool) -> float:
    return float(round(frame, 0 if whole else 2)) + 0.0  # the sum turns -0 into 0


class KeyEditing:
    """The selection as the editors see it, and commands on it."""

    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.channels = ChannelList(controller)
        self.snap = True
        self.proportional, self.falloff_frames = (
            False,
            10.0,
        )  # whether a move draws the keys near it along, and how near
        self.worker: Worker = lambda _, work: work()  # the window gives one that shows progress

    @property
    def clip(self) -> Clip:
        return self.controller.clip or NO_CLIP

    @property
    def playhead(self) -> float:
        return keying_frame(self.controller, self.channels.editable, self.snap)

    def snapped(self, frame: float) -> float:
        return _snapped(frame, self.snap)

    @property
    def keys(self) -> Keys:
        """The selected keys that are in sight."""
        return selecting.existing(self.clip, self.controller.session.selection.keys, self.channels.editable)

    @property
    def handles(self) -> Keys:
        """The selected handles. While there are any, the graph moves them in place of their keys."""
        chosen = self.controller.session.selection.handles
        if not chosen or not self.channels.in_graph:
            return {}
        keys = self.keys
        own = {name: ids[np.isin(key_ids(ids), keys[name])] for name, ids in chosen.items() if name in keys}
        return {name: ids for name, ids in own.items() if len(ids)}

    def select_handles(self, picked: Keys, mode: Mode = Mode.REPLACE) -> None:
        self.controller.select(handles=selecting.combined(self.handles, picked, mode))

    def has_clip(self) -> bool:
        return self.controller.clip is not None

    def has_channels(self) -> bool:
        return bool(self.clip.curves)

    def has_keys(self) -> bool:
        return not self.clip.curves.keys().isdisjoint(self.controller.session.selection.keys)

    @property
    def chosen_channels(self) -> Sequence[str]:
        """The channels for a command: the highlighted ones, else those with selected keys, else all in sight."""
        return self.channels.highlighted or list(self.keys) or self.channels.editable

    def select(self, picked: Keys, mode: Mode = Mode.REPLACE) -> None:
        self.controller.select(
            keys=selecting.combined(self.controller.session.selection.keys, picked, mode), handles={}
        )

    def highlight(self, channels: Iterable[str], keys: Keys | None = None) -> None:
        """Choose channels, and with them their joints and controls in the viewport."""
        selection, names = self.controller.session.selection, frozenset(channels)
        targets = frozenset(target for target, part, _ in map(split_channel, names) if part)
        if self.channels.only_selected:  # a change of joints would take rows from under the pointer
            targets = selection.targets
        self.controller.select(
            channels=names, targets=targets, keys=selection.keys if keys is None else keys, handles={}
        )

    def bring_keys_into_sight(self) -> None:
        """Have the graph show every curve that has a selected key."""
        keyed, graphed = self.controller.session.selection.keys, self.channels.graphed
        if self.channels.in_graph and not set(graphed).issuperset(keyed):
            self.highlight([*self.channels.highlighted, *keyed])

    def keys_to_change(self, keys: Keys | None = None) -> Keys:
        """The selected keys by default, less the locked ones. The status line says what is left out."""
        keys = self.keys if keys is None else keys
        free = unlocked(self.clip, keys)
        if not keys:
            self.controller.message.emit("Select some keys first: click one, or drag a box round them.")
        elif len(free) < len(keys):
            self.controller.message.emit("Keys on locked channels stay as they are.")
        return free

    def change_keys(self, label: str, change: Callable[[Clip, Keys], Clip | tuple[Clip, Keys]]) -> bool:
        self.controller.cancel_gesture()
        keys = self.keys_to_change()
        return bool(keys) and self.change_clip(label, lambda clip: change(clip, keys), keys)

    def change_channels(
        self,
        label: str,
        change: Callable[[Clip, Sequence[str]], Clip | tuple[Clip, Keys]],
        channels: Sequence[str] | None = None,
    ) -> bool:
        names = self.chosen_channels if channels is None else channels
        free = [name for name in names if name not in self.clip.locked] or names
        return bool(free) and self.change_clip(label, lambda clip: change(clip, free), free)

    def change_clip(self, label: str, change: KeyChange, channels: Iterable[str] = ()) -> bool:
        """One undo step. If the `channels` that it touches are very long, it runs with a progress bar."""
        controller = self.controller
        controller.cancel_gesture()
        clip, selection = self.clip, controller.session.selection
        # One key's edit may place every handle of its curve, so whole curves are counted.
        long = sum(len(clip.curves.get(name, ())) for name in channels) > LONG_EDIT_KEYS
        try:
            result = self.worker(label, lambda: change(clip)) if long else change(clip)
        except GaitError as error:
            controller.message.emit(str(error))
            return False
        edited, keys = result if isinstance(result, tuple) else (result, selection.keys)
        return controller.edit_clip(label, lambda _: edited, selection=replace(selection, keys=keys))
