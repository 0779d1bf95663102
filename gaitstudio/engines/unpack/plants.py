"""When and where one foot is down."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.engines.unpack.inputs import Control, UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.pacing import Pacing, RootRoute
from gaitstudio.engines.unpack.stances import footprint_phases, in_stance
from gaitstudio.engines.unpack.timing import TimeWarp, crossings
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Bools, Floats, Ints, length, running_total, runs
from gaitstudio.rig.footprints import edits_at, place_on_ground

MIN_STEP_LEGS = 0.05  # legs; a foot stays down rather than shuffle less far
MIN_TURN_RADIANS = np.radians(10)  # unless it has this far to turn
MAX_STANCE_STRETCH = 1.05  # times the ground that the cycle's own stance covers; more would pull the hips down
MIN_STANCE_SHARE = 0.85  # of its time in the cycle; less would turn a walk into a run
WALKING_DUTY = 0.55  # the share of a cycle that a foot is down once a run has slowed to a shuffle


@dataclass(frozen=True, eq=False)
class Plants:
    """One row for each plant. The changes are from where the cycle and the root alone would put the footprint."""

    spans: Floats  # (plants, 2): its first and last frame
    positions: Floats
    headings: Floats
    raised: Floats  # how far the control is above the root's plane: a hand-keyed one may sit at the ankle
    skipped: Bools  # the step into it was skipped, so it is the plant before again
    shift: Floats
    turn: Floats
    tilt: Floats  # axis times angle, in world space

    def locate(self, frames: Floats) -> tuple[Ints, Floats]:
        """For each frame the latest plant that has another after it, and how much of the swing between is over."""
        plant = np.clip(np.searchsorted(self.spans[:, 0], frames, side="right") - 1, 0, len(self.spans) - 2)
        lift, land = self.spans[plant, 1], self.spans[plant + 1, 0]
        return plant, np.clip((frames - lift) / np.maximum(land - lift, 1e-9), 0, 1)

    @property
    def merged_spans(self) -> Floats:
        """With the skipped steps held too."""
        firsts = np.flatnonzero(~self.skipped)
        return np.stack([self.spans[firsts, 0], self.spans[np.append(firsts[1:], len(self.spans)) - 1, 1]], axis=1)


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


def plants_at(spans: Floats, positions: Floats, roots: RootRoute) -> Plants:
    zeros, raised = np.zeros((len(spans), 3)), positions[:, 2] - roots.position[:, 2]
    return Plants(spans, positions, roots.heading, raised, np.zeros(len(spans), dtype=bool), zeros, zeros[:, 0], zeros)


def skip_short_steps(plants: Plants, cycle: WalkCycle) -> Plants:
    shortest = min(MIN_STEP_LEGS * cycle.leg_length, cycle.stride.distance / 4)
    skipped, standing = np.zeros(len(plants.spans), dtype=bool), 0
    places, headings = plants.positions.tolist(), plants.headings.tolist()
    for plant in range(1, len(places)):
        near = sum((a - b) ** 2 for a, b in zip(places[plant], places[standing], strict=True)) < shortest**2
        skipped[plant] = near and abs(headings[plant] - headings[standing]) < MIN_TURN_RADIANS
        standing = standing if skipped[plant] else plant
    # Footprints that become one take the place of the middle one, where the character stands.
    source = np.arange(len(skipped))
    for start, stop in runs(skipped).tolist():
        source[start - 1 : stop] = (start - 1 + stop) // 2
    shift, turn = plants.positions[source] - plants.positions, plants.headings[source] - plants.headings
    return replace(plants, skipped=skipped, shift=shift, turn=turn)


def grounded(plants: Plants, inputs: UnpackInputs, control: Control) -> tuple[Plants, Floats]:
    """With the user's edits, then laid on the terrain. Also the anchors by which edits know each plant."""
    foot, ground, own = control.foot, inputs.ground, ~plants.skipped
    assert foot is not None
    middles = plants.merged_spans.mean(axis=1)
    places, headings = (plants.positions + plants.shift)[own], (plants.headings + plants.turn)[own]
    anchors = places if ground is None else places - np.outer(plants.raised[own], UP)
    shift, turn = edits_at(inputs.footprint_edits, control.name, anchors, inputs.cycle.leg_length)
    tilt = np.zeros_like(shift)
    if ground is not None:
        own_leg = inputs.cycle.leg_length * foot.leg_share  # a short foreleg cannot go as far for a tread
        on_ground, tilts = place_on_ground(ground, anchors + shift, headings + turn, foot.sole, own_leg)
        shift, tilt = on_ground + quat.rotate(tilts, places - anchors) - places, quat.to_rotation_vector(tilts)
    row = np.cumsum(own) - 1
    moved = replace(plants, shift=plants.shift + shift[row], turn=plants.turn + turn[row], tilt=tilt[row])
    return moved, np.column_stack([np.clip(middles, inputs.track.frames[0], inputs.track.frames[-1]), anchors])
