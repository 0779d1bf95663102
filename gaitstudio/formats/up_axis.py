"""Which axis of a path's file is up, where the file does not say."""

import numpy as np

from gaitstudio.formats.space import file_to_world
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, length, running_total, runs

MAX_WALKED_GRADE = np.tan(np.radians(50))  # steeper than any stairs
MAX_STEP_UP_LEGS, MAX_STEP_UP_SHARE = 0.5, 0.2  # a sheer rise below both, the second of the path's size, is a step
MAX_WEAVE_LEGS = 0.25
FLAT_SHARE = 1e-4  # of the path's size: what rounding leaves of a constant coordinate


def in_world(points: Floats, up: str, unit: float = 1.0) -> Floats:
    return transform.apply(file_to_world(unit, up), points) + 0.0


def guess_path_up(points: Floats, usual: str, leg_length: float) -> str:
    """The format's usual axis, unless the path can be walked only with the other one up."""
    other = "y" if usual == "z" else "z"
    can_be_walked = {up: _can_be_walked(in_world(points, up), leg_length) for up in (usual, other)}
    return other if can_be_walked[other] and not can_be_walked[usual] else usual


def _can_be_walked(points: Floats, leg_length: float) -> bool:
    """Whether a path neither climbs a cliff, nor does what a level route does when it is stood on edge.

    That is to come back right above itself, or to weave above and below its start along a dead straight line.
    """
    steps, extent = np.diff(points, axis=0), np.ptp(points, axis=0)
    step_up = min(MAX_STEP_UP_LEGS * leg_length, MAX_STEP_UP_SHARE * float(length(extent)))
    rises, level = np.abs(steps[:, 2]), length(steps[:, :2])
    sheer = runs(rises > MAX_WALKED_GRADE * level)
    if (np.diff(running_total(rises)[sheer]) > step_up).any():
        return False
    if extent[:2].min() > FLAT_SHARE * extent.max():
        return True
    if min(points[:, 2].max() - points[0, 2], points[0, 2] - points[:, 2].min()) > MAX_WEAVE_LEGS * leg_length:
        return False
    along = points[:, extent[:2].argmax()]
    along = along * np.sign(along[np.abs(along - along[0]).argmax()] - along[0])
    outward = along >= np.maximum.accumulate(along)
    below = np.interp(along, along[outward], points[outward, 2])
    return bool((np.abs(points[:, 2] - below)[~outward & (along >= along[0])] <= step_up).all())
