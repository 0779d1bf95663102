"""The nodes of a file that is written: the source's helpers, and the joints with the source's scales put back."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from gaitstudio.formats.fbx.layout import FbxLayout, JointLayout
from gaitstudio.formats.fbx.nodes import NORMAL, invertible, scale_source
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import TINY, Floats
from gaitstudio.maths.batches import euler_tracks, in_batches
from gaitstudio.model.motion import Motion, rest_matrices, world_matrices
from gaitstudio.model.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Node:
    entry: JointLayout
    parent: int  # in the tree's nodes, or -1
    rest: Floats  # (4, 4), in the file's world
    joint: int = -1  # the skeleton's; a helper has none


@dataclass(frozen=True, eq=False)
class Tree:
    skeleton: Skeleton
    to_file: Floats
    nodes: dict[int, Node]  # parents first
    carriers: frozenset[int] = frozenset()  # nodes that move with the `root` joint, as if they hung from it
    root: int = -1

    @classmethod
    def of(cls, skeleton: Skeleton, layout: FbxLayout, stretched: bool) -> "Tree":
        """Joints inherit scale in the one way that all programs know, unless some are `stretched` and would shear."""
        to_file, nodes = np.linalg.inv(layout.to_world), dict[int, Node]()
        for number, helper in enumerate(layout.helpers):
            above = nodes[helper.parent].rest if helper.parent >= 0 else np.eye(4)
            nodes[number] = Node(JointLayout(helper.name, 1.0), helper.parent, above @ np.reshape(helper.local, (4, 4)))
        first, rest = len(nodes), to_file @ rest_matrices(skeleton)
        for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents.tolist(), strict=True)):
            if (entry := layout.joints.get(name)) is None and parent >= 0:  # a new joint gets a local scale of 1
                entry = JointLayout(name, nodes[first + parent].entry.size)
            elif entry is None:
                below = (layout.joints.get(skeleton.names[child]) for child in skeleton.children[joint])
                number = next((each.helper for each in below if each), -1)
                above = layout.to_world @ nodes[number].rest if number >= 0 else layout.to_world
                entry = JointLayout(name, float(np.cbrt(np.linalg.det(invertible(above)))), number)
            entry = entry if stretched and name in skeleton.unsheared else replace(entry, inherit=NORMAL)
            own = rest[joint] * [*[entry.size] * 3, 1.0]
            nodes[first + joint] = Node(entry, first + parent if parent >= 0 else entry.helper, own, joint)
        return cls(skeleton, to_file, nodes)

    def line(self, number: int) -> list[int]:
        """The node and its ancestors, up to the top."""
        found = [number]
        while (number := self.nodes[number].parent) >= 0:
            found.append(number)
        return found

    def number_of(self, joint: int) -> int | None:
        return next((number for number, node in self.nodes.items() if node.joint == joint), None)

    def is_keyed(self, number: int) -> bool:
        return self.nodes[number].joint >= 0 or number in self.carriers

    def inherit(self, number: int) -> int:
        return self.nodes[number].entry.inherit if self._follows_its_joint(number) else NORMAL

    def local_parts(self, motion: Motion) -> Iterator[tuple[list[int], Floats]]:
        """Nodes, some at a time, with (nodes, 3, 3, frames): their translation, Euler degrees and scaling."""
        transforms = self._local_transforms(motion)
        for numbers in in_batches(list(self.nodes), len(motion)):
            parts, turns = np.empty((len(numbers), 3, 3, len(motion))), np.empty((len(numbers), 4, len(motion)))
            for row, (location, rotation, scale) in enumerate(islice(transforms, len(numbers))):
                parts[row, 0], turns[row], parts[row, 2] = location.T, rotation.T, scale.T
            parts[:, 1] = np.degrees(euler_tracks(turns, [self.nodes[number].entry.order for number in numbers]))
            parts[:, 2] = parts[:, 2].round(9)
            yield numbers, parts

    def _local_transforms(self, motion: Motion) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Each node's location, rotation and scale, as the file holds them."""
        scales, sources = dict[int, Floats](), dict[int, int]()
        for number, node in self.nodes.items():
            entry, joint, mode = node.entry, node.joint, self.inherit(number)
            if self._follows_its_joint(number):
                size = self.nodes[node.parent].entry.size
                location, rotation = motion.location[:, joint] / size, motion.rotation[:, joint]
                scale = motion.scale[:, joint] * (entry.size / size)
            else:
                above = np.linalg.inv(invertible(self._world(node.parent, motion)))
                location, rotation, scale = transform.decompose(above @ self._world(number, motion))
            scales[number] = scale if mode == NORMAL else scale * scales[node.parent]
            source = sources[number] = scale_source(mode, node.parent, sources)
            scale = scales[number] / (np.where(scales[source] == 0, TINY, scales[source]) if source >= 0 else 1.0)
            if any(entry.pre_rotation):
                rotation = quat.multiply(quat.inverse(quat.from_euler(np.radians(entry.pre_rotation))), rotation)
            yield location, rotation, scale

    def _follows_its_joint(self, number: int) -> bool:
        """Whether it hangs from its joint's parent, and both move as their joints do."""
        node = self.nodes[number]
        return node.parent >= 0 and self.nodes[node.parent].joint >= 0 and node.parent not in self.carriers

    def _world(self, number: int, motion: Motion) -> Floats:
        """(frames or 1, 4, 4), in the file's terms."""
        if number < 0:
            return np.eye(4)[None]
        node = self.nodes[number]
        if number in self.carriers:
            rest = self.to_file @ rest_matrices(self.skeleton)[self.root]
            now = self.to_file @ world_matrices(self.skeleton, motion, [self.root])[:, 0]
            return now @ np.linalg.solve(invertible(rest), node.rest)
        if node.joint < 0:
            return node.rest[None]
        return self.to_file @ world_matrices(self.skeleton, motion, [node.joint])[:, 0] * [*[node.entry.size] * 3, 1.0]
