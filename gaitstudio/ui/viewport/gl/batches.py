"""A set's meshes, ready for drawing. Placing, renaming, hiding or deleting an object prepares nothing again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitstudio.controller.recompute import Recompute
from gaitstudio.formats.set_skin import CLAY, CREASE_COSINE, skin_of, welded
from gaitstudio.maths.arrays import Bools, Floats, Ints, area_normals, dot, length, unit
from gaitstudio.model.skin import Image, Material
from gaitstudio.model.terrain import SetMesh, SetObject, Terrain
from gaitstudio.ui.viewport.gl.looks import Look, Looks

MAX_SYNCHRONOUS_TRIANGLES = 20_000  # they take some hundredths of a second
MAX_PIECES = 256  # of one material, since each is a call to draw
LAYOUT = (3, 3, 4, 4, 4)  # position, normal, colour and whether it is clay, UVs, the way to each crease and the slot


@dataclass(frozen=True, eq=False)
class Batch:
    """Meshes in their own spaces, each on a slot that any object with that mesh may take."""

    meshes: tuple[SetMesh, ...]
    materials: tuple[Material, ...]
    images: tuple[Image, ...]
    corners: Floats  # (triangles * 3, the sum of LAYOUT)
    runs: list["Run"]
    looks: Looks


class Run(NamedTuple):
    """The triangles that have one material, in pieces that are each of one slot or of a few neighbours."""

    look: Look | None
    edges: Ints  # (pieces + 1,): where each piece's triangles start, and where the last one's stop
    slots: Ints  # those that have the material, rising
    firsts: Ints  # (pieces,): each one's first index in `slots`

    @staticmethod
    def of(look: Look | None, start: int, slots: Ints) -> "Run":
        """`slots` has one for each triangle."""
        used, starts = np.unique(slots, return_index=True)
        firsts = np.arange(0, len(used), -(-len(used) // MAX_PIECES))
        return Run(look, start + np.append(starts[firsts], len(slots)), used, firsts)

    def placed(self, boxes: Floats) -> "Pieces":
        """`boxes` is (slots, 2, 3) in the world."""
        low = np.minimum.reduceat(boxes[self.slots, 0], self.firsts)
        high = np.maximum.reduceat(boxes[self.slots, 1], self.firsts)
        return Pieces(np.column_stack([self.edges[:-1], self.edges[1:]]), (low + high) / 2, (high - low) / 2)


class Pieces(NamedTuple):
    rows: Ints  # (pieces, 2): the start and stop of each one's triangles
    middles: Floats  # of their boxes in the world
    halves: Floats

    def within(self, planes: Floats) -> Bools:
        """Whether each may reach the space that is on the positive side of all the (planes, 4)."""
        normals = planes[:, :3].T
        return np.logical_not((self.middles @ normals + self.halves @ np.abs(normals) < -planes[:, 3]).any(axis=1))

    def nearest_first(self, chosen: Bools, eye: Floats) -> Ints:
        """The rows of those pieces, in the order in which the fewest pixels are shaded."""
        return self.rows[chosen][np.argsort(length(self.middles[chosen] - eye), kind="stable")]


def side_planes(view: Floats) -> Floats:
    """(4, 4): left, bottom, right and top of what a matrix from the world to clip space takes in."""
    return np.vstack([view[3] + view[:2], view[3] - view[:2]])


class Drawn(NamedTuple):
    batch: Batch
    terrain: Terrain
    objects: Ints  # for each slot, the index of the terrain's object on it, or -1


class Batches:
    """Keeps the batches that the terrains on view can use, and builds those that they lack: large ones on a worker."""

    def __init__(self) -> None:
        self._batches: list[Batch] = []
        self._for: Sequence[Terrain] = ()
        self._drawn: list[Drawn] = []
        self._building: list[SetMesh] = []
        self._worker: Recompute[Batch] = Recompute()
        self.complete = True

    def get(self, terrains: Sequence[Terrain], wait: bool) -> list[Drawn]:
        """Without `wait`, the objects that are not ready are left out, and `complete` is False."""
        while terrains != self._for or not self.complete:
            shared = [(terrain, *self._share_out(terrain)) for terrain in terrains]
            self._for, self._drawn = terrains, [each for _, drawn, _ in shared for each in drawn]
            self._batches = list(dict.fromkeys(each.batch for each in self._drawn))
            terrain, lacking = next(((terrain, left) for terrain, _, left in shared if left), (None, []))
            self.complete = terrain is None
            if terrain is not None and not self._build(terrain, lacking, wait):
                break
        return self._drawn

    def _build(self, terrain: Terrain, objects: list[SetObject], wait: bool) -> bool:
        if (meshes := [each.mesh for each in objects]) != self._building:
            self._building = meshes
            self._worker.request(lambda _: build_batch(terrain, objects), interrupt=True)
        if wait or sum(len(mesh.triangles) for mesh in meshes) <= MAX_SYNCHRONOUS_TRIANGLES:
            self._worker.wait()
        if (outcome := self._worker.take()) is None:
            return False
        self._building = []
        self._batches += filter(None, [outcome.value()])
        return True

    def _share_out(self, terrain: Terrain) -> tuple[list[Drawn], list[SetObject]]:
        """The slots that its objects take, and the objects that are left over."""
        waiting: dict[SetMesh, list[int]] = {}
        for index, each in enumerate(terrain.objects):
            if len(each.mesh.triangles):
                waiting.setdefault(each.mesh, []).append(index)
        drawn = []
        for batch in self._batches:
            if batch.materials is terrain.materials and batch.images is terrain.images:
                objects = np.array([own.pop() if (own := waiting.get(mesh)) else -1 for mesh in batch.meshes])
                drawn += [Drawn(batch, terrain, objects)] * bool((objects >= 0).any())
        return drawn, [terrain.objects[index] for own in waiting.values() for index in own]


def build_batch(terrain: Terrain, objects: Sequence[SetObject]) -> Batch:
    skin, meshes = skin_of(terrain, objects), tuple(each.mesh for each in objects)
    found = {mesh: creases(mesh) for mesh in set(meshes)}
    materials = np.repeat([part.material for part in skin.parts], [part.count for part in skin.parts])
    order, looks = np.argsort(materials, kind="stable"), Looks(skin)
    rows, sharp = skin.triangles[order].ravel(), np.concatenate([found[mesh] for mesh in meshes])[order]
    clay = np.array([material is CLAY for material in skin.materials])[materials[order]]
    # Each corner's weight falls to 0 at the edge across from it, but stays 1 where that edge is no crease.
    ways = np.maximum(np.eye(3, dtype=bool), ~sharp[:, None]).reshape(-1, 3)
    columns = skin.vertices[rows], skin.normals[rows], skin.colours[rows], np.repeat(clay, 3)
    corners = np.hstack(
        [each.reshape(len(rows), -1) for each in (*columns, looks.uvs()[rows], ways, skin.slots[rows, 0])],
        dtype=np.float32,
    )
    used, counts = np.unique(materials, return_counts=True)
    runs = [
        Run.of(looks.of(skin.materials[material]), stop - count, skin.slots[rows[3 * (stop - count) : 3 * stop : 3], 0])
        for material, count, stop in zip(used.tolist(), counts.tolist(), counts.cumsum().tolist(), strict=True)
    ]
    return Batch(meshes, terrain.materials, terrain.images, corners, runs, looks)


def creases(mesh: SetMesh) -> Bools:
    """(triangles, 3): whether the surface folds or ends along the edge that lies across from each corner."""
    faces, points = unit(area_normals(mesh.vertices[mesh.triangles])), welded(mesh.vertices)[mesh.triangles]
    one, other = points[:, [1, 2, 0]], points[:, [2, 0, 1]]
    edges = (np.minimum(one, other) * (points.max() + 1) + np.maximum(one, other)).ravel()
    order = np.argsort(edges)
    shared = np.flatnonzero(np.diff(edges[order]) == 0)
    first, second = order[shared], order[shared + 1]
    folds = np.abs(dot(faces[first // 3], faces[second // 3])) < CREASE_COSINE
    sharp = np.ones(len(edges), bool)
    sharp[first] = sharp[second] = False
    sharp[first[folds]] = sharp[second[folds]] = True
    return sharp.reshape(-1, 3)
