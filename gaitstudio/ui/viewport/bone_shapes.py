"""What the viewport works out once for a rig: its bones, its extent and its size."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, cross, length, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.model.skin import Skin

HULL_POINTS = 300  # enough vertices to bound a character, and few enough to skin on every frame
BONE_WIDTH_SHARE = 0.13  # of its length...
MAX_BONE_WIDTH_SHARE = 0.02  # ...but no more than this much of the character
SIZE_IN_LEGS = 2.0  # for a rig that has no extent of its own


@dataclass(frozen=True, eq=False)
class BoneShapes:
    """A bone runs from the joint that turns it, its owner, to a point that its end joint carries."""

    rig: Rig
    owners: Ints
    ends: Ints
    end_points: Floats  # (bones, 3), in the end joint's space
    hull_joints: Ints  # (points, 4)
    hull_points: Floats  # (points, 4, 4): in each joint's space, homogeneous, times the joint's weight
    size: float = 1.0  # metres: the longest side of the box around the rest pose

    def hull(self, world: Floats) -> Floats:
        """A sample of the character's surface, or of its joints, in a pose."""
        columns, (points, slots) = world[:, :3].swapaxes(1, 2).take(self.hull_joints, axis=0), self.hull_joints.shape
        return (self.hull_points.reshape(points, 1, 4 * slots) @ columns.reshape(points, 4 * slots, 3))[:, 0]

    def bone_segments(self, world: Floats) -> Floats:
        """(bones, 2, 3)."""
        return np.stack([world[self.owners, :3, 3], transform.apply(world[self.ends], self.end_points)], axis=1)

    def bone_matrices(self, world: Floats) -> Floats:
        """(bones, 4, 4) that lay a unit bone, which runs along Y, on each bone."""
        segments = self.bone_segments(world)
        along = segments[:, 1] - segments[:, 0]
        axes = unit(world[self.owners, :3, :3].swapaxes(1, 2))
        squarest = np.abs(np.einsum("bij,bj->bi", axes, along)).argmin(axis=1)
        across = unit(cross(along, axes[np.arange(len(axes)), squarest]))
        width = np.minimum(length(along) * BONE_WIDTH_SHARE, self.size * MAX_BONE_WIDTH_SHARE)[:, None]
        matrices = np.zeros((len(along), 4, 4))
        columns = [across * width, along, cross(across, unit(along)) * width, segments[:, 0]]
        matrices[:, :3], matrices[:, 3, 3] = np.stack(columns, axis=-1), 1.0
        return matrices


@cached_on("rig")
def bone_shapes(rig: Rig) -> BoneShapes:
    skeleton = rig.skeleton
    # A bone from the root up to the hips would be a stilt.
    above_body = [] if rig.body is None else skeleton.ancestors(rig.body)
    ends = np.flatnonzero((skeleton.parents >= 0) & ~np.isin(skeleton.parents, above_body))
    owners, end_points = skeleton.parents[ends], np.zeros((len(ends), 3))
    if skeleton.tips is not None:
        leaves = np.flatnonzero(~np.isin(np.arange(len(skeleton)), skeleton.parents) & skeleton.tips.any(axis=1))
        owners, ends = np.append(owners, leaves), np.append(ends, leaves)
        end_points = np.vstack([end_points, skeleton.tips[leaves]])
    if rig.skin is not None and len(rig.skin.vertices):
        joints, points = _skin_sample(rig.skin)
    else:
        others = np.setdiff1d(np.arange(len(skeleton)), above_body)
        joints = np.append(others, ends)[:, None]
        points = np.column_stack([np.vstack([np.zeros((len(others), 3)), end_points]), np.ones(len(joints))])[:, None]
    unsized = BoneShapes(rig, owners, ends, end_points, joints, points)
    size = float(np.ptp(unsized.hull(rest_matrices(skeleton)), axis=0).max()) if len(joints) else 0.0
    return BoneShapes(rig, owners, ends, end_points, joints, points, size or rig.leg_length * SIZE_IN_LEGS)


def _skin_sample(skin: Skin) -> tuple[Ints, Floats]:
    spread = np.linspace(0, len(skin.vertices) - 1, HULL_POINTS).astype(int)
    chosen = np.unique(np.concatenate([spread, skin.vertices.argmin(axis=0), skin.vertices.argmax(axis=0)]))
    slots, vertices = skin.slots[chosen], np.column_stack([skin.vertices[chosen], np.ones(len(chosen))])
    points = np.einsum("psab,pb->psa", skin.inverse_bind[slots], vertices) * skin.weights[chosen, :, None]
    return skin.slot_joints[slots], points
