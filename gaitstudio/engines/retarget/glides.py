"""Tells a foot that slips, which a lock cures, from one that is meant to go along the floor."""

import numpy as np

from gaitstudio.maths.arrays import Bools, Floats, length, runs
from gaitstudio.maths.batches import over_spans
from gaitstudio.maths.signals import smoothed

MAX_STEP_SECONDS = 2.0  # a plant this short ends before its slip has added up
MAX_STEP_SLIP_LEGS = 0.4
MAX_STAND_SLIP_LEGS = 0.07  # in a longer plant; more would change the stance
MAX_RETURNING_LEGS, HOME_LEGS = 0.7, 0.03  # holding a slip that ends where it began leaves no wrong stance behind
MIN_GLIDE_LEGS = 0.02
MAX_SCUFF_SECONDS, MAX_SCUFF_LEGS = 0.6, 0.2  # of a slip as the foot lands or lifts
MIN_STAND_SECONDS = 0.2
SPEED_SECONDS = 0.2  # over which a capture's jitter is smoothed out
MOVING_SHARE = 0.3  # of the plant's mean speed


def glides(moves: Floats, planted: Bools, leg_length: float, fps: float, loops: bool, firm: bool) -> Bools:
    """The frames of a foot's plants on which it skates or shuffles. `moves` are its pivot's, from frame to frame.

    With `firm`, a foot that slides out and back counts as standing.
    """
    track = np.vstack([np.zeros(2), np.cumsum(moves[:, :2], axis=0)]) / leg_length
    gliding, in_cycle = np.zeros(len(planted), bool), loops and not planted.all()
    plants = runs(planted)
    unsmoothed = length(over_spans(np.maximum, track, plants) - over_spans(np.minimum, track, plants))
    returns = firm & (length(track[plants[:, 1] - 1] - track[plants[:, 0]]) < HOME_LEGS)
    for start, stop in plants[unsmoothed >= np.where(returns, MAX_RETURNING_LEGS, MAX_STAND_SLIP_LEGS)]:
        own, found = smoothed(track[start:stop], SPEED_SECONDS * fps), gliding[start:stop]
        lands, lifts = in_cycle or start > 0, in_cycle or stop < len(planted)
        is_step = len(own) < (MAX_STEP_SECONDS if lands and lifts else MAX_STEP_SECONDS / 2) * fps
        if (slip := float(length(np.ptp(own, axis=0)))) < (MAX_STEP_SLIP_LEGS if is_step else MAX_STAND_SLIP_LEGS):
            continue
        for first, last in runs(length(np.gradient(own, axis=0)) > MOVING_SHARE * slip / len(own)):
            at_an_end = (first == 0 and lands) or (last == len(own) and lifts)
            is_scuff = at_an_end and last - first < MAX_SCUFF_SECONDS * fps
            least = MAX_SCUFF_LEGS if is_scuff else MIN_GLIDE_LEGS
            found[first:last] = length(np.ptp(own[first:last], axis=0)) > least
        for first, last in runs(~found):
            found[first:last] = last - first < MIN_STAND_SECONDS * fps
    return gliding
