"""Naming keys, and the steps that every edit of keys shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from math import isfinite

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.curves.handles import place_all
from gaitstudio.curves.insertion import key_at
from gaitstudio.curves.loops import tie_ends
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_FRAMES
from gaitstudio.maths.arrays import Bools, Ints
from gaitstudio.model.clip import Clip

Keys = Mapping[str, Ints]
"""Key ids by channel. Channels and ids that the clip does not have are ignored."""

MAX_VALUE = 1e12  # far above any real value, and low enough that handles and matrices cannot overflow


def all_keys(clip: Clip, channels: Iterable[str] | None = None) -> dict[str, Ints]:
    return {name: curve.ids for name, curve in _curves_of(clip, channels)}


def keys_on_frame(clip: Clip, channels: Iterable[str] | None, frame: float) -> dict[str, Ints]:
    found = ((name, curve, key_at(curve, frame)) for name, curve in _curves_of(clip, channels))
    return {name: curve.ids[row : row + 1] for name, curve, row in found if row is not None}


def _curves_of(clip: Clip, channels: Iterable[str] | None) -> Iterable[tuple[str, Curve]]:
    if channels is None:
        return clip.curves.items()
    return [(name, clip.curves[name]) for name in channels if name in clip.curves]


def key_mask(curve: Curve, ids: Ints | None, rows: slice | None = None) -> Bools:
    """Which of the curve's keys, or of those rows, have the ids. They are small numbers, so a table beats `np.isin`."""
    own = curve.ids if rows is None else curve.ids[rows]
    if ids is None or ids is curve.ids or not len(ids):
        return np.full(len(own), ids is curve.ids)
    table = np.zeros(int(np.maximum.reduce(ids)) + 2, bool)
    table[ids] = True
    return table.take(own, mode="clip")


def chosen_keys(clip: Clip, keys: Keys) -> Iterator[tuple[str, Curve, Bools]]:
    """Each channel that has any of the keys, its curve, and which keys they are."""
    for name, ids in keys.items():
        if (curve := clip.curves.get(name)) is not None and np.count_nonzero(mask := key_mask(curve, ids)):
            yield name, curve, mask


def edit_keys(clip: Clip, keys: Keys, change: Callable[[Curve, Bools], Curve]) -> Clip:
    """The clip with `change` made to each curve that has any of the keys."""
    chosen = list(chosen_keys(clip, keys))
    check_unlocked(clip, [name for name, _, _ in chosen])
    return with_edited(clip, {name: change(curve, mask) for name, curve, mask in chosen})


def with_edited(clip: Clip, edited: Mapping[str, Curve]) -> Clip:
    """The end of an edit: locks are checked, the ends of loops tied and handles placed."""
    changed = {name: curve for name, curve in edited.items() if curve is not clip.curves.get(name)}
    if not changed:
        return clip
    check_unlocked(clip, changed)
    tied = [tie_ends(clip.curves.get(name, curve), curve) for name, curve in changed.items()]
    return clip.with_curves(dict(zip(changed, place_all(tied), strict=True)))


def check_unlocked(clip: Clip, channels: Iterable[str]) -> None:
    locked = [name for name in channels if name in clip.locked]
    if len(locked) == 1:
        raise GaitError(f"{locked[0]} is locked. Unlock it in the channel list to edit it.")
    if locked:
        raise GaitError(
            f"{locked[0]} and {len(locked) - 1} more are locked. Unlock them in the channel list to edit them."
        )


def check_number(number: float, what: str, largest: float = MAX_VALUE) -> None:
    if not isfinite(number):
        raise GaitError(f"{what} is not a number. Type a number.")
    if abs(number) > largest:
        raise GaitError(f"{what} is too large: {number:g}. Keep it within {largest:,.0f}.")


def check_positive(number: float, what: str) -> None:
    check_number(number, what)
    if number <= 0:
        raise GaitError(f"{what} must be more than 0, not {number:zg}.")


def check_frame(frame: float) -> None:
    check_number(frame, "The frame", MAX_FRAMES)
