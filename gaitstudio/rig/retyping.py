"""Sets the types of a foot's keys, so that it is held on given frames. The curves keep their shapes."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import SAME_FRAME, Curve, KeyType
from gaitstudio.curves.handles import place_all
from gaitstudio.curves.insertion import insert_keeping_shape, near_any
from gaitstudio.maths.arrays import Bools, Floats, runs
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.rig.holds import held_mask, held_spans, location_curves, spans_of, within_spans

_HOLDING = (KeyType.EXTREME, KeyType.JITTER)


def with_plants(clip: Clip, control: str, planted: Bools, loops: bool) -> Clip:
    """The clip with the control held wherever `planted` says, on its frames. Plants that do not change stay exact."""
    frames, lead = clip.frames, location_curves(clip, control)[0]
    changed = planted != held_mask(clip, control, frames)
    if not changed.any():
        return clip
    period = lead.frames[-1] - lead.frames[0] if lead.loops else clip.end - clip.start
    loops = lead.loops or loops
    own = np.linspace(0, period, round(period) + 1) + (lead.frames[0] if lead.loops else clip.start)
    own = own if loops and period >= 2 else frames
    held = held_mask(clip, control, own)
    wanted = planted
    if own is not frames:  # a change to any repeat, or to either end, is a change to the one cycle
        wanted, rows = held.copy(), np.round((frames[changed] - own[0]) / (own[1] - own[0])).astype(int)
        wanted[rows % (len(own) - 1)] = planted[changed]
        wanted[-1] = wanted[0]
    touched = np.zeros(len(own), dtype=bool)
    for start, stop in runs(wanted | held).tolist():
        touched[start:stop] = (wanted != held)[start:stop].any()
    old, windows = held_spans(clip, control), spans_of(touched, own)
    stale = ((old[:, :1] <= windows[:, 1] + SAME_FRAME) & (old[:, 1:] >= windows[:, 0] - SAME_FRAME)).any(axis=1)
    spans = np.concatenate([old[~stale], spans_of(wanted & touched, own)])
    carried = own is not frames and wanted[0] and wanted[-2] and not wanted.all()
    return with_holds(clip, control, spans[spans[:, 0].argsort()], bool(carried))


def with_holds(clip: Clip, control: str, spans: Floats, carried: bool = False) -> Clip:
    """The clip with an EXTREME key where each of the (plants, 2) spans starts, and JITTER keys through its end.

    `carried` says that the first span goes on from the last, across a loop's seam. A rotation that is free stays so.
    """
    located = location_curves(clip, control)
    names = [name for name in part_channels(control, "location") if any(clip.curves.get(name) is c for c in located)]
    names += [
        name for name in part_channels(control, "rotation") if name in clip.curves and clip.curves[name].has_holds
    ]
    typed = place_all([_typed(clip.curves[name], spans, carried) for name in names])
    return clip.with_curves(dict(zip(names, typed, strict=True)))


def _typed(curve: Curve, spans: Floats, carried: bool) -> Curve:
    edges = np.unique(spans)
    for frame in edges[~near_any(edges, curve.frames)].tolist():
        curve = insert_keeping_shape(curve, frame)
    inside = within_spans(spans + np.array([-SAME_FRAME, SAME_FRAME]), curve.frames)
    types = np.where(inside, KeyType.JITTER, np.where(np.isin(curve.types, _HOLDING), KeyType.KEYFRAME, curve.types))
    types[np.searchsorted(curve.frames, spans[int(carried) :, 0] - SAME_FRAME)] = KeyType.EXTREME
    return replace(curve, types=types.astype(np.uint8))
