"""Copying and pasting keys, within a clip or between clips."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.build import join_keys, take_keys
from gaitstudio.curves.curve import SAME_FRAME, Curve, CycleMode
from gaitstudio.curves.loops import close_loop, start_loop_at
from gaitstudio.curves.merging import lay_over, with_frames
from gaitstudio.edits.key_selection import Keys, check_frame, chosen_keys, with_edited
from gaitstudio.errors import GaitError
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.rig.flipping import flipped_curves


@dataclass(frozen=True, eq=False)
class Clipboard:
    curves: Mapping[str, Curve]  # the copied keys alone, on the frames that they came from
    rotation_orders: Mapping[str, str]

    @property
    def first(self) -> float:
        return float(min(curve.frames[0] for curve in self.curves.values()))


def copy_keys(clip: Clip, keys: Keys) -> Clipboard:
    curves = {name: _copied(curve, take_keys(curve, mask)) for name, curve, mask in chosen_keys(clip, keys)}
    if not curves:
        raise GaitError("There is nothing to copy. Select some keys first.")
    return Clipboard(curves, clip.rotation_orders)


def _copied(curve: Curve, part: Curve) -> Curve:
    """The chosen keys as a curve, which repeats only if it has all of them."""
    whole = part.frames[0] == curve.frames[0] and part.frames[-1] == curve.frames[-1]
    return part if whole else replace(part, cycle_before=CycleMode.NONE, cycle_after=CycleMode.NONE)


def paste_keys(clip: Clip, clipboard: Clipboard, frame: float, channels: Collection[str] = ()) -> tuple[Clip, Keys]:
    """Paste keys from `frame` on. They go back to their own channels, but those of one channel go to `channels`."""
    curves = clipboard.curves
    if len(curves) == 1 and channels:
        curves = dict.fromkeys(channels, *curves.values())
    else:
        clip = _with_orders(clip, clipboard)
    return _paste(clip, _delayed(curves, frame - clipboard.first))


def paste_flipped(
    rig: Rig, clip: Clip, clipboard: Clipboard, frame: float | None = None, half_cycle: bool = False
) -> tuple[Clip, Keys]:
    """Onto the other side of the body: on the frames that the keys came from, or with the first on `frame`.

    With `half_cycle` they come half the clip's range later, wrap round its end and replace the keys in between.
    """
    curves = flipped_curves(rig, clip, clipboard.curves, clipboard.rotation_orders)
    curves = _delayed(curves, 0.0 if frame is None else frame - clipboard.first)
    if not half_cycle:
        return _paste(clip, curves)
    if clip.end - clip.start < 1:
        raise GaitError(f"{clip.name} is less than a frame long, so it has no half cycle. Set its start and end first.")
    edited, pasted = {}, {}
    for name, curve in curves.items():
        keys = _half_a_cycle_later(curve, clip.start, clip.end)
        old = clip.curves.get(name)
        if old is None:
            edited[name], pasted[name] = keys, keys.ids
            continue
        period = clip.end - clip.start
        into = (old.frames - curve.frames[0] - period / 2) % period
        kept = take_keys(old, into > curve.frames[-1] - curve.frames[0])
        if keys.loops:
            kept = replace(kept, cycle_before=keys.cycle_before, cycle_after=keys.cycle_after)
        edited[name], pasted[name] = lay_over(kept, keys)
    return with_edited(clip, edited), pasted


def _half_a_cycle_later(keys: Curve, start: float, end: float) -> Curve:
    """Within the range. A whole cycle gets keys on its new seam, and a key that lands on one end is on both."""
    period = end - start
    if keys.frames[-1] - keys.frames[0] > period - SAME_FRAME:
        loop = close_loop(keys, keys.frames[0], keys.frames[0] + period)
        return start_loop_at(with_frames(loop, loop.frames + period / 2), start)
    frames = keys.frames + period / 2
    frames -= period * np.floor((frames - start + SAME_FRAME) / period)
    wrapped = take_keys(with_frames(keys, frames), np.argsort(frames))
    wrapped = replace(wrapped, cycle_before=CycleMode.NONE, cycle_after=CycleMode.NONE)
    if abs(wrapped.frames[0] - start) < SAME_FRAME:
        wrapped = join_keys(wrapped, with_frames(take_keys(wrapped, np.array([0])), np.array([end])))
    return replace(wrapped, ids=np.arange(len(wrapped)))


def _with_orders(clip: Clip, clipboard: Clipboard) -> Clip:
    """Euler keys bring their order to a target that has no rotation yet."""
    targets = {channel.target for channel in map(split_channel, clipboard.curves) if channel.part == "rotation"}
    new = {
        target: order
        for target, order in clipboard.rotation_orders.items()
        if target in targets and "rotation" not in clip.parts.get(target, ())
    }
    return replace(clip, rotation_orders={**clip.rotation_orders, **new}) if new else clip


def _delayed(curves: Mapping[str, Curve], frames: float) -> dict[str, Curve]:
    check_frame(frames)
    return {name: with_frames(curve, curve.frames + frames) for name, curve in curves.items()}


def _paste(clip: Clip, curves: Mapping[str, Curve]) -> tuple[Clip, Keys]:
    edited, pasted = {}, {}
    for name, keys in curves.items():
        edited[name], pasted[name] = lay_over(clip.curves[name], keys) if name in clip.curves else (keys, keys.ids)
    return with_edited(clip, edited), pasted
