"""The state machine: when each leg steps, and where to. It runs from one step to the next, not from frame to frame."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.engines.stepper.course import TICK_RATE, HomeTrack
from gaitstudio.engines.stepper.geometry import LegGeometry, towards
from gaitstudio.engines.stepper.rules import Rules
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints, dot, length
from gaitstudio.model.step_settings import LegState

MIN_STEP_TICKS = 2  # ticks
RADIUS_SLACK = 1 + 1e-6  # a foot that lands exactly on a circle is inside it
MAX_LEAD_STEPS = 4  # step times: a foot is not put down for a body that takes longer to come
MAX_FORECAST_TICKS = 60 * TICK_RATE
STOPPED_LEGS_PER_TICK = 1e-3 / TICK_RATE  # legs per tick


@dataclass(frozen=True, eq=False)
class TickPlants:
    """One leg's plants. It lands on each place at a tick, and stays until it lifts. The last lift never comes."""

    lands: Ints
    lifts: Floats
    places: Floats  # (plants, 4), as in `HomeTrack`
    headings: Floats  # (plants,)


def simulate(course: HomeTrack, geometry: LegGeometry, rules: Rules, cancel: Cancel = never_cancel) -> list[TickPlants]:
    machine = _Machine(course, geometry, rules)
    while machine.seen < len(course):
        cancel()
        machine.advance()
    return [
        TickPlants(np.array(lands), np.array([*lifts[1:], np.inf]), np.array(places), np.array(headings))
        for lifts, lands, places, headings in (zip(*steps, strict=True) for steps in machine.steps)
    ]


def leg_states(course: HomeTrack, rules: Rules, plants: list[TickPlants], ticks: Ints) -> Ints:
    """(ticks, legs) of `LegState`."""
    states = np.empty((len(ticks), len(plants)), np.int8)
    for leg, own in enumerate(plants):
        latest = np.searchsorted(own.lands, ticks, side="right") - 1
        distance = length(own.places[latest] - course.homes[ticks, leg]) / RADIUS_SLACK
        conditions = [ticks > own.lifts[latest], distance > rules.step_radii[leg], distance > rules.stand_radii[leg]]
        choices = [LegState.STEPPING, LegState.OUT_OF_BOUNDS, LegState.STRETCHED]
        states[:, leg] = np.select(conditions, choices, LegState.STANDING)
    return states


