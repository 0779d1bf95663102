"""Finds the joint whose skin is under the pointer."""

import numpy as np

from gaitstudio.maths.rays import ray_hits
from gaitstudio.model.skin import Skin
from gaitstudio.ui.viewport.pointer import Pointer


class SkinPicker:
    """Keeps the posed and projected skin while only the pointer moves."""

    def __init__(self) -> None:
        self._made_for: tuple[object, ...] = ()

    def joint_at(self, pointer: Pointer, skin: Skin) -> int | None:
        """The joint under the pointer: the one that most moves the nearest corner of the nearest triangle."""
        moment = pointer.moment
        if (wanted := (moment.stage, moment.frame, moment.pending, moment.camera.matrix.tobytes())) != self._made_for:
            self._made_for, self._points = wanted, skin.posed(moment.world)
            corners = moment.camera.project(self._points).astype(np.float32)[skin.triangles.T]
            self._low, self._high = corners.min(axis=0), corners.max(axis=0)
        (x, y), low, high = pointer.pixel, self._low, self._high
        triangles = skin.triangles[(low[:, 0] <= x) & (high[:, 0] >= x) & (low[:, 1] <= y) & (high[:, 1] >= y)]
        depths, shares = ray_hits(*moment.camera.ray(pointer.pixel), self._points[triangles])
        if not np.isfinite(depths).any():
            return None
        vertex = triangles[depths.argmin(), shares[depths.argmin()].argmax()]
        return int(skin.slot_joints[skin.slots[vertex, skin.weights[vertex].argmax()]])
