"""The curves and the footstep events that an analysis yields."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import Curve, Interpolation, dense_curve
from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.engines.contacts.feet import Foot
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Bools, Floats, distance_along, runs
from gaitstudio.model.contact_settings import ContactSettings, Edges, Extra
from gaitstudio.rig.travel import without_sway

CM_PER_METRE = 100.0  # distance matching reads `Distance` in them
UNDER_WAY_SHARE, AT_REST_SHARE = 0.4, 0.15  # of a clip's top speed
FOOT_EXTRAS = "heel", "toe", "foot_speed"


@dataclass(frozen=True)
class Footstep:
    frame: float
    time: float  # from the clip's start
    foot: Foot
    down: bool
    position: tuple[float, float, float]  # of the foot's joint


def contact_curve(frames: Floats, mask: Bools, settings: ContactSettings) -> Curve:
    keep = np.ones(len(mask), bool)
    if settings.edges_only:
        changes = mask[1:] != mask[:-1]
        keep[1:-1] = changes[:-1] if settings.edges == Edges.CONSTANT else changes[:-1] | changes[1:]
    frames, values = frames[keep], mask[keep].astype(float)
    if settings.edges == Edges.CUBIC:
        return make_curve(frames, values)
    return dense_curve(frames, values, Interpolation[settings.edges.name])


def output_curves(analysis: Analysis) -> dict[str, Curve]:
    """The contacts, then the extras that the settings ask for."""
    frames, settings = analysis.frames, analysis.settings
    masks = [(foot.curve, mask) for foot, mask in zip(analysis.feet, analysis.planted.T, strict=True)]
    values: list[tuple[str, Floats]] = []
    if Extra.HEEL_TOE in settings.extras:
        for index, foot in enumerate(analysis.feet):
            masks += zip((f"heel_{foot.side}", f"toe_{foot.side}"), _heel_and_toe(analysis, index), strict=True)
    if Extra.FOOT_SPEED in settings.extras:
        speeds = zip(analysis.feet, analysis.detection.speed.T, strict=True)
        values += [(f"foot_speed_{foot.side}", speed) for foot, speed in speeds]
    if Extra.PHASE in settings.extras:
        values.append(("gait_phase", gait_phase(analysis)))
    if Extra.DISTANCE in settings.extras:
        values.append(("Distance", _from_its_zero(analysis, root_distance(analysis)) * CM_PER_METRE))
    if Extra.ROOT_SPEED in settings.extras:
        speed = np.gradient(root_distance(analysis)) * analysis.rate if len(frames) > 1 else np.zeros(1)
        values.append(("root_speed", speed))
    names = [name for name, _ in (*masks, *values)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise GaitError(f"The bake would write two curves named {twice}. Give the foot's curve another name.")
    curves = {name: contact_curve(frames, mask, settings) for name, mask in masks}
    return curves | {name: dense_curve(frames, column) for name, column in values}


def output_names(feet: Iterable[Foot]) -> set[str]:
    """The name of every curve that a bake could write."""
    own = {name for foot in feet for name in (foot.curve, *(f"{part}_{foot.side}" for part in FOOT_EXTRAS))}
    return own | {"gait_phase", "Distance", "root_speed"}


def _heel_and_toe(analysis: Analysis, foot: int) -> tuple[Bools, Bools]:
    """Where `auto` sees no contact to divide, the whole foot is down."""
    auto, planted = analysis.detection, analysis.planted[:, foot]
    known = np.flatnonzero(auto.planted[:, foot])
    if not len(known):
        return planted, planted
    nearest = known[np.round(np.interp(np.arange(len(planted)), known, np.arange(len(known)))).astype(int)]
    return planted & auto.heel[nearest, foot], planted & auto.toe[nearest, foot]


def gait_phase(analysis: Analysis) -> Floats:
    """Rises from 0 to 1 between two touchdowns of the first foot. Before and after them it keeps its rate."""
    count, downs = len(analysis.frames), analysis.touchdowns(0).astype(float)
    if not len(downs):
        return np.zeros(count)
    if analysis.loops:
        period = analysis.clip.duration * analysis.rate
        before, after = downs[-1] - period, downs[0] + period
    else:
        strides = np.diff(downs) if len(downs) > 1 else [count]
        before, after = downs[0] - max(strides[0], downs[0]), downs[-1] + max(strides[-1], count - downs[-1])
    marks = np.concatenate([[before], downs, [after]])
    return np.interp(np.arange(count), marks, np.arange(len(marks))) % 1


def root_distance(analysis: Analysis) -> Floats:
    """The metres that the root has covered over the ground, which moves under a clip in place."""
    clip = analysis.clip
    if clip.stride:
        return clip.stride.distance * (analysis.frames - clip.start) / (clip.end - clip.start)
    tracks, step = analysis.sampling.tracks, analysis.sampling.oversampling
    shift = analysis.detection.ground_shift if analysis.ground_shift is None else analysis.ground_shift
    place: Floats
    if tracks.root is not None:
        place = tracks.root[::step] - shift
    else:
        body = tracks.joints.mean(axis=1) if tracks.body is None else tracks.body
        body = analysis.sampling.without_cut(body)[::step] - shift
        place = without_sway(body, analysis.rate)
    return distance_along(place[:, :2])


def _from_its_zero(analysis: Analysis, distance: Floats) -> Floats:
    """A stop or a pivot counts up to 0 from below, and goes on doing so when it is baked again."""
    old = analysis.clip.curves.get("Distance")
    if old is None or old.values[0] >= 0:
        return distance
    return distance - np.interp(old.frames[np.abs(old.values).argmin()], analysis.frames, distance)


def matching_zero(distance: Floats) -> float:
    """Of the distances covered by each frame, the one that distance matching counts from.

    That is the end of a stop, the turning point of a pivot, and the start of anything else.
    """
    speeds = np.diff(distance)
    if not len(speeds) or speeds[0] <= UNDER_WAY_SHARE * speeds.max() or speeds.min() > AT_REST_SHARE * speeds.max():
        return float(distance[0])
    return float(distance[speeds.argmin() if speeds[-1] > UNDER_WAY_SHARE * speeds.max() else -1])


def footsteps(analysis: Analysis) -> list[Footstep]:
    """The footsteps in order. A foot is down on its first planted sample, and up on the first after its last."""
    joints, steps = analysis.sampling.tracks.joints[:: analysis.sampling.oversampling], []
    for index, foot in enumerate(analysis.feet):
        lifts = runs(analysis.planted[:, index])[:, 1]
        for down, rows in ((True, analysis.touchdowns(index)), (False, lifts[lifts < len(joints)])):
            steps += [
                Footstep(float(analysis.frames[row]), row / analysis.rate, foot, down, tuple(joints[row, index]))
                for row in rows.tolist()
            ]
    return sorted(steps, key=lambda step: step.frame)
