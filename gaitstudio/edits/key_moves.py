"""Moving keys in time and value. Each edit returns the clip and the moved keys that are left after merging."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from gaitstudio.curves.build import new_ids, take_keys
from gaitstudio.curves.curve import Curve
from gaitstudio.curves.merging import merge_moved
from gaitstudio.edits.key_selection import (
    Keys,
    check_frame,
    check_number,
    check_positive,
    check_unlocked,
    chosen_keys,
    with_edited,
)
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip

PerChannel = float | Mapping[str, float]
"""One number for all channels, or one for each. A channel that is left out has 0."""

_Place = Callable[[str, Floats, Floats], tuple[Floats, Floats]]
"""From a channel and the frames and values of its chosen keys to their new frames and values."""


def transform_keys(
    clip: Clip,
    keys: Keys,
    *,
    frame_offset: float = 0.0,
    frame_scale: float = 1.0,
    frame_pivot: float = 0.0,
    value_offset: PerChannel = 0.0,
    value_scale: float = 1.0,
    value_pivot: PerChannel = 0.0,
    whole_frames: bool = False,
    duplicate: bool = False,
) -> tuple[Clip, Keys]:
    """Scale the keys and their handles about the pivots, then move them. With `duplicate`, the originals stay."""
    for number in (frame_offset, frame_pivot):
        check_frame(number)
    for number in (frame_scale, value_scale):
        check_number(number, "The scale")
    for given in (value_offset, value_pivot):
        for number in given.values() if isinstance(given, Mapping) else [given]:
            check_number(number, "The value")

    def place(name: str, frames: Floats, values: Floats) -> tuple[Floats, Floats]:
        frames = _scaled(frames, frame_scale, frame_pivot) + frame_offset
        values = _scaled(values, value_scale, _for(name, value_pivot)) + _for(name, value_offset)
        return np.floor(frames + 0.5) if whole_frames else frames, values

    return _move(clip, keys, place, (frame_scale, value_scale), duplicate)


def duplicate_keys(
    clip: Clip, keys: Keys, frame_offset: float, value_offset: PerChannel = 0.0, whole_frames: bool = False
) -> tuple[Clip, Keys]:
    return transform_keys(
        clip, keys, frame_offset=frame_offset, value_offset=value_offset, whole_frames=whole_frames, duplicate=True
    )


def set_exact(clip: Clip, keys: Keys, frame: float | None = None, value: float | None = None) -> tuple[Clip, Keys]:
    """Put every key on that frame, or at that value, or both."""
    check_frame(frame or 0.0)
    check_number(value or 0.0, "The value")

    def place(_: str, frames: Floats, values: Floats) -> tuple[Floats, Floats]:
        return (
            frames if frame is None else np.full(len(frames), float(frame)),
            values if value is None else np.full(len(values), float(value)),
        )

    return _move(clip, keys, place)


def snap_keys(clip: Clip, keys: Keys, step: float = 1.0) -> tuple[Clip, Keys]:
    """To the nearest multiple of `step` frames."""
    check_positive(step, "The step")
    return _move(clip, keys, lambda _, frames, values: (np.floor(frames / step + 0.5) * step, values))


def mirror_keys(clip: Clip, keys: Keys, frame: float | None = None, value: float | None = None) -> tuple[Clip, Keys]:
    """In time about `frame`, or in value about `value`, or both."""
    return transform_keys(
        clip,
        keys,
        frame_scale=1.0 if frame is None else -1.0,
        frame_pivot=frame or 0.0,
        value_scale=1.0 if value is None else -1.0,
        value_pivot=value or 0.0,
    )


def _scaled(numbers: Floats, scale: float, pivot: float) -> Floats:
    return numbers if scale == 1 else pivot + (numbers - pivot) * scale


def _for(channel: str, given: PerChannel) -> float:
    return given if isinstance(given, float | int | np.number) else given.get(channel, 0.0)


def _move(
    clip: Clip, keys: Keys, place: _Place, stretch: tuple[float, float] = (1.0, 1.0), duplicate: bool = False
) -> tuple[Clip, Keys]:
    chosen = list(chosen_keys(clip, keys))
    check_unlocked(clip, [name for name, _, _ in chosen])
    edited, left, touched, new_values = {}, {}, {}, []
    for name, curve, mask in chosen:
        old_frames, old_values = curve.frames[mask], curve.values[mask]
        frames, values = place(name, old_frames, old_values)
        if (
            stretch == (1, 1)
            and not np.count_nonzero(frames - old_frames)
            and not np.count_nonzero(values - old_values)
        ):
            left[name] = curve.ids[mask]
            continue
        if duplicate:
            curve, mask = _with_copies(curve, mask)
        edited[name], left[name] = merge_moved(_placed(curve, mask, frames, values, stretch), mask)
        touched[name] = np.concatenate([old_frames, frames])
        new_values.append(values)
    if edited:
        check_frame(np.abs(np.concatenate(list(touched.values()))).max())
        check_number(np.abs(np.concatenate(new_values)).max(), "The value")
    return with_edited(clip, edited, touched), left


def _with_copies(curve: Curve, chosen: Bools) -> tuple[Curve, Bools]:
    """The curve with copies of the chosen keys after its last key, and which keys are the copies."""
    rows = np.concatenate([np.arange(len(curve)), np.flatnonzero(chosen)])
    ids = np.concatenate([curve.ids, new_ids(curve, len(rows) - len(curve))])
    return replace(take_keys(curve, rows), ids=ids), np.arange(len(rows)) >= len(curve)


def _placed(curve: Curve, chosen: Bools, frames: Floats, values: Floats, stretch: tuple[float, float]) -> Curve:
    """The chosen keys in their new places, still in their old order, with their handles stretched about them."""
    rows = chosen.nonzero()[0]
    all_frames, all_values = curve.frames.copy(), curve.values.copy()
    all_frames[rows], all_values[rows] = frames, values
    handles, kinds = curve.handles, curve.handle_types
    if handles is not None and kinds is not None:
        carried = handles[rows]
        for axis, (old, new) in enumerate(((curve.frames, frames), (curve.values, values))):
            carried[:, :, axis] = (carried[:, :, axis] - old[rows, None]) * stretch[axis] + new[:, None]
        if stretch[0] < 0:
            carried, kinds = carried[:, ::-1], np.where(chosen[:, None], kinds[:, ::-1], kinds)
        handles = handles.copy()
        handles[rows] = carried
    return replace(curve, frames=all_frames, values=all_values, handles=handles, handle_types=kinds)
