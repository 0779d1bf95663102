"""A pose that is being worked on, for all frames at once."""

from typing import NamedTuple

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats
from gaitstudio.model.motion import Motion, with_joints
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
    """Reads and sets joints in world space. Exact where scales are the same along all three axes."""

    def __init__(self, skeleton: Skeleton, motion: Motion, sampled: Sampled | None = None) -> None:
        """`sampled` holds locations and rotations that stand in for the motion's, which saves copying them into it."""
        self.skeleton, self._original = skeleton, motion
        self._location = dict(sampled.locations) if sampled else {}
        self._rotation = dict(sampled.rotations) if sampled else {}
        self._uneven: dict[int, bool] = {}
        self._world: dict[int, Placed] = {}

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
        position = parent.position + quat.rotate(parent.rotation, parent.scale * location)
        return Placed(position, quat.multiply(parent.rotation, rotation), parent.scale * scale)

    def _flip(self, joint: int) -> Floats | None:
        """A scale whose signs differ is a half turn, this one, and a scale whose signs agree."""
        negative = (self._original.scale[0, joint] < 0).tolist()
        if sum(negative) in (0, 3):
            return None
        return np.eye(4)[1 + negative.index(sum(negative) == 1)]

    def place(self, joint: int, position: Floats | None = None, rotation: Floats | None = None) -> None:
        """Set a joint's world position or rotation. Its descendants follow."""
        parent, now = self.world(int(self.skeleton.parents[joint])), self.world(joint)
        undo = quat.inverse(parent.rotation)
        if position is not None:
            position = np.broadcast_to(position, now.position.shape)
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
        self._rotation[joint] = np.tile(self.skeleton.rest_rotation[joint], (count, 1))
        self._world.pop(joint, None)
        self._forget_below(joint)

    def _forget_below(self, joint: int) -> None:
        stale = list(self.skeleton.children[joint])
        for child in stale:
            if self._world.pop(child, None) is not None:
                stale.extend(self.skeleton.children[child])

    def shears(self, joint: int) -> bool:
        """Whether uneven scale above the joint makes `world` only an approximation."""
        return any(map(self._is_uneven, self.skeleton.ancestors(joint)))

    def _is_uneven(self, joint: int) -> bool:
        if joint not in self._uneven:
            x, y, z = np.abs(self._original.scale[:, joint].T)
            self._uneven[joint] = bool((np.abs(y - x) + np.abs(z - x) > UNEVEN_SCALE * x).any())
        return self._uneven[joint]

    def motion(self) -> Motion:
        original = self._original
        location, rotation = (
            with_joints(original.location, self._location),
            with_joints(original.rotation, self._rotation),
        )
        return Motion(original.frames, original.fps, location, rotation, original.scale)
