"""From a footprint and a roll to the pose of the foot.

A foot's control is its footprint. The roll on top pivots on whatever part of the sole is lowest, so a held foot can
rock from heel to toe without sliding, however sparse its keys are.
"""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Bools, Floats, Ints, interpolate_columns, loop_rows
from gaitstudio.model.clip import Sole
from gaitstudio.model.rig import Leg
from gaitstudio.rig.locking import lock_offsets
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import sole_points


class RolledFoot(NamedTuple):
    """A foot in its footprint's space, resting on the plane z = 0."""

    ankle: Floats  # (frames, 3)
    rotation: Floats  # (frames, 4)
    points: Floats  # (frames, points, 3)


def rolled_foot(posing: Posing, leg: Leg, sole: Sole, roll: Floats, held: Bools, loops: bool = False) -> RolledFoot:
    """Roll a foot by (frames, 3) of axis times angle. The toes keep the bend that `posing` gives them."""
    foot = posing.world(leg.foot)
    rotation = quat.multiply(quat.from_rotation_vector(roll), sole.flat_rotation)
    turn = quat.to_matrix(quat.multiply(rotation, quat.inverse(foot.rotation)))
    points = (sole_points(posing, sole) - foot.position[:, None]) @ turn.swapaxes(1, 2)
    points = np.ascontiguousarray(points.T).T  # what follows is quickest along the frames
    ankle = -points.mean(axis=1)
    ankle[:, 2] = -points[:, :, 2].min(axis=1)
    count = len(held)
    # In a loop, a plant or a swing runs on across the seam.
    rows, first = (loop_rows(count, 3), count - 1) if loops else (slice(None), 0)
    moves = pivot_moves((points + ankle[:, None])[rows], sole.joints)
    shift = pivot_shift(moves, held[rows], np.abs(roll).sum(axis=1)[rows])
    ankle += shift[first : first + count]
    return RolledFoot(ankle, rotation, points + ankle[:, None])


def flat_foot(posing: Posing, leg: Leg, sole: Sole) -> RolledFoot:
    """The foot without any roll, for a pose of one frame."""
    return rolled_foot(posing, leg, sole, np.zeros((1, 3)), np.zeros(1, dtype=bool))


def pivot_moves(points: Floats, joints: Ints) -> Floats:
    """(frames - 1, 3): from each frame to the next, how the part of the sole that bears on the ground moves.

    That part keeps its height above the sole's lowest point. While the foot tips from heel to toe it lies between them.
    """
    pairs = [(a, b) for a, b in combinations_with_replacement(range(len(joints)), 2) if joints[a] == joints[b]]
    first, second = np.array(pairs).T
    height = np.ascontiguousarray(points[:, :, 2].T)
    height = height - height.min(axis=0)
    rise, level = np.diff(height), height[:, 1:] + height[:, :-1]
    own, gap = rise[first], rise[first] - rise[second]
    share = np.clip(own / np.where(np.abs(gap) < TINY, np.inf, gap), 0, 1)
    # A rise would add up from frame to frame and lift the foot off the ground, so it counts for more than height.
    best = (4 * np.abs(own - share * gap) + level[first] + share * (level[second] - level[first])).argmin(axis=0)
    rows, moves = np.arange(len(best)), np.diff(points.T).reshape(3, -1)
    near, far = (moves.take(end[best] * len(rows) + rows, axis=1).T for end in (first, second))
    return near + (far - near) * share[best, rows][:, None]


def pivot_shift(moves: Floats, held: Bools, tilt: Floats) -> Floats:
    """What undoes the pivot's moves: nothing where a plant lies flattest, and fading away through each swing."""
    track = pivot_track(moves)
    return lock_offsets(track, held, lambda rows: track[rows][tilt[rows].argmin()], _straight_between)


def pivot_track(moves: Floats) -> Floats:
    """(frames, 3): how far the pivot has moved since the first frame."""
    return np.vstack([np.zeros(3), np.cumsum(moves, axis=0)])


def _straight_between(values: Floats, known: Bools) -> Floats:
    return interpolate_columns(np.arange(len(known)), np.flatnonzero(known), values)
