"""A few points that stand for the skin of a body, and go with its joints."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats, Ints, length
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.hands import main_joints
from gaitstudio.rig.posing import Posing, rest_posing


class Flesh(NamedTuple):
    joints: Ints  # (points,): the one that moves each most
    offsets: Floats  # (points, 3): metres along that joint's axes

    def take(self, rows: np.ndarray) -> "Flesh":
        return Flesh(self.joints[rows], self.offsets[rows])

    def placed(self, posing: Posing, rows: Ints | slice = slice(None)) -> Floats:
        """(frames, points, 3) in the world."""
        places = np.empty((len(posing.world(0).position[rows]), len(self.joints), 3))
        for joint in np.unique(self.joints).tolist():
            own, (position, rotation, _) = self.joints == joint, posing.world(joint)
            places[:, own] = transform.placed(position[rows], quat.to_matrix(rotation[rows]), self.offsets[own])
        return places


def flesh_of(rig: Rig, joints: Collection[int], spacing: float) -> Flesh:
    """The skin of these joints, thinned to the outermost vertex in each cube of that size."""
    skin = rig.skin
    if skin is None or not len(skin.vertices):
        return Flesh(np.zeros(0, dtype=int), np.zeros((0, 3)))
    owners, rest = main_joints(skin), rest_posing(rig.skeleton)
    chosen = np.isin(owners, list(joints))
    owners, points = owners[chosen], skin.posed(rest_matrices(rig.skeleton))[chosen].astype(float)
    offsets, outwards = np.empty_like(points), np.empty(len(points))
    for joint in np.unique(owners).tolist():
        own, (position, rotation, _) = owners == joint, rest.world(joint)
        offsets[own] = quat.rotate(quat.inverse(rotation), points[own] - position)
        outwards[own] = length(points[own] - points[own].mean(axis=0))
    order = np.argsort(-outwards)
    kept = order[np.unique(np.floor(points[order] / spacing), axis=0, return_index=True)[1]]
    return Flesh(owners[kept], offsets[kept])
