"""Moving, scaling and duplicating keys or handles as one gesture, steered by the pointer or by a typed number."""

from collections.abc import Mapping
from enum import StrEnum
from math import cos, isfinite, radians, sin

import numpy as np

from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing, update_keys
from gaitstudio.controller.keys.units import ValueScale, unit_gain
from gaitstudio.edits.handles import move_handles
from gaitstudio.edits.key_moves import duplicate_keys, mirror_keys, move_proportionally, rotate_keys, transform_keys
from gaitstudio.edits.key_selection import Keys, all_keys
from gaitstudio.edits.retime import MIN_FRAMES, is_cycle, retime_clip
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project

MAX_FALLOFF_FRAMES = 10_000.0


class TransformKind(StrEnum):
    MOVE = "Move"
    SCALE = "Scale"
    ROTATE = "Rotate"
    DUPLICATE = "Duplicate"


class Lock(StrEnum):
    NONE = ""
    TIME = "time"
    VALUE = "value"


class KeyTransform:
    """A move, scale or turn of keys. `pivot` is in the graph's `scales`; without those only time changes.

    `aspect` is the frames that are as long on the screen as one of those units is high.
    """

    def __init__(
        self,
        editing: KeyEditing,
        kind: TransformKind,
        keys: Keys,
        pivot: tuple[float, float] = (0.0, 0.0),
        scales: Mapping[str, ValueScale] | None = None,
        aspect: float = 1.0,
    ) -> None:
        self._controller, self._keys, self._scales = editing.controller, keys, scales
        self._editing, self._whole_frames, self._aspect = editing, editing.snap, aspect
        self.kind, self.pivot = kind, pivot
        self.lock = Lock.NONE
        self.typed = ""
        self._rest = 1.0 if kind is TransformKind.SCALE else 0.0
        self._pointer = (self._rest, self._rest)
        self._unsnapped = False
        self._applied: tuple[float, float, bool, bool] | None = None
        self.gesture = self._controller.begin(self._label())

    def _label(self) -> str:
        return f"{self.kind} Keys"

    def point(self, time: float, value: float, unsnapped: bool = False) -> bool:
        """Follow the pointer: offsets in frames and shown units, or two factors. False if the edit is refused."""
        self._pointer, self._unsnapped = (time, value), unsnapped
        return self._apply()

    @property
    def falloff(self) -> float:
        """The frames over which a move fades out, or 0."""
        return self._editing.falloff_frames * (self._editing.proportional and self.kind is TransformKind.MOVE)

    def widen_falloff(self, factor: float) -> None:
        self._editing.falloff_frames = min(max(self._editing.falloff_frames * factor, 1.0), MAX_FALLOFF_FRAMES)
        self._applied = None
        self._apply()

    def toggle_lock(self, lock: Lock) -> None:
        if self._scales is not None:
            self.lock = Lock.NONE if self.lock is lock else lock
            self._apply()

    def type(self, character: str) -> None:
        """A digit, a point, a minus that flips the sign, or a backspace. Anything else is ignored."""
        if character == "\b":
            self.typed = self.typed[:-1]
        elif character == "-":
            self.typed = self.typed[1:] if self.typed.startswith("-") else "-" + self.typed
        elif len(character) == 1 and character in "0123456789.,":
            self.typed += character.replace(",", ".")
        self._apply()

    def confirm(self) -> None:
        if self.typed and self._number() is None:
            self.gesture.cancel()
            self._controller.message.emit(f"{self.typed} is not a number, so the keys stay where they were.")
        elif self.kind is not TransformKind.SCALE and self._amounts()[0] == self._amounts()[1] == 0:
            self.gesture.cancel()
        else:
            self.gesture.commit()

    @property
    def status(self) -> str:
        time, value = self._amounts()
        if self.kind is TransformKind.ROTATE:
            return f"Rotate: {time:+z.1f}°"
        scaling = self.kind is TransformKind.SCALE
        parts = [f"time by {time:z.4g}" if scaling else f"{time:+z.6g} frames"] if self.lock is not Lock.VALUE else []
        if self._scales is not None and self.lock is not Lock.TIME:
            parts.append(f"values by {value:z.4g}" if scaling else f"value {value:+z.4g}")
        parts += [f"falloff {self.falloff:.0f} frames (wheel)"] if self.falloff else []
        return f"{self.kind}: {', '.join(parts)}" + (f"   [{self.typed}]" if self.typed else "")

    def _number(self) -> float | None:
        try:
            number = float(self.typed)
        except ValueError:
            return None
        return number if isfinite(number) else None

    def _amounts(self) -> tuple[float, float]:
        time, value = self._pointer
        if self.typed:
            number = self._number()
            time = self._rest if number is None else number
            value = time if self.lock is Lock.VALUE or self.kind is TransformKind.SCALE else self._rest
        elif self.kind is not TransformKind.SCALE and self._whole_frames and not self._unsnapped:
            time = float(round(time))
        keeps_value = self._scales is None or self.lock is Lock.TIME
        return self._rest if self.lock is Lock.VALUE else time, self._rest if keeps_value else value

    def _apply(self) -> bool:
        wanted = (*self._amounts(), bool(self.typed), self._unsnapped)
        if wanted == self._applied:
            return True
        self._applied = wanted
        return self._update()

    def _update(self) -> bool:
        return update_keys(self._controller, self.gesture, self._change)

    def _change(self, clip: Clip) -> tuple[Clip, Keys]:
        time, value = self._amounts()
        scales = {name: (self._scales or {}).get(name, ValueScale()) for name in self._keys}
        pivots = {name: self.pivot[1] / gain + centre for name, (gain, centre) in scales.items()}
        if self.kind is TransformKind.ROTATE:
            aspects = {name: self._aspect * scale.gain for name, scale in scales.items()}
            return rotate_keys(clip, self._keys, radians(time), self.pivot[0], pivots, aspects)
        if self.kind is TransformKind.SCALE:
            return transform_keys(
                clip,
                self._keys,
                frame_scale=time,
                frame_pivot=self.pivot[0],
                value_scale=value,
                value_pivot=pivots,
                whole_frames=self._whole_frames and not self._unsnapped and time != 1,
            )
        # A typed number is in metres or degrees even while the view is normalised.
        offsets = {name: value / (unit_gain(name) if self.typed else scale.gain) for name, scale in scales.items()}
        if self.kind is TransformKind.DUPLICATE:
            return duplicate_keys(clip, self._keys, time, offsets)
        if self.falloff:
            return move_proportionally(clip, self._keys, time, offsets, self.falloff)
        return transform_keys(clip, self._keys, frame_offset=time, value_offset=offsets)


