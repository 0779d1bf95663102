"""When each foot lifts and lands.

A bout is the stepping from one stand to the next. It starts as the body passes over a foot that still stands in the
idle's place, and ends as it comes over one that stands there again. The steps between are timed to fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.unpack.gait_set.cadence import Cadence
from gaitstudio.engines.unpack.gait_set.pins import pinned, shortfalls
from gaitstudio.engines.unpack.gait_set.stairs import Stairs
from gaitstudio.engines.unpack.gait_set.trajectory import GaitTrajectory
from gaitstudio.maths.arrays import UP, Floats, Ints, cross, running_total, smoothstep, unit
from gaitstudio.model.paced import Pin

FIRST_STEP_LEGS = 0.08  # how far the root has gone when the first foot is in mid-swing
ADJUSTING_STRIDES = 2.5  # the last ones of a bout, which share what does not come out even
MIN_STAND_SECONDS = 0.15  # on all feet; a briefer stop is stepped through
MIN_APPROACH_STRIDES = 0.4  # to a tread, in which the steps can be made to fit it
MAX_STAGGER_STEPS = 0.6  # more would leave out the step that closes the feet
OTHER_FOOT_COST = 10.0  # for each stride off the wanted ending, where a stride that is added costs 1
MAX_SWING_STRETCH = 1.3  # times the cycle's own swing, in time
FADE_STRIDES = 0.5, 0.3  # outside a bout and inside it, over which the idle gives way


@dataclass(frozen=True, eq=False)
class Steps:
    """One foot's swings, in rows of the trajectory. Its plants lie before, between and after them."""

    swings: Floats  # (swings, 2): lift-off and landing
    strides: Ints  # (swings,): which stride of the shared phase each belongs to
    stands: Ints  # (plants,): the row whose place a standing plant takes, or -1


@dataclass(frozen=True, eq=False)
class Rhythm:
    phase: Floats
    stepping: Floats  # from 0 in a stand to 1 in a bout
    steps: tuple[Steps, ...]
    stops: tuple[tuple[float, float], ...]  # the row on which each bout ends, and the phase there


class _Bout(NamedTuple):
    start: float
    end: float
    before: int  # the row of the stand that it leaves, or -1 if it was under way already
    after: int
    short: float  # metres by which it ends before that stand's place


def rhythm_of(
    trajectory: GaitTrajectory,
    cadence: Cadence,
    stairs: Stairs,
    homes: Floats,
    leg_length: float,
    opening: float | None,
    pins: Sequence[Pin] = (),
    like: Sequence[tuple[float, float]] = (),
) -> Rhythm:
    """Time every foot's steps. `homes` is (feet, 3): where the feet stand in the idle.

    A walk that is under way on its first frame has the phase `opening` there, or with None any that suits its stop.
    He stops on the same feet as in the `like` stops, so that a detour does not change how he arrives on his marks.
    """
    count, bouts = len(trajectory.effort), _bouts(trajectory, cadence, leg_length)
    rows, total = np.arange(count), running_total(cadence.rate)[:-1]
    phase, stepping = np.zeros(count), np.zeros(count)
    swings: list[list[Floats]] = [[np.zeros((0, 3))] for _ in homes]
    stands = [[bouts[0].before if bouts else trajectory.stands[0][1]] for _ in homes]
    middles = [0, *(round((one.end + other.start) / 2) for one, other in pairwise(bouts)), count]
    stops = []
    for bout, first, last in zip(bouts, middles, middles[1:], strict=False):
        strides = 1 / trajectory.sample(cadence.brisk_rate, np.array(bout[:2]))
        near = rows[max(int(bout.start - 1.5 * strides[0]), 0) : int(bout.end + 1.5 * strides[1]) + 2]
        on_rows = (pin._replace(frame=pin.frame - trajectory.route.frames[0]) for pin in pins)
        within = [pin for pin in on_rows if max(bout.start, 0) < pin.frame < min(bout.end, count - 1)]
        ending = next((at for row, at in like if abs(row - bout.end) < strides[1] / 2), None)
        own = _phase(bout, near, total, strides, trajectory, cadence, stairs, homes, opening, within, ending)
        stops.append((bout.end, float(np.interp(bout.end, near, own))))
        for foot, (found, standing) in enumerate(zip(swings, stands, strict=True)):
            found.append(_swings(bout, near, own, cadence, foot))
            standing += [-1] * (len(found[-1]) - 1) + [bout.after]
        share = rows[first:last]
        phase[share] = np.interp(share, near, own)
        outer, inner = np.multiply.outer(FADE_STRIDES, strides)
        rise, fall = max(bout.start - outer[0], first), min(bout.end + outer[1], last - 1)
        stepping[share] = np.minimum(
            smoothstep((share - rise) / max(bout.start + inner[0] - rise, 1)) + (bout.before < 0),
            smoothstep((fall - share) / max(fall - bout.end + inner[1], 1)) + (bout.after < 0),
        ).clip(0, 1)
    tables = [np.vstack(found) for found in swings]
    steps = (
        Steps(table[:, :2], table[:, 2].astype(int), np.array(at)) for table, at in zip(tables, stands, strict=True)
    )
    return Rhythm(phase, stepping, tuple(steps), tuple(stops))


