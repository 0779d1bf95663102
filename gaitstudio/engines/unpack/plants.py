"""When and where one foot is down."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.unpack.inputs import Control, UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.engines.unpack.stances import footprint_phases, in_stance
from gaitstudio.engines.unpack.timing import TimeWarp, crossings
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, interpolate_rows, length, running_total
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.rig.footprints import edits_at, place_on_ground

MIN_STEP_LEGS = 0.05  # legs; a foot stays down rather than shuffle less far
MIN_TURN_RADIANS = np.radians(10)  # unless it has this far to turn
MAX_STANCE_STRETCH = 1.05  # times the ground that the cycle's own stance covers; more would pull the hips down
MIN_STANCE_SHARE = 0.85  # of its time in the cycle; less would turn a walk into a run
WALKING_DUTY = 0.55  # the share of a cycle that a foot is down once a run has slowed to a shuffle


@dataclass(frozen=True, eq=False)
class Replanted:
    """A foot's contacts as the cycle and the root alone would have them, and as the terrain and the user do."""

    planned: Contacts
    placed: Contacts

    def shift(self, progress: Floats) -> Floats:
        """How far the foot is moved at these fractional rows."""
        return interpolate_rows(self.placed.positions - self.planned.positions, progress)

    def turn(self, rotation: Floats, progress: Floats) -> Floats:
        turns, tilts = self.placed.headings - self.planned.headings, self.placed.tilts
        if turns.any():
            rotation = quat.multiply(quat.from_yaw(interpolate_rows(turns, progress)), rotation)
        if tilts.any():
            rotation = quat.multiply(quat.from_rotation_vector(interpolate_rows(tilts, progress)), rotation)
        return rotation


def plant_frames(cycle: WalkCycle, pacing: Pacing, stances: Floats) -> Floats:
    """(plants, 2): the exact frames on which each plant starts and ends."""
    if not len(stances):
        return np.zeros((0, 2))
    edges = crossings(cycle, pacing, np.unique(stances.ravel() % cycle.period))
    if not len(edges):
        return np.zeros((0, 2))
    joined = in_stance(cycle, stances, pacing.phase_at((edges[1:] + edges[:-1]) / 2))
    return np.stack([edges[np.insert(~joined, 0, True)], edges[np.append(~joined, True)]], axis=1)


def plant_timing(cycle: WalkCycle, pacing: Pacing, control: Control, exact: Floats, whole_frames: bool) -> TimeWarp:
    """Stretches a foot's time, so that a plant covers at least two frames and no more ground than in the cycle.

    Longer strides so get shorter stances, and a run that has slowed to a shuffle keeps a foot down.
    """
    home, stances = cycle.homes[control.name], footprint_phases(cycle, control)
    spans, swings = exact.copy(), exact[1:, 0] - exact[:-1, 1]
    flight = 1 - np.diff(stances).sum() / cycle.period
    slowness = 1 - pacing.sample(pacing.amplitude, exact[:-1, 1] + swings / 2)
    gain = swings * slowness * max(1 - (1 - WALKING_DUTY) / max(flight, 1e-9), 0) / 2
    spans[:-1, 1] += gain
    spans[1:, 0] -= gain
    reach = MAX_STANCE_STRETCH * np.abs(np.diff(pacing.phase_at(exact))) * cycle.metres_per_phase / 2
    # The outer foot of a turn has further to go than the root.
    covered = running_total(length(np.diff(pacing.route.carry(home)[:, :2], axis=0)) + TINY)
    limits = np.interp(
        pacing.sample(covered, exact).mean(axis=1, keepdims=True) + reach * [-1, 1], covered, pacing.route.frames
    )
    shortest = exact.mean(axis=1, keepdims=True) + MIN_STANCE_SHARE * np.diff(exact) * [-0.5, 0.5]
    spans[:, 0] = np.maximum(spans[:, 0], np.minimum(limits[:, 0], shortest[:, 0]))
    spans[:, 1] = np.minimum(spans[:, 1], np.maximum(limits[:, 1], shortest[:, 1]))
    least = 1 if whole_frames else 2
    spans += np.maximum(least - np.diff(spans), 0) * [-0.5, 0.5]
    if whole_frames:
        lengths = np.maximum(np.floor(np.diff(spans) + 0.4), 1)
        spans = np.floor(spans.mean(axis=1, keepdims=True) - lengths / 2 + 0.5) + lengths * [0, 1]
    # A swing needs a frame of its own. Where the path is too fast for that, plants keep their fractions.
    crowded = spans[1:, 0] - spans[:-1, 1] < 2
    spans = np.where((np.append(crowded, False) | np.insert(crowded, 0, False))[:, None], exact, spans)
    return TimeWarp((spans if (np.diff(spans.ravel()) >= 0).all() else exact).ravel(), exact.ravel())


def skipped_steps(planned: Contacts, cycle: WalkCycle) -> Bools:
    """For each plant, whether the step into it is too short to take, so that it is the plant before again."""
    shortest = min(MIN_STEP_LEGS * cycle.leg_length, cycle.stride.distance / 4)
    skipped, standing = np.zeros(len(planned.spans), dtype=bool), 0
    places, headings = planned.positions.tolist(), planned.headings.tolist()
    for plant in range(1, len(places)):
        near = sum((a - b) ** 2 for a, b in zip(places[plant], places[standing], strict=True)) < shortest**2
        skipped[plant] = near and abs(headings[plant] - headings[standing]) < MIN_TURN_RADIANS
        standing = standing if skipped[plant] else plant
    return skipped


def replanted(planned: Contacts, floors: Floats, inputs: UnpackInputs, control: Control) -> Replanted:
    """Apply the user's edits to a foot's contacts, and lay them on the terrain.

    `floors` is the height of the root's plane at each: a hand-keyed control may sit above it, at the ankle.
    """
    foot, ground, places = control.foot, inputs.ground, planned.positions
    assert foot is not None
    anchors = places if ground is None else np.column_stack([places[:, :2], floors])
    shift, turn = edits_at(inputs.footprint_edits, control.name, anchors, inputs.cycle.leg_length)
    positions, headings, tilts = places + shift, planned.headings + turn, np.zeros_like(shift)
    if ground is not None:
        own_leg = inputs.cycle.leg_length * foot.leg_share  # a short foreleg cannot go as far for a tread
        on_ground, slopes = place_on_ground(ground, anchors + shift, headings, foot.sole, own_leg)
        positions, tilts = on_ground + quat.rotate(slopes, places - anchors), quat.to_rotation_vector(slopes)
    return Replanted(planned, Contacts(planned.spans, positions, headings, tilts, anchors))
