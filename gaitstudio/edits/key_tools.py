"""Tools that reshape many keys at once. Keys that remain keep their ids."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaitstudio.curves import filters
from gaitstudio.curves.build import join_keys, with_rows, with_values
from gaitstudio.curves.curve import SAME_FRAME, Curve, HandleType, Interpolation, KeyType
from gaitstudio.curves.fitting import reduce_all
from gaitstudio.curves.insertion import keys_along, near_any
from gaitstudio.curves.loops import close_loop
from gaitstudio.curves.typed import held_spans
from gaitstudio.edits.key_selection import (
    Keys,
    check_number,
    check_positive,
    check_unlocked,
    chosen_keys,
    edit_keys,
    with_edited,
)
from gaitstudio.edits.keys import set_keys
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.limits import check_frames
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.channels import ANGLE_PARTS, is_angle, part_channels, split_channel
from gaitstudio.model.clip import Clip, ClipRole

MAX_FILTER_ORDER = 16  # beyond this the filter only rings more
MIN_BAKE_STEP_FRAMES = 0.02  # nearer keys would merge
MIN_STRIDE_SHARE = 0.5  # of all that a foot moves in a cycle: a slide this long is the stride, and no slip


def reduce_keys(
    clip: Clip, keys: Keys, tolerance: float, angle_tolerance: float | None = None, cancel: Cancel = never_cancel
) -> Clip:
    """Remove those of the keys that the shape can do without. Rotations take `angle_tolerance` (radians) if given."""
    angular = tolerance if angle_tolerance is None else angle_tolerance
    for number in (tolerance, angular):
        check_number(number, "The tolerance")
        if number < 0:
            raise GaitError(f"The tolerance must be 0 or more, not {number:g}.")
    chosen = list(chosen_keys(clip, keys))
    names = [name for name, _, _ in chosen]
    check_unlocked(clip, names)
    by_part = {"quaternion": angular / 2} | dict.fromkeys(ANGLE_PARTS, angular)  # a quaternion holds half angles
    tolerances = [by_part.get(split_channel(name).part, tolerance) for name in names]
    reduced = reduce_all([curve for _, curve, _ in chosen], tolerances, [mask for _, _, mask in chosen], cancel)
    changed = {name: curve for name, curve in zip(names, reduced, strict=True) if curve is not clip.curves[name]}
    return clip.with_curves(changed) if changed else clip


def smooth_gaussian(clip: Clip, keys: Keys, sigma_frames: float) -> Clip:
    check_positive(sigma_frames, "The width")
    return _smooth(clip, keys, lambda curve: filters.gaussian(curve, sigma_frames))


def smooth_butterworth(clip: Clip, keys: Keys, cutoff_hz: float, order: int = 2) -> Clip:
    check_positive(cutoff_hz, "The cutoff")
    if not 1 <= order <= MAX_FILTER_ORDER:
        raise GaitError(f"The filter's order must be from 1 to {MAX_FILTER_ORDER}, not {order}.")
    return _smooth(clip, keys, lambda curve: filters.butterworth(curve, cutoff_hz / float(clip.fps), int(order)))


def _smooth(clip: Clip, keys: Keys, filtered: Callable[[Curve], Floats]) -> Clip:
    """Filter the chosen keys, except those of a hold: blurred with the swing, a planted foot would slide."""

    def smoothed(curve: Curve, _: Bools) -> Floats:
        spans = held_spans(curve, curve.loops)
        edges = np.bincount(spans[:, 0], minlength=len(curve) + 1) - np.bincount(
            spans[:, 1] + 1, minlength=len(curve) + 1
        )
        return np.where(np.cumsum(edges[:-1]) > 0, curve.values, filtered(curve))

    return _revalue(clip, keys, smoothed)


def blend_to_neighbour(clip: Clip, keys: Keys, factor: float) -> Clip:
    """Towards the nearest unchosen key: the one before for a factor down to -1, the one after for one up to 1."""
    check_number(factor, "The blend", 1.0)

    def blended(curve: Curve, chosen: Bools) -> Floats:
        rows = np.arange(len(curve))
        if factor < 0:
            neighbours = np.maximum.accumulate(np.where(chosen, 0, rows))
        else:
            neighbours = np.minimum.accumulate(np.where(chosen, rows[-1], rows)[::-1])[::-1]
        return curve.values + abs(factor) * (curve.values[neighbours] - curve.values)

    return _revalue(clip, keys, blended)


def euler_filter(clip: Clip, keys: Keys) -> Clip:
    """Take flips and whole turns out of each rotation that has a chosen key, and changes of sign out of quaternions."""
    channels = [split_channel(name) for name, _, _ in chosen_keys(clip, keys)]
    rotations = dict.fromkeys((target, part) for target, part, _ in channels if part in ("rotation", "quaternion"))
    if not rotations:
        raise GaitError("The Euler filter works on rotations. Select keys of a rotation channel.")
    edited = {}
    for target, part in rotations:
        names = part_channels(target, part)
        curves = {name: clip.curves[name] for name in names if name in clip.curves}
        first = next(iter(curves.values()))
        if len(curves) == len(names) and all(np.array_equal(curve.frames, first.frames) for curve in curves.values()):
            rows = np.stack([curve.values for curve in curves.values()], axis=1)
            order = clip.rotation_orders.get(target, "XYZ")
            columns = list((quat.continuous(rows) if part == "quaternion" else quat.without_flips(rows, order)).T)
        else:  # keyed on different frames, the axes can only be unwound one by one
            columns = [
                curve.values if part == "quaternion" else quat.unwrapped(curve.values) for curve in curves.values()
            ]
        for (name, curve), values in zip(curves.items(), columns, strict=True):
            edited[name] = _with_new_values(curve, values.copy())
    return with_edited(clip, edited)


def bake_keys(clip: Clip, keys: Keys, step: float = 1.0) -> Clip:
    """A key every `step` frames between each channel's first and last chosen key, joined by straight lines."""
    check_positive(step, "The step")
    step = max(step, MIN_BAKE_STEP_FRAMES)

    def bake(curve: Curve, chosen: Bools) -> Curve:
        first, last = curve.frames[chosen][[0, -1]]
        check_frames((last - first) / step, f"Baking {clip.name}", len(keys))
        frames = np.arange(np.ceil(first / step), np.floor(last / step) + 1) * step
        frames = frames[~near_any(frames, curve.frames)]
        baked = join_keys(curve, keys_along(curve, frames)) if len(frames) else curve
        curved = (baked.frames >= first) & (baked.frames < last) & (baked.interpolation > Interpolation.LINEAR)
        return with_rows(baked, curved, interpolation=Interpolation.LINEAR) if curved.any() else baked

    return edit_keys(clip, keys, bake)