def _gaps(middles: Floats, way: int) -> Floats:
    """For each foot, the strides from its mid-stance to the next of any other foot, or with -1 to the one before."""
    gaps = way * (middles - middles[:, None]) % 1 + np.eye(len(middles))
    return gaps.min(axis=1)


def _beats(middles: Floats, way: int) -> Ints:
    """The feet that end a beat, or with -1 begin one. In a trot two feet share each beat."""
    gaps = _gaps(middles + 1e-6 * np.arange(len(middles)), way)
    return np.flatnonzero(gaps >= 0.6 * gaps.max())


def _bouts(trajectory: GaitTrajectory, cadence: Cadence, leg_length: float) -> list[_Bout]:
    last, margin = len(trajectory.effort) - 1, trajectory.shown.start / 3
    stands = trajectory.stands
    stands = ([] if stands and stands[0][0] == 0 else [(0, -1, 0)]) + stands
    stands = stands + ([] if stands[-1][2] == last else [(last, -1, last)])
    bouts: list[_Bout] = []
    for (first, before, leaves), (arrives, after, final) in pairwise(stands):
        reach = FIRST_STEP_LEGS * leg_length
        start = (
            margin
            if before < 0
            else first + _leaving(trajectory.away_from(before, slice(first, arrives + 1)), leaves - first, reach)
        )
        end = last - margin
        if after >= 0:
            end = final - _leaving(trajectory.away_from(after, slice(leaves, final + 1))[::-1], final - arrives, reach)
        middle = int((start + end) / 2)
        shortest = 0.9 * _gaps(cadence.middles[middle], 1).max() / cadence.brisk_rate[middle]
        spare = max(shortest - (end - start), 0) / 2
        bout = _Bout(start - spare, end + spare, before, after, reach)
        if bouts and bout.start - bouts[-1].end < _shortest_stand(trajectory, cadence, bouts[-1].end, bout.start):
            earlier = bouts.pop()
            bout = _Bout(min(earlier.start, bout.start), max(earlier.end, bout.end), earlier.before, after, reach)
        bouts.append(bout)
    return bouts


def _leaving(away: Floats, last_standing: int, reach: float) -> float:
    """The fractional row on which the root finally goes further than `reach`, or half of as far as it goes."""
    reach = min(reach, away[last_standing:].max() / 2)
    within = np.flatnonzero(away[: last_standing + 1] <= reach)
    start = int(within[-1]) if len(within) else 0
    row = start + int((away[start:] > reach).argmax())
    return float(np.interp(reach, away[row - 1 : row + 1], [row - 1, row])) if row > start else float(last_standing)


