"""One foot through a shot: its footprints, its swings between them, and its roll."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.engines.unpack.gait_set.blend import Blend
from gaitstudio.engines.unpack.gait_set.members import STAGES
from gaitstudio.engines.unpack.gait_set.rhythm import Steps
from gaitstudio.engines.unpack.inputs import UnpackInputs
from gaitstudio.engines.unpack.pacing import RootRoute
from gaitstudio.engines.unpack.plants import Replanted, replanted, within_reach
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Bools,
    Floats,
    Ints,
    cross,
    dot,
    eased_between,
    interpolate_columns,
    interpolate_rows,
    length,
    running_total,
    runs,
    smoothstep,
    turned,
    unit,
)
from gaitstudio.model.channels import part_channels
from gaitstudio.model.columns import rotation_channels
from gaitstudio.model.contact_plan import Contacts
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.rig.foot_keys import typed_curves
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.holds import spans_of, within_spans

MIN_STANCE_LEGS = 0.5  # that any stance may cover, however short the cycle's own
MAX_ROLL_STRETCH = 1.3  # a longer plant waits flat between its landing and its lift-off
STEP_SIZE_POWER = 0.75  # a step of half the length lifts and rolls 60% as much
PUSH_OFF_POWER = 3.0  # the heel rises mostly in the last of a stance
MIN_LIFT_SHARE, MIN_LIFT_LEGS = 0.3, 0.03
MIN_GAP_LEGS = 0.16  # between feet that pass each other
TIMELY_HEIGHT_SHARE = 0.75  # of a swing's change of level goes by time, and the rest by the ground that it has covered
TOE_FIRST_SHARE = 0.85  # of the way from lying flat to lifting off: the pose in which a foot lands a stair down
MAX_TOE_FIRST_RADIANS = np.radians(25)  # any steeper would carry a high ankle forwards, out of reach
PUSH_OFF_SHARE, PUSH_OFF_DUTIES = 0.55, (0.35, 0.5)  # of a stance on stairs; from a run to a walk
HEEL_RISE_LEGS, MAX_ADDED_ROLL_RADIANS = 0.25, np.radians(30)  # at least, on stairs
HEEL_SECONDS = 0.2, 0.45  # from a plant that has no time to lower its heel after that, to one that has
SHUFFLE_SIZE = 0.5  # of a full step. A smaller one has no time for a tap, or for its cycle's own timing


@dataclass(frozen=True, eq=False)
class PlacedFoot:
    curves: dict[str, Curve]
    plants: Replanted


def place_foot(
    inputs: UnpackInputs, blend: Blend, index: int, steps: Steps, heights: Floats, settings: UnpackSettings
) -> PlacedFoot:
    """Key one foot and its leg. `heights` is the ground under it on each frame of the trajectory."""
    trajectory, control = blend.trajectory, blend.layout.feet[index]
    route, first = trajectory.route.at_height(heights), trajectory.route.frames[0]
    spans = _spans(blend, index, steps, inputs.cycle.leg_length, settings.whole_frames)
    middles = np.where(
        steps.stands < 0, trajectory.row_at(trajectory.sample(trajectory.distance, spans).mean(axis=1)), steps.stands
    )
    homes, rotations = _stances(blend, index, middles, steps.stands >= 0, inputs.cycle.leg_length)
    roots = route.at(first + middles)
    splay = quat.yaw(quat.multiply(rotations, quat.inverse(blend.members[0].feet[index].rotation)))
    planned = Contacts(first + spans, roots.carry(homes), roots.heading + splay)
    plants = replanted(planned, roots, inputs, control)
    if inputs.ground is not None and control.foot and len(blend.layout.feet) > 2:  # two legs aim at their treads
        plants = within_reach(plants, route, inputs.cycle.leg_length * control.foot.leg_share)
        planned = plants.planned
    foot = _Foot(blend, index, route, plants, steps, middles, homes, rotations)

    frames, layout = inputs.track.frames, blend.layout
    pose, undo = foot.pose, quat.inverse(control.rest_rotation)
    places, turns = foot.location(inputs.cycle.leg_length), foot.rotation(pose[:, :3])
    spans, (broken, lifts) = planned.spans, foot.breaks
    if broken.any():
        down = within_spans(spans, frames)
        places, turns, held = _with_breaks(places, turns, down, broken, lifts, inputs.ground)
        spans = spans_of(held, frames)
    if not settings.prevent_slip:
        offsets, twist = _slip(route, planned, first + middles, frames)
        places, turns = places + offsets, quat.multiply(quat.from_yaw(twist), turns)
    location = (places - control.rest_location) @ quat.to_matrix(undo).T
    names, angles = rotation_channels(layout.trunk.pattern, control.name, quat.multiply(undo, turns))
    channels, values = part_channels(control.name, "location") + names, np.hstack([location, angles])
    size, fps = inputs.cycle.leg_length, float(inputs.track.fps)
    curves = typed_curves(channels, frames, values, spans, size, fps, settings.prevent_slip)
    curves |= layout.toes[index].curves(frames, pose[:, 3:]) | layout.legs[index].curves(frames, foot.leg)
    return PlacedFoot(curves, plants)


def _spans(blend: Blend, index: int, steps: Steps, leg_length: float, whole_frames: bool) -> Floats:
    """(plants, 2) in rows. A plant covers no more ground than the leg reaches, and lasts at least two frames."""
    trajectory, cadence = blend.trajectory, blend.cadence
    spans = np.concatenate([[0], steps.swings.ravel(), [len(trajectory.distance) - 1]]).reshape(-1, 2)
    # The outer foot of a turn has further to go than the root.
    moves = np.diff(trajectory.route.carry(blend.members[0].feet[index].home * [1, 1, 0]), axis=0) * trajectory.axes
    way = running_total(np.maximum(length(moves), np.diff(trajectory.distance)))
    middles = np.where(steps.stands < 0, trajectory.sample(way, spans).mean(axis=1), way[steps.stands])
    own = trajectory.sample(cadence.own_stride * cadence.own_duty[:, index], spans)
    reach = np.maximum(blend.cadence.adaptation.max_stance_stretch * own, MIN_STANCE_LEGS * leg_length) / 2
    limits = np.interp(middles[:, None] + reach * [-1, 1], way, np.arange(len(way)))
    kept = spans.mean(axis=1, keepdims=True) + np.diff(spans) * [-0.35, 0.35]
    kept = np.where(steps.stands[:, None] < 0, kept, limits)
    spans[1:, 0] = np.maximum(spans[1:, 0], np.minimum(limits, kept)[1:, 0])
    spans[:-1, 1] = np.minimum(spans[:-1, 1], np.maximum(limits, kept)[:-1, 1])
    lengths = np.maximum(np.floor(np.diff(spans) + 0.4) if whole_frames else np.diff(spans), 1 if whole_frames else 2)
    starts = spans.mean(axis=1, keepdims=True) - lengths / 2
    spans = (np.floor(starts + 0.5) if whole_frames else starts) + lengths * [0, 1]
    # A swing needs a frame of its own, and a plant two.
    least = np.cumsum(np.tile([2, 1], len(spans)))
    return (np.maximum.accumulate(spans.ravel() - least) + least).reshape(-1, 2)


def _stances(
    blend: Blend, index: int, middles: Floats, standing: np.ndarray, leg_length: float
) -> tuple[Floats, Floats]:
    """Each footprint in the root's space, and its control's rotation there."""
    trajectory, feet = blend.trajectory, [member.feet[index] for member in (*blend.members, blend.idle)]
    weights = np.where(standing[:, None], np.eye(len(feet))[-1], interpolate_rows(blend.shares, middles))
    homes = weights @ [foot.home for foot in feet]
    left = cross(UP, trajectory.ahead)
    sides = np.array([foot.home for foot in blend.members[0].feet]) @ left
    side, width = np.sign(sides[index] - sides.mean()), 2 * np.abs((homes @ left) - sides.mean())

    # Going sideways, the feet either pass clear of each other or never draw level.
    across = trajectory.sample(blend.cadence.across, middles)
    stride = trajectory.sample(length(trajectory.velocity) / trajectory.fps / blend.cadence.brisk_rate, middles)
    gap = np.minimum(np.maximum(width, across * MIN_GAP_LEGS * leg_length), MIN_GAP_LEGS * leg_length)
    wider = np.minimum(gap / np.sqrt(np.maximum(1 - across**2, TINY)), gap + stride * across / 2) - width
    # Feet that point different ways need a wider stance too, or their heels meet.
    control = blend.layout.feet[index].foot
    turn = np.abs(trajectory.sample(trajectory.turning / trajectory.fps / blend.cadence.brisk_rate, middles))
    heels = (control.sole.half_length if control else 0.0) * np.sin(np.minimum(turn, np.pi / 2) / 4)
    homes += np.outer(side * (np.maximum(wider, 0) / 2 + heels) * ~standing, left)
    if blend.stairs.steps:  # the treads say where each foot goes, so neither may lead the other
        travel = unit(interpolate_rows(trajectory.velocity, middles))
        lead = dot(homes - interpolate_rows(blend.cadence.homes.mean(axis=1), middles), travel)
        homes -= travel * (lead * np.abs(trajectory.sample(blend.stairs.way, middles)) * ~standing)[:, None]
    return homes, quat.normalised(weights @ [foot.rotation for foot in feet])


@dataclass(frozen=True, eq=False)
class _Foot:
    """One foot through a shot. Its properties have a row for each frame of the path."""

    blend: Blend
    index: int
    route: RootRoute
    plants: Replanted
    steps: Steps
    middles: Floats
    homes: Floats
    rotations: Floats

    @cached_property
    def _rows(self) -> Ints:
        return np.arange(len(self.route.frames))[self.blend.trajectory.shown]

    @cached_property
    def _spans(self) -> Floats:
        return self.plants.placed.spans - self.route.frames[0]

    @cached_property
    def _swing(self) -> tuple[Ints, Floats]:
        """The plant before, and the share of the swing after it that is over."""
        if len(self._spans) < 2:
            return np.zeros(len(self._rows), dtype=int), np.zeros(len(self._rows))
        return self.plants.placed.locate(self.route.frames[self._rows])

    @cached_property
    def _stages(self) -> Floats:
        """Where the foot is in its cycles' tables."""
        blend, spans, strides = self.blend, self._spans, self.steps.strides
        if not len(strides):
            return np.ones(len(self._rows))
        cadence, sample = blend.cadence, blend.trajectory.sample
        flat = sample(
            blend.weights @ [member.feet[self.index].flat_share for member in blend.members], spans.mean(axis=1)
        )
        rolling = np.minimum(
            np.diff(spans), MAX_ROLL_STRETCH * sample(cadence.duty[:, self.index] / cadence.brisk_rate, spans)
        )
        knots = np.column_stack(
            [spans[:, 0], spans[:, 0] + flat * rolling[:, 0], spans[:, 1] - (1 - flat) * rolling[:, 1], spans[:, 1]]
        )
        knots[0, :2], knots[-1, 2:] = knots[0, 0], knots[-1, 3]
        stages = STAGES * np.arange(len(spans))[:, None] + np.array([0, 1, 1, 2])
        local = np.interp(self._rows, np.maximum.accumulate(knots.ravel()), stages.ravel())
        # Each bout numbers its strides afresh, so a standing plant passes from one count to the next while it is flat.
        swing = np.clip((local - 1) // STAGES, 0, len(strides) - 1).astype(int)
        return local + STAGES * (strides[swing] - swing)

    def _played(self, table: str, stages: Floats) -> Floats:
        def rows_of(member: int, rows: Ints) -> Floats:
            foot = self.blend.members[member].feet[self.index]
            return getattr(foot, table).at(stages[rows] - STAGES * foot.laps)

        return self.blend.of_cycles(rows_of)

    @cached_property
    def _sizes(self) -> Floats:
        """How much of the cycles' lift and roll the foot shows, from the length of its steps."""
        if len(self._spans) < 2:
            return np.zeros(len(self._rows))
        trajectory, swings = self.blend.trajectory, self._spans.ravel()[1:-1]
        own = trajectory.sample(self.blend.cadence.own_stride, swings.reshape(-1, 2).mean(axis=1))
        taken = np.maximum(
            length(np.diff(self.plants.planned.positions, axis=0)),
            np.abs(np.diff(self.plants.planned.headings)) * trajectory.spread,
        )
        sizes = np.minimum(taken / own, self.blend.cadence.adaptation.max_amplitude) ** STEP_SIZE_POWER
        return np.interp(self._rows, swings, np.repeat(sizes, 2))

    @property
    def _roll_sizes(self) -> Floats:
        """A foot that a stop leaves far behind raises its heel in full however short its step."""
        if len(self._spans) < 2:
            return self._sizes
        blend, sample, swings = self.blend, self.blend.trajectory.sample, self._spans.ravel()[1:-1]
        lifts, cadence = swings[::2], blend.cadence
        behind = sample(blend.trajectory.distance, lifts) - sample(blend.trajectory.distance, self.middles[:-1])
        behind = np.clip(2 * behind / sample(cadence.own_stride * cadence.own_duty[:, self.index], lifts), 0, 1)
        pushes = behind**PUSH_OFF_POWER * (self.steps.stands[1:] >= 0)
        return np.maximum(self._sizes, np.interp(self._rows, swings, np.column_stack([pushes, 0 * pushes]).ravel()))

    @property
    def pose(self) -> Floats:
        """The columns of the foot's own table."""
        blend, flat = self.blend, self._played("foot", np.floor(self._stages / STAGES) * STAGES + 1)
        idle = blend.idle.feet[self.index].foot.at(blend.idle_seconds)
        rolled: Floats = self._roll_sizes[:, None] * (self._played("foot", self._stages) - flat)
        if blend.stairs.steps and len(self._spans) > 1:
            rolled = self._rolled_on_stairs(rolled, flat)
        return idle + blend.moving * (flat - idle) + rolled

    def _rolled_on_stairs(self, rolled: Floats, flat: Floats) -> Floats:
        """No heel strikes a stair: a foot lands flat going up, and reaches down with its ball, as it would push off."""
        blend, (plant, elapsed), stage = self.blend, self._swing, self._stages % STAGES
        swinging, flat_stage = (elapsed > 0) & (elapsed < 1), self._stages - stage + 1
        pushed, (heel, least) = self._played("foot", flat_stage + 1) - flat, self._heel_rise(flat.shape[1])
        lacking = np.outer(np.maximum(least - pushed @ heel, 0), heel)  # some cycles lift their feet flat
        landing = np.where(swinging, smoothstep(2 * elapsed - 0.5), stage < 1)
        way = blend.trajectory.sample(blend.stairs.way, self._spans[:, 0])[plant + (elapsed > 0)] * (self._sizes > 0)
        leisure = np.interp(np.diff(self._spans)[plant + (elapsed > 0), 0] / blend.trajectory.fps, HEEL_SECONDS, (0, 1))
        heel_up = TOE_FIRST_SHARE * np.where(swinging, 1, 1 - smoothstep(stage)) * np.maximum(-way, 0) * leisure
        reaching = self._played("foot", flat_stage + heel_up) - flat + lacking * heel_up[:, None]
        steepest = (self._played("foot", flat_stage + TOE_FIRST_SHARE) - flat) @ heel
        reaching *= np.minimum(MAX_TOE_FIRST_RADIANS / np.maximum(steepest, TINY), 1)[:, None]
        rolled, pushed = rolled + (landing * np.abs(way))[:, None] * (reaching - rolled), pushed + lacking
        late = self._push_off - (rolled @ heel).clip(0) / (pushed @ heel + TINY)
        return rolled + pushed * late.clip(0)[:, None]

    def _heel_rise(self, columns: int) -> tuple[Floats, float]:
        """The change of the table's columns that tips the foot forwards by a radian, and the angle that stairs need."""
        control, heel = self.blend.layout.feet[self.index], np.zeros(columns)
        if not control.foot or not (roll := self.blend.layout.toes[self.index].slices.get((control.name, "roll"))):
            return heel, 0.0
        heel[3:][roll] = quat.rotate(quat.inverse(self.rotations[0]), cross(UP, self.blend.trajectory.ahead))
        sole = 2 * control.foot.sole.half_length / self.blend.leg_length  # a peg has no heel to raise
        return heel, min(HEEL_RISE_LEGS / sole, MAX_ADDED_ROLL_RADIANS) if sole else 0.0

    @property
    def _push_off(self) -> Floats:
        """Going up, the heel rises from mid-stance on. Else the hips must wait below for the other foot to land."""
        (plant, elapsed), cadence, (lands, lifts) = self._swing, self.blend.cadence, self._spans.T
        sample = partial(self.blend.trajectory.sample, rows=lifts)
        lasts = PUSH_OFF_SHARE * np.minimum(lifts - lands, sample(1 / cadence.brisk_rate))
        walking = np.interp(sample(cadence.duty[:, self.index]), PUSH_OFF_DUTIES, (0, 1))  # a runner has no time
        late = (1 + (self._rows - lifts[plant]) / lasts[plant]).clip(0, 1)
        climbs = sample(self.blend.stairs.way, rows=self._spans).max(axis=1).clip(0) * walking
        return climbs[plant] * late**1.5 * (1 - smoothstep(2 * elapsed - 0.5))

    @property
    def breaks(self) -> tuple[Bools, Floats]:
        """Where the cycles that play have a break in their types, and the lift there. A standing foot has none."""
        broken, lifts = self._played("breaks", self._stages).T
        plant = np.searchsorted(self._spans[:, 0], self._rows, side="right").clip(1) - 1
        return (broken > 0.5) & (self._sizes > SHUFFLE_SIZE) & (self.steps.stands[plant] < 0), lifts

    @property
    def leg(self) -> Floats:
        blend = self.blend
        mean = blend.weights[self._rows] @ [member.feet[self.index].leg.mean for member in blend.members]
        return blend.scaled(self._played("leg", self._stages), mean, blend.idle.feet[self.index].leg)

    def _root(self, share: Floats) -> RootRoute:
        """The root's pose when it is as far between the two plants as the foot is."""
        trajectory = self.blend.trajectory
        distance = interpolate_rows(trajectory.sample(trajectory.distance, self.middles), self._swing[0] + share)
        return self.route.at(self.route.frames[0] + trajectory.row_at(distance))

    def location(self, leg_length: float) -> Floats:
        (plant, elapsed), trajectory, swing = self._swing, self.blend.trajectory, self._played("swing", self._stages)
        swing *= ((elapsed > 0) & (elapsed < 1))[:, None]
        sizes, arch = self._sizes, np.sin(np.pi * elapsed)
        # A shuffle is simply eased: where he turns back, the cycle that times it changes in mid-swing.
        share = smoothstep(elapsed) + swing[:, 0] * np.minimum(sizes / SHUFFLE_SIZE, 1)
        if len(self._spans) > 1:  # a root that speeds up or slows down takes the foot with it
            ends = trajectory.sample(trajectory.distance, self._spans.ravel()[1:-1]).reshape(-1, 2)[plant]
            ahead = trajectory.distance[self._rows] - ends[:, 0] - elapsed * (ends[:, 1] - ends[:, 0])
            share += (
                arch * ahead / (np.diff(trajectory.sample(trajectory.distance, self.middles))[plant] + leg_length / 2)
            )
        share = np.clip(share, 0, 1)
        departure = swing[:, 1:] * sizes[:, None]
        lift = swing[:, 3] * np.maximum(sizes, MIN_LIFT_SHARE)
        departure[:, 2] = np.maximum(lift, MIN_LIFT_LEGS * leg_length * arch**2)
        own = interpolate_rows(self.homes, plant + share) + departure
        root = self._root(share)
        if np.ptp(level := root.position[:, 2]):  # a foot that whips forward must not take a whole rise in that instant
            root = root.at_height(level + TIMELY_HEIGHT_SHARE * (self._root(elapsed).position[:, 2] - level))
        return root.carry(own) + self.plants.shift(plant + share)

    def rotation(self, turns: Floats) -> Floats:
        plant, share = self._swing[0], smoothstep(self._swing[1])
        own = quat.multiply(
            quat.from_rotation_vector(turns), quat.normalised(interpolate_rows(self.rotations, plant + share))
        )
        twists = self.blend.layout.feet[self.index].name in self.blend.cadence.adaptation.twisting
        root = self.route.at(self.route.frames[self._rows]) if twists else self._root(share)
        return self.plants.turn(quat.multiply(root.rotation, own), plant + share)


def _with_breaks(
    places: Floats, turns: Floats, down: Bools, broken: Bools, lifts: Floats, ground: Ground | None
) -> tuple[Floats, Floats, Bools]:
    """Free a foot within its stances, or tap it within its swings. Returns places, rotations and where it is held.

    `down` marks its plants, `broken` the frames whose types say the opposite, and `lifts` its height when freed.
    """
    inner = np.r_[False, (down[:-2] == down[1:-1]) & (down[2:] == down[1:-1]), False]  # a step keeps its edges
    freed, tapped = broken & inner & down, broken & inner & ~down
    places, turns, shift = places.copy(), turns.copy(), np.zeros_like(places)
    for start, stop in runs(tapped).tolist():
        middle = (start + stop - 1) // 2
        spot = places[middle].copy()
        if ground is not None and np.isfinite(height := ground.heights(spot[None])[0]):
            spot[2] = height
        else:
            spot[2] = np.interp(middle, np.flatnonzero(down), places[down, 2])
        shift[start:stop], turns[start:stop] = spot - places[start:stop], turns[middle]
    if tapped.any():
        places += eased_between(shift[down | tapped], down | tapped)
    places[freed, 2] += lifts[freed]
    return places, turns, (down | tapped) & ~freed


def _slip(route: RootRoute, plants: Contacts, middles: Floats, frames: Floats) -> tuple[Floats, Floats]:
    """Let a planted foot ride on the root. Returns its level offset and its turn from where it would be held.

    Both are nothing on the frames in `middles`, one for each plant, and on a straight path. A swing passes from one
    plant's to the next's.
    """
    down = route.frames[within_spans(plants.spans, route.frames)]
    plant = np.searchsorted(plants.spans[:, 0], down, side="right").clip(1) - 1
    now, middle, held = route.at(down), route.at(middles[plant]), plants.positions[plant]
    moves = turned(np.diff(route.position, axis=0), -(route.heading[1:] + route.heading[:-1]) / 2)
    covered = np.vstack([np.zeros(3), np.cumsum(moves, axis=0)])  # in the root's own axes
    since = interpolate_columns(down, route.frames, covered) - interpolate_columns(middle.frames, route.frames, covered)
    riding = now.position + turned(turned(held - middle.position, -middle.heading) - since, now.heading)
    offsets = interpolate_columns(frames, down, (riding - held) * [1, 1, 0])
    return offsets, np.interp(frames, down, now.heading - middle.heading)
