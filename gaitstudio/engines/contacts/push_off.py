"""A runner's leg is a spring: it bears weight until it is at its longest, whatever the foot's own speed says."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, length, runs, unit
from gaitstudio.maths.batches import over_spans

TOE_LEGS = 0.085  # the ball is this high when the foot stands on the tips of its toes
MAX_PUSH_SECONDS = 0.04
MIN_PITCH_SINE = 0.85  # of the line from ankle to ball, in a foot that has rolled onto its toes
MIN_SAG_LEGS = 0.005  # by which the hips sag through a running stance, on average. In a walk they arch
MIN_RISE_LEGS = 0.1  # per second: no point of a foot that still touches the ground rises faster


def push_off(
    planted: Bools, feet: Sequence[Floats], hips: Floats, fps: float, leg_length: float, step: int = 1
) -> tuple[Bools, Bools]:
    """End each running contact of a biped where the leg stops lengthening. Rates are taken over `step` frames.

    Returns two (frames, feet) masks: `planted` without the frames on which a slow foot is already being drawn up,
    and the frames after a contact on which the toes still push. A foot that tracks its tips needs none of those.
    """
    kept, pushing = planted.copy(), np.zeros_like(planted)
    if len(feet) != 2:  # the hips say nothing of the length of a foreleg
        return kept, pushing
    rows = np.arange(len(hips))
    before, after = np.maximum(rows - step, 0), np.minimum(rows + step, len(hips) - 1)
    for foot, points in enumerate(feet):
        reach, heights = length(points - hips[:, None]).max(axis=1), points[..., 2]
        lengthening = reach[after] > reach  # looking ahead, as the unloaded foot flicks on for a moment
        rising = (heights - heights[before]).min(axis=1) * fps > MIN_RISE_LEGS * leg_length * step
        drawn_up = rising & ~lengthening
        on_toes = (points.shape[1] == 2) & (unit(points[:, 0] - points[:, -1])[:, 2] > MIN_PITCH_SINE)
        spans = runs(planted[:, foot])
        chord = (hips[spans[:, 0], 2] + hips[spans[:, 1] - 1, 2]) / 2
        sag = chord - over_spans(np.add, hips[:, 2], spans) / (spans[:, 1] - spans[:, 0])
        for start, stop in spans[sag >= MIN_SAG_LEGS * leg_length].tolist():
            middle = (start + stop) // 2
            kept[middle + 1 : stop, foot] = ~np.logical_and.accumulate(drawn_up[middle + 1 : stop][::-1])[::-1]
            if not drawn_up[stop - 1]:
                later = slice(stop, stop + int(MAX_PUSH_SECONDS * fps))
                low = heights[later, -1] - heights[start:stop, -1].min() < TOE_LEGS * leg_length
                alone = ~planted[later].any(axis=1)
                pushing[later, foot] = np.logical_and.accumulate(low & on_toes[later] & lengthening[later] & alone)
    return kept, pushing