class _Machine:
    """Times are in ticks. Arrays over a window of time are (ticks, legs)."""

    def __init__(self, course: HomeTrack, geometry: LegGeometry, rules: Rules) -> None:
        self.course, self.geometry, self.rules = course, geometry, rules
        self.rhythm, self.quicken = rules.settings.keep_rhythm, rules.settings.quicken
        self.groups, self.group_count = rules.groups, rules.group_count
        self.step_ticks = max(round(rules.sizes.step_time * TICK_RATE), MIN_STEP_TICKS)
        self.idle_ticks = rules.sizes.idle_time * TICK_RATE

        # What the speed at each tick asks for, were it to stay: the step's time, and how long a foot then stands.
        speeds, waits = np.maximum(course.speeds, TINY), self.group_count - 1
        self.paces = np.full(len(course), float(self.step_ticks))
        if self.quicken and waits:
            longest = ((course.room_ahead + course.room_behind) / speeds).min(axis=1)
            self.paces = np.clip(longest / waits, MIN_STEP_TICKS, self.step_ticks)
        self.bounds = np.broadcast_to(rules.step_radii, speeds.shape)
        if self.quicken:
            self.bounds = np.minimum(self.bounds, course.room_behind)
        strides = np.minimum(rules.step_radii, course.room_ahead) + self.bounds
        self.stances = np.maximum((strides / speeds).min(axis=1), waits * self.paces)
        self.at_rest = course.speeds * self.idle_ticks < rules.stand_radii / 2

        self.turn = 0  # the group that is asked first
        self.seen = 0  # the idle clocks are up to date before this tick
        self.free = 0  # when the group in the air lands
        self.feet = self._first_feet()
        self.idle_since = np.zeros(len(self.groups), int)  # the last tick on which each idle clock stood at 0
        self.steps = [[(0, 0, place.copy(), course.heading[0])] for place in self.feet]

    def _first_feet(self) -> Floats:
        """Start the feet at home, or in mid-stride if the path starts at speed."""
        course, feet = self.course, self.course.homes[0].copy()
        if self.rhythm and (course.speeds[0] * self.step_ticks > self.rules.stand_radii).any():
            stride, lead = course.speeds[0] * self.stances[0], self._lead(0)
            spacing = course.speeds[0] * (self.stances[0] + self.paces[0]) / self.group_count
            offsets = np.clip(lead - stride + self.groups * spacing, -course.room_behind[0], lead)
            feet += course.directions[0] * offsets[:, None]
        return feet

    def advance(self) -> None:
        """Go on to the next step and take it, or through a stretch of time in which there is none."""
        window = slice(self.seen, min(self.free + min(self.step_ticks, 400) + 30, len(self.course)))
        ticks = np.arange(window.start, window.stop)
        offsets = self.feet - self.course.homes[window]
        distances = length(offsets) / RADIUS_SLACK
        stretched = distances > self.rules.stand_radii
        # In rhythm a foot lands well ahead of its home, and must not be called back for that.
        counting = stretched & self.at_rest[window] if self.rhythm else stretched
        idle_since = np.maximum(np.maximum.accumulate(np.where(counting, 0, ticks[:, None]), axis=0), self.idle_since)
        idle = ticks[:, None] - idle_since > self.idle_ticks
        out = self._due(window, offsets, distances, stretched)
        rows = np.flatnonzero((out | idle).any(axis=1) & (ticks >= self.free))
        row = int(rows[0]) if len(rows) else len(ticks) - 1
        self.seen, self.idle_since = int(ticks[row]) + 1, idle_since[row]
        self.free = max(self.free, self.seen)
        if len(rows) and self.seen < len(self.course):
            self._step(int(ticks[row]), out[row], idle[row])

    def _queue(self, first: int) -> Ints:
        """For each leg, how many groups come before its own."""
        return (self.groups - first) % self.group_count

    def _due(self, window: slice, offsets: Floats, distances: Floats, stretched: Bools) -> Bools:
        """The legs that are out of bounds, and those that must go now for the rest to have their turns in time."""
        out = distances > self.rules.step_radii
        if not (self.rhythm or self.quicken):
            return out
        ahead, moving, queue = (
            dot(offsets, self.course.directions[window]),
            ~self.at_rest[window],
            self._queue(self.turn),
        )
        if self.rhythm:
            out &= (ahead <= 0) | ~moving
        spare = self.bounds[window] + ahead
        out |= (spare < -TINY) & stretched
        if self.rhythm:
            spacing = (self.stances[window] + self.paces[window]) / self.group_count
        else:
            spare, spacing = self.course.room_behind[window] + ahead, self.paces[window]
        pressed = (moving & (spare <= self.course.speeds[window] * queue * spacing[:, None] + TINY)).any(axis=1)
        return out | (pressed[:, None] & (queue == 0) & stretched & moving)

    def _step(self, tick: int, out: Bools, idle: Bools) -> None:
        group = (self.turn + int(self._queue(self.turn)[out | idle].min())) % self.group_count
        members, course = self.groups == group, self.course
        future = course.forecast(tick, min((MAX_LEAD_STEPS + 1) * self.step_ticks, MAX_FORECAST_TICKS) + 1)
        duration = min(self._duration(tick, group, future), len(future) - 1)
        land = min(tick + duration, len(course) - 1) if course.look_ahead else tick
        stepping = members & (out | idle)
        if self.rhythm:
            targets = self._centred(future[duration:], land) if (members & out).any() else future[duration]
            stepping = members & (length(targets - self.feet) > self.rules.stand_radii * np.where(stepping, 0.5, 1))
            headings = targets[:, 3] / course.lever
        else:
            past_home = course.directions[land] * np.minimum(self.rules.stand_radii, course.room_ahead[land])[:, None]
            targets = future[duration] + past_home * out[:, None]
            headings = np.full(len(targets), course.heading[land])

        self.turn = (group + 1) % self.group_count
        for leg in np.flatnonzero(stepping).tolist():
            self.feet[leg], self.idle_since[leg], self.free = targets[leg], tick + duration, tick + duration
            self.steps[leg].append((tick, tick + duration, targets[leg].copy(), headings[leg]))
        if self.group_count == 1 and stepping.any():  # or the feet would never be seen on the ground
            self.free += max(duration // 2, MIN_STEP_TICKS)

    def _duration(self, tick: int, group: int, future: Floats) -> int:
        """The step time, or less if the legs that wait would be left out of reach."""
        if not self.quicken:
            return self.step_ticks
        course, queue = self.course, self._queue(group)
        known = self.step_ticks if course.look_ahead else 1
        pace = self.paces[tick : tick + known].mean()
        soon = future[: int(pace * (self.group_count - 1)) + 1]
        rows = np.minimum(tick + np.arange(len(soon)) * course.look_ahead, len(course) - 1)
        level = (self.feet - soon)[..., :3] @ course.axes[rows]
        lost = (length(level) > towards(self.geometry.reach, level)) & (queue > 0)
        deadlines = np.where(lost.any(axis=0), (lost.argmax(axis=0) - 1) / np.maximum(queue, 1), np.inf)
        return max(int(min(pace + 1e-6, deadlines.min())), MIN_STEP_TICKS)

    def _lead(self, tick: int) -> Floats:
        """How far ahead of its home each foot lands, to be as far behind when its turn comes again."""
        course = self.course
        stride = course.speeds[tick] * self.stances[tick]
        return np.minimum(np.maximum(stride / 2, stride - course.room_behind[tick]), course.room_ahead[tick])

    def _centred(self, homes: Floats, land: int) -> Floats:
        """Of the homes from the landing on, those that are a lead further along, or where the body stops."""
        moves = length(np.diff(homes, axis=0))
        going = np.logical_and.accumulate(moves.max(axis=1) > STOPPED_LEGS_PER_TICK * self.geometry.leg_length)
        rows = ((np.cumsum(moves, axis=0) <= self._lead(land) * RADIUS_SLACK) & going[:, None]).sum(axis=0)
        return homes[rows, np.arange(len(rows))]
