"""The surface of a character: its meshes, materials, textures and morph targets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, freeze_arrays, read_only

# What a map gives. An FBX's other maps, such as `SpecularColor`, go by their property's name.
COLOUR_MAP, NORMAL_MAP, EMISSION_MAP, OCCLUSION_MAP = "colour", "normal", "emission", "occlusion"
METAL_ROUGH_MAP = "metal and roughness"  # in blue and green
METAL_MAP, ROUGHNESS_MAP, GLOSS_MAP = "metal", "roughness", "gloss"  # grey; gloss is 1 less roughness
OPACITY_MAP = "opacity"  # its alpha, or its grey if it has none. It takes the place of the colour map's alpha
SKIN_VERSION = 1  # rises when the readers keep more, so that a saved skin is read again from its source


class Wrap(StrEnum):
    REPEAT = "repeat"
    CLAMP = "clamp"
    MIRROR = "mirror"


@dataclass(frozen=True, eq=False)
class Image:
    name: str  # as the character's file refers to it
    content: bytes = b""  # of an image file; empty if it was not found


@dataclass(frozen=True)
class TextureMapping:
    """How a map lies on the UVs. They are scaled, turned and then offset, as in `KHR_texture_transform`."""

    uv_set: int = 0
    offset: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)
    rotation: float = 0.0  # radians
    wrap: tuple[Wrap, Wrap] = (Wrap.REPEAT, Wrap.REPEAT)

    @property
    def matrix(self) -> Floats:
        """(3, 3), from a column of U, V and 1 to the place in the image."""
        (cos, sin), (wide, high) = (np.cos(self.rotation), np.sin(self.rotation)), self.scale
        return np.array(
            [[cos * wide, sin * high, self.offset[0]], [-sin * wide, cos * high, self.offset[1]], [0.0, 0.0, 1.0]]
        )

    def apply(self, uvs: Floats) -> Floats:
        return uvs @ self.matrix[:2, :2].T + self.offset


@dataclass(frozen=True)
class Material:
    """Each factor multiplies its map, as in glTF."""

    name: str = "Skin"
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)  # linear, with opacity
    maps: Mapping[str, int] = field(default_factory=dict)  # indices of the skin's images, by what they give
    cutoff: float = 0.0  # what is less opaque than this is cut out
    blends: bool = False  # in an engine it is see-through, rather than cut out
    roughness: float = 0.8
    metallic: float = 0.0
    emission: tuple[float, float, float] = (0.0, 0.0, 0.0)  # linear; may exceed 1
    normal_strength: float = 1.0
    occlusion_strength: float = 1.0
    double_sided: bool = True
    mappings: Mapping[str, TextureMapping] = field(default_factory=dict)  # by the same keys as `maps`
    # An FBX's own Lambert or Phong values, and the property that each map was on, to be written back as they were.
    fbx_values: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    fbx_properties: Mapping[str, str] = field(default_factory=dict)

    def mapping(self, role: str) -> TextureMapping:
        return self.mappings.get(role, TextureMapping())


@dataclass(frozen=True)
class Part:
    """A run of the skin's triangles that belong to one mesh and have one material."""

    mesh: str
    material: int
    count: int
    painted: bool = False  # its vertices have colours of their own, and not just the material's
    uv_names: tuple[str, ...] = ("UVMap",)  # one for each of the skin's UV sets that it has, from the first


@dataclass(frozen=True, eq=False)
class Polygons:
    """The faces that a skin's triangles were cut from, in the same order: one of n corners gives n - 2 triangles."""

    sizes: Ints  # (polygons,)
    corners: Ints  # the skin's vertices, polygon after polygon
    points: Ints  # (vertices,): the vertices that were split from one, along a seam or a hard edge, share a number

    def __post_init__(self) -> None:
        freeze_arrays(self)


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
    triangles: Ints  # (triangles, 3), anticlockwise from outside once the skin is posed at rest
    slots: Ints  # (vertices, a multiple of 4); where there are more than 4, the strongest come first
    weights: Floats  # the same shape, float32, summing to 1
    slot_joints: Ints  # (slots,)
    inverse_bind: Floats  # (slots, 4, 4)
    uvs: Floats | None = None  # (vertices, 2), float32, from the image's top left
    parts: tuple[Part, ...] = ()  # none for a skin that is one painted mesh
    materials: tuple[Material, ...] = (Material(),)
    images: tuple[Image, ...] = ()
    morphs: tuple[Morph, ...] = ()
    more_uvs: tuple[Floats, ...] = ()  # the second set and those after it
    paint: Floats | None = None  # (vertices, 4), float32: the vertices' own colours, sRGB with opacity; else white
    polygons: Polygons | None = None  # None where the format has only triangles
    version: int = 0  # the `SKIN_VERSION` of the reader that made it

    def __post_init__(self) -> None:
        freeze_arrays(self)
        for uvs in self.more_uvs:
            read_only(uvs)

    @property
    def uv_sets(self) -> tuple[Floats, ...]:
        """The texture coordinates as the file gives them, before any map's `TextureMapping`."""
        return () if self.uvs is None else (self.uvs, *self.more_uvs)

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


def joined_bindings(bindings: Sequence[tuple[Ints, Floats]]) -> tuple[Ints, Floats]:
    """Slots and weights, the strongest first, with as many columns as some vertex uses, rounded up to four."""
    width = 4 * max(-(-int(np.flatnonzero(weights.any(axis=0)).max(initial=0) + 1) // 4) for _, weights in bindings)

    def fitted(values: np.ndarray) -> np.ndarray:
        return np.pad(values[:, :width], ((0, 0), (0, max(width - values.shape[1], 0))))

    return np.concatenate([fitted(each[0]) for each in bindings]), np.concatenate(
        [fitted(each[1]) for each in bindings]
    )
