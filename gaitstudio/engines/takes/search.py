"""Chooses, for every step of a walk, a row of the library or else the cycles: the cheapest way through, by dynamic
programming. A cost is a miss of the route, as a share of its speed, for one step.

Playing on is worked out for every row. Seams are tried only from the cheapest rows so far to those that fit best, so
no table of similar poses is needed, and the work grows only as the library does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.takes.features import Features, route_misses
from gaitstudio.engines.takes.library import Library, room_in
from gaitstudio.errors import Cancel
from gaitstudio.maths.arrays import Bools, Floats, Ints, runs
from gaitstudio.maths.signals import maximum_filter

STEP_ROWS = 3  # a take plays on by this many rows in a step, or by one more or fewer
HALF_FADE_ROWS = 4
MIN_STEPS = 6  # that a take plays before the next seam
CYCLES = -1

TAKE_COST = 0.06  # the cycles keep whatever a take does no better
MIRROR_COST = 0.05  # nobody is symmetrical
WARP_COST = 0.12
SEAM_COST, POSE_COST = 0.7, 8.0  # for a seam, and for the square of the distance between its poses
OWN_STYLE_COST = 0.3  # that poses add to a good seam between takes and cycles of one style
MAX_MISS = 0.6  # a take that misses the route by more would have to skate or lunge, so the cycles never cost more
# What the cycles cost on a route. No take fits exactly, so this rises steeply at first, or none would ever win.
UNSTEADINESS, CYCLE_COSTS = (0.0, 0.08, 0.35), (0.0, 0.25, MAX_MISS)
SWAY = 0.055  # the unsteadiness that a real person has when he walks straight on
# Shares of a route's unsteadiness. A take that misses by less than the first has the same bend or change of speed.
GOOD_SHARE, POOR_SHARE = 0.65, 0.8
PIN_COST = 10.0  # for anything else where a take is pinned
PINNED_SEAM_COST = 30.0  # or a pinned take would stutter, and skip the very part that she pinned it for
PIN_SLACK_ROWS = 12  # by which a pinned take may be early or late, to meet the cycles on the right foot

SOURCES, TARGETS = 96, 512
STYLE_STEPS = 48  # of a walk, whose poses stand for all
LEAD_STEPS = 20  # before and after an unsteady stretch, in which a take may come in or leave
MAX_STEPS, BLOCK_STEPS = 1200, 16  # searched, and compared, at once. Both bound the memory


class Pin(NamedTuple):
    steps: tuple[int, int]  # the first, and the one on which it hands over
    rows: tuple[int, int]  # of the library, on those steps


class Run(NamedTuple):
    """A take between two seams. It hands over on its last step, where the next begins."""

    first: int  # step
    rows: Ints  # of the library, on each step


@dataclass(frozen=True, eq=False)
class Search:
    library: Library
    walk: Features  # on each step, as the cycles have it
    allowed: Bools  # by row of the library
    blocked: Bools  # the steps that are the cycles' own
    pins: Sequence[Pin] = ()

    @property
    def cycle_costs(self) -> Floats:
        return np.interp(self.walk.unsteadiness, UNSTEADINESS, CYCLE_COSTS)

    @cached_property
    def _style_cost(self) -> float:
        """What even a good seam with the cycles costs, because their style is another's. That rules no take out."""
        walk = self.walk.take(slice(None, None, len(self.blocked) // STYLE_STEPS + 1))
        poses = self.library.features.poses
        best = _seam_costs(walk.poses, poses, walk.scales[:, None]).min(axis=1)
        return max(float(np.percentile(best, 25)) - SEAM_COST - OWN_STYLE_COST, 0.0)

    def runs(self, cancel: Cancel) -> list[Run]:
        cycles = self.cycle_costs
        for pin in self.pins:
            cycles[slice(*pin.steps)] = PIN_COST
        open_ = (maximum_filter(cycles, LEAD_STEPS) > 2 * TAKE_COST) & ~self.blocked
        stretches = (piece for start, stop in runs(open_).tolist() for piece in _pieces(start, stop, cycles))
        return [run for start, stop in stretches for run in self._cheapest(start, stop, cycles, cancel)]

    def costs(self, start: int, stop: int) -> Iterator[Floats]:
        """What each row of the library costs, on each of these steps."""
        library = self.library
        extra = np.where(self.allowed, TAKE_COST + MIRROR_COST * library.mirrored, np.inf).astype(np.float32)
        # One that misses a bend by as much as a straight line does is no better than a cycle, and costs as much.
        unsteady = np.maximum(self.walk.unsteadiness, SWAY).astype(np.float32)[:, None]
        surcharge = (self.cycle_costs[:, None] - unsteady) * (unsteady / SWAY - 1).clip(0, 0.25) * 4
        for first in range(start, stop, BLOCK_STEPS):
            steps = slice(first, min(first + BLOCK_STEPS, stop))
            block = route_misses(self.walk.take(steps), library.features, library.sizes)
            share = (block / unsteady[steps] - GOOD_SHARE).clip(0, POOR_SHARE - GOOD_SHARE)
            block += share * (surcharge[steps].clip(0) / (POOR_SHARE - GOOD_SHARE)).astype(np.float32)
            block += extra
            yield from block

    def miss(self, run: Run) -> float:
        """By how much a run misses the route, on average."""
        walk = self.walk.take(slice(run.first, run.first + len(run.rows)))
        return float(
            route_misses(walk, self.library.features.take(run.rows), self.library.sizes[run.rows]).diagonal().mean()
        )

    def _pin_at(self, step: int) -> Pin | None:
        return next((pin for pin in reversed(self.pins) if pin.steps[0] <= step < pin.steps[1]), None)

    def _pinned(self, step: int, costs: Floats) -> Floats:
        if pin := self._pin_at(step):
            row = round(float(np.interp(step, pin.steps, pin.rows)))
            entry, start = self.library.locate(row)
            near = slice(max(row - PIN_SLACK_ROWS, start), min(row + PIN_SLACK_ROWS + 1, start + len(entry.frames)))
            costs = costs + np.float32(PIN_COST)
            costs[near] -= PIN_COST
        return costs

    def _cheapest(self, start: int, stop: int, cycles: Floats, cancel: Cancel) -> list[Run]:
        """A stretch begins and ends with the cycles, except at the ends of the shot."""
        poses, count = self.library.features.poses, len(self.allowed)
        rows, (before, after), scales = np.arange(count), room_in(self.allowed), self.walk.scales
        cannot_enter, cannot_leave = (
            np.where(room > HALF_FADE_ROWS, 0, np.inf).astype(np.float32) for room in (before, after)
        )
        totals, age = np.full(count, np.inf if start else 0, np.float32), np.full(count, MIN_STEPS // 2, np.int16)
        on_cycles = 0.0
        advance: Ints
        targets: Ints
        advances: list[Ints] = []
        seams: list[tuple[Ints, Ints, int]] = []
        for step, costs in enumerate(self.costs(start, stop), start):
            cancel()
            costs = self._pinned(step, costs)
            advance, targets, origins, left = np.zeros(count, np.int8), rows[:0], rows[:0], CYCLES
            if step > start:
                totals, advance = _played_on(totals)
                age = age.take(rows - advance, mode="clip") + np.int16(1)
                leaving = np.where(age < MIN_STEPS, np.inf, totals + cannot_leave)
                if (pin := self._pin_at(step)) and pin is self._pin_at(step - 1):
                    leaving += np.float32(PINNED_SEAM_COST)
                sources, targets = _lowest(leaving, SOURCES), _lowest(costs + cannot_enter, TARGETS)
                # The cycles come last, on both sides.
                ours, theirs = (np.vstack([poses[each], self.walk.poses[step]]) for each in (sources, targets))
                through = _seam_costs(ours, theirs, scales[step])
                for with_cycles in (through[-1], through[:, -1]):  # in and out count as one
                    with_cycles[:] = np.maximum(with_cycles - self._style_cost, SEAM_COST) - SEAM_COST / 2
                through[-1, -1] = 0
                through += np.append(leaving[sources], np.float32(on_cycles))[:, None]
                best = through.argmin(axis=0)
                arrivals, origins = through[best, np.arange(len(best))], np.append(sources, CYCLES)[best]
                on_cycles, left = float(arrivals[-1]), int(origins[-1])
                better = arrivals[:-1] < totals[targets]
                targets, origins = targets[better], origins[:-1][better]
                totals[targets], age[targets] = arrivals[:-1][better], 0
            totals += costs
            on_cycles += cycles[step]
            advances.append(advance)
            seams.append((targets, origins, left))
        totals[age < MIN_STEPS // 2] = np.inf
        ends_on_take = stop == len(cycles) and totals.min() < on_cycles
        return _traced(int(totals.argmin()) if ends_on_take else CYCLES, start, advances, seams)


def _pieces(start: int, stop: int, cycles: Floats) -> Iterator[tuple[int, int]]:
    """A long stretch is cut where it is steadiest."""
    cuts = [start]
    while stop - cuts[-1] > MAX_STEPS:
        half = cuts[-1] + MAX_STEPS // 2
        cuts.append(half + int(maximum_filter(cycles[half : half + MAX_STEPS // 2], MIN_STEPS).argmin()))
    return pairwise([*cuts, stop])


def _played_on(totals: Floats) -> tuple[Floats, Ints]:
    """The cheapest way to each row from an earlier one of its take, and how many rows earlier that is."""
    padded = np.concatenate([np.full(STEP_ROWS + 1, np.inf, np.float32), totals])
    faster, usual, slower = (padded[shift : shift + len(totals)] for shift in range(3))
    warped = np.minimum(faster, slower) + np.float32(WARP_COST)
    change = 2 * (faster < slower).view(np.int8) - np.int8(1)
    return np.minimum(usual, warped), (warped < usual) * change + np.int8(STEP_ROWS)


def _lowest(costs: Floats, count: int) -> Ints:
    """The rows of the lowest costs that are finite."""
    limit = np.partition(costs, count)[count] if count < len(costs) else np.inf
    rows = np.flatnonzero(costs <= limit if limit < np.inf else costs < limit)
    return rows[: 2 * count]  # ties


def _seam_costs(ours: Floats, theirs: Floats, scale: Floats | float) -> Floats:
    """A faster gait hides more."""
    squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    return np.float32(SEAM_COST) + np.asarray(POSE_COST / scale**2, np.float32) * squares


def _traced(row: int, start: int, advances: list[Ints], seams: list[tuple[Ints, Ints, int]]) -> list[Run]:
    """The runs of the way that ends on that row."""
    found, rows = list[Run](), list[int]()
    for index in reversed(range(len(advances))):
        targets, origins, left = seams[index]
        if row == CYCLES:
            row = left
        elif row in targets:
            found.append(Run(start + index, np.array([row, *rows[::-1]])))
            row, rows = int(origins[targets == row][0]), []
        if row != CYCLES:
            rows.append(row)
            row -= int(advances[index][row])
    return [*([Run(start, np.array(rows[::-1]))] if rows else []), *found[::-1]]
