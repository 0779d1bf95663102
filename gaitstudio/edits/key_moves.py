"""Moving keys in time and value. Each edit returns the clip and the moved keys that are left after merging."""

from collections.abc import Callable, Mapping
from itertools import compress

import numpy as np

from gaitstudio.curves.build import with_rows
from gaitstudio.curves.curve import Curve, HandleType
from gaitstudio.curves.handles import is_automatic, place_named
from gaitstudio.curves.loops import tie_ends
from gaitstudio.curves.moving import Move, move_keys
from gaitstudio.curves.reversing import facing_backwards, with_steps_closed
from gaitstudio.edits.key_selection import (
    Keys,
    check_frame,
    check_number,
    check_positive,
    check_unlocked,
    chosen_keys,
    key_mask,
    with_edited,
)
from gaitstudio.edits.retime import with_overrides_moved
from gaitstudio.maths.arrays import Floats, Ints, smoothstep
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.rig.holds import closes

PerChannel = float | Mapping[str, float]
"""One number for all channels, or one for each. A channel that is left out has 0."""

_ForEachKey = Callable[[PerChannel], Floats | float]
_Place = Callable[[Floats, Floats, _ForEachKey], tuple[Floats, Floats]]
"""From the frames and values of the chosen keys to their new frames and values."""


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

    def place(frames: Floats, values: Floats, for_each_key: _ForEachKey) -> tuple[Floats, Floats]:
        frames = _scaled(frames, frame_scale, frame_pivot) + frame_offset
        values = _scaled(values, value_scale, for_each_key(value_pivot)) + for_each_key(value_offset)
        return np.floor(frames + 0.5) if whole_frames else frames, values

    if not duplicate and clip.contacts.overrides and _is_whole_motion(clip, keys):
        clip = with_overrides_moved(
            clip, lambda frame: frame_pivot + (frame - frame_pivot) * frame_scale + frame_offset
        )
    if not duplicate and frame_scale < 0:
        clip, keys = _facing_backwards(clip, keys)
    return _move(clip, keys, place, (frame_scale, value_scale), duplicate)


def _is_whole_motion(clip: Clip, keys: Keys) -> bool:
    moving = (name for name, curve in clip.curves.items() if split_channel(name).part and not curve.is_level)
    return all(key_mask(clip.curves[name], keys.get(name)).all() for name in moving)


def _facing_backwards(clip: Clip, keys: Keys) -> tuple[Clip, Keys]:
    """Ready to be mirrored in time, so that a foot is held, and a stepped contact curve is on, for the same poses."""
    curves, ids = {}, {}
    for name, curve, chosen in chosen_keys(clip, keys):
        if not split_channel(name).part:
            others, curve = curve.ids[~chosen], with_steps_closed(curve, chosen)
            chosen = ~key_mask(curve, others)
        curves[name], ids[name] = facing_backwards(curve, chosen, closes(curve)), curve.ids[chosen]
    return clip.with_curves(curves), ids


def duplicate_keys(clip: Clip, keys: Keys, frame_offset: float, value_offset: PerChannel = 0.0) -> tuple[Clip, Keys]:
    return transform_keys(clip, keys, frame_offset=frame_offset, value_offset=value_offset, duplicate=True)


def move_proportionally(
    clip: Clip, keys: Keys, frame_offset: float, value_offset: PerChannel, radius: float
) -> tuple[Clip, Keys]:
    """Move the keys, and those within `radius` frames of them by less and less."""
    centres = np.unique(np.concatenate([curve.frames[mask] for _, curve, mask in chosen_keys(clip, keys)]))

    def share(frames: Floats) -> Floats:
        after = np.searchsorted(centres, frames).clip(0, len(centres) - 1)
        away = np.minimum(np.abs(frames - centres[after]), np.abs(frames - centres[np.maximum(after - 1, 0)]))
        return smoothstep(1 - away / radius)

    def place(frames: Floats, values: Floats, for_each_key: _ForEachKey) -> tuple[Floats, Floats]:
        # The falloff is at most half as steep again as a straight one, so within this no key passes another.
        shift = np.clip(frame_offset, -0.6 * radius, 0.6 * radius)
        return frames + shift * share(frames), values + for_each_key(value_offset) * share(frames)

    near = {name: curve.ids[share(curve.frames) > 0] for name, curve, _ in chosen_keys(clip, keys)}
    return _move(clip, near, place)[0], keys


