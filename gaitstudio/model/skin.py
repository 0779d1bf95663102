"""The surface of a character: its meshes, materials, textures and morph targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, freeze_arrays

COLOUR_MAP, NORMAL_MAP, EMISSION_MAP = "colour", "normal", "emission"


@dataclass(frozen=True, eq=False)
class Image:
    name: str  # as the character's file refers to it
    content: bytes = b""  # of an image file; empty if it was not found


@dataclass(frozen=True)
class Material:
    name: str = "Skin"
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)  # linear, with opacity
    maps: Mapping[str, int] = field(default_factory=dict)  # indices of the skin's images, by what they give
    cutoff: float = 0.0  # what is less opaque than this is cut out
    blends: bool = False  # in an engine it is see-through, rather than cut out
    clamped: bool = False  # its textures do not repeat
    roughness: float = 0.8
    metallic: float = 0.0


@dataclass(frozen=True)
class Part:
    """A run of the skin's triangles that belong to one mesh and have one material."""

    mesh: str
    material: int
    count: int
    painted: bool = False  # its vertices have colours of their own, and not just the material's


@dataclass(frozen=True, eq=False)
class Morph:
    mesh: str
    name: str
    vertices: Ints
    offsets: Floats  # (vertices, 3), float32
    weight: float = 0.0  # in a clip that has no curve for it

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def channel(self) -> str:
        return morph_channel(self.mesh, self.name)


def morph_channel(mesh: str, name: str) -> str:
    """The plain curve that animates a morph target, from 0 to 1."""
    return f"morph[{mesh}/{name}]"


class Mesh(NamedTuple):
    name: str
    vertices: Ints  # the skin's, rising
    parts: list[tuple[Part, Ints]]  # each with its triangles, which count in the mesh's own vertices
    morphs: list[Morph]


@dataclass(frozen=True, eq=False)
class Skin:
    """All of a character's meshes, in arrays that they share.

    A vertex is at the weighted sum, over its slots, of `world[slot_joints[slot]] @ inverse_bind[slot] @ vertex`.
    Slots let several meshes bind to one joint differently; a rigid attachment is a slot with weight 1.
    """

    vertices: Floats  # (vertices, 3), float32
    normals: Floats  # (vertices, 3), float32
    colours: Floats  # (vertices, 3), float32, sRGB from 0 to 1: the material's colour times the vertex's own
    triangles: Ints  # (triangles, 3)
    slots: Ints  # (vertices, a multiple of 4); where there are more than 4, the strongest come first
    weights: Floats  # the same shape, float32, summing to 1
    slot_joints: Ints  # (slots,)
    inverse_bind: Floats  # (slots, 4, 4)
    uvs: Floats | None = None  # (vertices, 2), float32, from the image's top left
    parts: tuple[Part, ...] = ()  # none for a skin that is one painted mesh
    materials: tuple[Material, ...] = (Material(),)
    images: tuple[Image, ...] = ()
    morphs: tuple[Morph, ...] = ()

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def part_ranges(self) -> Iterator[tuple[Part, slice]]:
        """Each part, with its rows of `triangles`."""
        start = 0
        for part in self.parts or (Part("Character", 0, len(self.triangles), painted=True),):
            yield part, slice(start, start := start + part.count)

    @cached_property
    def meshes(self) -> list[Mesh]:
        found: dict[str, list[tuple[Part, Ints]]] = {}
        for part, rows in self.part_ranges():
            found.setdefault(part.mesh, []).append((part, self.triangles[rows]))
        meshes = []
        for name, parts in found.items():
            used = np.unique(np.concatenate([triangles for _, triangles in parts]))
            own: list[tuple[Part, Ints]] = [(part, np.searchsorted(used, triangles)) for part, triangles in parts]
            meshes.append(Mesh(name, used, own, [morph for morph in self.morphs if morph.mesh == name]))
        return meshes

    def blended(self, by_slot: Floats) -> Floats:
        """(vertices, 4, 4): each vertex's weighted sum of a matrix for each slot."""
        columns = zip(self.slots.T, self.weights.T, strict=True)
        parts = (by_slot[slots] * weights[:, None, None] for slots, weights in columns)
        return sum(parts, next(parts))

    def posed(self, world: Floats) -> Floats:
        """(vertices, 3), given the joints' world matrices."""
        return transform.apply(
            self.blended((world[self.slot_joints] @ self.inverse_bind).astype(np.float32)), self.vertices
        )

    def morph_offsets(self, morph: Morph) -> Floats:
        """(vertices, 3)."""
        offsets = np.zeros_like(self.vertices)
        offsets[morph.vertices] = morph.offsets
        return offsets
