"""Turns the machine's plants into footprints: on the frames of the result, on the ground, with the user's edits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.stepper.course import HomeTrack
from gaitstudio.engines.stepper.geometry import LegGeometry
from gaitstudio.engines.stepper.machine import TickPlants
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.model.path import RootTrack
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.footprints import edits_at, place_on_ground
from gaitstudio.rig.ground import Ground

MIN_STEP_FRAMES = 2  # a step that would be shorter keeps its exact times


@dataclass(frozen=True, eq=False)
class Footprints:
    """One leg's footprints, in order."""

    lands: Floats  # frames
    lifts: Floats
    positions: Floats  # (footprints, 3)
    angles: Floats  # (footprints, 3): Euler XYZ, without jumps
    ups: Floats  # (footprints, 3): the way that the step after each one rises
    anchors: Floats  # (footprints, 3): the positions without edits


@dataclass(frozen=True, eq=False)
class StepScene:
    """What every leg's footprints are laid on."""

    track: RootTrack
    frames_per_tick: float
    course: HomeTrack
    geometry: LegGeometry
    ground: Ground | None


def frame_times(plants: Sequence[TickPlants], scene: StepScene) -> list[tuple[Floats, Floats]]:
    """Each leg's landings and lifts. One map from ticks to frames serves all, so the groups keep their order."""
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
        times.append((both[::2], np.maximum(both[1::2], both[::2])))
    return times


def place_footprints(
    leg: int,
    control: str,
    plants: TickPlants,
    times: tuple[Floats, Floats],
    scene: StepScene,
    edits: Sequence[FootprintEdit],
) -> Footprints:
    course, track = scene.course, scene.track
    tilts = course.tilt[np.minimum(plants.lands, len(course) - 1)]
    places, headings = plants.places[:, :3].copy(), plants.headings
    ups = quat.rotate(quat.multiply(quat.from_yaw(headings), tilts), UP)
    if scene.ground is not None:
        places[:, 2] = np.interp(times[0], track.frames, track.position[:, 2])
    anchors, rotations = _settled(leg, places, headings, tilts, scene)
    positions = anchors
    if any(edit.control == control for edit in edits):
        offsets, turns = edits_at(edits, control, anchors, scene.geometry.leg_length)
        rows = np.flatnonzero(offsets.any(axis=1) | (turns != 0))
        positions, moved = anchors.copy(), anchors[rows] + offsets[rows]
        positions[rows], rotations[rows] = _settled(leg, moved, headings[rows], tilts[rows], scene, turns[rows])
    angles = quat.to_euler_near(rotations, headings[:, None] * UP)
    return Footprints(*times, positions, angles, ups, anchors)


def _settled(
    leg: int, places: Floats, headings: Floats, tilts: Floats, scene: StepScene, turns: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    geometry, yaws = scene.geometry, headings + turns
    if scene.ground is None or not len(places):
        return places, quat.multiply(quat.multiply(quat.from_yaw(headings), tilts), quat.from_yaw(turns))
    places, slopes = place_on_ground(scene.ground, places, yaws, geometry.soles[leg], geometry.leg_length, rolls=False)
    return places, quat.multiply(slopes, quat.from_yaw(yaws))