def rotate_keys(
    clip: Clip, keys: Keys, angle: float, frame_pivot: float, value_pivot: PerChannel, frames_per_value: PerChannel
) -> tuple[Clip, Keys]:
    """Anticlockwise as the graph shows them, with their handles. A lone key gives up automatic handles to turn them."""
    cos, sin = np.cos(angle), np.sin(angle)

    def turn(across: Floats, up: Floats, aspect: Floats | float) -> tuple[Floats, Floats]:
        return across * cos - up * aspect * sin, up * cos + across * sin / aspect

    def place(frames: Floats, values: Floats, for_each_key: _ForEachKey) -> tuple[Floats, Floats]:
        across, up = turn(frames - frame_pivot, values - for_each_key(value_pivot), for_each_key(frames_per_value))
        return frame_pivot + across, for_each_key(value_pivot) + up

    turned = {}
    for name, curve, mask in chosen_keys(clip, keys):
        if curve.handles is not None and curve.handle_types is not None:
            points = np.stack([curve.frames, curve.values], axis=1)[mask, None]
            aspect = frames_per_value[name] if isinstance(frames_per_value, Mapping) else frames_per_value
            reach = curve.handles[mask] - points
            handles = points + np.stack(turn(reach[..., 0], reach[..., 1], aspect), axis=-1)
            kinds = curve.handle_types[mask]
            kinds = np.where(is_automatic(kinds), HandleType.ALIGNED, kinds) if mask.sum() == 1 else kinds
            turned[name] = with_rows(curve, mask, handles=handles, handle_types=kinds)
    return _move(with_edited(clip, turned), keys, place)


def set_exact(clip: Clip, keys: Keys, frame: float | None = None, value: float | None = None) -> tuple[Clip, Keys]:
    """Put every key on that frame, or at that value, or both."""
    check_frame(frame or 0.0)
    check_number(value or 0.0, "The value")

    def place(frames: Floats, values: Floats, _: _ForEachKey) -> tuple[Floats, Floats]:
        return (
            frames if frame is None else np.full(len(frames), float(frame)),
            values if value is None else np.full(len(values), float(value)),
        )

    return _move(clip, keys, place)


def snap_keys(clip: Clip, keys: Keys, step: float = 1.0) -> tuple[Clip, Keys]:
    """To the nearest multiple of `step` frames."""
    check_positive(step, "The step")
    return _move(clip, keys, lambda frames, values, _: (np.floor(frames / step + 0.5) * step, values))


def mirror_keys(clip: Clip, keys: Keys, frame: float | None = None, value: float | None = None) -> tuple[Clip, Keys]:
    """Mirror keys in time about `frame`, in value about `value`, or both."""
    return transform_keys(
        clip,
        keys,
        frame_scale=1.0 if frame is None else -1.0,
        frame_pivot=frame or 0.0,
        value_scale=1.0 if value is None else -1.0,
        value_pivot=value or 0.0,
    )


def _scaled(numbers: Floats, scale: float, pivot: Floats | float) -> Floats:
    return numbers if scale == 1 else pivot + (numbers - pivot) * scale


def _move(
    clip: Clip, keys: Keys, place: _Place, stretch: tuple[float, float] = (1.0, 1.0), duplicate: bool = False
) -> tuple[Clip, Keys]:
    chosen = {name: mask.nonzero()[0] for name, _, mask in chosen_keys(clip, keys)}
    check_unlocked(clip, chosen)
    moved: dict[str, tuple[Curve, Ints]] = {}
    for dense in (False, True):
        group = {name: rows for name, rows in chosen.items() if (clip.curves[name].handles is None) == dense}
        if group:
            moved |= _move_alike(clip, group, place, stretch, duplicate)
    left = {name: moved[name][1] if name in moved else clip.curves[name].ids[rows] for name, rows in chosen.items()}
    if not moved:
        return clip, left
    curves = {name: curve for name, (curve, _) in moved.items()}
    loops = {name: tie_ends(clip.curves[name], curve) for name, curve in curves.items() if curve.loops}
    return clip.with_curves(curves | place_named(loops)), left


def _move_alike(
    clip: Clip, chosen: Mapping[str, Ints], place: _Place, stretch: tuple[float, float], duplicate: bool
) -> dict[str, tuple[Curve, Ints]]:
    """A channel whose keys do not move is left out."""
    counts = np.array([len(rows) for rows in chosen.values()])

    def for_each_key(given: PerChannel) -> Floats | float:
        return np.repeat([given.get(name, 0.0) for name in chosen], counts) if isinstance(given, Mapping) else given

    old_frames = np.concatenate([clip.curves[name].frames[rows] for name, rows in chosen.items()])
    old_values = np.concatenate([clip.curves[name].values[rows] for name, rows in chosen.items()])
    frames, values = place(old_frames, old_values, for_each_key)
    check_frame(np.abs(frames).max())
    check_number(np.abs(values).max(), "The value")
    differs = (frames != old_frames) | (values != old_values) | (stretch != (1, 1))
    changes = np.logical_or.reduceat(differs, np.cumsum(counts) - counts)
    names, taken = list(compress(chosen, changes.tolist())), np.repeat(changes, counts)
    if not names:
        return {}
    curves, rows = [clip.curves[name] for name in names], [chosen[name] for name in names]
    return dict(
        zip(names, move_keys(Move(curves, rows, frames[taken], values[taken], stretch, duplicate)), strict=True)
    )
