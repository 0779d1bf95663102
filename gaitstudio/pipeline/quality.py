"""Reads off a solved clip what it claims for its feet, and has the check measure them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gaitstudio.check.faults import faults_of
from gaitstudio.check.feet import foot_shape
from gaitstudio.check.slide import Plants, slide_of
from gaitstudio.check.walk import Fault, Finished, Seen, above
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Bools, Floats, distance_along, runs
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_plan import ContactPlan, Contacts
from gaitstudio.model.motion import Motion, rest_matrices
from gaitstudio.model.path import RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.results import Footprint, GaitMix, KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_rotation
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.rig.controls import control_location, controlled_legs
from gaitstudio.rig.holds import held_spans

VISIBLE_SLIDE_LEGS = 3e-3  # in one plant
MIN_PLAYING_WEIGHT = 0.01  # of a cycle in a blend


@dataclass(frozen=True, eq=False)
class Measured:
    walk: Finished
    footprints: tuple[Footprint, ...]
    slides: tuple[Seen, ...]


def measure_plants(rig: Rig, clip: Clip, motion: Motion, planted: Mapping[str, Bools], plan: ContactPlan) -> Measured:
    """Measure each plant's slide. `planted` is by foot control."""
    frames, rows = clip.frames, {control: runs(held) for control, held in planted.items()}
    places = {control: control_location(clip, control, frames[own[:, 0]]) for control, own in rows.items()}
    turns = {control: sample_rotation(clip, control, frames[own[:, 0]]) for control, own in rows.items()}
    legs = {leg.control: leg for leg in controlled_legs(rig, clip) if leg.control in rows}
    plants = {leg: Plants(rows[name], places[name], quat.rotate(turns[name], UP)) for name, leg in legs.items()}
    walk, footprints, seen = Finished(rig, motion, plants, clip.soles), [], []
    for control, own in rows.items():
        if leg := legs.get(control):
            world = np.stack([walk.matrices(joint) for joint in (leg.foot, *leg.toes)], axis=1)
            slides = slide_of(world, foot_shape(rig, leg).radius, plants[leg])
        else:  # a control of a hand-made rig, or of none: its own curves are the result
            covered = distance_along(control_location(clip, control, frames))
            slides = covered[own[:, 1] - 1] - covered[own[:, 0]]
        spans = frames[own - np.arange(2)]
        planned = plan.effectors.get(control)
        footprints += _footprints(rig, control, spans, places[control], turns[control], slides, planned)
        sizes = walk.over(own, above(slides, VISIBLE_SLIDE_LEGS * rig.leg_length))
        seen += [Seen(Fault.SLIDES, sizes, control)] if sizes.any() else []
    return Measured(walk, tuple(footprints), tuple(seen))


def _footprints(
    rig: Rig, control: str, spans: Floats, places: Floats, rotations: Floats, slides: Floats, planned: Contacts | None
) -> list[Footprint]:
    if control in rig.skeleton.indices:
        rest = rest_matrices(rig.skeleton)[rig.skeleton.indices[control]]
        turn = transform.decompose(rest)[1]
        places = transform.apply(rest, places)
        rotations = quat.multiply(quat.multiply(turn, rotations), quat.inverse(turn))
    unedited = places if planned is None else planned.anchors_of(spans)
    columns = spans, places, rotations, unedited, slides
    return [
        Footprint(control, start, end, tuple(place), tuple(rotation), tuple(anchor), slide)
        for (start, end), place, rotation, anchor, slide in zip(*(column.tolist() for column in columns), strict=True)
    ]


def cycle_shares(project: Project, walk: Walk, keyed: KeyedWalk) -> tuple[tuple[float, ...], ...]:
    """The share of each cycle that the walk plays for which its keys hold each foot."""
    names = [gait.clip for gait in keyed.mix.gaits[:-1]] if keyed.mix else [walk.clip]
    shares = []
    for name in names:
        cycle = project.clips.get(name or "") if walk.engine == Engine.UNPACK else None
        start, end = (keyed.cycle_range if name == walk.clip else None) or (
            (cycle.start, cycle.end) if cycle else (0, 0)
        )
        spans = (held_spans(cycle, leg.control) if cycle else np.zeros((0, 2)) for leg in project.rig.legs)
        shares.append(tuple(float(np.diff(own.clip(start, end)).sum() / max(end - start, 1)) for own in spans))
    return tuple(shares)


def check_walk(
    measured: Measured,
    track: RootTrack,
    terrain: Terrain | None,
    mix: GaitMix | None,
    shares: tuple[tuple[float, ...], ...],
    inserts: tuple[tuple[float, float], ...],
    climbs: bool,
) -> list[Seen]:
    """Find a walk's faults. `shares` are from `cycle_shares`, and `inserts` the ends of each inserted clip."""
    walk = measured.walk
    playing = mix.weights[:, :-1] > MIN_PLAYING_WEIGHT if mix else np.ones((len(track), 1), dtype=bool)
    asked = np.where(playing[..., None], np.array(shares), 1.0).min(axis=1) * playing.any(axis=1, keepdims=True)
    for first, last in inserts:
        asked[(track.frames >= first) & (track.frames <= last)] = np.nan
    return faults_of(walk, track, terrain, asked[:, [walk.rig.legs.index(leg) for leg in walk.plants]], climbs)
