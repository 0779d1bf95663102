"""Turns the search's runs into time warps and root warps on the frames of the shot, and ranks other takes for one."""

from typing import NamedTuple

import numpy as np

from gaitstudio.engines.takes.features import Features, best_turns
from gaitstudio.engines.takes.library import Entry, room_in
from gaitstudio.engines.takes.search import HALF_FADE_ROWS, MIN_STEPS, STEP_ROWS, Run, Search
from gaitstudio.engines.takes.survey import RATE
from gaitstudio.maths.arrays import Floats, interpolate_rows, turned
from gaitstudio.maths.signals import smoothed, smoothed_trend
from gaitstudio.model.path import RootTrack
from gaitstudio.model.takes import WHOLE_SECONDS

EASE_SECONDS = 0.3  # to each side, over which the turn that lays a take on the path changes
SPREAD_STEPS = 8
HANDOVER_ROWS = 14  # that a take plays on under the next, for a foot that crosses late
APART_ROWS = 45  # two choices from one take are the same step otherwise


class Warp(NamedTuple):
    """A `Segment` but for its source, which is keyed only if it plays."""

    entry: Entry
    first: float
    times: Floats
    shifts: Floats
    turns: Floats
    fade_in: float
    fade_out: float


def warp_of(search: Search, route: Features, track: RootTrack, run: Run, hands_over: bool) -> Warp:
    """`route` is on every row of the walk. A take that `hands_over` to another stays at full weight under its fade."""
    library, per_row = search.library, float(track.fps) / RATE
    (entry, start), known = library.locate(run.rows[0]), (run.first + np.arange(len(run.rows))) * STEP_ROWS
    opens, closes = run.first == 0, run.first + len(run.rows) == len(search.blocked)
    first = 0 if opens else max(round((known[0] - HALF_FADE_ROWS) * per_row), 0)
    spare = int(library.usable[run.rows[-1] + 1 :][:HANDOVER_ROWS].cumprod().sum()) if hands_over else HALF_FADE_ROWS
    last = len(track) - 1 if closes else min(round((known[-1] + spare) * per_row), len(track) - 1)
    frames = np.arange(first, last + 1)
    at, ease = frames / per_row, min(EASE_SECONDS * float(track.fps), len(frames) - 1)
    # The search hurries or lingers in bursts. Spread out they do not show, and the seams keep their poses.
    lead = smoothed_trend(run.rows - start - known * 1.0, min(SPREAD_STEPS, len(known) - 1))
    rows = at + np.interp(at, known, lead)
    rows = np.maximum.accumulate(rows.clip(0, len(entry.frames) - 1))
    turns = best_turns(
        route.routes.take(at.round().astype(int), 0, mode="clip"), entry.features.routes[rows.round().astype(int)]
    )
    turns = smoothed(turns, ease)
    goal = library.carriage.body_over(track.position[frames], track.heading[frames])
    shifts = goal - turned(interpolate_rows(entry.position, rows), turns)
    fade = 2 * HALF_FADE_ROWS * per_row
    fades = fade * (not opens), fade * (not closes and not hands_over)
    return Warp(entry, float(track.frames[first]), interpolate_rows(entry.frames, rows), shifts, turns, *fades)


def alternatives(search: Search, first: int, last: int, middle: int, count: int) -> list[Run]:
    """What fits these steps best at its own speed, the best first. A short take covers only those around `middle`."""
    size = len(search.allowed)
    before, after = room_in(search.allowed)
    back, on = ((room - HALF_FADE_ROWS - 1) // STEP_ROWS for room in (before, after))
    back, on = np.minimum(back, middle - first), np.minimum(on, last - middle)
    cycles, totals = search.cycle_costs, np.zeros(size)
    for step, costs in enumerate(search.costs(first, last + 1), first):
        plays = (-back <= step - middle) & (step - middle <= on)
        totals += np.where(plays, np.roll(costs, (middle - step) * STEP_ROWS), cycles[step])
    totals[
        (back < min(MIN_STEPS // 2, middle - first))
        | (on < min(MIN_STEPS // 2, last - middle))
        | (back + on < min(MIN_STEPS, last - first))
    ] = np.inf
    found = list[Run]()
    while len(found) < count and totals[row := int(totals.argmin())] < np.inf:
        found.append(Run(middle - back[row], row + STEP_ROWS * np.arange(-back[row], on[row] + 1)))
        entry, start = search.library.locate(row)
        reach = len(entry.frames) if entry.clip.duration < WHOLE_SECONDS else APART_ROWS
        totals[max(row - reach, start) : min(row + reach, start + len(entry.frames))] = np.inf
    return found
