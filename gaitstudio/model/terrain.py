"""The ground and what stands on it: named objects, each with a mesh, a placement and a role."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Bools, Floats, Ints, area_normals, dot, freeze_arrays, read_only
from gaitstudio.model.skin import Image, Material

Triple = tuple[float, float, float]
UNPAINTED = -1  # the material of faces that have none


class Role(StrEnum):
    WALKABLE = "walkable"  # its upward faces are floors, and the rest of it is in the way
    OBSTACLE = "obstacle"  # in the way, and never stood on
    PROP = "prop"  # may be picked up, so it is no part of the ground
    SEEN = "seen"  # only drawn


SOLID_ROLES = Role.WALKABLE, Role.OBSTACLE


class BlockKind(StrEnum):
    BOX = "box"
    RAMP = "ramp"
    STAIRS = "stairs"


@dataclass(frozen=True)
class Block:
    """What a mesh for blocking was made from. Its origin is the middle of its base, and it rises along +Y."""

    kind: BlockKind
    size: Triple  # width, length and height
    steps: int = 1

    @property
    def is_slab(self) -> bool:
        return self.kind is BlockKind.BOX and 20 * self.size[2] < min(self.size[:2])


@dataclass(frozen=True, eq=False)
class SetMesh:
    """In its object's own space. Instances and duplicates share its arrays."""

    vertices: Floats  # (vertices, 3)
    triangles: Ints  # (triangles, 3), anticlockwise from outside
    normals: Floats | None = None  # None is smooth where it rolls, and flat at its edges
    uv_sets: tuple[Floats, ...] = ()  # each (vertices, 2)
    paint: Floats | None = None  # (vertices, 4): sRGB with opacity
    runs: tuple[tuple[int, int], ...] = ()  # one of the terrain's materials, and how many triangles have it
    block: Block | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)
        for uvs in self.uv_sets:
            read_only(uvs)

    @cached_property
    def box(self) -> Floats:
        """(2, 3): the least and the greatest corner."""
        points = self.vertices if len(self.vertices) else np.zeros((1, 3))
        return np.array([points.min(axis=0), points.max(axis=0)], float)

    @cached_property
    def is_solid(self) -> bool:
        """Whether it encloses a fair share of its box, as a wall does and a sheet or the inside of a room does not."""
        corners = (self.vertices - self.box.mean(axis=0))[self.triangles]
        return bool(dot(corners[:, 0], area_normals(corners)).sum() / 6 > 0.1 * np.ptp(self.box, axis=0).prod())


@dataclass(frozen=True, eq=False)
class SetObject:
    """A mesh in its terrain's space: scaled, then turned (Euler XYZ), then moved."""

    name: str
    mesh: SetMesh
    role: Role = Role.WALKABLE
    location: Triple = (0.0, 0.0, 0.0)
    rotation: Triple = (0.0, 0.0, 0.0)
    scale: Triple = (1.0, 1.0, 1.0)
    hidden: bool = False  # from the eye only: it keeps its role


@dataclass(frozen=True, eq=False)
class Terrain:
    """Objects with different names, which are placed together as each is by itself."""

    name: str
    objects: tuple[SetObject, ...] = ()
    location: Triple = (0.0, 0.0, 0.0)
    rotation: Triple = (0.0, 0.0, 0.0)
    scale: Triple = (1.0, 1.0, 1.0)
    materials: tuple[Material, ...] = ()
    images: tuple[Image, ...] = ()

    @staticmethod
    def of_mesh(name: str, vertices: Floats, triangles: Ints, **placement: Any) -> "Terrain":
        """One walkable object of the same name."""
        return Terrain(name, (SetObject(name, SetMesh(vertices, triangles)),), **placement)

    def index(self, name: str) -> int:
        if name not in self._indices:
            some = ", ".join(list(self._indices)[:8]) + ", …" * (len(self.objects) > 8)
            raise GaitError(f"The set {self.name} has no object named {name}. It has: {some or 'none'}.")
        return self._indices[name]

    def object(self, name: str) -> SetObject:
        return self.objects[self.index(name)]

    def __contains__(self, name: str) -> bool:
        return name in self._indices

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {each.name: index for index, each in enumerate(self.objects)}

    @cached_property
    def matrix(self) -> Floats:
        return placement_matrices([self])[0]

    @cached_property
    def object_matrices(self) -> Floats:
        """(objects, 4, 4): from each mesh to the world."""
        return read_only(self.matrix @ placement_matrices(self.objects))

    @cached_property
    def object_roles(self) -> Ints:
        """Indices in `list(Role)`."""
        numbers = {role: number for number, role in enumerate(Role)}
        return np.array([numbers[each.role] for each in self.objects], np.int8)

    @cached_property
    def has_floor(self) -> bool:
        """A set without one stands on level ground."""
        return any(each.role is Role.WALKABLE and len(each.mesh.triangles) for each in self.objects)

    @cached_property
    def hidden_objects(self) -> Bools:
        return np.array([each.hidden for each in self.objects], bool)

    @cached_property
    def own_boxes(self) -> Floats:
        """(objects, 2, 3): the least and the greatest corner of each one's mesh."""
        return np.array([each.mesh.box for each in self.objects]).reshape(-1, 2, 3)

    @cached_property
    def object_boxes(self) -> Floats:
        """The same of a box round each, in the world."""
        return placed_boxes(self.own_boxes, self.object_matrices)


def placed_boxes(boxes: Floats, matrices: Floats) -> Floats:
    middles = transform.apply(matrices, boxes.mean(axis=1))
    halves = transform.mapped(np.abs(matrices[:, :3, :3]), (boxes[:, 1] - boxes[:, 0]) / 2)
    return np.stack([middles - halves, middles + halves], axis=1)


def placement_matrices(placed: Sequence[SetObject | Terrain]) -> Floats:
    numbers = np.array([(each.location, each.rotation, each.scale) for each in placed], float).reshape(-1, 3, 3)
    return transform.compose(numbers[:, 0], quat.from_euler(numbers[:, 1]), numbers[:, 2])


@dataclass(frozen=True, eq=False)
class PlacedTriangles:
    corners: Floats  # (triangles, 3, 3) in the world, anticlockwise from outside even in a mirrored object
    objects: Ints  # (triangles,): indices of the terrain's objects, rising
    roles: Ints  # (triangles,): indices in `list(Role)`

    def has(self, *roles: Role) -> Bools:
        """(triangles,): whether each belongs to an object with one of these roles."""
        return np.array([role in roles for role in Role])[self.roles]


@cached_on("terrain", 2)
def placed_triangles(terrain: Terrain, roles: tuple[Role, ...] = SOLID_ROLES) -> PlacedTriangles:
    """The triangles of the objects with these roles, hidden ones too. Give `roles` by position."""
    chosen = [index for index, each in enumerate(terrain.objects) if each.role in roles]
    matrices = terrain.object_matrices[chosen]
    corners = [np.zeros((0, 3, 3))]
    for index, matrix, mirrored in zip(chosen, matrices, np.linalg.det(matrices) < 0, strict=True):
        mesh = terrain.objects[index].mesh
        placed = mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3]
        corners.append(placed[mesh.triangles[:, ::-1] if mirrored else mesh.triangles])
    objects = np.repeat(np.array(chosen, int), [len(each) for each in corners[1:]])
    return PlacedTriangles(read_only(np.concatenate(corners)), objects, terrain.object_roles[objects])
