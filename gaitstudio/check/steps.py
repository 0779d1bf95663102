"""Checks the rhythm of the plants, against itself and against the share of a stride that the keys ask for."""

from collections.abc import Iterator

import numpy as np

from gaitstudio.check.slide import Plants
from gaitstudio.check.walk import Fault, Finished, Seen, above
from gaitstudio.maths.arrays import GRAVITY, Bools, Floats, Ints, distance_along, length, runs
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Leg

MIN_WALK_LEGS = 3.0  # that a root must cover before every leg should have stepped
MIN_STEP_LEGS = 0.05
DOUBLE_STEP_SHARE, MIN_DOUBLE_STEPS = 0.3, 3  # of the step before and the step after
MAX_PENDULUM_CADENCE = 4.5  # times that of a pendulum as long as the leg. Giants are often animated at a person's tempo
MAX_SCURRYING_LEGS = 4  # small creatures with more legs do scurry
MISSED_SWING_RATIO, MISSED_STRIDE_RATIO = 2.0, 1.6  # of a swing's time and a stride's length, to those on either side
MIN_HELD_SHARE = 0.7  # of what the keys ask; a fast path shortens plants a little
MIN_SHORT_PLANTS = 3  # in a row, so that one hurried step is no finding
MIN_WALKING_SUPPORT, MAX_FLIGHT_SECONDS = 0.9, 0.3  # the first is the sum of the feet's shares of a stride


def steps(walk: Finished, track: RootTrack, asked: Floats) -> Iterator[Seen]:
    """Find faulty steps. `asked` is (frames, legs): the share of a stride for which the keys hold each foot.

    It is 0 where nothing is asked, and NaN where an inserted clip or a take has steps of its own.
    """
    size, covered = walk.rig.leg_length, distance_along(track.position)
    for (leg, plants), own in zip(walk.plants.items(), asked.T, strict=True):
        rows = _footprints(plants, MIN_STEP_LEGS * size)
        if not (rows[:, 0] > 0).any() and covered[-1] > MIN_WALK_LEGS * size:
            yield Seen(Fault.NEVER_STEPS, np.ones(len(covered)), leg.control)
        rows = rows[rows[:, 0] > 0]  # the first plant began before the walk did
        if len(rows) > 3:
            yield from _strides(walk, leg, rows, covered, own)


def unsupported(walk: Finished, asked: Floats) -> Iterator[Seen]:
    """Seconds for which no foot is down, where the keys ask for a walk. A run has flights of its own."""
    if walk.plants:
        down = np.any([walk.held(leg) for leg in walk.plants], axis=0)
        spans = runs(~down & (asked.sum(axis=1) >= MIN_WALKING_SUPPORT))
        yield Seen(Fault.UNSUPPORTED, walk.over(spans, above(np.diff(spans)[:, 0] / walk.fps, MAX_FLIGHT_SECONDS)))


def _footprints(plants: Plants, min_step: float) -> Ints:
    """The rows of each. A foot that is freed and planted again where it was has taken no step."""
    if not len(plants.rows):
        return plants.rows
    moved = length(np.diff(plants.places, axis=0)) > min_step
    return np.column_stack([plants.rows[np.r_[True, moved], 0], plants.rows[np.r_[moved, True], 1]])


def _strides(walk: Finished, leg: Leg, rows: Ints, covered: Floats, asked: Floats) -> Iterator[Seen]:
    strides = np.column_stack([rows[:-1, 0], rows[1:, 0]])
    times, held = np.diff(rows[:, 0]), (rows[:, 1] - rows[:, 0])[:-1]
    shares = np.minimum.reduceat(asked, rows[:, 0])[:-1]
    usual = np.isfinite(shares)

    brief = np.pad(times[1:-1] < DOUBLE_STEP_SHARE * np.minimum(times[:-2], times[2:]), 1) & usual
    if brief.sum() >= MIN_DOUBLE_STEPS:
        yield Seen(Fault.DOUBLE_STEPS, walk.over(strides, brief * 1.0), leg.control)

    if len(walk.plants) <= MAX_SCURRYING_LEGS:
        rates = 60 * 3 * walk.fps / (rows[3:, 0] - rows[:-3, 0])
        natural = 60 * np.sqrt(GRAVITY / min(walk.rig.leg_length, 1.0)) / (2 * np.pi)
        hurried = above(rates, MAX_PENDULUM_CADENCE * natural) * usual[1:-1]
        yield Seen(Fault.SCUTTLES, walk.over(strides[1:-1], hurried), leg.control)

    missed = _stands_out(times - held, MISSED_SWING_RATIO) & _stands_out(
        np.diff(covered[rows[:, 0]]), MISSED_STRIDE_RATIO
    )
    swings = np.column_stack([rows[:-1, 1], rows[1:, 0]])
    yield Seen(Fault.MISSES_A_PLANT, walk.over(swings, (missed & usual) * 1.0), leg.control)

    # Whole frames can cut nearly one from each end of a plant.
    short = held + 1 < MIN_HELD_SHARE * np.nan_to_num(shares) * times
    window = np.ones(MIN_SHORT_PLANTS)
    short = np.convolve(np.convolve(short, window, "valid") == MIN_SHORT_PLANTS, window) > 0
    yield Seen(Fault.FLOATS, walk.over(strides, short * (1 - held / times / np.fmax(shares, 1e-9))), leg.control)


def _stands_out(values: Floats | Ints, ratio: float) -> Bools:
    return np.pad(values[1:-1] > ratio * np.maximum(values[:-2], values[2:]), 1)
