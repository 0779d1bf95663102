"""Where a ray meets triangles."""

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, cross, dot


def ray_hits(origin: Floats, direction: Floats, corners: Floats) -> tuple[Floats, Floats]:
    """How far along the ray each of the (triangles, 3, 3) is, infinite for a miss, and the corners' weights there."""
    relative = corners - origin
    shares = np.stack([cross(relative[:, at - 2], relative[:, at - 1]) @ direction for at in range(3)], axis=1)
    total = shares.sum(axis=1, keepdims=True)
    shares = shares / np.where(np.abs(total) < TINY, np.inf, total)
    inside = (shares >= -1e-9).all(axis=1) & shares.any(axis=1)
    return np.where(inside, dot(shares, relative @ direction), np.inf), shares
