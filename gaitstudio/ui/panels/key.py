"""The key inspector: exact numbers for the selected keys, and for the highlighted channels at the playhead."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import NO_CLIP, KeyEditing, keying_frame, unlocked
from gaitstudio.controller.keys.titles import (
    CYCLES,
    EASINGS,
    EXTRAPOLATIONS,
    HANDLE_TYPES,
    INTERPOLATIONS,
    KEY_TYPES,
    count_keys,
)
from gaitstudio.curves.curve import Curve, Interpolation
from gaitstudio.curves.evaluate import value_at
from gaitstudio.edits import keys as key_edits
from gaitstudio.edits.handles import move_handle, set_handle_type
from gaitstudio.edits.key_moves import set_exact, transform_keys
from gaitstudio.edits.key_selection import Keys, chosen_keys
from gaitstudio.maths.arrays import Bools
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.ui.panels.key_values import MAX_CHANNELS, ChannelValues, number_for
from gaitstudio.ui.widgets.bindings import Setter
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.listening import listen
from gaitstudio.ui.widgets.number import FRAMES

KEY_FRAMES = replace(FRAMES, decimals=2, step=0.1)
_Column = Callable[[Curve], Any]


class KeyPanel(SettingsForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._editing = KeyEditing(controller)
        self._chosen: list[tuple[str, Curve, Bools]] = []
        self._keys: Keys = {}
        self._channels: list[str] = []
        self.require(lambda: controller.clip, "Open or add a clip to edit its keys.")
        self.require(lambda: self._clip.curves, "This clip has no keys yet.", "channel.add_controls", "channel.add")
        self.require(
            lambda: self._chosen or self._channels,
            "Select keys in the dope sheet or the graph to see their numbers, or click a channel to key it by typing.",
        )
        self._add_playhead_rows()
        self._add_key_rows()
        self._add_handle_rows()
        self._add_curve_rows()
        listen(self, self._follow_playhead, controller.frame_changed)

    @property
    def _clip(self) -> Clip:
        return self.controller.clip or NO_CLIP

    def refresh(self) -> None:
        self._keys, self._channels = self._editing.keys, self._editing.channels.highlighted
        self._chosen = list(chosen_keys(self._clip, self._keys))
        super().refresh()

    def _add_playhead_rows(self) -> None:
        def key(clip: Clip, name: str, value: float) -> Clip:
            return key_edits.set_keys(clip, {name: value}, self._playhead())

        self.section("At the playhead", visible=lambda: self._channels)
        self.playhead_values = ChannelValues(self.controller, "Key Value", key)
        self._playhead_note = self.note(self._playhead_text)
        self.add(self.playhead_values, "", self._show_playhead_values)

    def _playhead(self) -> float:
        # A walk's frames fall anywhere in its cycle; in a plain clip a fraction is the user's own choice.
        controller = self.controller
        return keying_frame(controller, self._channels, snap=controller.playing or controller.walk is not None)

    def _playhead_text(self) -> str:
        if len(self._channels) > MAX_CHANNELS:
            return "Click one row of the channel list to type its values."
        targets = {split_channel(name).target for name in self._channels}
        return f"{f'{targets.pop()}: a' if len(targets) == 1 else 'A'} new value keys frame {self._playhead():zg}."

    def _show_playhead_values(self) -> None:
        names, curves = self._channels if len(self._channels) <= MAX_CHANNELS else [], self._clip.curves
        frame = self._playhead()
        self.playhead_values.show_values({name: value_at(curves[name], frame) for name in names})

    def _follow_playhead(self) -> None:
        if self.isVisible() and self._channels and self._clip.curves.keys() >= set(self._channels):
            self._playhead_note.setText(self._playhead_text())
            self._show_playhead_values()

    def _add_key_rows(self) -> None:
        def set_value(clip: Clip, name: str, value: float) -> Clip:
            return set_exact(clip, {name: self._editing.keys.get(name, _NO_IDS)}, value=value)[0]

        def values() -> Mapping[str, float | None]:
            few = self._chosen if len(self._chosen) <= MAX_CHANNELS else []
            return {name: _only(curve.values[mask]) for name, curve, mask in few}

        def eased() -> bool:
            return any((curve.interpolation[mask] > Interpolation.BEZIER).any() for _, curve, mask in self._chosen)

        self.section("Selected keys", visible=lambda: self._chosen)
        self.note(lambda: count_keys(self._keys))
        self.number(
            "Frame",
            lambda: min(float(curve.frames[mask.argmax()]) for _, curve, mask in self._chosen),
            self._on_keys(_start_at),
            KEY_FRAMES,
            tip="Of the first selected key. The others keep their distance from it",
        )
        self.key_values = ChannelValues(self.controller, "Set Value", set_value)
        self.add(self.key_values, "", lambda: self.key_values.show_values(values()))
        self._key_choice("Type", lambda curve: curve.types, key_edits.set_key_type, KEY_TYPES)
        self._key_choice(
            "Interpolation", lambda curve: curve.interpolation, key_edits.set_interpolation, INTERPOLATIONS
        )
        self._key_choice("Easing", lambda curve: curve.easing, key_edits.set_easing, EASINGS, visible=eased)

    def _add_handle_rows(self) -> None:
        def one_key() -> bool:
            return selecting.count(self._keys) == 1

        self.section(
            "Handles", visible=lambda: self._chosen and all(curve.handles is not None for _, curve, _ in self._chosen)
        )
        for side, title in enumerate(("Left", "Right")):
            setter = partial(set_handle_type, side=side)
            self._key_choice(title, partial(_handle_types, side), setter, HANDLE_TYPES)
            for part, label in enumerate((f"{title} frame", f"{title} value")):
                get, edit = partial(self._handle, label, side, part), self._on_keys(partial(_set_handle, side, part))
                self.number(label, get, edit, KEY_FRAMES, visible=one_key)

    def _handle(self, label: str, side: int, part: int) -> float:
        name, curve, mask = self._chosen[0]
        assert curve.handles is not None
        self.field(label).number = number_for(name) if part else KEY_FRAMES
        return float(curve.handles[mask.argmax(), side, part])

    def _add_curve_rows(self) -> None:
        def names() -> list[str]:
            return list(self._keys) or self._channels

        def shared(field: str) -> object:
            found = {getattr(self._clip.curves[name], field) for name in names()}
            return found.pop() if len(found) == 1 else None

        def set_cycle(after: bool, clip: Clip, value: Any) -> Clip:
            for name in names():
                curve = clip.curves[name]
                clip = key_edits.set_cycle(
                    clip, [name], *((curve.cycle_before, value) if after else (value, curve.cycle_after))
                )
            return clip

        self.section("Beyond the keys")
        for after, label, field in ((False, "Before", "cycle_before"), (True, "After", "cycle_after")):
            self.choice(label, partial(shared, field), self._on_clip(partial(set_cycle, after)), CYCLES)
        self.choice(
            "Extrapolation",
            partial(shared, "extrapolation"),
            self._on_clip(lambda clip, value: key_edits.set_extrapolation(clip, names(), value)),
            EXTRAPOLATIONS,
            tip="Where there is no cycle",
        )

    def _key_choice(
        self,
        label: str,
        column: _Column,
        change: Callable[[Clip, Keys, Any], Clip],
        titles: Mapping[Any, str],
        visible: Callable[[], bool] | None = None,
    ) -> None:
        def shared() -> float | None:
            found = {_only(column(curve)[mask]) for _, curve, mask in self._chosen}
            return found.pop() if len(found) == 1 else None

        self.choice(label, shared, self._on_keys(change), titles, visible=visible).setPlaceholderText("Mixed")

    def _on_keys(self, change: Callable[[Clip, Keys, Any], Clip]) -> Setter:
        return self._on_clip(lambda clip, value: change(clip, unlocked(clip, self._editing.keys), value))

    def _on_clip(self, change: Callable[[Clip, Any], Clip]) -> Setter:
        def edit(project: Project, value: Any) -> Project:
            return self.controller.on_edited_clip(lambda clip: change(clip, value))(project)

        return edit


_NO_IDS = np.zeros(0, int)


def _only(column: np.ndarray) -> float | None:
    """The value that they all have, if they do."""
    return float(column[0]) if (column == column[0]).all() else None


def _handle_types(side: int, curve: Curve) -> np.ndarray:
    return np.asarray(curve.handle_types)[:, side]


def _start_at(clip: Clip, keys: Keys, frame: float) -> Clip:
    first = min((float(curve.frames[mask.argmax()]) for _, curve, mask in chosen_keys(clip, keys)), default=frame)
    return transform_keys(clip, keys, frame_offset=frame - first)[0]


def _set_handle(side: int, part: int, clip: Clip, keys: Keys, value: float) -> Clip:
    for name, curve, mask in chosen_keys(clip, keys):
        row = mask.argmax()
        place = np.asarray(curve.handles)[row, side].tolist()
        place[part] = value
        clip = move_handle(clip, name, int(curve.ids[row]), side, *place)
    return clip
