"""Measures how far feet slide while they are planted."""

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, Ints, length, running_total, unit
from gaitstudio.model.clip import Sole
from gaitstudio.model.motion import Motion, world_matrices
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.footing import pivot_moves


def sole_track(skeleton: Skeleton, motion: Motion, sole: Sole) -> Floats:
    """(frames, points, 3) in world space, exact under any scale."""
    joints = sorted(set(sole.joints.tolist()))
    world = world_matrices(skeleton, motion, joints)
    points = np.empty((len(motion), len(sole.joints), 3))
    for column, joint in enumerate(joints):
        axes, mine = unit(world[:, column, :3, :3].swapaxes(1, 2)), sole.joints == joint
        # The sole's points are along the joint's axes as `Posing` has them, without any mirror.
        own = np.sign(motion.scale[0, joint])
        handed = np.sign(np.linalg.det(axes[0])) * own * own.prod()
        points[:, mine] = world[:, column, None, :3, 3] + handed * sole.points[mine] @ axes
    return points


def slide_per_plant(points: Floats, carriers: Ints, plants: Ints, tilts: Floats | None = None) -> Floats:
    """For each (start, stop) range of rows, the metres that the sole's pivot covers.

    `carriers` are the sole's joints. `tilts` is a quaternion for each plant where the ground is not level.
    """
    if len(points) < 2 or not len(plants):
        return np.zeros(len(plants))
    if tilts is not None:
        plant = np.maximum(np.searchsorted(plants[:, 0], np.arange(len(points)), side="right") - 1, 0)
        points = points @ quat.to_matrix(tilts)[plant]
    covered = running_total(length(pivot_moves(points, carriers)))
    first = np.minimum(plants[:, 0], len(covered) - 1)
    return covered[np.maximum(plants[:, 1] - 1, first)] - covered[first]
