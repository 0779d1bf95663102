"""The file's tree of nodes: their world matrices, and which of them are joints."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats

NORMAL, IGNORE_PARENT_SCALE, AXIS_BY_AXIS = range(3)  # ufbx's modes of inheriting scale
ZERO_SCALE = 1e-10  # Maya writes 1e-12 for none
MIN_SCALE = 1e-3  # in place of zero, under which a child would have no place that can be worked out
SCALE_TOLERANCE = 0.01  # a bind pose whose scale strays further was taken before the character was resized


def matrix_of(columns: Sequence[float]) -> Floats:
    """(4, 4) from ufbx's four columns of three."""
    return np.vstack([np.reshape(columns, (4, 3)).T, [0.0, 0.0, 0.0, 1.0]])


def invertible(matrices: Floats) -> Floats:
    """The matrices, with any that is flat made regular: animators hide things by scaling them to nothing."""
    flat = np.abs(np.linalg.det(matrices[..., :3, :3])) < 1e-30
    if not flat.any():
        return matrices
    mended = matrices.copy()
    mended[flat, :3, :3] = np.eye(3) * 1e-9
    return mended


def scale_source(mode: int, parent: int, sources: Mapping[int, int]) -> int:
    """The node whose scale multiplies a node's own axis by axis, or -1. `sources` has the same for its parent."""
    return -1 if mode == NORMAL else sources[parent] if mode == IGNORE_PARENT_SCALE else parent


class FbxNodes:
    """Node 0 is the scene's root, and parents come before their children."""

    def __init__(self, records: list[dict[str, Any]]) -> None:
        self.records = records
        self.parents: list[int] = [record["parent"] for record in records]
        self.defaults = np.array([record["local"] for record in records])  # location, quaternion xyzw, scale
        self.defaults[:, 7:][np.abs(self.defaults[:, 7:]) < ZERO_SCALE] = (
            1.0  # a joint that is hidden at rest still has a size
        )
        self.default_world = np.concatenate(self.world({}, range(len(records))))

    def world(self, tracks: Mapping[int, Floats], wanted: Sequence[int]) -> list[Floats]:
        """(frames or 1, 4, 4) for each wanted node, given (frames, 10) local samples of those that move."""
        world: dict[int, Floats] = {}
        unscaled: dict[int, Floats] = {}
        scales: dict[int, Floats] = {}
        scale_sources: dict[int, int] = {}
        for node in sorted(self.with_ancestors(wanted)):
            local, parent, mode = tracks.get(node, self.defaults[node, None]), self.parents[node], self.mode(node)
            location, rotation, scale = local[:, :3], quat.normalised(local[:, [6, 3, 4, 5]]), local[:, 7:]
            scale = np.where(np.abs(scale) < ZERO_SCALE, MIN_SCALE, scale)
            source = scale_source(mode, parent, scale_sources)
            if mode == NORMAL:
                above = world[parent] if parent >= 0 else np.eye(4)
            else:
                above, location = unscaled[parent], location * scales[parent]
                scale = scale * scales[source] if source >= 0 else scale
            scales[node], scale_sources[node] = scale, source
            world[node] = above @ transform.compose(location, rotation, scale)
            unscaled[node] = above @ transform.compose(location, rotation)
        return [world[node] for node in wanted]

    def mode(self, node: int) -> int:
        return self.records[node]["inherit"] if self.parents[node] >= 0 else NORMAL

    def with_ancestors(self, nodes: Sequence[int]) -> set[int]:
        found: set[int] = set()
        for node in nodes:
            while node >= 0 and node not in found:
                found.add(node)
                node = self.parents[node]
        return found

    def joints(self, bound: set[int], moving: set[int]) -> list[int]:
        """Bones, whatever lies between or carries them while moving, and the empties below them; depth first."""
        kinds = [record["kind"] for record in self.records]
        bones = ({node for node, kind in enumerate(kinds) if kind == "BONE"} | bound) - {0}
        if not bones:  # a puppet of rigid parts, or a path's lone locator
            bones = {node for node, kind in enumerate(kinds) if kind in ("EMPTY", "MESH") or node in moving} - {0}
        carriers = self.with_ancestors(sorted(bones)) - {0}
        chosen: set[int] = set()
        children: dict[int, list[int]] = {}
        for node, parent in enumerate(self.parents):
            below = parent in chosen and (node in carriers or kinds[node] == "EMPTY")
            if node in bones or below or (node in carriers and node in moving):
                chosen.add(node)
                children.setdefault(parent if parent in chosen else -1, []).append(node)
        order, waiting = [], children.get(-1, [])[::-1]
        while waiting:
            order.append(waiting.pop())
            waiting += children.get(order[-1], [])[::-1]
        return order

    def rest_world(self, joints: Sequence[int], binds: Mapping[int, Floats]) -> Floats:
        """(nodes, 4, 4): joints as they were bound to the skin. A file's default pose is often just some frame."""
        rest, is_joint = self.default_world.copy(), set(joints)
        for node in joints:
            parent = self.parents[node]
            local = np.linalg.solve(invertible(self.default_world[parent]), self.default_world[node])
            if node in binds:
                above = binds.get(parent, rest[parent]) if parent in is_joint else rest[parent]
                bound = np.linalg.solve(invertible(above), binds[node])
                sizes = np.cbrt(np.linalg.det(np.array([bound, local])))
                if abs(sizes[0] - sizes[1]) <= SCALE_TOLERANCE * abs(sizes[1]):
                    local = bound
            rest[node] = rest[parent] @ local
        return rest
