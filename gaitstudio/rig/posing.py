"""A pose that is being worked on, for all frames at once."""

from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import TINY, Floats, read_only
from gaitstudio.model.motion import Motion, rest_motion, with_joints
from gaitstudio.model.sampling import Sampled
from gaitstudio.model.skeleton import Skeleton

UNEVEN_SCALE = 1e-4  # axes that differ by more than this share shear their children


class Placed(NamedTuple):
    """A joint in world space: (frames, 3), (frames, 4) and (frames, 3)."""

    position: Floats
    rotation: Floats
    scale: Floats


_WORLD = Placed(np.zeros(3), quat.IDENTITY, np.ones(3))


class Posing:
    """Reads and sets joints in world space. Positions and `axes` are exact under any scale.

    Under an uneven scale a joint is skewed, and its rotation is the one that it would have without that scale.
    """

    def __init__(self, skeleton: Skeleton, motion: Motion, sampled: Sampled | None = None) -> None:
        """`sampled` holds locations and rotations that stand in for the motion's, which saves copying them into it."""
        self.skeleton, self._original = skeleton, motion
        self._location = dict(sampled.locations) if sampled else {}
        self._rotation = dict(sampled.rotations) if sampled else {}
        self._uneven, self._skewed = _unevenly_scaled(motion, skeleton)
        self._world: dict[int, Placed] = {}
        self._linears: dict[int, Floats] = {}

    def copy(self) -> "Posing":
        """One that can be changed by itself. Arrays are shared, because they are replaced and never written to."""
        twin = Posing(self.skeleton, self._original, Sampled(self._location, self._rotation, {}))
        twin._world = dict(self._world)
        return twin

    def world(self, joint: int) -> Placed:
        if joint < 0:
            return _WORLD
        if joint not in self._world:
            for link in [*reversed(self.skeleton.ancestors(joint)), joint]:
                if link not in self._world:
                    self._world[link] = self._from_parent(link)
        return self._world[joint]

    def _from_parent(self, joint: int) -> Placed:
        location = self._location.get(joint, self._original.location[:, joint])
        rotation = self._rotation.get(joint, self._original.rotation[:, joint])
        scale, above = self._original.scale[:, joint], int(self.skeleton.parents[joint])
        if (flip := self._flip(joint)) is not None:
            rotation, scale = quat.multiply(rotation, flip), quat.rotate(flip, scale)
        if above < 0:
            return Placed(location, rotation, scale)
        parent = self._world[above]
        if self.is_skewed(above):
            offset = transform.mapped(self._linear(above), location)
        else:
            offset = quat.rotate(parent.rotation, parent.scale * location)
        return Placed(parent.position + offset, quat.multiply(parent.rotation, rotation), parent.scale * scale)

    def _linear(self, joint: int) -> Floats:
        """(frames, 3, 3): the joint's world matrix, without its position."""
        if joint < 0:
            return np.eye(3)
        if joint not in self._linears:
            linear: Floats = np.eye(3)
            for link in [*reversed(self.skeleton.ancestors(joint)), joint]:
                if link not in self._linears:
                    own = quat.to_matrix(self._rotation.get(link, self._original.rotation[:, link]))
                    self._linears[link] = linear @ (own * self._original.scale[:, link, None])
                linear = self._linears[link]
        return self._linears[joint]

    def axes(self, joint: int) -> Floats:
        """(frames, 3, 3): the joint's rotation as a matrix, with any skew but at its usual volume."""
        if not self.is_skewed(joint):
            return quat.to_matrix(self.world(joint).rotation)
        linear = self._linear(joint)
        return linear / (np.cbrt(np.median(np.linalg.det(linear))) or 1.0)

    def _flip(self, joint: int) -> Floats | None:
        """A scale whose signs differ is a half turn, this one, and a scale whose signs agree."""
        negative = (self._original.scale[0, joint] < 0).tolist()
        if sum(negative) in (0, 3):
            return None
        return np.eye(4)[1 + negative.index(sum(negative) == 1)]

    def place(self, joint: int, position: Floats | None = None, rotation: Floats | None = None) -> None:
        """Set a joint's world position or rotation. Its descendants follow."""
        above = int(self.skeleton.parents[joint])
        parent, now = self.world(above), self.world(joint)
        undo = quat.inverse(parent.rotation)
        if position is not None:
            position = np.broadcast_to(position, now.position.shape)
            if self.is_skewed(above):
                to_local = transform.inverted(self._linear(above))
                self._location[joint] = transform.mapped(to_local, position - parent.position)
            else:
                scale = np.where(np.abs(parent.scale) < TINY, 1.0, parent.scale)
                self._location[joint] = quat.rotate(undo, position - parent.position) / scale
        if rotation is not None:
            rotation = np.broadcast_to(rotation, now.rotation.shape)
            local, flip = quat.multiply(undo, rotation), self._flip(joint)
            self._rotation[joint] = local if flip is None else quat.multiply(local, flip)
        self._forget_below(joint)
        self._world[joint] = Placed(
            now.position if position is None else position, now.rotation if rotation is None else rotation, now.scale
        )

    def carry(self, joint: int, shift: Floats, turn: Floats) -> None:
        """Turn a joint about the world's origin, then shift it."""
        now = self.world(joint)
        self.place(joint, shift + quat.rotate(turn, now.position), quat.multiply(turn, now.rotation))

    def reset(self, joint: int) -> None:
        """Put a joint at rest relative to its parent."""
        count = len(self._original)
        self._location[joint] = np.tile(self.skeleton.rest_location[joint], (count, 1))
        self.bend(joint, np.tile(self.skeleton.rest_rotation[joint], (count, 1)))

    def bend(self, joint: int, rotation: Floats) -> None:
        """Set a joint's rotation relative to its parent."""
        self._rotation[joint] = rotation
        self._world.pop(joint, None)
        self._forget_below(joint)

    def _forget_below(self, joint: int) -> None:
        self._linears.pop(joint, None)
        stale = list(self.skeleton.children[joint])
        for child in stale:
            known = self._world.pop(child, None), self._linears.pop(child, None)
            if any(each is not None for each in known):
                stale.extend(self.skeleton.children[child])

    def is_skewed(self, joint: int) -> bool:
        """Whether the joint, or any above it, is scaled unevenly."""
        return joint >= 0 and self._skewed[joint]

    def is_uneven(self, joint: int) -> bool:
        return self._uneven[joint]

    def motion(self) -> Motion:
        original = self._original
        location, rotation = (
            with_joints(original.location, self._location),
            with_joints(original.rotation, self._rotation),
        )
        return Motion(original.frames, original.fps, location, rotation, original.scale)


