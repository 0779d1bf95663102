"""A runner pushes on with his toes after the ball of the foot has left the ground."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.maths.arrays import GRAVITY, Bools, Floats, runs, unit

TOE_LEGS = 0.085  # the ball is this high when the foot stands on the tips of its toes
MAX_PUSH_SECONDS = 0.04
RUNNING_FROUDE = 0.5
MIN_PITCH_SINE = 0.85  # of the line from ankle to ball, in a foot that has rolled onto its toes


def pushing(planted: Bools, feet: Sequence[Floats], pace: Floats, fps: float, leg_length: float) -> Bools:
    """(frames, feet): the frames after a contact that still bear weight. A foot that tracks its tips needs none."""
    found, running = np.zeros_like(planted), pace**2 > RUNNING_FROUDE * GRAVITY * leg_length
    for foot, points in enumerate(feet):
        if points.shape[1] != 2:
            continue
        steep = unit(points[:, 0] - points[:, 1])[:, 2] > MIN_PITCH_SINE
        for start, stop in runs(planted[:, foot]):
            rows = slice(stop, stop + int(MAX_PUSH_SECONDS * fps))
            low = points[rows, 1, 2] - points[start:stop, 1, 2].min() < TOE_LEGS * leg_length
            found[rows, foot] = np.logical_and.accumulate(
                low & steep[rows] & running[rows] & ~planted[rows].any(axis=1)
            )
    return found
