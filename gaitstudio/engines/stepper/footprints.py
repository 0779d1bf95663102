"""Turns the machine's plants into footprints: on the frames of the result, on the ground, with the user's edits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.stepper.course import HomeTrack
from gaitstudio.engines.stepper.geometry import LegGeometry
from gaitstudio.engines.stepper.machine import TickPlants
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.model.path import RootTrack
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.footprints import edits_at, place_on_ground
from gaitstudio.rig.ground import Ground

MIN_STEP_FRAMES = 2  # a step that would be shorter keeps its exact times


@dataclass(frozen=True, eq=False)
class StepScene:
    """What every leg's footprints are laid on."""

    track: RootTrack
    frames_per_tick: float
    course: HomeTrack
    geometry: LegGeometry
    ground: Ground | None


def frame_times(plants: Sequence[TickPlants], scene: StepScene) -> list[Floats]:
    """Each leg's (plants, 2) spans. One map from ticks to frames serves all, so the groups keep their order."""
    rate, first, last = scene.frames_per_tick, scene.track.frames[0], scene.track.frames[-1]
    events = [np.column_stack([own.lands, own.lifts]).ravel()[1:-1] for own in plants]
    ticks = np.unique(np.concatenate([[0.0], *events]))
    exact = ticks * rate
    whole = np.floor(exact + 0.5)
    # Rounding must leave each step a frame in the air, and each plant a frame to lift on.
    close = np.zeros(len(ticks), bool)
    for own in events:
        rows = np.searchsorted(ticks, own)
        short = np.flatnonzero(np.diff(whole[rows]) < np.where(np.arange(max(len(own) - 1, 0)) % 2, 1, MIN_STEP_FRAMES))
        close |= np.isin(whole, whole[rows[np.r_[short, short + 1]]])
    frames = first + np.where(close, exact, whole)
    times = []
    for own in events:
        both = np.r_[first, frames[np.searchsorted(ticks, own)], last]
        times.append(np.maximum.accumulate(both.reshape(-1, 2), axis=1))
    return times


def place_footprints(
    leg: int,
    control: str,
    plants: TickPlants,
    spans: Floats,
    scene: StepScene,
    edits: Sequence[FootprintEdit],
) -> Contacts:
    course, track = scene.course, scene.track
    tilts = course.tilt[np.minimum(plants.lands, len(course) - 1)]
    places, headings = plants.places[:, :3].copy(), plants.headings
    if scene.ground is not None and not track.tilt[:, 1:].any():
        places[:, 2] = np.interp(spans[:, 0], track.frames, track.position[:, 2])
    anchors, slopes = _settled(leg, places, headings, scene)
    positions, level = anchors.copy(), quat.from_yaw(headings)
    offsets, turns = edits_at(edits, control, anchors, scene.geometry.leg_length)
    rows = np.flatnonzero(offsets.any(axis=1) | (turns != 0))
    headings = headings + quat.wrapped(turns)
    positions[rows], slopes[rows] = _settled(leg, anchors[rows] + offsets[rows], headings[rows], scene)
    if scene.ground is None:  # then the ground is the root's own plane
        slopes = quat.multiply(quat.multiply(level, tilts), quat.inverse(level))
    return Contacts(spans, positions, headings, quat.to_rotation_vector(slopes), anchors)


def _settled(leg: int, places: Floats, headings: Floats, scene: StepScene) -> tuple[Floats, Floats]:
    """The places on the terrain, and its tilt under each."""
    ground, geometry = scene.ground, scene.geometry
    if ground is None or not len(places):
        return places, np.tile(quat.IDENTITY, (len(places), 1))
    return place_on_ground(ground, places, headings, geometry.soles[leg], geometry.leg_length, rolls=False)
