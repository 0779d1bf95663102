"""Keeps a foot's offset keys on the swing or the plant that they were set on, however the walk is retimed.

A foot's `edges` are the frames of its landings and lift-offs, in turn. The stretch from an even edge to the next is a
plant, and from an odd one a swing.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.curves.handles import place_handles
from gaitstudio.curves.merging import with_stretched_frames
from gaitstudio.maths.arrays import Bools, Floats, length, runs
from gaitstudio.model.channels import resting_value, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.layers import FootTiming
from gaitstudio.model.path import RootTrack
from gaitstudio.rig.holds import held_mask, is_typed

SAME_STEP_LEGS = 2.5  # over half of a running stride: if no step is this near, the path now goes elsewhere
LEGS_PER_SECOND_APART = 0.1  # enough to choose between two passes over one place, and too little to outweigh a stride
MIN_PLANT_FRAMES = 0.5  # keeps the two edges of a one-frame plant apart


def step_edges(frames: Floats, held: Bools) -> Floats:
    """Landings and lift-offs, with a made-up plant outside each end, so that every frame is in a whole step."""
    plants = frames[runs(held) - np.array([0, 1])].astype(float)
    plants[:, 1] = np.maximum(plants[:, 1], plants[:, 0] + MIN_PLANT_FRAMES)
    return np.concatenate([frames[0] - [2, 1], plants.ravel(), frames[-1] + [1, 2]])


def stretch_at(edges: Floats, frame: float) -> int:
    """The index of the edge that begins the plant or swing. A frame on an edge is in the plant."""
    index = int(edges.searchsorted(frame, side="right")) - 1
    return int(np.clip(index - (index % 2 and edges[index] == frame), 1, len(edges) - 3))


def foot_timing(control: str, edges: Floats, track: RootTrack) -> FootTiming:
    x, y = (np.interp(edges, track.frames, track.position[:, axis]).tolist() for axis in range(2))
    return FootTiming(control, tuple(edges.tolist()), tuple(zip(x, y, strict=True)))


def walk_timing(walk: Clip, control: str, track: RootTrack) -> FootTiming:
    return foot_timing(control, step_edges(track.frames, held_mask(walk, control, track.frames)), track)


def keys_on_steps(
    keys: Mapping[str, Curve], timings: Sequence[FootTiming], walk: Clip, track: RootTrack, leg_length: float
) -> dict[str, Curve]:
    """The curves of the typed feet, moved from the steps that `timings` record to those of the `walk`."""
    moved: dict[str, Curve] = {}
    for control in dict.fromkeys(split_channel(name).target for name in keys):
        if not is_typed(walk, control):
            continue
        curves = {name: curve for name, curve in keys.items() if split_channel(name).target == control}
        now = walk_timing(walk, control, track)
        then = next((timing for timing in timings if timing.control == control), now)
        curves = {name: _guards_within_swings(curve, np.array(then.edges)) for name, curve in curves.items()}
        if then.edges != now.edges and (knots := _knots(curves, then, now, float(track.fps), leg_length)):
            curves = {name: _warped(curve, *np.array(knots).T) for name, curve in curves.items()}
        moved |= curves
    return moved


def _guards_within_swings(curve: Curve, edges: Floats) -> Curve:
    """A generated zero key only ends the offset beside it, so beside a swing's key it stays within that swing."""
    guards, frames = (curve.types == KeyType.GENERATED) & (curve.values == 0), curve.frames.copy()
    for row in np.flatnonzero(curve.values).tolist():
        index = stretch_at(edges, frames[row])
        if index % 2 and edges[index] < frames[row] < edges[index + 1]:
            if row and guards[row - 1]:
                frames[row - 1] = max(frames[row - 1], edges[index])
            if row + 1 < len(curve) and guards[row + 1]:
                frames[row + 1] = min(frames[row + 1], edges[index + 1])
    return curve if np.array_equal(frames, curve.frames) else place_handles(with_stretched_frames(curve, frames))


def _knots(
    curves: Mapping[str, Curve], then: FootTiming, now: FootTiming, fps: float, leg_length: float
) -> list[tuple[float, float]]:
    """Pairs of an old and a new frame, for the edges under each separate offset. Offsets keep their order."""
    old, new, knots, taken = np.array(then.edges), np.array(now.edges), list[tuple[float, float]](), -np.inf
    for first, last in _offset_stretches(curves, old):
        middle = int(np.clip((first + last) // 2, 1, len(old) - 3))
        shift = _same_stretch(middle, then, now, fps, leg_length) - middle
        while first + shift <= taken:
            shift += 2
        rows, taken = np.arange(first, last + 1), last + shift
        inside = (rows + shift).clip(0, len(new) - 1)
        knots += zip(old[rows].tolist(), (new[inside] + rows + shift - inside).tolist(), strict=True)
    return knots


def _offset_stretches(curves: Mapping[str, Curve], edges: Floats) -> list[list[int]]:
    """The first and the last edge of each run of plants and swings in which the foot has an offset."""
    covered = np.zeros(len(edges) - 1, dtype=bool)
    for name, curve in curves.items():
        for start, stop in runs(curve.values != resting_value(name)).tolist():
            first, last = curve.frames[[max(start - 1, 0), min(stop, len(curve) - 1)]]
            covered |= (edges[1:] > first) & (edges[:-1] < last)
    return runs(covered).tolist()


def _same_stretch(index: int, then: FootTiming, now: FootTiming, fps: float, leg_length: float) -> int:
    """The plant for a plant, or the swing for a swing, that is nearest on the ground, or failing that in time."""
    edges, places = np.array(now.edges), np.array(now.places)
    alike = np.arange(2 - index % 2, len(edges) - 2, 2)
    real = alike[edges[alike + 1] - edges[alike] > 1]  # not the step into a made-up plant
    alike = real if len(real) else alike
    if not len(alike):
        return index
    legs = length((places[alike] + places[alike + 1] - np.sum(then.places[index : index + 2], axis=0)) / 2) / leg_length
    seconds = np.abs(edges[alike] + edges[alike + 1] - sum(then.edges[index : index + 2])) / (2 * fps)
    near = legs < SAME_STEP_LEGS
    return int(
        alike[(np.where(near, legs + LEGS_PER_SECOND_APART * seconds, np.inf) if near.any() else seconds).argmin()]
    )


def _warped(curve: Curve, before: Floats, after: Floats) -> Curve:
    """Onto whole frames, where that leaves the keys apart."""
    frames = curve.frames + np.interp(curve.frames, before, after - before)
    whole = np.floor(frames + 0.49)
    return place_handles(with_stretched_frames(curve, whole if np.diff(whole).all() else frames))
