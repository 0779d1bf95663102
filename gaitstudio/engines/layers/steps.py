"""Moves the landing or the lift-off of single steps and retypes their keys, whichever engine made them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import SAME_FRAME, Curve, KeyType
from gaitstudio.curves.evaluate import evaluate
from gaitstudio.curves.insertion import insert_keeping_shape, key_at
from gaitstudio.curves.merging import with_stretched_frames
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.results import Footprint, KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import FootprintEdit, RetypedKey
from gaitstudio.rig.footprints import matched_edits
from gaitstudio.rig.holds import held_spans

MIN_SWING_FRAMES = 2.0


def retime_steps(rig: Rig, keyed: KeyedWalk, edits: Sequence[FootprintEdit]) -> Clip:
    """A foot's time is stretched between the edges that stay, so its plants still hold. Then its keys are retyped."""
    clip = keyed.clip
    for control in keyed.contacts.effectors:
        spans, own = held_spans(clip, control), _edits_by_plant(rig, keyed, control, edits)
        wanted = _stances(keyed.clip, control, own)
        if (wanted != spans).any():
            leg = rig.leg_of_control(control)
            targets = {control, *(rig.skeleton.names[joint] for joint in (leg.toes if leg else ()))}
            before, after = (np.r_[clip.start - 1, each.ravel(), clip.end + 1] for each in (spans, wanted))
            moved = [
                name for name, curve in clip.curves.items() if split_channel(name).target in targets and len(curve) > 1
            ]
            clip = clip.with_curves({name: _warped(clip.curves[name], before, after) for name in moved})
        retyped = [(wanted[plant], edit.retyped) for plant, edit in own.items() if edit.retyped]
        if retyped:
            names = [name for name in clip.curves if split_channel(name).target == control]
            curves = {name: clip.curves[name] for name in names if clip.curves[name].has_holds}
            clip = clip.with_curves({name: _retyped(curve, retyped) for name, curve in curves.items()})
    return clip


def with_stances(
    footprints: tuple[Footprint, ...], rig: Rig, keyed: KeyedWalk, edits: Sequence[FootprintEdit]
) -> tuple[Footprint, ...]:
    """Each with the step that it belongs to. The parts of one step share the anchor of its edit."""
    steps = {}
    for control, contacts in keyed.contacts.effectors.items():
        stances = _stances(keyed.clip, control, _edits_by_plant(rig, keyed, control, edits))
        if len(stances):
            anchors = contacts.anchors_of(held_spans(keyed.clip, control))
            steps[control] = stances[:, 0].tolist(), stances.tolist(), anchors.tolist()

    def placed(plant: Footprint) -> Footprint:
        landings, stances, anchors = steps[plant.control]
        row = max(bisect_right(landings, plant.end + SAME_FRAME) - 1, 0)
        if stances[row][1] < plant.start - SAME_FRAME:  # a layer has made it
            return plant
        return replace(plant, stance=tuple(stances[row]), anchor=tuple(anchors[row]))

    return tuple(placed(plant) if plant.control in steps else plant for plant in footprints)


def _edits_by_plant(
    rig: Rig, keyed: KeyedWalk, control: str, edits: Sequence[FootprintEdit]
) -> dict[int, FootprintEdit]:
    """The footprint edits, by row of the engine's held spans."""
    spans, contacts = held_spans(keyed.clip, control), keyed.contacts.effectors[control]
    middles = contacts.spans.mean(axis=1)
    return {
        int(np.abs(np.clip(middles[row], *spans.T) - middles[row]).argmin()): edit
        for row, edit in matched_edits(edits, control, contacts.anchors, rig.leg_length).items()
        if len(spans)
    }


def _stances(clip: Clip, control: str, edits: Mapping[int, FootprintEdit]) -> Floats:
    """(plants, 2): each landing and lift-off, where the edits have moved it to."""
    stances = held_spans(clip, control).copy()
    for plant, edit in edits.items():
        if edit.landing or edit.lift_off:
            stances[plant] = _within_neighbours(stances, plant, edit, clip)
    return stances


def _retyped(curve: Curve, plants: Sequence[tuple[Floats, Sequence[RetypedKey]]]) -> Curve:
    """Where a retimed walk has no key left for a type, it gets one on the nearest frame."""
    kinds: dict[float, KeyType] = {}
    for (landing, lift_off), keys in plants:
        first = float(np.ceil(landing - SAME_FRAME))  # is held, or the step would not show at all
        if landing + SAME_FRAME < first < lift_off:
            kinds[first] = KeyType.JITTER
        for key in keys:
            frame = landing + key.share * (lift_off - landing)
            frame = min(round(frame), lift_off) if key_at(curve, frame) is None else frame
            if frame > first + SAME_FRAME:
                kinds[frame] = key.type
    for frame in kinds:
        curve = insert_keeping_shape(curve, frame)
    types = curve.types.copy()
    for frame, kind in kinds.items():
        if types[row := key_at(curve, frame)] == KeyType.JITTER:  # a channel that is free there stays free
            types[row] = kind
    return replace(curve, types=types)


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
    if curve.handles is None and not curve.has_holds:
        return replace(curve, values=evaluate(curve, np.interp(curve.frames, after, before)))
    return with_stretched_frames(curve, np.interp(curve.frames, before, after))
