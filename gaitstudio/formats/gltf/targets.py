"""The nodes that a skeleton's motion is written to."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.nodes import TO_XYZW
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, Floats
from gaitstudio.model.motion import Motion

_DEFAULTS = {"translation": np.zeros(3), "rotation": quat.IDENTITY[TO_XYZW], "scale": np.ones(3)}


@dataclass(frozen=True, eq=False)
class Similarity:
    """A uniform scale, then a turn, then a move."""

    location: Floats
    rotation: Floats
    size: float | Floats = 1.0

    def inverse(self) -> "Similarity":
        back = quat.inverse(self.rotation)
        return Similarity(-quat.rotate(back, self.location) / self.size, back, 1 / self.size)


def scaling(size: float) -> Similarity:
    return Similarity(np.zeros(3), quat.IDENTITY, size)


@dataclass(frozen=True, eq=False)
class NodeTarget:
    """The node's local transform is `before`, times the joint's local transform, times `after`."""

    node: int
    joint: int
    before: Similarity
    after: Similarity

    def local(self, location: Floats, rotation: Floats, scale: Floats) -> tuple[Floats, Floats, Floats]:
        return _between(self.before, self.after, location, rotation, scale)


def local_tracks(targets: list[NodeTarget], motion: Motion) -> tuple[Floats, Floats, Floats]:
    """The nodes' locations, rotations and scales, each as (frames, targets, width)."""
    before, after = _stacked([each.before for each in targets]), _stacked([each.after for each in targets])
    joints = [target.joint for target in targets]
    return _between(before, after, motion.location[:, joints], motion.rotation[:, joints], motion.scale[:, joints])


def _stacked(many: list[Similarity]) -> Similarity:
    return Similarity(*map(np.array, zip(*((each.location, each.rotation, [each.size]) for each in many), strict=True)))


def _between(
    before: Similarity, after: Similarity, location: Floats, rotation: Floats, scale: Floats
) -> tuple[Floats, Floats, Floats]:
    if after.location.any():
        location = location + quat.rotate(rotation, scale * after.location)
    return (
        before.location + quat.rotate(before.rotation, location * before.size),
        quat.normalised(quat.multiply(before.rotation, quat.multiply(rotation, after.rotation))),
        scale * (before.size * after.size),
    )


def node_transform(location: Floats, rotation: Floats, scale: Floats) -> Json:
    """The fields of a node, without those that have their default."""
    stated = {"translation": location, "rotation": rotation[TO_XYZW], "scale": scale}
    return {part: values.tolist() for part, values in stated.items() if np.abs(values - _DEFAULTS[part]).max() > TINY}