def make_loop(clip: Clip, keys: Keys) -> Clip:
    """Make each channel that has a chosen key an endless cycle over the clip's range."""
    if clip.end - clip.start < 1:
        raise GaitError(f"{clip.name} is less than a frame long, so it cannot loop. Set its start and end first.")
    chosen = {name: curve for name, curve, _ in chosen_keys(clip, keys)}
    check_unlocked(clip, chosen)
    loops = {name: close_loop(curve, clip.start, clip.end, is_angle(name)) for name, curve in chosen.items()}
    return clip.with_curves(loops) if loops else clip


def hold_keys(clip: Clip, keys: Keys) -> Clip:
    """Pin every JITTER to its EXTREME, with nothing moving between them, on each channel that has a chosen key."""
    holds = (held_spans(curve, curve.loops) for _, curve, _ in chosen_keys(clip, keys))
    if not any((spans[:, 1] > spans[:, 0]).any() for spans in holds):
        raise GaitError(
            "There is nothing to hold. Make a foot's key EXTREME and the keys after it JITTER, and select them."
        )
    held = edit_keys(clip, keys, lambda curve, _: _held(curve))
    for name, _, _ in chosen_keys(clip, keys):
        if _loses_stride(clip, name, held.curves[name]):
            raise GaitError(
                f"{clip.name} walks on the spot, so {split_channel(name).target} must slide back while it is planted. "
                "Walk Along a Path holds it for you; use Hold on the baked clip."
            )
    return held


def _loses_stride(clip: Clip, name: str, held: Curve) -> bool:
    curve, (target, part, _) = clip.curves[name], split_channel(name)
    if part != "location" or not (clip.role == ClipRole.CYCLE or np.isclose(curve.values[0], curve.values[-1])):
        return False
    ranges = [np.ptp(clip.curves[each].values) for each in part_channels(target, part) if each in clip.curves]
    return bool(np.abs(held.values - curve.values).max() > MIN_STRIDE_SHARE * max(ranges))


def _held(curve: Curve) -> Curve:
    spans = held_spans(curve, curve.loops)
    if not len(spans):
        return curve
    rows = np.arange(len(curve))
    span = spans[:, 0].searchsorted(rows, side="right") - 1
    pinned = curve.values[spans[:, 0]]
    across_seam = curve.loops and spans[0, 0] == 0 and spans[-1, 1] == rows[-1]
    if across_seam:
        pinned[0] = pinned[-1]
    inside = (span >= 0) & (rows <= spans[span, 1]) & (spans[span, 1] > spans[span, 0])
    inside[0] |= across_seam
    held = _with_new_values(curve, np.where(inside, pinned[span], curve.values))
    ringing = inside & (rows < spans[span, 1]) & (curve.interpolation == Interpolation.ELASTIC)
    if ringing.any():
        held = replace(held, interpolation=np.where(ringing, np.uint8(Interpolation.LINEAR), curve.interpolation))
    # Clamped handles lie flat beside an equal value; any other kind could bulge.
    if curve.handle_types is not None and (curve.handle_types[inside] != HandleType.AUTO_CLAMPED).any():
        held = with_rows(held, inside, handle_types=HandleType.AUTO_CLAMPED)
    return held


def _revalue(clip: Clip, keys: Keys, new_values: Callable[[Curve, Bools], Floats]) -> Clip:
    def change(curve: Curve, chosen: Bools) -> Curve:
        return _with_new_values(curve, np.where(chosen, new_values(curve, chosen), curve.values))

    return edit_keys(clip, keys, change)


def _with_new_values(curve: Curve, values: Floats) -> Curve:
    return curve if np.array_equal(values, curve.values) else with_values(curve, values)


def breakdown(clip: Clip, keys: Keys, share: float, frame: float) -> Clip:
    """Key each of the channels on that frame, `share` of the way from its key before to its key after."""
    values = {}
    for name in keys:
        curve = clip.curves[name]
        before, after = curve.values[curve.frames < frame - SAME_FRAME], curve.values[curve.frames > frame + SAME_FRAME]
        if len(before) and len(after):
            values[name] = float(before[-1] + share * (after[0] - before[-1]))
    if not values:
        raise GaitError("A breakdown needs a key on each side of the playhead. Move the playhead between two poses.")
    return set_keys(clip, values, frame, KeyType.BREAKDOWN)