class HandleTransform(KeyTransform):
    """A transform of handles. Each is scaled or turned about its own key, and none snaps to a frame."""

    def _label(self) -> str:
        return f"{self.kind} Handle{'s' * (selecting.count(self._keys) > 1)}"

    def point(self, time: float, value: float, unsnapped: bool = False) -> bool:
        return super().point(round(time, 2), value, unsnapped=True)

    @property
    def falloff(self) -> float:
        return 0.0

    def _update(self) -> bool:
        return update_keys(self._controller, self.gesture, lambda clip: move_handles(clip, self._keys, self._place))

    def _place(self, name: str, _: Floats, offsets: Floats) -> Floats:
        (time, value), gain = self._amounts(), (self._scales or {}).get(name, ValueScale()).gain
        if self.kind is TransformKind.SCALE:
            return offsets * (time, value)
        if self.kind is TransformKind.ROTATE:
            along, across, aspect = cos(radians(time)), sin(radians(time)), self._aspect * gain
            return offsets @ np.array([[along, across / aspect], [-across * aspect, along]])
        return offsets + np.array([time, value / (unit_gain(name) if self.typed else gain)])


class CycleRetime(KeyTransform):
    """A scale in time of all the keys of a cycle. Its range goes along, or the walk would play only a part of it."""

    @staticmethod
    def applies(editing: KeyEditing, keys: Keys) -> bool:
        clip = editing.clip
        return is_cycle(editing.controller.project, clip) and selecting.count(keys) == selecting.count(all_keys(clip))

    def __init__(self, editing: KeyEditing, keys: Keys) -> None:
        self._clip = editing.clip
        super().__init__(editing, TransformKind.SCALE, keys, (self._clip.start, 0.0))

    def _label(self) -> str:
        return "Retime"

    @property
    def _frames(self) -> float:
        frames, factor = self._clip.end - self._clip.start, abs(self._amounts()[0])
        return frames if factor == 1 else max(round(frames * factor, 0), MIN_FRAMES)

    @property
    def status(self) -> str:
        way = ", backwards" * (self._amounts()[0] < 0)
        return f"Retime the cycle: {self._frames:g} frames{way}" + (f"   [{self.typed}]" if self.typed else "")

    def _update(self) -> bool:
        return self.gesture.update(self._retimed)

    def _retimed(self, project: Project) -> Project:
        clip = self._clip
        if self._amounts()[0] < 0:
            project = project.with_clip(mirror_keys(clip, self._keys, frame=(clip.start + clip.end) / 2)[0])
        return retime_clip(project, clip.name, self._frames)
