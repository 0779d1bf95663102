"""An animation as arrays, for playing and measuring."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats, Ints, freeze_arrays, interpolate_rows, read_only
from gaitstudio.model.clip import DEFAULT_FPS
from gaitstudio.model.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Motion:
    """Each joint's whole transform relative to its parent, on each frame."""

    frames: Floats  # (frames,), rising
    fps: Fraction
    location: Floats  # (frames, joints, 3)
    rotation: Floats  # (frames, joints, 4)
    scale: Floats  # (frames, joints, 3)

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.frames)

    def take(self, rows: Ints | slice) -> "Motion":
        return Motion(self.frames[rows], self.fps, self.location[rows], self.rotation[rows], self.scale[rows])

    def at(self, frames: Floats) -> "Motion":
        """Blended between the stored frames, and held beyond them."""
        index = np.interp(frames, self.frames, np.arange(len(self)))
        before = index.astype(int)
        after = np.minimum(before + 1, len(self) - 1)
        rotation = quat.slerp(self.rotation[before], self.rotation[after], (index - before)[:, None])
        location, scale = interpolate_rows(self.location, index), interpolate_rows(self.scale, index)
        return Motion(np.array(frames, dtype=float), self.fps, location, rotation, scale)


def with_joints(values: Floats, changes: Mapping[int, Floats]) -> Floats:
    """A (frames, joints, axes) array with some joints replaced; the same array if none are."""
    if not changes:
        return values
    # Nearly all later work takes a joint at a time, and filling is quickest along the frames.
    rows = np.empty((*values.shape[1:], len(values)))
    kept = [joint for joint in range(len(rows)) if joint not in changes]
    rows[kept] = (values if values.strides[0] else values[:1]).transpose(1, 2, 0)[kept]  # often one row, broadcast
    for joint, change in changes.items():
        rows[joint] = change.T
    return rows.transpose(2, 0, 1)


def rest_motion(skeleton: Skeleton) -> Motion:
    """One frame of the rest pose."""
    parts = skeleton.rest_location, skeleton.rest_rotation, skeleton.rest_scale
    return Motion(np.zeros(1), DEFAULT_FPS, *(part[None] for part in parts))


def with_ancestors(skeleton: Skeleton, joints: Iterable[int]) -> list[int]:
    """The joints and everything above them, parents first."""
    needed: set[int] = set()
    for joint in joints:
        while joint >= 0 and joint not in needed:
            needed.add(joint)
            joint = int(skeleton.parents[joint])
    return sorted(needed)


def passed_scales(skeleton: Skeleton, motion: Motion, joints: Iterable[int]) -> dict[int, Floats]:
    """(frames, 3) for each unsheared joint: the scale that its parent passes on to it, axis by axis.

    Empty if every scale is even, where it makes no difference. `joints` include their ancestors, parents first.
    """
    scale, found = motion.scale, dict[int, Floats]()
    if not skeleton.unsheared or ((scale[..., 0] == scale[..., 1]).all() and (scale[..., 0] == scale[..., 2]).all()):
        return found
    for joint in joints:
        if (parent := int(skeleton.parents[joint])) >= 0 and skeleton.names[joint] in skeleton.unsheared:
            passed = scale[:, parent] * found.get(parent, 1.0)
            found[joint] = np.where(np.abs(passed) < TINY, TINY, passed)
    return found


def world_matrices(skeleton: Skeleton, motion: Motion, joints: Sequence[int] | None = None) -> Floats:
    """(frames, joints, 4, 4). Naming the joints that matter saves the work on the others."""
    needed = list(range(len(skeleton))) if joints is None else with_ancestors(skeleton, joints)
    row = {joint: index for index, joint in enumerate(needed)}
    # As (joints, 4, 4, frames): numpy is slow on many small matrices, and quick along the frames.
    location, rotation, scale = (
        part.transpose(1, 2, 0)[needed] for part in (motion.location, motion.rotation, motion.scale)
    )
    world = np.zeros((len(needed), 4, 4, len(motion)))
    quat.to_matrix(rotation.swapaxes(1, 2), out=np.moveaxis(world[:, :3, :3], 3, 1))
    world[:, :3, :3] *= scale[:, None]
    world[:, :3, 3], world[:, 3, 3] = location, 1.0
    for joint, passed in passed_scales(skeleton, motion, needed).items():
        world[row[joint], :3, :3] *= passed.T / passed.T[:, None]
    for index, parent in enumerate(skeleton.parents[needed].tolist()):
        if parent >= 0:
            world[index, :3] = np.einsum("abf,bcf->acf", world[row[parent], :3], world[index])
    return (world if joints is None or list(joints) == needed else world[[row[joint] for joint in joints]]).transpose(
        3, 0, 1, 2
    )


def world_positions(skeleton: Skeleton, motion: Motion, joints: Sequence[int] | None = None) -> Floats:
    """(frames, joints, 3)."""
    return world_matrices(skeleton, motion, joints)[..., :3, 3]


@cached_on("skeleton")
def rest_matrices(skeleton: Skeleton) -> Floats:
    """(joints, 4, 4): the rest pose in world space."""
    return read_only(world_matrices(skeleton, rest_motion(skeleton))[0])
