"""Moves the landing or the lift-off of single steps, whichever engine made them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.merging import with_stretched_frames
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.footprints import matched_edits
from gaitstudio.rig.holds import held_spans

MIN_SWING_FRAMES = 2.0


def retime_steps(rig: Rig, keyed: KeyedWalk, edits: Sequence[FootprintEdit]) -> Clip:
    """A foot's time is stretched between the edges that stay, so its plants still hold."""
    clip = keyed.clip
    for control, anchors in keyed.anchors.items():
        spans = held_spans(clip, control)
        wanted = spans.copy()
        for row, edit in matched_edits(edits, control, anchors[:, 1:], rig.leg_length).items():
            if (edit.landing or edit.lift_off) and len(spans):
                plant = int(np.abs(np.clip(anchors[row, 0], *spans.T) - anchors[row, 0]).argmin())
                wanted[plant] = _within_neighbours(wanted, plant, edit, clip)
        if (wanted != spans).any():
            leg = rig.leg_of_control(control)
            targets = {control, *(rig.skeleton.names[joint] for joint in (leg.toes if leg else ()))}
            before, after = (np.r_[clip.start - 1, each.ravel(), clip.end + 1] for each in (spans, wanted))
            moved = [
                name for name, curve in clip.curves.items() if split_channel(name).target in targets and len(curve) > 1
            ]
            clip = clip.with_curves({name: _warped(clip.curves[name], before, after) for name in moved})
    return clip


def _within_neighbours(spans: Floats, plant: int, edit: FootprintEdit, clip: Clip) -> tuple[float, float]:
    """An edge on the shot's first or last frame stays there."""
    start, end = spans[plant]
    earliest = (spans[plant - 1, 1] if plant else clip.start - 1) + MIN_SWING_FRAMES
    latest = (spans[plant + 1, 0] if plant + 1 < len(spans) else clip.end + 1) - MIN_SWING_FRAMES
    landing = start if start <= clip.start else max(start + edit.landing, min(earliest, start))
    lift = end if end >= clip.end else min(end + edit.lift_off, max(latest, end))
    landing = min(landing, max(lift, start + 1) - 1)
    return landing, max(lift, landing + min(end - start, 1))


def _warped(curve: Curve, before: Floats, after: Floats) -> Curve:
    if curve.handles is None:
        return replace(curve, values=evaluate(curve, np.interp(curve.frames, after, before)))
    return with_stretched_frames(curve, np.interp(curve.frames, before, after))