def rest_posing(skeleton: Skeleton) -> Posing:
    """One frame of the rest pose, which the caller may change."""
    motion, world = _rest_world(skeleton)
    posing = Posing(skeleton, motion)
    posing._world.update(world)
    return posing


@cached_on("skeleton")
def _rest_world(skeleton: Skeleton) -> tuple[Motion, dict[int, Placed]]:
    posing = Posing(skeleton, motion := rest_motion(skeleton))
    return motion, {joint: Placed(*map(read_only, posing.world(joint))) for joint in range(len(skeleton))}


@cached_on("motion")
def _unevenly_scaled(motion: Motion, skeleton: Skeleton) -> tuple[list[bool], list[bool]]:
    """For each joint, whether it is; and whether it or any above it is."""
    scale = motion.scale if motion.scale.strides[0] else motion.scale[:1]  # mostly one row, broadcast
    x, y, z = np.abs(scale.transpose(2, 1, 0))
    uneven = (np.abs(y - x) + np.abs(z - x) > UNEVEN_SCALE * x).any(axis=1).tolist()
    skewed = uneven.copy()
    for joint, parent in enumerate(skeleton.parents.tolist() if any(uneven) else ()):
        skewed[joint] |= parent >= 0 and skewed[parent]
    return uneven, skewed