def _shortest_stand(trajectory: GaitTrajectory, cadence: Cadence, *edges: float) -> float:
    """The frames from the end of one bout to the start of the next that their last and first steps need."""
    frames = MIN_STAND_SECONDS * trajectory.fps
    for row in (min(max(int(edge), 0), len(cadence.rate) - 1) for edge in edges):
        outside = 1 - _gaps(cadence.middles[row], 1).max() - cadence.duty[row].min() / 2
        frames += max(outside, 0.1) / cadence.brisk_rate[row]
    return frames


def _phase(
    bout: _Bout,
    near: Ints,
    total: Floats,
    strides: Floats,
    trajectory: GaitTrajectory,
    cadence: Cadence,
    stairs: Stairs,
    homes: Floats,
    opening: float | None,
    pins: Sequence[Pin],
    ending: float | None,
) -> Floats:
    inside = np.clip(near, bout.start, bout.end)
    covered = trajectory.sample(total, inside) - trajectory.sample(total, np.array([bout.start]))[0]
    first = cadence.middles[min(max(round(bout.start), 0), len(total) - 1)]
    start = first[_support(first, homes, trajectory, bout)] if bout.before >= 0 else 0.0
    adjusting = ADJUSTING_STRIDES
    if bout.before < 0 and opening is not None:
        run_up = float(np.interp(trajectory.shown.start, near, covered))
        start, adjusting = opening - run_up, float(np.clip(covered[-1] - run_up, 1, adjusting))
    if pins and pins[0].leg is not None and pins[0].leg < len(first) and (bout.before >= 0 or opening is None):
        # He sets off with whichever foot brings the right one to the pin.
        lacks = shortfalls(pins[0], near, covered, cadence)[pins[0].leg]
        starts = first[_beats(first, 1)] if bout.before >= 0 else np.array([lacks])
        start = starts[np.abs((lacks - starts + 0.5) % 1 - 0.5).argmin()]
    # Each change carries on through the bout, so the earlier is made first.
    stair = min((steps[0] for steps in stairs.steps if len(steps) and steps[0] > bout.start), default=np.inf)
    covered, since_pins = pinned([pin for pin in pins if pin.frame < stair], near, start + covered, cadence, bout.start)
    covered, since_stairs = _onto_treads(bout, near, covered, cadence, stairs)
    covered, since_later = pinned([pin for pin in pins if pin.frame >= stair], near, covered, cadence, stair)
    free = min(since_pins, since_stairs, since_later)
    covered, adjusting = covered - start, min(adjusting, max(free, MIN_APPROACH_STRIDES))
    if bout.after >= 0:
        remainder = _remainder(bout, start, float(covered[-1]), trajectory, cadence, homes, ending)
        if bout.before < 0 and opening is None and np.isinf(free):
            start += remainder
        elif covered[-1] > adjusting:
            covered += remainder * smoothstep((covered - covered[-1]) / adjusting + 1)
        else:
            covered += remainder * (inside - bout.start) / (bout.end - bout.start)
    return start + covered + (near - inside) / np.where(near < bout.start, *strides)


def _onto_treads(bout: _Bout, near: Ints, phase: Floats, cadence: Cadence, stairs: Stairs) -> tuple[Floats, float]:
    """The phase with a mid-stance on each step of the stairs, and the strides of the bout that follow the last."""
    old, new = [float(phase[0])], [float(phase[0])]
    for steps in stairs.steps:
        at = np.interp(steps, near, phase)
        # The first and last step of a bout belong to its stands.
        kept = (at > old[-1] + MIN_APPROACH_STRIDES) & (at < phase[-1] - MIN_APPROACH_STRIDES)
        if kept.any():
            at, middles, ahead = at[kept], cadence.middles[round(steps[kept][0])], new[-1] - old[-1]
            extras = (middles - at[0] - ahead) % 1 + np.array([[0], [-1]])
            foot = int(np.maximum(extras, -extras * cadence.adaptation.lengthening_cost).argmin())
            gaps = np.resize(np.roll(_gaps(middles, 1), -foot), len(at) - 1)
            approach = max(at[0] - ADJUSTING_STRIDES, old[-1])
            old += [approach, *at.tolist()]
            new += [approach + ahead, *(at[0] + ahead + extras.flat[foot] + running_total(gaps)).tolist()]
    if len(old) == 1:
        return phase, np.inf
    return phase + np.interp(phase, old, np.subtract(new, old)), float(phase[-1] - old[-1])


