"""What a way over the ground asks of a climber: the pace that suits its slope, and the treads of its stairs."""

from typing import NamedTuple

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, distance_along, interpolate_columns, runs
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.rig.ground import Ground

SLOWING = 6.0  # times the square of the slope. People take house stairs at 0.4 of their pace, and hardly feel 5°
MAX_SLOPE = 0.7  # on steeper ground the climb itself makes up the speed
SLOPE_LEGS, SLOPE_SAMPLES = 1.0, 8  # to each side, over which a slope is felt
SAMPLE_LEGS = 0.02
MIN_RISER_LEGS = 0.04  # between two samples: steeper than any slope that is walked
MAX_TREAD_LEGS = 0.8  # a deeper one is a landing
FULL_PACE_LEGS = 0.85  # the tread that a calm step covers at the speed of the level
MAX_SAMPLES = 10**6


class Flight(NamedTuple):
    """Stairs that all go up, or all go down."""

    treads: Floats  # the distance to the middle of each, from the floor before the first riser to that after the last
    rises: bool


def suitable_pace(slope: Floats) -> Floats:
    """The share of its speed on the level at which a body takes this rise over run, up or down."""
    return 1 / (1 + SLOWING * np.minimum(np.abs(slope), MAX_SLOPE) ** 2)


def pace_along(ground: Ground, points: Floats, leg_length: float) -> Floats:
    """The share of its speed on the level at which a body passes each of a way's (points, 3)."""
    covered, even, places = _evenly(points, SLOPE_LEGS * leg_length / SLOPE_SAMPLES)
    rises = np.pad(np.diff(heights := ground.drape(places)), (1, 0), "edge")  # a way that starts on a slope feels it
    slope = np.where(np.abs(rises) <= ground.mobility.step, rises, 0) / max(even[1], TINY)  # a gap is jumped, at speed
    pace = suitable_pace(smoothed(slope, SLOPE_SAMPLES))
    if (np.abs(rises) > MIN_RISER_LEGS * leg_length).any():
        # However steep they are, deep treads are not taken in slow motion.
        least = np.zeros(len(even))
        places[:, 2] = np.where(np.isfinite(heights), heights, places[:, 2])
        for treads, _ in flights_along(ground, places, leg_length):
            least[(even >= treads[0]) & (even <= treads[-1])] = np.diff(treads).mean() / (FULL_PACE_LEGS * leg_length)
        pace = np.maximum(pace, smooth_cover(least, SLOPE_SAMPLES / 2))
    return np.interp(covered, even, pace)


def flights_along(ground: Ground, points: Floats, leg_length: float) -> list[Flight]:
    """The flights of two risers or more under a way's (points, 3), which lie on the ground. Distances are level."""
    _, even, places = _evenly(points, SAMPLE_LEGS * leg_length)
    rises = np.nan_to_num(np.diff(ground.heights(places)))
    edges = runs(np.abs(rises) > MIN_RISER_LEGS * leg_length)  # a bevelled riser may take several samples
    risers, up = even[edges].mean(axis=1), rises[edges[:, 0]] > 0
    flights = []
    for first, last in runs((np.diff(risers) < MAX_TREAD_LEGS * leg_length) & (up[1:] == up[:-1])).tolist():
        own = np.pad(risers[first : last + 1], 1, "reflect", reflect_type="odd")
        flights.append(Flight((own[1:] + own[:-1]) / 2, bool(up[first])))
    return flights


def _evenly(points: Floats, spacing: float) -> tuple[Floats, Floats, Floats]:
    """The level distance to each point; even distances along the same way; and the places there."""
    covered = distance_along(points * [1, 1, 0])
    even = np.linspace(0, covered[-1], min(round(covered[-1] / spacing), MAX_SAMPLES) + 2)
    return covered, even, interpolate_columns(even, covered, points)
