"""Checks that the legs hold together, bend smoothly and pass each other, and that the body keeps to its path."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gaitstudio.check.walk import Fault, Finished, Seen, above
from gaitstudio.maths.arrays import dot, length, turned, unit
from gaitstudio.model.path import RootTrack

MAX_PLAY_LEGS = 0.15  # between a shin and a foot that hangs from the root, beyond the clip's own
MIN_PASSING_LEGS = 0.06  # between two knees or two ankles that have changed sides
MAX_KNEE_JERK_RADIANS = np.radians(80)  # change of a knee's turn from one thirtieth of a second to the next
LOOKS_PER_SECOND = 30
MAX_STRAY_LEGS = 0.6  # of the body from its usual place over the root


def tears(walk: Finished) -> Iterator[Seen]:
    """Find feet that leave their shins, which only one that hangs from the root can do."""
    for leg in walk.plants:
        if len(leg.chain) > 1 and leg.chain[-1] not in walk.rig.skeleton.ancestors(leg.foot):
            shin = walk.matrices(leg.chain[-1])
            offsets = dot(unit(shin[:, :3, :3].swapaxes(1, 2)), (walk.place(leg.foot) - shin[:, :3, 3])[:, None])
            gaps = length(offsets - np.median(offsets, axis=0))
            box = sole.on_shin if (sole := walk.soles.get(leg.control)) else None
            own = 0.0 if box is None else float(length(box[1] - box[0]))  # the animator may stretch a leg that far
            yield Seen(Fault.TEARS, above(gaps, MAX_PLAY_LEGS * walk.rig.leg_length + own), leg.control)


def pops(walk: Finished) -> Iterator[Seen]:
    lag = max(round(walk.fps / LOOKS_PER_SECOND), 1)
    limit = MAX_KNEE_JERK_RADIANS * max(LOOKS_PER_SECOND / walk.fps, 1) ** 2
    for leg in walk.plants if len(walk.motion) > 2 * lag else ():
        bones = [unit(walk.place(end) - walk.place(start)) for start, end in pairwise((*leg.chain, leg.foot))]
        for upper, lower in pairwise(bones):
            bend = np.arccos(np.clip(dot(upper, lower), -1, 1))
            jerks = np.abs(bend[2 * lag :] - 2 * bend[lag:-lag] + bend[: -2 * lag])
            yield Seen(Fault.POPS, np.pad(above(jerks, limit), lag), leg.control)


def crosses(walk: Finished) -> Iterator[Seen]:
    """Two legs pass through each other where their knees or ankles change sides with no room between them."""
    if [len(leg.chain) > 1 for leg in walk.plants] != [True, True]:
        return
    left, right = walk.plants
    across = unit(walk.place(left.chain[0]) - walk.place(right.chain[0]))
    for ours, theirs in ((left.chain[-1], right.chain[-1]), (left.foot, right.foot)):
        apart = (walk.place(ours) - walk.place(theirs)) / walk.rig.leg_length
        yield Seen(Fault.CROSSES, above(np.minimum(-dot(apart, across), MIN_PASSING_LEGS - length(apart)), 0))


def strays(walk: Finished, track: RootTrack) -> Iterator[Seen]:
    if walk.rig.body is not None and np.abs(track.tilt[:, 1:]).max() < 1e-6:
        own = turned(walk.place(walk.rig.body) - track.position, -track.heading)[:, :2]
        yield Seen(Fault.STRAYS, above(length(own - np.median(own, axis=0)), MAX_STRAY_LEGS * walk.rig.leg_length))