def _remainder(
    bout: _Bout,
    start: float,
    covered: float,
    trajectory: GaitTrajectory,
    cadence: Cadence,
    homes: Floats,
    ending: float | None,
) -> float:
    """The strides to add to those `covered`, so that the bout ends over a foot that stands in the idle's place."""
    row = min(max(round(bout.end), 0), len(cadence.rate) - 1)
    middles, travel = cadence.middles[row], unit(trajectory.velocity[row])
    beats, step = _beats(middles, -1), _gaps(middles, 1).max()
    # The body never comes over a foot that stands ahead of it. Unless the steps before allow for that, it lunges.
    beyond = ((homes - cadence.homes[row]) @ travel + bout.short) / cadence.own_stride[row]
    ends = (middles - np.clip(beyond, 0, MAX_STAGGER_STEPS * step))[beats] - start
    ends = ends + np.floor(covered - ends) + np.arange(3)[:, None]
    lengthening = cadence.adaptation.lengthening_cost ** (1 - 2 * cadence.across[row] ** 2)  # sidesteps are hurried
    costs = np.maximum(ends - covered, (covered - ends) * lengthening)
    if len(homes) == 2:  # going sideways the leading foot arrives first, or the other would have to cross it
        costs += cadence.across[row] ** 2 * ((homes - homes.mean(axis=0)) @ travel < 0)[beats]
    if ending is not None:
        costs += OTHER_FOOT_COST * np.abs((ends + start - ending + 0.5) % 1 - 0.5)
    return float(ends.flat[np.where(ends > 0.9 * step - 0.05, costs, np.inf).argmin()] - covered)


def _support(middles: Floats, homes: Floats, trajectory: GaitTrajectory, bout: _Bout) -> int:
    """The foot that stands longest. The first to step is the one behind, or on the side that the body goes to."""
    rows = slice(max(int(bout.start), 0), int(min(bout.start + trajectory.fps / 2, bout.end)) + 2)
    velocity, turning = trajectory.velocity[rows].mean(axis=0), trajectory.turning[rows].mean()
    places, ahead = homes - homes.mean(axis=0), trajectory.ahead
    left = cross(UP, ahead)
    wish = left * (velocity @ left + turning * trajectory.spread) - ahead * (velocity @ ahead) / 2
    supports = _beats(middles, 1)
    leads = [int(((middles - middles[foot] - 1e-6) % 1).argmin()) for foot in supports]
    return int(supports[(places[leads] @ wish).argmax()])


def _swings(bout: _Bout, near: Ints, phase: Floats, cadence: Cadence, foot: int) -> Floats:
    """(swings, 3): the rows of lift-off and landing, and the number of the stride."""
    own, half = phase - cadence.middles[near, foot], cadence.duty[near, foot] / 2
    first, last = np.interp(bout[:2], near, own)
    first = np.floor(first + 0.02)
    strides = np.arange(first, max(np.ceil(last - 0.02), first + 1))
    lifts, lands = (
        np.interp(strides + lap, np.maximum.accumulate(own + side * half) + 1e-9 * near, near)
        for lap, side in ((0, -1), (1, 1))
    )
    longest = MAX_SWING_STRETCH * np.interp(lifts, near, (1 - cadence.own_duty[near, foot]) * cadence.own_frames[near])
    spare = np.maximum(lands - lifts - longest, 0) / 2
    return np.column_stack([lifts + spare, lands - spare, strides])
