"""When a cycle's keys hold a foot, and which of those holds make one footprint."""

import numpy as np

from gaitstudio.curves.curve import SAME_FRAME
from gaitstudio.engines.unpack.inputs import Control, WalkCycle
from gaitstudio.maths.arrays import Bools, Floats, length
from gaitstudio.rig.holds import held_spans, within_spans

MIN_STEP_SHARE = 0.1  # of the stride: a foot that is planted again nearer than this has not left its footprint
HEIGHT_SAMPLES = 9


def stance_phases(cycle: WalkCycle, control: Control) -> Floats:
    """(stances, 2) within one repeat. A stance that crosses the seam ends beyond the period."""
    spans = held_spans(cycle.clip, control.name) - cycle.start
    spans = np.clip(spans[(spans[:, 1] > -SAME_FRAME) & (spans[:, 0] < cycle.period - SAME_FRAME)], 0, cycle.period)
    if len(spans) > 1 and spans[0, 0] < SAME_FRAME and spans[-1, 1] > cycle.period - SAME_FRAME:
        spans[-1, 1] = cycle.period + spans[0, 1]
        return spans[1:]
    return spans


def in_stance(cycle: WalkCycle, stances: Floats, phases: Floats) -> Bools:
    return within_spans(stances, phases % cycle.period) | within_spans(stances, phases % cycle.period + cycle.period)


def footprint_phases(cycle: WalkCycle, control: Control) -> Floats:
    """`stance_phases`, with those between which the foot covers no ground made one."""
    stances = stance_phases(cycle, control)
    if len(stances) < 2:
        return stances
    lands = np.append(stances[1:, 0], stances[0, 0] + cycle.period)
    covered = length((on_ground(cycle, control, lands) - on_ground(cycle, control, stances[:, 1]))[:, :2])
    lasts = np.flatnonzero(covered >= min(MIN_STEP_SHARE * cycle.stride.distance, covered.max()))
    spans = np.column_stack([stances[(np.roll(lasts, 1) + 1) % len(stances), 0], stances[lasts, 1]])
    if lasts[-1] < len(stances) - 1:  # the last footprint runs on across the seam
        spans = np.roll(spans, -1, axis=0)
        spans[-1, 1] += cycle.period
    return spans


def on_ground(cycle: WalkCycle, control: Control, phases: Floats) -> Floats:
    """Where the control is when the cycle travels in a straight line at its own speed."""
    return cycle.location(control, phases) + np.outer(phases, cycle.heading * cycle.metres_per_phase)


def lowest_heights(cycle: WalkCycle, control: Control, stances: Floats) -> Floats:
    """The height of each footprint. A plant that is keyed to begin or end in the air still stands on the ground."""
    phases = np.linspace(stances[:, 0], stances[:, 1], HEIGHT_SAMPLES)
    return cycle.location(control, phases.ravel())[:, 2].reshape(phases.shape).min(axis=0)
