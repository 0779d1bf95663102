"""Adding and deleting keys, and setting what they are."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gaitstudio.curves.build import make_curve, take_keys, with_rows, with_values
from gaitstudio.curves.curve import Curve, CycleMode, Easing, Extrapolation, Interpolation, KeyType
from gaitstudio.curves.evaluate import fold_cycles, value_at
from gaitstudio.curves.handles import with_handles
from gaitstudio.curves.insertion import insert_keeping_shape, insert_key, key_at
from gaitstudio.edits.key_selection import (
    Keys,
    all_keys,
    check_frame,
    check_number,
    check_unlocked,
    edit_keys,
    keys_on_frame,
    with_edited,
)
from gaitstudio.maths.arrays import Bools, Ints
from gaitstudio.model.channels import part_channels, resting_value, split_channel
from gaitstudio.model.clip import Clip


def set_keys(clip: Clip, values: Mapping[str, float], frame: float, key_type: KeyType | None = None) -> Clip:
    """Key each channel, creating it if need be. A key already there keeps its type, unless one is given."""
    check_frame(frame)
    check_unlocked(clip, values)
    for name, value in values.items():
        check_number(value, f"The value for {name}")
    edited = {}
    for name, value in _same_hemisphere(clip, values, frame).items():
        curve = clip.curves.get(name) or make_curve([frame], [value], place=False)
        row, new_type = key_at(curve, frame), key_type
        if row is None:
            curve = insert_key(curve, frame)
            row, new_type = key_at(curve, frame), key_type or KeyType.KEYFRAME
        here = np.arange(len(curve)) == row
        if curve.values[row] != value:
            curve = with_values(curve, np.where(here, value, curve.values))
        edited[name] = curve if new_type is None else _with_column(curve, here, "types", new_type)
    return with_edited(clip, edited)


def _same_hemisphere(clip: Clip, values: Mapping[str, float], frame: float) -> dict[str, float]:
    """A quaternion and its negative are one rotation; the one nearer to the curves keeps them from swinging round."""
    near = dict(values)
    for target in {channel.target for channel in map(split_channel, values) if channel.part == "quaternion"}:
        names = part_channels(target, "quaternion")
        whole = all(name in values and name in clip.curves for name in names)
        if whole and sum(values[name] * value_at(clip.curves[name], frame) for name in names) < 0:
            near.update({name: -values[name] for name in names})
    return near


def insert_keys(clip: Clip, channels: Iterable[str], frame: float) -> tuple[Clip, Keys]:
    """Key the channels as they are, without changing their shapes. A cycle is keyed at that place in its own period."""
    check_frame(frame)
    names = list(channels)
    check_unlocked(clip, names)
    edited, places = {}, {}
    for name in names:
        curve = clip.curves.get(name) or make_curve([frame], [resting_value(name)])
        places[name] = float(fold_cycles(curve, np.array([frame], float))[0][0])
        edited[name] = insert_keeping_shape(curve, places[name])
    changed = {name: curve for name, curve in edited.items() if curve is not clip.curves.get(name)}
    keyed = clip.with_curves(changed) if changed else clip
    inserted: dict[str, Ints] = {}
    for name, place in places.items():
        inserted |= keys_on_frame(keyed, [name], place)
    return keyed, inserted


def delete_keys(clip: Clip, keys: Keys) -> Clip:
    """Remove the keys, and any channel that is left without one."""
    return edit_keys(clip, keys, lambda curve, chosen: take_keys(curve, ~chosen))


def set_key_type(clip: Clip, keys: Keys, key_type: KeyType) -> Clip:
    return edit_keys(clip, keys, lambda curve, chosen: _with_column(curve, chosen, "types", key_type))


def set_interpolation(clip: Clip, keys: Keys, mode: Interpolation) -> Clip:
    def change(curve: Curve, chosen: Bools) -> Curve:
        return _with_column(
            with_handles(curve) if mode == Interpolation.BEZIER else curve, chosen, "interpolation", mode
        )

    return edit_keys(clip, keys, change)


def set_easing(clip: Clip, keys: Keys, easing: Easing) -> Clip:
    return edit_keys(clip, keys, lambda curve, chosen: _with_column(curve, chosen, "easing", easing))


def set_extrapolation(clip: Clip, channels: Iterable[str], extrapolation: Extrapolation) -> Clip:
    return _set_fields(clip, channels, extrapolation=extrapolation)


def set_cycle(clip: Clip, channels: Iterable[str], before: CycleMode, after: CycleMode | None = None) -> Clip:
    """How the curves go on before their first key and after their last: the same way, unless `after` is given."""
    return _set_fields(clip, channels, cycle_before=before, cycle_after=before if after is None else after)


def _with_column(curve: Curve, chosen: Bools, column: str, value: int) -> Curve:
    if (getattr(curve, column)[chosen] == int(value)).all():
        return curve
    return with_rows(curve, chosen, **{column: value})


def _set_fields(clip: Clip, channels: Iterable[str], **fields: Any) -> Clip:
    def change(curve: Curve, _: Bools) -> Curve:
        return (
            curve if all(getattr(curve, name) == value for name, value in fields.items()) else replace(curve, **fields)
        )

    return edit_keys(clip, all_keys(clip, channels), change)
