"""Where a sole is, by plain matrices."""

import numpy as np

from gaitstudio.model.motion import world_matrices


def sole_track(skeleton, motion, sole):
    """(frames, points, 3), for a rig that is scaled evenly."""
    world = world_matrices(skeleton, motion, sole.joints.tolist())
    axes = world[..., :3, :3] / np.linalg.norm(world[..., :3, :1], axis=-2, keepdims=True)
    return world[..., :3, 3] + np.einsum("fpab,pb->fpa", axes, sole.points)
