"""Editing the handles of keys. Side 0 is the left handle and side 1 the right."""

import numpy as np

from gaitstudio.curves.build import with_rows
from gaitstudio.curves.curve import Curve, HandleType
from gaitstudio.curves.handles import is_automatic, place_handles, with_handles
from gaitstudio.curves.insertion import fix_handles
from gaitstudio.edits.key_selection import Keys, check_frame, check_number, chosen_keys, edit_keys, with_edited
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints
from gaitstudio.model.clip import Clip

MIN_HANDLE_FRAMES = 1e-3  # a handle dragged past its key stops here, so that it still has a slope


def set_handle_type(clip: Clip, keys: Keys, handle_type: HandleType, side: int | None = None) -> Clip:
    """On both sides, unless one is named."""

    def change(curve: Curve, chosen: Bools) -> Curve:
        curve, kinds, _ = _handles_of(curve, chosen)
        wanted = kinds.copy()
        wanted[:, slice(None) if side is None else side] = handle_type
        return curve if np.array_equal(wanted, kinds) else with_rows(curve, chosen, handle_types=wanted)

    return edit_keys(clip, keys, change)


def move_handle(clip: Clip, channel: str, key_id: int, side: int, frame: float, value: float) -> Clip:
    """Automatic handles become aligned, and a vector handle free. An aligned partner turns and keeps its length."""
    check_frame(frame)
    check_number(value, "The handle's value")
    for _, curve, chosen in chosen_keys(clip, {channel: np.array([key_id])}):
        curve, (kinds,), (handles,) = _handles_of(curve, chosen)
        key = np.array([curve.frames[chosen][0], curve.values[chosen][0]])
        way, other = (1 if side else -1), 1 - side
        offset = np.array([way * max(way * (frame - key[0]), MIN_HANDLE_FRAMES), value - key[1]])
        handles[side] = key + offset
        kinds[is_automatic(kinds)] = HandleType.ALIGNED
        if kinds[side] == HandleType.VECTOR or kinds[other] == HandleType.VECTOR:
            kinds[side] = HandleType.FREE  # left aligned, it would turn straight back to face the vector handle
        if kinds[side] == kinds[other] == HandleType.ALIGNED:
            handles[other] = key - offset * np.hypot(*(handles[other] - key)) / max(np.hypot(*offset), TINY)
        moved = with_rows(curve, chosen, handle_types=kinds, handles=handles)
        return with_edited(clip, {channel: moved})
    return clip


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
