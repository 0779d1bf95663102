"""Editing the handles of keys. Side 0 is the left handle and side 1 the right."""

from collections.abc import Callable

import numpy as np

from gaitstudio.curves.build import with_rows
from gaitstudio.curves.curve import Curve, HandleType
from gaitstudio.curves.handles import is_automatic, place_handles, with_handles
from gaitstudio.curves.insertion import fix_handles
from gaitstudio.edits.key_selection import Keys, check_frame, check_number, chosen_keys, edit_keys, with_edited
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints, length
from gaitstudio.model.clip import Clip

MIN_HANDLE_FRAMES = 1e-3  # a handle dragged past its key stops here, so that it still has a slope


def set_handle_type(clip: Clip, keys: Keys, handle_type: HandleType, side: int | None = None) -> Clip:
    """Set the type of the keys' handles, on both sides unless one is named."""

    def change(curve: Curve, chosen: Bools) -> Curve:
        curve, kinds, _ = _handles_of(curve, chosen)
        wanted = kinds.copy()
        wanted[:, slice(None) if side is None else side] = handle_type
        return curve if np.array_equal(wanted, kinds) else with_rows(curve, chosen, handle_types=wanted)

    return edit_keys(clip, keys, change)


def handle_ids(keys: Ints, sides: Ints | int) -> Ints:
    """A number for each handle, by which handles are selected as keys are by their ids."""
    return 2 * keys + sides


def key_ids(handles: Ints) -> Ints:
    return handles // 2


def set_type_of_handles(clip: Clip, handles: Keys, handle_type: HandleType) -> Clip:
    for side in range(2):
        keys = {name: key_ids(ids[ids % 2 == side]) for name, ids in handles.items()}
        clip = set_handle_type(clip, keys, handle_type, side)
    return clip


def move_handle(clip: Clip, channel: str, key_id: int, side: int, frame: float, value: float) -> Clip:
    def place(_: str, keys: Floats, __: Floats) -> Floats:
        return np.array([frame, value]) - keys

    return move_handles(clip, {channel: handle_ids(np.array([key_id]), side)}, place)


def move_handles(clip: Clip, handles: Keys, place: Callable[[str, Floats, Floats], Floats]) -> Clip:
    """Automatic handles become aligned, and a vector handle free. An aligned partner turns and keeps its length.

    `place` takes a channel, and for each of its handles the key and the offset from it. It gives the new offsets.
    """
    edited = {}
    for name, curve, chosen in chosen_keys(clip, {name: key_ids(ids) for name, ids in handles.items()}):
        curve, kinds, points = _handles_of(curve, chosen)
        keys = np.stack([curve.frames[chosen], curve.values[chosen]], axis=1)[:, None]
        moved = np.isin(handle_ids(curve.ids[chosen, None], np.arange(2)), handles[name])
        offsets, ways = points - keys, np.array([-1, 1])
        offsets[moved] = place(name, np.broadcast_to(keys, points.shape)[moved], offsets[moved])
        check_frame(np.abs(keys + offsets)[..., 0].max())
        check_number(np.abs(keys + offsets)[..., 1].max(), "The handle's value")
        offsets[..., 0] = ways * np.maximum(ways * offsets[..., 0], MIN_HANDLE_FRAMES)
        kinds[is_automatic(kinds)] = HandleType.ALIGNED
        # Left aligned, a handle would turn straight back to face a vector partner.
        kinds[moved & (kinds == HandleType.VECTOR).any(axis=1, keepdims=True)] = HandleType.FREE
        rows = np.flatnonzero((kinds == HandleType.ALIGNED).all(axis=1))
        leads = moved[rows, 1].astype(int)  # the right one, if both are moved
        leader, follower = offsets[rows, leads], offsets[rows, 1 - leads]
        offsets[rows, 1 - leads] = -leader * (length(follower) / np.maximum(length(leader), TINY))[:, None]
        edited[name] = with_rows(curve, chosen, handle_types=kinds, handles=keys + offsets)
    return with_edited(clip, edited)


def flatten_handles(clip: Clip, keys: Keys) -> Clip:
    """Level with their keys, where they then stay."""

    def change(curve: Curve, chosen: Bools) -> Curve:
        curve, _, handles = _handles_of(curve, chosen)
        handles[:, :, 1] = curve.values[chosen, None]
        return with_rows(fix_handles(curve, np.flatnonzero(chosen)), chosen, handles=handles)

    return edit_keys(clip, keys, change)


def _handles_of(curve: Curve, chosen: Bools) -> tuple[Curve, Ints, Floats]:
    """The curve, given handles if it had none, and copies of the chosen keys' handle types and handles."""
    if curve.handles is None:
        curve = place_handles(with_handles(curve))
    assert curve.handle_types is not None and curve.handles is not None
    return curve, curve.handle_types[chosen], curve.handles[chosen]
