"""The pose to which a skin was bound, for files whose joints were saved in the middle of an action."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import TINY, Floats, length
from gaitstudio.model.motion import Motion, rest_matrices
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.rig.posing import rest_posing

MIN_STRAIGHTER_SHARE = 0.1  # of its length, by which a leg must fall further in the bind pose for that to be preferred
SAME_BONE_SHARE = 0.02  # meshes that were bound in different spaces give bones of other lengths


def standing_bind_pose(skeleton: Skeleton, skin: Skin | None, legs: Sequence[Sequence[int]]) -> Motion | None:
    """The bind pose, if two legs, each from hip to ankle, stand in it and one is folded or lifted in the rest pose."""
    if skin is None or len(legs) != 2 or not all(len(leg) > 2 and np.isin(leg, skin.slot_joints).all() for leg in legs):
        return None
    rest = rest_matrices(skeleton)
    bones = np.array([length(np.diff(rest[list(leg), :3, 3], axis=0)).sum() for leg in legs])

    def least_fall(matrices: Floats) -> float:
        return float(min((matrices[leg[0], 2, 3] - matrices[leg[-1], 2, 3]) for leg in legs) / max(bones.mean(), TINY))

    if least_fall(rest) > 1 - MIN_STRAIGHTER_SHARE:
        return None
    joints, slots = np.unique(skin.slot_joints, return_index=True)
    bound = rest.copy()
    bound[joints] = np.linalg.pinv(skin.inverse_bind[slots])
    # The mesh's own space differs from the world by a scale and quarter turns, which the top joint shows.
    top = next(joint for joint in [*reversed(skeleton.ancestors(legs[0][0])), legs[0][0]] if joint in joints)
    to_world = (rest[top] @ np.linalg.pinv(bound[top]))[:3, :3]
    axes = np.sign(to_world) * (np.abs(to_world) == np.abs(to_world).max(axis=0))
    bound[joints, :3] = length(to_world.T).mean() * axes @ bound[joints, :3]
    own = np.array([length(np.diff(bound[list(leg), :3, 3], axis=0)).sum() for leg in legs])
    if not np.allclose(own, bones, SAME_BONE_SHARE) or least_fall(bound) < least_fall(rest) + MIN_STRAIGHTER_SHARE:
        return None
    posing = rest_posing(skeleton)
    turns = transform.decompose(bound[joints] @ np.linalg.pinv(rest[joints]))[1]
    resting = posing.copy()
    for joint, turn in zip(joints.tolist(), turns, strict=True):
        if joint == top or top in skeleton.ancestors(joint):
            rotation = quat.multiply(turn, resting.world(joint).rotation)
            posing.place(joint, bound[joint, :3, 3] if joint == top else None, rotation)
    return posing.motion()
